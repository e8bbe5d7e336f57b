"""Names the object literal that a method is written in. Shared with TypeScript."""

from tree_sitter import Node

from satori.languages.javascript.expressions import MAX_CLIMB, holder, key_name, path_of
from satori.languages.javascript.statements import at_module_level

_PASSES_ON = frozenset(("object", "call_expression", "new_expression", "ternary_expression", "binary_expression"))
_COPIES_MEMBERS = frozenset((b"assign", b"extend"))


def owner_of(literal: Node) -> list[str]:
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
            return keys if passed and not at_module_level(outer) else (_names_from(outer) or []) + keys
        node = outer
    return keys


def exported_value(assignment: Node) -> bool:
    """Tell whether an assignment is `exports.a = ...` as a statement of the file."""
    target = assignment.child_by_field_name("left")
    receiver = None if target is None else target.child_by_field_name("object")
    return receiver is not None and receiver.text in (b"exports", b"module.exports") and at_module_level(assignment)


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
        return [] if at_module_level(outer) else path_of(outer.child_by_field_name("name"))
    if outer.type == "assignment_expression":
        if outer.parent is not None and outer.parent.type == "variable_declarator":
            return _names_from(outer.parent)
        return [] if exported_value(outer) else path_of(outer.child_by_field_name("left"))
    return ["default"] if outer.type == "export_statement" else []
