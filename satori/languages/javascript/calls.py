"""Reads calls, constructions, decorators and JSX elements."""

from tree_sitter import Node

from satori.extract.expressions import SELF_TYPE, SUPER, Expression, Member, last_name
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.javascript.assignments import Assignments, class_around
from satori.languages.javascript.callbacks import NAMED, Callbacks
from satori.languages.javascript.expressions import Expressions
from satori.languages.javascript.keys import key_of, keys_behind
from satori.languages.javascript.modules import Modules
from satori.languages.javascript.nodes import FUNCTIONS, member_value, parts
from satori.languages.javascript.terms import MAX_NESTING, MAX_PARTS, Expected

_RECORDED = FUNCTIONS | {"call_expression", "new_expression", "this", "await_expression", "array"}
_RECORDED |= {"satisfies_expression"}
_METHODS = FUNCTIONS | {"method_definition"}
_AROUND_A_NAME = frozenset(("parenthesized_expression", "non_null_expression", "as_expression", "sequence_expression"))
_RUNS_ITS_OWNER = frozenset(("call", "apply", "bind"))
_DERIVES = frozenset(("setPrototypeOf", "assign"))
_MAX_ARGUMENTS = 16


class Calls:
    def __init__(
        self,
        reader: Reader,
        expressions: Expressions,
        callbacks: Callbacks,
        modules: Modules,
        assignments: Assignments,
        is_typed: bool,
    ) -> None:
        self.reader = reader
        self.expressions = expressions
        self.callbacks = callbacks
        self.modules = modules
        self.assignments = assignments
        self.is_typed = is_typed

    def on_call(self, node: Node) -> None:
        if (specifier := self.expressions.required(node)) is not None:
            self.modules.import_module(specifier)
            return
        value = self.expressions.value
        callee = node.children[0]
        arguments = node.child_by_field_name("arguments")
        # With type arguments, the grammar reads `await f<T>()` as `(await f)<T>()`.
        if callee.type == "await_expression" and callee.named_child_count:
            callee = callee.named_children[-1]
        if self.reader.source.endswith(b"inherits", 0, callee.end_byte) and len(given := parts(arguments)) == 2:
            heir, base = (Member(value(each), "prototype") for each in given)
            self.assignments.derive(heir, base, given[1])
            arguments = None
        expression = self._record(Use.CALL, node, callee, arguments)
        name = last_name(expression)
        if name in _RUNS_ITS_OWNER and callee.type == "member_expression":
            self.callbacks.hand_on(callee.children[0], Use.PASS if name == "bind" else Use.CALL)
        elif name in _DERIVES and expression == Member("Object", name):
            given = parts(arguments)
            for source in given[1:MAX_PARTS]:
                self.assignments.derive(value(given[0]), value(source), source)
                if name == "assign":
                    self.assignments.copy(value(given[0]), value(source))

    def on_new(self, node: Node) -> None:
        if (callee := node.child_by_field_name("constructor")) is not None:
            self._record(Use.NEW, node, callee, node.child_by_field_name("arguments"))

    def on_decorator(self, node: Node) -> None:
        written = parts(node)
        if written and written[0].type in NAMED:
            self._record(Use.CALL, node, written[0], None)

    def on_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is not None and (name.type == "member_expression" or not self.reader.text(name)[:1].islower()):
            self._record(Use.CALL, node, name, None)

    def _record(self, kind: Use, call: Node, callee: Node, arguments: Node | None) -> Expression:
        """Record a call, and return the expression of its callee."""
        for _ in range(MAX_NESTING):
            if callee.type not in _AROUND_A_NAME or not (inner := parts(callee)):
                break
            callee = inner[-1] if callee.type == "sequence_expression" else inner[0]
        expression = applied = self.expressions.value(callee)
        values = []
        if arguments is not None and arguments.named_child_count and arguments.type == "arguments":
            values = [self._argument(each, call.end_byte, position) for position, each in enumerate(parts(arguments))]
        if self.is_typed and (type_arguments := call.child_by_field_name("type_arguments")):
            applied = self.expressions.types.applied(expression, type_arguments)
        fields = self.reader.number, callee.end_byte - 1, applied, values[:_MAX_ARGUMENTS]
        if key := key_of(expression):
            self.reader.rows.append((key, kind, call.end_byte, fields))
            return expression
        # `(a ? b : c)()` is found by either name.
        for key in dict.fromkeys(keys_behind(expression)) or (self._implied_key(expression, callee),):
            self.reader.rows.append((key, kind, call.end_byte, fields))
        return expression

    def _implied_key(self, callee: Expression, written: Node) -> str:
        """Return the key of a callee that is no name. That of `super()` is the base, and of `new this()` the class."""
        if callee not in (SUPER, SELF_TYPE):
            name = written.child_by_field_name("name")
            return "" if name is None else self.reader.text(name)
        scope = self.reader.scopes[class_around(self.reader.scopes, self.reader.number)]
        return key_of(scope.bases[0]) if callee == SUPER and scope.bases else scope.name

    def _argument(self, node: Node, call_end: int, position: int) -> Expression:
        kind = node.type
        if kind in NAMED:
            return self.callbacks.hand_on(node)
        if kind in FUNCTIONS or kind == "object":
            self.expressions.expected[node.id] = Expected(call_end, position)
        elif kind == "array":
            self.expressions.expect(node, Expected(call_end, position))
        if kind in _RECORDED or (kind == "object" and any(map(self._holds_code, parts(node)))):
            return self.expressions.value(node)
        return None

    def _holds_code(self, member: Node) -> bool:
        """Tell whether a member makes its object worth a scope. Most objects among arguments are plain data."""
        if member_value(member).type in _METHODS:
            return True
        key = member.child_by_field_name("key")
        return key is not None and self.reader.text(key) == "methods"
