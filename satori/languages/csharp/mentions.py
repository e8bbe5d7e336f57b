"""Reads the members that C#'s object initializers and `with` expressions set."""

import re

from satori.graph.references.chains import operand_ending
from satori.graph.references.passage import Passage
from satori.graph.references.reading import key_of, value_of_type_ending
from satori.graph.references.records import Reading

_ASSIGNED = re.compile(rb"\s*+=(?![=>])")
_NEW = re.compile(rb"\bnew\b\s*+([\w.]*+)(?:<[^(){};]*>)?(?:\s*+\([^;{}]*\))?\Z")


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    if (
        not _ASSIGNED.match(passage.code, end)
        or not passage.follows(start, b"{", b",")
        or not passage.is_in(start, b"{")
    ):
        return None
    name = passage.between(start, end)
    before = passage.before(passage.opening(start))
    if passage.word_before(before) == "with":
        return key_of(operand_ending(passage, passage.before(before - len("with"))), name)
    line = passage.line_before(before)
    made = _NEW.search(line)
    if made is None:
        return None
    return key_of(value_of_type_ending(passage, before - len(line) + made.end(1)) if made[1] else None, name)
