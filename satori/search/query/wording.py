"""Weighs a query's terms by what they tell, and judges whether it describes a change or asks about a topic.

In code, `probably` is rarer than `cursor`, but the code that an issue is about is far less likely to have it. So a
term's weight is its rarity times the odds that this code has it, which depend on the word and on where it was said.
"""

import math
import re
from collections import Counter

import numpy as np

from satori.search.learned import Odds
from satori.search.query.passages import Passages
from satori.search.weights import Scores
from satori.store.tables import Mask, Rows
from satori.store.terms import spaced, terms_of

_MAX_TERMS = 250  # How many are looked up at all: the title's, and those said most.
_FEWEST_SPACES = 2  # A name, a path or two words describe no change.
_AS_CODE = re.compile(r"`[^`\n]{1,80}+`|(?<!\w)(?:\w*?(?:_|[a-z][A-Z])\w*+|\w++(?=\(|\.\w|::)|(?<=\w\.)\w++)")
_LABEL = re.compile(r"(?:[\w()/.-]++(?:, ?|!?: ))*[\w()/.-]++!?: ")  # As in `parser: accept a trailing comma`.
_WORD = re.compile(r"[a-z']++")


class Wording:
    """Has the distinct `terms` of a query, the title's first. A *label* comes before a colon, and names a part."""

    def __init__(self, passages: Passages) -> None:
        self.passages = passages
        self._counts = [Counter(terms_of(text.encode()).split()) for text in passages]
        title, *rest = self._counts
        below = sum(rest, Counter[str]()).most_common() if any(rest) else []
        self.terms = list(dict.fromkeys([*title, *(term for term, _ in below)]))[:_MAX_TERMS]
        self.in_title: Mask = np.arange(len(self.terms)) < len(title)
        label = _LABEL.match(passages.title)
        self.in_label: Mask = np.arange(len(self.terms)) < len(
            set(terms_of(label[0].encode()).split()) if label else ()
        )

    def facts(self, rarities: Scores, in_bodies: Rows, in_names: Rows) -> dict[str, Scores]:
        """Measure what may tell a term's odds, given its rarity and how many chunks have it in their text and names."""
        title, prose, _, _ = self.passages
        text = "\n".join(self.passages)
        words = set(terms_of(spaced(text).encode()).split())
        as_code = set(terms_of(" ".join(_AS_CODE.findall(f"{title}\n{prose}")).encode()).split())
        said = np.log1p([[counts.get(term, 0) for term in self.terms] for counts in self._counts])
        marks = np.array([[term not in words, term in as_code, term.isdigit()] for term in self.terms])
        return {
            "bias": np.ones(len(self.terms)),
            **dict(zip(Passages._fields, said, strict=True)),
            **dict(zip(("compound", "as_code", "number"), marks.T.astype(float), strict=True)),
            "label": self.in_label.astype(float),
            "length": np.full(len(self.terms), math.log(len(self.terms))),
            "rarity": rarities,
            "rare_code": rarities * marks[:, 1],
            "naming": np.log((in_names + 1) / (in_bodies + 1)),
        }

    def chances(self, facts: dict[str, Scores], telling: Odds) -> Scores:
        """Return, for each term, the chance that the code which the query is about has it."""
        odds = np.array([telling.words.get(term, 0.0) for term in self.terms])
        odds += np.array([telling.facts.get(name, 0.0) for name in facts]) @ np.array(list(facts.values()))
        chances: Scores = 1 / (1 + np.exp(-odds))
        return chances


def has_code(text: str) -> bool:
    """Tell whether any of a text's words is written as code."""
    return bool(_AS_CODE.search(text))


def change_facts(passages: Passages) -> tuple[dict[str, float], set[str]]:
    """Return what may tell a change from a topic: some facts, and the title's words, the first marked with `^`."""
    title = passages.title
    label = _LABEL.match(title)
    words = _WORD.findall(title[label.end() if label else 0 :].lower())
    facts = {
        "bias": 1.0,
        "label": float(bool(label)),
        "code": float(has_code(title)),
        "length": math.log1p(len(words)),
    }
    return facts, {*words, *(f"^{word}" for word in words[:1])}


def chance_of_change(passages: Passages, change: Odds) -> float:
    if passages.title.count(" ") < _FEWEST_SPACES:
        return 0.0
    facts, words = change_facts(passages)
    odds = math.fsum(change.facts.get(name, 0.0) * value for name, value in facts.items())
    odds += math.fsum(change.words.get(word, 0.0) for word in words)
    return 1 / (1 + math.exp(-odds))
