# mypy: ignore-errors
"""Rust's paths and types, in the shared terms. References stand for what they point to."""

from tree_sitter import Node

from satori.languages.rust.terms import (
    ABOVE,
    ARRAY,
    BOUNDS,
    CONST_POINTER,
    CRATE,
    HERE,
    MUT_POINTER,
    QUALIFIED,
    SLICE,
)
from satori.legacy.reader import Reader
from satori.legacy.uses import APPLY, FOREIGN, FUNCTION_TYPE, INSTANCE, MEMBER, SELF_TYPE, TUPLE, Expression

MAX_PARTS = 8
_MAX_ARITY = 32  # Longer tuples are not told apart.

_KEYWORDS: dict[str, Expression] = {
    "Self": (SELF_TYPE,),
    "self": (HERE,),
    "super": (ABOVE, (HERE,)),
    "crate": (CRATE,),
    "$crate": (CRATE,),
}
_WORDS = frozenset(("identifier", "type_identifier", "self", "super", "crate", "metavariable"))
_LAST_PART = frozenset(("reference_type", "bracketed_type", "type_binding", "higher_ranked_trait_bound"))
_NOT_TYPES = frozenset(("lifetime", "removed_trait_bound", "use_bounds", "attribute_item", "visibility_modifier"))


def parts_of(node: Node | None) -> list[Node]:
    return [part for part in node.named_children if not part.is_extra and part.type not in _NOT_TYPES] if node else []


def is_parenthesized(node: Node) -> bool:
    """`(T)` is `T`, while `(T,)` is a tuple."""
    return node.type == "tuple_type" and all(part.type != "," for part in node.children)


def unknown_rest(parts: list[Node]) -> list[None]:
    """Stands for the parts past MAX_PARTS, since their number tells one tuple or function type from another."""
    return [None] * len(parts[MAX_PARTS:_MAX_ARITY])


def length_of(node: Node | None) -> Expression:
    """An array's length, as a type argument."""
    return (FOREIGN, (node.text or b"").decode()) if node and (node.text or b"").isdigit() else None


def last_word(node: Node) -> Node:
    """`c` in `a::b::c<T>` and in `a.c`."""
    while inner := next(filter(None, map(node.child_by_field_name, ("name", "field", "function", "type"))), None):
        node = inner
    return node


class Types(Reader):
    def text(self, node: Node) -> str:
        return super().text(node).removeprefix("r#")

    def instance(self, node: Node | None) -> Expression:
        return (INSTANCE, written) if (written := self.type(node)) else None

    def type(self, node: Node | None) -> Expression:
        """Of a type, or of any other path."""
        if node is None:
            return None
        kind, field = node.type, node.child_by_field_name
        if kind in _WORDS:
            text = self.text(node)
            return _KEYWORDS.get(text, None if text == "_" or kind == "metavariable" else text)
        match kind:
            case "scoped_identifier" | "scoped_type_identifier":
                return (
                    self.joined(self.type(path), node.children[-1]) if (path := field("path")) else self._rooted(node)
                )
            case "generic_type" | "generic_type_with_turbofish":
                return self.applied(self.type(field("type")), field("type_arguments"))
            case "primitive_type":
                return FOREIGN, self.text(node)
            case "array_type" if field("length"):
                return FOREIGN, ARRAY, self.instance(field("element")), length_of(field("length"))
            case "array_type":
                return FOREIGN, SLICE, self.instance(field("element"))
            case "pointer_type":
                is_mutable = any(part.type == "mutable_specifier" for part in node.children)
                return FOREIGN, MUT_POINTER if is_mutable else CONST_POINTER, self.instance(field("type"))
            case "tuple_type" if is_parenthesized(node):
                return self.type(next(iter(parts_of(node)), None))
            case "tuple_type" | "unit_type":
                parts = parts_of(node)
                return FOREIGN, TUPLE, *map(self.instance, parts[:MAX_PARTS]), *unknown_rest(parts)
            case "function_type":
                parts = parts_of(field("parameters"))
                parameters = *map(self.instance, parts[:MAX_PARTS]), *unknown_rest(parts)
                return FOREIGN, FUNCTION_TYPE, self.instance(field("return_type")), *parameters
            case "dynamic_type" | "abstract_type" | "bounded_type" | "trait_bounds":
                return BOUNDS, *map(self.type, parts_of(node)[:MAX_PARTS])
            case "qualified_type":
                return QUALIFIED, self.type(field("type")), self.type(field("alias"))
        return self.type(parts[-1]) if kind in _LAST_PART and (parts := parts_of(node)) else None

    def joined(self, path: Expression, name: Node) -> Expression:
        return (ABOVE, path) if name.type == "super" else (MEMBER, path, self.text(name))

    def _rooted(self, path: Node) -> Expression:
        return CRATE, self.text(path.children[-1])

    def applied(self, generic: Expression, arguments: Node | None) -> Expression:
        """`Item = T` counts as one more argument."""
        given = parts_of(arguments)[:MAX_PARTS]
        return (APPLY, generic, *map(self.type, given)) if given else generic

    def read_generics(self, item: Node) -> None:
        """Into the open scope. A `where` clause may also bound a parameter of an outer scope: `extra` holds those."""
        bounds: dict[str, list[Expression]] = {}
        for parameter in parts_of(item.child_by_field_name("type_parameters")):
            if parameter.type != "lifetime_parameter" and (name := parameter.child_by_field_name("name")):
                bounds[self.text(name)] = [self.type(parameter.child_by_field_name("bounds"))]
        own = len(bounds)
        for predicate in parts_of(next((part for part in item.children if part.type == "where_clause"), None)):
            if (left := predicate.child_by_field_name("left")) and left.type == "type_identifier":
                bounds.setdefault(self.text(left), []).append(self.type(predicate.child_by_field_name("bounds")))
        values = [(name, (INSTANCE, (BOUNDS, *filter(None, written)))) for name, written in bounds.items()]
        self.scope.generics, self.scope.extra = dict(values[:own]), dict(values[own:]) or None
