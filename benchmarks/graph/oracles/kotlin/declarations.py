"""Finds where a file declares things. Bytecode has no line for a name, nor any for a method without a body."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

CONSTRUCTOR = "<init>"

_KINDS = {
    "type": "class_declaration object_declaration companion_object interface_declaration enum_declaration "
    "annotation_type_declaration",
    "function": "function_declaration method_declaration annotation_type_element_declaration",
    "constructor": "secondary_constructor constructor_declaration",
    "property": "property_declaration class_parameter",
    "alias": "type_alias",
}
_KIND_OF = {node: kind for kind, nodes in _KINDS.items() for node in nodes.split()}
_NAMES = ("simple_identifier", "type_identifier", "variable_declaration", "constructor")
_BODIES = ("function_body", "block", "lambda_literal", "object_literal", "object_creation_expression", "enum_entry")
_JVM_NAME = re.compile(r'JvmName\("(\w+)"\)')


class Declaration(NamedTuple):
    kind: str
    name: str
    line: int  # Of its name.
    lines: range
    holder: str  # The name of the nearest type around it.
    jvm_name: str
    modifiers: str
    is_local: bool


def declarations(path: str, text: bytes) -> list[Declaration]:
    root = get_parser("java" if path.endswith(".java") else "kotlin").parse(text).root_node
    return list(_within(root, "", False))


def _within(node: Node, holder: str, is_local: bool) -> Iterator[Declaration]:
    for child in node.named_children:
        own = _declaration(child, holder, is_local) if child.type in _KIND_OF else None
        if own:
            yield own
        yield from _within(child, own.name if own and own.kind == "type" else holder, is_local or child.type in _BODIES)


def _declaration(node: Node, holder: str, is_local: bool) -> Declaration:
    kind = _KIND_OF[node.type]
    named = node.child_by_field_name("name") or next((each for each in node.children if each.type in _NAMES), None)
    if named and named.type == "variable_declaration":
        named = named.children[0]
    name = _text(named).strip("`") or "Companion"
    modifiers = _text(next((each for each in node.children if each.type == "modifiers"), None))
    jvm_name = CONSTRUCTOR if kind == "constructor" else next(iter(_JVM_NAME.findall(modifiers)), name)
    lines = range(node.start_point[0] + 1, node.end_point[0] + 2)
    return Declaration(kind, name, (named or node).start_point[0] + 1, lines, holder, jvm_name, modifiers, is_local)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
