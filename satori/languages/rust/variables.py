"""Reads the variables that Rust's patterns bind: in `let`, `if let`, `for`, `match` and the parameters of closures."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple
from tree_sitter import Node

from satori.extract.expressions import Builtin, CallbackParameter, Element, Expression, First
from satori.extract.reader import Reader
from satori.extract.uses import END, FUNCTION, Binding
from satori.languages.rust.expressions import Expressions
from satori.languages.rust.terms import ARRAY, CLOSURE, LOCAL, Field, Payload
from satori.languages.rust.types import Types, parts_of

_SAME_VALUE = frozenset(("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"))


class Variables:
    def __init__(self, reader: Reader, types: Types, expressions: Expressions) -> None:
        self.reader = reader
        self.types = types
        self.expressions = expressions
        # By the start of a closure that is an argument: the end of the call, and its position among the arguments.
        self.callbacks: dict[int, tuple[int, int]] = {}

    def on_let(self, node: Node) -> None:
        declared = self.types.instance(node.child_by_field_name("type"))
        written = node.child_by_field_name("value")
        value = self.expressions.read(written)
        if declared:
            if written is not None:
                self.expressions.expected[written.start_byte] = declared
                self.expressions.pass_on(written)
            value = First((value, declared)) if value and _has_hole(declared) else declared
        elif written is not None and written.type == "if_expression":
            self.expressions.pass_on(written)
        self.bind(node.child_by_field_name("pattern"), value, node.end_byte, self.reader.block_end)

    def on_condition(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        if condition is not None and body is not None:
            self._bind_conditions(condition, body.end_byte)

    def _bind_conditions(self, condition: Node, end: int) -> None:
        for part in condition.named_children if condition.type == "let_chain" else (condition,):
            if part.type == "let_condition":
                value = self.expressions.read(part.child_by_field_name("value"))
                self.bind(part.child_by_field_name("pattern"), value, part.end_byte, end)

    def on_for(self, node: Node) -> None:
        if iterated := node.child_by_field_name("value"):
            element = Element(self.expressions.read(iterated))
            self.bind(node.child_by_field_name("pattern"), element, iterated.end_byte, node.end_byte)

    def on_match(self, node: Node) -> None:
        value = self.expressions.read(node.child_by_field_name("value"))
        arms = node.children[-1]
        for arm in arms.named_children:
            pattern = arm.child_by_field_name("pattern") if arm.type == "match_arm" else None
            if pattern and pattern.child_count:
                self.bind(pattern.children[0], value, pattern.start_byte, arm.end_byte, read_at=arms.start_byte)
                if guard := pattern.child_by_field_name("condition"):
                    self._bind_conditions(guard, arm.end_byte)

    def on_closure(self, node: Node) -> None:
        body = node.children[-1]
        scope = self.reader.open(node, FUNCTION)
        scope.flags = CLOSURE
        scope.returns = self.types.instance(node.child_by_field_name("return_type"))
        scope.results.append((body.start_byte, self.expressions.read(body)))

        parameters = node.child_by_field_name("parameters")
        if parameters is None:
            return
        call = self.callbacks.get(node.start_byte)
        written = [part for part in parameters.children if part.type not in ("|", ",") and not part.is_extra]
        for position, parameter in enumerate(written):
            is_typed = parameter.type == "parameter"
            pattern = parameter.child_by_field_name("pattern") if is_typed else parameter
            value = self.types.instance(parameter.child_by_field_name("type")) if is_typed else None
            if call and not value:
                value = CallbackParameter(*call, position)
            self.bind(pattern, value, body.start_byte, END)

    def bind(self, pattern: Node | None, value: Expression, start: int, end: int, read_at: int | None = None) -> None:
        """Bind each name in a pattern to its part of a value. The value is read just before `start`, by default."""
        at = start - 1 if read_at is None else read_at
        for name, part in self._bound_names(pattern, value):
            self.reader.bind(name, Binding(part, at, start, end, spaces=LOCAL))

    def _bound_names(self, pattern: Node | None, value: Expression) -> Iterator[tuple[str, Expression]]:
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "shorthand_field_identifier", "self"):
            name = self.reader.text(pattern)
            if not name[:1].isupper():  # That would be a constant or a variant.
                yield name, value
        elif kind in _SAME_VALUE or kind == "slice_pattern":
            inner = Element(value) if kind == "slice_pattern" else value
            for part in parts_of(pattern):
                yield from self._bound_names(part, inner)
        elif kind == "or_pattern":  # Every alternative binds the same names.
            yield from self._bound_names(next(iter(parts_of(pattern)), None), value)
        elif kind in ("tuple_pattern", "tuple_struct_pattern", "struct_pattern"):
            path = pattern.child_by_field_name("type")
            for field, part in self._fields(pattern, path):
                inner = Payload(value, self.types.read(path), field) if path else Field(value, field)
                yield from self._bound_names(part, inner if field else None)

    def _fields(self, pattern: Node, path: Node | None) -> Iterator[tuple[str, Node]]:
        """Yield the name or the position of each field, with its pattern. A position after `..` is empty."""
        position = 0
        is_counted = True
        for part in pattern.children[1 if path else 0 :]:
            if part.type == "field_pattern" and (name := part.child_by_field_name("name")):
                yield self.reader.text(name), part.child_by_field_name("pattern") or name
            elif part.type == ",":
                position += 1
            elif part.type == "remaining_field_pattern":
                is_counted = False
            elif part.is_named:
                yield str(position) if is_counted else "", part


def _has_hole(written: object) -> bool:
    """Tell whether a part of a type is left to inference, as in `Vec<_>`."""
    if type(written) is Builtin and written.name == ARRAY:  # Its length need not be known.
        return _has_hole(written.arguments[0])
    if isinstance(written, Struct):
        written = astuple(written)
    return any(map(_has_hole, written)) if isinstance(written, tuple) else written is None
