"""Undoes what the formatters of Java and C# do, so that a digest survives them."""

import re

from tree_sitter import Node

from satori.extract.digests.rewrites import by_type, operator_of
from satori.extract.digests.tokens import STRING
from satori.extract.digests.walk import Part

_SIMPLE_STRING = re.compile(rb'"[^\n]*"')


def _joined_strings(node: Node, outer: str, text: bytes) -> list[Part]:
    """Read `a + "b" + "c"` as `a + "bc"`. Where strings cannot be adjacent, that is how a long one is split."""
    reversed_parts: list[Node] = []
    while operator_of(node) == "+" and node.child_count > 2:
        node, *rest = node.children
        reversed_parts += reversed(rest)
    if not reversed_parts:
        return [*node.children]
    parts: list[Part] = []
    run: list[Node] = []  # Strings with only `+` and comments between them.
    pending: list[Node] = []  # What follows the last of those.
    for part in (node, *reversed(reversed_parts), None):
        if part and part.type == "string_literal" and _SIMPLE_STRING.fullmatch(part.text or b""):
            run.append(part)
            pending = []
        elif run and part and (part.type == "+" or part.is_extra):
            pending.append(part)
        else:
            if run:
                value = b"".join(text[each.start_byte + 1 : each.end_byte - 1] for each in run)
                parts += (run[0].start_byte, run[-1].end_byte, STRING + b'"%b"' % value), *pending
            if part is not None:
                parts.append(part)
            run = []
            pending = []
    return parts


REWRITES = by_type({"binary_expression": _joined_strings})
