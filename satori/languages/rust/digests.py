"""Undoes what rustfmt does, so that a digest survives it."""

import re

from tree_sitter import Node

from satori.extract.digests.rewrites import (
    by_type,
    children_without,
    content_of,
    no_leading_operator,
    without,
)
from satori.extract.digests.tokens import STRING
from satori.extract.digests.walk import Part

_CONTINUATION = re.compile(rb"\\\n\s*+|(\\.)", re.S)
_JUMPS = frozenset(("return_expression", "break_expression", "continue_expression"))


def _string(node: Node, outer: str, text: bytes) -> list[Part]:
    """Join a continued string. A backslash takes the line's end and the indentation after it."""
    return [(node.start_byte, node.end_byte, STRING + _CONTINUATION.sub(rb"\1", text[node.start_byte : node.end_byte]))]


def _block(node: Node, outer: str, text: bytes) -> list[Part]:
    """Drop the braces around the one expression of an arm or a closure, which has them only if that is long."""
    content = content_of(node)
    if outer in ("match_arm", "closure_expression") and len(content) == 1:
        last = content[0].children[-1:]
        if not last or last[0].type != ";" or content[0].children[0].type in _JUMPS:
            return children_without(node, ("{", "}"))
    return [*node.children]


def _statement(node: Node, outer: str, text: bytes) -> list[Part]:
    children = node.children
    return children_without(node, (";",)) if children and children[0].type in _JUMPS else [*children]


REWRITES = by_type(
    {
        "string_literal": _string,
        "block": _block,
        "expression_statement": _statement,
        "match_arm closure_parameters": without(","),
        "or_pattern": no_leading_operator,
    }
)
