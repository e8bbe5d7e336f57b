"""Collects matching lines in the order of their paths: all are counted, and those of one page are described."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from msgspec import Struct

from satori.core.ids import SymbolId
from satori.extract.facts import NO_SYMBOL
from satori.search.text.left_out import Piece, may_hold
from satori.search.text.pattern import Pattern
from satori.search.text.scan import Hits, LineTest, places_of, scan
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, spans

MAX_LINE_CHARS = 400
_BYTES_BEFORE_MATCH = 120


class LineMatch(Struct, rename="camel", omit_defaults=True):
    file: str
    line: int
    text: str
    symbol_id: SymbolId
    not_indexed: str = ""  # Why the index leaves its file out.


class FileHits(Struct, gc=False):
    """The matching lines of one file, which are the `hits` from `first` on."""

    path: str
    count: int
    first: int
    hits: Hits | None  # None once they are known to lie past the page.
    pieces: Sequence[Piece] = ()  # What the hits point into, if the file is not indexed.
    reason: str = ""
    is_shown: bool = True  # Or else only the numbers of its lines are given.


def in_index(hits: Hits, snapshot: Snapshot) -> list[FileHits]:
    firsts = hits.pieces.searchsorted(snapshot.first_chunk)
    counts = np.diff(firsts)
    has_hits = counts > 0
    columns = snapshot.paths(has_hits), counts[has_hits].tolist(), firsts[:-1][has_hits].tolist()
    return [FileHits(path, count, first, hits) for path, count, first in zip(*columns, strict=True)]


def in_pieces(test: LineTest, pieces: Sequence[Piece], reasons: dict[str, str], is_shown: bool) -> list[FileHits]:
    hits = _scan_pieces(test, pieces)
    runs = _runs(hits, pieces)
    return [FileHits(path, count, first, hits, pieces, reasons[path], is_shown) for path, first, count in runs]


def lines_by_path(pattern: Pattern, exclude: list[bytes], pieces: Sequence[Piece]) -> dict[str, list[int]]:
    """Return the numbers of the lines that match the pattern, and hold none of the excluded texts."""
    hits = _scan_pieces(LineTest([pattern], [Pattern.of_text(text) for text in exclude]), pieces)
    first_lines = np.array([piece.first_line for piece in pieces], np.int64)
    lines = (first_lines[hits.pieces] + hits.lines).tolist()
    return {path: lines[first : first + count] for path, first, count in _runs(hits, pieces)}


def within_symbols(hits: Hits, snapshot: Snapshot, symbols: Mask, top_level: bool) -> Hits:
    """Keep the hits in the index that lie in one of these symbols, or with `top_level` in no symbol's chunk."""
    rows = np.flatnonzero(symbols)
    kept = (snapshot.chunk_owners(hits.pieces) == NO_SYMBOL) & top_level
    kept[spans(*_covered(places_of(hits, snapshot), snapshot, rows))] = True
    return Hits(*(column[kept] for column in hits))


def page_of(files: list[FileHits], offset: int, limit: int, test: LineTest, snapshot: Snapshot) -> list[LineMatch]:
    """Describe `limit` lines from `offset` on. The files are in the order of their paths."""
    chosen = list(_shares(files, offset, offset + limit))
    indexed = [(file, rows) for file, rows in chosen if not file.reason]
    matches = _describe_indexed(indexed, test, snapshot) if indexed else []
    for file, rows in chosen:
        if file.reason:
            matches += _describe_left_out(file, rows, test)
    return sorted(matches, key=lambda match: match.file)


def forget_past(files: list[FileHits], end: int) -> None:
    """Sort the files, and let go of the text of those whose lines all come after the first `end`."""
    files.sort(key=lambda file: file.path)
    before = 0
    for file in files:
        if before >= end:
            file.hits = None
            file.pieces = ()
        before += file.count


def _scan_pieces(test: LineTest, pieces: Sequence[Piece]) -> Hits:
    rows = np.flatnonzero(may_hold(pieces, test.clauses))
    sizes = np.array([len(pieces[row].text) for row in rows.tolist()], np.int64)
    return scan(test, rows, sizes, lambda some: b"".join([pieces[row].text for row in some.tolist()]))


