"""`must:` and `exclude:`. A symbol holds a text if any of its lines does; top-level text answers for its whole file."""

import numpy as np

from satori.search.query import Query
from satori.store.snapshot import Mask, Rows, Snapshot
from satori.syntax.facts import NO_SYMBOL


class Literals:
    """A place is a file's row and a line, as one number that sorts by both."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot = snapshot
        self.symbols: Mask = np.ones(len(snapshot.symbols), bool)
        self.files: Mask = np.ones(len(snapshot.files), bool)
        self._showing: Mask = np.full(len(snapshot.chunks), not query.must)
        wanted = [np.empty(0, np.int64)]
        symbol_files = snapshot.symbol_file << 32
        firsts, lasts = symbol_files | snapshot.symbols["lead_line"], symbol_files | snapshot.symbols["end_line"]
        for literal, must in (*((text, True) for text in query.must), *((text, False) for text in query.exclude)):
            rows = list(snapshot.chunks_holding(literal))
            places = self._places(literal, rows)
            self.symbols &= (places.searchsorted(firsts) < places.searchsorted(lasts, "right")) == must
            self.files &= np.isin(np.arange(len(self.files)), places >> 32) == must
            if must:
                self._showing[rows] = True
                wanted.append(places)
        self._wanted = np.unique(np.concatenate(wanted))

    def chunks(self) -> Mask:
        """Those whose owner passes and that, given a `must:`, have one to show."""
        owners = self._snapshot.chunk_owner
        passing = np.where(
            owners == NO_SYMBOL, self.files[self._snapshot.chunk_file], np.append(self.symbols, 0)[owners]
        )
        return np.logical_and(passing, self._showing)

    def lines(self, file: int, first: int, last: int) -> list[int]:
        """Those in this range that hold a `must:`."""
        low, high = self._wanted.searchsorted((file << 32 | first, file << 32 | last + 1))
        return [place & 0xFFFFFFFF for place in self._wanted[low:high].tolist()]

    def _places(self, literal: bytes, rows: list[int]) -> Rows:
        snapshot, start = self._snapshot, literal.partition(b"\n")[0]
        places: list[int] = []
        for row in rows:
            first = snapshot.chunk_file.item(row) << 32 | snapshot.chunks["start_line"].item(row)
            places += [at for at, line in enumerate(snapshot.chunk_text(row).split(b"\n")[:-1], first) if start in line]
        return np.array(places, np.int64)
