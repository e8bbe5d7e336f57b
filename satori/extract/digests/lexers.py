"""Reads tokens without a grammar: those of whole files, and of the text that a grammar was not shown."""

import functools
import re
from collections.abc import Iterator

from msgspec import Struct

from satori.extract.digests.tokens import DEPTH, STRING, Token, without_quote_escapes

# What is never closed takes the rest of its line or file, so nothing is scanned twice.
# What is never closed takes the rest of its line or file, so nothing is scanned twice.
BLOCK_COMMENT = rb"/\*.*?(?:\*/|\Z)"
SLASH_COMMENT = rb"(?<!:)//[^\n]*+|" + BLOCK_COMMENT
HASH_COMMENT = rb"(?<!\S)\#[^\n]*+"
MARKUP_COMMENT = rb"<!--.*?(?:-->|\Z)"
WORD = rb"[\w\x80-\xff]++"
_QUOTED = rb'''"""(?:[^\\]|\\.)*?(?:"""|\Z)|"(?:[^"\\\n]++|\\.)*+"?|(?<!\w)'(?:[^'\\\n]++|\\.)*+'?'''
_OPTIONAL = rb"\\\n|,(?=\s*+[\]}])"
INDENTED_LINE = re.compile(rb"^([ \t]*+)(\S[^\n]*+)", re.M)


class PatternLexer(Struct, frozen=True):
    """Reads words, strings and punctuation, and skips comments and trailing commas."""

    comments: bytes = b""
    optional: bytes = b""  # Matches whatever else a formatter may add or drop.
    either_quote: bool = False  # Single and double quotes mean the same.
    nests_by_indentation: bool = False

    def __call__(self, text: bytes, start: int, end: int) -> Iterator[Token]:
        tokens = self._tokens(text, start, end)
        return _with_depths(tokens, text, start) if self.nests_by_indentation else tokens

    def _tokens(self, text: bytes, start: int, end: int) -> Iterator[Token]:
        for found in _token_pattern(self.comments, self.optional).finditer(text, start, end):
            word, kind = found[0], found.lastgroup
            if kind == "string" and self.either_quote and len(word) > 1 and word[0] == word[-1]:
                word = STRING + without_quote_escapes(word[1:-1])
            if kind != "skip":
                yield found.start(), found.end(), word


@functools.cache
def _token_pattern(comments: bytes, optional: bytes) -> re.Pattern[bytes]:
    skipped = b"|".join(filter(None, (comments, _OPTIONAL, optional)))
    return re.compile(rb"(?P<skip>%b)|(?P<string>%b)|%b|\S" % (skipped, _QUOTED, WORD), re.S | re.M)


def depth_mark(columns: list[int], column: int) -> bytes:
    """Return the token for the depth of a line. `columns` holds those of the open levels, and is updated."""
    while columns and columns[-1] >= column:
        columns.pop()
    columns.append(column)
    return DEPTH + b"%d" % len(columns)


def _with_depths(tokens: Iterator[Token], text: bytes, start: int) -> Iterator[Token]:
    columns: list[int] = []
    done, brackets = start, 0
    for token in tokens:
        line_start = text.rfind(b"\n", done, token[0]) + 1
        if not brackets and (line_start or not columns):
            yield token[0], token[0], depth_mark(columns, len(text[line_start : token[0]].expandtabs()))
        brackets = max(0, brackets + (token[2] in (b"(", b"[", b"{")) - (token[2] in (b")", b"]", b"}")))
        done = token[1]
        yield token