def _runs(hits: Hits, pieces: Sequence[Piece]) -> Iterator[tuple[str, int, int]]:
    """Yield each file that has hits, with the row of its first and their number."""
    counts = np.bincount(hits.pieces)
    first = 0
    for path, rows in groupby(np.flatnonzero(counts).tolist(), lambda row: pieces[row].path):
        count = sum(map(counts.item, rows))
        yield path, first, count
        first += count


def _shares(files: list[FileHits], start: int, end: int) -> Iterator[tuple[FileHits, range]]:
    """Yield the files that have some of these lines, each with the rows of its hits."""
    before = 0
    for file in files:
        if before >= end:
            return
        if before + file.count > start:
            yield file, range(file.first + max(0, start - before), file.first + min(file.count, end - before))
        before += file.count


def _describe_indexed(chosen: list[tuple[FileHits, range]], test: LineTest, snapshot: Snapshot) -> list[LineMatch]:
    all_hits = chosen[0][0].hits
    assert all_hits
    rows = np.sort(np.array([row for _, own in chosen for row in own]))
    hits = Hits(*(column[rows] for column in all_hits))
    places = places_of(hits, snapshot)
    symbols = _symbols_at(places, snapshot.chunk_owners(hits.pieces), snapshot).tolist()
    texts = {chunk: snapshot.chunk_text(chunk) for chunk in set(hits.pieces.tolist())}
    matches = []
    for chunk, offset, place, symbol in zip(
        hits.pieces.tolist(), hits.offsets.tolist(), places.tolist(), symbols, strict=True
    ):
        path = snapshot.path(place >> 32)
        symbol_id = SymbolId(path, "" if symbol == NO_SYMBOL else snapshot.symbols.string("qualified", symbol))
        matches.append(LineMatch(path, place & 0xFFFFFFFF, _line_at(texts[chunk], offset, test), symbol_id))
    return matches


def _describe_left_out(file: FileHits, rows: range, test: LineTest) -> Iterator[LineMatch]:
    assert file.hits
    for row, line, offset in zip(*(column[rows.start : rows.stop].tolist() for column in file.hits), strict=True):
        piece = file.pieces[row]
        text = _line_at(piece.text, offset, test) if file.is_shown else ""
        yield LineMatch(file.path, piece.first_line + line, text, SymbolId(file.path), file.reason)


def _symbols_at(places: Rows, owners: Rows, snapshot: Snapshot) -> Rows:
    """Find the symbol around each place: its chunk's owner, or a member that has no chunk, such as a constant."""
    files = np.unique(places >> 32)
    rows = spans(snapshot.first_symbol[files], snapshot.first_symbol[files + 1])
    firsts, ends = _covered(places, snapshot, rows)
    at = spans(firsts, ends)
    around = rows.repeat(ends - firsts)
    parents = snapshot.symbols.take("parent", around)
    parents = np.where(parents == NO_SYMBOL, NO_SYMBOL, parents + snapshot.first_symbol[places[at] >> 32])
    is_member = parents == owners[at]
    symbols = owners.copy()
    # Blank lines and closing brackets join the chunk before them, and so can lie outside its owner.
    is_stray = owners != NO_SYMBOL
    is_stray[at[around == owners[at]]] = False
    symbols[is_stray] = NO_SYMBOL
    is_chosen = is_member | is_stray[at]
    symbols[at[is_chosen]] = around[is_chosen]
    return symbols


def _covered(places: Rows, snapshot: Snapshot, symbols: Rows) -> tuple[Rows, Rows]:
    """Return, for each symbol, the half-open range of the places that lie in it."""
    files = snapshot.symbol_files(symbols) << 32
    firsts, lasts = (files | snapshot.symbols.take(column, symbols) for column in ("lead_line", "end_line"))
    return places.searchsorted(firsts), places.searchsorted(lasts, "right")


def _line_at(text: bytes, offset: int, test: LineTest) -> str:
    """Return the line that starts here, or of a long one the part around its first match."""
    raw = text[offset : text.index(b"\n", offset)]
    line = raw.decode()
    if len(line) <= MAX_LINE_CHARS:
        return line
    start = max(0, test.wanted[0].offset_in(raw) - _BYTES_BEFORE_MATCH)
    rest = raw[start:].decode(errors="ignore")
    return f"{'…' if start else ''}{rest[:MAX_LINE_CHARS]}{'…' if len(rest) > MAX_LINE_CHARS else ''}"
