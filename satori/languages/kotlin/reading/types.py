"""Reads types, annotations and modifiers."""

import re
from typing import NamedTuple

from satori.extract.expressions import FUNCTION_TYPE, Apply, Builtin, Expression, InstanceOf, Member
from satori.extract.uses import Use
from satori.languages.java.terms import PRIVATE
from satori.languages.kotlin import terms
from satori.languages.kotlin.reading import calls
from satori.languages.kotlin.reading.cursor import Cursor
from satori.languages.kotlin.reading.tokens import NOT_NAMES

_FLAGS = {
    "private": PRIVATE,
    "override": terms.OVERRIDE,
    "expect": terms.EXPECT,
    "actual": terms.ACTUAL,
    "data": terms.DATA,
    "enum": terms.ENUM,
    "JvmStatic": terms.JVM_STATIC,
}
_MODIFIERS = (
    "public private protected internal open final abstract sealed override expect actual data enum annotation inner "
    "value companion inline noinline crossinline vararg suspend tailrec operator infix external const lateinit"
)
MODIFIERS = frozenset(_MODIFIERS.split())
_AFTER_MODIFIER = MODIFIERS | {"class", "interface", "object", "fun", "val", "var", "typealias", "@", "constructor"}
_IN_TYPE_ARGUMENTS = frozenset((".", ",", "?", "*", "->", "in", "@", "&"))
_AFTER_TYPE_ARGUMENTS = ("(", "{", "::", ".")
_MAX_TYPE_ARGUMENT_TOKENS = 300
_QUOTED = re.compile(rb'"([^"\n]++)"')


class Modifiers(NamedTuple):
    words: list[str]  # With the names of annotations.
    flags: int = 0
    jvm_name: str = ""


def modifiers(cursor: Cursor, before_names: bool = False) -> Modifiers:
    """Read annotations and modifiers. A modifier is a plain name unless a declaration follows it."""
    words: list[str] = []
    flags = 0
    jvm_name = ""
    while True:
        if cursor.word == "@":
            start = cursor.at
            words += _annotations(cursor)
            if words[-1:] == ["JvmName"] and (quoted := _QUOTED.search(cursor.source, start, cursor.end)):
                jvm_name = quoted[1].decode(errors="replace")
            elif words[-1:] == ["Deprecated"] and b"Level.HIDDEN" in cursor.source[start : cursor.end]:
                flags |= terms.HIDDEN
        elif cursor.word in MODIFIERS and _is_modifier(cursor.peek(), before_names):
            words.append(cursor.word)
            cursor.advance()
        else:
            break
    for word in words:
        flags |= _FLAGS.get(word, 0)
    return Modifiers(words, flags, jvm_name)


def past_modifiers(cursor: Cursor, position: int) -> int:
    """Return the position of the first token from this one on that is of no annotation or modifier."""
    while (word := cursor.word_at(position)) == "@" or word in MODIFIERS:
        position += 2 if word == "@" else 1
        while word == "@" and cursor.word_at(position) in (".", ":"):
            position += 2
        if word == "@" and cursor.word_at(position) == "(":
            position = cursor.closers[position] + 1
    return position


def _is_modifier(following: str, before_names: bool) -> bool:
    return following in _AFTER_MODIFIER or (before_names and following not in NOT_NAMES)


def _annotations(cursor: Cursor) -> list[str]:
    """Read `@A`, `@get:A(1)` or `@[A B]`, and return the names."""
    cursor.advance()
    if cursor.peek() == ":":
        if cursor.word == "all":  # The grammar knows only the older targets.
            cursor.respellings.append((cursor.at, cursor.at, b"get"))
        cursor.go(cursor.position + 2)
    if not cursor.take("["):
        return [_annotation(cursor)]
    found = []
    while not cursor.take("]"):
        found.append(_annotation(cursor))
    return found


def _annotation(cursor: Cursor) -> str:
    name = cursor.name()
    written: Expression = name.text
    while cursor.take("."):
        name = cursor.name()
        written = Member(written, name.text)
    if cursor.word == "<":
        type_arguments(cursor)
    if cursor.word == "(" and cursor.at == cursor.end and not _starts_function_type(cursor):
        calls.record(cursor, Use.NEW, name.at, written, takes_lambda=False)
    else:
        cursor.add_reference(Use.NEW, name.at, written)
    return name.text


