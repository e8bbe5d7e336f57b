# mypy: ignore-errors
"""TypeScript's types, in the shared terms."""

from tree_sitter import Node

from satori.languages.javascript.reading.terms import NOTHING, VALUE_OF, instance_of
from satori.legacy.reader import Reader
from satori.legacy.uses import (
    APPLY,
    EITHER,
    FOREIGN,
    FUNCTION_TYPE,
    ITEM,
    MEMBER,
    SELF_TYPE,
    TUPLE,
    Expression,
)

MAX_NESTING = 10  # Of an expression that is kept. Generated code nests without end.
MAX_PARTS = 8

_WRAPPERS = frozenset(("type_annotation", "parenthesized_type", "readonly_type", "constraint", "optional_type"))
_SAYS_NOTHING = frozenset(("any", "unknown", "object"))
_HAS_NO_VALUE = frozenset(("void", "never", "null", "undefined"))


def parts(node: Node | None) -> list[Node]:
    """Its named children, without comments."""
    return [] if node is None else [part for part in node.named_children if not part.is_extra]


def operands(node: Node) -> list[Node]:
    """`a`, `b` and `c` of `a | b | c`, which the grammar nests."""
    found, kind = [], node.type
    while node.type == kind and (pair := parts(node)):
        node, *rest = pair
        found += rest
    return [node, *reversed(found)]


def either(options: list[Expression]) -> Expression:
    distinct = list(dict.fromkeys(option for option in options if option != NOTHING))
    if len(distinct) > MAX_PARTS:
        return EITHER, *distinct[:MAX_PARTS], None
    return distinct[0] if len(distinct) == 1 else (EITHER, *distinct)


class Types(Reader):
    def value(self, node: Node | None, depth: int = 0) -> Expression:
        raise NotImplementedError

    def inline_type(self, node: Node) -> Expression:
        raise NotImplementedError

    def instance(self, annotation: Node | None, depth: int = 0) -> Expression:
        return instance_of(self.type(annotation, depth))

    def type(self, node: Node | None, depth: int = 0) -> Expression:
        if node is None or depth > MAX_NESTING:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            return NOTHING if (name := self.text(node)) == "undefined" else name
        if kind in ("predefined_type", "literal_type"):
            word = self.text(node)
            return None if word in _SAYS_NOTHING else NOTHING if word in _HAS_NO_VALUE else (FOREIGN, "")
        if kind == "this_type":
            return (SELF_TYPE,)
        if kind == "object_type":
            return self.inline_type(node)
        inner = parts(node)
        return self._compound_type(node, inner, depth + 1) if inner else None

    def _compound_type(self, node: Node, inner: list[Node], depth: int) -> Expression:
        match node.type:
            case "generic_type":
                return self.applied(self.type(inner[0], depth), inner[-1], depth)
            case "nested_type_identifier" | "nested_identifier" | "member_expression":
                return MEMBER, self.type(inner[0], depth), self.text(inner[-1])
            case "array_type":
                return FOREIGN, "Array", self.instance(inner[0], depth)
            case "tuple_type":
                items = (part.child_by_field_name("type") or part for part in inner[:MAX_PARTS])
                return FOREIGN, TUPLE, *(self.instance(item, depth) for item in items)
            case "union_type" | "intersection_type":
                return either([self.type(option, depth) for option in operands(node)])
            case "conditional_type":
                return either([self.type(branch, depth) for branch in inner[-2:]])
            case "function_type" | "constructor_type":
                return self._function_type(node, inner[-1], depth)
            case "type_query" | "call_expression":
                return VALUE_OF, self.value(inner[0] if node.type == "type_query" else node, depth)
            case "lookup_type":
                owner, key = self.instance(inner[0], depth), self.text(inner[-1])
                return VALUE_OF, (MEMBER, owner, key[1:-1]) if key[:1] in "'\"" else (ITEM, owner)
        return self.type(inner[0], depth) if node.type in _WRAPPERS else None

    def _function_type(self, node: Node, result: Node, depth: int) -> Expression:
        written = parts(node.child_by_field_name("parameters"))[:MAX_PARTS]
        types = (part.child_by_field_name("type") for part in written if part.children[0].type != "this")
        return FOREIGN, FUNCTION_TYPE, *(self.instance(each, depth) for each in (result, *types))

    def applied(self, generic: Expression, arguments: Node | None, depth: int = 0) -> Expression:
        if arguments is None:
            return generic
        return APPLY, generic, *(self.type(argument, depth) for argument in parts(arguments)[:MAX_PARTS])

    def read_generics(self, node: Node) -> None:
        """Those of the open scope."""
        for parameter in parts(node.child_by_field_name("type_parameters")):
            if (name := parameter.child_by_field_name("name")) is not None:
                self.scope.generics[self.text(name)] = self.instance(parameter.child_by_field_name("constraint"))
