"""Ranked rows to results that need no snapshot."""

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.search.previews import Highlight, PreviewInput, preview
from satori.search.query.literals import LiteralFilter
from satori.search.ranking.ranking import Ranked
from satori.store.snapshot import Snapshot

_MAX_HELD_BYTES = 3000


class Result(Struct, array_like=True, gc=False):
    file: str
    start_line: int
    end_line: int
    symbol_id: str
    name: str
    kind: str
    language: str
    score: float
    digest: int  # Of its file.
    source: (
        PreviewInput | str
    )  # Most results are never shown, so a preview is made only then, unless its chunk is large.

    def preview(self, highlights: list[Highlight]) -> str:
        return self.source if isinstance(self.source, str) else preview(self.source, highlights)


def result_of(
    snapshot: Snapshot, ranked: Ranked, highlights: list[Highlight], literals: LiteralFilter | None
) -> Result:
    path, row = snapshot.path(ranked.file), ranked.symbol
    text, first = snapshot.chunk_text(ranked.chunk), snapshot.chunks.item("start_line", ranked.chunk)
    if row == NO_SYMBOL:
        symbol_id, name, kind = path, path.rpartition("/")[2], "file"
        last_chunk = snapshot.first_chunk[ranked.file + 1] - 1 if ranked.named else ranked.chunk
        start, end = first, snapshot.chunks.item("end_line", last_chunk)
        source = PreviewInput(text, first, start, end)
    else:
        symbol = snapshot.symbol(row)
        symbol_id, name, kind = f"{path}::{symbol.qualified}", symbol.name, symbol.kind
        start, end = symbol.start_line, symbol.end_line
        source = PreviewInput(text, first, symbol.lead_line, end, symbol.name_line, symbol.signature, symbol.doc)
        # The lines that repeat its name say less than its doc does.
        if ranked.named and symbol.doc and not literals and not ranked.line:
            source.text = b""
    source.line = ranked.line
    if literals:
        # Lines with only brackets belong to the chunk beside them, so a symbol answers for those too.
        around = (snapshot.chunk_at(ranked.file, line) for line in (source.lead_line, end))
        low, high = map(snapshot.chunks.item, ("start_line", "end_line"), around)
        owns = snapshot.chunks.item("owner", ranked.chunk) + snapshot.first_symbol[ranked.file] == row
        source.literal_lines = literals.lines(ranked.file, *((low, high) if owns else (source.lead_line, end)))
    language, digest = snapshot.files.string("language", ranked.file), snapshot.files.item("digest", ranked.file)
    held = source if len(source.text) <= _MAX_HELD_BYTES else preview(source, highlights)
    return Result(path, start, end, symbol_id, name, kind, language, ranked.score, digest, held)
