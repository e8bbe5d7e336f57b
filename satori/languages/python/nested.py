"""Finds Python's deeply nested definitions by their keywords, so that an outline need not visit every node."""

import re
from collections.abc import Container, Iterator

from tree_sitter import Node

# Each ends where a name would start. One word is found many times faster than one of several.
_KEYWORDS = (
    re.compile(rb"def\b[\s\\]*+"),
    re.compile(rb"class\b[\s\\]*+"),
    re.compile(rb"type\b[\s\\]*+(?=[\w\x80-\xff]++[\s\\]*+[=\[])"),
)


def nested_definitions(root: Node, source: bytes, found: Container[int]) -> Iterator[Node]:
    """Yield the outermost definitions whose names do not start at a `found` offset, each with its decorators."""
    starts = [word.start() for keyword in _KEYWORDS for word in keyword.finditer(source) if word.end() not in found]
    done = 0
    for start in sorted(starts):
        word = root.descendant_for_byte_range(start, start + 1) if start >= done else None
        if word is None or word.is_named or (node := word.parent) is None:  # Prose and names are named nodes.
            continue
        if (outer := node.parent) is not None and outer.type == "decorated_definition":
            node = outer
        done = node.end_byte
        yield node
