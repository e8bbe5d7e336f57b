"""Turns the syntax of types into expressions."""

from collections.abc import Callable

from tree_sitter import Node

from satori.extract.expressions import (
    FUNCTION_TYPE,
    NOTHING,
    SELF_TYPE,
    TUPLE,
    Apply,
    Builtin,
    Defined,
    Expression,
    Item,
    Member,
)
from satori.extract.reader import Reader
from satori.extract.uses import CLASS
from satori.languages.javascript.nodes import operands, parts
from satori.languages.javascript.terms import (
    MAX_NESTING,
    MAX_PARTS,
    PRIMITIVE,
    ValueOf,
    array_of,
    either,
    instance_of,
    type_name,
)

_AROUND_A_TYPE = frozenset(("type_annotation", "parenthesized_type", "readonly_type", "constraint", "optional_type"))
_PREDEFINED_TYPES: dict[str, Expression] = {
    **dict.fromkeys(("any", "unknown", "object"), None),
    **dict.fromkeys(("void", "never", "null", "undefined"), NOTHING),
    **{name: Builtin(name) for name in ("string", "number", "boolean")},
}


class Annotations:
    def __init__(
        self, reader: Reader, value: Callable[[Node, int], Expression], read_body: Callable[[int, Node], None]
    ) -> None:
        """A type may hold a value, as `typeof a` does, or list members. `value` and `read_body` read those."""
        self.reader = reader
        self.text = reader.text
        self.value = value
        self.read_body = read_body

    def instance(self, annotation: Node | None, depth: int = 0) -> Expression:
        """Return a value of the type that is written."""
        return None if annotation is None else instance_of(self.written_type(annotation, depth))

    def written_type(self, node: Node, depth: int = 0) -> Expression:
        if depth > MAX_NESTING:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            name = self.text(node)
            return NOTHING if name == "undefined" else type_name(name)
        if kind in ("predefined_type", "literal_type"):
            return _PREDEFINED_TYPES.get(self.text(node), PRIMITIVE)
        if kind == "this_type":
            return SELF_TYPE
        if kind == "object_type":
            return self._inline_type(node)
        inner = parts(node)
        return self._compound_type(node, inner, depth + 1) if inner else None

    def applied(self, generic: Expression, arguments: Node | None, depth: int = 0) -> Expression:
        """Give a generic its type arguments, if any are written."""
        if arguments is None:
            return generic
        return Apply(generic, tuple(self.written_type(each, depth) for each in parts(arguments)[:MAX_PARTS]))

    def _compound_type(self, node: Node, inner: list[Node], depth: int) -> Expression:
        match node.type:
            case "generic_type":
                return self.applied(self.written_type(inner[0], depth), inner[-1], depth)
            case "nested_type_identifier" | "nested_identifier" | "member_expression":
                return Member(self.written_type(inner[0], depth), self.text(inner[-1]))
            case "array_type":
                return array_of(self.instance(inner[0], depth))
            case "tuple_type":
                items = (part.child_by_field_name("type") or part for part in inner[:MAX_PARTS])
                return Builtin(TUPLE, tuple(self.instance(item, depth) for item in items))
            case "union_type" | "intersection_type":
                return either([self.written_type(option, depth) for option in operands(node)])
            case "conditional_type":
                return either([self.written_type(branch, depth) for branch in inner[-2:]])
            case "function_type" | "constructor_type":
                return self._function_type(node, inner[-1], depth)
            case "type_query":
                named = self.value(inner[0], depth)
                return ValueOf(type_name(named) if type(named) is str else named)
            case "call_expression":
                return ValueOf(self.value(node, depth))
            case "lookup_type":
                owner = self.instance(inner[0], depth)
                key = self.text(inner[-1])
                return ValueOf(Member(owner, key[1:-1]) if key[:1] in "'\"" else Item(owner))
        return self.written_type(inner[0], depth) if node.type in _AROUND_A_TYPE else None

    def _function_type(self, node: Node, result: Node, depth: int) -> Expression:
        written = parts(node.child_by_field_name("parameters"))[:MAX_PARTS]
        types = (part.child_by_field_name("type") for part in written if part.children[0].type != "this")
        return Builtin(FUNCTION_TYPE, tuple(self.instance(each, depth) for each in (result, *types)))

    def _inline_type(self, node: Node) -> Defined:
        made = self.reader.definition(node)
        scope = self.reader.scopes[made.scope]
        if scope.kind != CLASS:
            scope.kind = CLASS
            self.read_body(made.scope, node)
        return made
