"""Lexers for text in which lines mean something: YAML, prose, and code that nests by indentation."""

import re
from collections.abc import Iterator

from satori.extract.digests.tokens import DEPTH, STRING, Lexer, Token

_LINE = re.compile(rb"^([ \t]*+)(\S[^\n]*+)", re.M)

_FENCE = re.compile(rb"`{3,}+(?!.*`)|~{3,}+")
_QUOTE_MARKS = re.compile(rb"(?:>[ \t]*+)*+")
_RULE = re.compile(rb"[-=*_~:| \t]++")  # Also an underline, and the line below a table's head.
_MARKER = re.compile(rb"\A(?:([-*+])|#++)(?=\s)")
_ESCAPE = re.compile(rb"\\(?=[^\w\s])|\\(?=_)")
_EMPHASIS = re.compile(rb"(?<![^\W_])[*_]++(?=\S)|(?<=[^\s*_])[*_]++(?![^\W_])")

_YAML = re.compile(
    rb"""(?P<comment>(?<!\S)\#[^\n]*+)
    |(?<![^\s\[{,:])(?:"(?P<double>(?:[^"\\]++|\\.)*+)"|'(?P<single>(?:[^']++|'')*+)')
    |(?P<block>(?<!\S)[|>][-+\d]{0,2}+)(?=[ \t]*+(?:\#[^\n]*+)?\n)
    |(?P<trailing>,(?=\s*+[\]}]))
    |[\[\]{},:]|[^\s\[\]{},:]++""",
    re.S | re.X,
)
_ENTRY = re.compile(rb"""-(?=\s)|(?:"[^"\n]*+"|'[^'\n]*+'|[^\s\[{"'](?:[^\n:#]++|:(?=\S)|(?<=\S)#)*+)[ \t]*+:(?=\s)""")
_FOLD = re.compile(rb"(?<![ \t])[ \t]*+\n\s*+")


def _depth(columns: list[int], column: int) -> bytes:
    """`columns` are those of the levels that are open."""
    while columns and columns[-1] >= column:
        columns.pop()
    columns.append(column)
    return DEPTH + b"%d" % len(columns)


def indented(lexer: Lexer, text: bytes, start: int, end: int) -> Iterator[Token]:
    columns: list[int] = []
    done, brackets = start, 0
    for token in lexer(text, start, end):
        line_start = text.rfind(b"\n", done, token[0]) + 1
        if not brackets and (line_start or not columns):
            yield token[0], token[0], _depth(columns, len(text[line_start : token[0]].expandtabs()))
        brackets = max(0, brackets + (token[2] in (b"(", b"[", b"{")) - (token[2] in (b")", b"]", b"}")))
        done = token[1]
        yield token


def prose(text: bytes, start: int, end: int) -> Iterator[Token]:
    """Words, however they are wrapped. Fenced code keeps its lines and their nesting."""
    fence, quoted = b"", 0
    columns: list[int] = []
    for line in _LINE.finditer(text, start, end):
        at, content = line.start(), line[2].rstrip()
        if fence and content.startswith(fence) and not content.strip(fence[:1]):
            fence, words = b"", [b"```"]
        elif fence:
            words = [_depth(columns, len(line[1].expandtabs())), content]
        elif opening := _FENCE.match(content):
            fence, columns, words = opening[0], [], [b"```", *content[opening.end() :].split()]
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


def yaml(text: bytes, start: int, end: int) -> Iterator[Token]:
    """Each key and list item has its depth. Lines that only continue a value have none."""
    columns: list[int] = []
    done, line_start, brackets, previous = start, start, 0, b""
    while found := _YAML.search(text, done, end):
        at, kind, word = found.start(), found.lastgroup, found[0]
        newline = text.rfind(b"\n", done, at)
        line_start, done = max(line_start, newline + 1), found.end()
        if kind in ("comment", "trailing"):
            continue
        is_entry = not brackets and (newline >= 0 or previous in (b"", b"-")) and _ENTRY.match(text, at, end)
        if is_entry:
            # A list may stand in its key's column or to the right of it.
            yield at, at, _depth(columns, 2 * (at - line_start) + (word == b"-"))
        if word in (b"]", b"}"):
            brackets -= bool(brackets)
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
    """The lines that are right of `column`, without their common indentation, and where they end."""
    lines: list[bytes] = []
    for line in _LINE.finditer(text, start, end):
        if len(line[1]) <= column:
            break
        column = column if lines else len(line[1]) - 1
        lines += [b""] * (text.count(b"\n", start, line.start()) - 1)
        lines.append(line[0][column + 1 :].rstrip())
        start = line.end()
    return b"\n".join(lines), start
