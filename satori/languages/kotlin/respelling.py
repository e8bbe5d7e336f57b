"""Respells, for the outline, what the grammar misreads: some class headers, and what Kotlin 1.9 to 2.3 added."""

import re

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.c.directives import blank
from satori.languages.kotlin.reading.reader import KotlinReader

_HEADER_WORD = re.compile(rb"constructor\s*+\(|by\s")


def respell(text: bytes, root: Node) -> bytes:
    """Hide what the reader has marked and extra dollars, and spell `..<` as `..` and a backing field as a getter."""
    if not root.has_error and not _may_misread_header(text, root):
        return text
    reader = KotlinReader(text, Layout({}, [], []))
    reader.read_scopes()
    spelled = bytearray(text)
    for start, end, replacement in reader.respellings:
        spelled[start:end] = blank(text[start:end])
        spelled[start : start + len(replacement)] = replacement
    open_ends = (at + 2 for word, at in zip(reader.words, reader.starts, strict=True) if word == "..<")
    for at in (*reader.tokens.dollars, *open_ends):
        spelled[at] = ord(" ")
    return bytes(spelled)


def _may_misread_header(text: bytes, root: Node) -> bool:
    """Tell whether a class may have lost its constructor or its body, which need not cause an error."""
    for found in _HEADER_WORD.finditer(text):
        word = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if word is None or word.parent is None:
            continue
        is_stray = word.text == b"constructor" and word.parent.type != "primary_constructor"
        if is_stray or word.parent.type == "explicit_delegation":
            return True
    return False
