"""Turns a syntax tree into tokens. Nesting stands in for what formatters vary: parentheses, semicolons, indentation."""

from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from satori.extract.digests.rules import DigestRules
from satori.extract.digests.tokens import Token, Tokens

Part = Node | Token
# From a node, the type of its parent and the file's text to the parts that stand for the node.
Rewrite = Callable[[Node, str, bytes], Sequence[Part]]
RewriteLookup = Callable[[str], Rewrite | None]  # By type of node. A node without one counts as it is written.

_CLOSERS = frozenset((")", "]", "}", ">"))


def walk(root: Node, text: bytes, rules: DigestRules, rewrite_of: RewriteLookup, tokens: Tokens) -> None:
    """Add a tree's tokens to `tokens`.

    Spellings come from `text`, and the lexer reads between nodes, so what the grammar was not shown counts too.
    """
    starts, words, groups = tokens.starts, tokens.words, tokens.groups
    rewrites: dict[str, Rewrite | None] = {}
    lexer = rules.lexer
    around: list[tuple[str, Sequence[Part], Iterator[tuple[int, Part]], int]] = []
    parts: Sequence[Part] = [root]
    rest: Iterator[tuple[int, Part]] = enumerate(parts)
    outer, first = "", 0
    done = 0
    group = (0, 0)  # The last one that was added.
    while True:
        for at, part in rest:
            start = part[0] if isinstance(part, tuple) else part.start_byte
            if start > done:
                if not text[done:start].isspace():
                    tokens.extend(lexer(text, done, start))
                done = start
            if isinstance(part, tuple):
                _, end, word = part
            else:
                kind = part.type
                if kind not in rewrites:
                    rewrites[kind] = rewrite_of(kind)
                rewrite = rewrites[kind]
                inner = rewrite(part, outer, text) if rewrite and part.is_named else part.children
                if inner:
                    around.append((outer, parts, rest, first))
                    outer, parts, rest, first = kind, inner, enumerate(inner), len(words)
                    break
                end = part.end_byte
                word = text[start:end].strip()
                if (kind == "," and _is_trailing(parts, at, outer in rules.tuples)) or (
                    kind == ";" and rules.optional_semicolons and not outer.startswith("for_")
                ):
                    word = b""
            if word:
                starts.append(start)
                words.append(word)
            if end > done:
                done = end
        else:
            if not around:
                break
            # A node around one token or one group adds nothing, whatever the grammar calls it.
            last = len(words) - 1
            if last > first and group != (first, last):
                group = first, last
                groups.append(group)
            outer, parts, rest, first = around.pop()
    tokens.extend(lexer(text, done, len(text)))


def _is_trailing(parts: Sequence[Part], at: int, in_tuple: bool) -> bool:
    """Tell whether a comma is the last thing in its list, and could be dropped without changing the meaning."""
    for following in range(at + 1, len(parts)):
        if isinstance(part := parts[following], Node) and not part.is_extra:
            if part.type not in _CLOSERS:
                return False
            break
    earlier = (parts[before] for before in range(at - 1, -1, -1))
    kinds = (part.type for part in earlier if isinstance(part, Node) and not part.is_extra)
    if next(kinds, "") in (",", "["):  # A hole, as in `[a, ,]`.
        return False
    return not in_tuple or "," in kinds
