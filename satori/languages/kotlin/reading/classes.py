"""Reads classes, interfaces, objects and type aliases."""

from satori.extract.expressions import Builtin, Defined, Expression, InstanceOf, last_name
from satori.extract.uses import CALLEE, CLASS, FINAL, FUNCTION, TYPE, VALUE, Binding, Use
from satori.languages.java.terms import CONSTRUCTOR, INTERFACE, LEAVES_PACKAGE, STATIC
from satori.languages.kotlin.reading import calls, declarations, expressions, functions, statements, types
from satori.languages.kotlin.reading.cursor import Cursor, Name, Unexpected
from satori.languages.kotlin.reading.tokens import NOT_NAMES
from satori.languages.kotlin.reading.types import Modifiers
from satori.languages.kotlin.terms import ALIAS, COMPANION, DELEGATES, ENUM, OBJECT, Property

_KINDS = {"class": 0, "interface": INTERFACE, "object": OBJECT}


def class_declaration(cursor: Cursor, modifiers: Modifiers) -> None:
    cursor.take("fun")
    flags = modifiers.flags | _KINDS[cursor.word]
    if cursor.scope.kind == CLASS and "inner" not in modifiers.words:
        flags |= STATIC
    at = cursor.at
    cursor.advance()
    is_companion = "companion" in modifiers.words
    is_unnamed = is_companion and (cursor.word in NOT_NAMES or cursor.is_new_line)
    name = Name("Companion", at) if is_unnamed else cursor.name()
    number = cursor.new_scope(CLASS, name.at + 1, flags)
    cursor.name_scope(number, name)
    binding = Binding(Defined(number), name.at, 0, spaces=TYPE | VALUE)
    if is_unnamed:
        cursor.add_binding(name.text, binding)
    else:
        declarations.bind(cursor, name, binding)
    if is_companion:
        cursor.add_binding(COMPANION, binding)
    with cursor.inside(number) as scope:
        types.type_parameters(cursor)
        if flags & ENUM:
            scope.bases.append(Builtin("Enum", (InstanceOf(Defined(number)),)))
        if flags & OBJECT:
            cursor.add_binding(
                "INSTANCE", Binding(Property(InstanceOf(binding.value), STATIC | FINAL), at, 0, spaces=VALUE)
            )
        _rest_of_class(cursor)
    if flags & OBJECT or COMPANION in scope.names:
        declarations.note_callable(cursor, name, None)


def object_literal(cursor: Cursor) -> Expression:
    number = cursor.new_scope(CLASS, cursor.at + 1)
    cursor.advance()
    with cursor.inside(number):
        _rest_of_class(cursor)
    return InstanceOf(Defined(number))


def _rest_of_class(cursor: Cursor) -> None:
    """Read what follows the name. The primary constructor's scope lasts as long as the class, for its initializers."""
    holder = cursor.number
    primary = cursor.initializers[holder] = cursor.new_scope(FUNCTION, cursor.at, LEAVES_PACKAGE | FINAL)
    if _has_primary_constructor(cursor):
        cursor.add_binding(CONSTRUCTOR, Binding(Defined(primary), cursor.at, 0, spaces=CALLEE))
        header_end = cursor.end
        cursor.scopes[primary].flags |= types.modifiers(cursor).flags
        if cursor.take("constructor") and b"\n" in cursor.source[header_end : cursor.end]:
            cursor.hide(header_end)  # The grammar would end the class at the line break.
        with cursor.inside(primary):
            functions.parameters(cursor)
    if cursor.take(":"):
        _supertype(cursor)
        while cursor.word == "," and cursor.peek() != ")" and (cursor.scope.name or _is_supertype(cursor)):
            cursor.advance()
            _supertype(cursor)
    types.constraints(cursor)
    if cursor.word == "{":
        with statements.braces(cursor) as closer:
            if cursor.scope.flags & ENUM:
                _enum_entries(cursor)
            cursor.each_until(closer, _member)
            if not cursor.is_new_line:
                cursor.show_semicolon()
    cursor.scopes[primary].end = cursor.end


def _is_supertype(cursor: Cursor) -> bool:
    return cursor.peek() not in NOT_NAMES or cursor.peek() == "("


def _has_primary_constructor(cursor: Cursor) -> bool:
    if cursor.word == "(":
        return not cursor.is_new_line or cursor.scopes[cursor.scope.parent].kind != FUNCTION
    is_member = cursor.is_new_line and cursor.scopes[cursor.scope.parent].kind == CLASS
    return cursor.word_at(types.past_modifiers(cursor, cursor.position)) == "constructor" and not (
        is_member and cursor.scope.flags & (OBJECT | INTERFACE)
    )


def _supertype(cursor: Cursor) -> None:
    holder = cursor.number
    first = cursor.position
    base = types.written_type(cursor)
    while cursor.word_at(first + 1) == ".":
        first += 2
    at = cursor.starts[first]
    cursor.scope.bases.append(base)
    if last_name(base):
        cursor.add_reference(Use.BASE, at, base)
    # Without a primary constructor nothing marks the superclass, which by custom comes first.
    cursor.superclasses.setdefault(holder, base)
    with cursor.inside(cursor.initializers[holder]):
        if cursor.word == "(" and not cursor.is_new_line:
            cursor.superclasses[holder] = base
            calls.record(cursor, Use.NEW, at, base, takes_lambda=False)
        elif cursor.word == "by":
            cursor.scopes[holder].flags |= DELEGATES
            _delegate(cursor, base)


def _delegate(cursor: Cursor, base: Expression) -> None:
    """Read `by value`. The grammar would take a body after it for a lambda, so it is hidden unless it defines any."""
    first = cursor.position
    cursor.advance()
    cursor.brace_ends_call = True
    calls.expect(cursor, expressions.expression(cursor), InstanceOf(base))
    cursor.brace_ends_call = False
    if cursor.word == "{" and "fun" not in cursor.words[first : cursor.position]:
        cursor.respellings.append((cursor.starts[first], cursor.at, b""))


def _enum_entries(cursor: Cursor) -> None:
    enum = cursor.scope.name
    value = Property(InstanceOf(Defined(cursor.number)), STATIC | FINAL)
    while cursor.word not in (";", "}"):
        types.modifiers(cursor)
        name = cursor.name()
        declarations.bind(cursor, name, Binding(value, name.at, 0, symbol=cursor.symbol_at(name), spaces=VALUE))
        if cursor.word == "(":
            calls.record(cursor, Use.NEW, name.at, enum, takes_lambda=False)
        if cursor.word == "{":
            with cursor.inside(cursor.new_scope(CLASS, cursor.at)) as body:
                body.bases.append(enum)
                cursor.add_reference(Use.BASE, name.at, enum)
                _rest_of_class(cursor)
        if not cursor.take(","):
            break


def _member(cursor: Cursor) -> None:
    if cursor.take("init"):
        with cursor.inside(cursor.initializers[cursor.number]):
            statements.block(cursor)
    elif not declarations.declaration(cursor):
        raise Unexpected


def type_alias(cursor: Cursor, modifiers: Modifiers) -> None:
    cursor.advance()
    name = cursor.name()
    number = cursor.new_scope(CLASS, name.at + 1, modifiers.flags | ALIAS | STATIC)
    cursor.name_scope(number, name)
    declarations.bind(cursor, name, Binding(Defined(number), name.at, 0, spaces=TYPE | VALUE))
    with cursor.inside(number) as scope:
        types.type_parameters(cursor)
        cursor.expect("=")
        scope.subject = types.written_type(cursor)
    if known := last_name(scope.subject):
        cursor.alias(known, name.text, name.at, cursor.number)
