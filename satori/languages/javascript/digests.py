"""Undoes what the formatters of JavaScript and TypeScript do, so that a digest survives them."""

import re

from tree_sitter import Node

from satori.extract.digests.literals import ESCAPE, ESCAPED_LETTERS, HEX_DIGIT, number, unescaped, verbatim
from satori.extract.digests.rewrites import (
    by_type,
    content_of,
    if_not_empty,
    inside,
    no_leading_operator,
    operator_of,
    ungrouped,
    without,
)
from satori.extract.digests.tokens import STRING
from satori.extract.digests.walk import Part

_STRING_ESCAPE = re.compile(ESCAPE % {b"hex": HEX_DIGIT, b"own": rb"u\{(?P<long>%b{1,8})\}" % HEX_DIGIT}, re.S)
_JSX_TEXT = frozenset(("jsx_text", "html_character_reference"))
_JSX_SPACE = re.compile(rb"""\{\s*+(?:" "|' ')\s*+\}""")
_JSX_EDGES = re.compile(rb"\A[ \t]*+\n\s*+|(?<!\s)[ \t]*+\n\s*+\Z")
_SPACE = re.compile(rb"\s++")
_ASSOCIATIVE = frozenset(("&&", "||", "??"))
_ACCESSES = frozenset(("member_expression", "subscript_expression", "call_expression"))


def _string(node: Node, outer: str, text: bytes) -> list[Part]:
    body = text[node.start_byte + 1 : node.end_byte - 1]
    if outer == "jsx_attribute":
        value = body.replace(b"&quot;", b'"').replace(b"&apos;", b"'")
    else:
        value = unescaped(body, _STRING_ESCAPE, lambda character: ESCAPED_LETTERS.get(character, character))
    return [(node.start_byte, node.end_byte, STRING + value)]


def _parentheses(node: Node, outer: str, text: bytes) -> list[Part]:
    """Drop parentheses, unless they end an optional chain: `(a?.b).c` may throw where `a?.b.c` does not."""
    ends_chain = outer in _ACCESSES and any(
        child.type in ("optional_chain", "?.") for inner in content_of(node) for child in inner.children
    )
    return [*node.children] if ends_chain else ungrouped(node, outer, text)


def _bare_key(node: Node, outer: str, text: bytes) -> list[Part]:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    if key is None or key.type != "string":
        return [*node.children]
    ((start, end, value),) = (part for part in _string(key, outer, text) if isinstance(part, tuple))
    return [(start, end, value[1:] or value) if child == key else child for child in node.children]


def _logical_chain(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read `a && (b && c)` as `a && b && c`."""
    if (operator := operator_of(node)) not in _ASSOCIATIVE:
        return [*node.children]
    parts: list[Part] = []
    pending: list[Part] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, Node) and part.type == "parenthesized_expression":
            pending += reversed(ungrouped(part, outer, text))
        elif isinstance(part, Node) and operator_of(part) == operator:
            pending += reversed(part.children)
        else:
            parts.append(part)
    return parts


def _jsx_children(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read text as it renders. White space at its edge is nothing if it ends a line, and `{" "}` is a space."""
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


REWRITES = by_type(
    {
        "string": _string,
        "template_literal_type": verbatim,
        "number": number,
        "parenthesized_expression": _parentheses,
        "empty_statement": inside("for_statement", verbatim),
        "formal_parameters": inside("arrow_function", ungrouped),
        "arguments": inside("new_expression", if_not_empty),
        "binary_expression": _logical_chain,
        "union_type intersection_type": no_leading_operator,
        "object_type interface_body": without(","),
        "pair pair_pattern method_definition field_definition public_field_definition": _bare_key,
        "property_signature method_signature enum_assignment": _bare_key,
        "jsx_element": _jsx_children,
    }
)
