"""A result's preview: lines of the form `41: text`, the signature first, then the lines that match best."""

from msgspec import Struct

from satori.search.retrieval.bm25 import Bm25
from satori.store.snapshot import Snapshot
from satori.store.terms import BODY, beginning_of

MATCHING_LINES = 2
LINE_CHARS = 140
_MAX_NEEDLES = 12
_MAX_PLACES = 6  # Of one word in one chunk.
_MAX_LISTED = 12
_LITERAL_WEIGHT = 100.0

Highlight = tuple[bytes, float]  # What to look for in lower-cased text, and its weight.


class PreviewInput(Struct, array_like=True, gc=False):
    text: bytes  # The best chunk.
    first_line: int  # Of `text`.
    lead_line: int  # Only lines from here to `end_line` are the result's own.
    end_line: int
    name_line: int = 0
    signature: str = ""
    doc: str = ""
    literal_lines: list[int] = []  # All of its lines that hold a `must:`.
    line: int = 0  # The one to show, if that is known: a frame's, a key's or a message's.


def highlights_of(snapshot: Snapshot, terms: list[str], literals: list[bytes]) -> list[Highlight]:
    """Rare words count more, and literals most."""
    highlights = [(literal.lower().strip(b"\n").partition(b"\n")[0], _LITERAL_WEIGHT) for literal in literals]
    counts = Bm25(snapshot, [(BODY, term) for term in terms]).frequencies.tolist()
    for count, term in sorted(pair for pair in zip(counts, terms, strict=True) if pair[0])[:_MAX_NEEDLES]:
        highlights.append((beginning_of(term).encode(), 1 + count**-0.25))
    return highlights


def preview(source: PreviewInput, highlights: list[Highlight]) -> str:
    lines = _given_line(source, highlights) or _matching_lines(source, highlights)
    if source.signature:
        doc = f" — {_cut(source.doc.partition('. ')[0])}" if source.doc and not lines else ""
        lines.insert(0, (source.name_line, source.signature + doc))
    elif not lines:
        top = enumerate(source.text.split(b"\n", 20)[:20], source.first_line)
        lines = [(number, _excerpt(line, 0)) for number, line in top if line.strip()][:MATCHING_LINES]
    shown = [f"{number}: {line}" for number, line in lines]
    if others := sorted({*source.literal_lines} - {number for number, _ in lines}):
        rest = f" and {len(others) - _MAX_LISTED} more" if len(others) > _MAX_LISTED else ""
        shown.append(f"also on {', '.join(map(str, others[:_MAX_LISTED]))}{rest}")
    return "\n".join(shown)


def _given_line(source: PreviewInput, highlights: list[Highlight]) -> list[tuple[int, str]]:
    if source.line != source.name_line and source.lead_line <= source.line <= source.end_line:
        at = source.line - source.first_line
        for line in filter(bytes.strip, source.text.split(b"\n")[at : at + 1]):
            places = (place for needle, _ in highlights if (place := line.lower().find(needle)) >= 0)
            return [(source.line, _excerpt(line, next(places, 0)))]
    return []


def _matching_lines(source: PreviewInput, highlights: list[Highlight]) -> list[tuple[int, str]]:
    lower = source.text.lower()
    find = lower.find
    found: dict[int, tuple[float, int]] = {}  # By the offset of a line's end: minus its score, and its first match.
    for needle, weight in highlights:
        at = 0
        for _ in range(_MAX_PLACES):
            if (at := find(needle, at)) < 0 or (line_end := find(b"\n", at)) < 0:
                break
            score, first = found.get(line_end, (0, at))
            found[line_end] = score - weight, first
            at = line_end + 1
    lines: list[tuple[int, str]] = []
    for _, at in sorted(found.values()):
        number = source.first_line + lower.count(b"\n", 0, at)
        if source.lead_line <= number <= source.end_line and number != source.name_line:
            line_start = lower.rfind(b"\n", 0, at) + 1
            line = _excerpt(source.text[line_start : find(b"\n", at)], at - line_start)
            if line.rstrip(",") not in source.signature and all(line != other for _, other in lines):
                lines.append((number, line))
                if len(lines) == MATCHING_LINES:
                    break
    return sorted(lines)


def _excerpt(line: bytes, at: int) -> str:
    """A long line is cut to the part around the match."""
    if len(stripped := line.strip()) <= LINE_CHARS:
        return stripped.decode()
    start = at - LINE_CHARS // 3 if at > 2 * LINE_CHARS // 3 else 0
    return "…" * bool(start) + _cut(line[start : start + 5 * LINE_CHARS].decode(errors="ignore").strip())


def _cut(text: str) -> str:
    return text if len(text) <= LINE_CHARS else f"{text[:LINE_CHARS]}…"
