"""C#'s reader, and its part that reads variables and lambdas."""

from collections.abc import Sequence

from tree_sitter import Node

from satori.extract.expressions import Builtin, CallbackParameter, Element, Expression, InstanceOf, Nth
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, CLASS, FUNCTION, VALUE
from satori.languages.csharp.calls import Calls
from satori.languages.csharp.declarations import Declarations
from satori.languages.csharp.directives import Directives
from satori.languages.csharp.expressions import Expressions, Parameter, child
from satori.languages.csharp.terms import ANY_PARAMETERS, EXPRESSION_BODY, DelegateParameter, Reassigned

_DECONSTRUCTING = frozenset(("tuple_expression", "parenthesized_variable_designation", "tuple_pattern"))


class CSharpReader(Reader):
    def parts(self) -> Sequence[object]:
        expressions = Expressions(self)
        calls = Calls(self, expressions)
        declarations = Declarations(self, expressions, calls)
        return Variables(self, expressions, calls), declarations, Directives(self, expressions), calls, expressions

    def text(self, node: Node) -> str:
        """Return a node's text without the `@` that lets a keyword be a name."""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace").removeprefix("@")


class Variables:
    def __init__(self, reader: Reader, expressions: Expressions, calls: Calls) -> None:
        self.reader = reader
        self.expressions = expressions
        self.calls = calls

    def on_variables(self, node: Node) -> None:
        declared = self.expressions.declared(node)
        for declarator in node.named_children:
            if declarator.type != "variable_declarator":
                continue
            name, *rest = declarator.children
            given = rest[-1] if len(rest) > 1 else None
            self.calls.expect(given, declared)
            if self.reader.scope.kind == CLASS:
                self.reader.declare(name, declared, spaces=VALUE | CALLEE)
            else:
                self._declare(name, declared or self.expressions.value(given), declarator.end_byte)

    def _declare(self, target: Node, value: Expression, start: int) -> None:
        """Declare one name, or each name in a pattern that takes the value apart."""
        if target.type == "identifier":
            if self.reader.scope.kind != CLASS and self.reader.text(target) != "_":
                self.reader.declare(target, value, start, VALUE | CALLEE)
        elif target.type in _DECONSTRUCTING:
            for position, part in enumerate(parts_of(target)):
                if part.type != "argument":
                    self._declare(part, Nth(value, position), start)
                elif part.children[-1].type != "identifier":  # A bare name there is a variable that exists already.
                    self._declare(part.children[-1], Nth(value, position), start)
        elif target.type == "declaration_expression":
            self.calls.implied[target.id] = value, start

    def on_typed_variable(self, node: Node) -> None:
        implied, start = self.calls.implied.pop(node.id, (None, node.end_byte))
        if name := node.child_by_field_name("name") or child(node, "parenthesized_variable_designation"):
            self._declare(name, self.expressions.declared(node) or implied, start)

    def on_foreach(self, node: Node) -> None:
        self.reader.on_block(node)
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and right:
            value = self.expressions.declared(node) or Element(self.expressions.value(right))
            self._declare(left, value, right.end_byte)

    def on_range_variable(self, node: Node) -> None:
        """Declare the `x` of a query's `from T x in xs`, `join x in xs` or `let x = y`."""
        words = node.children
        at = next((at for at, word in enumerate(words[:-1]) if word.type in ("in", "=")), 0)
        if not at:
            return
        name, operator, source = words[at - 1 : at + 2]
        value = self.expressions.value(source)
        if operator.type == "in":
            declared = self.expressions.instance(words[1]) if at > 2 else None
            value = declared or Element(value)
        self._declare(name, value, source.end_byte)

    def on_assignment(self, node: Node) -> None:
        left, right = node.children[0], node.children[-1]
        if left.type == "identifier":
            self._note_reassigned(self.reader.text(left))
        if left.type in ("declaration_expression", "tuple_expression"):
            self._declare(left, self.expressions.value(right), node.end_byte)
        elif right.type in ("identifier", "member_access_expression"):
            self.calls.expect(right, None)
        elif right.type.startswith(("implicit_object", "lambda", "collection")):
            # In an initializer the name is a member of what is made, not one in sight.
            outer = node.parent
            in_initializer = outer is not None and outer.type == "initializer_expression"
            self.calls.expect(right, None if in_initializer else self.expressions.value(left))

    def _note_reassigned(self, name: str) -> None:
        """Let a `var` that is assigned again keep only the type of its first value."""
        scope = self.reader.scope
        while name not in scope.names and scope.parent >= 0 and scope.kind != CLASS:
            scope = self.reader.scopes[scope.parent]
        for binding in scope.names.get(name, ())[-1:] if scope.kind != CLASS else ():
            is_variable = binding.at and binding.spaces == VALUE | CALLEE
            if is_variable and binding.value and type(binding.value) not in (InstanceOf, Builtin, Reassigned):
                binding.value = Reassigned(binding.value)

    def on_return(self, node: Node) -> None:
        if not node.named_child_count:
            return
        scope = self.reader.scope
        given = node.named_child(0)
        self.calls.expect(given, scope.returns)
        if scope.returns is None:
            scope.results.append((node.end_byte, self.expressions.value(given)))

    def on_lambda(self, node: Node) -> None:
        body = node.children[-1]
        scope = self.reader.open(node, FUNCTION, start=body.start_byte)
        if body.type != "block":
            scope.flags |= EXPRESSION_BODY
            scope.results.append((body.end_byte, self.expressions.value(body)))
        listed = node.child_by_field_name("parameters")
        if listed is None:
            scope.flags |= ANY_PARAMETERS
            return
        if listed.type == "parameter_list":
            parameters = self.expressions.parameters(listed)
        else:  # One name alone, or names that have modifiers but no types.
            names = (each for each in node.children_by_field_name("parameters") if each.type == "implicit_parameter")
            parameters = [Parameter(name, None, True) for name in names]
        scope.parameters = [None] * len(parameters)  # Only their number plays a part in choosing an overload.
        call = self.calls.passed.pop(node.id, None)
        delegate = self.calls.expected.pop(node.id, None)
        for position, parameter in enumerate(parameters):
            implied = CallbackParameter(*call, position) if call else DelegateParameter(delegate, position)
            self.reader.declare(parameter.name, parameter.declared or implied, scope.start, VALUE | CALLEE)
