"""Reads variables and properties, with their wrappers and accessors."""

from msgspec import Struct

from satori.extract.expressions import Apply, Expression, InstanceOf, Member, last_name
from satori.extract.uses import CALLEE, FINAL, FUNCTION, GETTER, VALUE, Binding, Use
from satori.languages.swift import patterns, types
from satori.languages.swift.cursor import Cursor
from satori.languages.swift.expressions import read_arguments, read_handed_on
from satori.languages.swift.terms import DECLARED_OPTIONAL, ON_TYPE, STATIC, Mutable
from satori.languages.swift.tokens import ON_NEW_LINE

_ACCESSORS = frozenset(
    ("get", "set", "willSet", "didSet", "init", "_read", "_modify", "read", "modify", "borrow", "mutate",
     "unsafeAddress", "unsafeMutableAddress")
)  # fmt: skip
_ACCESSOR_MODIFIERS = frozenset(("mutating", "nonmutating", "consuming", "borrowing", "__consuming", "yielding"))
_AFTER_BARE_ACCESSOR = frozenset(("}", "async", "throws", "set", "get", *_ACCESSOR_MODIFIERS))


class Head(Struct):
    """What stands before the keyword of a declaration."""

    marks: int  # For its binding: PRIVATE, PUBLIC and STATIC.
    modifiers: set[str]
    attributes: list[Expression]  # The name of each built-in one, and an instance of each other.


def read_variables(cursor: Cursor, head: Head) -> None:
    is_mutable = cursor.words[cursor.at] == "var"
    cursor.at += 1
    _read_variable(cursor, head, is_mutable)
    while cursor.take(","):
        _read_variable(cursor, head, is_mutable)


def _read_variable(cursor: Cursor, head: Head, is_mutable: bool) -> None:
    token = cursor.at
    if cursor.words[token] == "(":
        cursor.skip_brackets()
    else:
        cursor.name()
    declared = types.read_type(cursor) if cursor.take(":") else None
    marks = DECLARED_OPTIONAL if cursor.words[cursor.at - 1] == "?" else 0
    value = declared
    if cursor.take("="):
        first = read_handed_on(cursor, declared)
        cursor.expect_result(first, declared)
        value = declared or (Mutable(first) if is_mutable else first)
    wrapper = next((each for each in head.attributes if type(each) is InstanceOf), None)
    if value is None and wrapper:
        value = Member(wrapper, "wrappedValue")
    for name, part in patterns.reread_pattern(cursor, token, value, True):
        _bind(cursor, name, part, head.marks | marks)
    if wrapper and cursor.words[token] != "(":
        _bind_wrapper(cursor, token, wrapper, value, head)
    if is_mutable and cursor.words[cursor.at] == "{":
        with cursor.opened(FUNCTION, cursor.words[token].removeprefix("`"), cursor.symbol_at(token)) as scope:
            scope.flags = GETTER | (ON_TYPE if head.marks & STATIC else 0) | (FINAL if "final" in head.modifiers else 0)
            scope.returns = declared
            read_accessors(cursor, value)


def _bind(cursor: Cursor, token: int, value: Expression, marks: int) -> None:
    if cursor.scope.kind == FUNCTION or cursor.block_start:
        cursor.bind_local(token, value, marks=marks & DECLARED_OPTIONAL)
    elif cursor.words[token] != "_":
        spaces = VALUE | CALLEE | marks
        binding = Binding(value, cursor.starts[token], 0, symbol=cursor.symbol_at(token), spaces=spaces)
        cursor.bind(cursor.words[token].removeprefix("`"), binding)


def _bind_wrapper(cursor: Cursor, token: int, wrapper: InstanceOf, value: Expression, head: Head) -> None:
    """Bind `_name` to a property's wrapper, and `$name` to what that projects."""
    if type(wrapper.type) is not Apply and not (type(value) is Member and value.owner is wrapper):
        wrapper = InstanceOf(Apply(wrapper.type, (value,)))
    name = cursor.words[token].removeprefix("`")
    for prefix, meant in (("_", wrapper), ("$", Member(wrapper, "projectedValue"))):
        binding = Binding(meant, cursor.starts[token], cursor.block_start, cursor.block_end, spaces=VALUE | head.marks)
        cursor.scope.names.setdefault(prefix + name, []).append(binding)


def read_accessors(cursor: Cursor, value: Expression) -> None:
    """Read the braces of a property or a subscript: a getter's body, or a list of accessors."""
    if not _lists_accessors(cursor):
        cursor.block(value)
        return
    closing = cursor.closing()
    cursor.at += 1
    while cursor.at < closing:
        while cursor.words[cursor.at] == "@":
            read_attribute(cursor)
        accessor = cursor.name()
        name = "oldValue" if accessor == "didSet" else "newValue"
        if cursor.take("("):
            name = cursor.name()
            cursor.need(")")
        types.read_effects(cursor)
        if cursor.words[cursor.at] == "{":
            start = cursor.starts[cursor.at]
            end = cursor.starts[cursor.closing()]
            cursor.bind(name, Binding(value, cursor.scope.start - 1, start, end, spaces=VALUE | CALLEE))
            cursor.block(value if accessor == "get" else None)
        cursor.take(";")
    cursor.at = closing + 1


def _lists_accessors(cursor: Cursor) -> bool:
    words = cursor.words
    at = cursor.at + 1
    while words[at] == "@" or words[at] in _ACCESSOR_MODIFIERS:
        at += 2 if words[at] == "@" else 1
        at = cursor.partners[at] + 1 if words[at] == "(" and at in cursor.partners else at
    if words[at] not in _ACCESSORS:
        return False
    following = words[at + 4] if words[at + 1] == "(" and words[at + 3] == ")" else words[at + 1]
    is_keyword = words[at] in ("get", "set", "willSet", "didSet", "init") or words[at].startswith(("_", "unsafe"))
    if following == "{" and not is_keyword:  # `read { ... }` is a call, unless another accessor follows it.
        return words[cursor.partners.get(at + 1, at) + 1] in _ACCESSORS
    return following in ("{", "@", ";") or (words[at + 1] in _AFTER_BARE_ACCESSOR and words[at] in ("get", "set"))


def read_attribute(cursor: Cursor) -> Expression:
    """Read an attribute, and return its name. A wrapper, a builder, an actor or a macro counts as called."""
    cursor.need("@")
    name = cursor.at
    written = types.named_type(types.read_type(cursor))
    if not last_name(written)[:1].isupper():
        if cursor.words[cursor.at] == "(" and cursor.gaps[cursor.at] != ON_NEW_LINE:
            is_unavailable = "unavailable" in cursor.words[cursor.at : cursor.closing()]
            cursor.skip_brackets()
            return "_disfavoredOverload" if is_unavailable else None
        return written
    if cursor.touches("("):
        end = cursor.starts[cursor.closing()] + 1
        arguments = read_arguments(cursor, end)
        cursor.use(Use.NEW, name, written, end, arguments)
        if written == "Environment" and cursor.words[cursor.at - 2] == "self":  # It holds an object of that type.
            return InstanceOf(Apply(written, (InstanceOf(arguments[0]),)))
    else:
        cursor.use(Use.NEW, name, written)
    return InstanceOf(written)
