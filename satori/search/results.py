"""Turns ranked rows into results that need no snapshot, so that they can be kept for later pages."""

from msgspec import Struct

from satori.core.ids import SymbolId
from satori.extract.facts import KINDS, NO_SYMBOL
from satori.search.previews import Highlight, PreviewInput, pattern_lines, preview
from satori.search.query.literals import LiteralFilter
from satori.search.ranking.ranking import Ranked
from satori.store.snapshot import Snapshot

_ROUTE = KINDS.index("route")
_MAX_HELD_BYTES = 3000
MAX_SOURCE_LINES, MAX_SOURCE_BYTES = 80, 4000


class Result(Struct, array_like=True, gc=False):
    file: str
    start_line: int
    end_line: int
    qualified: str  # It is empty for top-level text.
    name: str
    kind: str
    language: str
    score: float
    digest: int  # Of its file.
    # Most results are never shown, so a preview is made only then. That of a large chunk is made at once.
    to_preview: PreviewInput | str

    @property
    def symbol_id(self) -> SymbolId:
        return SymbolId(self.file, self.qualified)

    def preview(self, highlights: list[Highlight]) -> str:
        return self.to_preview if isinstance(self.to_preview, str) else preview(self.to_preview, highlights)


def has_routes(snapshot: Snapshot, ranked: list[Ranked]) -> bool:
    return any(each.symbol != NO_SYMBOL and snapshot.symbols.item("kind", each.symbol) == _ROUTE for each in ranked)


def results_of(
    snapshot: Snapshot, highlights: list[Highlight], literals: LiteralFilter | None, ranked: list[Ranked]
) -> list[Result]:
    return [result_of(snapshot, each, highlights, literals) for each in ranked]


def result_of(
    snapshot: Snapshot, ranked: Ranked, highlights: list[Highlight], literals: LiteralFilter | None
) -> Result:
    path = snapshot.path(ranked.file)
    text = snapshot.chunk_text(ranked.chunk)
    first = snapshot.chunks.item("start_line", ranked.chunk)
    if ranked.symbol == NO_SYMBOL:
        qualified, name, kind = "", path.rpartition("/")[2], "file"
        last_chunk = snapshot.first_chunk[ranked.file + 1] - 1 if ranked.named else ranked.chunk
        start, end = first, snapshot.chunks.item("end_line", last_chunk)
        given = PreviewInput(text, first, start, end)
    else:
        symbol = snapshot.symbol(ranked.symbol)
        qualified, name, kind = symbol.qualified, symbol.name, symbol.kind
        start, end = symbol.start_line, symbol.end_line
        given = PreviewInput(text, first, symbol.lead_line, end, symbol.name_line, symbol.signature, symbol.doc)
        # The lines that repeat its name say less than its doc does.
        if ranked.named and symbol.doc and not literals and not ranked.line:
            given.text = b""
    given.line = ranked.line
    if literals:
        given.literal_lines = literals.lines(ranked.file, *_lines_answered_for(snapshot, ranked, given.lead_line, end))
        if literals.patterns:
            given.pattern_lines = pattern_lines(given, literals.patterns[0].offset_in)
    language = snapshot.files.string("language", ranked.file)
    digest = snapshot.files.item("digest", ranked.file)
    to_preview = given if len(given.text) <= _MAX_HELD_BYTES else preview(given, highlights)
    return Result(path, start, end, qualified, name, kind, language, ranked.score, digest, to_preview)


def source_of(snapshot: Snapshot, ranked: Ranked) -> str:
    """Return a result's source if it is clearly the answer, and a symbol that is short enough to go with the reply."""
    if not ranked.is_clear or ranked.symbol == NO_SYMBOL:
        return ""
    symbol = snapshot.symbol(ranked.symbol)
    start, end = symbol.start_line, symbol.end_line
    if end - start >= MAX_SOURCE_LINES:
        return ""
    first, last = snapshot.chunk_at(ranked.file, start), snapshot.chunk_at(ranked.file, end)
    lines = b"".join(map(snapshot.chunk_text, range(first, last + 1))).split(b"\n")
    skipped = start - snapshot.chunks.item("start_line", first)
    source = b"\n".join(lines[skipped : skipped + end - start + 1])
    return source.decode() if len(source) <= MAX_SOURCE_BYTES else ""


def _lines_answered_for(snapshot: Snapshot, ranked: Ranked, first: int, last: int) -> tuple[int, int]:
    """Widen an owner's lines to whole chunks, since lines with only brackets belong to the chunk beside them."""
    chunks = snapshot.chunks
    if chunks.item("owner", ranked.chunk) + snapshot.first_symbol[ranked.file] != ranked.symbol:
        return first, last
    first_chunk, last_chunk = snapshot.chunk_at(ranked.file, first), snapshot.chunk_at(ranked.file, last)
    return chunks.item("start_line", first_chunk), chunks.item("end_line", last_chunk)
