"""Reads a generation as if its segments were one table of files, one of chunks and one of symbols.

A row is a position in those joined tables. A file's row is live unless a later segment has the same path. Every edit
makes a snapshot, so making one touches each file's row, but never each chunk's or symbol's.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satori.extract.facts import EXTRACTION_VERSION, NO_SYMBOL, Symbol
from satori.store.deriving import Deriving
from satori.store.manifest import Manifest
from satori.store.segment import Segment
from satori.store.tables import Mask, Rows, name_key


class Table:
    """Shows the same table of every segment as one."""

    def __init__(self, segments: list[Segment], name: str) -> None:
        self._segments, self._name = segments, name
        self._arrays: dict[tuple[str, int], NDArray[Any]] = {}
        self._of_base: dict[str, NDArray[Any]] = {}  # The first segment's columns.
        self.starts: list[int] = [0, *accumulate(len(getattr(segment, name)) for segment in segments)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, column: str) -> NDArray[Any]:
        """Return a whole column of numbers. With deltas it is a copy, so for a few rows use `take` or `item`."""
        return self._joined(column, 0)

    def take(self, column: str, rows: Rows) -> NDArray[Any]:
        base = self._segments[0].array(self._name, column)
        if len(self) == len(base):
            return base[rows]
        later = rows >= len(base)
        values: NDArray[Any] = base.take(rows, mode="clip") if len(base) else np.empty(len(rows), base.dtype)
        values[later] = self._joined(column, 1)[rows[later] - len(base)]
        return values

    def item(self, column: str, row: int) -> int:
        if 0 <= row < self.starts[1] and column in self._of_base:  # A search reads about a hundred.
            return int(self._of_base[column].item(row))
        at, row = self.locate(row)
        values = self._segments[at].array(self._name, column)
        if at == 0:
            self._of_base[column] = values
        return int(values.item(row))

    def locate(self, row: int) -> tuple[int, int]:
        """Return the position of the segment that has this row, and the row within it."""
        at = bisect_right(self.starts, row) - 1
        return at, row - self.starts[at]

    def string(self, column: str, row: int) -> str:
        at, row = self.locate(row)
        return self._segments[at].strings(self._name, column)[row]

    def runs(self, sorted_rows: Rows) -> Iterator[tuple[Segment, Rows]]:
        """Yield each segment that has some of these rows, with those rows within it."""
        bounds = pairwise(sorted_rows.searchsorted(self.starts).tolist())
        for segment, start, (first, end) in zip(self._segments, self.starts, bounds, strict=False):
            if first < end:
                yield segment, sorted_rows[first:end] - start

    def raw_strings(self, column: str, sorted_rows: Rows) -> list[bytes]:
        found: list[bytes] = []
        for segment, rows in self.runs(sorted_rows):
            found += map(bytes, map(segment.strings(self._name, column).raw, rows.tolist()))
        return found

    def strings(self, column: str) -> list[str]:
        return [value for segment in self._segments for value in getattr(segment, self._name)[column].to_pylist()]

    def _joined(self, column: str, first: int) -> NDArray[Any]:
        key = column, first
        if key not in self._arrays:
            parts = [segment.array(self._name, column) for segment in self._segments[first:]]
            self._arrays[key] = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return self._arrays[key]


class Snapshot(Deriving):
    def __init__(
        self, segments: list[Segment], number: int, content: object = None, tops: tuple[str, ...] = ()
    ) -> None:
        """Snapshots with the same `content` hold the same files, however their segments are laid out."""
        super().__init__()
        self.segments = segments
        self.number = number
        self.tops = tops  # If it holds several repositories, the prefix of each one's paths.
        self.content = content or object()
        self.files, self.chunks, self.symbols = (Table(segments, name) for name in ("files", "chunks", "symbols"))
        self.latest: Mask = self._latest_rows()
        self.live_files: Mask = self.latest & np.concatenate([segment.indexed for segment in segments])
        self.first_chunk = _firsts([segment.first_chunk for segment in segments], self.chunks.starts)
        self.first_symbol = _firsts([segment.first_symbol for segment in segments], self.symbols.starts)
        self.chunk_count = len(self.chunks) - int(self.files["chunks"][~self.live_files].sum())  # Live ones.

    def _latest_rows(self) -> Mask:
        return np.concatenate(latest_rows(self.segments))

    @property
    def manifest(self) -> Manifest:
        infos = [segment.info for segment in self.segments]
        return Manifest(EXTRACTION_VERSION, self.number, int(self.live_files.sum()), infos)

    @property
    def lacks_references(self) -> bool:
        """Say whether a first build has yet to read them. Whatever asks for one meanwhile gets ReferencesPending."""
        return self.segments[0].info.lacks_references

    def gathered(self, compute: Callable[[Segment], NDArray[Any]]) -> NDArray[Any]:
        """Join the values that `compute` gives for each segment's rows into one array."""
        return np.concatenate([compute(segment) for segment in self.segments])

    def path(self, file: int) -> str:
        at, row = self.files.locate(file)
        return self.segments[at].paths[row]

    def paths(self, files: Mask) -> list[str]:
        return list(compress(chain.from_iterable(segment.paths for segment in self.segments), files.tolist()))

    def latest_row(self, path: str) -> int | None:
        """Return the newest row of this path, which may be that of a deleted or skipped file."""
        for at in reversed(range(len(self.segments))):
            if (row := self.segments[at].file_at(path)) is not None:
                return self.files.starts[at] + row
        return None

    def live_row(self, path: str) -> int | None:
        row = self.latest_row(path)
        return row if row is not None and self.live_files[row] else None

    def chunk_files(self, rows: Rows) -> Rows:
        return self.first_chunk.searchsorted(rows, "right") - 1

    def chunk_owners(self, rows: Rows) -> Rows:
        owners = self.chunks.take("owner", rows)
        return np.where(owners == NO_SYMBOL, NO_SYMBOL, owners + self.first_symbol[self.chunk_files(rows)])

    def chunk_text(self, row: int) -> bytes:
        at, row = self.chunks.locate(row)
        return self.segments[at].chunk_text(row)

    def chunk_texts(self, sorted_rows: Rows, most_bytes: int) -> list[bytes]:
        """Return the start of each of these chunks."""
        texts: list[bytes] = []
        for segment, rows in self.chunks.runs(sorted_rows):
            firsts = segment.offsets[rows]
            ends = np.minimum(segment.offsets[rows + 1], firsts + most_bytes)
            texts += map(segment.text.__getitem__, map(slice, firsts.tolist(), ends.tolist()))
        return texts

    def paths_of(self, sorted_files: Rows) -> list[str]:
        return [segment.paths[row] for segment, rows in self.files.runs(sorted_files) for row in rows.tolist()]

    def file_text(self, file: int) -> bytes:
        at, row = self.files.locate(file)
        segment = self.segments[at]
        return segment.text[segment.offsets[segment.first_chunk[row]] : segment.offsets[segment.first_chunk[row + 1]]]

    def chunk_at(self, file: int, line: int) -> int:
        first, last = self.first_chunk[file], self.first_chunk[file + 1]
        return int(min(first + self.chunks.take("end_line", np.arange(first, last)).searchsorted(line), last - 1))

    def chunks_holding(self, literal: bytes) -> Iterator[int]:
        """Yield the live chunks in which `literal` starts."""
        for segment, first_row, first_file in zip(self.segments, self.chunks.starts, self.files.starts, strict=False):
            file_end, is_live = 0, False
            for row, position in segment.places_of(literal):
                if position >= file_end:
                    file = int(segment.first_chunk.searchsorted(row, "right")) - 1
                    file_end = segment.offsets.item(segment.first_chunk.item(file + 1))
                    is_live = self.live_files.item(first_file + file)
                if is_live and position + len(literal) <= file_end:
                    yield first_row + row

    def chunk_file(self, row: int) -> int:
        return int(self.first_chunk.searchsorted(row, "right")) - 1

    def symbol_file(self, row: int) -> int:
        return int(self.first_symbol.searchsorted(row, "right")) - 1

    def symbol_files(self, rows: Rows) -> Rows:
        return self.first_symbol.searchsorted(rows, "right") - 1

    def symbol_chunks(self, rows: Rows) -> Rows:
        """Return the chunk in which each of these symbols is named."""
        chunks: Rows = self.symbols.take("chunk", rows) + self.first_chunk[self.symbol_files(rows)]
        return chunks

    def symbols_named(self, name: str) -> Rows:
        """Find the live symbols of this name, whatever its case and underscores."""
        return self.symbols_keyed(name_key(name))

    def symbols_keyed(self, key: int) -> Rows:
        parts = [base + s.symbols_keyed(key) for s, base in zip(self.segments, self.symbols.starts, strict=False)]
        rows: Rows = np.concatenate(parts, dtype=np.int64)
        return rows[self.live_files[self.symbol_files(rows)]]

    def symbols_keyed_any(self, keys: Rows, most: int) -> tuple[Rows, Rows]:
        """Find the live symbols with these keys, each with its key's position. Keys that are too common have none."""
        found = [segment.symbols_keyed_any(keys, most) for segment in self.segments]
        rows = np.concatenate([rows + base for (rows, _), base in zip(found, self.symbols.starts, strict=False)])
        live = self.live_files[self.symbol_files(rows)]
        return rows[live], np.concatenate([which for _, which in found])[live]

    def symbol(self, row: int) -> Symbol:
        at, row = self.symbols.locate(row)
        return self.segments[at].symbol(row)

    def symbols_of(self, file: int) -> list[Symbol]:
        return [self.symbol(row) for row in range(self.first_symbol[file], self.first_symbol[file + 1])]

    def extents_of(self, file: int) -> Iterator[tuple[str, int, int, int]]:
        """Yield the qualified name, first line, last line and kind code of each of the file's symbols."""
        at, row = self.files.locate(file)
        segment = self.segments[at]
        rows = range(segment.first_symbol[row], segment.first_symbol[row + 1])
        columns = (segment.array("symbols", name) for name in ("start_line", "end_line", "kind"))
        numbers = (column[rows.start : rows.stop].tolist() for column in columns)
        return zip(map(segment.strings("symbols", "qualified").__getitem__, rows), *numbers, strict=True)

    def live_chunks_by_segment(self) -> list[int]:
        counts = self.files["chunks"] * self.live_files
        return [int(counts[first:end].sum()) for first, end in pairwise(self.files.starts)]

    def embedded(self, model: str) -> int:
        """Count the live chunks that have a vector of this model."""
        counts = zip(self.segments, self.live_chunks_by_segment(), strict=True)
        return sum(count for segment, count in counts if model and segment.info.model == model)


def latest_rows(segments: list[Segment]) -> list[Mask]:
    """Mark, in each of these segments, the files that no later one replaces."""
    masks: list[Mask] = []
    later = np.empty(0, np.int64)
    for segment in reversed(segments):
        masks.insert(0, np.ones(len(segment.keys), bool))
        masks[0][segment.files_keyed(later)] = False
        if segment is not segments[0]:
            later = np.concatenate((later, segment.keys))
    return masks


def _firsts(own: list[Rows], starts: list[int]) -> Rows:
    return np.concatenate([*(rows[:-1] + start for rows, start in zip(own, starts, strict=False)), starts[-1:]])
