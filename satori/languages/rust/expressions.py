"""Reads Rust's values as expressions."""

from tree_sitter import Node

from satori.extract.expressions import TUPLE, Await, Builtin, Expression, First, Item
from satori.extract.facts import NO_SYMBOL
from satori.extract.reader import Reader
from satori.extract.uses import FUNCTION, Use
from satori.languages.rust.terms import ARRAY, CLOSURE, LOCAL, Deref, Field, ReadAt, Sliced, Try
from satori.languages.rust.types import MAX_PARTS, Types, last_word, length_of, parts_of, read_each

_LITERALS = {
    "string_literal": Builtin("str"),
    "raw_string_literal": Builtin("str"),
    "integer_literal": Builtin("{integer}"),
    "float_literal": Builtin("f64"),
    "boolean_literal": Builtin("bool"),
    "char_literal": Builtin("char"),
    "unit_expression": Builtin(TUPLE),
    "range_expression": Builtin("Range"),
}
_EMPTY_ARRAY = Builtin(ARRAY, (None, Builtin("0")))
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
_ARITHMETIC = frozenset("+-*/|&")  # The result nearly always has the type of the left side.
_MAX_BRANCHES = 3


class Expressions:
    def __init__(self, reader: Reader, types: Types) -> None:
        self.reader = reader
        self.types = types
        self.expected: dict[int, Expression] = {}  # By an expression's start: the type that it must have.

    def read(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind in ("call_expression", "macro_invocation"):
            return node.end_byte
        if kind == "self":
            return "self"
        if kind in ("identifier", "scoped_identifier"):
            return self.types.read(node)
        if kind == "field_expression":
            return Field(self.read(node.children[0]), self.reader.text(node.children[-1]))
        if kind == "closure_expression":
            return self.reader.definition(node)
        return _LITERALS.get(kind) or self._compound(kind, node)

    def _compound(self, kind: str, node: Node) -> Expression:
        parts = parts_of(node)
        if not parts:
            return _EMPTY_ARRAY if kind == "array_expression" else None
        match kind:
            case "try_expression":
                return Try(self.read(parts[0]))
            case "await_expression":
                return Await(self.read(parts[0]))
            case "struct_expression":
                return self.types.instance(parts[0])
            case "type_cast_expression":
                return self.types.instance(parts[-1])
            case "index_expression":
                indexed = self.read(parts[0])
                return Sliced(indexed) if parts[-1].type == "range_expression" else Item(indexed)
            case "unary_expression" if node.children[0].type == "*":
                return Deref(self.read(parts[0]))
            case "tuple_expression":
                return Builtin(TUPLE, read_each(parts, self.read))
            case "array_expression":
                repeats = node.child_by_field_name("length")
                length = length_of(repeats) if repeats else Builtin(str(len(parts)))
                return Builtin(ARRAY, (self.read(parts[0]), length))
            case "async_block":
                return Builtin("Future", (self.read(parts[-1]),))
            case "binary_expression" if node.children[1].type in _ARITHMETIC:
                return self.read(parts[0])
            case "expression_statement" if node.child_count == 1:
                return self.read(parts[0])
            case "block":
                return self._read_in_place(parts[-1])
            case "if_expression":
                return _first_known([self.read(branch) for branch in parts[1:]])
            case "match_expression":
                arms = (arm.child_by_field_name("value") for arm in parts_of(parts[-1])[:MAX_PARTS])
                return _first_known([self._read_in_place(arm) for arm in arms if arm])
        return self.read(parts[-1]) if kind in _LAST_PART else None

    def _read_in_place(self, node: Node) -> Expression:
        """Read a value so that it sees the variables of its own block. A call's result does so anyway."""
        value = self.read(node)
        return value if value is None or type(value) is int else ReadAt(node.start_byte, value)

    def pass_on(self, node: Node) -> None:
        """Record a name that may be a function's, and that is handed on instead of being called."""
        if node.type == "generic_function":
            node = node.children[0]
        kind = node.type
        if kind == "scoped_identifier" or (kind == "identifier" and not self._is_variable(self.reader.text(node))):
            word = last_word(node)
            name = self.reader.text(word)
            if name != "None" and not name.isupper():
                self.reader.refer(Use.PASS, word, self.types.read(node))
        elif kind == "if_expression" and node.children[1].type not in ("let_condition", "let_chain"):
            for branch in parts_of(node)[1:]:
                self._pass_on_branch(branch)

    def _pass_on_branch(self, branch: Node) -> None:
        """Pass on a branch that is nothing but a name. One with statements may have a variable of that name."""
        parts = parts_of(branch)
        if branch.type in ("block", "else_clause") and len(parts) == 1:
            self._pass_on_branch(parts[0])
        else:
            self.pass_on(branch)

    def _is_variable(self, name: str) -> bool:
        scope = self.reader.scope
        while scope.flags & CLOSURE and name not in scope.names:
            scope = self.reader.scopes[scope.parent]
        bindings = scope.names.get(name) if scope.kind == FUNCTION else None
        return bool(bindings and bindings[-1].spaces == LOCAL and bindings[-1].symbol == NO_SYMBOL)


def _first_known(branches: list[Expression]) -> Expression:
    known = tuple(filter(None, branches))[:_MAX_BRANCHES]
    return First(known) if known else None
