"""Translates C#'s expressions and types into the shared terms."""

from typing import NamedTuple

from tree_sitter import Node

from satori.extract.expressions import (
    SELF,
    SUPER,
    TUPLE,
    Apply,
    Await,
    Builtin,
    Expression,
    First,
    InstanceOf,
    Item,
    Member,
)
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.languages.csharp.terms import ARRAY, COLLECTION, COMMON_VALUE_TYPES, NULL, Arithmetic, LabelledTuple

_STRING, _BOOL = Builtin("string"), Builtin("bool")
_FIXED: dict[str, Expression] = {
    **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), _STRING),
    **dict.fromkeys(("boolean_literal", "is_expression", "is_pattern_expression"), _BOOL),
    "interpolated_string_expression": _STRING,
    "character_literal": Builtin("char"),
    "null_literal": Builtin(NULL),
    "typeof_expression": Builtin("Type"),
    "sizeof_expression": Builtin("int"),
    "this": SELF,
    "this_expression": SELF,
    "base": SUPER,
    "base_expression": SUPER,
}
_NUMBER_SUFFIXES = {"u": "uint", "l": "long", "ul": "ulong", "lu": "ulong", "f": "float", "m": "decimal"}
_BOOLEAN_OPERATORS = frozenset(("==", "!=", "<", "<=", ">", ">=", "&&", "||"))
_LIKE_FIRST_PART = frozenset(
    ("parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression", "checked_expression",
     "ref_expression", "with_expression")
)  # fmt: skip
_WRAPPED_TYPES = frozenset(("pointer_type", "ref_type", "scoped_type", "primary_constructor_base_type"))
_QUALIFIED = frozenset(("qualified_name", "alias_qualified_name", "member_access_expression"))


class Parameter(NamedTuple):
    name: Node
    declared: Expression  # A value of its type.
    is_required: bool


def child(node: Node, kind: str) -> Node | None:
    for part in node.named_children:
        if part.type == kind:
            return part
    return None


def elements_of(collection: Node) -> list[Node]:
    """Return the elements that a collection expression lists one by one, without those that it spreads."""
    listed = (each.children[0] for each in collection.named_children if each.type == "collection_element")
    return [each.children[-1] for each in listed if each.type == "expression_element"]


def last_word(node: Node) -> Node:
    """Return `C` for `C`, `A.B.C` and `A.C<T>`."""
    if node.type in _QUALIFIED or node.type == "member_binding_expression":
        node = node.children[-1]
    return node.children[0] if node.type == "generic_name" else node


