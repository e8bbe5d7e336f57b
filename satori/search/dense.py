"""Candidates by cosine. A scan is bound by memory speed, so it reads only the stretches of rows that can matter."""

import numpy as np
from numpy.typing import NDArray

from satori.models.static import Embedder
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Mask, Rows, Snapshot
from satori.store.terms import spaced
from satori.store.vectors import Probe

_BLOCK = 256  # Rows. Reading that many unwanted ones costs about as much as starting another stretch.
_SAMPLE_STEP = 16

Cosines = NDArray[np.float32]


class Region:
    """Some chunks, as the stretches of rows that hold them."""

    def __init__(self, wanted: Mask) -> None:
        self.wanted = wanted
        blocks = np.zeros(-(-len(wanted) // _BLOCK) + 2, bool)  # With an empty one at each end.
        blocks[1:-1] = np.logical_or.reduceat(wanted, np.arange(0, len(wanted), _BLOCK))
        edges = (np.flatnonzero(blocks[1:] != blocks[:-1]) * _BLOCK).tolist()
        self.stretches: list[tuple[int, int]] = list(zip(edges[::2], edges[1::2], strict=True))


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
