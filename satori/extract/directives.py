"""Finds what changes a program although it is no token, such as the comments that tools act on.

Users commit digests of these with their notes, so a change to what is found marks such notes as changed. Nothing is
parsed, which lets the host do this itself. Text in a string that looks like a directive counts as one.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import accumulate, islice

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

REST_OF_BLOCK = rb"(?s:.*?)(?:\*/|\Z)"  # Matches from inside a block comment to its end.


class AppliesTo(Enum):
    """Says which anchors a directive counts for. Every directive counts for an anchor on its file."""

    FILE = auto()  # No others. It is like an import.
    EVERY_SYMBOL = auto()  # It changes what the same code means, or whether it is built.
    NEXT_CODE = auto()  # The symbol that it is in or above. What follows it counts too, so that a move is noticed.
    ITS_SYMBOL = auto()  # The symbol that it is in or above.
    NAMED_SYMBOL = auto()  # The symbol that it names, wherever it stands.


class Directive(Struct, frozen=True):
    start: int
    text: bytes
    applies_to: AppliesTo


DirectiveFinder = Callable[[bytes], Iterable[Directive]]


class DirectivePattern(Struct, frozen=True):
    """Finds directives by a pattern. What its last group matches is what counts; without a group, all of it does."""

    applies_to: AppliesTo
    pattern: bytes

    def __call__(self, text: bytes) -> Iterator[Directive]:
        for found in re.finditer(self.pattern, text, re.M):
            yield Directive(found.start(), b" ".join(found[found.lastindex or 0].split()), self.applies_to)


_SHEBANG = DirectivePattern(AppliesTo.FILE, rb"\A#!(?!\[).*")
_PRECEDES_A_SYMBOL = re.compile(rb"\s*+(?:$|//|/\*|\*|#|--|@)")
_WORD_OR_COMMENT = re.compile(rb"//.*|--[ +a-z].*|/\*%b|\b([A-Za-z_]\w*+)" % REST_OF_BLOCK)
_FOLLOWING_WORDS = 2


class Directives:
    """Holds the directives of one file, and computes the digests that anchors keep."""

    def __init__(self, text: bytes, finders: Iterable[DirectiveFinder]) -> None:
        self._text = text
        found = [*_SHEBANG(text), *(directive for find in finders for directive in find(text))]
        self._found = sorted(found, key=lambda directive: directive.start)
        self._lines = text.split(b"\n") if self._found else []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def of_file(self) -> str:
        """Return a digest of all the directives, which is empty if there are none."""
        return self._digest(self._found, len(self._text))

    def of_symbol(self, name: str, first_line: int, last_line: int, previous_line: int) -> str:
        """Return a digest of the directives that count for a symbol. At `previous_line` another starts or ends."""
        if not self._found:
            return ""
        while first_line - 1 > previous_line and _PRECEDES_A_SYMBOL.match(self._lines[first_line - 2]):
            first_line -= 1
        start, end = self._line_starts[first_line - 1], self._line_starts[last_line]

        def counts(directive: Directive) -> bool:
            if directive.applies_to is AppliesTo.NAMED_SYMBOL:
                return name.strip("()").encode() in re.split(rb'[\s,()"]+', directive.text)
            if directive.applies_to in (AppliesTo.NEXT_CODE, AppliesTo.ITS_SYMBOL):
                return start <= directive.start < end
            return directive.applies_to is AppliesTo.EVERY_SYMBOL

        return self._digest(list(filter(counts, self._found)), end)

    def _digest(self, directives: list[Directive], end: int) -> str:
        unordered = {directive.text for directive in directives if directive.applies_to is AppliesTo.EVERY_SYMBOL}
        parts = sorted(unordered)
        following, following_start = b"", -1
        for directive in directives:
            if directive.applies_to is AppliesTo.NEXT_CODE:
                if directive.start > following_start:  # A run of directives is scanned once.
                    following, following_start = self._following_words(directive.start, end)
                parts.append(directive.text + b" " + following)
            elif directive.applies_to is not AppliesTo.EVERY_SYMBOL:
                parts.append(directive.text)
        return xxh3_64_hexdigest(b"\n".join(parts))[:8] if parts else ""

    def _following_words(self, start: int, end: int) -> tuple[bytes, int]:
        """Return the first words that are not in a comment, and where they start."""
        words = (found for found in _WORD_OR_COMMENT.finditer(self._text, start, end) if found[1])
        first = list(islice(words, _FOLLOWING_WORDS))
        return b" ".join(found[1] for found in first), first[0].start() if first else end
