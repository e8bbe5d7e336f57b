"""Tells code from comments and strings, by their delimiters alone."""

import re
from bisect import bisect_right

# Every pattern matches whether or not its closing delimiter comes, so no text is scanned twice.
DOUBLE_QUOTED = rb'"(?:[^"\\\n]++|\\.)*+"?'
SINGLE_QUOTED = rb"'(?:[^'\\\n]++|\\.)*+'?"
TRIPLE_QUOTED = rb'""".*?(?:"""|\Z)'
SLASH_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
CHARACTER = rb"'\\?.'"  # A lone quote may start a lifetime.
_OTHERWISE = (SLASH_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER)
_MAX_FIELD_BYTES = 200


class Prose:
    def __init__(self, text: bytes, patterns: tuple[bytes, ...]) -> None:
        pattern = re.compile(b"|".join(patterns or _OTHERWISE), re.DOTALL)
        self._text, self._spans = text, [match.span() for match in pattern.finditer(text)]

    def holds(self, start: int, end: int, may_be_quoted: bool) -> bool:
        """Tell whether a span is in a comment or a string.

        What a string interpolates counts as code. So does a name that `may_be_quoted`, if the string has nothing else.
        """
        at = bisect_right(self._spans, (start, 0)) - 1
        if at < 0 or self._spans[at][1] <= start:
            return False
        first, last = self._spans[at]
        if self._text[first] in b"#/":
            return True
        if may_be_quoted and (first + 1, last - 1) == (start, end):
            return False
        before = self._text[max(first, start - _MAX_FIELD_BYTES) : start]
        return before.rfind(b"{") <= before.rfind(b"}")
