"""Tells code from comments and strings, by their delimiters alone."""

import re
from bisect import bisect_right

# Every pattern matches whether or not its closing delimiter comes, so no text is scanned twice.
DOUBLE_QUOTED = rb'"(?:[^"\\\n]++|\\.)*+"?'
SINGLE_QUOTED = rb"'(?:[^'\\\n]++|\\.)*+'?"
TRIPLE_QUOTED = rb'""".*?(?:"""|\Z)'
SLASH_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
CHARACTER = rb"'\\?.'"  # A lone quote may start a lifetime.
_DEFAULT_PATTERNS = (SLASH_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER)
_MAX_INTERPOLATION_BYTES = 200


class CommentsAndStrings:
    """Knows where the comments and strings of one text are."""

    def __init__(self, text: bytes, patterns: tuple[bytes, ...]) -> None:
        pattern = re.compile(b"|".join(patterns or _DEFAULT_PATTERNS), re.DOTALL)
        self._text = text
        self._spans = [match.span() for match in pattern.finditer(text)]

    def cover(self, start: int, end: int, may_be_quoted: bool) -> bool:
        """Tell whether a span is in a comment or a string.

        What a string interpolates counts as code. So does a name that `may_be_quoted`, if the string has nothing else.
        """
        nearest = bisect_right(self._spans, (start, 0)) - 1
        if nearest < 0:
            return False
        opening, closing = self._spans[nearest]
        if closing <= start:
            return False
        if self._text[opening] in b"#/":  # It is a comment.
            return True
        if may_be_quoted and start == opening + 1 and end == closing - 1:
            return False
        before = self._text[max(opening, start - _MAX_INTERPOLATION_BYTES) : start]
        is_interpolated = before.rfind(b"{") > before.rfind(b"}")
        return not is_interpolated