def instance(cursor: Cursor) -> Expression:
    """Read a type, and return a value of it."""
    return InstanceOf(written_type(cursor))


def declared(cursor: Cursor) -> Expression:
    """Read `: Type` if it follows, and return a value of it."""
    return instance(cursor) if cursor.take(":") else None


def written_type(cursor: Cursor) -> Expression:
    """Read a type. Nothing is kept of whether it may be null."""
    while cursor.word in ("@", "suspend", "context") and _skip_type_modifier(cursor):
        pass
    if _starts_function_type(cursor):
        return _function_type(cursor, None)
    written: Expression
    if cursor.take("("):
        written = written_type(cursor)
        cursor.expect(")")
    else:
        written = cursor.name().text
    while True:
        if cursor.word == "<":
            written = Apply(written, type_arguments(cursor))
        elif cursor.word == "." and cursor.peek() == "(":
            cursor.advance()
            return _function_type(cursor, written) if _starts_function_type(cursor) else written
        elif cursor.take("."):
            written = Member(written, cursor.name().text)
        elif cursor.take("&"):
            written_type(cursor)
        elif not cursor.take("?"):
            return written


def _skip_type_modifier(cursor: Cursor) -> bool:
    if cursor.word == "@":
        _annotations(cursor)
    elif cursor.word == "context" and cursor.peek() == "(":
        start = cursor.at
        cursor.advance()
        cursor.skip()
        cursor.hide(start)
    elif cursor.word == "suspend" and (cursor.peek() in ("(", "@") or cursor.peek() not in NOT_NAMES):
        cursor.advance()
    else:
        return False
    return True


def _starts_function_type(cursor: Cursor) -> bool:
    return cursor.word == "(" and cursor.word_at(cursor.closers[cursor.position] + 1) == "->"


def _function_type(cursor: Cursor, receiver: Expression) -> Expression:
    parameters: list[Expression] = [] if receiver is None else [InstanceOf(receiver)]
    for _ in cursor.listed("(", ")"):
        if cursor.peek() == ":":
            cursor.go(cursor.position + 2)
        parameters.append(instance(cursor))
    cursor.expect("->")
    return Builtin(FUNCTION_TYPE if receiver is None else terms.WITH_RECEIVER, (instance(cursor), *parameters))


def type_arguments(cursor: Cursor) -> tuple[Expression, ...]:
    found: list[Expression] = []
    for _ in cursor.listed("<", ">"):
        if cursor.word == "in" or (cursor.word == "out" and cursor.peek() not in (",", ">", ".", "<")):
            cursor.advance()
        found.append(None if cursor.take("*") or cursor.take("_") else written_type(cursor))
    return tuple(found)


def has_type_arguments(cursor: Cursor) -> bool:
    """Tell whether the `<` in an expression opens type arguments, and is no comparison."""
    depth = 0
    position = cursor.position
    for _ in range(_MAX_TYPE_ARGUMENT_TOKENS):
        word = cursor.word_at(position)
        if word in ("<", ">"):
            depth += 1 if word == "<" else -1
            if not depth:
                return cursor.word_at(position + 1) in _AFTER_TYPE_ARGUMENTS
        elif word == "(":
            position = cursor.closers[position]
        elif word in NOT_NAMES and word not in _IN_TYPE_ARGUMENTS:
            break
        position += 1
    return False


def type_parameters(cursor: Cursor) -> None:
    """Give the open scope its type parameters, if any follow."""
    for _ in cursor.listed("<", ">") if cursor.word == "<" else ():
        modifiers(cursor)
        while cursor.word in ("in", "out", "reified") and cursor.peek() not in (",", ">", ":"):
            cursor.advance()
        modifiers(cursor)
        name = cursor.name()
        cursor.scope.generics[name.text] = declared(cursor)


def constraints(cursor: Cursor) -> None:
    """Read a `where` clause. A type parameter has all of its bounds at once."""
    if cursor.word != "where" or cursor.peek(2) != ":":
        return
    generics = cursor.scope.generics
    while cursor.take("where") or cursor.take(","):
        name = cursor.name().text
        bound = declared(cursor)
        generics[name] = terms.SmartCast(bound, generics[name]) if generics.get(name) else bound
