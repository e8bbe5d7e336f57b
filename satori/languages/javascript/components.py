"""Finds the script blocks of a single-file component, as Vue and Svelte write them."""

import re
from collections.abc import Iterator

# An attribute's value may hold `>`, as in `generic="T extends Box<U>"`. A comment that never ends takes the rest.
_OPENING = re.compile(rb"""<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])((?:"[^"]*+"|'[^']*+'|[^"'<>]++){0,64}+)>""", re.S)
_NOT_CODE = re.compile(rb"""\btype\s*=\s*["']?(?!module|(?:text|application)/(?:java|type)script)\w""")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blocks(source: bytes) -> Iterator[tuple[bool, int, int]]:
    """Yield whether it is code, its start and its end, for each comment and the inside of each script and style."""
    at = 0
    while found := _OPENING.search(source, at):
        at = found.end()
        if found[1] is None:
            yield False, found.start(), at
        elif not found[2].endswith(b"/"):
            start, end = at, source.find(b"</" + found[1], at)
            at = len(source) if end < 0 else end
            yield found[1] == b"script" and not _NOT_CODE.search(found[2]), start, at


def scripts_alone(source: bytes) -> bytes:
    kept = bytearray(source.translate(_BLANK))
    for is_code, start, end in blocks(source):
        if is_code:
            kept[start:end] = source[start:end]
    return bytes(kept)


def markup_alone(source: bytes) -> bytes:
    kept = bytearray(source)
    for _, start, end in blocks(source):
        kept[start:end] = source[start:end].translate(_BLANK)
    return bytes(kept)
