"""Reads the single-file components of Vue and Svelte: where their scripts are, and what their markup uses."""

import re
from collections.abc import Iterator

from satori.extract.expressions import Expression, Member
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.javascript.members import Members

# The last group that matches is an expression within the markup.
VUE_CODE = re.compile(rb"""\{\{((?:[^{}]|\{[^{}]*+\})*+)\}\}|\s(?:[@:]|v-)[\w.:\[\]-]*+=(?:"([^"]*+)"|'([^']*+)')""")
SVELTE_CODE = re.compile(rb"\{((?:[^{}]|\{[^{}]*+\})*+)\}")

# An attribute's value may hold `>`, as in `generic="T extends Box<U>"`. A comment that never ends takes the rest.
_OPENING = re.compile(rb"""<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])((?:"[^"]*+"|'[^']*+'|[^"'<>]++){0,64}+)>""", re.S)
_NOT_CODE = re.compile(rb"""\btype\s*=\s*["']?(?!module|(?:text|application)/(?:java|type)script)\w""")
_BLOCK_KEYWORD = re.compile(rb"\s*+[#:/@](?:else if|\w++)\s?")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
# Strings are matched so that their words are passed over.
_NAMES = re.compile(rb"""'[^'\n]*+'|"[^"\n]*+"|(?<![\w$.])([A-Za-z_$][\w$]*+(?:\??\.[\w$]++){0,6})\s*+([(:]?)""")


class Markup:
    """Records the functions that a component's markup calls, or hands to an event."""

    def __init__(self, reader: Reader, members: Members, code: re.Pattern[bytes]) -> None:
        self.reader = reader
        self.members = members
        self.code = code

    def finish(self) -> None:
        markup = _markup_alone(self.reader.source)
        for written in self.code.finditer(markup):
            for found in _NAMES.finditer(markup, *written.span(written.lastindex or 0)):
                path, follower = found.groups()
                if path and follower != b":":
                    self._use(path.decode().replace("?", "").split("."), found.end(1), is_called=bool(follower))

    def _use(self, names: list[str], end: int, is_called: bool) -> None:
        expression: Expression = names[0]
        if names[0] not in self.reader.scopes[0].names:
            if self.members.component is None:
                return
            expression = Member(self.members.component, names[0])
        for name in names[1:]:
            expression = Member(expression, name)
        kind = Use.CALL if is_called else Use.PASS
        self.reader.rows.append((names[-1], kind, end, (0, end - 1, expression, () if is_called else None)))


def vue_expressions(source: bytes) -> Iterator[tuple[int, int]]:
    """Yield the span of each expression in a Vue template."""
    return (found.span(found.lastindex or 0) for found in VUE_CODE.finditer(_markup_alone(source)))


def svelte_expressions(source: bytes) -> Iterator[tuple[int, int]]:
    """Yield the span of each expression in Svelte's markup, without a block's keyword."""
    for found in SVELTE_CODE.finditer(_markup_alone(source)):
        keyword = _BLOCK_KEYWORD.match(source, *found.span(1))
        yield keyword.end() if keyword else found.start(1), found.end(1)


def _blocks(source: bytes) -> Iterator[tuple[bool, int, int]]:
    """Yield whether it is code, its start and its end, for each comment and the inside of each script and style."""
    at = 0
    while found := _OPENING.search(source, at):
        at = found.end()
        if found[1] is None:
            yield False, found.start(), at
        elif not found[2].endswith(b"/"):
            start = at
            end = source.find(b"</" + found[1], start)
            at = len(source) if end < 0 else end
            yield found[1] == b"script" and not _NOT_CODE.search(found[2]), start, at


def scripts_alone(source: bytes) -> bytes:
    """Blank out all but the scripts, so that every offset and line stays the same."""
    kept = bytearray(source.translate(_BLANK))
    for is_code, start, end in _blocks(source):
        if is_code:
            kept[start:end] = source[start:end]
    return bytes(kept)


def _markup_alone(source: bytes) -> bytes:
    kept = bytearray(source)
    for _, start, end in _blocks(source):
        kept[start:end] = source[start:end].translate(_BLANK)
    return bytes(kept)
