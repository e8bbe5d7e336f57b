"""One spelling for each string and number."""

import re

from tree_sitter import Node

from satori.extract.digests.tokens import STRING
from satori.extract.digests.walk import Part

MAX_DIGITS = 100  # A longer number is compared as text.

_ESCAPE = rb"\\(?:x(?P<x>%(hex)b{2})|u(?P<u>%(hex)b{4})|%(own)b|(?P<octal>[0-7]{1,3})|(?P<other>.))"
_HEX = rb"[0-9a-fA-F]"
_PYTHON_ESCAPE = re.compile(_ESCAPE % {b"hex": _HEX, b"own": rb"U(?P<long>%b{8})|N\{(?P<name>[\w -]++)\}" % _HEX}, re.S)
_BYTES_ESCAPE = re.compile(rb"\\(?:x(?P<x>%b{2})|(?P<octal>[0-7]{1,3})|(?P<other>.))" % _HEX, re.S)
_SCRIPT_ESCAPE = re.compile(_ESCAPE % {b"hex": _HEX, b"own": rb"u\{(?P<long>%b{1,8})\}" % _HEX}, re.S)
_SCRIPT_LETTERS = {b"\n": b"", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_PYTHON_LETTERS = {**_SCRIPT_LETTERS, b"a": b"\a", b"\\": b"\\", b"'": b"'", b'"': b'"'}
_QUOTE_ESCAPE = re.compile(rb"""\\(['"])|(\\.)""", re.S)
_CONTINUATION = re.compile(rb"\\\n\s*+|(\\.)", re.S)
_MAY_EXPAND = re.compile(rb"""\\[^'"]|\$|#[{@]""")
_HOLES = ("interpolation", "substitution", "template_type", "format_expression")
_STATEMENT_LISTS = frozenset(("module", "block", "expression_statement"))


def _unescaped(body: bytes, escape: re.Pattern[bytes]) -> bytes:
    def value(found: re.Match[bytes]) -> bytes:
        spelled = found[found.lastgroup or 0]
        if found.lastgroup == "other":
            is_script = escape is _SCRIPT_ESCAPE
            return _SCRIPT_LETTERS.get(spelled, spelled) if is_script else _PYTHON_LETTERS.get(spelled, found[0])
        if found.lastgroup == "name":  # Which names are known depends on the version of Python.
            return STRING + spelled.upper() + STRING
        code = int(spelled, 8 if found.lastgroup == "octal" else 16)
        return chr(code).encode(errors="surrogatepass") if code <= 0x10FFFF else found[0]

    return escape.sub(value, body) if b"\\" in body else body


def without_quote_escapes(body: bytes) -> bytes:
    return _QUOTE_ESCAPE.sub(rb"\1\2", body) if b"\\" in body else body


def verbatim(node: Node, outer: str, text: bytes) -> list[Part]:
    """As it is written, but for the code in its holes."""
    parts: list[Part] = []
    done = node.start_byte
    for child in node.children:
        if child.is_named and child.type.endswith(_HOLES):
            parts += (done, child.start_byte, STRING + text[done : child.start_byte]), child
            done = child.end_byte
    return [*parts, (done, node.end_byte, STRING + text[done : node.end_byte])]


def either_quote(node: Node, outer: str, text: bytes) -> list[Part]:
    """For languages in which the two quotes differ only in what they expand."""
    spelled = text[node.start_byte : node.end_byte]
    if spelled[:1] not in (b"'", b'"') or _MAY_EXPAND.search(spelled):
        return verbatim(node, outer, text)
    return [(node.start_byte, node.end_byte, STRING + b'"%b"' % without_quote_escapes(spelled[1:-1]))]


def continued_string(node: Node, outer: str, text: bytes) -> list[Part]:
    """In Rust a backslash takes the line's end and the indentation after it."""
    return [(node.start_byte, node.end_byte, STRING + _CONTINUATION.sub(rb"\1", text[node.start_byte : node.end_byte]))]


def script_string(node: Node, outer: str, text: bytes) -> list[Part]:
    body = text[node.start_byte + 1 : node.end_byte - 1]
    if outer == "jsx_attribute":
        value = body.replace(b"&quot;", b'"').replace(b"&apos;", b"'")
    else:
        value = _unescaped(body, _SCRIPT_ESCAPE)
    return [(node.start_byte, node.end_byte, STRING + value)]


def python_string(node: Node, outer: str, text: bytes) -> list[Part]:
    """The value of a string or of adjacent ones. One that is a whole statement is a docstring: only its words count."""
    strings = [node] if node.type == "string" else [each for each in node.children if not each.is_extra]
    if node.has_error:
        return verbatim(node, outer, text)
    parts: list[Part] = []
    pieces: list[bytes] = []
    done, prefixes = node.start_byte, b""
    for string in strings:
        opening, *inside, _ = string.children
        prefixes += (prefix := text[opening.start_byte : opening.end_byte].lower())
        at = opening.end_byte
        for hole in inside:
            if hole.type == "interpolation":
                pieces.append(_python_value(text[at : hole.start_byte], prefix))
                parts += (done, hole.start_byte, STRING + b"".join(pieces)), hole
                pieces = []
                done = at = hole.end_byte
        pieces.append(_python_value(text[at : string.end_byte - len(prefix.lstrip(b"bfrtu"))], prefix))
    value, kind = b"".join(pieces), bytes(letter for letter in b"bft" if letter in prefixes)
    if outer in _STATEMENT_LISTS and not kind:
        value = b" ".join(value.split())
    return [*parts, (done, node.end_byte, kind + STRING + value)]


def _python_value(body: bytes, prefix: bytes) -> bytes:
    if b"f" in prefix or b"t" in prefix:
        body = body.replace(b"{{", b"{").replace(b"}}", b"}")
    return body if b"r" in prefix else _unescaped(body, _BYTES_ESCAPE if b"b" in prefix else _PYTHON_ESCAPE)


def python_hole(node: Node, outer: str, text: bytes) -> list[Part]:
    """`f"{x = }"` prints its own text."""
    children = node.children
    return verbatim(node, outer, text) if any(each.type == "=" for each in children) else [*children]


def any_case(node: Node, outer: str, text: bytes) -> list[Part]:
    return [(node.start_byte, node.end_byte, text[node.start_byte : node.end_byte].lower())]


def number(node: Node, outer: str, text: bytes) -> list[Part]:
    """By value. Python tells `1.0` from `1`, and JavaScript, whose node is `number`, does not."""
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
