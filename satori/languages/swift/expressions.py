"""Reads expressions, and records the calls in them.

Each function is given a value of the type that is `expected` where it reads. That is what `.name` is a member of, and
what a closure takes its parameters from.
"""

from satori.extract.expressions import (
    SELF,
    SELF_TYPE,
    SUPER,
    Apply,
    Builtin,
    Either,
    Element,
    Expression,
    First,
    Guess,
    InstanceOf,
    Item,
    Member,
    NamedArgument,
    Nth,
    last_name,
)
from satori.extract.uses import Use
from satori.languages.swift import closures, types
from satori.languages.swift.cursor import Cursor, Unreadable
from satori.languages.swift.terms import INIT, NIL, SLICE, TRAILING, Expected, ResultOf, Shorthand, TypeOf, tuple_name
from satori.languages.swift.tokens import INTERPOLATION, ON_NEW_LINE, REGEX, STRING, TOUCHING, is_name

_BOOL = Builtin("Bool")
_OPERATORS = frozenset((*"/=-+!*%<>&|^~?", "...", "..<", "->"))
_COMPARING = frozenset(("==", "!=", "===", "!==", "<", ">", "<=", ">=", "~="))
_ENDS_OPERAND = frozenset((")", "]", "}", ",", ":", ";", "."))
_TRANSPARENT = frozenset(("try", "await", "repeat"))
_CONTEXTUAL = frozenset(("each", "copy", "consume", "unsafe", "any", "_borrow"))  # Each may also be a name.
_RESERVED = frozenset(
    ("let", "var", "func", "class", "struct", "enum", "protocol", "extension", "import", "case", "default", "else",
     "for", "while", "guard", "return", "throw", "break", "continue", "in", "where", "catch", "do", "as", "is")
)  # fmt: skip
_KEYWORDS: dict[str, Expression] = {
    "self": SELF,
    "Self": SELF_TYPE,
    "super": SUPER,
    "true": _BOOL,
    "false": _BOOL,
    "nil": Builtin(NIL),
    REGEX: Builtin("Regex"),
}


def read_expression(cursor: Cursor, expected: Expression = None, in_condition: bool = False) -> Expression:
    """Read an expression, and return its value. In a condition, a brace starts the body and not a closure."""
    value = read_operation(cursor, expected, in_condition)
    if cursor.take("="):
        cursor.expect_result(read_handed_on(cursor, value, in_condition), value)
        return None
    return value


def read_handed_on(cursor: Cursor, expected: Expression, in_condition: bool = False) -> Expression:
    """Read an argument or a value that is assigned. If it is only a name, it may be that of a function."""
    return _handed_on(cursor, read_expression(cursor, expected, in_condition))


def _handed_on(cursor: Cursor, value: Expression) -> Expression:
    """Record the value that has just been read as passed, if it is only a name."""
    is_candidate = type(value) is Member or (type(value) is str and not cursor.is_variable(value))
    name = last_name(value) if is_candidate else ""
    if name[:1].islower() and cursor.words[cursor.at - 1].removeprefix("`") == name:
        cursor.use(Use.PASS, cursor.at - 1, value)
    return value


def read_operation(cursor: Cursor, expected: Expression, in_condition: bool) -> Expression:
    """Read operands with the operators between them, up to any `=`."""
    value = operand = _prefixed(cursor, expected, in_condition)
    is_test = False
    while operator := _infix_operator(cursor):
        if operator == "?":
            chosen = read_handed_on(cursor, expected)
            cursor.need(":")
            other = _handed_on(cursor, read_operation(cursor, expected, in_condition))
            return other if chosen == Builtin(NIL) else First((chosen, other))
        if operator in ("as", "is"):
            is_coercion = cursor.words[cursor.at - 1] == "as"
            cast = types.read_type(cursor)
            cursor.expect_result(operand, cast if is_coercion else None)
            value = operand = Either((cast,))  # Unwrapped, `[A]` would be taken for a literal.
        elif operator in ("&&", "||"):
            operand = _prefixed(cursor, None, in_condition)
        else:
            right = _prefixed(cursor, operand, in_condition)
            value = _combined(operator, value, _handed_on(cursor, right) if operator == "??" else right)
        is_test = is_test or operator in _COMPARING or operator in ("is", "&&", "||")
    return _BOOL if is_test else value


def _combined(operator: str, left: Expression, right: Expression) -> Expression:
    if operator == "??":
        return left if type(left) is First else First((left, right))
    if operator in ("...", "..<"):
        return Builtin("Range", (right if type(left) is Builtin else left,))
    kept = right if type(left) is Builtin and left.name in ("Int", "Double") else left
    return kept if type(kept) is Guess else Guess(kept)  # Most operators give the type that they take.


