"""Reads what variables and properties are set to, and the tests that narrow their types."""

from tree_sitter import Node

from satori.extract.expressions import Element, Expression, InstanceOf, Item
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, END, VALUE, Binding
from satori.languages.php.comments import Comments
from satori.languages.php.expressions import CLOSURES, NAMES, PROPERTIES, Expressions
from satori.languages.php.functions import Functions, declared_type
from satori.languages.php.phpdoc import array_of
from satori.languages.php.terms import ASSIGNED, Entry, Narrowed

_OWN_OBJECTS = ("$this", "self", "static")
_LEAVING = ("return_statement", "break_statement", "continue_statement", "exit_statement", "throw_expression")
_AND, _OR = ("&&", "and"), ("||", "or")
_LAZY = (*_AND, *_OR, "??")
_MAX_INDENT = 80
_MAX_ASSIGNED = 16  # For one property.
_MAX_OPERANDS = 32  # Of a condition, around a test.
_MAX_CONDITION_BYTES = 4000


class Variables:
    def __init__(self, reader: Reader, expressions: Expressions, comments: Comments, functions: Functions) -> None:
        self.reader = reader
        self.expressions = expressions
        self.comments = comments
        self.functions = functions
        self._loops: list[Node] = []

    def on_assignment(self, node: Node) -> None:
        left, right = node.children[0], node.children[-1]
        if right.type in CLOSURES and left.type == "variable_name":
            self.reader.definition(right, left.children[-1])
            self.expressions.closures.add(self.reader.text(left))
        if node.type == "reference_assignment_expression" and right.type == "variable_name":
            self._assign(right, None, node.end_byte, replaces=False)  # It may now be set under the other name.
        is_sure = self.reader.text(left) not in self.reader.scope.names or not _may_be_skipped(node, self.reader.source)
        self._assign(left, self.expressions.value(right), node.end_byte, replaces=is_sure)

    def on_fallback(self, node: Node) -> None:
        """Read `$a ??= $b`, after which the variable may still have its earlier value."""
        self._assign(node.children[0], self.expressions.value(node.children[-1]), node.end_byte, replaces=False)

    def on_global(self, node: Node) -> None:
        """Let the file's own variable be anything, since the function may set it."""
        for variable in parts_of(node):
            self.reader.bind(self.reader.text(variable), Binding(None, node.start_byte, 0, 0, True, spaces=VALUE), 0)

    def on_loop(self, node: Node) -> None:
        self._loops.append(node)

    def on_foreach(self, node: Node) -> None:
        iterated, target = parts_of(node)[:2]
        self.reader.on_block(node)
        if target.type == "pair":
            self._assign(target.children[0], None, target.end_byte)
            target = target.children[-1]
        self._assign(target, Element(self.expressions.value(iterated)), target.end_byte)
        self.on_loop(node)

    def on_catch(self, node: Node) -> None:
        self.reader.on_block(node)
        if name := node.child_by_field_name("name"):
            self._assign(name, declared_type(self.reader, node.child_by_field_name("type")), name.end_byte)

    def _assign(self, target: Node, value: Expression, start: int, replaces: bool = True) -> None:
        kind = target.type
        if kind == "variable_name":
            name = self.reader.text(target)
            self._assign_variable(name, self.comments.type_of(name, target.start_byte) or value, start, replaces)
        elif kind == "by_ref":
            self._assign(target.children[-1], value, start)
        elif kind == "subscript_expression":
            self._assign(target.children[0], array_of(value), start, replaces=False)
        elif kind in ("list_literal", "array_creation_expression"):
            self._unpack(target, value, start)
        elif kind in PROPERTIES or kind == "scoped_property_access_expression":
            self._assign_property(target, value, start)

    def _unpack(self, pattern: Node, value: Expression, start: int) -> None:
        position, key = 0, ""
        for part in pattern.children:
            if part.type == ",":
                position, key = position + 1, ""
            elif part.next_sibling is not None and part.next_sibling.type == "=>":
                key = self.expressions.string(part) or "?"
            elif part.is_named:
                target = part.children[-1] if part.type == "array_element_initializer" else part
                self._assign(target, Item(value) if key == "?" else Entry(value, key or str(position)), start)

    def _assign_variable(self, name: str, value: Expression, start: int, replaces: bool) -> None:
        reader, scope = self.reader, self.reader.scope
        while self._loops and self._loops[-1].end_byte < start:
            self._loops.pop()
        loop = self._loops[-1].start_byte if self._loops else 0
        if loop > scope.start and name in scope.names and scope.names[name][0].start < loop:
            reader.bind(name, Binding(value, start - 1, loop, loop, True, spaces=VALUE))  # For the next round.
        end = start if not replaces else reader.block_end if reader.block_start else END
        reader.bind(name, Binding(value, start - 1, start, end, True, spaces=VALUE))
        if name in self.functions.shared.get(reader.number, ()):
            reader.bind(name, Binding(value, start - 1, scope.end, scope.end, True, spaces=VALUE), scope.parent)

    def _assign_property(self, target: Node, value: Expression, start: int) -> None:
        reader = self.reader
        if (text := reader.text(target)) in self.expressions.narrowed:
            self._assign_variable(text, value, start, True)
        holder = reader.number
        while holder >= 0 and reader.scopes[holder].kind != CLASS:
            holder = reader.scopes[holder].parent
        if holder >= 0 and reader.text(target.children[0]) in _OWN_OBJECTS:
            key = ASSIGNED + reader.text(target.children[-1]).removeprefix("$")
            earlier = len(reader.scopes[holder].names.get(key, ()))
            if earlier <= _MAX_ASSIGNED:
                held = value if earlier < _MAX_ASSIGNED else None
                reader.bind(key, Binding(held, start - 1, 0, spaces=VALUE), holder)


