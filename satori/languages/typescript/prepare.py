"""Ends the member before a generic call signature, which the grammar otherwise takes for that one's type arguments."""

import re

# A line that ends a type, any comments, and an indented line that starts with `<T`.
_UNENDED = re.compile(rb"[\w>\])][ \t\r]*+\n(?:[ \t]*+(?://|/?\*)[^\n]*+\n|[ \t\r]*+\n){0,40}+([ \t])[ \t]*+<[A-Z]")
_INDENTED_BRACKET = re.compile(rb"\n[ \t]++<[A-Z]")


def prepare(source: bytes) -> bytes:
    if not _INDENTED_BRACKET.search(source):
        return source
    prepared = bytearray(source)
    for found in _UNENDED.finditer(source):
        start = source.rfind(b"\n", 0, found.start()) + 1
        line = source[start : found.start() + 1].strip()
        if not line.endswith((b"=>", b"return")) and not line.startswith((b"//", b"*", b"/*")):
            prepared[found.start(1)] = ord(";")
    return bytes(prepared)
