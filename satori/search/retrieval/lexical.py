"""Candidates by BM25, among the chunks that the filters allow."""

from itertools import compress

import numpy as np
from msgspec import Struct

from satori.search.query.filters import Allowed
from satori.search.retrieval.bm25 import Bm25
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.terms import BODY, NAME


class LexicalHits(Struct):
    rows: Rows  # Best first.
    scores: Scores
    rarities: dict[str, float]  # By term.
    missing: set[str]  # The terms that no chunk has.


class LexicalRetriever:
    def __init__(self, snapshot: Snapshot, allowed: Allowed, favour: bool) -> None:
        self._snapshot, self._allowed, self._favour = snapshot, allowed, favour
        self._spans = _spans(snapshot, allowed) if allowed.narrowed else None

    def lexical(self, terms: list[str], depth: int) -> LexicalHits:
        bm25 = Bm25(self._snapshot, [(field, term) for term in terms for field in (BODY, NAME)])
        weights = np.array([1.0, WEIGHTS.name_field] * len(terms))
        rows, scores = bm25.best(weights, False, self._favour, depth, self._allowed.passes, self._spans)
        missing = compress(terms, (bm25.frequencies[::2] + bm25.frequencies[1::2] == 0).tolist())
        return LexicalHits(rows, scores, dict(zip(terms, bm25.rarities()[::2].tolist(), strict=True)), set(missing))

    def holding_all(self, terms: list[str], depth: int) -> Rows:
        bm25 = Bm25(self._snapshot, [(BODY, term) for term in dict.fromkeys(terms)])
        weights = np.ones(len(bm25.frequencies))
        return bm25.best(weights, True, self._favour, depth, self._allowed.passes, self._spans)[0]


def _spans(snapshot: Snapshot, allowed: Allowed) -> dict[int, tuple[int, int] | None]:
    """A folder's chunks lie together. A wide span saves less than it costs."""
    spans: dict[int, tuple[int, int] | None] = {}
    files = snapshot.files.starts
    for at, segment in enumerate(snapshot.segments):
        if (own := allowed.files[files[at] : files[at + 1]]).any() and len(segment.chunks):
            first, end = segment.first_chunk[[own.argmax(), len(own) - own[::-1].argmax()]].tolist()
            spans[snapshot.chunks.starts[at]] = (first, end) if end - first < len(segment.chunks) // 2 else None
    return spans
