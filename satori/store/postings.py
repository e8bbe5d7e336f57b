"""Keeps a small delta's terms in one sorted table, which takes a fraction of a millisecond to write and to open.

A tantivy commit syncs fourteen times and may merge, which would cost more than all the rest of an edit.
"""

from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from satori.store.arrow.files import write_table
from satori.store.tables import Rows, from_arrays, numbers, read_table, spans
from satori.store.terms import BODY, NAME

POSTINGS = "postings.arrow"
MAX_POSTED_CHUNKS = 20_000

_SEEDS = {NAME: 1, BODY: 2}

Counts = NDArray[np.int32]


def term_keys(terms: list[tuple[str, str]]) -> NDArray[np.uint64]:
    """Hash each (field, term) pair."""
    return np.array([xxh3_64_intdigest(term.encode(), _SEEDS[field]) for field, term in terms], np.uint64)


class Postings(NamedTuple):
    """Holds one entry for each term of each chunk, sorted by key."""

    keys: NDArray[np.uint64]
    rows: Counts
    counts: Counts
    lengths: Counts  # Of the chunk's field, in terms.

    @classmethod
    def of(cls, chunks: list[tuple[str, str]]) -> Self:
        """Build postings from the terms of each chunk's name and body."""
        parts = []
        for at, field in enumerate((NAME, BODY)):
            terms = [chunk[at].encode().split() for chunk in chunks]
            lengths = np.array([len(each) for each in terms], np.int32)
            hashes = map(xxh3_64_intdigest, chain.from_iterable(terms), repeat(_SEEDS[field]))
            rows = np.arange(len(terms), dtype=np.int32).repeat(lengths)
            parts.append(cls(np.fromiter(hashes, np.uint64, len(rows)), rows, np.ones_like(rows), lengths[rows]))
        keys, rows, _, lengths = cls.joined(parts)
        if not len(keys):
            return parts[0]
        firsts = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]) | (rows[1:] != rows[:-1])))
        return cls(keys[firsts], rows[firsts], np.diff(firsts, append=len(keys)).astype(np.int32), lengths[firsts])

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = columns[0].argsort(kind="stable")
        return cls(*(column[order] for column in columns))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(numbers(column) for column in read_table(folder / POSTINGS).columns))

    def write(self, folder: Path) -> None:
        write_table(folder / POSTINGS, from_arrays(self._asdict()))

    def renumbered(self, new_rows: Counts) -> Self:
        """Give each chunk its new row, and drop those whose new row is negative."""
        rows = new_rows[self.rows]
        kept = rows >= 0
        return type(self)(self.keys[kept], rows[kept], self.counts[kept], self.lengths[kept])

    def find(self, keys: NDArray[np.uint64]) -> tuple[Rows, Rows]:
        """Return the entries that have any of these keys, and for each the position of its key in `keys`."""
        firsts, ends = self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")
        return spans(firsts, ends), np.arange(len(keys)).repeat(ends - firsts)
