"""Defines, reads and writes a segment's Arrow tables.

Rows point only within their own file, so tables can be filtered and joined as they are.
"""

import mmap
import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import ArrayLike, NDArray

from satori.extract.uses import Uses
from satori.store.arrow.columns import BINARY, STRING, Column, RecordBatch, Schema
from satori.store.arrow.files import read_batch
from satori.store.keys import key_of as key_of
from satori.store.keys import name_key as name_key
from satori.store.keys import title_key as title_key

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

DELETED = "deleted"  # The `skip` of a row that only masks older rows of its path.
_MIN_MAPPED_BYTES = 1 << 16
_LARGE_MAP_BYTES = 200_000_000
_large_maps: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()

FILES = {
    "path": STRING,
    "key": "int64",
    "language": STRING,
    "role": "uint8",
    "digest": "uint64",
    "stamp": "uint64",
    "skip": STRING,
    "problem": STRING,
    "encoding": STRING,  # If it was guessed.
    "chunks": "int32",  # How many rows of that table are its own.
    "symbols": "int32",
    "uses": "int32",
    "name_terms": "int32",  # Summed over its chunks, for BM25's average lengths.
    "body_terms": "int32",
}
CHUNKS = {
    "start_line": "int32",
    "end_line": "int32",
    "size": "int32",
    "owner": "int32",
}
SYMBOLS = {
    "name": STRING,
    "qualified": STRING,
    "kind": "uint8",
    "lead_line": "int32",
    "start_line": "int32",
    "name_line": "int32",
    "end_line": "int32",
    "signature": STRING,
    "doc": STRING,
    "parent": "int32",
    "prototype": "uint8",
    "name_key": "int64",
    "chunk": "int32",  # The one in which it is named.
}
# A file's scopes, then its references: see `satori.extract.uses`.
USES = {"key": "uint32", "kind": "uint8", "end": "int32", "owner": "int32", "body": BINARY}
SKETCH = {"sketch": BINARY}  # One for each file. It is empty if the file has its uses already.


class Strings:
    """Reads single values of a string column."""

    def __init__(self, column: Column) -> None:
        self._offsets = column.values.data.cast("B").cast("i")  # It gives a number faster than an array does.
        self._data = column.data

    def __getitem__(self, row: int) -> str:
        return str(self._data[self._offsets[row] : self._offsets[row + 1]], "utf-8")

    def raw(self, row: int) -> memoryview:
        return self._data[self._offsets[row] : self._offsets[row + 1]]

    def resembling(self, word: bytes, count: int) -> Rows:
        """Find which of the first `count` are within three bytes of the word's length, and start or end as it does."""
        offsets = np.asarray(self._offsets[: count + 1])
        data = np.frombuffer(self._data, np.uint8)
        lengths = np.diff(offsets)
        rows = np.flatnonzero((abs(lengths - len(word)) <= 3) & (lengths > 0))
        starts_alike = data[offsets[rows]] == word[0]
        ends_alike = data[offsets[rows + 1] - 1] == word[-1]
        return np.concatenate((rows[starts_alike], rows[ends_alike & ~starts_alike]))

    def empty(self, count: int) -> Mask:
        """Mark which of the first `count` values are empty."""
        empty: Mask = np.diff(np.asarray(self._offsets[: count + 1])) == 0
        return empty


def starts(counts: ArrayLike) -> Rows:
    """Return where each of some consecutive runs of these lengths starts, and where the last one ends."""
    counts = np.asarray(counts)
    found = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=found[1:], dtype=np.int64)
    return found


def spans(firsts: Rows, ends: Rows) -> Rows:
    """Return all the rows of these half-open ranges, in order."""
    lengths = ends - firsts
    totals = lengths.cumsum()
    rows: Rows = np.arange(totals[-1] if len(totals) else 0) + (ends - totals).repeat(lengths)
    return rows


def numbers(column: Column) -> NDArray[Any]:
    """Return a column of numbers as a view of its buffer."""
    return column.values


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> RecordBatch:
    return RecordBatch({name: Column(array.dtype.name, array) for name, array in arrays.items()})


def from_rows(schema: Schema, rows: Sequence[tuple[Any, ...]]) -> RecordBatch:
    by_column = zip(*rows, strict=True) if rows else [()] * len(schema)
    fields = zip(schema.items(), by_column, strict=True)
    return RecordBatch({name: Column.of(type, values) for (name, type), values in fields})


def from_buffers(schema: Schema, files: Iterable[Sequence[bytes]]) -> RecordBatch:
    """Join some files' rows. Each file has no buffers, or one for each column of numbers and two for each other."""
    buffers = map(b"".join, zip(*filter(None, files), strict=True))
    columns = {}
    for name, type in schema.items():
        data = next(buffers, b"")
        if type in (STRING, BINARY):
            offsets = starts(np.frombuffer(data, np.int32)).astype(np.int32)  # The first has each value's size.
            columns[name] = Column(type, offsets, memoryview(next(buffers, b"")))
        else:
            columns[name] = Column(type, np.frombuffer(data, type))
    return RecordBatch(columns)


def from_uses(files: Iterable[Uses]) -> RecordBatch:
    return from_buffers(USES, map(astuple, files))


def read_table(path: Path) -> RecordBatch:
    return read_batch(memoryview(map_file(path)))


def map_file(path: Path) -> mmap.mmap | bytes:
    """Map a file, or read it if it is small: a map holds a descriptor, and a delta has several files."""
    with path.open("rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size < _MIN_MAPPED_BYTES:
            return file.readall()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if len(mapped) > _LARGE_MAP_BYTES:
        _large_maps[id(mapped)] = mapped
    return mapped


def release_large_maps() -> None:
    """Give back the pages of large maps, which stay in the page cache.

    Reading one row maps its neighbours too, so gigabytes would soon count as ours.
    """
    for reference in _large_maps.valuerefs():
        if (mapped := reference()) is not None:
            mapped.madvise(mmap.MADV_DONTNEED)
