"""Reads the names whose owner the text before them does not show: `.name`, `$0.name` and `run { }.name`."""

from satori.extract.expressions import Expression, Member
from satori.extract.uses import Use
from satori.graph.references.passage import Passage
from satori.graph.references.reading import role_of
from satori.graph.references.records import Reading, Role
from satori.languages.swift.terms import TypeOf

_BEFORE_SHORTHAND = frozenset(("return", "case", "throw", "in", "catch", "try", "await", "let", "var", "yield"))


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    """Take the owner of `.name` from the reader, which knows the type that is expected there."""
    if not passage.follows(start, b".") or passage.follows(start, b".."):
        return None
    name = passage.between(start, end)
    for site in passage.source.sites_named(name, Use.KEPT):
        if site.at == start:
            is_called = passage.precedes(end, b"(") and b"case " not in passage.line_before(start).rpartition(b":")[2]
            return Reading(Role.CALL if is_called else Role.READ, site.expression)
    is_key_path = passage.follows(start, b"\\.")
    if is_key_path or passage.word_before(start - 1) in _BEFORE_SHORTHAND:
        return Reading(role_of(passage, start, end), Member(TypeOf(None), name))
    return None


def read_root(passage: Passage, start: int, word: str) -> Expression:
    if word.isdecimal() and passage.follows(start, b"$"):
        return f"${word}"
    return passage.rules.receivers.get(word, word)


def read_operand(passage: Passage, end: int) -> Expression:
    """Return the result of a call whose only argument is a trailing closure."""
    return end if passage.source.call_ending(end) else None
