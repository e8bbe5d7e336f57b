"""Reads what is particular to PHP's names in the text: the `$` of variables, and the backslashes of namespaces."""

import re

from satori.extract.expressions import SELF, SUPER, Expression, Member, TypeNamed
from satori.extract.uses import CLASS, Use
from satori.graph.references.chains import operand_ending
from satori.graph.references.passage import Passage
from satori.graph.references.reading import VARIABLE, role_of
from satori.graph.references.records import Form, Reading, Role
from satori.languages.php.terms import ClassOf, named

_REVERSED_NAMESPACE = re.compile(rb"[\w\\\x80-\xff]*+")
_MAX_NAME_BYTES = 300


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    word = passage.between(start, end)
    role = role_of(passage, start, end)
    if passage.follows(start, b"::") or passage.code.endswith(b"::$", 0, start):
        before = passage.before(start - passage.code.endswith(b"$", 0, start))
        return Reading(role, Member(_owner(passage, passage.before(before - 2)), word))
    if passage.code.endswith(b"$", 0, start):
        scope = passage.scope_at(start).scope
        is_declared = scope.kind != CLASS and any(each.at == start for each in scope.names.get(f"${word}", ()))
        return VARIABLE if is_declared else Reading(role, f"${word}")
    if passage.follows(start, b"->"):
        return None
    if passage.precedes(end, b":") and not passage.precedes(end, b"::") and passage.follows(start, b"(", b","):
        call = passage.partner(passage.opening(start)) + 1
        is_new = (site := passage.source.call_ending(call)) is not None and site.kind == Use.NEW
        return Reading(Role.WRITE, TypeNamed(site.expression), Form.KEYWORD) if site and is_new else VARIABLE
    if passage.precedes(end, b"\\") or passage.line_before(start).lstrip().startswith(b"namespace "):
        return Reading(Role.READ, form=Form.VARIABLE)  # It is part of a namespace's name.
    return Reading(role, _qualified(passage, start, word))


def read_root(passage: Passage, start: int, word: str) -> Expression:
    """Return what the word at the start of a chain stands for."""
    if word.startswith("$"):
        return SELF if word == "$this" else word
    return _qualified(passage, start, word)


def _owner(passage: Passage, end: int) -> Expression:
    """Return what stands before `::`."""
    if passage.word_before(end) == "parent":
        return SUPER
    operand = operand_ending(passage, end)
    is_name = passage.word_before(end)[:1] not in ("", "$") and not passage.follows(passage.word_start(end), b"->")
    return TypeNamed(operand) if is_name else ClassOf(operand)


def _qualified(passage: Passage, start: int, word: str) -> Expression:
    before = _REVERSED_NAMESPACE.match(passage.text[max(0, start - _MAX_NAME_BYTES) : start][::-1])
    return named((before[0][::-1].decode(errors="replace") if before else "") + word)
