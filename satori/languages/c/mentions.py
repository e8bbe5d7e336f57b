"""Reads the designators in C's initializers and the names in its directives, and says what the linker joins."""

import re

from satori.extract.expressions import Expression, InstanceOf, Member
from satori.extract.facts import Symbol
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.reading import key_of
from satori.graph.references.records import Form, Reading, Role

_MAX_NESTING = 8
_INCLUDE = re.compile(rb"\s*+#\s*+include\s*+<")
_DECLARED = re.compile(rb"(\w++)(?:\s++const)?[\s*]++\w++\s*+(?:\[[^]]*+\]\s*+)*+=?\s*+\Z")
_NAMED = re.compile(rb"(\w++)(?:\s*+(?:\[\w*+\])?\))?\s*+\Z")
_DESIGNATOR = re.compile(rb"\.(\w++)\s*+=\s*+\Z")


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    if _INCLUDE.match(passage.line_before(start)):
        return Reading(Role.STRING, form=Form.WORD)
    if passage.code[start - 1] != ord(".") or not passage.follows(start - 1, b"{", b","):
        return None
    return key_of(_initialized(passage, passage.opening(start), 0), passage.between(start, end))


def is_linked(symbol: Symbol, other: Symbol) -> bool:
    """A declaration stands for the definitions of its name in other files, unless those keep it to themselves."""
    words = symbol.signature.split(), other.signature.split()
    is_declared = symbol.prototype or other.prototype or any("extern" in each for each in words)
    return is_declared and symbol.kind == other.kind and not any("static" in each for each in words)


def _initialized(passage: Passage, brace: int, depth: int) -> Expression:
    """Return a value of the type that a pair of braces sets up. That of an array stands for its items too."""
    if brace == NOWHERE or depth > _MAX_NESTING:
        return None
    line = passage.line_before(passage.before(brace))
    if designator := _DESIGNATOR.search(line):
        outer = _initialized(passage, passage.opening(brace), depth + 1)
        return outer and Member(outer, designator[1].decode())
    if named := _DECLARED.search(line) or _NAMED.search(line):
        return InstanceOf(named[1].decode())
    return _initialized(passage, passage.opening(brace), depth + 1)
