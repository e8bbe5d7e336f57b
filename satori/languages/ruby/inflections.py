"""Turns names into one another as Rails does."""

import re

_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SINGULARS = [
    (re.compile(f"{plural}$"), singular)
    for plural, singular in (
        ("people", "person"),
        ("children", "child"),
        ("(news|series|ss)", r"\1"),
        ("(movie|cookie)s", r"\1"),
        ("(analy|diagno|the)ses", r"\1sis"),
        ("ies", "y"),
        ("(status|alias|bus|ss|x|ch|sh)es", r"\1"),
        ("([lr])ves", r"\1f"),
        ("s", ""),
    )
]


def underscore(name: str) -> str:
    return _WORD_START.sub("_", name).lower()


def camelize(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def singularize(name: str) -> str:
    for plural, singular in _SINGULARS:
        if plural.search(name):
            return plural.sub(singular, name)
    return name


def folded(name: str) -> str:
    """Return what a constant and its file's name have in common, whatever acronyms the project has declared."""
    return name.replace("_", "").lower()