def _operator_end(cursor: Cursor) -> int:
    end = cursor.at + 1
    while cursor.gaps[end] == TOUCHING and cursor.words[end] in _OPERATORS:
        end += 1
    return end


def _infix_operator(cursor: Cursor) -> str:
    """Step over an operator between two operands, and return it. It has space on both sides or on neither."""
    word = cursor.words[cursor.at]
    if word in ("as", "is"):
        cursor.at += 1
        if cursor.touches("?") or cursor.touches("!"):
            cursor.at += 1
        return word
    if word not in _OPERATORS:
        return ""
    end = _operator_end(cursor)
    operator = "".join(cursor.words[cursor.at : end])
    if operator == "=" or (cursor.gaps[cursor.at] == ON_NEW_LINE and cursor.gaps[end] == TOUCHING):
        return ""
    cursor.at = end
    return operator


def _prefixed(cursor: Cursor, expected: Expression, in_condition: bool) -> Expression:
    words = cursor.words
    while words[cursor.at] in _TRANSPARENT or (words[cursor.at] in _CONTEXTUAL and _name_follows(cursor)):
        cursor.at += 1
        if cursor.touches("?") or cursor.touches("!"):
            cursor.at += 1
    if words[cursor.at] not in _OPERATORS:
        return _postfixed(cursor, expected, in_condition)
    operator = words[cursor.at]
    cursor.at = _operator_end(cursor)
    if words[cursor.at] in (")", "]", ","):  # The operator itself is handed on.
        return None
    operand = _prefixed(cursor, expected, in_condition)
    if operator in ("...", "..<"):
        return Builtin("Range")
    return _BOOL if operator == "!" else operand if operator in "-+&" else None


def _name_follows(cursor: Cursor) -> bool:
    following = cursor.words[cursor.at + 1]
    return is_name(following) and following not in _RESERVED and cursor.gaps[cursor.at + 1] != ON_NEW_LINE


def _postfixed(cursor: Cursor, expected: Expression, in_condition: bool) -> Expression:
    """Read an operand with the members, calls and subscripts that follow it."""
    words, gaps = cursor.words, cursor.gaps
    name = cursor.at  # The token that names what has been read so far.
    if words[name] == ".":
        name += 1
        value = _member(cursor, TypeOf(expected))
        cursor.use(Use.KEPT, name, value)  # It makes no edge, but lets `find_references` know the owner.
    else:
        value = _primary(cursor, expected)
    while True:
        word, gap = words[cursor.at], gaps[cursor.at]
        if word == ".":
            name = cursor.at + 1
            value = _member(cursor, value)
        elif (word == "(" and gap != ON_NEW_LINE) or (word == "{" and closures.is_trailing(cursor, in_condition)):
            value = _call(cursor, value, name, in_condition)
        elif word == "[" and gap != ON_NEW_LINE:
            indexes = read_arguments(cursor, 0)
            is_slice = bool(indexes) and type(indexes[0]) is Builtin and indexes[0].name == "Range"
            value = Member(value, SLICE) if is_slice else Item(value)
        elif gap != TOUCHING or word not in _OPERATORS:
            return value
        elif word in "?!" and not (words[cursor.at + 1] == "=" and gaps[cursor.at + 1] == TOUCHING):
            cursor.at += 1
        elif word == "<" and (arguments := types.type_arguments_in_code(cursor)) is not None:
            value = Apply(value, tuple(arguments))
        elif _is_postfix_operator(cursor):
            cursor.at = _operator_end(cursor)
            value = Builtin("Range") if word == "..." else None
        else:
            return value


def _is_postfix_operator(cursor: Cursor) -> bool:
    end = _operator_end(cursor)
    return cursor.words[end - 1] != "=" and (cursor.gaps[end] != TOUCHING or cursor.words[end] in _ENDS_OPERAND)


def _member(cursor: Cursor, owner: Expression) -> Expression:
    cursor.at += 1
    word = cursor.words[cursor.at]
    if word in ("[", "?"):  # As in the key path `\.[0]`.
        return None
    if word.isdecimal():
        cursor.at += 1
        return Nth(owner, int(word[:4]))
    name = types.read_qualified(cursor)
    if word == "self":
        return types.as_type(owner) if type(owner) is Builtin else owner
    return Member(owner, name)


