"""Writes a base's exact vectors to LanceDB. It runs as a child: importing LanceDB takes seconds and 130 MB.

It starts before the work is known, so that the import overlaps with parsing, and reads one request from stdin.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import lancedb
import numpy as np
import pyarrow as pa

from satori.store.tables import map_file, read_table
from satori.store.vectors import PENDING, STORE, pending_record

TABLE = "vectors"
_BATCH_ROWS = 16_384


def write(source: Path, target: Path, dimension: int) -> None:
    """One row for each distinct key of the segment in `source`, from its pending vectors and its older table."""
    schema = pa.schema({"key": pa.int64(), "vector": pa.list_(pa.float16(), dimension)})
    wanted = np.unique(read_table(source / "vectors.arrow")["key"].to_numpy())
    missing = np.ones(len(wanted), bool)

    def rows() -> Iterator[pa.RecordBatch]:
        for batch in _known(source, dimension, schema):
            keys, first = np.unique(batch["key"].to_numpy(), return_index=True)
            at = wanted.searchsorted(keys).clip(max=len(wanted) - 1)
            new = (wanted[at] == keys) & missing[at]
            missing[at[new]] = False
            yield batch.take(np.sort(first[new]))

    data = pa.RecordBatchReader.from_batches(schema, rows())
    table = lancedb.connect(target / STORE).create_table(TABLE, data, schema=schema)
    if table.count_rows() != len(wanted):
        raise ValueError("some vectors are missing")


def _known(source: Path, dimension: int, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    records = np.frombuffer(map_file(source / PENDING), pending_record(dimension))
    for start in range(0, len(records), _BATCH_ROWS):
        part = records[start : start + _BATCH_ROWS]
        vectors = pa.FixedSizeListArray.from_arrays(part["vector"].reshape(-1), dimension)
        yield pa.record_batch([pa.array(part["key"]), vectors], schema=schema)
    if (source / STORE).exists():
        yield from lancedb.connect(source / STORE).open_table(TABLE).search().limit(None).to_batches(_BATCH_ROWS)


def main() -> None:
    if request := sys.stdin.readline():
        source, target, dimension = json.loads(request)
        try:
            write(Path(source), Path(target), dimension)
        except Exception as error:
            print(type(error).__name__, flush=True)
            os._exit(1)
    os._exit(0)  # Unloading LanceDB takes longer than the write.


if __name__ == "__main__":
    main()
