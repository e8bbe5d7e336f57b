"""Writes, reads and searches a base's table in LanceDB. Only a child imports this: it takes seconds and 130 MB."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import IvfRq
from numpy.typing import NDArray

from satori.core.child import Advance
from satori.store.tables import Rows, map_file
from satori.store.vector_stores.records import read_record
from satori.store.vectors import VectorWriter, codes_of

TABLE = "vectors"
_BATCH_ROWS = 8192
_FRAGMENT_ROWS = 1 << 20  # LanceDB's. Row ids come from the index alone, where a column would cost a read for each.
_CACHE_BYTES = 16 << 20

# Sign bits, and all partitions probed: a query lies far from every cluster of code, so skipping some loses recall.
_PARTITION_ROWS = 32_768
_MAX_PARTITIONS = 64


def write(folder: Path, dimension: int, advance: Advance) -> None:
    """Write one row for each chunk, in order, from the codes in that folder."""
    table = pa.ipc.open_file(pa.py_buffer(map_file(folder / "vectors.arrow"))).get_batch(0)
    width = _padded(dimension)
    schema = table.schema.append(pa.field("vector", pa.list_(pa.float16(), width)))

    def batches() -> Iterator[pa.RecordBatch]:
        with (folder / "codes.bin").open("rb") as file:
            for start in range(0, len(table), _BATCH_ROWS):
                part = table[start : start + _BATCH_ROWS]
                codes = np.frombuffer(file.read(len(part) * dimension), np.int8).reshape(-1, dimension)
                values = np.zeros((len(part), width), np.float16)
                values[:, :dimension] = codes * part["scale"].to_numpy()[:, None]
                yield pa.record_batch([*part.columns, pa.FixedSizeListArray.from_arrays(values.ravel(), width)], schema)
                advance(len(part))

    data = pa.RecordBatchReader.from_batches(schema, batches())
    database, name = _connect(folder)
    if database.create_table(name, data, schema=schema).count_rows() != len(table):
        raise ValueError("some vectors are missing")


def cluster(folder: Path) -> None:
    """Give the table its approximate index."""
    table = _open(folder)
    last = table.count_rows() - 1
    if _rows(table.take_offsets([last]).with_row_id().to_arrow()).tolist() != [last]:
        raise ValueError("row ids are not laid out as expected")
    with tempfile.TemporaryDirectory(dir=folder) as os.environ["TMPDIR"]:  # If this is killed, it goes with the draft.
        settings = {"num_partitions": _partitions(last + 1), "sample_rate": 64, "max_iterations": 10}
        table.create_index("vector", config=IvfRq(distance_type="dot", num_bits=1, **settings))


def restore(folder: Path, dimension: int, advance: Advance) -> None:
    """Write the codes back from the table. Sixteen bits hold a code exactly enough to round back to it."""
    writer = VectorWriter(folder)
    done = 0
    for batch in _open(folder).search().with_row_id(True).limit(None).to_batches(_BATCH_ROWS):
        if not np.array_equal(_rows(batch), np.arange(done, done + len(batch))):
            raise ValueError("the rows are out of order")
        done += len(batch)
        vectors = batch["vector"].flatten().to_numpy().reshape(-1, _padded(dimension))[:, :dimension]
        scales = batch["scale"].to_numpy()
        codes = codes_of(vectors, scales)
        writer.append(batch["key"].to_numpy(), codes, scales)
        advance(len(batch))
    writer.finish()


class Searcher:
    def __init__(self, folder: Path, rows: int, dimension: int) -> None:
        whole_index = rows * (_padded(dimension) // 8 + 32)  # With less, a search takes three times as long.
        self._table = _open(folder, whole_index + _CACHE_BYTES)
        self._probes = _partitions(rows)

    def near(self, vector: NDArray[np.float32], count: int) -> Rows:
        query = self._table.search(np.pad(vector, (0, -len(vector) % 8))).distance_type("dot").nprobes(self._probes)
        return _rows(query.limit(count).select(["_distance"]).with_row_id(True).to_arrow())


def _connect(folder: Path, index_cache_bytes: int = _CACHE_BYTES) -> tuple[Any, str]:
    """Return the database that has this segment's table, and the table's name."""
    session = lancedb.Session(index_cache_size_bytes=index_cache_bytes, metadata_cache_size_bytes=_CACHE_BYTES)
    if record := read_record(folder):
        return lancedb.connect(record.place.address, session=session), record.name
    return lancedb.connect(folder / "lance", session=session), TABLE


def _open(folder: Path, index_cache_bytes: int = _CACHE_BYTES) -> Any:
    database, name = _connect(folder, index_cache_bytes)
    return database.open_table(name)


def _padded(dimension: int) -> int:
    """Round a dimension up to a multiple of 8, since the index takes no other."""
    return dimension + -dimension % 8


def _partitions(rows: int) -> int:
    return min(_MAX_PARTITIONS, -(-rows // _PARTITION_ROWS))


def _rows(found: Any) -> Rows:
    ids = found["_rowid"].to_numpy().astype(np.int64)
    rows: Rows = (ids >> 32) * _FRAGMENT_ROWS + (ids & 0xFFFFFFFF)
    return rows
