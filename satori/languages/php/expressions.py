"""Turns PHP's syntax into the expressions that the policy evaluates."""

import re
from collections.abc import Callable

from tree_sitter import Node

from satori.extract.expressions import (
    NOTHING,
    SELF,
    SELF_TYPE,
    SUPER,
    Builtin,
    Expression,
    First,
    Guess,
    InstanceOf,
    Item,
    Member,
    TypeNamed,
)
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.languages.php.phpdoc import A_SCALAR, AN_ARRAY, any_of, array_of, shape_of
from satori.languages.php.terms import CLASS_STRING, OWN_TYPES, At, Callback, ClassOf, Entry, Service, absolute, named

NAMES = frozenset(("name", "qualified_name", "relative_name", "relative_scope"))
STRINGS = frozenset(("string", "encapsed_string"))
CLOSURES = frozenset(("anonymous_function", "arrow_function"))
PROPERTIES = frozenset(("member_access_expression", "nullsafe_member_access_expression"))
CALLS = frozenset(
    ("function_call_expression", "member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
)

_SCALARS = frozenset((*STRINGS, "integer", "float", "boolean", "heredoc", "nowdoc", "unary_op_expression"))
_CLASS_NAME = re.compile(rb""".\\{0,2}[A-Z]\w{0,60}+(?:\\{1,2}[A-Z]\w{0,60}+){1,10}.""")
_MAX_KEYS = 8  # A longer array is known only by its first values.
_MAX_OPTIONS = 12
_MAX_STRING_BYTES = 200


def last_part(name: Node) -> Node:
    """Return the `C` of `A\\B\\C`."""
    return name.children[-1] if name.type in ("qualified_name", "relative_name") else name


def arguments_of(call: Node) -> list[Node]:
    """Return the value of each argument of a call or of `new`."""
    listed = call.children[-1]
    given = listed.named_children if listed.type == "arguments" else ()
    return [argument.children[-1] for argument in given if argument.type == "argument"]


class Expressions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.narrowed: set[str] = set()  # The texts of the properties and calls that a test has narrowed.
        self.closures: set[str] = set()  # The variables that have been set to a closure, which makes it a symbol.

    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind == "variable_name":
            name = self.reader.text(node)
            return SELF if name == "$this" else name
        if kind in _SCALARS:
            is_class = kind in STRINGS and _CLASS_NAME.fullmatch(self.reader.source, node.start_byte, node.end_byte)
            return Builtin(CLASS_STRING, (InstanceOf(absolute(self.string(node))),)) if is_class else A_SCALAR
        read = _READERS.get(kind)
        found = read(self, node) if read else None
        if self.narrowed and node.end_byte - node.start_byte < _MAX_STRING_BYTES:
            text = self.reader.text(node)
            return First((text, found)) if text in self.narrowed else found
        return found

    def string(self, node: Node) -> str:
        """Return the text of a short string literal, and else nothing."""
        if node.type not in STRINGS or node.end_byte - node.start_byte > _MAX_STRING_BYTES:
            return ""
        text = self.reader.text(node)[1:-1]
        return "" if "$" in text else text.replace("\\\\", "\\")

    def service(self, node: Node) -> Expression:
        """Return what a container has under a key, which is a class's name or a word."""
        value = self.value(node)
        return Service(self.string(node)) if value is A_SCALAR and self.string(node) else value

    def type(self, name: Node) -> Expression:
        text = self.reader.text(name)
        if text.lower() in OWN_TYPES:
            return SELF_TYPE if text.lower() == "static" else text.lower()
        return named(text)

    def owner(self, node: Node) -> Expression:
        """Return what stands before `::`."""
        if node.type not in NAMES:
            return ClassOf(self.value(node))
        written = self.type(node)
        return SUPER if written == "parent" else TypeNamed(written)

    def callee(self, call: Node) -> tuple[Node, Expression] | None:
        """Return the name in a call, and what that names. A computed name gives None."""
        if call.type == "function_call_expression":
            function = call.children[0]
            return (last_part(function), named(self.reader.text(function))) if function.type in NAMES else None
        name = call.child_by_field_name("name")
        if name is None or name.type != "name":
            return None
        first = call.children[0]
        owner = self.owner(first) if call.type == "scoped_call_expression" else self.value(first)
        return name, Member(owner, self.reader.text(name))

    def method_in(self, array: Node) -> tuple[Node, Expression] | None:
        """Return the name in `[$a, 'f']` or `[A::class, 'f']`, and the method that this names."""
        entries = parts_of(array)
        if len(entries) != 2 or any(entry.child_count != 1 for entry in entries):
            return None
        holder, name = (entry.children[0] for entry in entries)
        method = self.string(name)
        if not method.isidentifier():
            return None
        owner = self.value(holder)
        if type(owner) is Builtin and owner.name == CLASS_STRING and type(owner.arguments[0]) is InstanceOf:
            owner = TypeNamed(owner.arguments[0].type)
        elif self.reader.text(holder) in ("__CLASS__", "get_called_class()"):
            owner = TypeNamed("self")
        elif owner is None or type(owner) is Builtin:
            return None
        return name.children[1], Member(owner if type(owner) is TypeNamed or owner is SELF else ClassOf(owner), method)

    def _call(self, node: Node) -> Expression:
        if is_first_class(node):
            callee = self.callee(node)
            return Callback(callee[1]) if callee else None
        if node.type == "function_call_expression" and self.reader.text(node.children[0]) == "clone":
            return self.value(arguments_of(node)[0])
        return node.end_byte

    def _new(self, node: Node) -> Expression:
        made = parts_of(node)[0]
        if made.type == "anonymous_class":
            return InstanceOf(self.reader.definition(made.children[-1]))
        return node.end_byte if made.type in NAMES else ClassOf(self.value(made))

    def _property(self, node: Node) -> Expression:
        name = node.children[-1]
        return Member(self.value(node.children[0]), self.reader.text(name)) if name.type == "name" else None

    def _static_property(self, node: Node) -> Expression:
        return Member(self.owner(node.children[0]), self.reader.text(node.children[-1])[1:])

    def _constant(self, node: Node) -> Expression:
        holder, name = node.children[0], self.reader.text(node.children[-1])
        if name != "class":
            return Member(self.owner(holder), name)
        return Builtin(CLASS_STRING, (InstanceOf(self.type(holder)) if holder.type in NAMES else self.value(holder),))

    def _subscript(self, node: Node) -> Expression:
        array, *index = parts_of(node)
        of = self.value(array)
        key = self._key(index[0]) if index else ""
        if index and self.reader.source.endswith((b"$app", b"->app"), 0, array.end_byte):
            return Guess(ClassOf(self.service(index[0])))
        return Entry(of, key) if key else Item(of)

    def _key(self, node: Node) -> str:
        return self.reader.text(node) if node.type == "integer" else self.string(node)

    def _array(self, node: Node) -> Expression:
        entries = [parts_of(entry) for entry in parts_of(node)[: _MAX_KEYS + 1]]
        if not entries:
            return Builtin(AN_ARRAY.name, (NOTHING,))
        values = [self._entry(entry[-1]) for entry in entries]
        if all(value in (A_SCALAR, AN_ARRAY) for value in values):
            return AN_ARRAY
        keys = [self._key(entry[0]) if len(entry) > 1 else str(at) for at, entry in enumerate(entries)]
        is_spread = any(entry[0].type == "variadic_unpacking" for entry in entries)
        if len(entries) > _MAX_KEYS or is_spread or not all(keys):
            return array_of(any_of(values))
        method = self.method_in(node)
        shape = shape_of(dict(zip(keys, values, strict=True)))
        return First((Callback(method[1]), shape)) if method else shape

    def _entry(self, node: Node) -> Expression:
        return Item(self._last(node)) if node.type == "variadic_unpacking" else self.value(node)

    def _binary(self, node: Node) -> Expression:
        operator = node.child_by_field_name("operator")
        if operator and operator.type == "??":
            return any_of([self.value(node.children[0]), self._last(node)])
        return node.end_byte if operator and operator.type == "|>" else A_SCALAR

    def _conditional(self, node: Node) -> Expression:
        chosen = node.child_by_field_name("body") or node.children[0]
        return any_of([self._in_place(chosen), self._in_place(node.children[-1])])

    def _match(self, node: Node) -> Expression:
        arms = parts_of(node.children[-1])
        values = [self._in_place(arm.children[-1]) for arm in arms[:_MAX_OPTIONS]]
        return any_of(values if len(arms) <= _MAX_OPTIONS else [*values, None])

    def _in_place(self, node: Node) -> Expression:
        value = self.value(node)
        return At(value, node.start_byte) if type(value) is str else value

    def _cast(self, node: Node) -> Expression:
        cast = self.reader.text(node.children[1]).lower()
        return None if cast == "object" else self._last(node) if cast == "array" else A_SCALAR

    def _last(self, node: Node) -> Expression:
        return self.value(parts_of(node)[-1])

    def _closure(self, node: Node) -> Expression:
        return self.reader.definition(node)

    def _nothing(self, node: Node) -> Expression:
        return NOTHING


def is_first_class(call: Node) -> bool:
    """Tell whether it only names a function, as `f(...)` does."""
    listed = call.children[-1]
    return listed.child_count == 3 and listed.children[1].type == "variadic_placeholder"


_READERS: dict[str, Callable[[Expressions, Node], Expression]] = {
    **dict.fromkeys(CALLS, Expressions._call),
    **dict.fromkeys(PROPERTIES, Expressions._property),
    **dict.fromkeys(CLOSURES, Expressions._closure),
    **dict.fromkeys(("null", "throw_expression"), Expressions._nothing),
    **dict.fromkeys(("parenthesized_expression", "clone_expression", "by_ref"), Expressions._last),
    **dict.fromkeys(("assignment_expression", "error_suppression_expression"), Expressions._last),
    "augmented_assignment_expression": lambda self, node: any_of([self.value(node.children[0]), self._last(node)]),
    "object_creation_expression": Expressions._new,
    "scoped_property_access_expression": Expressions._static_property,
    "class_constant_access_expression": Expressions._constant,
    "subscript_expression": Expressions._subscript,
    "array_creation_expression": Expressions._array,
    "binary_expression": Expressions._binary,
    "conditional_expression": Expressions._conditional,
    "match_expression": Expressions._match,
    "cast_expression": Expressions._cast,
}
