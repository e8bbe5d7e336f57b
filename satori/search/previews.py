"""Makes a result's preview: lines of the form `41: text`, the signature first, then the lines that match best."""

from collections.abc import Callable

from msgspec import Struct

from satori.search.ranking.ranking import Ranking
from satori.store.terms import beginning_of

MATCHING_LINES = 2
LINE_CHARS = 140
_MAX_HIGHLIGHTED_TERMS = 12
_MAX_PLACES = 6  # Of one word in one chunk.
_MAX_LISTED = 12
_LITERAL_WEIGHT = 100.0

Highlight = tuple[bytes, float]  # A lower-cased text that makes a line worth showing, and its weight.


class PreviewInput(Struct, array_like=True, gc=False):
    """All that a preview is made from, so that it can be made after the snapshot is gone."""

    text: bytes  # Of the chunk that matches best.
    first_line: int  # Of `text`.
    lead_line: int  # Only lines from here to `end_line` are the result's own.
    end_line: int
    name_line: int = 0
    signature: str = ""
    doc: str = ""
    literal_lines: list[int] = []  # All of its lines that hold a `must:`.
    line: int = 0  # The line to show, if that is known: a frame's, a key's or a message's.
    pattern_lines: list[tuple[int, str]] | None = None  # With a `regex:`, the lines to show, and their numbers.


def highlights_of(ranking: Ranking) -> list[Highlight]:
    """List what to look for in the results' lines. Rare words count more, and literals most."""
    highlights = [(literal.lower().strip(b"\n").partition(b"\n")[0], _LITERAL_WEIGHT) for literal in ranking.literals]
    rarest = sorted((count, term) for term, count in ranking.frequencies.items() if count)
    for count, term in rarest[:_MAX_HIGHLIGHTED_TERMS]:
        highlights.append((beginning_of(term).encode(), 1 + count**-0.25))
    return highlights


def preview(given: PreviewInput, highlights: list[Highlight]) -> str:
    if given.pattern_lines is None:
        lines = _given_line(given, highlights) or _matching_lines(given, highlights)
    else:
        lines = list(given.pattern_lines)
    if given.signature:
        doc = f" — {_cut(given.doc.partition('. ')[0])}" if given.doc and not lines else ""
        lines.insert(0, (given.name_line, given.signature + doc))
    elif not lines:
        top = enumerate(given.text.split(b"\n", 20)[:20], given.first_line)
        lines = [(number, _around(line, 0)) for number, line in top if line.strip()][:MATCHING_LINES]
    shown = [f"{number}: {line}" for number, line in lines]
    if others := sorted({*given.literal_lines} - {number for number, _ in lines}):
        rest = f" and {len(others) - _MAX_LISTED} more" if len(others) > _MAX_LISTED else ""
        shown.append(f"also on {', '.join(map(str, others[:_MAX_LISTED]))}{rest}")
    return "\n".join(shown)


def pattern_lines(given: PreviewInput, offset_in: Callable[[bytes], int]) -> list[tuple[int, str]]:
    """Return the first few of its chunk's matching lines. `offset_in` finds the match in a long line."""
    texts = given.text.split(b"\n")[:-1]
    lines = []
    for number in given.literal_lines:
        if not 0 <= number - given.first_line < len(texts):
            continue
        text = texts[number - given.first_line]
        is_long = len(text) > LINE_CHARS
        if is_long or number != given.name_line:
            lines.append((number, _around(text, offset_in(text) if is_long else 0)))
        if len(lines) == MATCHING_LINES:
            break
    return lines


def _given_line(given: PreviewInput, highlights: list[Highlight]) -> list[tuple[int, str]]:
    """Return the line that exact evidence points at, unless it is blank, the signature, or not the result's own."""
    if given.line == given.name_line or not given.lead_line <= given.line <= given.end_line:
        return []
    at = given.line - given.first_line
    line = b"".join(given.text.split(b"\n")[at : at + 1])
    if not line.strip():
        return []
    lower = line.lower()
    column = next((lower.find(wanted) for wanted, _ in highlights if wanted in lower), 0)
    return [(given.line, _around(line, column))]


def _matching_lines(given: PreviewInput, highlights: list[Highlight]) -> list[tuple[int, str]]:
    """Return the few lines whose highlights weigh the most, in their order and with their numbers."""
    lower = given.text.lower()
    find = lower.find
    found: dict[int, tuple[float, int]] = {}  # By the offset of a line's end: minus its score, and its first match.
    for wanted, weight in highlights:
        at = 0
        for _ in range(_MAX_PLACES):
            at = find(wanted, at)
            if at < 0:
                break
            line_end = find(b"\n", at)
            if line_end < 0:
                break
            score, first = found.get(line_end, (0, at))
            found[line_end] = score - weight, first
            at = line_end + 1
    lines: list[tuple[int, str]] = []
    for _, at in sorted(found.values()):
        number = given.first_line + lower.count(b"\n", 0, at)
        if given.lead_line <= number <= given.end_line and number != given.name_line:
            line_start = lower.rfind(b"\n", 0, at) + 1
            line = _around(given.text[line_start : find(b"\n", at)], at - line_start)
            if line.rstrip(",") not in given.signature and all(line != other for _, other in lines):
                lines.append((number, line))
                if len(lines) == MATCHING_LINES:
                    break
    return sorted(lines)


def _around(line: bytes, at: int) -> str:
    """Return the line, or of a long one the part around the match at this offset."""
    stripped = line.strip()
    if len(stripped) <= LINE_CHARS:
        return stripped.decode()
    start = at - LINE_CHARS // 3 if at > 2 * LINE_CHARS // 3 else 0
    part = _cut(line[start : start + 5 * LINE_CHARS].decode(errors="ignore").strip())
    return f"…{part}" if start else part


def _cut(text: str) -> str:
    return text if len(text) <= LINE_CHARS else f"{text[:LINE_CHARS]}…"
