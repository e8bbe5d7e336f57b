"""Scala's reader: the function that reads each kind of node, and those for the simple kinds."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from satori.extract.expressions import TUPLE, Builtin, Expression, NamedArgument
from satori.languages.scala.reading import calls, declarations, imports, instances, lambdas, patterns
from satori.languages.scala.reading.types import named_tuple, typed
from satori.languages.scala.reading.walker import UNIT, Handler, Walker, parts_of
from satori.languages.scala.terms import SPREAD

_STRING = Builtin("String")
_NOTHING = Builtin("Nothing")


def _of_type(name: str) -> Handler:
    found = Builtin(name)
    return lambda walker, node, expected: found


def _number(walker: Walker, node: Node, expected: Expression) -> Expression:
    last = walker.text(node)[-1:].lower()
    if node.type == "integer_literal":
        return Builtin("Long" if last == "l" else "Int")
    return Builtin("Float" if last == "f" else "Double")


def _interpolated(walker: Walker, node: Node, expected: Expression) -> Expression:
    for part in node.children[-1].named_children:
        if part.type == "interpolation":
            walker.statements(parts_of(part))
    return _STRING if walker.text(node.children[0]) in ("s", "f", "raw") else None


def _parenthesized(walker: Walker, node: Node, expected: Expression) -> Expression:
    return walker.value(parts_of(node)[0], expected)


def _tuple(walker: Walker, node: Node, expected: Expression) -> Expression:
    parts = lambdas.read_arguments(walker, node, 0)
    named = [part for part in parts if isinstance(part, NamedArgument)]
    return named_tuple(named) if named else Builtin(TUPLE, tuple(parts))


def _ascription(walker: Walker, node: Node, expected: Expression) -> Expression:
    given, written = node.children[0], node.children[-1]
    if written.type == "annotation":
        return walker.operand(given, expected)
    declared = Builtin(SPREAD) if written.type == "repeated_parameter_type" else typed(walker, written)
    walker.operand(given, declared)
    return declared


def _if(walker: Walker, node: Node, expected: Expression) -> Expression:
    condition, *results = parts_of(node)[node.children[0].type == "inline_modifier" :]
    if condition.type == "parenthesized_expression":  # In `if (_) a else b` these brackets end no lambda.
        condition = parts_of(condition)[0]
    walker.operand(condition)
    found = [walker.value(result, expected) for result in results]
    return patterns.branches(found) if len(found) > 1 else UNIT


def _jump(walker: Walker, node: Node, expected: Expression) -> Expression:
    walker.statements(parts_of(node))
    return _NOTHING


def _quote(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read quoted code. A name after a quote may as well be a symbol's literal, and calls nothing."""
    walker.statements(part for part in parts_of(node) if part.type != "identifier")
    return None


_HANDLERS: dict[str, Handler] = {
    "package_clause": imports.read_package,
    "import_declaration export_declaration": imports.read_import,
    "class_definition object_definition trait_definition package_object": declarations.read_class,
    "enum_definition full_enum_case": declarations.read_class,
    "simple_enum_case": declarations.read_enum_constant,
    "self_type": declarations.read_self_type,
    "function_definition function_declaration": declarations.read_method,
    "extension_definition": declarations.read_extension,
    "val_definition var_definition val_declaration var_declaration": declarations.read_value,
    "type_definition": declarations.read_type,
    "given_definition": declarations.read_given,
    "annotation": instances.read_annotation,
    "instance_expression": instances.read_instance,
    "identifier operator_identifier": calls.read_name,
    "field_expression generic_function": calls.read_selection,
    "call_expression": calls.read_call,
    "infix_expression": calls.read_infix,
    "postfix_expression": calls.read_postfix,
    "prefix_expression": calls.read_prefix,
    "assignment_expression": calls.read_assignment,
    "block indented_block": lambdas.read_block,
    "lambda_expression": lambdas.read_lambda,
    "colon_argument": lambdas.read_colon_argument,
    "case_block indented_cases": lambdas.read_case_lambda,
    "match_expression": patterns.read_match,
    "try_expression": patterns.read_try,
    "for_expression": patterns.read_for,
    "wildcard": lambda walker, node, expected: walker.placeholder(),
    "parenthesized_expression": _parenthesized,
    "tuple_expression": _tuple,
    "ascription_expression": _ascription,
    "if_expression": _if,
    "throw_expression return_expression": _jump,
    "quote_expression": _quote,
    "interpolated_string_expression": _interpolated,
    "integer_literal floating_point_literal": _number,
    "string": _of_type("String"),
    "character_literal": _of_type("Char"),
    "boolean_literal": _of_type("Boolean"),
    "null_literal": _of_type("Null"),
    "unit": _of_type("Unit"),
}


class ScalaReader(Walker):
    handlers: ClassVar[Mapping[str, Handler]] = {
        kind: handler for kinds, handler in _HANDLERS.items() for kind in kinds.split()
    }
