"""Finds the name in a C or C++ declarator, and what it declares."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from satori.extract.parsing import text_of
from satori.extract.rules import DefinitionMatch

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_SPECIFIERS = 6  # A declaration may go on to list thousands of names.

_DECLARING = frozenset(("function_definition", "declaration", "field_declaration", "type_definition"))
_INDIRECT = frozenset(("pointer_declarator", "reference_declarator", "array_declarator", "pointer_type_declarator"))
_TEMPLATES = frozenset(("template_type", "template_function", "template_method"))
_QUALIFIED = frozenset(("qualified_identifier", "nested_namespace_specifier"))
_TAGGED = {
    "struct_specifier": "class",
    "union_specifier": "class",
    "class_specifier": "class",
    "enum_specifier": "type",
}
_BODIES = frozenset(("compound_statement", "field_initializer_list", "try_statement"))
# What error recovery may take for a name.
_KEYWORDS = frozenset(("if", "else", "for", "while", "switch", "return", "catch", "sizeof", "void", "int", "const"))
_OPERATOR_SPACE = re.compile(r" (?=\W)|(?<=\W) ")


def refine(definition: DefinitionMatch) -> DefinitionMatch | None:
    """Settle the name and the kind of what the query has matched. Return None if it defines nothing."""
    node = definition.node
    if node.type not in _DECLARING:
        if definition.name_node.child_count:
            _take_name(definition, definition.name_node)
        return definition
    declarator = definition.name_node
    name, is_function = _unwrap(declarator)
    _take_name(definition, name)
    if definition.name in _KEYWORDS:
        return None
    if node.type == "function_definition":
        return _function(definition, declarator, is_function)
    if is_function and node.type != "type_definition":
        definition.kind = "function"
        definition.prototype = True
        return definition
    specifier = node.child_by_field_name("type")
    if specifier is not None and specifier.type in _TAGGED and specifier.child_by_field_name("body") is not None:
        return _after_body(definition, declarator, specifier)
    if node.type == "type_definition":
        definition.prototype = _is_tag(specifier, definition.name) or is_function
        return definition
    return _variable(definition, declarator)


def _unwrap(node: Node) -> tuple[Node, bool]:
    """Return a declarator's name, and whether it is a function's: `(*f)(int)` is a pointer, `*f(int)` a function."""
    is_function = False
    while node.type.endswith("_declarator") and node.named_child_count:
        if node.type == "function_declarator" or node.type in _INDIRECT:
            is_function = node.type == "function_declarator"
        first = node.type == "attributed_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[0 if first else -1]
    last = node
    while last.type == "qualified_identifier" and (inner := last.child_by_field_name("name")) is not None:
        last = inner
    if last.type == "pointer_type_declarator":  # A pointer to member, `(Owner::*name)`.
        return last.named_children[-1], False
    return node, is_function or last.type == "operator_cast"


def _take_name(definition: DefinitionMatch, node: Node) -> None:
    owners: list[str] = []
    while node.type in _QUALIFIED and node.named_child_count:
        *scopes, node = node.named_children
        owners += (text_of(_without_arguments(scope)) for scope in scopes if scope.type != "ERROR")
    node = _without_arguments(node)
    name = text_of(node)
    if node.type == "operator_cast":
        name = name.partition("(")[0].partition("<")[0]
    if node.child_count:
        name = _OPERATOR_SPACE.sub("", " ".join(name.split()))
    definition.name_node = node
    definition.name = name
    definition.owner = ".".join(owners)


def _without_arguments(node: Node) -> Node:
    return (node.child_by_field_name("name") or node) if node.type in _TEMPLATES else node


def _function(definition: DefinitionMatch, declarator: Node, is_function: bool) -> DefinitionMatch | None:
    node = definition.node
    definition.body = next((child for child in node.children if child.type in _BODIES), None)
    definition.prototype = definition.body is None
    has_type = node.child_by_field_name("type") is not None
    if is_function and (has_type or definition.owner):
        return definition
    parent = node.parent
    if parent is None or parent.type not in ("translation_unit", "declaration_list"):
        # A constructor, unless it is a loop macro inside a function.
        in_class = parent is not None and parent.type in ("field_declaration_list", "template_declaration")
        return definition if is_function and in_class else None
    if not is_function:
        # C's grammar reads `TEST(name) {` as a type and a name in parentheses.
        owner, _, definition.name = definition.name.rpartition("$")
        definition.owner = owner.rstrip("$")
        return definition if declarator.type == "parenthesized_declarator" else None
    parameters = declarator.child_by_field_name("parameters")
    if parameters is not None and definition.name.isupper():
        # `TEST(Suite, name) {` is known by its arguments.
        names = [text_of(parameter) for parameter in parameters.named_children]
        if 0 < len(names) <= 2 and all(map(str.isidentifier, names)) and names != ["void"]:
            definition.owner, definition.name = ".".join(names[:-1]), names[-1]
    return definition


def _is_tag(specifier: Node | None, name: str) -> bool:
    tag = specifier.child_by_field_name("name") if specifier is not None and specifier.type in _TAGGED else None
    return tag is not None and text_of(tag) == name


def _after_body(definition: DefinitionMatch, declarator: Node, specifier: Node) -> DefinitionMatch | None:
    """Refine `struct tag { ... } name;`. The members belong to the tag, or without one to the first name."""
    is_typedef = definition.node.type == "type_definition"
    if is_typedef and _is_tag(specifier, definition.name):
        return None
    tag = specifier.child_by_field_name("name")
    target = declarator.child_by_field_name("declarator") if declarator.type == "init_declarator" else None
    keyword = "typedef" if is_typedef else ""
    words = (keyword, specifier.children[0].type, tag and text_of(tag), text_of(target or declarator))
    definition.signature = " ".join(" ".join(filter(None, words)).split())
    if tag is None and declarator == definition.node.child_by_field_name("declarator"):
        if is_typedef:
            definition.kind = _TAGGED[specifier.type]
        if len(definition.node.children_by_field_name("declarator")) > 1:
            definition.node = specifier  # The other names are not inside it.
    elif definition.kind == "constant" and target is None and definition.name.strip("_").isupper():
        return None  # `struct header { ... } PACKED;`
    else:
        definition.node = declarator
    return definition


def _variable(definition: DefinitionMatch, declarator: Node) -> DefinitionMatch:
    node = definition.node
    leading = filter(None, map(node.child, range(min(node.child_count, MAX_SPECIFIERS))))
    words = {child.text for child in leading if child.type in ("storage_class_specifier", "type_qualifier")}
    if b"constexpr" in words or {b"static", b"const"} <= words:
        definition.kind = "constant"
    definition.prototype = b"extern" in words and declarator.type != "init_declarator"
    return definition
