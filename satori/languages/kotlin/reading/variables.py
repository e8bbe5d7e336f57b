"""Reads local variables and properties."""

from typing import NamedTuple

from satori.extract.expressions import Defined, Expression, Member, Nth
from satori.extract.uses import FINAL, FUNCTION, GETTER, VALUE, Binding
from satori.languages.kotlin.reading import calls, declarations, expressions, functions, types
from satori.languages.kotlin.reading.cursor import Cursor, Name
from satori.languages.kotlin.reading.types import Modifiers
from satori.languages.kotlin.terms import Operation, Placed, Property, SmartCast

_ACCESSORS = ("get", "set")
_KEYWORDS = ("val", "var")
_CLOSERS = {"(": ")", "[": "]"}


class Pattern(NamedTuple):
    """A variable, or with no name the variables that take a value apart."""

    name: Name | None
    declared: Expression = None
    parts: tuple["Pattern", ...] = ()
    member: str = ""  # The property that a part takes, if it does not go by position.


def pattern(cursor: Cursor) -> Pattern:
    if cursor.word == "@":
        types.modifiers(cursor)
    opening, start = cursor.word, cursor.at
    if opening not in _CLOSERS:
        return Pattern(cursor.name(), types.declared(cursor))
    is_new = opening == "[" or starts_full_pattern(cursor)
    parts = tuple(_part(cursor, may_go_by_name=opening == "(") for _ in cursor.listed(opening, _CLOSERS[opening]))
    if is_new:
        cursor.respellings.append((start, cursor.end, b" _"))
    return Pattern(None, types.declared(cursor), parts)


def starts_full_pattern(cursor: Cursor) -> bool:
    """Tell whether a pattern follows in which each variable has its own keyword, as in `(val a, val b = c)`."""
    return cursor.word in _CLOSERS and cursor.peek() in _KEYWORDS


def _part(cursor: Cursor, may_go_by_name: bool) -> Pattern:
    has_keyword = cursor.take("val") or cursor.take("var")
    part = pattern(cursor)
    if cursor.take("="):
        return part._replace(member=cursor.name().text)
    return part._replace(member=part.name.text) if part.name and has_keyword and may_go_by_name else part


def declare(cursor: Cursor, variable: Pattern, value: Expression) -> None:
    """Bind a pattern's variables from here to the end of the block."""
    value = variable.declared or value
    if variable.name:
        binding = Binding(value, cursor.end - 1, cursor.end, cursor.block_end, spaces=VALUE)
        cursor.ranged.append(cursor.add_binding(variable.name.text, binding))
        declarations.note_callable(cursor, variable.name, value)
    for position, part in enumerate(variable.parts):
        declare(cursor, part, Member(value, part.member) if part.member else Nth(value, position))


def local(cursor: Cursor) -> Expression:
    """Read a local `val` or `var`, and return its name."""
    if cursor.word in _KEYWORDS:
        cursor.advance()
    variable = pattern(cursor)
    declare(cursor, variable, _initializer(cursor, variable.declared))
    return variable.name.text if variable.name else None


def _initializer(cursor: Cursor, declared: Expression) -> Expression:
    if cursor.take("by"):
        return Operation(expressions.expression(cursor), "getValue", (None, None))
    if not cursor.take("="):
        return None
    value = expressions.expression(cursor)
    calls.expect(cursor, value, declared)
    return value


def property_declaration(cursor: Cursor, modifiers: Modifiers, number: int) -> None:
    """Read a property. Its initializer and its accessors are in the scope of this number.

    An extension property is that scope, as a function that is called by naming it. Any other is bound to its value.
    """
    flags = modifiers.flags | (FINAL if cursor.word == "val" else 0)
    holder = cursor.number
    cursor.advance()
    with cursor.inside(number) as scope:
        types.type_parameters(cursor)
        name = functions.receiver_and_name(cursor)
        scope.flags |= GETTER | modifiers.flags
        scope.returns = types.declared(cursor)
        types.constraints(cursor)
        if cursor.word in ("=", "by"):
            scope.parent = cursor.initializers.get(holder, holder)
            value = _initializer(cursor, scope.returns)
            scope.results.append((cursor.end, value))
        stored = _backing_field(cursor)
        _accessors(cursor, name)
    at, inferred = scope.results[0] if scope.results else (scope.end, None)
    declarations.note_callable(cursor, name, scope.returns or inferred)
    if scope.parameters:
        scope.parent = holder
        cursor.name_scope(number, name)
        declarations.bind(cursor, name, Binding(Defined(number), name.at, 0, spaces=VALUE))
        return
    value = SmartCast(scope.returns, stored) if stored else scope.returns or Placed(inferred, at - 1)
    own = Property(value, flags, modifiers.jvm_name)
    binding = Binding(own, name.at, 0, symbol=cursor.symbol_at(name), spaces=VALUE, scope=number)
    declarations.bind(cursor, name, binding)


def _backing_field(cursor: Cursor) -> Expression:
    """Read an explicit backing field. Within its class, the property is cast to the field's type."""
    if cursor.word != "field" or cursor.peek() not in ("=", ":"):
        return None
    cursor.respellings.append((cursor.at, cursor.at, b"get()"))
    cursor.advance()
    declared = types.declared(cursor)
    value = _initializer(cursor, declared)
    return declared or value


def _accessors(cursor: Cursor, name: Name) -> None:
    own = cursor.scope
    while _is_accessor(cursor):
        cursor.take(";")
        types.modifiers(cursor, before_names=True)
        is_getter = cursor.name().text == "get"
        if cursor.word != "(":
            continue
        value = own.returns or name.text
        with cursor.inside(cursor.new_scope(FUNCTION, cursor.at)) as scope:
            declare(cursor, Pattern(Name("field", cursor.at)), value)
            for _ in cursor.listed("(", ")"):
                declare(cursor, pattern(cursor), value)
            scope.returns = types.declared(cursor) or own.returns
            functions.body(cursor)
        if is_getter and not own.results:
            own.results = scope.results


def _is_accessor(cursor: Cursor) -> bool:
    return cursor.word_at(types.past_modifiers(cursor, cursor.position + (cursor.word == ";"))) in _ACCESSORS
