"""Finds candidates by cosine. A scan is bound by memory speed, so it reads only the stretches of rows that matter.

There is no cheaper first pass by sign bits: on Django, rescoring its best 1,000 loses 6% of the true top ten.
"""

import functools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from satori.models.loader import Model
from satori.search.query.parsing import Query
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot
from satori.store.stacked import Member, StackedSnapshot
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
    """The chunks to search: all those of some files, or the ones marked in `chunks`.

    It keeps them as runs of rows. A stretch joins runs that are so close that it is cheaper to scan the gaps too.
    """

    def __init__(self, snapshot: Snapshot, files: Mask, chunks: Mask | None = None) -> None:
        self._files, self._chunks = files, chunks
        edges = np.flatnonzero(np.diff(files if chunks is None else chunks, prepend=False, append=False))
        self._bounds = snapshot.first_chunk[edges] if chunks is None else edges  # A run's start, then its end.
        firsts, ends = self._bounds[::2], self._bounds[1::2]
        self.size = int((ends - firsts).sum())
        apart = np.ones(len(firsts) + 1, bool)
        apart[1:-1] = firsts[1:] - ends[:-1] > _GAP
        firsts, ends = firsts[apart[:-1]], ends[apart[1:]]
        self.stretches = list(zip(firsts.tolist(), ends.tolist(), strict=True))
        self.stretched_size = int((ends - firsts).sum())
        self._stretch_ends = (ends - firsts).cumsum()
        self._skipped = ends - self._stretch_ends  # For each stretch, the rows before it that are in none.

    def within(self, member: Member) -> "Region":
        """Return its part in one repository of a stack, by that one's own rows."""
        chunks = None if self._chunks is None else self._chunks[member.chunks]
        return Region(member.snapshot, self._files[member.files], chunks)

    def rows(self) -> Rows:
        return spans(self._bounds[::2], self._bounds[1::2])

    def holds(self, rows: Rows) -> Mask:
        return (self._bounds.searchsorted(rows, "right") & 1).astype(bool)

    def rows_at(self, positions: Rows) -> Rows:
        """Return the rows at these positions in the stretches, laid end to end."""
        rows: Rows = positions + self._skipped[self._stretch_ends.searchsorted(positions, "right")]
        return rows

    @functools.cached_property
    def mask(self) -> Mask:
        """Mark the region's own rows in the stretches, laid end to end."""
        lengths = np.diff(self._bounds, prepend=0)
        is_own = (np.arange(len(lengths)) & 1).astype(bool).repeat(lengths)
        return np.concatenate([is_own[:0], *(is_own[first:end] for first, end in self.stretches)])


def query_vector_of(model: Model, query: Query) -> QueryVector | None:
    """Embed the query, or return None if it has no words. Raise ModelError if the model's provider fails."""
    text = query.text
    if not text or not query.terms:
        return None
    words = spaced(text)
    vector = model.embed_query(text if words == text else f"{text} {words}")
    return QueryVector(model.fingerprint, vector, model.quality)


