"""Reads the keys of Go's composite literals."""

from satori.extract.expressions import Expression, Item
from satori.graph.references.passage import NOWHERE, Passage
from satori.graph.references.reading import key_of, value_of_type_ending
from satori.graph.references.records import Form, Reading, Role

_MAX_NESTING = 8


def read_code(passage: Passage, start: int, end: int) -> Reading | None:
    """The key of a map or a slice is a value, and that of a struct is a field. Only the type can tell which."""
    is_key = passage.precedes(end, b":") and not passage.precedes(end, b":=") and passage.follows(start, b"{", b",")
    if not is_key or not passage.is_in(start, b"{") or b"case " in passage.line_before(start):
        return None
    name = passage.between(start, end)
    brace = passage.opening(start)
    if _lists_items(passage, brace):
        return Reading(Role.READ, name)
    literal = _value_of_literal(passage, brace, 0)
    return key_of(literal, name, Form.KEY if literal else Form.SHORTHAND)


def _value_of_literal(passage: Passage, brace: int, depth: int) -> Expression:
    """A literal within that of a slice or a map may leave its type out."""
    if not passage.follows(brace, b"{", b",", b":"):
        return value_of_type_ending(passage, _before_type_arguments(passage, brace))
    outer = passage.opening(brace)
    if outer == NOWHERE or depth > _MAX_NESTING:
        return None
    if _lists_items(passage, outer):
        return value_of_type_ending(passage, outer)
    items = _value_of_literal(passage, outer, depth + 1)
    return items and Item(items)


def _before_type_arguments(passage: Passage, brace: int) -> int:
    return passage.partner(brace - 1) if passage.code[brace - 1] == ord("]") else brace


def _lists_items(passage: Passage, brace: int) -> bool:
    """Tell whether a literal starts with `[]T` or `map[K]T`."""
    start = passage.word_start(brace)
    if passage.code[start - 1] == ord("."):
        start = passage.word_start(start - 1)
    return start < brace and passage.follows(start, b"]", b"]*")
