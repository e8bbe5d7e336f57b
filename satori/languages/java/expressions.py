# mypy: ignore-errors
"""Java's expressions and types, in the shared terms."""

from tree_sitter import Node

from satori.languages.java.terms import (
    ARITHMETIC,
    ARRAY,
    METHOD_REFERENCE,
    NULL,
    QUALIFIED_THIS,
    VALUE_NAMED,
)
from satori.legacy.reader import Reader
from satori.legacy.uses import APPLY, FIRST, FOREIGN, INSTANCE, ITEM, MEMBER, SELF, SUPER, TYPE_NAMED, Expression

_BOOLEAN, _STRING = (FOREIGN, "boolean"), (FOREIGN, "String")
_FIXED: dict[str, Expression] = {
    **dict.fromkeys(("true", "false", "instanceof_expression"), _BOOLEAN),
    "string_literal": _STRING,
    "character_literal": (FOREIGN, "char"),
    "null_literal": (FOREIGN, NULL),
    "this": (SELF,),
    "super": (SUPER,),
}
_COMPARISONS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||"))
_PRIMITIVES = frozenset(("integral_type", "floating_point_type", "boolean_type", "void_type"))


def parts_of(node: Node | None) -> list[Node]:
    """Its named children, without comments."""
    return [part for part in node.named_children if not part.is_extra] if node else []


class Expressions(Reader):
    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind == "identifier":
            return self.text(node)
        if kind == "method_invocation":
            return node.end_byte
        if kind in _FIXED:
            return _FIXED[kind]
        if kind.endswith("integer_literal"):
            return FOREIGN, "long" if self.source[node.end_byte - 1] in b"lL" else "int"
        if kind.endswith("floating_point_literal"):
            return FOREIGN, "float" if self.source[node.end_byte - 1] in b"fF" else "double"
        return self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        field = node.child_by_field_name
        match kind:
            case "field_access":
                owner, name = node.children[0], node.children[-1]
                if name.type == "this":
                    return QUALIFIED_THIS, self.type(owner)
                return MEMBER, self.value(owner), self.text(name)
            case "object_creation_expression":
                body = node.children[-1]
                return INSTANCE, self.definition(body) if body.type == "class_body" else self.created(node)
            case "class_literal":
                return FOREIGN, "Class", self.instance(node.children[0])
            case "cast_expression":
                return self.instance(field("type"))
            case "lambda_expression":
                return self.definition(node)
            case "method_reference":
                return METHOD_REFERENCE, self.referenced(node)
            case "binary_expression":
                return self._binary(node)
            case "ternary_expression":
                branches = field("consequence"), field("alternative")
                return FIRST, *(self.value(branch) for branch in branches if branch and branch.type != "null_literal")
            case "array_access":
                return ITEM, self.value(field("array"))
            case "array_creation_expression":
                return self.array(self.instance(field("type")), *node.children_by_field_name("dimensions"))
            case "parenthesized_expression" | "unary_expression" | "update_expression" | "assignment_expression":
                return self.value(next(iter(parts_of(node)), None))
        return None

    def _binary(self, node: Node) -> Expression:
        operator, left, right = node.child_by_field_name("operator"), node.children[0], node.children[-1]
        if operator is not None and operator.type in _COMPARISONS:
            return _BOOLEAN
        if "string_literal" in (left.type, right.type):
            return _STRING
        first = self.value(left)
        return first if first == _STRING else (ARITHMETIC, first, self.value(right))

    def created(self, creation: Node) -> Expression:
        """The type after `new`."""
        outer, written = creation.children[0], creation.child_by_field_name("type")
        if outer.type == "new" or written is None:
            return self.type(written)
        return MEMBER, (VALUE_NAMED, self.value(outer)), self.text(name_in(written))

    def referenced(self, reference: Node) -> Expression:
        owner, name = reference.children[0], reference.children[-1]
        if name.type == "new":
            return TYPE_NAMED, self.type(owner)
        is_type = owner.type.endswith(("_type", "type_identifier"))
        return MEMBER, self.type(owner) if is_type else self.value(owner), self.text(name)

    def array(self, element: Expression, *dimensions: Node | None) -> Expression:
        for written in filter(None, dimensions):
            for _ in range(sum(part.type == "[" for part in written.children)):
                element = FOREIGN, ARRAY, element
        return element

    def instance(self, written: Node | None) -> Expression:
        """A value of that type."""
        named = self.type(written)
        return named if not named or named[0] == FOREIGN else (INSTANCE, named)

    def type(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            return self.text(node)
        if kind in _PRIMITIVES:
            return FOREIGN, self.text(node)
        if not (parts := parts_of(node)):
            return None
        match kind:
            case "generic_type":
                return APPLY, self.type(parts[0]), *map(self.type, parts_of(parts[-1]))
            case "scoped_type_identifier" | "scoped_identifier" | "field_access":
                return MEMBER, self.type(parts[0]), self.text(parts[-1])
            case "array_type":
                return self.array(self.instance(parts[0]), parts[-1])
            case "annotated_type" | "wildcard":
                return self.type(parts[-1])
        return None


def name_in(written: Node) -> Node:
    """`C` in `a.b.C<T>`."""
    while parts := parts_of(written):
        written = parts[0] if written.type == "generic_type" else parts[-1]
    return written
