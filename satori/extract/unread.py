"""Finds the parts of a file whose references could not be read, so that the graph can say what it may lack."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

Span = tuple[int, int]  # Its first offset, and the one past its last.

_NAME = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+")


def error_spans(root: Node) -> Iterator[Span]:
    """Yield the spans that the grammar skipped. A token that it had to make up gives an empty span."""
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            yield node.start_byte, node.end_byte
        else:
            waiting += [child for child in node.children if child.has_error]


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sort spans, and join those that overlap."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start < found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def names_in(text: bytes, span: Span, skipped: Container[int] = ()) -> Iterator[tuple[int, str]]:
    """Yield each name in a span with its offset, unless that offset is among the `skipped`."""
    for match in _NAME.finditer(text, *span):
        if match.start() not in skipped:
            yield match.start(), match[0].decode(errors="replace")
