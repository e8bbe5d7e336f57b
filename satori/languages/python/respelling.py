"""Spells Python's newest syntax as the grammar knows it, at the same offsets."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_LAZY = re.compile(rb"(?:^|[;:])[ \t]*+(lazy[ \t]++(import|from))\b", re.MULTILINE)
_TYPE_PARAMETERS = re.compile(
    rb"^[ \t]*+(?:class|type|(?:async[ \t]++)?def)[ \t]++[\w\x80-\xff]++[ \t]*+\[", re.MULTILINE
)
_DICT_UNPACKING = re.compile(rb"\{(?:\s|#.*+)*+\*\*")
_FILLED_WITH_EQUALS = re.compile(rb":=(?=[<>^])")  # In a format, as in `f"{title:=^40}"`.
_CASE = re.compile(rb"^[ \t]*+case\b.*+", re.MULTILINE)
_TOKEN = re.compile(rb"""#.*+|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[][(){},=]|\bfor\b""")
_MAX_SCANNED = 4000  # Bytes within one pair of brackets.


def respell(text: bytes, root: Node) -> bytes:
    if not root.has_error:
        return text
    spelled = bytearray(_FILLED_WITH_EQUALS.sub(b": ", text))
    for lazy in _LAZY.finditer(text):
        spelled[lazy.start(1) : lazy.end(1)] = lazy[2].ljust(len(lazy[1]))
    for case in _CASE.finditer(text):  # A number in a pattern may have a plus sign.
        spelled[case.start() : case.end()] = re.sub(rb"\+(?=\d)", b"-", spelled[case.start() : case.end()])
    for opening in _TYPE_PARAMETERS.finditer(text):
        for start, end in _defaults(text, opening.end()):
            spelled[start:end] = re.sub(rb"[^\r\n]", b" ", text[start:end])
    for opening in _DICT_UNPACKING.finditer(text):
        following = (token[0] for token in _outermost(text, opening.end()))
        if next(following, b"") == b"for":
            spelled[opening.end() - 2 : opening.end()] = b"0:"
    return bytes(spelled)


def _defaults(text: bytes, start: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each `= default` in a list of type parameters."""
    equals = None
    for token in _outermost(text, start):
        if token[0] == b"=":
            equals = equals or token.start()
        elif equals:
            yield equals, token.start()
            equals = None


def _outermost(text: bytes, start: int) -> Iterator[re.Match[bytes]]:
    """Yield each `,`, `=` and `for` that is directly within the brackets around a place, and then the closing one."""
    depth = 0
    for token in _TOKEN.finditer(text, start, start + _MAX_SCANNED):
        if token[0] in b"([{":
            depth += 1
        elif token[0] in b")]}":
            depth -= 1
            if depth < 0:
                yield token
                return
        elif depth == 0 and token[0] in (b",", b"=", b"for"):
            yield token
