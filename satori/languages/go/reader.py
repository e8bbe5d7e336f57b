"""Go's reader, and its parts that read calls and variables."""

from collections.abc import Sequence
from itertools import zip_longest

from tree_sitter import Node

from satori.extract.expressions import Apply, Builtin, Expression, InstanceOf, Nth, last_name
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, Binding, Use
from satori.languages.go.declarations import Declarations
from satori.languages.go.expressions import BASIC, Expressions, children, last_word
from satori.languages.go.terms import RangeVariable

_NAMED = frozenset(("identifier", "selector_expression"))
_INSTANTIATED = frozenset(("index_expression", "type_instantiation_expression"))
_NEVER_FUNCTIONS = frozenset(("nil", "_"))
_PLAIN_VALUES = frozenset((type(None), int, Builtin, InstanceOf, Nth, RangeVariable))  # None of them names a function.
_MAX_ARGUMENTS = 4  # So many are recorded, since they may tell a generic function's type arguments.
_MAX_BINDINGS = 32  # Assignments add no more than this for one name in one function.


class GoReader(Reader):
    def parts(self) -> Sequence[object]:
        expressions = Expressions(self)
        calls = Calls(self, expressions)
        return calls, Variables(self, expressions, calls), Declarations(self, expressions)


class Calls:
    """Records calls, composite literals, and the names that are handed on and so may be callbacks."""

    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions

    def on_call(self, node: Node) -> None:
        expressions = self.expressions
        callee, *between, arguments = node.children
        expression: Expression
        if callee.type in _INSTANTIATED:  # Or an item of a slice of functions, which has no definition to find.
            generic, *types = children(callee)
            expression = Apply(expressions.value(generic), expressions.types(types))
        elif between and between[0].type == "type_arguments":
            expression = Apply(expressions.value(callee), expressions.types(children(between[0])))
        else:
            expression = expressions.value(callee)
        self._call(node, last_word(callee) or callee, expression, children(arguments))

    def on_conversion(self, node: Node) -> None:
        """Record `f[T](x)` as a call. The grammar cannot tell it from a conversion."""
        target = node.children[0]
        operand = node.child_by_field_name("operand")
        if target.type == "generic_type" and operand and (name := last_word(target)):
            self._call(node, name, self.expressions.type(target), [operand])

    def _call(self, node: Node, name: Node, callee: Expression, given: list[Node]) -> None:
        arguments = [self.expressions.value(each) for each in given[:_MAX_ARGUMENTS]]
        self.reader.refer(Use.CALL, name, callee, node.end_byte, arguments)
        self.hand_on(given)

    def on_composite(self, node: Node) -> None:
        written = node.children[0]
        if name := last_word(written):
            self.reader.refer(Use.NEW, name, self.expressions.type(written))

    def on_elements(self, node: Node) -> None:
        elements = [each.children[-1] if each.type == "keyed_element" else each for each in node.named_children]
        self.hand_on([each.children[0] for each in elements if each.child_count])

    def on_handed_on(self, node: Node) -> None:
        self.hand_on(node.named_children)

    def hand_on(self, given: list[Node]) -> None:
        """Record those among some values that may name a function."""
        for node in given:
            if node.type == "selector_expression":
                self.reader.refer(Use.PASS, node.children[-1], self.expressions.value(node))
            elif node.type == "identifier":
                name = self.reader.text(node)
                if self._may_name_function(name):
                    self.reader.refer(Use.PASS, node, name)
            elif node.type == "unary_expression" and node.children[-1].type == "identifier":
                self.reassign(node.children[-1], None)  # Whoever gets its address may set it.

    def reassign(self, variable: Node, written: Node | None) -> None:
        """Let a local that began as another name for a function be either function. Its type stays as it was."""
        reader = self.reader
        name = reader.text(variable)
        at = variable.start_byte
        number = reader.number
        while number and name not in reader.scopes[number].names:  # A function literal sees the locals around it.
            number = reader.scopes[number].parent
        bindings = reader.scopes[number].names.get(name, ())
        if not number or len(bindings) >= _MAX_BINDINGS:
            return
        in_sight = (each for each in reversed(bindings) if each.spaces != CALLEE and each.start <= at < each.end)
        declared = next(in_sight, None)
        if declared and last_name(declared.value):
            value = self.expressions.value(written) if written and written.type in _NAMED else None
            reader.bind(name, Binding(value, at, declared.start, declared.end, spaces=CALLEE), number)

    def _may_name_function(self, name: str) -> bool:
        if name in _NEVER_FUNCTIONS:
            return False
        bindings = self.reader.scope.names.get(name)
        if not bindings or bindings[-1].end < self.reader.block_end:
            return True
        return type(bindings[-1].value) not in _PLAIN_VALUES


