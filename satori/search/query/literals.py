"""Applies `must:`, `regex:` and `exclude:`.

A symbol holds a text if any of its lines does; top-level text, if its file does.
"""

from collections.abc import Iterator

import numpy as np

from satori.extract.facts import NO_SYMBOL
from satori.search.query.parsing import Query
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, spans


class LiteralFilter:
    """Marks the `symbols` and the `files` that hold every `must:` and `regex:`, and no `exclude:`.

    A place here is a file's row and a line, packed into one number that sorts by both.
    """

    def __init__(self, snapshot: Snapshot, query: Query, searched: Mask) -> None:
        """Only the `searched` files are scanned for patterns."""
        self._snapshot = snapshot
        self._has_must = query.requires_text
        self.patterns = query.patterns
        self.symbols: Mask = np.ones(len(snapshot.symbols), bool)
        self.files: Mask = np.ones(len(snapshot.files), bool)
        must_rows = [np.empty(0, np.int64)]
        must_places = [np.empty(0, np.int64)]
        for rows, places, must in self._each_operator(query, searched):
            files, symbols = np.zeros_like(self.files), np.zeros_like(self.symbols)
            files[places >> 32] = True
            symbols[self._symbols_around(places, np.flatnonzero(files))] = True
            owners = snapshot.chunk_owners(rows)  # Closing brackets after a symbol are in its chunk.
            symbols[owners[owners != NO_SYMBOL]] = True
            self.symbols &= symbols == must
            self.files &= files == must
            if must:
                must_rows.append(rows)
                must_places.append(places)
        self._must_rows = np.concatenate(must_rows)
        self._must_places = _without_repeats(np.sort(np.concatenate(must_places)))

    def chunks(self) -> Mask:
        """Mark the chunks whose owner passes. If there is a `must:`, a chunk has to hold one itself too."""
        snapshot = self._snapshot
        passing = np.full(len(snapshot.chunks), not self._has_must)
        if self._has_must:
            rows = self._must_rows
        else:  # Only a file that holds an `exclude:` has chunks that fail.
            failing = np.flatnonzero(~self.files)
            rows = spans(snapshot.first_chunk[failing], snapshot.first_chunk[failing + 1])
        owners = snapshot.chunk_owners(rows)
        passing[rows] = self.files[snapshot.chunk_files(rows)]
        passing[rows[owners != NO_SYMBOL]] = self.symbols[owners[owners != NO_SYMBOL]]
        return passing

    def lines(self, file: int, first: int, last: int) -> list[int]:
        """List the lines in this range that hold a `must:` or match a `regex:`."""
        low, high = self._must_places.searchsorted((file << 32 | first, file << 32 | last + 1))
        return [place & 0xFFFFFFFF for place in self._must_places[low:high].tolist()]

    def first_line_in(self, file: int, chunk: int) -> int:
        """Return the first such line of a chunk, or 0 if it has none."""
        chunks = self._snapshot.chunks
        return min(self.lines(file, chunks.item("start_line", chunk), chunks.item("end_line", chunk)), default=0)

    def _each_operator(self, query: Query, searched: Mask) -> Iterator[tuple[Rows, Rows, bool]]:
        """Yield the chunks and the sorted places that each operator finds, and whether it wants them."""
        snapshot = self._snapshot
        for literal, must in [(text, True) for text in query.must] + [(text, False) for text in query.exclude]:
            rows = np.fromiter(snapshot.chunks_holding(literal), np.int64)
            yield rows, self._places(literal, rows), must
        for pattern in query.patterns:
            from satori.search.text.scan import LineTest, places_of, scan_index

            hits = scan_index(LineTest([pattern]), snapshot, searched)
            yield _without_repeats(hits.pieces), places_of(hits, snapshot), True

    def _places(self, literal: bytes, rows: Rows) -> Rows:
        """Find the lines of these chunks that hold the literal's first line."""
        snapshot = self._snapshot
        start = literal.partition(b"\n")[0]
        firsts = snapshot.chunk_files(rows) << 32 | snapshot.chunks.take("start_line", rows)
        places: list[int] = []
        for row, first in zip(rows.tolist(), firsts.tolist(), strict=True):
            places += [at for at, line in enumerate(snapshot.chunk_text(row).split(b"\n")[:-1], first) if start in line]
        return np.array(places, np.int64)

    def _symbols_around(self, places: Rows, files: Rows) -> Rows:
        """Find the symbols of these files whose lines include one of the places."""
        snapshot = self._snapshot
        rows = spans(snapshot.first_symbol[files], snapshot.first_symbol[files + 1])
        own = np.repeat(files << 32, snapshot.files["symbols"][files])
        firsts, lasts = (own | snapshot.symbols.take(column, rows) for column in ("lead_line", "end_line"))
        return rows.compress(places.searchsorted(firsts) < places.searchsorted(lasts, "right"))


def _without_repeats(rows: Rows) -> Rows:
    """Drop the repeats from sorted rows, in a small part of the time that `np.unique` takes."""
    return rows.compress(np.diff(rows, prepend=-1) != 0)
