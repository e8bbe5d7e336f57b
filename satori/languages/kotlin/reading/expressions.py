"""Reads operators and their operands."""

from satori.extract.expressions import (
    NOTHING,
    SELF,
    SUPER,
    Apply,
    Builtin,
    Either,
    Expression,
    Member,
    last_name,
)
from satori.extract.uses import Use
from satori.languages.java.terms import ARRAY
from satori.languages.kotlin.reading import calls, casts, classes, functions, statements, types
from satori.languages.kotlin.reading.cursor import Cast, Cursor, Unexpected, spelled
from satori.languages.kotlin.reading.tokens import LITERALS, NOT_NAMES
from satori.languages.kotlin.terms import LabeledThis, Operation, SmartCast, SuperOf

_LEVELS = ("||", "&&", "== != === !==", "< > <=", "in !in is !is", "?:", "", ".. ..<", "+ -", "* / %", "as as?")
_PRECEDENCE = {word: level for level, words in enumerate(_LEVELS, 1) for word in words.split()}
_INFIX = _LEVELS.index("") + 1
_AFTER_A_BREAK = ("||", "&&", "?:", "as", "as?")  # Any other operator that starts a line starts a statement.
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "..": "rangeTo", "..<": "rangeTo"}
_PREFIXES = frozenset(("!", "!!", "-", "+", "++", "--", "@"))
_SUFFIXES = frozenset((".", "(", "{", "[", "<", "::", "!!", "++", "--"))
_VALUES = {word: Builtin(name) for word, name in LITERALS.items()}
_NEVER_RETURN = ("error", "TODO", "fail")


def expression(cursor: Cursor, loosest: int = 1) -> Expression:
    """Read an expression whose operators bind at least so tightly."""
    left = _prefixed(cursor) if cursor.word in _PREFIXES else _operand(cursor)
    while True:
        word = cursor.word
        level = _PRECEDENCE.get(word, 0) if word in NOT_NAMES else _INFIX
        if level < loosest or (cursor.is_new_line and word not in _AFTER_A_BREAK):
            return left
        if level != _INFIX:
            left = _operation(cursor, left, level)
        elif cursor.peek() in ("set", "get") and word in types.MODIFIERS:  # As in `var a = 1 private set`.
            return left
        else:
            name = cursor.name()
            end = cursor.end  # Its last operand may be a call, which has the true end.
            given = [expression(cursor, level + 1)]
            left = calls.add_call(cursor, Use.CALL, name.at, Member(left, name.text), given, end)


def _operation(cursor: Cursor, left: Expression, level: int) -> Expression:
    word, at = cursor.word, cursor.at
    cursor.advance()
    if word in ("as", "as?"):
        cast = Cast(_plain(left), types.instance(cursor), at)
        if word == "as" or (cursor.word == "?:" and cursor.peek() in statements.JUMPS):
            casts.from_here(cursor, [cast])
        return cast.also
    if word in ("is", "!is"):
        return type_test(cursor, left, word, at)
    if word in ("&&", "||"):
        return _logical(cursor, left, word, level)
    if word == ">":
        cursor.take("=")
    right = expression(cursor, level + 1)
    if word == "?:":
        options = left.options if type(left) is Either else (left,)
        return left if right == NOTHING else Either((*options, right))
    if word not in _OPERATORS:
        return _VALUES["true"]
    is_repeated = type(left) is Operation and left.name == _OPERATORS[word]  # A long sum must not nest.
    return left if is_repeated else Operation(left, _OPERATORS[word], (right,))


def type_test(cursor: Cursor, subject: Expression, word: str, at: int) -> Expression:
    """Read the type after `is` or `!is`."""
    shown = [Cast(_plain(subject), types.instance(cursor), at)]
    return casts.condition(cursor, if_true=shown) if word == "is" else casts.condition(cursor, if_false=shown)


def _plain(subject: Expression) -> Expression:
    while type(subject) is SmartCast:
        subject = subject.value
    return subject


