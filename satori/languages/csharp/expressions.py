# mypy: ignore-errors
"""C#'s expressions and types, in the shared terms."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.legacy.reader import Reader
from satori.legacy.uses import (
    APPLY,
    AWAIT,
    FIRST,
    FOREIGN,
    INSTANCE,
    ITEM,
    MEMBER,
    OWN_OPERATORS,
    SELF,
    SUPER,
    TUPLE,
    Expression,
)

ARITHMETIC = OWN_OPERATORS  # Its two operands.
NAMED = OWN_OPERATORS + 1  # An argument: the name of its parameter, and its value.
LABELLED = OWN_OPERATORS + 2  # A tuple, and the names of its elements.
OUT = OWN_OPERATORS + 3  # What the call that ends here puts in the argument at this position.
TYPE_OF = OWN_OPERATORS + 4  # The type of this value.
BASE_CLASS = OWN_OPERATORS + 5
DELEGATE_PARAMETER = OWN_OPERATORS + 6  # A delegate, and the position of a parameter of it.

ARRAY, NULL = "[]", "null"

# Where `T?` is another type than `T`, and an overload may tell them apart.
_VALUE_TYPES = frozenset(
    ("bool", "byte", "sbyte", "char", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal",
     "DateTime", "DateTimeOffset", "TimeSpan", "Guid")
)  # fmt: skip
_FIXED: dict[str, Expression] = {
    **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), (FOREIGN, "string")),
    **dict.fromkeys(("boolean_literal", "is_expression", "is_pattern_expression"), (FOREIGN, "bool")),
    "interpolated_string_expression": (FOREIGN, "string"),
    "character_literal": (FOREIGN, "char"),
    "null_literal": (FOREIGN, NULL),
    "typeof_expression": (FOREIGN, "Type"),
    "sizeof_expression": (FOREIGN, "int"),
    "this": (SELF,),
    "this_expression": (SELF,),
    "base": (SUPER,),
    "base_expression": (SUPER,),
}
_SUFFIXES = {"u": "uint", "l": "long", "ul": "ulong", "lu": "ulong", "f": "float", "m": "decimal"}
_TESTS = frozenset(("==", "!=", "<", "<=", ">", ">=", "&&", "||"))
_LIKE_FIRST_PART = frozenset(
    ("parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression", "checked_expression",
     "ref_expression", "with_expression", "assignment_expression")
)  # fmt: skip
_WRAPPED_TYPES = frozenset(("pointer_type", "ref_type", "scoped_type", "primary_constructor_base_type"))
_QUALIFIED = frozenset(("qualified_name", "alias_qualified_name", "member_access_expression"))


def parts(node: Node | None) -> list[Node]:
    return [part for part in node.named_children if not part.is_extra] if node else []


def child(node: Node, kind: str) -> Node | None:
    return next((part for part in node.named_children if part.type == kind), None)


def last_word(node: Node) -> Node:
    """`C` in `C`, `A.B.C` and `A.C<T>`."""
    if node.type in _QUALIFIED or node.type == "member_binding_expression":
        node = node.children[-1]
    return node.children[0] if node.type == "generic_name" else node


class Expressions(Reader):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._tested: dict[int, Expression] = {}  # By the start of what follows a `?`: what stands before it.

    def text(self, node: Node) -> str:
        return super().text(node).removeprefix("@")

    def on_conditional_access(self, node: Node) -> None:
        if (rest := node.children[-1]).start_byte not in self._tested:
            self._tested[rest.start_byte] = self.value(node.children[0])

    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        match kind := node.type:
            case "identifier":
                return self.text(node)
            case "invocation_expression" | "object_creation_expression":
                return node.end_byte
            case "member_access_expression":
                return self._member(self.value(node.children[0]), node.children[-1])
            case "member_binding_expression":
                return self._member(self._tested.get(node.start_byte), node.children[-1])
            case "generic_name" | "predefined_type" | "alias_qualified_name" | "qualified_name":
                return self.type(node)
            case "lambda_expression" | "anonymous_method_expression":
                return self.definition(node)
            case "integer_literal" | "real_literal":
                return self._number(node)
        return _FIXED.get(kind) or (self._compound(kind, node) if node.named_child_count else None)

    def _number(self, node: Node) -> Expression:
        text, is_real = self.text(node).lower(), node.type == "real_literal"
        suffix = text[len(text.rstrip("fm" if is_real else "ul")) :]
        return FOREIGN, _SUFFIXES.get(suffix, "double" if is_real else "int")

    def _compound(self, kind: str, node: Node) -> Expression:
        field = node.child_by_field_name
        match kind:
            case "cast_expression" | "default_expression" | "array_creation_expression" | "declaration_expression":
                return self.instance(field("type"))
            case "as_expression":
                return self.instance(node.children[-1])
            case "element_access_expression":
                return ITEM, self.value(node.children[0])
            case "element_binding_expression":
                return ITEM, self._tested.get(node.start_byte)
            case "conditional_access_expression":
                self.on_conditional_access(node)
                return self.value(node.children[-1])
            case "await_expression":
                return AWAIT, self.value(node.children[-1])
            case "conditional_expression":
                return self._either(field("consequence"), field("alternative"))
            case "switch_expression":
                return self._either(*(arm.children[-1] for arm in parts(node)[1:3]))
            case "binary_expression":
                return self._binary(node)
            case "tuple_expression":
                return FOREIGN, TUPLE, *(self.value(argument.children[-1]) for argument in parts(node))
            case "implicit_array_creation_expression":
                return FOREIGN, ARRAY, self._either(*parts(node.children[-1])[:1])
        if kind in _LIKE_FIRST_PART:
            return self.value(node.children[0] if kind == "assignment_expression" else node.named_child(0))
        return None

    def _either(self, *options: Node | None) -> Expression:
        return FIRST, *(self.value(option) for option in options if option and option.type != "null_literal")

    def _binary(self, node: Node) -> Expression:
        left, right = node.children[0], node.children[-1]
        operator = (node.child_by_field_name("operator") or left).type
        if operator in _TESTS:
            return FOREIGN, "bool"
        if operator == "??":
            return self._either(left, right)
        if left.type == node.type:  # Long sums nest to the left, and their last two terms tell enough.
            left = left.children[-1]
        return self.value(left) if operator in ("<<", ">>") else (ARITHMETIC, self.value(left), self.value(right))

    def _member(self, owner: Expression, name: Node) -> Expression:
        if name.type != "generic_name":
            return MEMBER, owner, self.text(name)
        return APPLY, (MEMBER, owner, self.text(name.children[0])), *map(self.type, parts(name.children[-1]))

    def instance(self, node: Node | None) -> Expression:
        """None for `var`."""
        written = self.type(node)
        return written if written is None or written[0] in (FOREIGN, LABELLED) else (INSTANCE, written)

    def type(self, node: Node | None) -> Expression:
        if node is None:
            return None
        match kind := node.type:
            case "identifier":
                return self.text(node)
            case "predefined_type":
                return FOREIGN, self.text(node)
            case "generic_name":
                return APPLY, self.text(node.children[0]), *map(self.type, parts(node.children[-1]))
            case "array_type":
                return FOREIGN, ARRAY, self.instance(node.children[0])
            case "nullable_type":
                inner = node.children[0]
                return (FOREIGN, f"{name}?") if (name := self.text(inner)) in _VALUE_TYPES else self.type(inner)
            case "tuple_type":
                elements = [(each.child_by_field_name("name"), each.children[0]) for each in parts(node)]
                unlabelled = FOREIGN, TUPLE, *(self.instance(written) for _, written in elements)
                return LABELLED, unlabelled, *(self.text(name) if name else "" for name, _ in elements)
        if kind in _QUALIFIED:
            return self._member(self.type(node.children[0]), node.children[-1])
        return self.type(node.child_by_field_name("type")) if kind in _WRAPPED_TYPES else None
