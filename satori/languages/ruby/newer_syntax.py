"""Spells what is newer than the grammar as the grammar knows it, with every name at its own offset."""

import re

from tree_sitter import Node

_LEADING_OPERATOR = re.compile(rb"\n[ \t]*+(&&|\|\||and(?=[ \t(])|or(?=[ \t(]))")
_SPELLINGS = {b"and": b"&& ", b"or": b"||"}
_TEXTS = ("string_content", "heredoc_content", "comment", "uninterpreted")


def respell(text: bytes, root: Node) -> bytes:
    """Move a logical operator that starts a line, as Ruby 4.0 allows, to the end of the code before it."""
    respelled = bytearray(text)
    for found in _LEADING_OPERATOR.finditer(text):
        start, end = found.span(1)
        node = root.descendant_for_byte_range(start, start + 1)
        if node is None or node.type in _TEXTS:
            continue
        before = _end_of_code(text, root, start)
        if before and text[before - 1] != ord("\\"):
            respelled[before:end] = _SPELLINGS.get(found[1], found[1]) + text[before:start]
    return bytes(respelled)


def _end_of_code(text: bytes, root: Node, at: int) -> int:
    """Step back over white space and comments."""
    while at:
        if text[at - 1 : at].isspace():
            at -= 1
            continue
        node = root.descendant_for_byte_range(at - 1, at)
        if node is None or node.type != "comment":
            break
        at = node.start_byte
    return at