def _logical(cursor: Cursor, left: Expression, word: str, level: int) -> Expression:
    first = casts.implied(cursor, left)
    with casts.holding(cursor, first.if_true if word == "&&" else first.if_false):
        second = casts.implied(cursor, expression(cursor, level + 1))
    if word == "&&":
        return casts.condition(cursor, if_true=[*first.if_true, *second.if_true])
    return casts.condition(cursor, if_false=[*first.if_false, *second.if_false])


def _prefixed(cursor: Cursor) -> Expression:
    word = cursor.word
    if word == "@":
        types.modifiers(cursor)
    else:
        cursor.advance()
    value = _prefixed(cursor) if cursor.word in _PREFIXES else _operand(cursor)
    if word != "!":
        return value
    negated = casts.implied(cursor, value)
    return casts.condition(cursor, negated.if_false, negated.if_true)


def _operand(cursor: Cursor) -> Expression:
    """Read a primary expression with its suffixes."""
    at = cursor.at
    value: Expression
    is_named = cursor.word not in NOT_NAMES  # What was read last is a name, which a call would be a call of.
    if is_named:
        value = spelled(cursor.word)
        cursor.advance()
    else:
        value = _primary(cursor)
    while (word := cursor.word) in _SUFFIXES:
        if word == ".":
            cursor.advance()
            if cursor.word == "(":  # `a.(f)()` calls a value.
                value, is_named = _primary(cursor), False
                continue
            name, at = cursor.name()
            value, is_named = Member(value, name), True
            if cursor.casts and not calls.follows(cursor):
                value = casts.narrowed(cursor, value)
            continue
        if word == "<" and is_named and types.has_type_arguments(cursor):
            value = Apply(value, types.type_arguments(cursor))
            continue
        if calls.follows(cursor):
            jumps = is_named and type(value) is str and value in _NEVER_RETURN
            value = _call(cursor, value, at, is_named)
            if jumps:
                cursor.never_return.add(value)
        elif cursor.is_new_line or word in ("<", "{"):
            break
        elif word == "[":
            value = Operation(value, "get", tuple(expression(cursor) for _ in cursor.listed("[", "]")))
        else:
            cursor.advance()
            if word == "::":
                value = calls.reference(cursor, value, has_owner=True)
        is_named = False
    return value


def _call(cursor: Cursor, callee: Expression, at: int, is_named: bool) -> int:
    if is_named and last_name(callee):
        return calls.record(cursor, Use.CALL, at, callee)
    return calls.record(cursor, Use.CALL, cursor.at, Member(callee, "invoke"))


def _primary(cursor: Cursor) -> Expression:
    word = cursor.word
    if word == "{":
        return calls.lambda_literal(cursor)
    if word in statements.CONTROL:
        return statements.CONTROL[word](cursor)
    if word == "object":
        return classes.object_literal(cursor)
    if word == "fun":
        return functions.anonymous_function(cursor)
    if word == "[":
        for _ in cursor.listed("[", "]"):
            expression(cursor)
        return Builtin(ARRAY)
    if word not in _VALUES and word not in ("(", "::", "this", "this@", "super", "super@"):
        raise Unexpected
    cursor.advance()
    return _after(cursor, word)


def _after(cursor: Cursor, word: str) -> Expression:
    """Read the rest of a primary expression whose first word has been passed."""
    if word in _VALUES:
        while cursor.take("${"):
            expression(cursor)
            cursor.expect("}")
        return _VALUES[word]
    if word == "(":
        value = expression(cursor)
        cursor.expect(")")
        return value
    if word == "::":
        return calls.reference(cursor, None, has_owner=False)
    if word == "this":
        return SELF
    if word == "this@":
        return LabeledThis(cursor.name().text)
    if word == "super@":
        cursor.name()
        return None
    return SuperOf(types.type_arguments(cursor)[0]) if cursor.word == "<" and cursor.peek() != ">" else SUPER
