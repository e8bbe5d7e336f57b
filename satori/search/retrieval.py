"""Candidates by BM25, among the chunks that the filters allow."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from satori.search.filters import Allowed
from satori.search.weights import WEIGHTS
from satori.source.filetypes import FAVOURED_ROLES
from satori.store.snapshot import Mask, Rows, Snapshot
from satori.store.text_index import BODY, FAVOUR, NAME, Hits

Scores = NDArray[np.float64]


class Retriever:
    def __init__(self, snapshot: Snapshot, allowed: Allowed, favour: bool) -> None:
        """`favour` makes it easier for code and config to be among the candidates. Scores come back without it."""
        self._snapshot, self._allowed, self._favour = snapshot, allowed, favour
        self._ids: tuple[int, int] | None = None
        if allowed.narrowed:
            ids, first, last = snapshot.chunks["id"], allowed.chunks.argmax(), -1 - allowed.chunks[::-1].argmax()
            if ids[last] - ids[first] < len(ids) // 2:  # A folder's chunks lie together.
                self._ids = int(ids[first]), int(ids[last])

    def lexical(self, terms: list[str], depth: int) -> tuple[Rows, Scores]:
        weights = {(field, term): w for term in terms for field, w in ((BODY, 1.0), (NAME, WEIGHTS.name_field))}
        rows, scores = self._filtered(lambda n: self._snapshot.text.best(weights, n, self._favour, self._ids), depth)
        if self._favour:
            scores = np.where(self._snapshot.derived(favoured_chunks)[rows], scores / FAVOUR, scores)
        return rows, scores

    def holding_all(self, terms: list[str], depth: int) -> Rows:
        return self._filtered(lambda n: self._snapshot.text.holding_all(terms, n, self._favour, self._ids), depth)[0]

    def _filtered(self, search: Callable[[int], Hits], depth: int) -> tuple[Rows, Scores]:
        """The index knows nothing of filters, so ask it for more until enough pass."""
        limit = depth
        while True:
            ids, scores = search(limit)
            rows = self._snapshot.chunks["id"].searchsorted(ids)
            passing = self._allowed.chunks[rows]
            if len(ids) < limit or 2 * passing.sum() >= depth:
                return rows[passing][:depth], scores[passing][:depth]
            limit *= 6


def favoured_chunks(snapshot: Snapshot) -> Mask:
    return np.isin(snapshot.files["role"], FAVOURED_ROLES)[snapshot.chunk_file]
