"""Turns Java's syntax for values and types into expressions."""

from tree_sitter import Node

from satori.extract.expressions import (
    SELF,
    SUPER,
    Apply,
    Builtin,
    Expression,
    First,
    InstanceOf,
    Item,
    Member,
    TypeNamed,
)
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.languages.java.terms import ARRAY, NULL, Arithmetic, MethodReference, QualifiedThis, ValueNamed

_BOOLEAN = Builtin("boolean")
_STRING = Builtin("String")
_FIXED: dict[str, Expression] = {
    **dict.fromkeys(("true", "false", "instanceof_expression"), _BOOLEAN),
    "string_literal": _STRING,
    "character_literal": Builtin("char"),
    "null_literal": Builtin(NULL),
    "this": SELF,
    "super": SUPER,
}
_COMPARISONS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||"))
_PRIMITIVES = frozenset(("integral_type", "floating_point_type", "boolean_type", "void_type"))


class Expressions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.text = reader.text

    def value(self, node: Node | None) -> Expression:
        """Return the expression for a node that stands for a value."""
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
            return Builtin("long" if self.reader.source[node.end_byte - 1] in b"lL" else "int")
        if kind.endswith("floating_point_literal"):
            return Builtin("float" if self.reader.source[node.end_byte - 1] in b"fF" else "double")
        return self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        field = node.child_by_field_name
        match kind:
            case "field_access":
                owner, name = node.children[0], node.children[-1]
                if name.type == "this":
                    return QualifiedThis(self.type(owner))
                return Member(self.value(owner), self.text(name))
            case "object_creation_expression":
                body = node.children[-1]
                return InstanceOf(self.reader.definition(body) if body.type == "class_body" else self.created(node))
            case "class_literal":
                return Builtin("Class", (self.instance(node.children[0]),))
            case "cast_expression":
                return self.instance(field("type"))
            case "lambda_expression":
                return self.reader.definition(node)
            case "method_reference":
                return MethodReference(self.referenced(node))
            case "binary_expression":
                return self._binary(node)
            case "ternary_expression":
                branches = field("consequence"), field("alternative")
                return First(tuple(self.value(each) for each in branches if each and each.type != "null_literal"))
            case "array_access":
                return Item(self.value(field("array")))
            case "array_creation_expression":
                return array_of(self.instance(field("type")), *node.children_by_field_name("dimensions"))
            case "parenthesized_expression" | "unary_expression" | "update_expression" | "assignment_expression":
                return self.value(first_part(node))
        return None

    def _binary(self, node: Node) -> Expression:
        operator = node.child_by_field_name("operator")
        if operator is not None and operator.type in _COMPARISONS:
            return _BOOLEAN
        left, right = node.children[0], node.children[-1]
        if "string_literal" in (left.type, right.type):
            return _STRING
        first = self.value(left)
        return first if first == _STRING else Arithmetic(first, self.value(right))

    def created(self, creation: Node) -> Expression:
        """Return the type after `new`. In `a.new B()` it is a member of `a`."""
        outer = creation.children[0]
        written = creation.child_by_field_name("type")
        if outer.type == "new" or written is None:
            return self.type(written)
        return Member(ValueNamed(self.value(outer)), self.text(name_in(written)))

    def referenced(self, reference: Node) -> Expression:
        """Return the method that `A::f` names, or the type that `A::new` does."""
        owner, name = reference.children[0], reference.children[-1]
        if name.type == "new":
            return TypeNamed(self.type(owner))
        is_type = owner.type.endswith(("_type", "type_identifier"))
        return Member(self.type(owner) if is_type else self.value(owner), self.text(name))

    def record_named(self, written: Node) -> Expression:
        """Return the type of a record pattern. A qualified name was respelled as one word."""
        if written.type == "generic_type":
            return Apply(self.record_named(written.children[0]), tuple(map(self.type, parts_of(written.children[-1]))))
        first, *rest = self.text(written).split(".")
        named: Expression = first
        for name in rest:
            named = Member(named, name)
        return named

    def instance(self, written: Node | None) -> Expression:
        """Return a value of the type that a node names."""
        named = self.type(written)
        return named if not named or type(named) is Builtin else InstanceOf(named)

    def type(self, node: Node | None) -> Expression:
        """Return the expression for a node that names a type."""
        if node is None:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            return self.text(node)
        if kind in _PRIMITIVES:
            return Builtin(self.text(node))
        parts = parts_of(node)
        if not parts:
            return None
        match kind:
            case "generic_type":
                return Apply(self.type(parts[0]), tuple(map(self.type, parts_of(parts[-1]))))
            case "scoped_type_identifier" | "scoped_identifier" | "field_access":
                return Member(self.type(parts[0]), self.text(parts[-1]))
            case "array_type":
                return array_of(self.instance(parts[0]), parts[-1])
            case "annotated_type" | "wildcard":
                return self.type(parts[-1])
        return None


def array_of(element: Expression, *dimensions: Node | None) -> Expression:
    """Wrap a value in an array for each pair of brackets in the dimensions."""
    for written in filter(None, dimensions):
        for part in written.children:
            if part.type == "[":
                element = Builtin(ARRAY, (element,))
    return element


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def name_in(written: Node) -> Node:
    """Return `C` for `a.b.C<T>`."""
    while parts := parts_of(written):
        written = parts[0] if written.type == "generic_type" else parts[-1]
    return written
