"""Reads a file's scopes and references, with its outline or long after it.

A sketch keeps what the outline has found out for the reader, so that reading later repeats at most the parse.
"""

import functools

import msgspec
from msgspec.structs import replace

from satori.extract.facts import Layout
from satori.extract.parsing import Parsed, parse, query_text
from satori.extract.reader import Mark, Reader
from satori.extract.rules import Rules
from satori.extract.unread import error_spans
from satori.extract.uses import Insertion, Uses, with_insertions


class Sketch(msgspec.Struct, array_like=True):
    layout: Layout
    insertions: list[Insertion]  # Those that the parsed text has. Every offset counts them.
    left_out: list[Insertion]
    marks: list[Mark]

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    def reader(self, kind: type[Reader], whole: bytes) -> Reader:
        """Return a reader of the text, which has the insertions."""
        reader = kind(whole, self.layout)
        reader.note_insertions(self.insertions)
        for at, made in self.left_out:
            reader.note_unexpanded(at, made)
        reader.take_marks(self.marks)
        return reader


def read_uses(reader: Reader, parsed: Parsed) -> Uses:
    if not reader.relies_on_grammar:
        return reader.read([], parsed.has_errors)
    reader.unread += error_spans(parsed.root)
    return reader.read(parsed.anchors, parsed.has_errors)


def read_later(text: bytes, encoded: bytes, rules: Rules | None) -> Uses:
    """Read the uses of a file that was sketched. Without rules or a grammar, each of its names counts as unread."""
    sketch = msgspec.msgpack.decode(encoded, type=Sketch)
    whole = with_insertions(text, sketch.insertions)
    if rules and rules.reader:
        if not rules.reader.relies_on_grammar:
            return sketch.reader(rules.reader, whole).read([], False)
        if parsed := parse(whole, _for_uses(rules)):
            return read_uses(sketch.reader(rules.reader, whole), parsed)
    return sketch.reader(Reader, whole).all_unread()


@functools.cache
def for_outline(rules: Rules) -> Rules:
    """Return the rules without the reader and the queries that only a later reading needs."""
    if rules.reader is None or not rules.reader.relies_on_grammar:
        return rules
    return replace(rules, queries=_queries_with(rules, "@name", "@attribute", "@nested"), reader=None)


@functools.cache
def _for_uses(rules: Rules) -> Rules:
    """Return the rules without the queries that only find definitions."""
    return replace(rules, queries=_queries_with(rules, "@use.", "@nested"), root_query="")


def _queries_with(rules: Rules, *captures: str) -> tuple[str, ...]:
    return tuple(name for name in rules.queries if any(capture in query_text(name) for capture in captures))
