"""Reads the designators in C's initializers and the names in its directives, and says what the linker joins."""

import re

from satori.extract.expressions import SELF, Expression, InstanceOf, Member
from satori.extract.facts import Symbol
from satori.extract.uses import FUNCTION
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.reading import key_of
from satori.graph.references.records import Form, Reading, Role

_MAX_NESTING = 8
_INCLUDE = re.compile(rb"\s*+#\s*+include\s*+<")
_DECLARED = re.compile(rb"(\w++)(?:\s++const)?[\s*]++\w++\s*+(?:\[[^]]*+\]\s*+)*+=?\s*+\Z")
_NAMED = re.compile(rb"(\w++)(?:\s*+(?:\[\w*+\])?\))?\s*+\Z")
_MAX_BYTES_BACK = 20_000
_NO_TYPES = (b"return", b"else", b"do", b"sizeof", b"case", b"goto", b"auto", b"const")
_DECLARATOR_END = re.compile(rb"\s*+(?:=(?!=)|[;,)\[])")
_TYPE_BEFORE = re.compile(rb"(?:^|[;,({])\s*+(?:\w++\s++)*?(\w++)(?:[\s*&]++const\b)?[\s*&]++\Z")
_DESIGNATOR = re.compile(rb"\.(\w++)\s*+=\s*+\Z")


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    if _INCLUDE.match(passage.line_before(start)):
        return Reading(Role.STRING, form=Form.WORD)
    if passage.code[start - 1] != ord(".") or not passage.follows(start - 1, b"{", b","):
        return None
    return key_of(_initialized(passage, passage.opening(start), 0), passage.between(start, end))


def read_root(passage: Passage, at: int, word: str) -> Expression:
    """Find a local variable's type in the text, since the reader binds only those through which something is called."""
    scope = passage.scope_at(at).scope
    if word == "this" or scope.kind != FUNCTION or word in scope.names:
        return SELF if word == "this" else word
    code, name = passage.code, word.encode()
    first = max(code.rfind(b";", 0, scope.start), code.rfind(b"}", 0, scope.start), at - _MAX_BYTES_BACK, 0)
    while (at := code.rfind(name, first, at)) >= 0:
        if passage.word_start(at) == at and _DECLARATOR_END.match(code, at + len(name)):
            declared = _TYPE_BEFORE.search(passage.line_before(at))
            if declared and declared[1] not in _NO_TYPES:
                return InstanceOf(declared[1].decode())
    return word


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
