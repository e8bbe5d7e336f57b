"""The store's Arrow files, with pyarrow as the oracle."""

import subprocess
import sys

import pyarrow as pa
import pytest

from satori.store.arrow.columns import RecordBatch
from satori.store.arrow.files import read_batch, write_table
from satori.store.tables import from_rows, read_table

VALUES = {
    "uint8": [0, 255, 7],
    "int32": [-(2**31), 2**31 - 1, 0],
    "string": ["", "naïve 世界", "a\0b"],
    "uint32": [2**32 - 1, 0, 1],
    "int64": [-(2**63), 2**63 - 1, 0],
    "binary": [b"\xff\0", b"", b"x"],
    "uint64": [2**64 - 1, 0, 1],
    "float32": [0.5, -1.25, 0],
}
SCHEMA = {type: type for type in VALUES}
ROWS = list(zip(*VALUES.values(), strict=True))


def theirs(rows):
    schema = pa.schema({type: pa.type_for_alias(type) for type in VALUES})
    return pa.RecordBatch.from_pylist([dict(zip(VALUES, row, strict=True)) for row in rows], schema)


def rows_of(batch):
    return list(zip(*(column.to_pylist() for column in batch.columns), strict=True))


@pytest.mark.parametrize("count", [0, 1, 3, 30_000])
@pytest.mark.parametrize("part", [slice(None), slice(1, None), slice(1, 2), slice(2, 2)])
def test_each_reads_what_the_other_wrote(tmp_path, count, part):
    rows = (ROWS * count)[:count]
    write_table(tmp_path / "ours", from_rows(SCHEMA, rows)[part])
    read = pa.ipc.open_file(tmp_path / "ours").read_all()
    read.validate(full=True)
    assert read.schema == theirs([]).schema and rows_of(read) == rows[part]
    with pa.ipc.new_file(tmp_path / "theirs", theirs([]).schema) as writer:
        writer.write_batch(theirs(rows)[part])
    for name in ("ours", "theirs"):
        read = read_table(tmp_path / name)
        assert (read.schema, len(read), rows_of(read)) == (SCHEMA, len(rows[part]), rows[part])


def test_slices_are_joined():
    batch = from_rows(SCHEMA, ROWS)
    assert rows_of(RecordBatch.joined([batch[1:], batch[:0], batch, batch[2:]])) == [*ROWS[1:], *ROWS, ROWS[2]]


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    write_table(tmp_path / "table", from_rows(SCHEMA, ROWS))
    data = (tmp_path / "table").read_bytes()
    for cut in (b"", data[:-1], *(data[:size] + b"ARROW1" for size in range(0, 1000, 50))):
        with pytest.raises(ValueError):
            read_batch(memoryview(cut))


def test_the_host_starts_without_pyarrow():
    program = "import sys, satori.host.server; sys.exit('pyarrow' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
