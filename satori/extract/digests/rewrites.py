"""Undoes what the formatters of many languages do to punctuation, and says which node gets which rewrite."""

import re

from tree_sitter import Node

from satori.extract.digests.literals import any_case, either_quote, verbatim
from satori.extract.digests.rules import DigestRules
from satori.extract.digests.tokens import Token
from satori.extract.digests.walk import Part, Rewrite, RewriteLookup


def dropped(node: Node) -> Token:
    return node.start_byte, node.end_byte, b""


def content_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def children_without(node: Node, kinds: tuple[str, ...]) -> list[Part]:
    return [dropped(child) if child.type in kinds else child for child in node.children]


def nothing(node: Node, outer: str, text: bytes) -> list[Part]:
    return [dropped(node)]


def without(*kinds: str) -> Rewrite:
    return lambda node, outer, text: children_without(node, kinds)


def ungrouped(node: Node, outer: str, text: bytes) -> list[Part]:
    """Drop a node's parentheses. Empty ones are a value, and stay."""
    return children_without(node, ("(", ")")) if content_of(node) else [*node.children]


def inside(parent: str, rewrite: Rewrite) -> Rewrite:
    """Limit a rewrite to the nodes whose parent has this type."""
    return lambda node, outer, text: rewrite(node, outer, text) if outer == parent else node.children


def if_not_empty(node: Node, outer: str, text: bytes) -> list[Part]:
    """Drop an empty list of arguments, as in `class A():` and `new A()`."""
    return [*node.children] if content_of(node) else [dropped(node)]


def no_leading_operator(node: Node, outer: str, text: bytes) -> list[Part]:
    first, *rest = node.children
    return [dropped(first) if first.type in ("|", "&") else first, *rest]


# Grammars name these nodes alike, so most languages need no table. The first match wins.
_BY_NAME: tuple[tuple[re.Pattern[str], Rewrite], ...] = (
    (re.compile(r"comment$|^haddock$|^line_continuation$"), nothing),
    (re.compile(r"^parenthesized_(expression|type)$"), ungrouped),
    (
        re.compile(
            r"^(?!interpolation).*(string|heredoc|nowdoc|regex|sigil|char|character|rune)(_literal|_body|_expression|list)?$"
        ),
        verbatim,
    ),
    (re.compile(r"(integer|float|floating_point|number|real|^int|^hex|imaginary)(_literal)?$"), any_case),
)


def by_type(table: dict[str, Rewrite]) -> dict[str, Rewrite]:
    """Expand a table whose keys each list types of node, with spaces between them."""
    return {kind: rewrite for kinds, rewrite in table.items() for kind in kinds.split()}


def rewrites_for(rules: DigestRules) -> RewriteLookup:
    """Return the look-up of a language's rewrites: its own first, and then those that a node's name suggests."""
    own: dict[str, Rewrite] = dict.fromkeys(rules.either_quote, either_quote)
    if rules.rewrites:
        own.update(rules.rewrites())

    def rewrite_of(kind: str) -> Rewrite | None:
        return own.get(kind) or next((rewrite for pattern, rewrite in _BY_NAME if pattern.search(kind)), None)

    return rewrite_of
