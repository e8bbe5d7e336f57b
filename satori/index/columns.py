"""Lays out a file's chunks and symbols as the buffers of their tables' columns.

A worker does this, so that the one thread that writes an index only joins bytes.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import astuple

from satori.extract.facts import KINDS, NO_SYMBOL, Chunk, Facts, Symbol
from satori.store.keys import name_key, title_key

_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}


class Columns(Struct, array_like=True, gc=False):
    """Holds the buffers in the order of `CHUNKS` and `SYMBOLS`. A column of text has two: the sizes, and the bytes."""

    chunks: list[bytes] = []
    symbols: list[bytes] = []
    symbol_count: int = 0
    owners: list[tuple[str, int]] = []  # Per chunk: its owner's qualified name, and its size.

    def chunk_texts(self, text: bytes) -> Iterable[tuple[str, bytes]]:
        """Yield the qualified name of each chunk's owner, and the chunk's text."""
        start = 0
        for owner, size in self.owners:
            yield owner, text[start : start + size]
            start += size


def columns_of(facts: Facts) -> Columns:
    symbols, chunks = facts.symbols, facts.chunks
    owners = [("" if each.owner == NO_SYMBOL else symbols[each.owner].qualified, each.size) for each in chunks]
    chunk_buffers = list(map(_integers, zip(*map(astuple, chunks), strict=True)))
    return Columns(chunk_buffers, _symbol_buffers(symbols, chunks) if symbols else [], len(symbols), owners)


def _symbol_buffers(symbols: list[Symbol], chunks: list[Chunk]) -> list[bytes]:
    by_field = zip(*map(astuple, symbols), strict=True)
    names, qualified, kinds, leads, starts, name_lines, ends, signatures, docs, parents, prototypes = by_field
    keys = [title_key(name) if kind == "test" else name_key(name) for name, kind in zip(names, kinds, strict=True)]
    chunk_at = partial(bisect_left, [chunk.end_line for chunk in chunks])
    return [
        *_texts(names),
        *_texts(qualified),
        bytes(map(_KIND_CODES.__getitem__, kinds)),
        *map(_integers, (leads, starts, name_lines, ends)),
        *_texts(signatures),
        *_texts(docs),
        _integers(parents),
        bytes(prototypes),
        array("q", keys).tobytes(),
        _integers(list(map(chunk_at, name_lines))),
    ]


def _integers(values: Iterable[int]) -> bytes:
    return array("i", values).tobytes()


def _texts(values: tuple[str, ...]) -> tuple[bytes, bytes]:
    joined = "".join(values)
    sizes = map(len, values) if joined.isascii() else map(len, map(str.encode, values))
    return _integers(list(sizes)), joined.encode()
