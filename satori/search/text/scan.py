"""Scans pieces of text, each of whole lines, on all cores. Only a piece that may match is split into lines."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from satori.core.system import usable_cores
from satori.search.text.pattern import Pattern, column_of, lines_of, offsets_of, selected, without_line_feeds
from satori.search.text.sieve import holding, is_rare, run_for
from satori.search.text.syntax import Clause
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, starts

_threads = ThreadPoolExecutor(usable_cores(), "scan")


class LineTest(NamedTuple):
    """A line passes if it matches every wanted pattern, of which there is at least one, and no unwanted one."""

    wanted: Sequence[Pattern]
    unwanted: Sequence[Pattern] = ()

    @property
    def clauses(self) -> list[Clause]:
        return [clause for pattern in self.wanted for clause in pattern.clauses]


class Hits(NamedTuple):
    """The lines that passed, in order. Each array has an element for each line."""

    pieces: Rows
    lines: Rows  # Within the piece, from 0.
    offsets: Rows  # Of the line, within the piece.


_NO_HITS = Hits(*np.empty((3, 0), np.int64))


def scan(test: LineTest, rows: Rows, sizes: Rows, read: Callable[[Rows], bytes]) -> Hits:
    """Scan the pieces with these rows and sizes. `read` joins the texts of some of the rows."""
    if not len(rows):
        return _NO_HITS
    batch_bytes = min(pattern.batch_bytes for pattern in test.wanted)
    firsts = np.flatnonzero(np.diff(starts(sizes)[:-1] // batch_bytes, prepend=-1))
    batches = [slice(first, end) for first, end in pairwise([*firsts.tolist(), len(rows)])]
    run = run_for(test.clauses)

    def scan_batch(batch: slice) -> Hits:
        return _scan_text(test, run, rows[batch], starts(sizes[batch]), read(rows[batch]))

    return _joined(list(_threads.map(scan_batch, batches)))


def scan_index(test: LineTest, snapshot: Snapshot, files: Mask) -> Hits:
    """Scan these files of the index. The pieces are the snapshot's chunks, and small segments share a batch."""
    chunks = np.repeat(files, snapshot.files["chunks"])
    for segment, (first, end) in zip(snapshot.segments, pairwise(snapshot.chunks.starts), strict=True):
        if segment.grams and chunks[first:end].any():
            for clause in test.clauses:
                chunks[first:end] &= segment.grams.may_hold(clause, segment.offsets)
    rows = np.flatnonzero(chunks)

    def read(some: Rows) -> bytes:
        return b"".join([segment.joined_text(own) for segment, own in snapshot.chunks.runs(some)])

    return scan(test, rows, snapshot.chunks.take("size", rows), read)


def places_of(hits: Hits, snapshot: Snapshot) -> Rows:
    """Pack the file's row and the line's number of each hit in the index into one number, which sorts by both."""
    places: Rows = (
        snapshot.chunk_files(hits.pieces) << 32 | snapshot.chunks.take("start_line", hits.pieces) + hits.lines
    )
    return places


def _scan_text(test: LineTest, run: bytes, rows: Rows, offsets: Rows, text: bytes) -> Hits:
    pieces = column_of(text, offsets)
    has_rare_run = bool(run) and is_rare(run, pieces)
    sieves = [partial(holding, run)] if has_rare_run else [pattern.candidates for pattern in test.wanted]
    for sieve in sieves:
        candidates = sieve(pieces)
        if not candidates.any():
            return _NO_HITS
        pieces = selected(pieces, candidates)
        rows = rows[candidates]
    all_lines = lines_of(pieces)
    line_offsets = offsets_of(all_lines)
    tried = holding(run, all_lines) if has_rare_run else np.ones(len(all_lines), bool)
    if not tried.any():
        return _NO_HITS
    lines = without_line_feeds(selected(all_lines, tried))
    passing = np.logical_and.reduce([pattern.matching(lines) for pattern in test.wanted])
    for pattern in test.unwanted:
        passing &= ~pattern.matching(lines)
    found = np.flatnonzero(tried)[passing]
    piece_offsets = offsets_of(pieces)
    first_lines = line_offsets.searchsorted(piece_offsets)
    owners = np.arange(len(rows)).repeat(np.diff(found.searchsorted(first_lines)))
    return Hits(rows[owners], found - first_lines[owners], line_offsets[found] - piece_offsets[owners])


def _joined(parts: list[Hits]) -> Hits:
    return Hits(*map(np.concatenate, zip(_NO_HITS, *parts, strict=True)))
