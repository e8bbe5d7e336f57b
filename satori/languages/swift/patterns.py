"""Reads patterns, and finds the variables that they declare."""

from satori.extract.expressions import Expression, InstanceOf, Member, Nth
from satori.extract.uses import Use
from satori.languages.swift import types
from satori.languages.swift.cursor import Cursor, Unreadable
from satori.languages.swift.expressions import read_operation
from satori.languages.swift.terms import Payload, TypeOf
from satori.languages.swift.tokens import FINISH, is_name

Variables = list[tuple[int, Expression]]  # The token and the value of each.


def read_pattern(cursor: Cursor, subject: Expression, declares: bool) -> Variables:
    """Read a pattern that is matched against a value. If it `declares`, it stands after `let` or `var`."""
    if cursor.take("let") or cursor.take("var"):
        declares = True
    if cursor.take("is"):
        types.read_type(cursor)
        return []
    variables = _without_cast(cursor, subject, declares)
    while cursor.touches("?"):
        cursor.at += 1
    if cursor.take("as"):
        cast = types.read_type(cursor)
        return [(token, cast if value is subject else None) for token, value in variables]
    return variables


def _without_cast(cursor: Cursor, subject: Expression, declares: bool) -> Variables:
    words = cursor.words
    start = cursor.at
    if words[start] == "(" and words[cursor.closing() + 1] not in ("...", "..<", "."):
        return _parts(cursor, subject, "", declares)
    end = start + 1 if is_name(words[start]) else start
    while words[end] == "." and is_name(words[end + 1]):
        end += 2
    if end > start and words[end] == "<":  # `Tree<T>.leaf(let x)`
        cursor.at = end
        if types.type_arguments_in_code(cursor) is not None and words[cursor.at] == ".":
            return _without_cast(cursor, subject, declares)
        cursor.at = start
    if end > start + 1 and words[end] == "(":
        cursor.at = end
        case = words[end - 1].removeprefix("`")
        subject = _enum_named(words[start : end - 2]) or subject
        cursor.use(Use.KEPT, end - 1, Member(TypeOf(subject), case))
        return _parts(cursor, subject, case, declares)
    if end == start + 1 and (words[start] == "_" or (declares and words[start] not in ("nil", "true", "false"))):
        cursor.at = end
        return [(start, subject)]
    read_operation(cursor, subject, in_condition=True)
    return []


def _enum_named(words: list[str]) -> Expression:
    if not words or words[0] in (".", "Self"):
        return None
    written: Expression = words[0]
    for name in words[2::2]:
        written = Member(written, name)
    return InstanceOf(written)


def _parts(cursor: Cursor, subject: Expression, case: str, declares: bool) -> Variables:
    """Read the patterns for the elements of a tuple, or for the values of an enum's case."""
    variables: Variables = []
    for position in cursor.listed():
        cursor.label()
        part = Payload(subject, case, position) if case else Nth(subject, position)
        variables += read_pattern(cursor, part, declares)
    return variables


def skip_pattern(cursor: Cursor, *following: str) -> int:
    """Step to the token after a pattern, whose subject is yet to be read. Return where the pattern starts."""
    start = cursor.at
    while (word := cursor.words[cursor.at]) not in following:
        if word in (FINISH, "{", "}"):
            raise Unreadable
        cursor.at = cursor.partners.get(cursor.at, cursor.at) + 1
    return start


def reread_pattern(cursor: Cursor, start: int, subject: Expression, declares: bool) -> Variables:
    """Read a pattern that was skipped, and come back."""
    resumed = cursor.at
    cursor.at = start
    try:
        return read_pattern(cursor, subject, declares)
    finally:
        cursor.at = resumed
