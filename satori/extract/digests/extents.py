"""Finds a symbol's tokens: its node's, its attributes', and those of hidden macros around it."""

import re
from bisect import bisect_right
from functools import cache

from satori.extract.digests.tokens import LINE_END, STRING, Tokens
from satori.extract.parsing import Parsed
from satori.extract.rules import Rules
from satori.extract.unread import Span
from satori.extract.uses import Insertion

MAX_MACRO_TOKENS = 200  # Before a definition, or in the use of a macro that makes one.

_ENDS_A_NEIGHBOUR = frozenset((b";", b"{", b"}", b":", LINE_END))
_BLANK_LINE = re.compile(rb"\n[ \t\r]*+\n")


def token_ranges(
    spans: list[Span],
    parsed: Parsed,
    rules: Rules,
    whole: bytes,
    insertions: list[Insertion],
    tokens: Tokens,
    declaring: tuple[bytes, ...],
) -> list[tuple[int, int]]:
    """Return the range of tokens for each span.

    `spans` and `parsed` are of `whole`, which has the insertions. `tokens` are of the file, which has not.
    """
    inserted_at = []
    added = [0]  # The bytes that are inserted before each insertion, and after the last.
    for at, inserted in insertions:
        inserted_at.append(at + added[-1])
        added.append(added[-1] + len(inserted))

    def in_file(offset: int) -> int:
        passed = bisect_right(inserted_at, offset)
        return max(offset - added[passed], insertions[passed - 1][0]) if passed else offset

    attributes = (tokens.between(in_file(node.start_byte), in_file(node.end_byte)) for node in parsed.attributes)
    run_start: dict[int, int] = {}  # From the token after a run of attributes to the first of that run.
    for first, end in sorted(attributes):
        run_start.setdefault(end, run_start.get(first, first))
    last_of_group = dict(tokens.groups)
    shown = rules.prepare(whole) if rules.prepare and rules.annotation_line else b""

    @cache
    def token_range(start: int, stop: int) -> tuple[int, int]:
        first, end = tokens.between(in_file(start), in_file(stop))
        if insertions and first == end:
            return first, _past_call(tokens.words, first)
        if shown and first < end:
            passed = bisect_right(inserted_at, start)
            floor = insertions[passed - 1][0] if passed else 0  # What is before an insertion is another's.
            first = _with_hidden_macros(tokens, tokens.between(floor, floor)[0], first, added[passed], whole, shown)
        if end < len(tokens.words) and tokens.words[end].startswith(STRING + b"\n"):
            end = last_of_group.get(end, end) + 1  # The body of a here document follows its statement.
        while first and tokens.words[first - 1] in declaring:
            first -= 1
        # Whether a macro's node takes in its line's end depends on what follows.
        if first < end and tokens.words[end - 1] == LINE_END:
            end -= 1
        return run_start.get(first, first), end

    return [token_range(*span) for span in spans]


def _past_call(words: list[bytes], first: int) -> int:
    """Return the position after the macro call that starts at `first`."""
    depth = 0
    for at, word in enumerate(words[first : first + MAX_MACRO_TOKENS], first + 1):
        depth += (word == b"(") - (word == b")")
        if word == b")" and not depth:
            return at
    return min(len(words), first + MAX_MACRO_TOKENS)


def _with_hidden_macros(tokens: Tokens, floor: int, first: int, shift: int, whole: bytes, shown: bytes) -> int:
    """Move a symbol's first token back over the macros that the grammar was not shown."""
    for at in range(first - 1, max(floor - 1, first - MAX_MACRO_TOKENS), -1):
        start, following = tokens.starts[at] + shift, tokens.starts[at + 1] + shift
        is_hidden = shown[start : start + 1] in (b" ", b'"')  # Of a hidden string, the quotes may be left.
        if not is_hidden or tokens.words[at] in _ENDS_A_NEIGHBOUR or _BLANK_LINE.search(whole, start, following):
            break
        first = at
    return first
