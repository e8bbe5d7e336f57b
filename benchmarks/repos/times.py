"""Times calls over ten repositories, and the same calls in the one that each is about, in turns."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.bench import read_table
from benchmarks.client import Client, Json
from benchmarks.samples import Samples, p95

SIZE = 10
_ROUNDS = 3
_EDITS = 3  # In each repository.


class _Call(NamedTuple):
    row: str  # Of the table.
    tool: str
    root: Path
    arguments: Json
    edited: Path | None = None  # This file is changed just before the call.


def ten_of(labels: Path) -> list[str]:
    return random.Random(0).sample(sorted({row["repo"] for row in read_table(labels)}), SIZE)


def measure(client: Client, roots: list[Path], labels: Path) -> Iterator[str]:
    """A figure is the mean, over the ten, of that of the calls about each. The files under `roots` are edited."""
    calls = [call for root in roots for call in _calls(client, root, labels)]
    warm = [call for call in calls if not call.edited]
    for call in warm:
        _time_both(client, call, roots, Samples())
    samples: dict[str, dict[Path, Samples]] = {}
    for call in warm * _ROUNDS + [call for call in calls if call.edited]:
        _time_both(client, call, roots, samples.setdefault(call.row, {}).setdefault(call.root, Samples()))
    yield "| call | one, p50 (ms) | ten | ratio | one, p95 | ten | ratio |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for row, by_root in samples.items():
        cells: list[str] = []
        for figure in (median, p95):
            one, ten = (1000 * fmean(figure(each[name]) for each in by_root.values()) for name in ("one", "ten"))
            cells += f"{one:.1f}", f"{ten:.1f}", f"{ten / one:.1f}"
        yield f"| {row} | {' | '.join(cells)} |"


def _calls(client: Client, root: Path, labels: Path) -> Iterator[_Call]:
    """The graph is asked about the symbols that the labelled queries find first."""
    rows = [row for row in read_table(labels) if row["repo"] == root.name]
    for at, row in enumerate(rows):
        asked = {tool: {"query": row["query"]} for tool in ("search_codebase", "get_context")}
        best = client.satori("search_codebase", path=str(root), query=row["query"])["results"][0]
        if best["kind"] in ("function", "method", "class"):
            asked |= {tool: {"symbol": best["symbolId"]} for tool in ("call_graph", "find_references")}
        must = {"query": f'must:"{best["name"]}"'}
        yield _Call("lines that hold a name", "search_codebase", root, must | {"groupBy": "line"})
        yield _Call("must: a name", "search_codebase", root, must)
        if best["name"].isidentifier():
            yield _Call("regex: a name", "search_codebase", root, {"query": rf"regex:\b{best['name']}\b"})
        yield _Call("filters alone", "search_codebase", root, {"query": f"kind:class lang:{best['language']}"})
        for tool, arguments in asked.items():
            yield _Call(tool, tool, root, arguments)
            if at < _EDITS:
                yield _Call(f"{tool} after an edit", tool, root, arguments, root / best["file"])


def _time_both(client: Client, call: _Call, roots: list[Path], samples: Samples) -> None:
    others = [str(root) for root in roots if root != call.root]
    for name, repos in (("one", []), ("ten", others)):
        if call.edited:
            call.edited.write_bytes(call.edited.read_bytes() + b"\n")
        start = time.perf_counter()
        client.text(call.tool, path=str(call.root), repos=repos, **call.arguments)
        samples.note(name, time.perf_counter() - start)
