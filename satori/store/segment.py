"""A segment: the facts and text of some files, written once. The first of a generation is its base, the rest deltas."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from satori.store.manifest import SegmentInfo
from satori.store.tables import CHUNKS, FILES, SYMBOLS, Strings, from_rows, map_file, read_table, write_table
from satori.store.vectors import Vectors
from satori.syntax.facts import KINDS, Symbol

FACT_FILES = ("files.arrow", "chunks.arrow", "symbols.arrow", "names.arrow", "text.bin")


def prefix_of(info: SegmentInfo) -> str:
    return f"segments/{info.id}/"


class Segment:
    def __init__(self, folder: Path, info: SegmentInfo) -> None:
        self.info = info
        self.files, self.chunks, self.symbols, names = (read_table(folder / name) for name in FACT_FILES[:4])
        self.text = map_file(folder / "text.bin")
        self.vectors = Vectors(folder, info.dimension) if info.model else None
        self.offsets = starts(self.chunks["size"].to_numpy())  # Of each chunk in `text`, and of the end.
        self._name_keys, self._name_rows = names["key"].to_numpy(), names["row"].to_numpy()

    @functools.cached_property
    def paths(self) -> list[str]:
        return list(self.files["path"].to_pylist())

    @functools.cached_property
    def indexed(self) -> NDArray[np.bool_]:
        """Per file: it has text here, being neither skipped nor deleted."""
        return np.array([not skip for skip in self.files["skip"].to_pylist()], bool)

    def chunk_text(self, row: int) -> bytes:
        return self.text[self.offsets[row] : self.offsets[row + 1]]

    def symbol(self, row: int) -> Symbol:
        values = [column[row] for column in self._symbol_columns]
        symbol = Symbol(*values)
        symbol.kind, symbol.prototype = KINDS[values[2]], bool(symbol.prototype)
        return symbol

    @functools.cached_property
    def _symbol_columns(self) -> list[Any]:
        columns = (self.symbols[name] for name in Symbol.__struct_fields__)
        return [Strings(column) if column.type == pa.string() else column.to_numpy().data for column in columns]

    def symbols_keyed(self, key: int) -> NDArray[np.int32]:
        first, last = self._name_keys.searchsorted(np.array([key, key + 1]))
        rows: NDArray[np.int32] = self._name_rows[first:last]
        return rows


class SegmentWriter:
    """Text goes to disk as it comes; the tables are far smaller and wait for `finish`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        (folder / "text.bin").touch()
        self._batches = [[from_rows(schema, [])] for schema in (FILES, CHUNKS, SYMBOLS)]

    def append(self, tables: Iterable[pa.RecordBatch], texts: Iterable[bytes]) -> None:
        """`tables` are files, chunks and symbols."""
        for batches, table in zip(self._batches, tables, strict=True):
            batches.append(table)
        with (self._folder / "text.bin").open("ab") as file:
            file.writelines(texts)

    def copy(self, segment: Segment, keep: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Append the kept files of another segment. Returns which of its chunks those are."""
        chunk_counts, symbol_counts = segment.files["chunks"].to_numpy(), segment.files["symbols"].to_numpy()
        chunks, symbols = np.repeat(keep, chunk_counts), np.repeat(keep, symbol_counts)
        bounds = segment.offsets[starts(chunk_counts)]
        self.append(
            (segment.files.filter(keep), segment.chunks.filter(chunks), segment.symbols.filter(symbols)),
            (segment.text[bounds[row] : bounds[row + 1]] for row in np.flatnonzero(keep)),
        )
        return chunks

    def finish(self) -> None:
        for name in FACT_FILES[:3]:
            table = pa.concat_batches(self._batches.pop(0))
            write_table(self._folder / name, table)
        keys = table["name_key"].to_numpy()
        rows = np.argsort(keys, kind="stable").astype(np.int32)
        write_table(self._folder / "names.arrow", pa.record_batch({"key": keys[rows], "row": rows}))


def starts(counts: Iterable[int]) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(np.asarray(counts), dtype=np.int64)))
