"""A generation, verified and mapped for reading. Its segments appear as one table of files, chunks and symbols.

A row is a position in those joined tables. A file's row is live unless a later segment has the same path.
"""

import functools
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from satori.store import text_index
from satori.store.generations import Generation
from satori.store.manifest import Damaged
from satori.store.segment import Segment, prefix_of, starts
from satori.store.tables import Strings, name_key
from satori.store.vectors import PENDING, STORE, Probe, Vectors
from satori.syntax.facts import NO_SYMBOL, Symbol

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
T = TypeVar("T")


class Table:
    """One table of every segment."""

    def __init__(self, batches: list[Any]) -> None:
        self._batches = batches
        self._arrays: dict[str, NDArray[Any]] = {}
        self._strings: dict[str, list[Strings]] = {}
        self.starts: list[int] = starts([len(batch) for batch in batches]).tolist()

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, column: str) -> NDArray[Any]:
        """A column of numbers."""
        if column not in self._arrays:
            parts = [batch[column].to_numpy() for batch in self._batches]
            self._arrays[column] = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return self._arrays[column]

    def locate(self, row: int) -> tuple[int, int]:
        """The segment's position, and the row within it."""
        at = bisect_right(self.starts, row) - 1
        return at, row - self.starts[at]

    def string(self, column: str, row: int) -> str:
        if column not in self._strings:
            self._strings[column] = [Strings(batch[column]) for batch in self._batches]
        at, row = self.locate(row)
        return self._strings[column][at][row]

    def strings(self, column: str) -> list[str]:
        return [value for batch in self._batches for value in batch[column].to_pylist()]


class Snapshot:
    def __init__(self, generation: Generation, previous: "Snapshot | None" = None, verify: bool = True) -> None:
        """Raises Damaged. `verify` may be off only for a generation that this process has just sealed."""
        self.generation = generation
        self.number = generation.manifest.generation
        loaded = {segment.info: segment for segment in previous.segments} if previous else {}
        self.segments: list[Segment] = []
        for info in generation.manifest.segments:
            if verify and info not in loaded:
                generation.verify(prefix_of(info), but=(PENDING, STORE))  # Those are checked when they are read.
            self.segments.append(loaded.get(info) or Segment(generation.folder / prefix_of(info), info))
        if verify:
            generation.verify(f"{text_index.FOLDER}/")
        self.text = text_index.TextIndex(generation.folder)
        self.files = Table([segment.files for segment in self.segments])
        self.chunks = Table([segment.chunks for segment in self.segments])
        self.symbols = Table([segment.symbols for segment in self.segments])
        self.paths = [path for segment in self.segments for path in segment.paths]
        self.latest = latest_rows(self.segments)
        self.live_files: Mask = self.latest & np.concatenate([segment.indexed for segment in self.segments])
        self.first_chunk, self.first_symbol = starts(self.files["chunks"]), starts(self.files["symbols"])
        self.chunk_file: Rows = np.repeat(np.arange(len(self.files)), self.files["chunks"])
        self.live_chunks: Mask = self.live_files[self.chunk_file]
        owners = self.chunks["owner"]
        self.chunk_owner: Rows = np.where(owners == NO_SYMBOL, NO_SYMBOL, owners + self.first_symbol[self.chunk_file])
        self._derived: dict[object, Any] = {}
        if self.text.size != self.live_chunks.sum():
            raise Damaged(text_index.FOLDER)

    def derived(self, compute: Callable[["Snapshot"], T]) -> T:
        """`compute(self)`, once per snapshot."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        value: T = self._derived[compute]
        return value

    @functools.cached_property
    def file_rows(self) -> dict[str, int]:
        """Of the indexed files, by path."""
        return {self.paths[row]: row for row in np.flatnonzero(self.live_files).tolist()}

    def chunk_text(self, row: int) -> bytes:
        at, row = self.chunks.locate(row)
        return self.segments[at].chunk_text(row)

    def chunk_at(self, file: int, line: int) -> int:
        first, last = self.first_chunk[file], self.first_chunk[file + 1]
        return int(min(first + self.chunks["end_line"][first:last].searchsorted(line), last - 1))

    def chunks_holding(self, literal: bytes) -> Iterator[int]:
        """The live chunks in which `literal` starts, by reading all the text."""
        for segment, base in zip(self.segments, self.chunks.starts, strict=False):
            position = 0
            while (position := segment.text.find(literal, position)) >= 0:
                row = int(segment.offsets.searchsorted(position, "right")) - 1
                file_end = segment.offsets[self.first_chunk[self.chunk_file[base + row] + 1] - base]
                if self.live_chunks[base + row] and position + len(literal) <= file_end:
                    yield base + row
                position = segment.offsets[row + 1]

    @functools.cached_property
    def symbol_file(self) -> Rows:
        return np.repeat(np.arange(len(self.files)), self.files["symbols"])

    def symbols_named(self, name: str) -> Rows:
        """Live symbols of this name, whatever its case and underscores."""
        key = name_key(name)
        parts = [base + s.symbols_keyed(key) for s, base in zip(self.segments, self.symbols.starts, strict=False)]
        rows: Rows = np.concatenate(parts, dtype=np.int64)
        return rows[self.live_files[self.symbol_file[rows]]]

    def symbol(self, row: int) -> Symbol:
        at, row = self.symbols.locate(row)
        return self.segments[at].symbol(row)

    def symbols_of(self, file: int) -> list[Symbol]:
        return [self.symbol(row) for row in range(self.first_symbol[file], self.first_symbol[file + 1])]

    def embedded(self, model: str) -> Mask:
        """The live chunks that have a vector of this model."""
        has = [bool(model) and segment.info.model == model for segment in self.segments]
        embedded: Mask = self.live_chunks & np.repeat(has, np.diff(self.chunks.starts))
        return embedded

    def cosines_in(self, probe: Probe, stretches: list[tuple[int, int]]) -> NDArray[np.float32]:
        """For every row: zero outside these stretches, and where there is no vector of the probe's model."""
        cosines = np.zeros(len(self.chunks), np.float32)
        for vectors, base, top in self._vectors(probe.model):
            for start, end in stretches:
                if (low := max(start, base)) < (high := min(end, top)):
                    cosines[low:high] = vectors.cosines(probe, slice(low - base, high - base))
        return cosines

    def cosines_at(self, probe: Probe, sorted_rows: Rows) -> NDArray[np.float32]:
        cosines = np.zeros(len(sorted_rows), np.float32)
        for vectors, base, top in self._vectors(probe.model):
            low, high = sorted_rows.searchsorted((base, top))
            if low < high:
                cosines[low:high] = vectors.cosines(probe, sorted_rows[low:high] - base)
        return cosines

    def _vectors(self, model: str) -> Iterator[tuple[Vectors, int, int]]:
        """With the rows at which each starts and ends."""
        for at, segment in enumerate(self.segments):
            if segment.vectors and segment.info.model == model:
                yield segment.vectors, self.chunks.starts[at], self.chunks.starts[at + 1]


def latest_rows(segments: list[Segment]) -> Mask:
    """Over these segments' files: the rows that no later one of them replaces."""
    masks: list[Mask] = []
    later = np.empty(0, np.int64)
    for segment in reversed(segments):
        keys = segment.files["key"].to_numpy()
        masks.insert(0, ~np.isin(keys, later) if len(later) else np.ones(len(keys), bool))
        later = np.concatenate((later, keys))
    return np.concatenate(masks)
