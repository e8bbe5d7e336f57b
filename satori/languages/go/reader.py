# mypy: ignore-errors
"""Go's variables and calls."""

from itertools import zip_longest

from tree_sitter import Node

from satori.languages.go.declarations import Declarations
from satori.languages.go.expressions import BASIC, RANGE_KEY, RANGE_VALUE, last_word, parts
from satori.legacy.uses import APPLY, CALLEE, FOREIGN, INSTANCE, NTH, Binding, Expression, Use, last_name

_NAMED = frozenset(("identifier", "selector_expression"))
_INSTANTIATED = frozenset(("index_expression", "type_instantiation_expression"))
_NEVER_FUNCTIONS = frozenset(("nil", "_"))
_MAX_ARGUMENTS = 4  # Those that may tell a generic function's type arguments.
_MAX_BINDINGS = 32  # Of one name in one function, past which assignments add none.


class GoReader(Declarations):
    def on_constants(self, node: Node) -> None:
        """One with neither a type nor a value repeats the one before it, as after `iota`."""
        values: list[Expression] = []
        for spec in parts(node):
            names = [name for name in spec.children_by_field_name("name") if name.is_named]
            if given := parts(spec.child_by_field_name("value")):
                declared = self.instance(spec.child_by_field_name("type"))
                values = [declared or self.value(each) for each in given]
            for name, value in zip(names, values, strict=False):
                self._variable(name, value, spec.end_byte if self.number else None)

    def on_variables(self, node: Node) -> None:
        names, given = node.children_by_field_name("name"), parts(node.child_by_field_name("value"))
        names = [name for name in names if name.is_named]
        declared = self.instance(node.child_by_field_name("type"))
        if len(names) == len(given) == 1 and given[0].type == "func_literal":
            self.definition(given[0], names[0])
            declared = None
        values = [declared] * len(names) if declared else self._values(given, len(names))
        for name, value in zip(names, values, strict=False):
            self._variable(name, value, node.end_byte if self.number else None)
        if declared or not self.number:
            self._hand_on(given)

    def on_short_variables(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or node.children[1].type != ":=":
            return
        names, given = parts(left), parts(right) if right.type == "expression_list" else [right]
        for name, value in zip(names, self._values(given, len(names)), strict=False):
            if not self._is_declared_in_block(name):
                self._variable(name, value, node.end_byte)

    def _is_declared_in_block(self, name: Node) -> bool:
        """Then `:=` only assigns to it, and it keeps its type."""
        earlier = self.scope.names.get(self.text(name))
        last = next((each for each in reversed(earlier or ()) if each.spaces != CALLEE), None)
        return bool(last and last.end == self.block_end and last.value)

    def _values(self, given: list[Node], count: int) -> list[Expression]:
        if len(given) != 1 or count == 1:
            return [self.value(each) for each in given] or [None] * count
        value = self.value(given[0])
        return [(NTH, value, at) for at in range(count)] if value.__class__ is int else [value, BASIC]

    def _variable(self, name: Node, value: Expression, start: int | None) -> None:
        if self.text(name) != "_":
            self.declare(name, value, start)

    def on_range(self, node: Node) -> None:
        if node.children[1].type == ":=":
            source = self.value(node.child_by_field_name("right"))
            for name, operator in zip(parts(node.children[0]), (RANGE_KEY, RANGE_VALUE), strict=False):
                self._variable(name, (operator, source), node.end_byte)

    def on_type_switch(self, node: Node) -> None:
        self.on_block(node)
        if (alias := node.child_by_field_name("alias")) is None:
            return
        name, tested = self.text(alias), self.value(node.child_by_field_name("value"))
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                types = case.children_by_field_name("type")
                narrowed = len(types) == 1 and self.text(types[0]) != "nil"
                value = self.instance(types[0]) if narrowed else tested
                self.bind(name, Binding(value, alias.end_byte, case.start_byte, case.end_byte))

    def on_call(self, node: Node) -> None:
        callee, *between, arguments = node.children
        given = parts(arguments)
        if callee.type in _INSTANTIATED:  # Or an item of a slice of functions, which has no definition to find.
            generic, *types = parts(callee)
            expression = APPLY, self.value(generic), *map(self.type, types)
        elif between and between[0].type == "type_arguments":
            expression = APPLY, self.value(callee), *map(self.type, parts(between[0]))
        else:
            expression = self.value(callee)
        self._call(node, last_word(callee) or callee, expression, given)

    def on_conversion(self, node: Node) -> None:
        """The grammar cannot tell `f[T](x)` from a conversion."""
        target, operand = node.children[0], node.child_by_field_name("operand")
        if target.type == "generic_type" and operand is not None and (name := last_word(target)) is not None:
            self._call(node, name, self.type(target), [operand])

    def _call(self, node: Node, name: Node, callee: Expression, given: list[Node]) -> None:
        self.refer(Use.CALL, name, callee, node.end_byte, [self.value(each) for each in given[:_MAX_ARGUMENTS]])
        self._hand_on(given)

    def on_composite(self, node: Node) -> None:
        written = node.children[0]
        if (name := last_word(written)) is not None:
            self.refer(Use.NEW, name, self.type(written))

    def on_elements(self, node: Node) -> None:
        elements = [each.children[-1] if each.type == "keyed_element" else each for each in node.named_children]
        self._hand_on([each.children[0] for each in elements if each.child_count])

    def on_assignment(self, node: Node) -> None:
        names, given = parts(node.children[0]), parts(node.children[-1])
        self._hand_on(given)
        for name, written in zip_longest(names, given[: len(names)]):
            if name.type == "identifier":
                self._reassign(name, written)

    def _reassign(self, name: Node, written: Node | None) -> None:
        """A variable that began as another name for a function may now be either. Its type stays as it was."""
        at, bindings = name.start_byte, self.scope.names.get(self.text(name), [])
        seen = (each for each in reversed(bindings) if each.spaces != CALLEE and each.start <= at < each.end)
        if len(bindings) < _MAX_BINDINGS and (first := next(seen, None)) and last_name(first.value):
            value = self.value(written) if written is not None and written.type in _NAMED else None
            self.bind(self.text(name), Binding(value, at, first.start, first.end, spaces=CALLEE))

    def on_handed_on(self, node: Node) -> None:
        self._hand_on(node.named_children)

    def _hand_on(self, given: list[Node]) -> None:
        for node in given:
            if node.type == "selector_expression":
                self.refer(Use.PASS, node.children[-1], self.value(node))
            elif node.type == "identifier" and not self._is_plain_value(name := self.text(node)):
                self.refer(Use.PASS, node, name)

    def _is_plain_value(self, name: str) -> bool:
        if name in _NEVER_FUNCTIONS:
            return True
        if not (bindings := self.scope.names.get(name)) or bindings[-1].end < self.block_end:
            return False
        value = bindings[-1].value
        return value is None or value.__class__ is int or value[0] in (FOREIGN, INSTANCE, NTH, RANGE_KEY, RANGE_VALUE)
