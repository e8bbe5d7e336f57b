"""Reads calls, lambdas and callable references."""

from satori.extract.expressions import (
    Builtin,
    Defined,
    Either,
    Element,
    Expression,
    InstanceOf,
    Member,
    NamedArgument,
    TypeNamed,
    last_name,
)
from satori.extract.uses import FUNCTION, Use
from satori.languages.kotlin.reading import casts, expressions, statements, variables
from satori.languages.kotlin.reading.cursor import Cursor
from satori.languages.kotlin.reading.tokens import NOT_NAMES
from satori.languages.kotlin.terms import (
    HAS_IT,
    INVOKE,
    LAMBDA,
    TRAILING,
    CallableReference,
    Expected,
    LambdaParameter,
    Placed,
)

_ASSERTIONS = frozenset(("require", "check", "assertTrue"))  # Their contracts say that they return only if it holds.
_IN_LAMBDA_PARAMETERS = frozenset((",", ":", ".", "<", ">", "?", "*", "(", "[", "in", "@"))


def follows(cursor: Cursor) -> bool:
    """Tell whether a call's arguments come next."""
    return (cursor.word == "(" and not cursor.is_new_line) or (cursor.word == "{" and not cursor.brace_ends_call)


def record(cursor: Cursor, kind: Use, at: int, callee: Expression, takes_lambda: bool = True) -> int:
    """Read a call's arguments, record it, and return its result."""
    brace_ends_call = cursor.brace_ends_call
    cursor.brace_ends_call = False
    given = [_argument(cursor) for _ in cursor.listed("(", ")")] if cursor.word == "(" else []
    if cursor.word == "{" and takes_lambda and not brace_ends_call:
        given.append(NamedArgument(TRAILING, lambda_literal(cursor)))
    cursor.brace_ends_call = brace_ends_call
    if given and type(callee) is str and callee in _ASSERTIONS:
        casts.from_here(cursor, casts.implied(cursor, given[0]).if_true)
    return add_call(cursor, kind, at, callee, given, cursor.end)


def add_call(cursor: Cursor, kind: Use, at: int, callee: Expression, given: list[Expression], end: int) -> int:
    for position, argument in enumerate(given):
        if type(argument) is not str:
            expect(cursor, argument, Expected(end, position))
    cursor.add_reference(kind, at, callee, end, given)
    return end


def _argument(cursor: Cursor) -> Expression:
    label = ""
    if cursor.peek() == "=":
        label = cursor.name().text
        cursor.advance()
    value = Element(expressions.expression(cursor)) if cursor.take("*") else expressions.expression(cursor)
    return NamedArgument(label, value) if label else value


def expect(cursor: Cursor, value: Expression, target: Expression) -> None:
    """Give the lambdas that a value may be a value of the type that is expected of them."""
    if isinstance(value, NamedArgument | Placed):
        expect(cursor, value.value, target)
    elif type(value) is Either:
        for option in value.options:
            expect(cursor, option, target)
    elif type(value) is Defined and cursor.scopes[value.scope].flags & LAMBDA:
        cursor.scopes[value.scope].subject = target
    elif passed := cursor.targets.pop(id(value), None):
        passed[1].append(target)


def lambda_literal(cursor: Cursor) -> Expression:
    closer = cursor.closers[cursor.position]
    number = cursor.new_scope(FUNCTION, cursor.at, LAMBDA)
    with cursor.inside(number) as scope, statements.braces(cursor):
        if lists_parameters(cursor, cursor.position):
            while not cursor.take("->"):
                pattern = variables.pattern(cursor)
                variables.declare(cursor, pattern, LambdaParameter(len(scope.parameters)))
                scope.parameters.append(pattern.declared)
                cursor.take(",")
        else:
            scope.flags |= HAS_IT
            cursor.alias(INVOKE, "it", scope.start, number)
        value = cursor.each_until(closer, statements.statement)
        scope.results.append((cursor.starts[closer], value))
    return Defined(number)


def lists_parameters(cursor: Cursor, position: int) -> bool:
    """Tell whether a lambda's parameters start at a token."""
    depth = 0  # In type arguments.
    while (word := cursor.word_at(position)) not in NOT_NAMES or word in _IN_LAMBDA_PARAMETERS:
        depth += (word == "<") - (word == ">")
        position = cursor.closers.get(position, position) + 1
        position += depth > 0 and cursor.word_at(position) == "->"
    return word == "->"


def reference(cursor: Cursor, owner: Expression, has_owner: bool) -> Expression:
    """Read what follows `::`. A function that is named so is a callback, whose one argument is its expected type."""
    if cursor.take("class"):
        is_type = last_name(owner)[:1].isupper()
        return Builtin("KClass", (InstanceOf(owner) if is_type else owner,))
    name = cursor.name()
    named = Member(TypeNamed(owner), name.text) if has_owner else name.text
    value = CallableReference(named)
    target: list[Expression] = []
    cursor.targets[id(value)] = value, target
    cursor.add_reference(Use.PASS, name.at, named, cursor.end, target)
    return value
