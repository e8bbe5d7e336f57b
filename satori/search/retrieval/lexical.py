"""Finds candidates by BM25, among the chunks that the filters allow."""

from typing import Self

import numpy as np
from msgspec import Struct

from satori.search.query.filters import Allowed
from satori.search.retrieval.bm25 import Bm25
from satori.search.retrieval.vocabulary import evidence_by_vocabulary
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot
from satori.store.tables import Rows
from satori.store.terms import BODY, NAME


class LexicalHits(Struct):
    rows: Rows  # Best first.
    scores: Scores


class TermCounts(Struct):
    """Has an element in each column for each term that was looked up."""

    rarities: Scores
    highest_rarity: float  # That of a term in only one chunk.
    in_bodies: Rows  # How many chunks have the term in their text,
    in_names: Rows  # and how many in their names.
    bm25: Bm25

    @classmethod
    def of(cls, bm25: Bm25) -> Self:
        return cls(bm25.rarities[::2], bm25.highest_rarity, bm25.frequencies[::2], bm25.frequencies[1::2], bm25)


class LexicalRetriever:
    def __init__(self, snapshot: Snapshot, allowed: Allowed, favour: bool) -> None:
        """With `favour`, code and config get among the hits more easily."""
        self._snapshot = snapshot
        self._allowed = allowed
        self._favour = favour
        self._spans = _spans(snapshot, allowed) if allowed.narrowed else None

    def look_up(self, terms: list[str]) -> TermCounts:
        return TermCounts.of(Bm25(self._snapshot, [(field, term) for term in terms for field in (BODY, NAME)]))

    def focus(self, counts: TermCounts, weights: Scores) -> tuple[TermCounts, Scores]:
        """Of several repositories, return the counts as the likely ones see them, and each one's evidence."""
        stack = self._snapshot
        if not isinstance(stack, StackedSnapshot):
            return counts, np.zeros(1)
        frequencies, sizes = counts.bm25.statistics_of(stack)
        evidence = evidence_by_vocabulary(frequencies, sizes, weights)
        odds = np.exp(WEIGHTS.focus * evidence)
        counts.bm25.focus_on(frequencies, sizes, odds / odds.sum())
        return TermCounts.of(counts.bm25), evidence

    def best(self, counts: TermCounts, weights: Scores, depth: int) -> LexicalHits:
        """Find the best chunks that have any term with a weight, in their body or in their names."""
        by_field = np.outer(weights, (1.0, WEIGHTS.name_field)).ravel()
        return LexicalHits(*counts.bm25.best(by_field, False, self._favour, depth, self._allowed.passes, self._spans))

    def holding_all(self, terms: list[str], depth: int) -> Rows:
        """Find the best chunks that have all of the terms in their body."""
        bm25 = Bm25(self._snapshot, [(BODY, term) for term in dict.fromkeys(terms)])
        weights = np.ones(len(bm25.frequencies))
        return bm25.best(weights, True, self._favour, depth, self._allowed.passes, self._spans)[0]


def _spans(snapshot: Snapshot, allowed: Allowed) -> dict[int, tuple[int, int] | None]:
    """Find the range of rows that can pass in each segment, since a folder's chunks lie together.

    A wide range saves less than it costs, so it is given as None.
    """
    spans: dict[int, tuple[int, int] | None] = {}
    starts = snapshot.files.starts
    for at, segment in enumerate(snapshot.segments):
        files = allowed.files[starts[at] : starts[at + 1]]
        if files.any() and len(segment.chunks):
            first, end = segment.first_chunk[[files.argmax(), len(files) - files[::-1].argmax()]].tolist()
            spans[snapshot.chunks.starts[at]] = (first, end) if end - first < len(segment.chunks) // 2 else None
    return spans
