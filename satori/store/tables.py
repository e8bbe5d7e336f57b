"""Defines, reads and writes a segment's Arrow tables.

Rows point only within their own file, so tables can be filtered and joined as they are.

Values go in and out of Arrow through its buffers, by the functions here. `pyarrow.array` and `to_numpy` would import
pandas wherever it is installed, as it is with pymilvus, and that costs a process 0.4 s.
"""

import mmap
import os
import weakref
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

from satori.extract.uses import Uses

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

DELETED = "deleted"  # The `skip` of a row that only masks older rows of its path.
_MIN_MAPPED_BYTES = 1 << 16
_LARGE_MAP_BYTES = 200_000_000
_large_maps: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()

_NUMBERS = ("uint8", "int32", "uint32", "int64", "uint64", "float32")
_ARROW_TYPES: dict[np.dtype[Any], pa.DataType] = {np.dtype(name): pa.type_for_alias(name) for name in _NUMBERS}
_NUMPY_TYPES = {arrow.id: numpy for numpy, arrow in _ARROW_TYPES.items()}

FILES = pa.schema(
    {
        "path": pa.string(),
        "key": pa.int64(),
        "language": pa.string(),
        "role": pa.uint8(),
        "digest": pa.uint64(),
        "stamp": pa.uint64(),
        "skip": pa.string(),
        "problem": pa.string(),
        "encoding": pa.string(),  # If it was guessed.
        "chunks": pa.int32(),  # How many rows of that table are its own.
        "symbols": pa.int32(),
        "uses": pa.int32(),
        "name_terms": pa.int32(),  # Summed over its chunks, for BM25's average lengths.
        "body_terms": pa.int32(),
    }
)
CHUNKS = pa.schema(
    {
        "start_line": pa.int32(),
        "end_line": pa.int32(),
        "size": pa.int32(),
        "owner": pa.int32(),
    }
)
SYMBOLS = pa.schema(
    {
        "name": pa.string(),
        "qualified": pa.string(),
        "kind": pa.uint8(),
        "lead_line": pa.int32(),
        "start_line": pa.int32(),
        "name_line": pa.int32(),
        "end_line": pa.int32(),
        "signature": pa.string(),
        "doc": pa.string(),
        "parent": pa.int32(),
        "prototype": pa.uint8(),
        "name_key": pa.int64(),
        "chunk": pa.int32(),  # The one in which it is named.
    }
)
# A file's scopes, then its references: see `satori.extract.uses`.
USES = pa.schema({"key": pa.uint32(), "kind": pa.uint8(), "end": pa.int32(), "owner": pa.int32(), "body": pa.binary()})
SKETCH = pa.schema({"sketch": pa.binary()})  # One for each file. It is empty if the file has its uses already.


class Strings:
    """Reads single values of a string column straight from its buffers. An Arrow scalar costs five times as much."""

    def __init__(self, column: pa.StringArray) -> None:
        _, offsets, data = column.buffers()
        self._offsets = memoryview(offsets).cast("B").cast("i")[column.offset :]
        self._data = memoryview(data or b"")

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


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1


def name_key(name: str) -> int:
    """Hash a name so that `parse_url`, `parseURL` and `ParseUrl` get the same key."""
    return key_of(name.replace("_", "").lower())


def title_key(title: str) -> int:
    """Hash a test's title apart from names, so that no look-up of `Cart` finds `describe("Cart")`."""
    return name_key(f"test {title}")


def numbers(column: pa.Array) -> NDArray[Any]:
    """Return a column of numbers as a view of its buffer."""
    dtype = _NUMPY_TYPES[column.type.id]
    return np.frombuffer(column.buffers()[1] or b"", dtype, len(column), column.offset * dtype.itemsize)


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> pa.RecordBatch:
    columns = [_column(_ARROW_TYPES[array.dtype], len(array), np.ascontiguousarray(array)) for array in arrays.values()]
    return pa.RecordBatch.from_arrays(columns, names=list(arrays))


def from_rows(schema: pa.Schema, rows: Sequence[tuple[Any, ...]]) -> pa.RecordBatch:
    columns = []
    by_column = zip(*rows, strict=True) if rows else [()] * len(schema)
    for values, kind in zip(by_column, schema.types, strict=True):
        if kind.id in _NUMPY_TYPES:
            columns.append(_column(kind, len(rows), np.array(values, _NUMPY_TYPES[kind.id])))
        else:
            texts = values if kind == pa.binary() else list(map(str.encode, values))
            offsets = np.array([0, *accumulate(map(len, texts))], np.int32)
            columns.append(_column(kind, len(rows), offsets, b"".join(texts)))
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def from_uses(files: Sequence[Uses]) -> pa.RecordBatch:
    *fixed, sizes, bodies = (b"".join(getattr(uses, name) for uses in files) for name in Uses.__struct_fields__)
    offsets = starts(np.frombuffer(sizes, np.int32)).astype(np.int32)
    count = len(offsets) - 1
    *fixed_types, body_type = USES.types
    columns = [_column(kind, count, data) for kind, data in zip(fixed_types, fixed, strict=True)]
    return pa.RecordBatch.from_arrays([*columns, _column(body_type, count, offsets, bodies)], schema=USES)


def _column(kind: pa.DataType, count: int, *buffers: object) -> pa.Array:
    return pa.Array.from_buffers(kind, count, [None, *map(pa.py_buffer, buffers)])


def write_table(path: Path, batch: pa.RecordBatch) -> None:
    """Write a table as one batch, so that each column maps to one array."""
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, batch.schema) as writer:
        writer.write_batch(batch)


def read_table(path: Path) -> pa.RecordBatch:
    return pa.ipc.open_file(pa.py_buffer(map_file(path))).get_batch(0)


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