def _may_be_skipped(assignment: Node, source: bytes) -> bool:
    """Tell whether an operator, or a loop with no braces, decides if an assignment runs."""
    start = assignment.start_byte
    if source[max(0, start - _MAX_INDENT) : start].rstrip().endswith((b";", b"{", b"}")):
        return False  # It starts a statement, as most do. Asking a node for its parent is slow.
    node = assignment
    for _ in range(_MAX_OPERANDS):
        outer = node.parent
        if outer is None:
            break
        if node.type == "expression_statement":
            return outer.type in ("while_statement", "for_statement")
        operator = outer.child_by_field_name("operator")
        is_choice = outer.type == "conditional_expression" or (operator and operator.type.lower() in _LAZY)
        if is_choice and outer.children[0] != node:
            return True
        if outer.type.endswith(("_statement", "_clause")) and outer.type != "expression_statement":
            break
        node = outer
    return False


class Narrowing:
    """Follows each `instanceof` outwards, to the code that runs only if it holds."""

    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions

    def on_instanceof(self, test: Node) -> None:
        subject, tested = test.children[0], test.children[-1]
        if tested.type not in NAMES:
            return
        value = InstanceOf(self.expressions.type(tested))
        node, holds_if = test, True  # The test holds if `node` has this value.
        for _ in range(_MAX_OPERANDS):
            outer = node.parent
            if outer is None or node.end_byte - node.start_byte > _MAX_CONDITION_BYTES:
                return
            operator = outer.child_by_field_name("operator")
            sign = operator.type.lower() if operator else ""
            if sign == "!":
                holds_if = not holds_if
            elif sign in (_AND if holds_if else _OR):
                if outer.children[0] == node:
                    self.narrow(subject, value, node.end_byte, outer.end_byte)
            elif outer.type != "parenthesized_expression" and not self._tests_only(outer, subject):
                for start, end in self._regions(outer, node, holds_if, subject):
                    self.narrow(subject, value, start, end)
                return
            node = outer

    def _tests_only(self, condition: Node, subject: Node) -> bool:
        """Tell whether each operand tests the subject, so that it is of one of their types."""
        if condition.type != "binary_expression":
            return False
        text = self.reader.text(condition)
        operands = text.count("||") + text.count("&&") + 1
        return operands > 1 and text.count(f"{self.reader.text(subject)} instanceof") == operands

    def _regions(self, outer: Node, condition: Node, holds_if: bool, subject: Node) -> list[tuple[int, int]]:
        """Return the stretches that run only if a condition has a value."""
        body = outer.child_by_field_name("body")
        if outer.type == "argument":
            call = outer.parent.parent if outer.parent else None
            is_asserted = call is not None and self.reader.text(call.children[0]).lstrip("\\") == "assert"
            return [(outer.end_byte, self.reader.block_end)] if is_asserted and holds_if else []
        if outer.type in ("match_condition_list", "case_statement"):
            arm = outer if outer.type == "case_statement" else outer.parent
            return [(outer.end_byte if arm != outer else condition.end_byte, arm.end_byte)] if arm and holds_if else []
        if body is None or outer.child_by_field_name("condition") != condition or outer.type == "do_statement":
            return []
        if holds_if:
            return [(condition.end_byte, body.end_byte)]
        is_settled = outer.type == "if_statement" and self._settles(body, subject)
        return [(body.end_byte, self.reader.block_end if is_settled else outer.end_byte)]

    def _settles(self, body: Node, subject: Node) -> bool:
        """Tell whether a branch leaves, or sets the subject to something that would have passed the test."""
        last = body
        while last.type in ("compound_statement", "colon_block", "expression_statement") and parts_of(last):
            last = parts_of(last)[-1]
        if last.type == "assignment_expression":
            return self.reader.text(last.children[0]) == self.reader.text(subject)
        return last.type in _LEAVING

    def narrow(self, subject: Node, value: Expression, start: int, end: int) -> None:
        while subject.type in ("parenthesized_expression", "assignment_expression"):
            subject = parts_of(subject)[0]
        name = self.reader.text(subject)
        if not name.startswith("$") or name == "$this":
            return
        before = self.expressions.value(subject)
        if subject.type != "variable_name":
            self.expressions.narrowed.add(name)
        self.reader.bind(name, Binding(Narrowed(value, before), start - 1, start, end, spaces=VALUE))
