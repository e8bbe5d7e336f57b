"""Scores BM25 over all of a snapshot's segments with shared statistics. The formula is tantivy's, so scores mix."""

import math
from collections.abc import Callable, Mapping
from itertools import compress

import numpy as np

from satori.search.weights import Scores
from satori.source.filetypes import FAVOURED_ROLES, ROLES
from satori.store.postings import Postings, term_keys
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot
from satori.store.tables import Mask, Rows
from satori.store.terms import BODY, NAME
from satori.store.text_index import FAVOUR, Hits, Term, TextIndex

_K1, _B = 1.2, 0.75
_EXACT_LENGTHS = 24  # tantivy keeps a length in one byte: this much, and four significant bits of the rest.

IS_FAVOURED: Mask = np.isin(np.arange(len(ROLES)), FAVOURED_ROLES)


def favoured(snapshot: Snapshot, rows: Rows) -> Mask:
    """Mark those of the chunks that are in code or config, which the `runtime` scope prefers."""
    return IS_FAVOURED.take(snapshot.files.take("role", snapshot.chunk_files(rows)))


class Bm25:
    """Looks up some terms in every segment, whether that has a tantivy index or, as an edit's has, a table of postings.

    A replaced chunk in a tantivy index still counts in the statistics.
    """

    def __init__(self, snapshot: Snapshot, terms: list[Term]) -> None:
        self._snapshot = snapshot
        self._terms = terms
        self._indexes: list[tuple[TextIndex, int, Rows]] = []  # Each with its first row and its own frequencies.
        self.frequencies: Rows = np.zeros(len(terms), np.int64)
        keys = term_keys(terms)
        found = []
        for segment, first in zip(snapshot.segments, snapshot.chunks.starts, strict=False):
            posted = segment.terms
            if isinstance(posted, Postings):
                entries, which = posted.find(keys)
                if len(entries):
                    found.append((posted.rows[entries] + first, which, posted.counts[entries], posted.lengths[entries]))
            else:
                frequencies = posted.frequencies(terms)
                self._indexes.append((posted, first, frequencies))
                self.frequencies += frequencies
        # The tables' postings, as four columns: the chunk's row, the term's number, its count, and the field's length.
        self._posted = [np.concatenate(column) for column in zip(*found, strict=True)]
        if found:
            live = snapshot.live_files[snapshot.chunk_files(self._posted[0])]
            self._posted = [column[live] for column in self._posted]
            self.frequencies += np.bincount(self._posted[1], minlength=len(terms))
        chunks = snapshot.derived(_chunks_counted)
        # Each term's inverse document frequency. A term that no chunk has counts as if one had it.
        self.rarities = _rarity(np.maximum(self.frequencies, 1), chunks or 1)
        self.highest_rarity = math.log(chunks + 2)

    def statistics_of(self, stack: StackedSnapshot) -> tuple[Rows, Rows]:
        """Return the terms' frequencies with a row for each of the stack's members, and how many chunks each has."""
        firsts = np.array([member.chunks.start for member in stack.members])
        frequencies = np.zeros((len(firsts), len(self._terms)), np.int64)
        for _, first, own in self._indexes:
            frequencies[firsts.searchsorted(first, "right") - 1] += own
        if self._posted:
            np.add.at(frequencies, (firsts.searchsorted(self._posted[0], "right") - 1, self._posted[1]), 1)
        return frequencies, np.array([member.snapshot.derived(_chunks_counted) for member in stack.members])

    def focus_on(self, frequencies: Rows, sizes: Rows, chances: Scores) -> None:
        """Take rarities from each member by its chance. A word that is everywhere in one tells nothing within it."""
        sizes = np.maximum(sizes, 1)
        self.rarities = chances @ _rarity(np.maximum(frequencies, 1), sizes[:, None])
        self.highest_rarity = float(chances @ np.log(sizes + 2))

    def best(
        self,
        weights: Scores,
        every: bool,
        favour: bool,
        depth: int,
        passes: Callable[[Rows], Mask],
        spans: Mapping[int, tuple[int, int] | None] | None,
    ) -> Hits:
        """Find the best chunks that pass, and that have any of the terms with a weight, or `every` one.

        `favour` makes it easier for code and config to be among them; the scores come back without it. With a filter,
        `spans` has the first and last row that can pass in each segment where one can, by that segment's first row.
        """
        snapshot = self._snapshot
        weights = weights * self.rarities
        parts = [self._best_posted(weights, every, favour, passes)] if self._posted else []
        for index, first, frequencies in self._indexes:
            counts = (frequencies > 0) & (weights > 0)
            can_match = counts.all() if every else counts.any()
            if not can_match or (spans is not None and first not in spans):
                continue
            boosted = zip(self._terms, (weights / _rarity(frequencies, index.size)).tolist(), strict=True)
            boosts = dict(compress(boosted, counts.tolist()))
            limit = depth + min(depth // 4, len(snapshot.chunks) - snapshot.chunk_count)
            while True:  # The index knows nothing of filters and edits, so ask it for more until enough pass.
                rows, scores = index.best(boosts, every, limit, favour, spans[first] if spans else None)
                rows = rows + first
                passing = passes(rows)
                if len(rows) < limit or passing.sum() * (1 if spans is None else 2) >= depth:
                    break
                limit *= 6
            parts.append((rows[passing], scores[passing]))
        if not parts:
            return np.empty(0, np.int64), np.empty(0)
        rows, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(-scores, kind="stable")[:depth]
        rows, scores = rows[order], scores[order]
        if favour:
            scores = np.where(favoured(snapshot, rows), scores / FAVOUR, scores)
        return rows, scores

    def _best_posted(self, weights: Scores, every: bool, favour: bool, passes: Callable[[Rows], Mask]) -> Hits:
        """Score the chunks of the segments that have a table of postings, as tantivy would."""
        rows, which, counts, lengths = self._posted
        averages = self._snapshot.derived(_average_lengths)
        relative = _as_stored(lengths) / np.array([averages[field] for field, _ in self._terms])[which]
        each = weights[which] * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative))
        rows, chunk, matched = np.unique(rows.astype(np.int64), return_inverse=True, return_counts=True)
        scores = np.bincount(chunk, each, len(rows)).astype(np.float64)
        if favour:
            scores[favoured(self._snapshot, rows)] *= FAVOUR
        kept = passes(rows) & (matched >= len(self._terms) if every else scores > 0)
        return rows[kept], scores[kept]


def _rarity(frequencies: Rows, chunks: int | Rows) -> Scores:
    rarity: Scores = np.log1p((chunks - frequencies + 0.5) / (frequencies + 0.5))
    return rarity


def _as_stored(lengths: Rows) -> Rows:
    """Round the lengths down as tantivy does."""
    rest = np.maximum(lengths - _EXACT_LENGTHS, 0)
    stored: Rows = lengths - rest % (1 << np.maximum(np.frexp(rest)[1] - 4, 0))
    return stored


def _chunks_counted(snapshot: Snapshot) -> int:
    """Count the chunks that the statistics cover."""
    pairs = zip(snapshot.segments, snapshot.live_chunks_by_segment(), strict=True)
    return sum(live if isinstance(segment.terms, Postings) else len(segment.chunks) for segment, live in pairs)


def _average_lengths(snapshot: Snapshot) -> dict[str, float]:
    totals = sum(segment.derived(_total_lengths) for segment in snapshot.segments)
    return dict(zip((NAME, BODY), np.maximum(totals, 1) / len(snapshot.chunks), strict=True))


def _total_lengths(segment: Segment) -> Rows:
    return np.array([segment.array("files", f"{field}_terms").sum() for field in (NAME, BODY)])
