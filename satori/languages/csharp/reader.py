# mypy: ignore-errors
"""C#'s variables and lambdas."""

from tree_sitter import Node

from satori.languages.csharp.declarations import EXPRESSION_BODY, Declarations
from satori.languages.csharp.expressions import DELEGATE_PARAMETER, child, parts
from satori.legacy.uses import (
    CALLBACK_PARAMETER,
    CALLEE,
    CLASS,
    ELEMENT,
    FUNCTION,
    NTH,
    VALUE,
    Expression,
)

_DECONSTRUCTING = frozenset(("tuple_expression", "parenthesized_variable_designation", "tuple_pattern"))


class CSharpReader(Declarations):
    def on_variables(self, node: Node) -> None:
        declared = self.instance(node.child_by_field_name("type"))
        for declarator in node.named_children:
            if declarator.type != "variable_declarator":
                continue
            name, *rest = declarator.children
            given = rest[-1] if len(rest) > 1 else None
            self.expect(given, declared)
            if self.scope.kind == CLASS:
                self.declare(name, declared, spaces=VALUE | CALLEE)
            else:
                self._variables(name, declared or self.value(given), declarator.end_byte)

    def _variables(self, target: Node, value: Expression, start: int) -> None:
        """One name, or a pattern that takes the value apart."""
        if target.type == "identifier":
            if self.scope.kind != CLASS and self.text(target) != "_":
                self.declare(target, value, start, VALUE | CALLEE)
        elif target.type in _DECONSTRUCTING:
            for position, part in enumerate(parts(target)):
                inner = part.children[-1] if part.type == "argument" else part
                if part is inner or inner.type != "identifier":
                    self._variables(inner, (NTH, value, position), start)
        elif target.type == "declaration_expression":
            self.implied[target.id] = value, start

    def on_typed_variable(self, node: Node) -> None:
        implied, start = self.implied.pop(node.id, (None, node.end_byte))
        name = node.child_by_field_name("name") or child(node, "parenthesized_variable_designation")
        if name is not None:
            self._variables(name, self.instance(node.child_by_field_name("type")) or implied, start)

    def on_foreach(self, node: Node) -> None:
        self.on_block(node)
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is not None and right is not None:
            declared = self.instance(node.child_by_field_name("type"))
            self._variables(left, declared or (ELEMENT, self.value(right)), right.end_byte)

    def on_range_variable(self, node: Node) -> None:
        words = node.children
        at = next((at for at, word in enumerate(words[:-1]) if word.type in ("in", "=")), 0)
        if at:
            source = self.value(words[at + 1])
            declared = self.instance(words[1]) if at > 2 else None
            value = source if words[at].type == "=" else declared or (ELEMENT, source)
            self._variables(words[at - 1], value, words[at + 1].end_byte)

    def on_assignment(self, node: Node) -> None:
        left, right = node.children[0], node.children[-1]
        if left.type in ("declaration_expression", "tuple_expression"):
            self._variables(left, self.value(right), node.end_byte)
        elif right.type in ("identifier", "member_access_expression"):
            self.expect(right, None)
        elif right.type.startswith(("implicit_object", "lambda")):
            # In an initializer the name is a member of what is made, not one in sight.
            in_initializer = (outer := node.parent) is not None and outer.type == "initializer_expression"
            self.expect(right, None if in_initializer else self.value(left))

    def on_return(self, node: Node) -> None:
        if node.named_child_count:
            self.expect(given := node.named_child(0), self.scope.returns)
            if self.scope.returns is None:
                self.scope.results.append((node.end_byte, self.value(given)))

    def on_lambda(self, node: Node) -> None:
        body, listed = node.children[-1], node.child_by_field_name("parameters")
        call, delegate = self.passed.pop(node.id, None), self.expected.pop(node.id, None)
        scope = self.open(node, FUNCTION, start=body.start_byte)
        if body.type != "block":
            scope.flags = EXPRESSION_BODY
            scope.results.append((body.end_byte, self.value(body)))
        if listed is None:
            return
        found = self.parameters(listed) if listed.type == "parameter_list" else [(listed, None, True)]
        scope.extra = [self.text(name) for name, _, _ in found]
        for position, (name, declared, _) in enumerate(found):
            implied = (CALLBACK_PARAMETER, *call, position) if call else (DELEGATE_PARAMETER, delegate, position)
            self.declare(name, declared or implied, scope.start, VALUE | CALLEE)
