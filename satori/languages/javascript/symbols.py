"""Decides which symbol each match of `definitions.scm` defines. That depends on the value bound, and on its place."""

from collections.abc import Callable

from tree_sitter import Node

from satori.extract.parsing import text_of
from satori.extract.rules import DefinitionMatch
from satori.languages.javascript.nodes import FUNCTIONS, MAX_CLIMB, holder, is_import, key_name, path_of, unwrapped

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

_PASSES_ON = frozenset(("object", "call_expression", "new_expression", "ternary_expression", "binary_expression"))
_COPIES_MEMBERS = frozenset((b"assign", b"extend"))
_DECLARATIONS = frozenset(("lexical_declaration", "variable_declaration"))
_PREFIXES = frozenset(("export_statement", "ambient_declaration", "expression_statement"))
_NAMESPACES = frozenset(("internal_module", "module", "ambient_declaration"))


def refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    definition.name = key_name(definition.name_node)
    return _BY_NODE.get(definition.node.type, _declaration)(definition)


def _take_kind(definition: DefinitionMatch, field: str) -> Node | None:
    """Make the definition a function or a class if the value in `field` is one, and then return that value."""
    value = definition.node.child_by_field_name(field)
    if value is None:
        return None
    value = unwrapped(value)
    if value.type not in FUNCTIONS and value.type != "class":
        return None
    definition.kind = "class" if value.type == "class" else "function"
    definition.body = value.child_by_field_name("body")
    return value


def _take_own_name(definition: DefinitionMatch, value: Node) -> None:
    """Name what a module exports as a whole. It is `default`, unless it has a name."""
    name = value.child_by_field_name("name")
    definition.name = "default" if name is None else text_of(name)


def _declaration(definition: DefinitionMatch) -> DefinitionMatch:
    definition.node = _statement_of(definition.node)
    return definition


def _variable(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    if _take_kind(definition, "value") is None and (
        not _at_module_level(node) or is_import(node.child_by_field_name("value"))
    ):
        return None
    return _declaration(definition)


def _assignment(definition: DefinitionMatch) -> DefinitionMatch | None:
    node = definition.node
    value = _take_kind(definition, "right")
    if value is None:
        right = node.child_by_field_name("right")
        if right is None or not _is_export(node) or is_import(right):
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
    definition.node = _statement_of(node)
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
    definition.owner = ".".join(_owner_of(literal))
    # The members of `module.exports = {...}` are the module's functions.
    target = None if literal.parent is None else literal.parent.child_by_field_name("left")
    definition.kind = "function" if target is not None and target.text == b"module.exports" else "method"
    return definition


def _named_expression(definition: DefinitionMatch) -> DefinitionMatch | None:
    outer = holder(definition.node)
    return None if outer is None or outer.type in _NAMES_ITS_VALUE else definition


def _owner_of(literal: Node) -> list[str]:
    """Return the names between the enclosing definition and a literal's members.

    The options that a function passes to a call are not the call's result, so they take no name from its variable.
    """
    keys: list[str] = []
    passed = False
    node = literal
    for _ in range(MAX_CLIMB):
        outer = holder(node)
        if outer is None:
            break
        if outer.type == "pair" and (key := outer.child_by_field_name("key")) is not None:
            keys.insert(0, key_name(key))
        elif outer.type == "arguments":
            if not passed and (target := _copied_to(outer)) is not None:
                return target + keys
            passed = True
        elif outer.type == "array":
            passed = True
        elif outer.type not in _PASSES_ON:
            return keys if passed and not _at_module_level(outer) else (_names_from(outer) or []) + keys
        node = outer
    return keys


def _is_export(assignment: Node) -> bool:
    """Tell whether an assignment is `exports.a = ...` as a statement of the file."""
    target = assignment.child_by_field_name("left")
    receiver = None if target is None else target.child_by_field_name("object")
    return receiver is not None and receiver.text in (b"exports", b"module.exports") and _at_module_level(assignment)


def _copied_to(arguments: Node) -> list[str] | None:
    """Return what the statement `Object.assign(A.prototype, {...})` or `A.extend({...})` adds members to."""
    call = arguments.parent
    callee = None if call is None else call.child_by_field_name("function")
    member = None if callee is None else callee.child_by_field_name("property")
    if call is None or callee is None or member is None or member.text not in _COPIES_MEMBERS:
        return None
    if call.parent is None or call.parent.type != "expression_statement":
        return None
    return path_of(arguments.named_child(0) if arguments.named_child_count > 1 else callee.child(0))


def _names_from(outer: Node) -> list[str] | None:
    """Return the names that a literal takes from its holder. A symbol gives none, since nesting supplies its name."""
    if outer.type == "variable_declarator":
        return [] if _at_module_level(outer) else path_of(outer.child_by_field_name("name"))
    if outer.type == "assignment_expression":
        if outer.parent is not None and outer.parent.type == "variable_declarator":
            return _names_from(outer.parent)
        return [] if _is_export(outer) else path_of(outer.child_by_field_name("left"))
    return ["default"] if outer.type == "export_statement" else []


def _statement_of(node: Node) -> Node:
    """Widen a node to its `export`, `declare` and `const`. Of several variables declared at once, each stays apart."""
    while (parent := node.parent) is not None and (
        parent.type in _PREFIXES or (parent.type in _DECLARATIONS and parent.named_child_count == 1)
    ):
        node = parent
    return node


def _at_module_level(node: Node) -> bool:
    """Tell whether a variable or an expression is a statement of the file or of a namespace."""
    parent = node.parent
    while parent is not None and (parent.type in _PREFIXES or parent.type in _DECLARATIONS):
        parent = parent.parent
    if parent is None or parent.type in ("program", "ERROR"):
        return True
    return parent.type == "statement_block" and parent.parent is not None and parent.parent.type in _NAMESPACES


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
