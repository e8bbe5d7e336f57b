"""A segment's Arrow tables. Rows point only within their own file, so tables can be filtered and joined as they are."""

import mmap
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from xxhash import xxh3_64_intdigest

DELETED = "deleted"  # The `skip` of a row that only masks older rows of its path.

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
        "chunks": pa.int32(),  # How many rows of that table are its own.
        "symbols": pa.int32(),
    }
)
CHUNKS = pa.schema(
    {
        "id": pa.int64(),  # Grows through a generation's segments and survives merges; the text index knows only this.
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
    }
)


class Strings:
    """Single values of a string column, straight from its buffers: an Arrow scalar costs five times as much."""

    def __init__(self, column: pa.StringArray) -> None:
        _, offsets, data = column.buffers()
        self._offsets = memoryview(offsets).cast("B").cast("i")[column.offset :]
        self._data = memoryview(data or b"")

    def __getitem__(self, row: int) -> str:
        return str(self._data[self._offsets[row] : self._offsets[row + 1]], "utf-8")


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1


def name_key(name: str) -> int:
    """Alike for `parse_url`, `parseURL` and `ParseUrl`."""
    return key_of(name.replace("_", "").lower())


def from_rows(schema: pa.Schema, rows: Sequence[tuple[object, ...]]) -> pa.RecordBatch:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    return pa.record_batch([pa.array(c, f.type) for c, f in zip(columns, schema, strict=True)], schema=schema)


def write_table(path: Path, batch: pa.RecordBatch) -> None:
    """As one batch, so that each column maps to one array."""
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, batch.schema) as writer:
        writer.write_batch(batch)


def read_table(path: Path) -> pa.RecordBatch:
    return pa.ipc.open_file(pa.py_buffer(map_file(path))).get_batch(0)


def map_file(path: Path) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""
