"""Candidates by cosine. A scan is bound by memory speed, so it reads only the stretches of rows that can matter."""

import numpy as np
from numpy.typing import NDArray

from satori.models.static import Embedder
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Mask, Rows, Snapshot
from satori.store.terms import spaced
from satori.store.vectors import Probe

_MIN_GAP = 256  # Rows. Reading fewer unwanted ones is cheaper than starting another stretch.
_SAMPLE_STEP = 16

Cosines = NDArray[np.float32]


class Region:
    """Some chunks, as the stretches of rows that hold them."""

    def __init__(self, wanted: Mask) -> None:
        self.wanted = wanted
        edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        apart = np.flatnonzero(starts[1:] - ends[:-1] >= _MIN_GAP)
        firsts, lasts = [*starts[:1], *starts[apart + 1]], [*ends[apart], *ends[-1:]]
        self.stretches = [(int(first), int(last)) for first, last in zip(firsts, lasts, strict=True)]


class Dense:
    def __init__(self, snapshot: Snapshot, embedder: Embedder, text: str) -> None:
        words = spaced(text)
        self._snapshot = snapshot
        self._probe = Probe(embedder.fingerprint, embedder.embed([text if words == text else f"{text} {words}"])[0])

    def nearest(self, region: Region) -> Rows:
        """An exact scan."""
        cosines = self._snapshot.cosines_in(self._probe, region.stretches)
        cosines *= region.wanted
        return _largest(cosines, WEIGHTS.dense_depth, WEIGHTS.min_cosine)

    def cosines(self, rows: Rows) -> Cosines:
        """`rows` are sorted."""
        return self._snapshot.cosines_at(self._probe, rows)


def _largest(values: Cosines, count: int, floor: float) -> Rows:
    """Where the `count` largest values from `floor` up are. A sample raises the floor, to spare a full sort."""
    if len(sample := values[::_SAMPLE_STEP]) > count:
        floor = max(floor, np.partition(sample, -count)[-count])
    rows = np.flatnonzero(values >= floor)
    return rows[np.argpartition(values[rows], -count)[-count:]] if len(rows) > count else rows
