"""Names accessors as Lombok does, and finds the names that the field behind one may have."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_VERB = re.compile(r"(?:get|is|set|with)(?![a-z])(.+)")
_SINGULARS = (
    ("children$", "child"),
    ("people$", "person"),
    ("(?<=[iI]nd)ices$|(?<=[vV]ert)ices$", "ex"),
    ("(?<=[mM]atr)ices$", "ix"),
    ("men$", "man"),
    ("(?<=[mM]ov)ies$|(?<=[cC]ook)ies$", "ie"),
    ("ies$", "y"),
    ("(?<=l)ves$", "f"),
    ("(?<=[cC]ache)s$", ""),
    ("(?:(?<=ss|sh|ch|zz)|(?<=x)|(?<=[sS]tatus)|(?<=[aA]lias))es$", ""),
    ("s$", ""),
)


class Naming(NamedTuple):
    """What `@Accessors` and the configuration say of one field."""

    prefixes: list[str]
    is_fluent: bool
    is_chained: bool
    follows_beans: bool  # `uShape` has `getuShape`.
    uses_is: bool  # For a `boolean`.

    def stem(self, field: str) -> str:
        """Return a field's name without its prefix. One that has none of the prefixes gets the empty string."""
        for prefix in self.prefixes or [""]:
            rest = field.removeprefix(prefix)
            if not prefix:
                return field
            if rest and rest != field and not (prefix[-1].isalpha() and rest[0].islower()):
                return _lowered(rest)
        return ""

    def accessor(self, verb: str, field: str, is_boolean: bool) -> str:
        """Return the name of the accessor for `get`, `set` or `with`, or the empty string if there is none."""
        stem = self.stem(field)
        if not stem or (self.is_fluent and verb != "with"):
            return stem
        if is_boolean and self.uses_is:
            verb = "is" if verb == "get" else verb
            if stem.startswith("is") and stem[2:] and not stem[2].islower():
                return verb + stem[2:]
        return self.joined(verb, stem)

    def joined(self, verb: str, stem: str) -> str:
        """Put a verb, if there is one, before a name."""
        if not verb or (self.follows_beans and stem[1:2].isupper()):
            return verb + stem
        return verb + _raised(stem)


def singular_of(plural: str) -> str:
    for ending, replacement in _SINGULARS:
        singular, count = re.subn(ending, replacement, plural)
        if count:
            return singular
    return ""


def field_names(accessor: str, prefixes: Iterable[str]) -> Iterator[str]:
    """Yield each name that a field with this accessor may have."""
    stems = [accessor]
    if verb := _VERB.fullmatch(accessor):
        stems += _lowered(verb[1]), verb[1], f"is{verb[1]}"
    yield from stems
    for prefix in prefixes:
        yield from (prefix + spelled for stem in stems for spelled in (stem, _raised(stem)))


def _raised(name: str) -> str:
    return name[:1].upper() + name[1:]


def _lowered(name: str) -> str:
    return name[:1].lower() + name[1:]
