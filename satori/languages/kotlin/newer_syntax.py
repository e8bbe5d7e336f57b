"""Respells, for the outline, what the grammar does not know of Kotlin 1.9 to 2.3."""

from tree_sitter import Node

from satori.extract.facts import Layout
from satori.languages.c.directives import blank
from satori.languages.kotlin.reading.reader import KotlinReader


def respell(text: bytes, root: Node) -> bytes:
    """Hide guards, contexts and extra dollars, and spell `..<` as `..` and a backing field as a getter."""
    if not root.has_error:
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
