"""Gives each string and number one spelling."""

import re
from collections.abc import Callable

from tree_sitter import Node

from satori.extract.digests.tokens import STRING, without_quote_escapes
from satori.extract.digests.walk import Part

MAX_DIGITS = 100  # A longer number is compared as text.

ESCAPE = rb"\\(?:x(?P<x>%(hex)b{2})|u(?P<u>%(hex)b{4})|%(own)b|(?P<octal>[0-7]{1,3})|(?P<other>.))"
HEX_DIGIT = rb"[0-9a-fA-F]"
ESCAPED_LETTERS = {b"\n": b"", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_MAY_EXPAND = re.compile(rb"""\\[^'"]|\$|#[{@]""")
_HOLES = ("interpolation", "substitution", "template_type", "format_expression")


def unescaped(body: bytes, escape: re.Pattern[bytes], of_character: Callable[[bytes], bytes]) -> bytes:
    """Replace each escape with its value. `of_character` gives that of one which is not a number or a name."""

    def value(found: re.Match[bytes]) -> bytes:
        spelled = found[found.lastgroup or 0]
        if found.lastgroup == "other":
            return of_character(spelled)
        if found.lastgroup == "name":  # Which names are known depends on the version of Python.
            return STRING + spelled.upper() + STRING
        code = int(spelled, 8 if found.lastgroup == "octal" else 16)
        return chr(code).encode(errors="surrogatepass") if code <= 0x10FFFF else found[0]

    return escape.sub(value, body) if b"\\" in body else body


def verbatim(node: Node, outer: str, text: bytes) -> list[Part]:
    """Keep a literal as it is written, except for the code that it interpolates."""
    parts: list[Part] = []
    done = node.start_byte
    for child in node.children:
        if child.is_named and child.type.endswith(_HOLES):
            parts += (done, child.start_byte, STRING + text[done : child.start_byte]), child
            done = child.end_byte
    return [*parts, (done, node.end_byte, STRING + text[done : node.end_byte])]


def either_quote(node: Node, outer: str, text: bytes) -> list[Part]:
    """Spell a string with double quotes, in a language whose two quotes differ only in what they expand."""
    spelled = text[node.start_byte : node.end_byte]
    if spelled[:1] not in (b"'", b'"') or _MAY_EXPAND.search(spelled):
        return verbatim(node, outer, text)
    return [(node.start_byte, node.end_byte, STRING + b'"%b"' % without_quote_escapes(spelled[1:-1]))]


def any_case(node: Node, outer: str, text: bytes) -> list[Part]:
    return [(node.start_byte, node.end_byte, text[node.start_byte : node.end_byte].lower())]


def number(node: Node, outer: str, text: bytes) -> list[Part]:
    """Spell a number by its value. `1.0` differs from `1` unless the node is `number`, as it is in JavaScript."""
    spelled = text[node.start_byte : node.end_byte].lower().replace(b"_", b"")
    digits = spelled.rstrip(b"jn")
    suffix = spelled[len(digits) :]
    try:
        if len(digits) > MAX_DIGITS:
            pass
        elif suffix != b"j" and (digits.isdigit() or digits[1:2] in (b"x", b"o", b"b")):
            digits = b"%d" % int(digits, 0)
        else:
            digits = b"%.17g" % float(digits) + (b"" if node.type == "number" else b"f")
    except ValueError:  # An old octal, such as `017`.
        pass
    return [(node.start_byte, node.end_byte, digits + suffix)]
