"""Reads closures."""

from collections.abc import Callable

from satori.extract.expressions import Defined, Expression
from satori.extract.uses import CALLEE, FUNCTION, VALUE, Binding
from satori.languages.swift import types
from satori.languages.swift.cursor import Cursor
from satori.languages.swift.terms import ANY_PARAMETERS, CLOSURE, ClosureParameter, ResultOf
from satori.languages.swift.tokens import ON_NEW_LINE, is_name

ReadExpression = Callable[[Cursor], Expression]

_MAX_HEAD = 100  # Tokens before `in`, outside brackets.
_IN_HEAD = frozenset((*"([,@.<>?!&~", "->"))
_STATEMENTS = frozenset(("for", "if", "let", "var", "guard", "return", "switch", "while", "func"))
_AFTER_CLOSURE_IN_CONDITION = frozenset((*"{,.?=&|!", "where"))
_NUMBERED = tuple(f"${position}" for position in range(10))


def is_trailing(cursor: Cursor, in_condition: bool) -> bool:
    """Tell whether the brace after an operand starts a closure, and not a body or a property's observers."""
    if cursor.words[cursor.at + 1] in ("willSet", "didSet"):
        return False
    if not in_condition:
        return True
    after = cursor.closing_brace() + 1
    return cursor.gaps[after] != ON_NEW_LINE and cursor.words[after] in _AFTER_CLOSURE_IN_CONDITION


def read_closure(cursor: Cursor, expected: Expression, read_expression: ReadExpression) -> Expression:
    closing = cursor.closing()
    with cursor.opened(FUNCTION) as scope:
        number = cursor.number
        scope.flags = CLOSURE
        scope.subject = ResultOf(expected)  # What its `return` statements are expected to give.
        cursor.at += 1
        if not (_has_head(cursor) and _read_head(cursor, expected, read_expression)):
            scope.flags |= ANY_PARAMETERS
            inside = set(cursor.words[cursor.at : closing])
            used = [position for position, name in enumerate(_NUMBERED) if name in inside]
            for position in used:
                _bind(cursor, _NUMBERED[position], ClosureParameter(expected, position, _uses_several(cursor, closing)))
        value = cursor.statements(closing, scope.returns or scope.subject)
        if value is not None and not scope.results:
            scope.results.append((cursor.starts[closing], value))
        scope.subject = None
        cursor.at = closing + 1
    return Defined(number)


def _uses_several(cursor: Cursor, closing: int) -> bool:
    """Tell whether a closure uses `$1` itself, and not only in a closure inside it."""
    at = cursor.at
    while at < closing and cursor.words[at] != "$1":
        at = cursor.partners.get(at, at) + 1 if cursor.words[at] == "{" else at + 1
    return at < closing


def _has_head(cursor: Cursor) -> bool:
    at = cursor.at
    for _ in range(_MAX_HEAD):
        word = cursor.words[at]
        if word == "in":
            return True
        if word in _STATEMENTS or not (is_name(word) or word in _IN_HEAD):
            break
        at = cursor.partners.get(at, at) + 1
    return False


def _read_head(cursor: Cursor, expected: Expression, read_expression: ReadExpression) -> bool:
    """Read up to `in`, and tell whether that lists the parameters."""
    while cursor.take("@"):
        cursor.name()
    if cursor.words[cursor.at] == "[":
        for _ in cursor.listed():
            _read_capture(cursor, read_expression)
    if cursor.take("in"):
        return False
    parameters: list[tuple[str, Expression]] = []
    if cursor.words[cursor.at] == "(":
        for _ in cursor.listed():
            name = cursor.name()
            if is_name(cursor.words[cursor.at]):
                name = cursor.name()
            parameters.append((name, types.read_type(cursor) if cursor.take(":") else None))
            cursor.take("...")
    else:
        while not parameters or (cursor.take(",") and cursor.words[cursor.at] != "in"):
            parameters.append((cursor.name(), None))
    types.read_effects(cursor)
    if cursor.take("->"):
        cursor.scope.returns = types.read_type(cursor)
    cursor.need("in")
    cursor.scope.parameters = [declared for _, declared in parameters]
    for position, (name, declared) in enumerate(parameters):
        _bind(cursor, name, declared or ClosureParameter(expected, position, len(parameters) > 1))
    return True


def _read_capture(cursor: Cursor, read_expression: ReadExpression) -> None:
    if cursor.words[cursor.at] in ("weak", "unowned") and cursor.words[cursor.at + 1] not in (",", "]", "="):
        cursor.at += 1
        if cursor.words[cursor.at] == "(":
            cursor.skip_brackets()
    name = cursor.at
    cursor.name()
    if cursor.take("="):
        cursor.bind_local(name, read_expression(cursor))


def _bind(cursor: Cursor, name: str, value: Expression) -> None:
    """Bind a parameter. Its value is read from outside the closure."""
    if name != "_":
        start = cursor.scope.start
        cursor.bind(name, Binding(value, start - 1, start, spaces=VALUE | CALLEE))
