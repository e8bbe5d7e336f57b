"""Reduces C and C++ to what their grammars read without a preprocessor. Every offset and line is kept."""

import functools
import re

from satori.languages.c.directives import blank, read_directives
from satori.languages.c.macros import hide_macros

# What is left of a comment or a body. The first line end is no part of it, since that may close a directive.
BLANKED_LINES = re.compile(rb"\n(?<!\\\n)([ \n]{100,})[ \n]")

_COMMENT_OR_LITERAL = re.compile(
    rb"""//(?:[^\n\\]++|\\\r?\n?)*+
    | /\*.*?(?:\*/|\Z)
    | R"([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)
    | "(?:[^"\\\n]++|\\\r?.)*+"?
    | '(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,10}'  # Not the separators of 1'000'000.
    """,
    re.DOTALL | re.VERBOSE,
)
# Valid C++ that the grammar rejects: `f(Options o = {})`, `return typename T::value()`.
_EMPTY_DEFAULT = re.compile(rb"\{\}(?<== \{\})(?=\s*+[,)])")
_INNER_TYPENAME = re.compile(rb"typename(?:(?<=\(typename)|(?<=[=,n] typename))(?= \w++::)")
# Outside its class, `Part::~Part() = default;` reads as an assignment.
_DEFAULTED = re.compile(rb"(::~?\w++\([^(){};]*+\)(?: \w++)?\s*+)= default;")
_TWO_NAMES = re.compile(rb"(\n[A-Z][A-Z0-9_]++ ?\(\w++)(, *+)(?=\w++\)\s*+\{)")
_DEFINE_HEAD = re.compile(rb"[ \t]*+#[ \t]*+define[ \t]++\w++")


def prepare(source: bytes) -> bytes:
    """Return the text for the parser, without comments, most directives and decorating macros."""
    return _split(source)[0]


def prepare_c(source: bytes) -> bytes:
    """Prepare C, whose grammar reads `TEST(Suite, name) {` only with one name. So `$` joins the two."""
    return _TWO_NAMES.sub(lambda head: head[1] + b"$" * len(head[2]), b"\n" + prepare(source))[1:]


def stray_defines(source: bytes) -> bytes:
    """Return a text with only the `#define`s that stand within declarations, which are parsed apart."""
    return _split(source)[1]


@functools.lru_cache(maxsize=1)
def without_prose(source: bytes) -> bytes:
    """Blank the comments, and empty the literals."""
    return _COMMENT_OR_LITERAL.sub(_emptied, source)


@functools.lru_cache(maxsize=1)
def _split(source: bytes) -> tuple[bytes, bytes]:
    text = without_prose(source)
    directives = read_directives(text)
    plain = _DEFAULTED.sub(rb"\1{        }", text.replace(b"\\", b" "))
    code = bytearray(_INNER_TYPENAME.sub(b" " * 8, _EMPTY_DEFAULT.sub(b"0 ", plain)))
    for start, end in directives.hidden:
        code[start:end] = blank(text[start:end])
    hide_macros(code)
    for start, end in directives.defines:
        code[start:end] = _bare_define(text[start:end])
    strays = bytearray()
    for start, end in directives.stray_defines:
        strays += blank(text[len(strays) : start]) + _bare_define(text[start:end]) + b"\n"
    return bytes(code), bytes(strays)


def _emptied(match: re.Match[bytes]) -> bytes:
    text = match[0]
    if text.startswith(b"/"):
        # A comment over several lines does not end the directive that it is in.
        return _continued(text)
    if text.startswith(b"'"):
        return b"'0'" + blank(text[3:])
    return b'""' + _continued(text[2:]) if b"\n" not in text[:2] and len(text) > 1 else blank(text)


def _continued(text: bytes) -> bytes:
    """Blank text, and end its lines with backslashes."""
    return blank(text).replace(b" \n", b"\\\n")


def _bare_define(text: bytes) -> bytes:
    """Reduce a `#define` to the macro's name, and a filler that ends where its value does."""
    head = _DEFINE_HEAD.match(text)
    if head is None:
        return blank(text)
    if b"\n" not in text and (width := len(text) - head.end()) > 1:
        return head[0] + b"0".rjust(width)
    # The grammar lets a continued line that is blank swallow the next one.
    end = len(text.rstrip()) if b"\n" in text[len(text.rstrip()) :] else len(text)
    value = _continued(text[head.end() : end])
    return head[0] + (value[:-1] + b"0" if len(value) > 1 and value.endswith(b" ") else value) + blank(text[end:])
