"""Spells what is newer than the grammar as the grammar knows it, with every name at its own offset."""

import re

from tree_sitter import Node

_LEADING_OPERATOR = re.compile(rb"\n[ \t]*+(&&|\|\||and(?=[ \t(])|or(?=[ \t(]))")
_ENDLESS_COMMAND = re.compile(
    rb"def [\w.]++[?!]?(?:\([^\n]{0,200}?\))? ?=( )[\w.:@]++[?!]? (?!(?:if|unless|rescue|and|or|do|in)\b)[\w\"':@].*"
)
_NEXT_SPACE = re.compile(rb"\n*+[ \t]")
_END_OF_STRING = re.compile(rb"""[^\\][\w .!?]["']""")
_SPELLINGS = {b"and": b"&& ", b"or": b"||"}
_TEXTS = ("string_content", "heredoc_content", "comment", "uninterpreted")


def respell(text: bytes, root: Node) -> bytes:
    respelled = bytearray(text)
    if root.has_error:
        _bracket_commands(text, root, respelled)
    _move_operators(text, root, respelled)
    return bytes(respelled)


def _bracket_commands(text: bytes, root: Node, respelled: bytearray) -> None:
    """Put brackets around the body of `def a = puts "b"`. The closing one displaces a space or a string's letter."""
    for found in _ENDLESS_COMMAND.finditer(text):
        node = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if node is None or node.type in _TEXTS:
            continue
        end = _end_of_code(text, root, found.end())
        if text[end - 1] in b",([{|\\":
            continue
        if room := _NEXT_SPACE.match(text, end):
            respelled[end : room.end()] = b")" + room[0][:-1]
        elif _END_OF_STRING.match(text, end - 3):
            respelled[end - 2 : end] = text[end - 1 : end] + b")"
        else:
            continue
        respelled[found.start(1)] = ord("(")


def _move_operators(text: bytes, root: Node, respelled: bytearray) -> None:
    """Move a logical operator that starts a line, as Ruby 4.0 allows, to the end of the code before it."""
    for found in _LEADING_OPERATOR.finditer(text):
        start, end = found.span(1)
        node = root.descendant_for_byte_range(start, start + 1)
        if node is None or node.type in _TEXTS:
            continue
        before = _end_of_code(text, root, start)
        if before and text[before - 1] != ord("\\"):
            respelled[before:end] = _SPELLINGS.get(found[1], found[1]) + text[before:start]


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
