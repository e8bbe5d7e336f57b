"""Reads Rust's paths and types as expressions. A reference stands for what it points to."""

from collections.abc import Callable

from tree_sitter import Node

from satori.extract.expressions import FUNCTION_TYPE, SELF_TYPE, TUPLE, Apply, Builtin, Expression, InstanceOf, Member
from satori.extract.reader import Reader
from satori.languages.rust.terms import (
    ARRAY,
    CONST_POINTER,
    CRATE_ROOT,
    MUT_POINTER,
    PATH_ROOTS,
    SLICE,
    Bounds,
    ExternCrate,
    OuterBounds,
    ParentModule,
    Qualified,
)

MAX_PARTS = 8
_MAX_ARITY = 32  # Longer tuples are not told apart.

_KEYWORDS: dict[str, Expression] = {**PATH_ROOTS, "$crate": CRATE_ROOT, "Self": SELF_TYPE, "_": None}
_WORDS = frozenset(("identifier", "type_identifier", "self", "super", "crate", "metavariable"))
_LAST_PART = frozenset(("reference_type", "bracketed_type", "type_binding", "higher_ranked_trait_bound"))
_NOT_TYPES = frozenset(("lifetime", "removed_trait_bound", "use_bounds", "attribute_item", "visibility_modifier"))
_TOWARDS_LAST_WORD = ("name", "field", "function", "type")


class Types:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def instance(self, node: Node | None) -> Expression:
        """Return a value of a written type."""
        written = self.read(node)
        return InstanceOf(written) if written else None

    def read(self, node: Node | None) -> Expression:
        """Return the expression for a type, or for any other path."""
        if node is None:
            return None
        kind = node.type
        if kind in _WORDS:
            text = self.reader.text(node)
            return _KEYWORDS.get(text, None if kind == "metavariable" else text)
        field = node.child_by_field_name
        match kind:
            case "scoped_identifier" | "scoped_type_identifier":
                if path := field("path"):
                    return self.joined(self.read(path), node.children[-1])
                return ExternCrate(self.reader.text(node.children[-1]))
            case "generic_type" | "generic_type_with_turbofish":
                return self.applied(self.read(field("type")), field("type_arguments"))
            case "primitive_type":
                return Builtin(self.reader.text(node))
            case "array_type" if field("length"):
                return Builtin(ARRAY, (self.instance(field("element")), length_of(field("length"))))
            case "array_type":
                return Builtin(SLICE, (self.instance(field("element")),))
            case "pointer_type":
                return Builtin(MUT_POINTER if is_mutable(node) else CONST_POINTER, (self.instance(field("type")),))
            case "tuple_type" if is_parenthesized(node):
                return self.read(next(iter(parts_of(node)), None))
            case "tuple_type" | "unit_type":
                return Builtin(TUPLE, read_each(parts_of(node), self.instance))
            case "function_type":
                parameters = read_each(parts_of(field("parameters")), self.instance)
                result = self.instance(field("return_type"))
                if (trait := field("trait")) and self.reader.text(last_word(trait)).startswith("AsyncFn"):
                    result = Builtin("Future", (result,))
                return Builtin(FUNCTION_TYPE, (result, *parameters))
            case "dynamic_type" | "abstract_type" | "bounded_type" | "trait_bounds":
                return Bounds(tuple(map(self.read, parts_of(node)[:MAX_PARTS])))
            case "qualified_type":
                return Qualified(self.read(field("type")), self.read(field("alias")))
        parts = parts_of(node) if kind in _LAST_PART else ()
        return self.read(parts[-1]) if parts else None

    def joined(self, path: Expression, name: Node) -> Expression:
        """Return `path::name`."""
        return ParentModule(path) if name.type == "super" else Member(path, self.reader.text(name))

    def applied(self, generic: Expression, arguments: Node | None) -> Expression:
        """Return `generic<arguments>`. `Item = T` counts as one more argument."""
        given = parts_of(arguments)[:MAX_PARTS]
        return Apply(generic, tuple(map(self.read, given))) if given else generic

    def read_generics(self, item: Node) -> None:
        """Record an item's type parameters and its `where` clause in the open scope."""
        text = self.reader.text
        own: dict[str, list[Expression]] = {}
        for parameter in parts_of(item.child_by_field_name("type_parameters")):
            name = parameter.child_by_field_name("name")
            if name and parameter.type != "lifetime_parameter":
                own[text(name)] = [self.read(parameter.child_by_field_name("bounds"))]

        outer: dict[str, list[Expression]] = {}
        where_clause = next((part for part in item.children if part.type == "where_clause"), None)
        for predicate in parts_of(where_clause):
            left = predicate.child_by_field_name("left")
            if left and left.type == "type_identifier":
                bounds = own if text(left) in own else outer
                bounds.setdefault(text(left), []).append(self.read(predicate.child_by_field_name("bounds")))

        self.reader.scope.generics = _values_of(own)
        if outer:
            self.reader.scope.extra = OuterBounds(_values_of(outer))


def _values_of(bounds: dict[str, list[Expression]]) -> dict[str, Expression]:
    return {name: InstanceOf(Bounds(tuple(filter(None, written)))) for name, written in bounds.items()}


def parts_of(node: Node | None) -> list[Node]:
    """Return a node's named children, without comments, lifetimes, attributes and the like."""
    return [part for part in node.named_children if not part.is_extra and part.type not in _NOT_TYPES] if node else []


def read_each(parts: list[Node], read: Callable[[Node], Expression]) -> tuple[Expression, ...]:
    """Read the parts of a tuple or a signature. Those past MAX_PARTS stay as unknowns, since their number matters."""
    return *map(read, parts[:MAX_PARTS]), *(None for _ in parts[MAX_PARTS:_MAX_ARITY])


def is_parenthesized(node: Node) -> bool:
    """Tell `(T)`, which is `T`, from the tuple `(T,)`."""
    return node.type == "tuple_type" and all(part.type != "," for part in node.children)


def is_mutable(pointer: Node) -> bool:
    return any(part.type == "mutable_specifier" for part in pointer.children)


def length_of(node: Node | None) -> Expression:
    """Return an array's length as a type argument, if it is written as a number."""
    text = node.text if node else None
    return Builtin(text.decode()) if text and text.isdigit() else None


def last_word(node: Node) -> Node:
    """Return `c` for `a::b::c<T>` and for `a.c`."""
    while inner := next(filter(None, map(node.child_by_field_name, _TOWARDS_LAST_WORD)), None):
        node = inner
    return node
