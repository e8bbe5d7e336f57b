"""Renders scores as Markdown, and misses as lines of source."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import astuple

from benchmarks.graph.score import Counts, Score
from benchmarks.graph.source import Source
from benchmarks.graph.truth import Place, Subject

_TEXT_CHARS = 140
_FIGURES = "precision | recall | call sites | wrong sites | unjudged edges | outline | definitions"


class Result(NamedTuple):
    subject: Subject
    oracle: str
    tool: str
    counts: Counts


def by_subject(results: list[Result]) -> str:
    rows = [
        f"| {subject.name}{' (held out)' * subject.held_out} | {oracle} | {tool} | {_figures(counts)} |"
        for subject, oracle, tool, counts in results
    ]
    return "\n".join([f"| subject | oracle | tool | {_FIGURES} |", "|---|---|---|" + "--:|" * 7, *rows])


def by_language(results: list[Result]) -> str:
    """Tabulate the scores by language, pooling the sites of its subjects."""
    groups: dict[tuple[str, str], list[Counts]] = {}
    for result in results:
        groups.setdefault((result.subject.language, result.tool), []).append(result.counts)
    rows = [
        f"| {language} | {tool} | {_figures(Counts(*map(sum, zip(*map(astuple, group), strict=True))))} |"
        for (language, tool), group in groups.items()
    ]
    return "\n".join([f"| language | tool | {_FIGURES} |", "|---|---|" + "--:|" * 7, *rows])


def _figures(counts: Counts) -> str:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.3f}" if whole else ""

    edges = share(counts.right, counts.right + counts.wrong), share(counts.found, counts.calls)
    numbers = (f"{number:,}" for number in (counts.calls, counts.wrong, counts.unjudged))
    return " | ".join([*edges, *numbers, share(counts.outlined, counts.defined), f"{counts.defined:,}"])


def misses(score: Score, source: Source) -> Iterator[str]:
    def quote(file: str, line: int) -> str:
        return source.line(file, line).strip()[:_TEXT_CHARS]

    for edge, site in score.wrong:
        truth = "no such site" if site is None else _places(site.targets) or "outside"
        target = f"{edge.target.name} {edge.target.file}:{edge.target.start}"
        text = quote(edge.file, edge.line)
        yield f"WRONG {edge.file}:{edge.line} -> {target} ({edge.note}), oracle: {truth} | {text}"
    for site in score.missed:
        yield f"MISSED {site.file}:{site.line} {site.name} -> {_places(site.targets)} | {quote(site.file, site.line)}"
    for defined in score.not_outlined:
        yield f"UNLISTED {defined.file}:{defined.line} {defined.name} | {quote(defined.file, defined.line)}"


def _places(places: list[Place]) -> str:
    return " ".join(f"{file}:{line}" for file, line in places[:3])
