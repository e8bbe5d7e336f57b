# mypy: ignore-errors
"""Calls, constructions, decorators, JSX elements and callbacks."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.javascript.expressions import FUNCTIONS, unwrapped
from satori.languages.javascript.reading.declarations import Declarations
from satori.languages.javascript.reading.modules import key_of, keys_behind
from satori.languages.javascript.reading.terms import EXPECTED, GUARDED, OBJECT
from satori.languages.javascript.reading.types import MAX_NESTING, MAX_PARTS, parts
from satori.legacy.uses import (
    DEFINITION,
    FIRST,
    FOREIGN,
    FUNCTION,
    INSTANCE,
    MEMBER,
    SELF_TYPE,
    SUPER,
    TYPE,
    VALUE,
    Binding,
    Expression,
    Use,
    last_name,
)

_NAMED = frozenset(("identifier", "member_expression", "shorthand_property_identifier"))
_RECORDED = _NAMED | FUNCTIONS | {"call_expression", "new_expression", "this", "await_expression", "array"}
_AROUND_A_NAME = frozenset(("parenthesized_expression", "non_null_expression", "as_expression", "sequence_expression"))
_RUNS_ITS_OWNER = frozenset(("call", "apply", "bind"))
_DECLARES = frozenset(("exports", "prototype"))
_DERIVES = frozenset(("setPrototypeOf", "assign"))


class JavaScriptReader(Declarations):
    def __init__(self, source: bytes, layout: Layout) -> None:
        super().__init__(source, layout)
        self._declaring: set[int] = set()  # The nodes that give exports or methods, which are no callbacks.

    def on_call(self, node: Node) -> None:
        callee, arguments = node.children[0], node.child_by_field_name("arguments")
        if (specifier := self.required(node)) is not None:
            self.module(specifier)
            return
        # With type arguments, the grammar reads `await f<T>()` as `(await f)<T>()`.
        if callee.type == "await_expression" and callee.named_child_count:
            callee = callee.named_children[-1]
        if self.source.endswith(b"inherits", 0, callee.end_byte) and len(given := parts(arguments)) == 2:
            heir, base = ((MEMBER, self.value(each), "prototype") for each in given)
            self.derive(heir, base, given[1])
            arguments = None
        expression = self._called(Use.CALL, node, callee, arguments)
        if (name := last_name(expression)) in _RUNS_ITS_OWNER and callee.type == "member_expression":
            self._pass(callee.children[0], Use.PASS if name == "bind" else Use.CALL)
        elif name in _DERIVES and expression == (MEMBER, "Object", name) and (given := parts(arguments)):
            for source in given[1:MAX_PARTS]:
                self.derive(self.value(given[0]), self.value(source), source)

    def on_new(self, node: Node) -> None:
        if (callee := node.child_by_field_name("constructor")) is not None:
            self._called(Use.NEW, node, callee, node.child_by_field_name("arguments"))

    def on_decorator(self, node: Node) -> None:
        if (named := parts(node)) and named[0].type in _NAMED:
            self._called(Use.CALL, node, named[0], None)

    def on_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is not None and (name.type == "member_expression" or not self.text(name)[:1].islower()):
            self._called(Use.CALL, node, name, None)

    def on_attribute_value(self, node: Node) -> None:
        for value in parts(node):
            self._pass(value)

    def on_array(self, node: Node) -> None:
        for item in node.named_children:
            self._pass(item)

    def on_object(self, node: Node) -> None:
        values = [member.child_by_field_name("value") or member for member in node.named_children]
        if node.id in self._declaring:
            self._declaring.update(value.id for value in values)
        else:
            for value in values:
                self._pass(value)

    def on_export(self, node: Node) -> None:
        super().on_export(node)
        self._declaring.update(unwrapped(part).id for part in parts(node)[-1:])

    def on_assignment(self, node: Node) -> None:
        super().on_assignment(node)
        left, right = node.children[0], node.children[-1]
        owner = left.child_by_field_name("object")
        if any(last_name(self.value(part)) in _DECLARES for part in (left, owner)):
            self._declaring.add(unwrapped(right).id)
        elif owner is not None:
            self._pass(right)

    def _called(self, kind: Use, call: Node, callee: Node, arguments: Node | None) -> Expression:
        for _ in range(MAX_NESTING):
            if callee.type not in _AROUND_A_NAME or not (inner := parts(callee)):
                break
            callee = inner[-1] if callee.type == "sequence_expression" else inner[0]
        expression = self.value(callee)
        given = parts(arguments) if arguments is not None and arguments.type == "arguments" else []
        values = [self._argument(argument, call.end_byte, position) for position, argument in enumerate(given)]
        applied = self.applied(expression, call.child_by_field_name("type_arguments")) if self.typed else expression
        fields = self.number, callee.end_byte - 1, applied, values[: 2 * MAX_PARTS]
        # `(a ? b : c)()` is found by either name.
        for key in dict.fromkeys(keys_behind(expression)) or (self._own_key(expression, callee),):
            self.rows.append((key, kind, call.end_byte, fields))
        return expression

    def _own_key(self, callee: Expression, written: Node) -> str:
        """`super()` is found by the name of the base, and `new this()` by that of the class."""
        if callee not in ((SUPER,), (SELF_TYPE,)):
            return "" if (name := written.child_by_field_name("name")) is None else self.text(name)
        scope = self.scopes[self.class_around(self.number)]
        return key_of(scope.bases[0]) if callee == (SUPER,) and scope.bases else scope.name

    def _argument(self, node: Node, call_end: int, position: int) -> Expression:
        kind = node.type
        if kind in _NAMED:
            return self._pass(node)
        if kind in FUNCTIONS or kind == "object":
            self.expected[node.id] = EXPECTED, call_end, position
        if kind == "object":
            return self._options(node)
        return self.value(node) if kind in _RECORDED else None

    def _options(self, literal: Node) -> Expression:
        """Most are plain data, which is not worth a scope."""
        values = [member.child_by_field_name("value") or member for member in parts(literal)]
        has_code = any(value.type in FUNCTIONS or value.type == "method_definition" for value in values)
        return self.value(literal) if has_code or "methods" in map(self._key_text, parts(literal)) else None

    def _key_text(self, member: Node) -> str:
        return "" if (key := member.child_by_field_name("key")) is None else self.text(key)

    def _pass(self, node: Node, kind: Use = Use.PASS) -> Expression:
        if node.type not in _NAMED:
            return None
        expression = self.value(node) if node.child_count else self.text(node)
        local = self.scope.names.get(expression) if expression.__class__ is str else None
        if not local or _may_be_function(local[-1].value):
            end = node.end_byte
            self.rows.append((key_of(expression), kind, end, (self.number, end - 1, expression)))
        return expression

    def on_branch(self, node: Node) -> None:
        """Under `if (a instanceof B)` and `if (isB(a))`, `a` is a `B`."""
        tests, branch = parts(node)[:1], node.child_by_field_name("consequence")
        for test in tests if branch is not None else ():
            inner = parts(test)
            operator = test.child_by_field_name("operator") if test.type == "binary_expression" else None
            if len(tests) < MAX_PARTS and (
                test.type == "parenthesized_expression" or (operator and operator.type == "&&")
            ):
                tests += inner
            elif operator is not None and operator.type == "instanceof" and branch is not None:
                self._narrow(inner[0], (INSTANCE, self.value(inner[-1])), test, branch)
            elif self.typed and test.type == "call_expression" and len(given := parts(inner[-1])) == 1 and branch:
                self._narrow(given[0], (GUARDED, test.end_byte), test, branch)

    def _narrow(self, variable: Node, narrowed: Expression, test: Node, branch: Node) -> None:
        if variable.type == "identifier":
            name = self.text(variable)
            value = FIRST, narrowed, name
            binding = Binding(value, test.start_byte, test.end_byte, branch.end_byte, spaces=VALUE)
            self.settled.add(id(self.bind(name, binding)))

    def finish(self) -> None:
        super().finish()
        for scope in self.scopes:
            for bindings in scope.names.values():
                if len(bindings) > 1 and any(binding.spaces == TYPE for binding in bindings):
                    self._separate_types(bindings)

    def _separate_types(self, bindings: list[Binding]) -> None:
        """An interface merges with a class or a namespace of its name, but hides a constant or a function."""
        for binding in bindings:
            value = binding.value
            merges = value.__class__ is tuple and value[0] == DEFINITION and self._is_type(value[1])
            if binding.spaces != TYPE and not merges:
                binding.spaces &= ~TYPE

    def _is_type(self, number: int) -> bool:
        return self.scopes[number].kind != FUNCTION and not self.scopes[number].flags & OBJECT


class TypeScriptReader(JavaScriptReader):
    typed = True


def _may_be_function(value: Expression) -> bool:
    return value is not None and value.__class__ is not int and value[0] not in (FOREIGN, INSTANCE)
