"""Reads a TypeScript type from the text, for the places where the index has not kept it."""

import re

from satori.extract.expressions import Apply, Defined, Expression, Item, Member
from satori.graph.references.passage import NOWHERE, Passage
from satori.languages.javascript.terms import MAX_NESTING, ValueOf, array_of, either, instance_of

_NAME = re.compile(rb"(?:(typeof|readonly|keyof)\s++)?([\w$]++(?:\.[\w$]++)*+)")
_QUOTED = re.compile(rb'"++')
_MAX_TYPE_BYTES = 400


def type_at(passage: Passage, at: int, depth: int = 0) -> tuple[Expression, int]:
    """Return the type that starts at an offset, and its end. What is not understood is None."""
    options = []
    if passage.precedes(at, b"|", b"&"):
        at = passage.after(at) + 1
    while depth < MAX_NESTING:
        option, at = _indexed(passage, passage.after(at), depth)
        options.append(option)
        if not passage.precedes(at, b"|", b"&") or passage.precedes(at, b"||", b"&&"):
            break
        at = passage.after(at) + 1
    return either(options), at


def type_ending(passage: Passage, end: int) -> Expression:
    """Return the named type that ends at an offset, with its type arguments and its indexes."""
    start = end
    while passage.code[start - 1] in b"]>)" and start > end - _MAX_TYPE_BYTES:
        start = opening_angle(passage, start - 1) if passage.code[start - 1] == ord(">") else passage.partner(start - 1)
        if start == NOWHERE:
            return None
    start = passage.word_start(start)
    while passage.code[start - 1] == ord("."):
        start = passage.word_start(start - 1)
    return _indexed(passage, start, 0, end)[0]


def opening_angle(passage: Passage, at: int) -> int:
    """Return the `<` of the type arguments that an offset is in, or NOWHERE."""
    code = passage.code
    depth = 0
    position = at - 1
    while position >= max(0, at - _MAX_TYPE_BYTES) and code[position] not in b"([{;":
        if code[position] in b")]}":
            position = passage.partner(position)
        elif code[position] == ord(">") and code[position - 1] != ord("="):
            depth += 1
        elif code[position] == ord("<"):
            if not depth:
                return position
            depth -= 1
        position -= 1
    return NOWHERE


def _indexed(passage: Passage, at: int, depth: int, limit: int | None = None) -> tuple[Expression, int]:
    written, at = _simple(passage, at, depth)
    while at != limit and passage.code.startswith(b"[", at) and (closing := passage.partner(at)) != NOWHERE:
        key = passage.between(at + 1, closing).strip()
        value = instance_of(written)
        taken = Member(value, key[1:-1]) if key.startswith(("'", '"')) else Item(value)
        written = ValueOf(taken) if key else array_of(value)
        at = closing + 1
    return written, at


def _simple(passage: Passage, at: int, depth: int) -> tuple[Expression, int]:
    code = passage.code
    if code.startswith((b"(", b"{", b"["), at):
        return _bracketed(passage, at, depth)
    if quoted := _QUOTED.match(code, at):
        return None, quoted.end()
    named = _NAME.match(code, at)
    if named is None:
        return None, at
    written: Expression = None
    for part in named[2].decode().split("."):
        written = Member(written, part) if written else part
    at = named.end()
    if code.startswith(b"<", at):
        arguments = []
        while passage.precedes(at, b"<", b","):
            argument, at = type_at(passage, passage.after(at) + 1, depth + 1)
            arguments.append(argument)
        written, at = Apply(written, tuple(arguments)), passage.after(at) + 1
    if named[1] == b"keyof" or written in ("any", "unknown", "const"):
        return None, at
    return ValueOf(written) if named[1] == b"typeof" else written, at


def _bracketed(passage: Passage, opening: int, depth: int) -> tuple[Expression, int]:
    end = max(opening, passage.partner(opening)) + 1
    if passage.precedes(end, b"=>"):
        return None, type_at(passage, passage.after(end) + len("=>"), depth + 1)[1]
    if passage.code[opening] == ord("("):
        return type_at(passage, opening + 1, depth + 1)[0], end
    scope = passage.scope_at(opening)
    return Defined(scope.number) if scope.scope.start == opening and scope.parent else None, end