class Variables:
    """Binds constants and variables."""

    def __init__(self, reader: Reader, expressions: Expressions, calls: Calls) -> None:
        self.reader = reader
        self.expressions = expressions
        self.calls = calls

    def on_constants(self, node: Node) -> None:
        """Declare a group of constants. One with no value repeats the one before it, as after `iota`."""
        values: list[Expression] = []
        for spec in children(node):
            if given := children(spec.child_by_field_name("value")):
                declared = self.expressions.instance(spec.child_by_field_name("type"))
                values = [declared or self.expressions.value(each) for each in given]
            for name, value in zip(_declared_names(spec), values, strict=False):
                self._declare(name, value, self._start_after(spec))

    def on_variables(self, node: Node) -> None:
        names = _declared_names(node)
        given = children(node.child_by_field_name("value"))
        declared = self.expressions.instance(node.child_by_field_name("type"))
        if len(names) == len(given) == 1 and given[0].type == "func_literal":  # The variable names the function.
            self.reader.definition(given[0], names[0])
            declared = None
        values = [declared] * len(names) if declared else self._values(given, len(names))
        for name, value in zip(names, values, strict=False):
            self._declare(name, value, self._start_after(node))
        if declared or not self.reader.number:
            self.calls.hand_on(given)

    def _start_after(self, declaration: Node) -> int | None:
        """Return where a declared name comes into sight. At the top level it is seen everywhere."""
        return declaration.end_byte if self.reader.number else None

    def on_short_variables(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        right = node.child_by_field_name("right")
        if left is None or right is None or node.children[1].type != ":=":
            return
        names = children(left)
        given = children(right) if right.type == "expression_list" else [right]
        for name, value in zip(names, self._values(given, len(names)), strict=False):
            if self._is_declared_in_block(name):  # Then `:=` only assigns to it, and it keeps its type.
                self.calls.reassign(name, None)
            else:
                self._declare(name, value, node.end_byte)

    def _is_declared_in_block(self, name: Node) -> bool:
        for binding in reversed(self.reader.scope.names.get(self.reader.text(name), ())):
            if binding.spaces != CALLEE:
                return binding.end == self.reader.block_end and bool(binding.value)
        return False

    def _values(self, given: list[Node], count: int) -> list[Expression]:
        """Return a value for each of so many names. One expression may give several: a call, or `value, ok`."""
        if len(given) != 1 or count == 1:
            return [self.expressions.value(each) for each in given] or [None] * count
        value = self.expressions.value(given[0])
        return [Nth(value, position) for position in range(count)] if type(value) is int else [value, BASIC]

    def _declare(self, name: Node, value: Expression, start: int | None) -> None:
        if self.reader.text(name) != "_":
            self.reader.declare(name, value, start)

    def on_range(self, node: Node) -> None:
        if node.children[1].type == ":=":
            source = self.expressions.value(node.child_by_field_name("right"))
            for position, name in enumerate(children(node.children[0])[:2]):
                self._declare(name, RangeVariable(source, position), node.end_byte)
        elif node.children[1].type == "=":
            for name in children(node.children[0]):
                self.calls.reassign(name, None)

    def on_type_switch(self, node: Node) -> None:
        """Bind the variable anew in each case. It has the case's type if that names just one."""
        reader = self.reader
        reader.on_block(node)
        alias = node.child_by_field_name("alias")
        if alias is None:
            return
        tested = self.expressions.value(node.child_by_field_name("value"))
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                types = case.children_by_field_name("type")
                is_narrowed = len(types) == 1 and reader.text(types[0]) != "nil"
                value = self.expressions.instance(types[0]) if is_narrowed else tested
                reader.bind(reader.text(alias), Binding(value, alias.end_byte, case.start_byte, case.end_byte))

    def on_assignment(self, node: Node) -> None:
        names = children(node.children[0])
        given = children(node.children[-1])
        self.calls.hand_on(given)
        for name, written in zip_longest(names, given[: len(names)]):
            if name.type == "identifier":
                self.calls.reassign(name, written)


def _declared_names(spec: Node) -> list[Node]:
    return [name for name in spec.children_by_field_name("name") if name.is_named]  # The commas are in the field too.
