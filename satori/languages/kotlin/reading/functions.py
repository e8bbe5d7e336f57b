"""Reads functions, constructors and their parameters."""

from satori.extract.expressions import Builtin, Defined, Expression, InstanceOf, Member
from satori.extract.uses import CALLEE, CLASS, FINAL, FUNCTION, VALUE, VARIADIC, Binding, Scope, Use
from satori.languages.java.terms import ABSTRACT, ARRAY, CONSTRUCTOR, INTERFACE, LEAVES_PACKAGE, PRIVATE, STATIC
from satori.languages.kotlin.reading import calls, declarations, expressions, statements, types
from satori.languages.kotlin.reading.cursor import Cursor, Name, Unexpected
from satori.languages.kotlin.reading.types import Modifiers
from satori.languages.kotlin.terms import EXTENDS, LAMBDA, Header, LambdaParameter, Property

_OVERRIDABLE = ("open", "abstract", "override")


def function(cursor: Cursor, modifiers: Modifiers, number: int) -> None:
    """Read a named function into the scope of this number."""
    holder = cursor.scope
    cursor.advance()
    with cursor.inside(number) as scope:
        types.type_parameters(cursor)
        name = receiver_and_name(cursor)
    cursor.name_scope(number, name)
    declarations.bind(cursor, name, Binding(Defined(number), name.at, 0, spaces=CALLEE))
    scope.flags |= modifiers.flags | LEAVES_PACKAGE | (0 if holder.kind == CLASS else STATIC)
    is_open = holder.flags & INTERFACE or any(word in modifiers.words for word in _OVERRIDABLE)
    if not is_open or "final" in modifiers.words or modifiers.flags & PRIVATE:
        scope.flags |= FINAL
    if modifiers.jvm_name:
        header(scope).jvm_name = modifiers.jvm_name
    with cursor.inside(number):
        _signature_and_body(cursor)


def anonymous_function(cursor: Cursor) -> Expression:
    number = cursor.new_scope(FUNCTION, cursor.at, LAMBDA)
    cursor.advance()
    with cursor.inside(number):
        if cursor.word != "(":
            _add_receiver(cursor, types.written_type(cursor))
        _signature_and_body(cursor)
    return Defined(number)


def receiver_and_name(cursor: Cursor) -> Name:
    """Read `name` or `Receiver.name`, and give the open scope that receiver."""
    written = types.written_type(cursor)
    if type(written) is Member:
        _add_receiver(cursor, written.owner)
        written = written.name
    if type(written) is not str:
        raise Unexpected
    return Name(written, cursor.starts[cursor.position - 1])


def _add_receiver(cursor: Cursor, written: Expression) -> None:
    scope = cursor.scope
    scope.flags |= EXTENDS
    scope.parameters.append(InstanceOf(written))
    scope.labels.append("this")
    scope.required += 1


def _signature_and_body(cursor: Cursor) -> None:
    scope = cursor.scope
    parameters(cursor)
    scope.returns = types.declared(cursor)
    types.constraints(cursor)
    if cursor.word != "=":
        scope.returns = scope.returns or statements.UNIT
    if not body(cursor):
        scope.flags |= ABSTRACT


def body(cursor: Cursor) -> bool:
    """Read the open function's block or expression, and tell whether it has one."""
    if cursor.word == "{":
        statements.block(cursor)
        return True
    if not cursor.take("="):
        return False
    value = expressions.expression(cursor)
    calls.expect(cursor, value, cursor.scope.returns)
    if cursor.scope.returns is None:
        cursor.scope.results.append((cursor.end, value))
    return True


def parameters(cursor: Cursor) -> None:
    """Give the open scope its parameters. One with `val` or `var` is a property of the class around it."""
    scope = cursor.scope
    for count in cursor.listed("(", ")"):
        modifiers = types.modifiers(cursor, before_names=True)
        flags = modifiers.flags | (FINAL if cursor.word == "val" else 0)
        is_property = cursor.take("val") or cursor.take("var")
        name = cursor.name()
        declared = types.declared(cursor)
        if cursor.peek(-1) == "?":
            header(scope).nullable.append(len(scope.parameters))
        value = declared or LambdaParameter(count)
        if "vararg" in modifiers.words:
            scope.flags |= VARIADIC
            header(scope).vararg = len(scope.parameters)
            value = Builtin(ARRAY, (declared,))
        if cursor.take("="):
            calls.expect(cursor, expressions.expression(cursor), declared)
            header(scope).optional.append(len(scope.parameters))
        elif "vararg" not in modifiers.words:
            scope.required += 1
        scope.parameters.append(declared)
        scope.labels.append(name.text)
        if is_property:
            own = Property(value, flags, modifiers.jvm_name)
            with cursor.inside(scope.parent):
                declarations.bind(cursor, name, Binding(own, name.at, 0, symbol=cursor.symbol_at(name), spaces=VALUE))
                declarations.note_callable(cursor, name, value)
        else:
            cursor.add_binding(name.text, Binding(value, name.at, 0, spaces=VALUE))
            declarations.note_callable(cursor, name, value)


def header(scope: Scope) -> Header:
    scope.extra = scope.extra or Header()
    found: Header = scope.extra
    return found


def secondary_constructor(cursor: Cursor, modifiers: Modifiers, number: int) -> None:
    holder = cursor.number
    name = cursor.name()
    cursor.name_scope(number, name)
    cursor.add_binding(CONSTRUCTOR, Binding(Defined(number), name.at, 0, spaces=CALLEE))
    with cursor.inside(number) as scope:
        scope.flags |= modifiers.flags | LEAVES_PACKAGE | FINAL
        parameters(cursor)
        if cursor.take(":"):
            made = cursor.scopes[holder].name if cursor.word == "this" else cursor.superclasses.get(holder)
            at = cursor.at
            cursor.advance()
            calls.record(cursor, Use.NEW, at, made, takes_lambda=False)
        if cursor.word == "{":
            statements.block(cursor)
