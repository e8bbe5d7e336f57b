"""Undoes what Python's formatters do, so that a digest survives them."""

import re

from tree_sitter import Node

from satori.extract.digests.literals import ESCAPE, ESCAPED_LETTERS, HEX_DIGIT, number, unescaped, verbatim
from satori.extract.digests.rewrites import (
    by_type,
    children_without,
    content_of,
    dropped,
    if_not_empty,
    operator_of,
    ungrouped,
)
from satori.extract.digests.tokens import STRING
from satori.extract.digests.walk import Part

_STRING_ESCAPE = re.compile(
    ESCAPE % {b"hex": HEX_DIGIT, b"own": rb"U(?P<long>%b{8})|N\{(?P<name>[\w -]++)\}" % HEX_DIGIT}, re.S
)
_BYTES_ESCAPE = re.compile(rb"\\(?:x(?P<x>%b{2})|(?P<octal>[0-7]{1,3})|(?P<other>.))" % HEX_DIGIT, re.S)
_LETTERS = {**ESCAPED_LETTERS, b"a": b"\a", b"\\": b"\\", b"'": b"'", b'"': b'"'}
_STATEMENT_LISTS = frozenset(("module", "block", "expression_statement"))


def _string(node: Node, outer: str, text: bytes) -> list[Part]:
    """Spell the value of a string or of adjacent ones. In a docstring, only the words count."""
    strings = [node] if node.type == "string" else [each for each in node.children if not each.is_extra]
    if node.has_error:
        return verbatim(node, outer, text)
    parts: list[Part] = []
    pieces: list[bytes] = []
    done = node.start_byte
    prefixes = b""
    for string in strings:
        opening, *inside, _ = string.children
        prefix = text[opening.start_byte : opening.end_byte].lower()
        prefixes += prefix
        at = opening.end_byte
        for hole in inside:
            if hole.type == "interpolation":
                pieces.append(_string_value(text[at : hole.start_byte], prefix))
                parts += (done, hole.start_byte, STRING + b"".join(pieces)), hole
                pieces = []
                done = at = hole.end_byte
        pieces.append(_string_value(text[at : string.end_byte - len(prefix.lstrip(b"bfrtu"))], prefix))
    value = b"".join(pieces)
    kind = bytes(letter for letter in b"bft" if letter in prefixes)
    if outer in _STATEMENT_LISTS and not kind:
        value = b" ".join(value.split())
    return [*parts, (done, node.end_byte, kind + STRING + value)]


def _string_value(body: bytes, prefix: bytes) -> bytes:
    if b"f" in prefix or b"t" in prefix:
        body = body.replace(b"{{", b"{").replace(b"}}", b"}")
    return (
        body
        if b"r" in prefix
        else unescaped(body, _BYTES_ESCAPE if b"b" in prefix else _STRING_ESCAPE, _escaped_character)
    )


def _escaped_character(character: bytes) -> bytes:
    """Return what a backslash and a character stand for. An unknown escape keeps its backslash."""
    return _LETTERS.get(character, b"\\" + character)


def _interpolation(node: Node, outer: str, text: bytes) -> list[Part]:
    """Keep the spacing of `f"{x = }"`, which prints its own text."""
    children = node.children
    return verbatim(node, outer, text) if any(each.type == "=" for each in children) else [*children]


def _arguments(node: Node, outer: str, text: bytes) -> list[Part]:
    if outer == "class_definition":
        return if_not_empty(node, outer, text)
    content = content_of(node)
    is_generator = len(content) == 1 and content[0].type == "generator_expression"
    return children_without(node, ("(", ")")) if is_generator else [*node.children]


def _subscript(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read `x[(a, b)]` as `x[a, b]`. In an annotation the grammar has other nodes for the same thing."""
    first, *rest = node.children
    if rest and rest[-1].type == "type_parameter":
        rest[-1:] = rest[-1].children
    if any(child.type == "," for child in rest):
        return [first, *rest]
    return [first, *(part for child in rest for part in _items(child))]


def _if_chain(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read an `else` that holds only an `if` as `elif`."""
    parts: list[Part] = []
    pending = node.children[::-1]
    while pending:
        child = pending.pop()
        body = child.child_by_field_name("body") if child.type == "else_clause" else None
        if body and len(content := content_of(body)) == 1 and content[0].type == "if_statement":
            keyword, *rest = content[0].children
            parts.append((child.start_byte, keyword.end_byte, b"elif"))
            pending += reversed(rest)
        else:
            parts += child.children if child.type in ("elif_clause", "else_clause") else [child]
    return parts


def _except_clause(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read `except (A, B):` as `except A, B:`."""
    parts = (part for child in node.children for part in _items(child))
    return [dropped(part) if isinstance(part, Node) and part.type == "," else part for part in parts]


def _items(node: Node) -> list[Part]:
    inner = node.children[0] if node.type == "type" else node
    return children_without(inner, ("(", ")")) if inner.type == "tuple" and content_of(inner) else [node]


def _operation(node: Node, outer: str, text: bytes) -> list[Part]:
    """Keep the parentheses of `(a ^ b) & c`, since the grammar nests `a ^ b & c` in the same way."""
    if (operator := operator_of(node)) != "&":
        return _union(node, outer, text) if operator == "|" else [*node.children]
    parts: list[Part] = []
    for child in node.children:
        stays = child.type == "parenthesized_expression" and any(operator_of(each) == "^" for each in content_of(child))
        parts += child.children if stays else [child]
    return parts


def _union(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read `a | b | c` as one group. The grammar nests it to the left, but to the right in some annotations."""
    parts: list[Part] = []
    pending: list[Part] = [*reversed(node.children)]
    is_leftmost = True
    while pending:
        if isinstance(part := pending.pop(), Node) and not part.is_extra:
            if part.type in ("type", "union_type") or operator_of(part) == "|":
                pending += reversed(part.children)
                continue
            if part.type == "parenthesized_expression" and is_leftmost:
                pending += reversed(children_without(part, ("(", ")")))
                continue
            is_leftmost = False
        parts.append(part)
    return parts


REWRITES = by_type(
    {
        "string concatenated_string": _string,
        "interpolation": _interpolation,
        "format_specifier": verbatim,
        "integer float": number,
        "tuple tuple_pattern with_clause import_from_statement future_import_statement": ungrouped,
        "argument_list": _arguments,
        "subscript generic_type": _subscript,
        "if_statement": _if_chain,
        "except_clause": _except_clause,
        "binary_operator": _operation,
        "union_type": _union,
    }
)