class DenseRetriever:
    def __init__(self, snapshot: Snapshot, query_vector: QueryVector) -> None:
        self.method = "exact"
        self.query_vector = query_vector
        self._snapshot = snapshot

    def nearest(self, region: Region, floor: float = WEIGHTS.min_cosine) -> Rows:
        """Find the region's chunks that are nearest to the query, with a cosine of at least `floor`.

        A large region of the base is left to the vector store, once that has loaded. The rest is scanned.
        """
        if isinstance(self._snapshot, StackedSnapshot) and region.size >= approximate.MIN_ROWS:
            return self._nearest_of_members(self._snapshot, region, floor)
        proposed = self._proposed(region)
        if proposed is not None:
            self.method = "approximate"
            start = self._snapshot.chunks.starts[1]
            scanned = self._scan(region, start)
            later = region.rows_at(np.arange(region.stretched_size - len(scanned), region.stretched_size))
            cosines = np.concatenate((self.cosines(proposed), scanned * region.holds(later)))
            return np.concatenate((proposed, later))[_largest(cosines, floor)]
        is_scattered = region.size * _GATHER_COST < region.stretched_size
        if is_scattered:
            rows = region.rows()
            batches = np.split(rows, range(_GATHER_ROWS, len(rows), _GATHER_ROWS))
            return rows[_largest(np.concatenate([self.cosines(batch) for batch in batches]), floor)]
        cosines = self._scan(region, 0)
        cosines *= region.mask
        return region.rows_at(_largest(cosines, floor))

    def cosines(self, sorted_rows: Rows) -> Cosines:
        """Return each chunk's cosine with the query, or zero where it has no vector of this model."""
        cosines = np.zeros(len(sorted_rows), np.float32)
        for vectors, base, top in self._vectors():
            low, high = sorted_rows.searchsorted((base, top))
            if low < high:
                cosines[low:high] = vectors.cosines(self.query_vector, sorted_rows[low:high] - base)
        return cosines

    def in_members_without_vectors(self, rows: Rows) -> Mask | None:
        """Mark the chunks of those of a stack's repositories whose base has no vectors of this model."""
        if not isinstance(self._snapshot, StackedSnapshot):
            return None
        lacking = np.zeros(len(rows), bool)
        for member in self._snapshot.members:
            if member.snapshot.segments[0].info.model != self.query_vector.model:
                lacking |= (member.chunks.start <= rows) & (rows < member.chunks.stop)
        return lacking

    def _nearest_of_members(self, stack: StackedSnapshot, region: Region, floor: float) -> Rows:
        """Search each repository apart, since each has a vector store of its own."""
        found = []
        for member in stack.members:
            own = DenseRetriever(member.snapshot, self.query_vector)
            found.append(own.nearest(region.within(member), floor) + member.chunks.start)
            if own.method == "approximate":
                self.method = own.method
        rows: Rows = np.sort(np.concatenate(found))
        return rows[_largest(self.cosines(rows), floor)]

    def _scan(self, region: Region, start: int) -> Cosines:
        """Return the cosines of the stretches, laid end to end, from the row `start` on."""
        stretches = [(max(first, start), end) for first, end in region.stretches if end > start]
        cosines = np.zeros(sum(end - first for first, end in stretches), np.float32)
        for vectors, base, top in self._vectors():
            at = 0
            for first, end in stretches:
                low, high = max(first, base), min(end, top)
                if low < high:
                    rows = slice(low - base, high - base)
                    cosines[at + low - first : at + high - first] = vectors.cosines(self.query_vector, rows)
                at += end - first
        return cosines

    def _proposed(self, region: Region) -> Rows | None:
        """Ask the base's approximate index for near rows. Return None if the base has to be scanned instead."""
        base = self._snapshot.segments[0]
        if not base.approximate or base.info.model != self.query_vector.model or region.size < approximate.MIN_ROWS:
            return None
        if not self.query_vector.scale:  # No token of the query is known.
            return np.empty(0, np.int64)
        rows = base.approximate.near(self.query_vector.vector, len(base.chunks) / region.size)
        if rows is None:
            return None
        rows = rows[region.holds(rows)]
        if len(rows) < WEIGHTS.dense_depth:
            return None  # What is nearest lies outside the region, so the index cannot say what is nearest inside.
        return np.sort(rows)

    def _vectors(self) -> Iterator[tuple[Vectors, int, int]]:
        """Yield each segment's vectors of this model, with the rows at which the segment starts and ends."""
        starts = self._snapshot.chunks.starts
        for at, segment in enumerate(self._snapshot.segments):
            if segment.vectors and segment.info.model == self.query_vector.model:
                yield segment.vectors, starts[at], starts[at + 1]


def _largest(values: Cosines, floor: float) -> Rows:
    """Find the positions of the largest values from `floor` up. A sample raises the floor, to spare a full sort."""
    count = WEIGHTS.dense_depth
    sample = values[::_SAMPLE_STEP]
    if len(sample) > count:
        floor = max(floor, np.partition(sample, -count)[-count])
    rows = np.flatnonzero(values >= floor)
    return rows[np.argpartition(values[rows], -count)[-count:]] if len(rows) > count else rows
