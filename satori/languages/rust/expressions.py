# mypy: ignore-errors
"""Rust's expressions and patterns, in the shared terms."""

from collections.abc import Iterator

from tree_sitter import Node

from satori.languages.rust.terms import ARRAY, AT, DEREF, FIELD, LOCAL, PAYLOAD, SLICED, TRY
from satori.languages.rust.types import MAX_PARTS, Types, length_of, parts_of, unknown_rest
from satori.legacy.uses import AWAIT, ELEMENT, FIRST, FOREIGN, ITEM, TUPLE, Binding, Expression

_LITERALS: dict[str, Expression] = {
    **dict.fromkeys(("string_literal", "raw_string_literal"), (FOREIGN, "str")),
    "integer_literal": (FOREIGN, "{integer}"),
    "float_literal": (FOREIGN, "f64"),
    "boolean_literal": (FOREIGN, "bool"),
    "char_literal": (FOREIGN, "char"),
    "unit_expression": (FOREIGN, TUPLE),
    "range_expression": (FOREIGN, "Range"),
}
_LAST_PART = frozenset(
    (
        "reference_expression",
        "parenthesized_expression",
        "unary_expression",
        "unsafe_block",
        "const_block",
        "else_clause",
    )
)
_OF_FIRST_PART = {"try_expression": TRY, "await_expression": AWAIT}
_SAME_VALUE = frozenset(("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern", "or_pattern"))
_MAX_BRANCHES = 3


class Expressions(Types):
    def value(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind in ("call_expression", "macro_invocation"):
            return node.end_byte
        if kind == "self":
            return "self"
        if kind in ("identifier", "scoped_identifier"):
            return self.type(node)
        if kind == "field_expression":
            return FIELD, self.value(node.children[0]), self.text(node.children[-1])
        if kind == "closure_expression":
            return self.definition(node)
        return _LITERALS.get(kind) or self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        if not (parts := parts_of(node)):
            return (FOREIGN, ARRAY, None, (FOREIGN, "0")) if kind == "array_expression" else None
        if kind in _OF_FIRST_PART:
            return _OF_FIRST_PART[kind], self.value(parts[0])
        match kind:
            case "struct_expression":
                return self.instance(parts[0])
            case "type_cast_expression":
                return self.instance(parts[-1])
            case "index_expression":
                return SLICED if parts[-1].type == "range_expression" else ITEM, self.value(parts[0])
            case "unary_expression" if node.children[0].type == "*":
                return DEREF, self.value(parts[0])
            case "tuple_expression":
                return FOREIGN, TUPLE, *map(self.value, parts[:MAX_PARTS]), *unknown_rest(parts)
            case "array_expression":
                repeats = node.child_by_field_name("length")
                length = length_of(repeats) if repeats else (FOREIGN, str(len(parts)))
                return FOREIGN, ARRAY, self.value(parts[0]), length
            case "async_block":
                return FOREIGN, "Future", self.value(parts[-1])
            case "binary_expression" if node.children[1].type in "+-*/|&":  # Nearly always of its left side's type.
                return self.value(parts[0])
            case "expression_statement" if node.child_count == 1:
                return self.value(parts[0])
            case "block":
                return self._read_there(parts[-1])
            case "if_expression":
                return _first_known([self.value(branch) for branch in parts[1:]])
            case "match_expression":
                arms = (arm.child_by_field_name("value") for arm in parts_of(parts[-1])[:MAX_PARTS])
                return _first_known([self._read_there(arm) for arm in arms if arm])
        return self.value(parts[-1]) if kind in _LAST_PART else None

    def _read_there(self, node: Node) -> Expression:
        value = self.value(node)
        return value if value is None or value.__class__ is int else (AT, node.start_byte, value)

    def bind_pattern(self, pattern: Node | None, value: Expression, at: int, start: int, end: int) -> None:
        for name, part in self._bound_names(pattern, value):
            self.bind(self.text(name), Binding(part, at, start, end, spaces=LOCAL))

    def _bound_names(self, pattern: Node | None, value: Expression) -> Iterator[tuple[Node, Expression]]:
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "shorthand_field_identifier", "self"):
            if not self.text(pattern)[:1].isupper():  # That would be a constant or a variant.
                yield pattern, value
        elif kind in _SAME_VALUE or kind == "slice_pattern":
            inner = (ELEMENT, value) if kind == "slice_pattern" else value
            for part in parts_of(pattern)[: 1 if kind == "or_pattern" else None]:
                yield from self._bound_names(part, inner)
        elif kind in ("tuple_pattern", "tuple_struct_pattern", "struct_pattern"):
            path = pattern.child_by_field_name("type")
            for field, part in self._fields(pattern, path):
                inner = (PAYLOAD, value, self.type(path), field) if path else (FIELD, value, field)
                yield from self._bound_names(part, inner if field else None)

    def _fields(self, pattern: Node, path: Node | None) -> Iterator[tuple[str, Node]]:
        """A position after `..` is not known, and has an empty name."""
        position, counting = 0, True
        for part in pattern.children[1 if path else 0 :]:
            if part.type == "field_pattern" and (name := part.child_by_field_name("name")):
                yield self.text(name), part.child_by_field_name("pattern") or name
            elif part.type == ",":
                position += 1
            elif part.type == "remaining_field_pattern":
                counting = False
            elif part.is_named:
                yield str(position) if counting else "", part


def _first_known(values: list[Expression]) -> Expression:
    known = [value for value in values if value][:_MAX_BRANCHES]
    return (FIRST, *known) if known else None
