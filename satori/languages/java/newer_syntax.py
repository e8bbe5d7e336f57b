"""Respells what the grammar does not know of Java 21 to 26. The reader still sees the text as it is written."""

import re

from tree_sitter import Node

from satori.languages.c.directives import blank

_COMMENT_OR_LITERAL = re.compile(
    rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | \"{3}(?:[^\\]|\\.)*?(?:\"{3}|\Z) | "(?:[^"\\\n]|\\.)*+"?
    | '(?:[^'\\\n]|\\.){1,8}'""",
    re.DOTALL | re.VERBOSE,
)
_MODULE_IMPORT = re.compile(rb"\bimport\s++(module)\s++(?=\w)")
_LATE_CONSTRUCTOR_CALL = re.compile(rb"[;}]\s*+(?:[\w.]+\.\s*+)?(this|super)\s*+\(")
_ANNOTATED_VARARGS = re.compile(rb"@[\w.]+?\s++(\.\.\.)")
_PATTERN_START = re.compile(rb"\b(?:case|instanceof)\s++(?=[\w@])")
_PATTERN_TOKEN = re.compile(rb"\s*+(@[\w.]++|->|[\w$\x80-\xff.]++|[<>(),?\[\]])")
_OPENS_RECORD = re.compile(rb"\s*+(?:<[^;(){}]*>\s*+)?\(")


def respell(text: bytes, root: Node) -> bytes:
    if not root.has_error:
        return text
    code = _COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]), text)
    spelled = bytearray(text)
    for found in _MODULE_IMPORT.finditer(code):
        _hide(spelled, *found.span(1))
    for found in _LATE_CONSTRUCTOR_CALL.finditer(code):
        spelled[found.start(1)] = ord("$")  # That makes it a call of a method, which may follow other statements.
    for found in _ANNOTATED_VARARGS.finditer(code):
        spelled[found.start(1) : found.end(1)] = b"[ ]"
    for found in _PATTERN_START.finditer(code):
        _respell_patterns(code, found.end(), found[0].startswith(b"case"), spelled)
    return bytes(spelled)


def _respell_patterns(code: bytes, start: int, is_label: bool, spelled: bytearray) -> None:
    """Make a record's qualified name one word, and hide modifiers and all but the last of a label's patterns."""
    at, depth = start, 0
    while token := _PATTERN_TOKEN.match(code, at):
        word, at = token[1], token.end()
        depth += (word in (b"(", b"<")) - (word in (b")", b">"))
        if depth < 0 or (depth == 0 and (word in (b"->", b"when", b"?") or (word == b"," and not is_label))):
            return
        if word == b"final" or word.startswith(b"@"):
            _hide(spelled, *token.span(1))
        elif b"." in word and _OPENS_RECORD.match(code, at):
            spelled[token.start(1) : at] = word.replace(b".", b"$")
        elif word == b"," and depth == 0 and code[start : token.start(1)].endswith((b" _", b")")):
            _hide(spelled, start, at)  # Patterns that share a label declare no variables.
            start = at


def _hide(spelled: bytearray, start: int, end: int) -> None:
    spelled[start:end] = blank(bytes(spelled[start:end]))
