"""Reads YAML as the tokens that a digest counts."""

import re
from collections.abc import Iterator

from satori.extract.digests.lexers import INDENTED_LINE, depth_mark
from satori.extract.digests.tokens import STRING, Token

_TOKEN = re.compile(
    rb"""(?P<comment>(?<!\S)\#[^\n]*+)
    |(?<![^\s\[{,:])(?:"(?P<double>(?:[^"\\]++|\\.)*+)"|'(?P<single>(?:[^']++|'')*+)')
    |(?P<block>(?<!\S)[|>][-+\d]{0,2}+)(?=[ \t]*+(?:\#[^\n]*+)?\n)
    |(?P<trailing>,(?=\s*+[\]}]))
    |[\[\]{},:]|[^\s\[\]{},:]++""",
    re.S | re.X,
)
_ENTRY = re.compile(rb"""-(?=\s)|(?:"[^"\n]*+"|'[^'\n]*+'|[^\s\[{"'](?:[^\n:#]++|:(?=\S)|(?<=\S)#)*+)[ \t]*+:(?=\s)""")
_FOLD = re.compile(rb"(?<![ \t])[ \t]*+\n\s*+")


def lex(text: bytes, start: int, end: int) -> Iterator[Token]:
    """Yield the tokens, with a depth for each key and list item. Lines that only continue a value have none."""
    columns: list[int] = []
    done = line_start = start
    brackets = 0
    previous = b""
    while found := _TOKEN.search(text, done, end):
        at, kind, word = found.start(), found.lastgroup, found[0]
        newline = text.rfind(b"\n", done, at)
        line_start = max(line_start, newline + 1)
        done = found.end()
        if kind in ("comment", "trailing"):
            continue
        is_entry = not brackets and (newline >= 0 or previous in (b"", b"-")) and _ENTRY.match(text, at, end)
        if is_entry:
            # A list may stand in its key's column or to the right of it.
            yield at, at, depth_mark(columns, 2 * (at - line_start) + (word == b"-"))
        if word in (b"]", b"}"):
            brackets = max(0, brackets - 1)
        elif not (is_entry or brackets or previous in (b"", b":", b"-", b"---") or previous[0] in b"!&"):
            # Within a plain value, quotes and brackets are only characters.
            word, done = (word[:1], at + 1) if kind else (word, done)
        elif word in (b"[", b"{"):
            brackets += 1
        elif kind == "double":
            word = STRING + _FOLD.sub(b" ", found[kind]).replace(b'\\"', b'"')
        elif kind == "single":
            word = STRING + _FOLD.sub(b" ", found[kind]).replace(b"''", b"'").replace(b"\\", b"\\\\")
        elif kind == "block":
            body, done = _block(text, text.index(b"\n", done), end, columns[-1] // 2 if columns else -1)
            word += STRING + (b" ".join(body.split()) if word.startswith(b">") else body)
        previous = word
        yield at, done, word


def _block(text: bytes, start: int, end: int, column: int) -> tuple[bytes, int]:
    """Return the lines that are right of `column`, without their common indentation, and where they end."""
    lines: list[bytes] = []
    for line in INDENTED_LINE.finditer(text, start, end):
        if len(line[1]) <= column:
            break
        column = column if lines else len(line[1]) - 1
        lines += [b""] * (text.count(b"\n", start, line.start()) - 1)
        lines.append(line[0][column + 1 :].rstrip())
        start = line.end()
    return b"\n".join(lines), start
