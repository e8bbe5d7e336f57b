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
_PLACEHOLDER = re.compile(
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
    """How well a run of string literals fits a message. A better fit compares as greater."""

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
        """Tell whether the source has two of its words in a row. Most sources do, and this is quicker than `fit`."""
        return any(pair in source for pair in self._pairs)

    def fit(self, source: bytes) -> TemplateFit:
        """Return the best fit of any run of literals that stand close together and spell the message in order."""
        best = run = TemplateFit()
        run_opens = False  # What the message has before the run is accounted for.
        longest = 0  # The size of the run's longest literal.
        message_at = 0  # Where the run ends in the message,
        source_at = -_MAX_GAP  # and where in the source.
        for literal, pieces in self._literals(source):
            start = literal.start()
            is_joined = start - source_at < _MAX_GAP and not _APART.search(source[source_at:start])
            end = self._end_of(pieces, message_at) if is_joined else -1
            if end < 0:  # It does not continue the run, but may start another.
                end = self._end_of(pieces, 0)
                if end < 0:
                    continue
                label = self._text[: self._text.find(pieces[0])]
                run = TemplateFit()
                run_opens = bool(_LABEL.fullmatch(label) or _JOINED_BEFORE.search(source[max(0, start - 40) : start]))
                longest = 0
            message_at, source_at = end, literal.end()
            closes = not pieces[-1] or end >= len(self._text) - 1 or bool(_JOINED_AFTER.match(source, source_at))
            size = sum(len(piece) - piece.count(b" ") for piece in pieces)
            # A list of names is no sentence.
            words = len(_WORD.findall(b" ".join(pieces))) if b" " in literal[0] else 0
            shown = start if size > longest else run.start
            run = TemplateFit(run.size + size, run_opens and closes, run.words + words, shown)
            longest = max(longest, size)
            best = max(best, run)
        return best

    def _literals(self, source: bytes) -> Iterator[tuple[re.Match[bytes], list[bytes]]]:
        """Yield the string literals outside comments, each with the pieces around its placeholders."""
        for found in _STRING.finditer(source):
            literal = found[found.lastindex or 0]
            if len(literal) > 20 and not any(word in literal for word in self._words):
                continue
            pieces = _PLACEHOLDER.split(literal)
            if b"".join(pieces).strip() and not _COMMENT.match(source, source.rfind(b"\n", 0, found.start()) + 1):
                yield found, [_plain(piece) for piece in pieces]

    def _end_of(self, pieces: list[bytes], at: int) -> int:
        """Return where the pieces end, if the message has them in order from `at` on, or else -1."""
        for piece in pieces:
            if (at := self._text.find(piece, at)) < 0:
                return -1
            at += len(piece)
        return at


def _plain(text: bytes) -> bytes:
    """Undo the escapes, and make each run of white space one space."""
    if b"\\" in text or b"%%" in text:
        text = _ESCAPE.sub(lambda found: found[1] or found[2] or b" ", text).replace(b"\\", b"")
    return b" ".join(text.split())
