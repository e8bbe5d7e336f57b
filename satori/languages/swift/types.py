"""Reads types, type parameters and `where` clauses. An optional is read as the type that it wraps."""

from satori.extract.expressions import (
    FUNCTION_TYPE,
    SELF_TYPE,
    Apply,
    Builtin,
    Either,
    Expression,
    InstanceOf,
    Member,
    TypeNamed,
)
from satori.languages.swift.cursor import Cursor, Unreadable
from satori.languages.swift.terms import TypeOf, tuple_name
from satori.languages.swift.tokens import ON_NEW_LINE, TOUCHING, is_name

_SPECIFIERS = frozenset(
    ("some", "any", "inout", "each", "repeat", "borrowing", "consuming", "sending", "isolated", "nonisolated",
     "__owned", "__shared", "_const")
)  # fmt: skip
_EFFECTS = frozenset(("async", "throws", "rethrows", "reasync"))
_TYPE_ATTRIBUTES_WITH_ARGUMENTS = frozenset(("convention", "isolated", "differentiable", "_opaqueReturnTypeOf"))
_AFTER_TYPE_ARGUMENTS = frozenset("(){}[].,;:?!")


def read_type(cursor: Cursor) -> Expression:
    """Read a type, and return a value of it."""
    _skip_specifiers(cursor)
    value = _simple_type(cursor)
    while cursor.gaps[cursor.at] == TOUCHING:
        if cursor.words[cursor.at] == "." and cursor.words[cursor.at + 1] in ("Type", "Protocol"):
            cursor.at += 2
            value = TypeOf(value)
        elif cursor.words[cursor.at] == "." and cursor.words[cursor.at + 1][0].isupper():  # As in `[A].Index`.
            cursor.at += 2
            value = None
        elif not (cursor.take("?") or cursor.take("!")):
            break
    if cursor.words[cursor.at] == "&" and (is_name(cursor.words[cursor.at + 1]) or cursor.words[cursor.at + 1] == "~"):
        cursor.at += 1
        return both(value, read_type(cursor))
    return value


def both(one: Expression, other: Expression) -> Expression:
    """Return a value that has the members of two types."""
    if one is None:
        return other
    return Either(tuple(each for part in (one, other) for each in (part.options if type(part) is Either else (part,))))


def named_type(value: Expression) -> Expression:
    """Return the type that `read_type` gave a value of."""
    if type(value) is Either:
        return Either(tuple(map(named_type, value.options)))
    return value.type if type(value) is InstanceOf else value


def _skip_specifiers(cursor: Cursor) -> None:
    words = cursor.words
    while True:
        word, following = words[cursor.at], words[cursor.at + 1]
        if word == "@":
            cursor.at += 2
            if following in _TYPE_ATTRIBUTES_WITH_ARGUMENTS and cursor.touches("("):
                cursor.skip_brackets()
        elif word == "nonisolated" and words[cursor.at + 2] == "nonsending":
            cursor.at += 4
        elif word == "~" or (word in _SPECIFIERS and (is_name(following) or following in "([@~")):
            cursor.at += 1
        else:
            return


def _simple_type(cursor: Cursor) -> Expression:
    word = cursor.words[cursor.at]
    if word == "(":
        return _tuple_or_function(cursor)
    if word == "[":
        return _collection(cursor)
    if word[0].isdigit() or word == "_":  # The count of an inline array, or a type that is left to be inferred.
        cursor.at += 1
        return None
    name = read_qualified(cursor)
    written: Expression = SELF_TYPE if word == "Self" else name
    while True:
        if cursor.words[cursor.at] == "<" and cursor.gaps[cursor.at] == TOUCHING:
            arguments = _type_arguments(cursor)
            if name == "Optional" and arguments:
                return arguments[0]
            written = Apply(written, tuple(arguments))
        following = cursor.words[cursor.at + 1]
        goes_on = cursor.touches(".") or (cursor.words[cursor.at] == "." and following[0].isupper())
        if not goes_on or following in ("Type", "Protocol", "self"):
            return InstanceOf(written)
        cursor.at += 1
        name = cursor.name()
        written = Member(written, name)