class Expressions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.text = reader.text
        self._null_tested: dict[int, Expression] = {}  # The `a` of each `a?.b`, by the start of `.b`.

    def on_conditional_access(self, node: Node) -> None:
        rest = node.children[-1]
        if rest.start_byte not in self._null_tested:
            self._null_tested[rest.start_byte] = self.value(node.children[0])

    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        match kind:
            case "identifier":
                return self.text(node)
            case "invocation_expression" | "object_creation_expression":
                return node.end_byte
            case "member_access_expression":
                return self._member(self.value(node.children[0]), node.children[-1])
            case "member_binding_expression":
                return self._member(self._null_tested.get(node.start_byte), node.children[-1])
            case "generic_name" | "predefined_type" | "alias_qualified_name" | "qualified_name":
                return self.type(node)
            case "lambda_expression" | "anonymous_method_expression":
                return self.reader.definition(node)
            case "integer_literal" | "real_literal":
                return self._number(node)
        if kind in _FIXED:
            return _FIXED[kind]
        return self._compound(kind, node) if node.named_child_count else None

    def _number(self, node: Node) -> Expression:
        text = self.text(node).lower()
        is_real = node.type == "real_literal"
        digits = text.rstrip("fm" if is_real else "ul")
        return Builtin(_NUMBER_SUFFIXES.get(text[len(digits) :], "double" if is_real else "int"))

    def _compound(self, kind: str, node: Node) -> Expression:
        field = node.child_by_field_name
        match kind:
            case "cast_expression" | "default_expression" | "array_creation_expression" | "declaration_expression":
                return self.declared(node)
            case "as_expression":
                return self.instance(node.children[-1])
            case "assignment_expression":
                return self.value(node.children[0])
            case "element_access_expression":
                return Item(self.value(node.children[0]))
            case "element_binding_expression":
                return Item(self._null_tested.get(node.start_byte))
            case "conditional_access_expression":
                self.on_conditional_access(node)
                return self.value(node.children[-1])
            case "await_expression":
                return Await(self.value(node.children[-1]))
            case "conditional_expression":
                return self._first_known(field("consequence"), field("alternative"))
            case "switch_expression":
                return self._first_known(*(arm.children[-1] for arm in parts_of(node)[1:3]))
            case "binary_expression":
                return self._binary(node)
            case "tuple_expression":
                return Builtin(TUPLE, tuple(self.value(argument.children[-1]) for argument in parts_of(node)))
            case "collection_expression":
                return Builtin(COLLECTION, tuple(map(self.value, elements_of(node)[:1])))
            case "implicit_array_creation_expression":
                return Builtin(ARRAY, (self._first_known(*parts_of(node.children[-1])[:1]),))
        return self.value(node.named_child(0)) if kind in _LIKE_FIRST_PART else None

    def _first_known(self, *options: Node | None) -> Expression:
        return First(tuple(self.value(option) for option in options if option and option.type != "null_literal"))

    def _binary(self, node: Node) -> Expression:
        left, right = node.children[0], node.children[-1]
        operator = (node.child_by_field_name("operator") or left).type
        if operator in _BOOLEAN_OPERATORS:
            return _BOOL
        if operator == "??":
            return self._first_known(left, right)
        if left.type == node.type:  # Long sums nest to the left, and their last two terms tell enough.
            left = left.children[-1]
        return self.value(left) if operator in ("<<", ">>") else Arithmetic(self.value(left), self.value(right))

    def _member(self, owner: Expression, name: Node) -> Expression:
        if name.type == "generic_name":
            return self._applied(Member(owner, self.text(name.children[0])), name)
        return Member(owner, self.text(name))

    def _applied(self, generic: Expression, generic_name: Node) -> Apply:
        return Apply(generic, tuple(map(self.type, parts_of(generic_name.children[-1]))))

    def parameters(self, listed: Node) -> list[Parameter]:
        """Read a list of parameters. The grammar gives a `params` array no node, but puts its fields on the list."""
        found = []
        for holder in (*(each for each in listed.named_children if each.type == "parameter"), listed):
            if name := holder.child_by_field_name("name"):
                is_required = holder is not listed and holder.end_byte == name.end_byte
                found.append(Parameter(name, self.declared(holder), is_required))
        return found

    def declared(self, node: Node) -> Expression:
        """Return a value of the type in a node's `type` field."""
        return self.instance(node.child_by_field_name("type"))

    def instance(self, node: Node | None) -> Expression:
        """Return a value of a written type, and None for `var`."""
        written = self.type(node)
        return written if written is None or type(written) in (Builtin, LabelledTuple) else InstanceOf(written)

    def type(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        match kind:
            case "identifier":
                return self.text(node)
            case "predefined_type":
                return Builtin(self.text(node))
            case "generic_name":
                return self._applied(self.text(node.children[0]), node)
            case "array_type":
                return Builtin(ARRAY, (self.instance(node.children[0]),))
            case "nullable_type":
                name = self.text(node.children[0])
                return Builtin(f"{name}?") if name in COMMON_VALUE_TYPES else self.type(node.children[0])
            case "tuple_type":
                elements = parts_of(node)
                names = (element.child_by_field_name("name") for element in elements)
                labels = " ".join(self.text(name) if name else "_" for name in names)
                return LabelledTuple(tuple(self.instance(element.children[0]) for element in elements), labels)
        if kind in _QUALIFIED:
            return self._member(self.type(node.children[0]), node.children[-1])
        return self.type(node.child_by_field_name("type")) if kind in _WRAPPED_TYPES else None