def _primary(cursor: Cursor, expected: Expression) -> Expression:
    word = cursor.words[cursor.at]
    if word in _KEYWORDS:
        cursor.at += 1
        return SELF_TYPE if word == "self" and cursor.is_in_static_member() else _KEYWORDS[word]
    if word in ("if", "switch"):
        return cursor.branching(expected)
    if is_name(word) and word not in _RESERVED:
        return types.read_qualified(cursor)
    if word == "@":
        return types.read_type(cursor)
    if word == "(":
        return _tuple(cursor, expected)
    if word == "[":
        return _collection(cursor, expected)
    if word == "{":
        return closures.read_closure(cursor, expected, read_expression)
    if word != STRING and word != "\\" and not word[0].isdigit() and word[0] != "#":
        raise Unreadable
    cursor.at += 1
    if word == STRING:
        is_plain = cursor.words[cursor.at] != INTERPOLATION
        while cursor.words[cursor.at] == INTERPOLATION:
            read_arguments(cursor, 0)
        return Builtin("String") if is_plain else InstanceOf("String")
    if word == "\\":  # A key path.
        _postfixed(cursor, None, True)
        return Builtin("KeyPath")
    if word[0] == "#":
        return _macro(cursor, word)
    return Builtin("Double" if "." in word else "Int")


def _macro(cursor: Cursor, word: str) -> Expression:
    if word in ("#available", "#unavailable", "#keyPath"):
        cursor.skip_brackets()
        return None
    if word == "#selector":
        read_arguments(cursor, 0)
        return Builtin("Selector")
    return word[1:] if cursor.words[cursor.at] in ("(", "{", "<") else None


def _tuple(cursor: Cursor, expected: Expression) -> Expression:
    labels = []
    elements = []
    is_tuple = cursor.lists_several()
    for position in cursor.listed():
        labels.append(cursor.label())
        elements.append(read_expression(cursor, Nth(expected, position) if is_tuple else expected))
    return elements[0] if len(elements) == 1 else Builtin(tuple_name(labels), tuple(elements))


def _collection(cursor: Cursor, expected: Expression) -> Expression:
    """Read an array or a dictionary. Its first element stands for all."""
    if cursor.words[cursor.at + 1] == ":":
        cursor.skip_brackets()
        return Builtin("Dictionary")
    value = Builtin("Array")
    for position in cursor.listed():
        first = None if cursor.words[cursor.at] == "." else value
        element = read_handed_on(cursor, Element(expected))
        if cursor.take(":"):
            parts = Builtin("Dictionary", (element, read_handed_on(cursor, Item(expected))))
        elif cursor.take("of"):
            parts = Builtin("InlineArray", (None, types.read_type(cursor)))
        else:
            parts = Builtin("Array", (element,))
        if not position:
            value = parts if first else Builtin(parts.name)
    return value


def read_arguments(cursor: Cursor, call: int) -> list[Expression]:
    """Read the arguments in brackets of the call that ends at an offset. With 0, nothing is expected of them."""
    arguments: list[Expression] = []
    for position in cursor.listed():
        label = cursor.label()
        shorthand = Shorthand(cursor.words[cursor.at + 1].removeprefix("`")) if cursor.words[cursor.at] == "." else None
        value = read_handed_on(cursor, Expected(call, position) if call else None)
        arguments.append(NamedArgument(label, shorthand or value) if label else shorthand or value)
    return arguments


def _call(cursor: Cursor, callee: Expression, name: int, in_condition: bool) -> Expression:
    """Read a call. Its result is known by the end of its first brackets, whatever closures follow them."""
    words = cursor.words
    closing = cursor.closing()
    end = cursor.starts[closing] + 1
    if words[cursor.at] == "(" and words[closing - 1] == ":":
        return _compound_name(cursor, callee, name)
    if callee == SELF_TYPE or type(callee) is TypeOf or _is_type_parameter(cursor, callee):
        callee = Member(callee, INIT)
    is_named = bool(last_name(callee))
    arguments = read_arguments(cursor, end if is_named else 0) if words[cursor.at] == "(" else []
    label = TRAILING if words[cursor.at] == "{" and closures.is_trailing(cursor, in_condition) else ""
    while label:
        closure = closures.read_closure(cursor, Expected(end, len(arguments)), read_expression)
        arguments.append(NamedArgument(label, closure))
        label = cursor.label() if words[cursor.at + 2] == "{" and words[cursor.at] != "default" else ""
    if callee == "type" and len(arguments) == 1 and type(arguments[0]) is NamedArgument and arguments[0].label == "of":
        return TypeOf(arguments[0].value)
    if not is_named:
        return Either((types.as_type(callee),)) if type(callee) is Builtin else ResultOf(callee)
    cursor.use(Use.CALL, name, callee, end, arguments)
    return end


def _is_type_parameter(cursor: Cursor, callee: Expression) -> bool:
    return type(callee) is str and callee[0].isupper() and any(callee in scope.generics for scope in cursor.around())


def _compound_name(cursor: Cursor, function: Expression, name: int) -> Expression:
    """Read the labels of `f(a:_:)`, which names a function without calling it."""
    labels = cursor.words[cursor.at + 1 : cursor.closing() : 2]
    cursor.skip_brackets()
    arguments = [None if label == "_" else NamedArgument(label.removeprefix("`"), None) for label in labels]
    cursor.use(Use.PASS, name, function, arguments=arguments)
    return function
