"""Tells whether a chunk's string literals could have printed a message: placeholders filled, and parts joined."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

_MAX_MESSAGE_BYTES = 1500
_MAX_PAIRS = 60
_PUNCTUATION = b"'\"`.,:;()"
_MAX_GAP = 120  # Of the code between two parts of one message.

_STRING = re.compile(
    rb'"""(.*?)"""|"((?:[#$]\{[^}\n]{0,120}+\}|[^"\\\n]|\\.)*+)"'
    rb"|(?:(?<!\w)|(?<=\W[frbu]))'((?:[^'\\\n]|\\.)*+)'|`([^`]*+)`",
    re.DOTALL,
)
_HOLE = re.compile(
    rb"[#$%]?\{(?:[^{}]|\{[^{}]*+\})*+\}|%(?:\(\w++\)|\d\$|\[\d\])?[-+#0]?[\d*]*+(?:\.[\d*]++)?(?:hh?|ll?|[zjL])?[a-zA-Z@]"
    rb"|%$|\$\w++(?:->\w++)?|\\\((?:[^()]|\([^()]*+\))*+\)"
)
_ESCAPE = re.compile(rb"\\[nrt\n]|\\(.)|%(%)")
_JOINED_AFTER = re.compile(rb"\s*+(?:\+|<<|<>|\.[\s.$])")
_JOINED_BEFORE = re.compile(rb"(?:\+|<<|<>|\.)\s*+\Z")
_APART = re.compile(rb";|\A\s*+[a-z]++ [a-z]{2}")  # Another statement, or the prose between two quotations.
_LABEL = re.compile(rb"(?:.*[:\])] ?)?")
_COMMENT = re.compile(rb"\s*+(?://|/?\*\s|#\s|--\s|>>>)")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]{2,}")


class TemplateFit(Struct, order=True):
    size: int = 0  # How many of the message's bytes the literals spell, spaces aside.
    whole: bool = False  # Placeholders, or a label such as `ValueError:`, account for the rest.
    words: int = 0
    start: int = 0  # Where in the chunk the longest of them is.


class PrintedMessage:
    def __init__(self, text: str) -> None:
        self._text = _plain(text.encode()[:_MAX_MESSAGE_BYTES])
        self.size = max(1, len(self._text.replace(b" ", b"")))
        words = self._text.split()
        self._words = [bare for word in words if len(bare := word.strip(_PUNCTUATION)) > 2]
        self._pairs = [b" ".join(pair).strip(_PUNCTUATION) for pair in pairwise(words[:_MAX_PAIRS])]

    def shares_a_pair(self, source: bytes) -> bool:
        """Of words in a row. The source of most messages does, and this is much quicker than `fit`."""
        return any(pair in source for pair in self._pairs)

    def fit(self, source: bytes) -> TemplateFit:
        best = TemplateFit()
        fit, at, last_end, opens, longest = TemplateFit(), 0, -_MAX_GAP, False, 0
        for found, pieces in self._held(source):
            joined = found.start() - last_end < _MAX_GAP and not _APART.search(source[last_end : found.start()])
            if not joined or (end := self._after(pieces, at)) < 0:
                if (end := self._after(pieces, 0)) < 0:
                    continue
                lead = source[max(0, found.start() - 40) : found.start()]
                label = self._text[: self._text.find(pieces[0])]
                fit, opens, longest = TemplateFit(), bool(_LABEL.fullmatch(label) or _JOINED_BEFORE.search(lead)), 0
            at, last_end = end, found.end()
            closes = not pieces[-1] or at >= len(self._text) - 1 or bool(_JOINED_AFTER.match(source, last_end))
            size = sum(len(piece) - piece.count(b" ") for piece in pieces)
            words = len(_WORD.findall(b" ".join(pieces))) if b" " in found[0] else 0  # A list of names is no sentence.
            fit = TemplateFit(
                fit.size + size, opens and closes, fit.words + words, found.start() if size > longest else fit.start
            )
            best, longest = max(best, fit), max(longest, size)
        return best

    def _held(self, source: bytes) -> Iterator[tuple[re.Match[bytes], list[bytes]]]:
        """The literals outside comments, each as the pieces around its placeholders."""
        for found in _STRING.finditer(source):
            if len(literal := found[found.lastindex or 0]) > 20 and not any(word in literal for word in self._words):
                continue
            pieces = _HOLE.split(literal)
            if b"".join(pieces).strip() and not _COMMENT.match(source, source.rfind(b"\n", 0, found.start()) + 1):
                yield found, [_plain(piece) for piece in pieces]

    def _after(self, pieces: list[bytes], at: int) -> int:
        """Where they end, if the message has them in order."""
        for piece in pieces:
            if (at := self._text.find(piece, at)) < 0:
                return -1
            at += len(piece)
        return at


def _plain(text: bytes) -> bytes:
    if b"\\" in text or b"%%" in text:
        text = _ESCAPE.sub(lambda found: found[1] or found[2] or b" ", text).replace(b"\\", b"")
    return b" ".join(text.split())
