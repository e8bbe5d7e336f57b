# mypy: ignore-errors
"""Go's expressions and types, in the shared terms. A pointer is read as what it points to."""

import re

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.legacy.reader import Reader
from satori.legacy.uses import (
    APPLY,
    ELEMENT,
    FOREIGN,
    FUNCTION_TYPE,
    INSTANCE,
    ITEM,
    MEMBER,
    OWN_OPERATORS,
    TUPLE,
    Expression,
)

RANGE_KEY = OWN_OPERATORS  # The first variable of a `range`.
RANGE_VALUE = OWN_OPERATORS + 1  # The second.

SLICE, MAP, CHANNEL = "[]", "map", "chan"
BASIC = (FOREIGN, "basic")

_LITERALS = frozenset(
    (
        "interpreted_string_literal",
        "raw_string_literal",
        "int_literal",
        "float_literal",
        "rune_literal",
        "true",
        "false",
    )
)
_SEQUENCES = frozenset(("slice_type", "array_type", "implicit_length_array_type"))
_WRAPPED_TYPES = frozenset(("pointer_type", "parenthesized_type", "negated_type", "parenthesized_expression"))
_COMPARISONS = frozenset(("==", "!=", "<", "<=", ">", ">=", "&&", "||"))
_QUALIFIER_OR_SPACE = re.compile(r"\b\w++\.(?!\.)|\s++")
_MAX_TYPE_TEXT = 200


def parts(node: Node | None) -> list[Node]:
    return [part for part in node.named_children if not part.is_extra] if node else []


def last_word(node: Node) -> Node | None:
    """`c` in `c`, `a.c`, `*a.c[T]` and `(c)`."""
    while not node.type.endswith("identifier"):
        if not (inner := parts(node)):
            return None
        if node.type in ("selector_expression", "qualified_type"):
            return inner[-1]
        if node.type not in _WRAPPED_TYPES and node.type not in ("generic_type", "index_expression", "type_elem"):
            return None
        node = inner[0]
    return node


def parameters(listed: Node | None) -> list[tuple[Node | None, Node]]:
    """Each one's name, if it has one, and its declaration."""
    return [(name, each) for each in parts(listed) for name in each.children_by_field_name("name") or (None,)]


class Expressions(Reader):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self.imports: dict[str, Expression] = {}

    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        match node.type:
            case "identifier":
                return self.text(node)
            case "call_expression":
                return self._built_in_result(node) or node.end_byte
            case "selector_expression":
                inner = node.children
                return MEMBER, self.value(inner[0]), self.text(inner[-1])
            case "type_conversion_expression" if (target := node.children[0]).type == "generic_type":
                return node.end_byte if last_word(target) else None
            case "composite_literal" | "type_assertion_expression" | "type_conversion_expression":
                return self.instance(node.child_by_field_name("type"))
            case "unary_expression":
                operand = self.value(node.children[-1])
                return (ELEMENT, operand) if node.children[0].type == "<-" else operand
            case "index_expression":
                return ITEM, self.value(node.children[0])
            case "binary_expression" if node.children[1].type in _COMPARISONS:
                return BASIC
            case "binary_expression":  # A literal takes the other operand's type. Long sums nest to the left.
                right = self.value(node.children[-1])
                left = node.children[0]
                return self.value(left) if right is BASIC and left.type != node.type else right
            case "parenthesized_expression" | "slice_expression" | "variadic_argument" if node.named_child_count:
                return self.value(node.named_child(0))
            case "func_literal":
                return self.definition(node)
        return BASIC if node.type in _LITERALS else None

    def _built_in_result(self, call: Node) -> Expression:
        callee, *_, arguments = call.children
        if callee.type != "identifier" or self.text(callee) not in ("new", "make"):
            return None
        return self.instance(next(iter(parts(arguments)), None))

    def instance(self, node: Node | None) -> Expression:
        written = self.type(node)
        return written if written is None or written[0] == FOREIGN else (INSTANCE, written)

    def type(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind, field = node.type, node.child_by_field_name
        if kind in ("type_identifier", "identifier"):
            return self.text(node)
        if kind in ("qualified_type", "selector_expression"):
            package = self.text(node.children[0])
            return MEMBER, self.imports.get(package, package), self.text(node.children[-1])
        if kind in _WRAPPED_TYPES or kind in ("type_elem", "type_constraint"):
            return self.type(inner[0]) if len(inner := parts(node)) == 1 else None
        if kind in _SEQUENCES:
            return FOREIGN, SLICE, self.instance(field("element"))
        match kind:
            case "generic_type":
                return APPLY, self.type(field("type")), *map(self.type, parts(field("type_arguments")))
            case "map_type":
                return FOREIGN, MAP, self.instance(field("key")), self.instance(field("value"))
            case "channel_type":
                return FOREIGN, CHANNEL, self.instance(field("value"))
            case "function_type":
                given = [self.parameter(each) for _, each in parameters(field("parameters"))]
                return FOREIGN, FUNCTION_TYPE, self.result(node), *given
            case "struct_type" | "interface_type":
                return self.definition(node) if node.end_byte - node.start_byte > len("interface {}") else BASIC
        return None

    def parameter(self, declaration: Node) -> Expression:
        declared = self.instance(declaration.child_by_field_name("type"))
        return (FOREIGN, SLICE, declared) if declaration.type == "variadic_parameter_declaration" else declared

    def result(self, function: Node) -> Expression:
        result = function.child_by_field_name("result")
        if result is None or result.type != "parameter_list":
            return self.instance(result)
        values = [self.parameter(each) for _, each in parameters(result)]
        return values[0] if len(values) == 1 else (FOREIGN, TUPLE, *values)

    def signature(self, function: Node) -> list[list[str]]:
        """The types of its parameters and of its results, spelled so that other packages spell them alike."""
        found = []
        for listed in map(function.child_by_field_name, ("parameters", "result")):
            if listed is None or listed.type == "parameter_list":
                found.append([self._spelling(each.child_by_field_name("type")) for _, each in parameters(listed)])
            else:
                found.append([self._spelling(listed)])
        return found

    def _spelling(self, written: Node | None) -> str:
        if written is None or written.type == "function_type":  # The names of its parameters may differ.
            return "func"
        text = self.source[written.start_byte : min(written.end_byte, written.start_byte + _MAX_TYPE_TEXT)]
        return _QUALIFIER_OR_SPACE.sub("", text.decode(errors="replace")).replace("interface{}", "any")