def read_qualified(cursor: Cursor) -> str:
    """Read a name. Of `Module::name`, the module is left out."""
    name = cursor.name()
    while cursor.words[cursor.at] == ":" == cursor.words[cursor.at + 1] and cursor.gaps[cursor.at] == TOUCHING:
        cursor.at += 2
        name = cursor.name()
    return name


def _collection(cursor: Cursor) -> Expression:
    cursor.need("[")
    first = read_type(cursor)
    if cursor.take(":"):
        value = Builtin("Dictionary", (first, read_type(cursor)))
    elif cursor.take("of"):
        value = Builtin("InlineArray", (first, read_type(cursor)))
    else:
        value = Builtin("Array", (first,))
    cursor.need("]")
    return value


def _tuple_or_function(cursor: Cursor) -> Expression:
    labels = []
    elements = []
    for _ in cursor.listed():
        if cursor.words[cursor.at + 2] == ":" and is_name(cursor.words[cursor.at]):
            cursor.at += 1
        labels.append(cursor.label())
        elements.append(read_type(cursor))
        cursor.take("...")
    after = cursor.at
    read_effects(cursor)
    if cursor.take("->"):
        return Builtin(FUNCTION_TYPE, (read_type(cursor), *elements))
    cursor.at = after
    return elements[0] if len(elements) == 1 else Builtin(tuple_name(labels), tuple(elements))


def read_effects(cursor: Cursor) -> bool:
    """Step over `async` and `throws`, and tell whether the first is there."""
    is_async = False
    while (word := cursor.words[cursor.at]) in _EFFECTS:
        is_async = is_async or word == "async"
        cursor.at += 1
        if word == "throws" and cursor.words[cursor.at] == "(":
            cursor.skip_brackets()
    return is_async


def _type_arguments(cursor: Cursor) -> list[Expression]:
    cursor.need("<")
    arguments = []
    while not cursor.take(">"):
        arguments.append(read_type(cursor))
        if cursor.words[cursor.at] != ">":
            cursor.need(",")
    return arguments


def type_arguments_in_code(cursor: Cursor) -> list[Expression] | None:
    """Read the type arguments after a name in an expression, or return None if the `<` is a comparison."""
    start = cursor.at
    try:
        arguments = _type_arguments(cursor)
        if cursor.words[cursor.at] in _AFTER_TYPE_ARGUMENTS or cursor.gaps[cursor.at] == ON_NEW_LINE:
            return arguments
    except Unreadable:
        pass
    cursor.at = start
    return None


def read_type_parameters(cursor: Cursor) -> None:
    """Read the open scope's `<T: Bound, U>`, if it has that."""
    if not cursor.take("<"):
        return
    while not cursor.take(">"):
        if cursor.words[cursor.at] in ("each", "let"):
            cursor.at += 1
        name = cursor.name()
        cursor.scope.generics[name] = read_type(cursor) if cursor.take(":") else None
        cursor.take(",")


def read_constraints(cursor: Cursor) -> None:
    """Read a `where` clause. A type parameter that it bounds becomes one of the open scope, wherever it is declared."""
    generics = cursor.scope.generics
    has_more = cursor.take("where")
    while has_more and cursor.words[cursor.at] != "{":
        subject = named_type(read_type(cursor))
        if not cursor.take(":"):
            cursor.need("=")
            cursor.need("=")
        bound = read_type(cursor)
        if name := _constrained_name(subject):
            generics[name] = both(generics.get(name), bound)
        has_more = cursor.take(",")


def _constrained_name(subject: Expression) -> str:
    """Return `T`, `Self` or `T.Element`. `Self.Element` is plain `Element`."""
    if type(subject) is Member and subject.owner == SELF_TYPE:
        return subject.name
    if type(subject) is Member:
        return f"{subject.owner}.{subject.name}" if type(subject.owner) is str else ""
    return "Self" if subject == SELF_TYPE else subject if type(subject) is str else ""


def as_type(written: Expression) -> Expression:
    """Return a value of the type that an expression such as the `A` of `[A]()` names."""
    if type(written) is Builtin:
        return Builtin(written.name, tuple(map(as_type, written.arguments)))
    return InstanceOf(written.type if type(written) is TypeNamed else written)
