"""Inflects English nouns, as frameworks do to name a resource's parameter and its controller."""

import re

_UNCOUNTED = re.compile(r"(?:^|[_-])(?:equipment|information|rice|money|species|series|fish|sheep|police)$|news$")
_IRREGULAR = {"person": "people", "child": "children", "woman": "women", "movie": "movies", "quiz": "quizzes"}
# In each list, the first ending that fits is replaced.
_TO_SINGULAR = (
    (r"(alias|status|bus|campus|virus)(?:es)?", r"\1"),
    (r"(analy|diagno|synop|the|cri)s[ie]s", r"\1sis"),
    (r"(matr)ices", r"\1ix"),
    (r"(vert|ind)ices", r"\1ex"),
    (r"(x|ch|ss|sh)es", r"\1"),
    (r"([^aeiou]|qu)ies", r"\1y"),
    (r"([lr])ves", r"\1f"),
    (r"(kni|wi|\bli)ves", r"\1fe"),
    (r"(her|tomat|potat|ech)oes", r"\1o"),
    (r"(medi|dat)a", r"\1um"),
    (r"(?<!s)s", ""),
)
_TO_PLURAL = (
    (r"(alias|status|bus|x|ch|ss|sh)", r"\1es"),
    (r"sis", "ses"),
    (r"([^aeiou]|qu)y", r"\1ies"),
    (r"([lr])f", r"\1ves"),
    (r"([ti])(?:um|a)", r"\1a"),
    (r"(?<!s)", "s"),
)


def singular(noun: str) -> str:
    return _inflected(noun, (*((many, one) for one, many in _IRREGULAR.items()), *_TO_SINGULAR))


def plural(noun: str) -> str:
    return _inflected(noun, (*_IRREGULAR.items(), *_TO_PLURAL))


def _inflected(noun: str, endings: tuple[tuple[str, str], ...]) -> str:
    if _UNCOUNTED.search(noun):
        return noun
    for ending, replacement in endings:
        changed, count = re.subn(f"{ending}$", replacement, noun)
        if count:
            return changed
    return noun
