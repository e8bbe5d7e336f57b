"""Candidates by cosine. A scan is bound by memory speed, so it reads only the stretches of rows that can matter."""

import functools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from satori.models.loader import Model
from satori.search.query.parsing import Query
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, spans
from satori.store.terms import spaced
from satori.store.vector_stores import approximate
from satori.store.vectors import QueryVector, Vectors

_GAP = 256  # Rows. Reading that many unwanted ones costs about as much as starting another stretch.
_GATHER_COST = 5  # Of picking out a row, against scanning one.
_GATHER_ROWS = 4096
_SAMPLE_STEP = 16

Cosines = NDArray[np.float32]


class Region:
    """The chunks of some files, or some of those."""

    def __init__(self, snapshot: Snapshot, files: Mask, chunks: Mask | None = None) -> None:
        self._chunks, self._total = chunks, len(snapshot.chunks)
        edges = np.flatnonzero(np.diff(files if chunks is None else chunks, prepend=False, append=False))
        self._bounds = snapshot.first_chunk[edges] if chunks is None else edges  # A run's start, then its end.
        firsts, ends = self._bounds[::2], self._bounds[1::2]
        self.size = int((ends - firsts).sum())
        apart = np.ones(len(firsts) + 1, bool)
        apart[1:-1] = firsts[1:] - ends[:-1] > _GAP
        self.stretches = list(zip(firsts[apart[:-1]].tolist(), ends[apart[1:]].tolist(), strict=True))

    def rows(self) -> Rows:
        return spans(self._bounds[::2], self._bounds[1::2])

    def holds(self, rows: Rows) -> Mask:
        return (self._bounds.searchsorted(rows, "right") & 1).astype(bool)

    @functools.cached_property
    def mask(self) -> Mask:
        if self._chunks is not None:
            return self._chunks
        lengths = np.diff(self._bounds, prepend=0, append=self._total)
        return (np.arange(len(lengths)) & 1).astype(bool).repeat(lengths)


def query_vector_of(model: Model, query: Query) -> QueryVector | None:
    """None for a query without words. Raises ModelError if the model's provider fails."""
    if not (query.terms and (text := query.text)):
        return None
    words = spaced(text)
    return QueryVector(model.fingerprint, model.embed_query(text if words == text else f"{text} {words}"))


class DenseRetriever:
    def __init__(self, snapshot: Snapshot, query_vector: QueryVector) -> None:
        self.method = "exact"
        self._snapshot, self.query_vector = snapshot, query_vector

    def nearest(self, region: Region, floor: float = WEIGHTS.min_cosine) -> Rows:
        """A large region of the base is left to the vector store, once that has loaded. The rest is scanned."""
        proposed = self._proposed(region)
        if proposed is None and region.size * _GATHER_COST < sum(end - first for first, end in region.stretches):
            rows = region.rows()
            parts = (self.cosines(part) for part in np.split(rows, range(_GATHER_ROWS, len(rows), _GATHER_ROWS)))
            return rows[_largest(np.concatenate(list(parts)), floor)]
        start = 0 if proposed is None else self._snapshot.chunks.starts[1]
        cosines = np.zeros(len(self._snapshot.chunks) - start, np.float32)
        for vectors, base, top in self._vectors():
            for first, end in region.stretches if base >= start else ():
                if (low := max(first, base)) < (high := min(end, top)):
                    cosines[low - start : high - start] = vectors.cosines(
                        self.query_vector, slice(low - base, high - base)
                    )
        if proposed is None:
            cosines *= region.mask
            return _largest(cosines, floor)
        self.method = "approximate"
        later = np.arange(start, start + len(cosines))
        cosines = np.concatenate((self.cosines(proposed), cosines * region.holds(later)))
        return np.concatenate((proposed, later))[_largest(cosines, floor)]

    def cosines(self, sorted_rows: Rows) -> Cosines:
        """Zero where there is no vector of this model."""
        cosines = np.zeros(len(sorted_rows), np.float32)
        for vectors, base, top in self._vectors():
            low, high = sorted_rows.searchsorted((base, top))
            if low < high:
                cosines[low:high] = vectors.cosines(self.query_vector, sorted_rows[low:high] - base)
        return cosines

    def _proposed(self, region: Region) -> Rows | None:
        base = self._snapshot.segments[0]
        if not base.approximate or base.info.model != self.query_vector.model or region.size < approximate.MIN_ROWS:
            return None
        if not self.query_vector.scale:  # No token of the query is known.
            return np.empty(0, np.int64)
        rows = base.approximate.near(self.query_vector.vector, len(base.chunks) / region.size)
        if rows is None or len(rows := rows[region.holds(rows)]) < WEIGHTS.dense_depth:
            return None  # What is nearest lies outside the region, so the index cannot say what is nearest inside.
        return np.sort(rows)

    def _vectors(self) -> Iterator[tuple[Vectors, int, int]]:
        """With the rows at which each starts and ends."""
        starts = self._snapshot.chunks.starts
        for at, segment in enumerate(self._snapshot.segments):
            if segment.vectors and segment.info.model == self.query_vector.model:
                yield segment.vectors, starts[at], starts[at + 1]


def _largest(values: Cosines, floor: float) -> Rows:
    """Where the largest values from `floor` up are. A sample raises the floor, to spare a full sort."""
    count = WEIGHTS.dense_depth
    if len(sample := values[::_SAMPLE_STEP]) > count:
        floor = max(floor, np.partition(sample, -count)[-count])
    rows = np.flatnonzero(values >= floor)
    return rows[np.argpartition(values[rows], -count)[-count:]] if len(rows) > count else rows
