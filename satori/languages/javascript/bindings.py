"""Decides what each match defines. In JavaScript that depends on the value bound. Shared with TypeScript."""

from collections.abc import Callable

from tree_sitter import Node

from satori.extract.parsing import text_of
from satori.extract.rules import DefinitionMatch
from satori.languages.javascript.expressions import (
    FUNCTIONS,
    MAX_CLIMB,
    holder,
    is_import,
    key_name,
    path_of,
    unwrapped,
)
from satori.languages.javascript.objects import exported_value, owner_of
from satori.languages.javascript.statements import at_module_level, statement_of

_NAMES_ITS_VALUE = frozenset(
    (
        "variable_declarator",
        "assignment_expression",
        "export_statement",
        "pair",
        "field_definition",
        "public_field_definition",
    )
)

# `exports.a = a` passes a definition on, and compilers write `exports.a = void 0` ahead of the real one.
_DEFINED_ELSEWHERE = frozenset(("identifier", "member_expression", "unary_expression", "undefined"))


def refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    definition.name = key_name(definition.name_node)
    return _BY_NODE.get(definition.node.type, _declaration)(definition)


def _take_kind(definition: DefinitionMatch, field: str) -> Node | None:
    """Make the definition a function or a class if the value in `field` is one, and then return that value."""
    value = definition.node.child_by_field_name(field)
    if value is None or ((value := unwrapped(value)).type not in FUNCTIONS and value.type != "class"):
        return None
    definition.kind = "class" if value.type == "class" else "function"
    definition.body = value.child_by_field_name("body")
    return value


def _take_own_name(definition: DefinitionMatch, value: Node) -> None:
    """Name what a module exports as a whole. It is `default`, unless it has a name."""
    name = value.child_by_field_name("name")
    definition.name = "default" if name is None else text_of(name)


def _declaration(definition: DefinitionMatch) -> DefinitionMatch:
    definition.node = statement_of(definition.node)
    return definition


def _variable(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    if _take_kind(definition, "value") is None and (
        not at_module_level(node) or is_import(node.child_by_field_name("value"))
    ):
        return None
    return _declaration(definition)


def _assignment(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    value = _take_kind(definition, "right")
    if value is None:
        right = node.child_by_field_name("right")
        if right is None or not exported_value(node) or is_import(right):
            return None
        return None if unwrapped(right).type in _DEFINED_ELSEWHERE else _declaration(definition)
    target = node.child_by_field_name("left")
    path = path_of(target)
    if path is None or definition.name == "prototype":
        return None
    # The names of `a.b = a.c = function` share one statement.
    for _ in range(MAX_CLIMB):
        if node.parent is None or node.parent.type != "assignment_expression":
            break
        node = node.parent
    if node.parent is not None and node.parent.type == "variable_declarator":
        return None
    if not path:
        if target is None or target.text != b"module.exports":
            return None
        _take_own_name(definition, value)
    if definition.kind == "function" and target is not None and text_of(target).startswith("this."):
        definition.kind = "method"
    definition.owner = ".".join(path[:-1])
    definition.node = statement_of(node)
    return definition


def _default_export(definition: DefinitionMatch) -> DefinitionMatch | None:
    if (value := _take_kind(definition, "value")) is None:
        return None
    _take_own_name(definition, value)
    return definition


def _field(definition: DefinitionMatch) -> DefinitionMatch:
    _take_kind(definition, "value")
    return definition


def _member(definition: DefinitionMatch) -> DefinitionMatch:
    literal = definition.node.parent
    if literal is None or literal.type != "object":
        return definition
    _take_kind(definition, "value")
    definition.owner = ".".join(owner_of(literal))
    # The members of `module.exports = {...}` are the module's functions.
    target = None if literal.parent is None else literal.parent.child_by_field_name("left")
    definition.kind = "function" if target is not None and target.text == b"module.exports" else "method"
    return definition


def _named_expression(definition: DefinitionMatch) -> DefinitionMatch | None:
    outer = holder(definition.node)
    return None if outer is None or outer.type in _NAMES_ITS_VALUE else definition


_BY_NODE: dict[str, Callable[[DefinitionMatch], DefinitionMatch | None]] = {
    "variable_declarator": _variable,
    "assignment_expression": _assignment,
    "augmented_assignment_expression": _assignment,
    "export_statement": _default_export,
    "field_definition": _field,
    "public_field_definition": _field,
    "method_definition": _member,
    "pair": _member,
    "function_expression": _named_expression,
    "class": _named_expression,
    "generator_function": _named_expression,
}
