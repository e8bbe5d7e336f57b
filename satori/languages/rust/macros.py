"""Parses the arguments and templates of macros again. To the grammar they are tokens, but most are expressions."""

from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Node, Parser, QueryCursor

from satori.extract.parsing import MAX_NESTED_PARSES, compile_rules
from satori.extract.reader import Anchor
from satori.extract.rules import Rules
from satori.extract.uses import END

_USES = Rules("rust", ("rust/uses.scm",))
# Items are left out: one inside a macro is a template for code elsewhere, and has no symbol.
_IN_EXPRESSIONS = frozenset(
    f"use.{name}"
    for name in ("call", "literal", "macro", "closure", "block", "let", "condition", "for", "match", "use")
)
_QUOTING = (b"quote", b"quote_spanned", b"parse_quote", b"stringify", b"cfg")


def anchors_in_macros(anchors: list[Anchor], source: bytes, depth: int = 0) -> Iterator[Anchor]:
    """Yield the captures inside the macros among `anchors`, which are in source order.

    A macro that wraps items is skipped. Its inside has been parsed already, so some of the anchors lie within it.
    """
    starts = [*(anchor[0] for anchor in anchors), END]
    for start, capture, node in anchors:
        if capture == "use.macro_rules":
            trees = [rule.children[-1] for rule in node.named_children if rule.type == "macro_rule"]
        elif capture == "use.macro" and starts[bisect_right(starts, start)] >= node.end_byte:
            trees = [] if node.children[0].text in _QUOTING else [node.children[-1]]
        else:
            continue
        for tree in trees:
            if depth < MAX_NESTED_PARSES and _may_call(tree, source):
                inner = _anchors_in(tree, source)
                yield from inner
                yield from anchors_in_macros(inner, source, depth + 1)


def _may_call(tree: Node, source: bytes) -> bool:
    return any(source.find(mark, tree.start_byte + 1, tree.end_byte) >= 0 for mark in (b"(", b"{ ", b"![", b"{\n"))


def _anchors_in(tree: Node, source: bytes) -> list[Anchor]:
    """Parse a token tree with its brackets, so that it reads as a tuple, an array or a block."""
    compiled = compile_rules(_USES)
    if compiled is None:
        return []
    parser, query, _ = compiled
    root = Parser(parser.language, included_ranges=[tree.range]).parse(source).root_node
    captured = QueryCursor(query).captures(root)
    found = [(node.start_byte, name, node) for name in captured if name in _IN_EXPRESSIONS for node in captured[name]]
    return sorted(found, key=lambda anchor: (anchor[0], -anchor[2].end_byte))
