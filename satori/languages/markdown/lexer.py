"""Reads Markdown and other prose as the tokens that a digest counts."""

import re
from collections.abc import Iterator

from satori.extract.digests.lexers import INDENTED_LINE, depth_mark
from satori.extract.digests.tokens import Token

_FENCE = re.compile(rb"`{3,}+(?!.*`)|~{3,}+")
_QUOTE_MARKS = re.compile(rb"(?:>[ \t]*+)*+")
_RULE = re.compile(rb"[-=*_~:| \t]++")  # Also an underline, and the line below a table's head.
_MARKER = re.compile(rb"\A(?:([-*+])|#++)(?=\s)")
_ESCAPE = re.compile(rb"\\(?=[^\w\s])|\\(?=_)")
_EMPHASIS = re.compile(rb"(?<![^\W_])[*_]++(?=\S)|(?<=[^\s*_])[*_]++(?![^\W_])")


def lex(text: bytes, start: int, end: int) -> Iterator[Token]:
    """Yield the words, however they are wrapped. Fenced code keeps its lines and their nesting."""
    fence = b""
    quoted = 0  # How deep in block quotes the last line was.
    columns: list[int] = []
    for line in INDENTED_LINE.finditer(text, start, end):
        at, content = line.start(), line[2].rstrip()
        if fence and content.startswith(fence) and not content.strip(fence[:1]):
            fence = b""
            words = [b"```"]
        elif fence:
            words = [depth_mark(columns, len(line[1].expandtabs())), content]
        elif opening := _FENCE.match(content):
            fence = opening[0]
            columns = []
            words = [b"```", *content[opening.end() :].split()]
        else:
            bare = _QUOTE_MARKS.sub(b"", content, count=1)
            was_quoted, quoted = quoted, content.count(b">", 0, len(content) - len(bare))
            words = [b">"] * (quoted - was_quoted) + _words(bare)
        for word in words:
            yield at, line.end(), word


def _words(line: bytes) -> list[bytes]:
    if _RULE.fullmatch(line):
        return []
    line = _MARKER.sub(lambda found: b"-" if found[1] else b"", line)
    parts = line.split(b"`")
    parts[::2] = (_EMPHASIS.sub(lambda found: b"*" * len(found[0]), _ESCAPE.sub(b"", part)) for part in parts[::2])
    return b"`".join(parts).replace(b"|", b" | ").split()
