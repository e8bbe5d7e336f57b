"""Reads blocks, lambdas and lists of arguments, which hand down the type that is expected of them."""

from tree_sitter import Node

from satori.extract.expressions import Expression, NamedArgument
from satori.extract.uses import FUNCTION
from satori.languages.scala.reading.patterns import read_cases
from satori.languages.scala.reading.types import add_generics, typed
from satori.languages.scala.reading.walker import Walker, parts_of
from satori.languages.scala.terms import LAMBDA, Expected, LambdaParameter


def read_arguments(walker: Walker, listed: Node | None, call: int) -> list[Expression]:
    if listed is None:
        return []
    if listed.type not in ("arguments", "tuple_expression", "unit"):
        return [walker.operand(listed, Expected(call, 0))]
    found: list[Expression] = []
    for position, part in enumerate(parts_of(listed)):
        expected = Expected(call, position)
        if part.type == "assignment_expression" and part.children[0].type == "identifier":
            found.append(NamedArgument(walker.text(part.children[0]), walker.value(part.children[-1], expected)))
        else:
            found.append(walker.value(part, expected))
    return found


def read_block(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read a block. A lambda at its start has all the rest as its body, though the grammar may end it sooner."""
    parts = parts_of(node)
    if len(parts) > 1 and parts[0].type == "lambda_expression":
        return _lambda(walker, node, parts[0], [parts[0].children[-1], *parts[1:]], expected)
    with walker.block(node):
        return walker.statements(parts, expected)


def read_lambda(walker: Walker, node: Node, expected: Expression) -> Expression:
    return _lambda(walker, node, node, node.children[-1:], expected)


def read_colon_argument(walker: Walker, node: Node, expected: Expression) -> Expression:
    if node.child_by_field_name("lambda_start") is None:
        return walker.statements(parts_of(node), expected)
    return _lambda(walker, node, node, node.children[-1:], expected)


def _lambda(walker: Walker, whole: Node, head: Node, body: list[Node], expected: Expression) -> Expression:
    with walker.within(whole, FUNCTION) as scope:
        scope.flags |= LAMBDA
        parameters = []
        for part in parts_of(head):
            if part.type == "type_parameters":
                add_generics(walker, part)
            elif part != body[0]:
                parameters += parts_of(part) if part.type == "bindings" else [part]
        for position, parameter in enumerate(parameters):
            declared = typed(walker, parameter.child_by_field_name("type"))
            scope.parameters.append(declared)
            name = parameter.children[0] if parameter.type == "binding" else parameter
            if name.type == "identifier":
                walker.variable(name, declared or LambdaParameter(expected, position, len(parameters)))
        scope.returns = walker.statements(body)
    return walker.definition(whole)


def read_case_lambda(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read `{ case ... }`, which takes any number of parameters."""
    with walker.within(node, FUNCTION) as scope:
        scope.flags |= LAMBDA
        scope.required = -1
        scope.returns = read_cases(walker, node, LambdaParameter(expected, 0, 1))
    return walker.definition(node)
