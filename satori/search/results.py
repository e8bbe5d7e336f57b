"""Ranked rows to results that stand alone, each with its preview."""

import re

from msgspec import Struct

from satori.search.query import Query
from satori.search.ranking import Ranked, Ranking
from satori.store.snapshot import Snapshot
from satori.syntax.facts import KINDS, NO_SYMBOL

MATCHING_LINES = 2
LINE_CHARS = 140
_MAX_NEEDLES = 12
_MAX_PLACES = 6  # Of one word in one chunk.


class Result(Struct, rename="camel", gc=False):
    file: str
    start_line: int
    end_line: int
    symbol_id: str
    name: str
    kind: str
    language: str
    score: float
    preview: str  # Lines of the form `41: text`: the signature, then the lines that match best.


def results_of(snapshot: Snapshot, query: Query, ranking: Ranking) -> list[Result]:
    needles = _needles(snapshot, query, ranking.literals)
    return [_result(snapshot, ranked, needles) for ranked in ranking.results]


def _needles(snapshot: Snapshot, query: Query, literals: list[bytes]) -> list[tuple[bytes, float]]:
    """What to look for in lower-cased text, with its weight: rare words count more, and literals most."""
    by_rarity = sorted((count, term) for term in query.terms if (count := snapshot.text.frequency(term)))
    # A stem is the start of its words, but for the `i` that stands for a final `y`.
    words = [(re.sub("(?<=...)i$", "", term).encode(), 1 + count**-0.25) for count, term in by_rarity[:_MAX_NEEDLES]]
    return [(literal.lower().strip(b"\n").partition(b"\n")[0], 100.0) for literal in literals] + words


def _result(snapshot: Snapshot, ranked: Ranked, needles: list[tuple[bytes, float]]) -> Result:
    path, symbols, row = snapshot.paths[ranked.file], snapshot.symbols, ranked.symbol
    text, first = snapshot.chunk_text(ranked.chunk), snapshot.chunks["start_line"].item(ranked.chunk)
    shown: dict[int, str] = {}
    if row == NO_SYMBOL:
        symbol_id, name, kind = path, path.rpartition("/")[2], "file"
        last_chunk = snapshot.first_chunk[ranked.file + 1] - 1 if ranked.whole_file else ranked.chunk
        lead = start = first
        end = snapshot.chunks["end_line"].item(last_chunk)
    else:
        symbol_id, name = f"{path}::{symbols.string('qualified', row)}", symbols.string("name", row)
        kind = KINDS[symbols["kind"].item(row)]
        lead, start, end = (
            symbols["lead_line"].item(row),
            symbols["start_line"].item(row),
            symbols["end_line"].item(row),
        )
        shown[symbols["name_line"].item(row)] = symbols.string("signature", row)
    matching = _matching_lines(text, first, needles, lead, end, shown)
    if not matching and row == NO_SYMBOL:
        lines = enumerate(text.split(b"\n", 20)[:20], first)
        matching = dict([(number, _excerpt(line, 0)) for number, line in lines if line.strip()][:MATCHING_LINES])
    elif not matching and (doc := symbols.string("doc", row)):
        ((number, signature),) = shown.items()
        shown[number] = f"{signature} — {doc if len(doc) <= LINE_CHARS else doc[:LINE_CHARS] + '…'}"
    preview = "\n".join([f"{number}: {line}" for number, line in (shown | matching).items()])
    language = snapshot.files.string("language", ranked.file)
    return Result(path, start, end, symbol_id, name, kind, language, ranked.score, preview)


def _matching_lines(
    text: bytes, first: int, needles: list[tuple[bytes, float]], lead: int, end: int, shown: dict[int, str]
) -> dict[int, str]:
    lower = text.lower()
    scores: dict[int, float] = {}  # By the offset of the line's end.
    found_at: dict[int, int] = {}
    for needle, weight in needles:
        at = 0
        for _ in range(_MAX_PLACES):
            if (at := lower.find(needle, at)) < 0 or (line_end := lower.find(b"\n", at)) < 0:
                break
            scores[line_end] = scores.get(line_end, 0) + weight
            found_at.setdefault(line_end, at)
            at = line_end + 1
    lines = []
    for line_end in sorted(scores, key=lambda offset: (-scores[offset], offset)):
        number = first + lower.count(b"\n", 0, line_end)
        if lead <= number <= end and number not in shown:
            line_start = lower.rfind(b"\n", 0, line_end) + 1
            line = _excerpt(text[line_start:line_end], found_at[line_end] - line_start)
            if not any(line.rstrip(",") in signature for signature in shown.values()):
                lines.append((number, line))
                if len(lines) == MATCHING_LINES:
                    break
    return dict(sorted(lines))


def _excerpt(line: bytes, at: int) -> str:
    """A long line is cut to the part around the match."""
    if len(line.strip()) <= LINE_CHARS:
        return line.strip().decode()
    start = max(0, at - LINE_CHARS // 3) if at > 2 * LINE_CHARS // 3 else 0
    rest = line[start : start + 5 * LINE_CHARS].decode(errors="ignore").strip()
    return "…" * bool(start) + rest[:LINE_CHARS] + "…" * (len(rest) > LINE_CHARS)
