"""Reads Go's expressions and types. A pointer is read as what it points to."""

import re

from tree_sitter import Node

from satori.extract.expressions import (
    FUNCTION_TYPE,
    TUPLE,
    Apply,
    Builtin,
    Element,
    Expression,
    InstanceOf,
    Item,
    Member,
)
from satori.extract.reader import Reader
from satori.languages.go.terms import CHANNEL, MAP, SLICE, Signature

BASIC = Builtin("basic")  # A string, a number or anything else that has no methods.

_LITERALS = frozenset(
    ("interpreted_string_literal", "raw_string_literal", "int_literal", "float_literal", "rune_literal",
     "true", "false")
)  # fmt: skip
_SEQUENCES = frozenset(("slice_type", "array_type", "implicit_length_array_type"))
_WRAPPERS = frozenset(("pointer_type", "parenthesized_type", "negated_type", "parenthesized_expression", "type_elem"))
_COMPARISONS = frozenset(("==", "!=", "<", "<=", ">", ">=", "&&", "||"))
_QUALIFIER_OR_SPACE = re.compile(r"\b\w++\.(?!\.)|\s++")
_MAX_TYPE_TEXT = 200


def children(node: Node | None) -> list[Node]:
    """Return the named children of a node, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def last_word(node: Node) -> Node | None:
    """Return `c` for `c`, `a.c`, `*a.c[T]` and `(c)`."""
    while not node.type.endswith("identifier"):
        inner = children(node)
        if not inner:
            return None
        if node.type in ("selector_expression", "qualified_type"):
            return inner[-1]
        if node.type not in _WRAPPERS and node.type not in ("generic_type", "index_expression"):
            return None
        node = inner[0]
    return node


def parameters(listed: Node | None) -> list[tuple[Node | None, Node]]:
    """Return the name, if there is one, and the declaration of each parameter. `a, b int` declares two."""
    return [(name, each) for each in children(listed) for name in each.children_by_field_name("name") or (None,)]


class Expressions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.text = reader.text
        self.imports: dict[str, Expression] = {}  # By the name that the file has for each.

    def value(self, node: Node | None) -> Expression:
        """Read an expression that stands for a value."""
        if node is None:
            return None
        match node.type:
            case "identifier":
                return self.text(node)
            case "call_expression":
                return self._allocated(node) or node.end_byte
            case "selector_expression":
                inner = node.children
                return Member(self.value(inner[0]), self.text(inner[-1]))
            case "type_conversion_expression" if node.children[0].type == "generic_type":  # It may be a call.
                return node.end_byte if last_word(node.children[0]) else None
            case "composite_literal" | "type_assertion_expression" | "type_conversion_expression":
                return self.instance(node.child_by_field_name("type"))
            case "unary_expression":
                operand = self.value(node.children[-1])
                return Element(operand) if node.children[0].type == "<-" else operand
            case "index_expression":
                return Item(self.value(node.children[0]))
            case "binary_expression" if node.children[1].type in _COMPARISONS:
                return BASIC
            case "binary_expression":  # A literal takes the other operand's type. Long sums nest to the left.
                right = self.value(node.children[-1])
                left = node.children[0]
                return self.value(left) if right is BASIC and left.type != node.type else right
            case "parenthesized_expression" | "slice_expression" | "variadic_argument" if node.named_child_count:
                return self.value(node.named_child(0))
            case "func_literal":
                return self.reader.definition(node)
        return BASIC if node.type in _LITERALS else None

    def _allocated(self, call: Node) -> Expression:
        """Return what `new` or `make` gives, and None for any other call."""
        callee, *_, arguments = call.children
        if callee.type != "identifier" or self.text(callee) not in ("new", "make"):
            return None
        given = children(arguments)
        return self.instance(given[0]) or self.value(given[0]) if given else None

    def instance(self, node: Node | None) -> Expression:
        """Read a type, and return a value of it."""
        written = self.type(node)
        return written if written is None or type(written) is Builtin else InstanceOf(written)

    def type(self, node: Node | None) -> Expression:
        """Read an expression that stands for a type."""
        if node is None:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            return self.text(node)
        if kind in ("qualified_type", "selector_expression"):
            package = self.text(node.children[0])
            return Member(self.imports.get(package, package), self.text(node.children[-1]))
        if kind in _WRAPPERS or kind == "type_constraint":
            inner = children(node)
            return self.type(inner[0]) if len(inner) == 1 else None
        field = node.child_by_field_name
        if kind in _SEQUENCES:
            return Builtin(SLICE, (self.instance(field("element")),))
        match kind:
            case "generic_type":
                return Apply(self.type(field("type")), self.types(children(field("type_arguments"))))
            case "map_type":
                return Builtin(MAP, (self.instance(field("key")), self.instance(field("value"))))
            case "channel_type":
                return Builtin(CHANNEL, (self.instance(field("value")),))
            case "function_type":
                given = [self.parameter(each) for _, each in parameters(field("parameters"))]
                return Builtin(FUNCTION_TYPE, (self.result(node), *given))
            case "struct_type" | "interface_type":
                may_have_members = node.end_byte - node.start_byte > len("interface {}")
                return self.reader.definition(node) if may_have_members else BASIC
        return None

    def types(self, nodes: list[Node]) -> tuple[Expression, ...]:
        return tuple(map(self.type, nodes))

    def parameter(self, declaration: Node) -> Expression:
        """Return a value of a parameter's type, which is a slice if it is variadic."""
        declared = self.instance(declaration.child_by_field_name("type"))
        return Builtin(SLICE, (declared,)) if declaration.type == "variadic_parameter_declaration" else declared

    def result(self, function: Node) -> Expression:
        """Return a value of a function's result type, which is a tuple if it has several results."""
        result = function.child_by_field_name("result")
        if result is None or result.type != "parameter_list":
            return self.instance(result)
        values = [self.parameter(each) for _, each in parameters(result)]
        return values[0] if len(values) == 1 else Builtin(TUPLE, tuple(values))

    def signature(self, function: Node) -> Signature:
        field = function.child_by_field_name
        return Signature(self._spellings(field("parameters")), self._spellings(field("result")))

    def _spellings(self, listed: Node | None) -> list[str]:
        if listed is not None and listed.type != "parameter_list":  # It is a single result.
            return [self._spelling(listed)]
        return [self._spelling(each.child_by_field_name("type")) for _, each in parameters(listed)]

    def _spelling(self, written: Node | None) -> str:
        """Spell a type without spaces and without the names of packages."""
        if written is None or written.type == "function_type":  # The names of its parameters may differ.
            return "func"
        end = min(written.end_byte, written.start_byte + _MAX_TYPE_TEXT)
        text = self.reader.source[written.start_byte : end].decode(errors="replace")
        return _QUALIFIER_OR_SPACE.sub("", text).replace("interface{}", "any")
