"""Holds a file as the tokens that count, in one spelling each, and how they nest."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate

from xxhash import xxh3_64_hexdigest

Token = tuple[int, int, bytes]  # Its offsets and its spelling, which is empty if it does not count.
Lexer = Callable[[bytes, int, int], Iterator[Token]]  # Reads a text from one offset to another.

# Marks begin with a byte that UTF-8 never has, so no text can pose as one.
STRING = b"\xf8"
LINE_END = b"\xf9"
DEPTH = b"\xfa"
_OPEN, _CLOSE, _NEXT = b"\xfd", b"\xfe", b"\xff"

_QUOTE_ESCAPE = re.compile(rb"""\\(['"])|(\\.)""", re.S)


def without_quote_escapes(body: bytes) -> bytes:
    return _QUOTE_ESCAPE.sub(rb"\1\2", body) if b"\\" in body else body


class Tokens:
    def __init__(self) -> None:
        self.starts: list[int] = []  # Sorted.
        self.words: list[bytes] = []
        self.groups: list[tuple[int, int]] = []  # The first and last word of each.

    def extend(self, tokens: Iterable[Token]) -> None:
        for start, _, word in tokens:
            if word:
                self.starts.append(start)
                self.words.append(word)

    def between(self, start: int, end: int) -> tuple[int, int]:
        return bisect_left(self.starts, start), bisect_left(self.starts, end)

    def digests(self, ranges: list[tuple[int, int]]) -> list[str]:
        """Return a digest for each range of tokens.

        Groups that open before a range's first word or close after its last only say where it is, and are left out.
        """
        before, after = [0] * len(self.words), [0] * len(self.words)
        for first, last in self.groups:
            before[first] += 1
            after[last] += 1
        parts = [
            _OPEN * opened + word + _CLOSE * closed if opened or closed else word
            for opened, word, closed in zip(before, self.words, after, strict=True)
        ]
        offsets = [0, *accumulate(map(len, parts))]
        joined = memoryview(_NEXT.join(parts))

        @cache  # One statement may declare thousands of names.
        def digest(first: int, end: int) -> str:
            if first >= end:
                return xxh3_64_hexdigest(b"")
            # Each word before an offset adds one separator to it.
            return xxh3_64_hexdigest(
                joined[offsets[first] + first + before[first] : offsets[end] + end - 1 - after[end - 1]]
            )

        return [digest(*each) for each in ranges]
