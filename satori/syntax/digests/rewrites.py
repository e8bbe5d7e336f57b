"""Undoes what formatters do to punctuation. `styles.py` says which node gets which."""

import re

from tree_sitter import Node

from satori.syntax.digests.literals import script_string
from satori.syntax.digests.tokens import STRING, Token
from satori.syntax.digests.walk import Part, Rewrite

_JSX_TEXT = frozenset(("jsx_text", "html_character_reference"))
_JSX_SPACE = re.compile(rb"""\{\s*+(?:" "|' ')\s*+\}""")
_JSX_EDGES = re.compile(rb"\A[ \t]*+\n\s*+|(?<!\s)[ \t]*+\n\s*+\Z")
_SPACE = re.compile(rb"\s++")
_ASSOCIATIVE = frozenset(("&&", "||", "??"))
_JUMPS = frozenset(("return_expression", "break_expression", "continue_expression"))


def _dropped(node: Node) -> Token:
    return node.start_byte, node.end_byte, b""


def _content(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _without(node: Node, kinds: tuple[str, ...]) -> list[Part]:
    return [_dropped(child) if child.type in kinds else child for child in node.children]


def nothing(node: Node, outer: str, text: bytes) -> list[Part]:
    return [_dropped(node)]


def without(*kinds: str) -> Rewrite:
    return lambda node, outer, text: _without(node, kinds)


def ungrouped(node: Node, outer: str, text: bytes) -> list[Part]:
    """Empty parentheses are a value, and stay."""
    return _without(node, ("(", ")")) if _content(node) else [*node.children]


def inside(parent: str, rewrite: Rewrite) -> Rewrite:
    return lambda node, outer, text: rewrite(node, outer, text) if outer == parent else node.children


def if_not_empty(node: Node, outer: str, text: bytes) -> list[Part]:
    """`class A():` and `new A()`."""
    return [*node.children] if _content(node) else [_dropped(node)]


def no_leading_operator(node: Node, outer: str, text: bytes) -> list[Part]:
    first, *rest = node.children
    return [_dropped(first) if first.type in ("|", "&") else first, *rest]


def python_arguments(node: Node, outer: str, text: bytes) -> list[Part]:
    if outer == "class_definition":
        return if_not_empty(node, outer, text)
    content = _content(node)
    is_generator = len(content) == 1 and content[0].type == "generator_expression"
    return _without(node, ("(", ")")) if is_generator else [*node.children]


def bare_tuple(node: Node, outer: str, text: bytes) -> list[Part]:
    """`x[(a, b)]` as `x[a, b]`, for which the grammar has no node."""
    children = node.children
    if any(child.type == "," for child in children):
        return [*children]
    parts: list[Part] = []
    for at, child in enumerate(children):
        parts += ungrouped(child, outer, text) if at and child.type == "tuple" and _content(child) else [child]
    return parts


def bare_key(node: Node, outer: str, text: bytes) -> list[Part]:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    if key is None or key.type != "string":
        return [*node.children]
    ((start, end, value),) = (part for part in script_string(key, outer, text) if isinstance(part, tuple))
    return [(start, end, value[1:] or value) if child == key else child for child in node.children]


def logical_chain(node: Node, outer: str, text: bytes) -> list[Part]:
    """`a && (b && c)` as `a && b && c`."""
    operator = node.child_by_field_name("operator")
    if operator is None or operator.type not in _ASSOCIATIVE:
        return [*node.children]
    parts: list[Part] = []
    pending: list[Part] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, Node) and part.type == "parenthesized_expression":
            pending += reversed(ungrouped(part, outer, text))
        elif isinstance(part, Node) and (own := part.child_by_field_name("operator")) and own.type == operator.type:
            pending += reversed(part.children)
        else:
            parts.append(part)
    return parts


def jsx_children(node: Node, outer: str, text: bytes) -> list[Part]:
    """Text as it renders: white space at its edge is nothing if it holds a line's end, and `{" "}` is a space."""
    parts: list[Part] = []
    pieces: list[bytes] = []
    start = done = node.start_byte
    for child in node.children:
        if child.type in _JSX_TEXT:
            continue
        pieces.append(_JSX_EDGES.sub(b"", text[done : child.start_byte]))
        done = child.end_byte
        if not _JSX_SPACE.fullmatch(text, child.start_byte, done):
            words = _SPACE.sub(b" ", b" ".join(pieces))
            parts += (start, child.start_byte, words and STRING + words), child
            start, pieces = done, []
    return parts


def rust_block(node: Node, outer: str, text: bytes) -> list[Part]:
    """An arm or a closure has braces around its one expression only if that is long."""
    content = _content(node)
    if outer in ("match_arm", "closure_expression") and len(content) == 1:
        last = content[0].children[-1:]
        if not last or last[0].type != ";" or content[0].children[0].type in _JUMPS:
            return _without(node, ("{", "}"))
    return [*node.children]


def rust_statement(node: Node, outer: str, text: bytes) -> list[Part]:
    children = node.children
    return _without(node, (";",)) if children and children[0].type in _JUMPS else [*children]
