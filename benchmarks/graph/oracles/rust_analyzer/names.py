"""Says which names in a file are definitions and which are calls, as LSIF does not. It binds nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node, Parser, Range
from tree_sitter_language_pack import get_language

from benchmarks.graph.oracles.rust_analyzer.lsif import Position

_ROLE_AFTER = {b"fn": "function", **dict.fromkeys((b"struct", b"enum", b"union", b"trait", b"type"), "type")}
_LAST_NAME = {
    "scoped_identifier": "name",
    "scoped_type_identifier": "name",
    "field_expression": "field",
    "generic_function": "function",
    "generic_type": "type",
    "generic_type_with_turbofish": "type",
}
_CALLEE = {"call_expression": "function", "macro_invocation": "macro", "struct_expression": "name"}
_DEFINES = {"macro_definition": "macro", "enum_variant": "variant"}
_HOLDS_ITEMS = ("source_file", "declaration_list")


class Name(NamedTuple):
    at: Position
    text: str
    role: str  # "function", "type", "macro" or "variant" where one is defined; else "call" or "mention".
    trait: Position | None  # The name of the trait that is being defined or implemented.


def names_in(source: bytes) -> Iterator[Name]:
    language = get_language("rust")
    root = Parser(language).parse(source).root_node
    pending: list[tuple[Node, Position | None]] = [(root, None)]
    roles: dict[int, str] = {}
    previous = b""
    while pending:
        node, trait = pending.pop()
        if node.type in ("line_comment", "block_comment", "attribute_item", "inner_attribute_item"):
            continue
        if node.type in ("identifier", "type_identifier", "field_identifier"):
            role = _ROLE_AFTER.get(previous) or roles.get(node.start_byte, "mention")
            yield Name(_position(node, source), (node.text or b"").decode().removeprefix("r#"), role, trait)
        if not node.children:
            previous = node.text or b""
            continue
        roles.update(_roles_of_children(node))
        if node.type in ("trait_item", "impl_item"):
            name = _last_name(node.child_by_field_name("name" if node.type == "trait_item" else "trait"))
            trait = name and _position(name, source)
        children = node.children
        if _wraps_items(node):
            opening = children[-1].children[0]
            closing = children[-1].children[-1]
            inside = Range(opening.end_point, closing.start_point, opening.end_byte, closing.start_byte)
            children[-1] = Parser(language, included_ranges=[inside]).parse(source).root_node
        pending += ((child, trait) for child in reversed(children))


def _wraps_items(node: Node) -> bool:
    if node.type != "macro_invocation" or node.parent is None or node.children[-1].type != "token_tree":
        return False
    return node.parent.type in _HOLDS_ITEMS and node.children[-1].child_count > 2


def _roles_of_children(node: Node) -> Iterator[tuple[int, str]]:
    if node.type in _CALLEE and (callee := _last_name(node.child_by_field_name(_CALLEE[node.type]))):
        yield callee.start_byte, "call"
    elif node.type in _DEFINES and (name := node.child_by_field_name("name")):
        yield name.start_byte, _DEFINES[node.type]
    elif node.type == "token_tree":  # Tokens do not say whether `Full(x)` is a pattern, so only lower case counts.
        for token, after in zip(node.children, node.children[1:], strict=False):
            if (token.text or b"")[:1].islower() and (after.type == "!" or (after.text or b"")[:1] == b"("):
                yield token.start_byte, "call"


def _last_name(node: Node | None) -> Node | None:
    while node is not None and node.type in _LAST_NAME:
        node = node.child_by_field_name(_LAST_NAME[node.type])
    return node if node is not None and node.type.endswith("identifier") else None


def _position(node: Node, source: bytes) -> Position:
    row, column = node.start_point
    before = source[node.start_byte - column : node.start_byte].decode(errors="replace")
    return row + 1, len(before.encode("utf-16-le")) // 2
