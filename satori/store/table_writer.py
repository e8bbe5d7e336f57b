"""Writes a table of any size as one Arrow batch, holding little of it in memory."""

import mmap
import tempfile
from pathlib import Path
from typing import IO

import numpy as np

from satori.core.errors import SatoriError
from satori.store.arrow.columns import MAX_COLUMN_BYTES, Column, RecordBatch, Schema, has_offsets
from satori.store.arrow.files import write_table
from satori.store.tables import from_rows, numbers

_HELD_ROWS = 20_000
_HELD_BATCHES = 2000


class TableWriter:
    def __init__(self, path: Path, schema: Schema) -> None:
        self._path, self._schema = path, schema
        self._held: list[RecordBatch] = []
        self._held_rows = self._rows = 0
        self._spools: list[list[IO[bytes]]] = []  # Per column, one nameless file for each of its buffers.

    def append(self, batch: RecordBatch) -> None:
        self._held.append(batch)
        self._held_rows += len(batch)
        if self._held_rows > _HELD_ROWS or len(self._held) > _HELD_BATCHES:
            self._spill()

    def finish(self) -> None:
        if not self._spools:
            write_table(self._path, self._take())
            return
        self._spill()
        columns = {}
        for (name, type), spools in zip(self._schema.items(), self._spools, strict=True):
            values, *data = map(_mapped, spools)
            columns[name] = Column(type, np.frombuffer(values, np.int32 if data else type), *data)
        write_table(self._path, RecordBatch(columns))

    def _take(self) -> RecordBatch:
        held = self._held
        self._held = []
        self._held_rows = 0
        return RecordBatch.joined(held) if held else from_rows(self._schema, [])

    def _spill(self) -> None:
        """Move the rows that are held in memory to the spools."""
        batch = self._take()
        if not self._spools:
            for type in self._schema.values():
                count = 2 if has_offsets(type) else 1
                self._spools.append([tempfile.TemporaryFile(dir=self._path.parent) for _ in range(count)])  # noqa: SIM115
                self._spools[-1][0].write(bytes(4 * (count - 1)))  # The first offset of a string column.
        for column, spools in zip(batch.columns, self._spools, strict=True):
            if len(spools) == 1:
                spools[0].write(numbers(column).data)
            elif len(column):
                ends = column.values
                before = spools[1].tell()
                if before + int(ends[-1] - ends[0]) > MAX_COLUMN_BYTES:
                    raise SatoriError(f"{self._path.name} would pass 2 GB, which is the limit. Exclude some files.")
                spools[0].write(ends[1:] - ends[0] + before)
                spools[1].write(column.used_data)
        self._rows += len(batch)


def _mapped(spool: IO[bytes]) -> memoryview:
    with spool:
        spool.flush()
        return memoryview(mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ) if spool.tell() else b"")
