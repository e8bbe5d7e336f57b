"""Measures how long `call_graph` takes: after a start, warm, on the commonest names, and after an edit."""

import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.client import Client
from benchmarks.contenders import Satori, time_ripgrep
from benchmarks.edits import pick_files
from benchmarks.report import Figures, Row, Target
from benchmarks.samples import Columns, Samples, p95

PROGRAMS = ["satori", "rg"]
SYMBOLS = 100  # One from each of this many files.
EDITS = 20
# In Django. Each has thousands of namesakes among the calls.
COMMON = {"save": "django/db/models/base.py::Model.save", "get": "django/db/models/query.py::QuerySet.get"}

ROWS = {
    "first search after a start, ms": Row("first search", median, 1000),
    "first call_graph after a start, ms": Row("first graph", median, 1000),
    "warm, a symbol not asked before, p50, ms": Row("new symbol", median, 1000, 1),
    "warm, a symbol not asked before, p95, ms": Row("new symbol", p95, 1000, 1),
    "warm, a symbol asked before, p50, ms": Row("same symbol", median, 1000, 1),
    "warm, a symbol asked before, p95, ms": Row("same symbol", p95, 1000, 1),
    "`save` as the first call_graph, ms": Row("callers of save", median, 1000),
    "`get` as the first call_graph, ms": Row("callers of get", median, 1000),
    "first call_graph after an edit p50, ms": Row("after an edit", median, 1000, 1),
    "first call_graph after an edit p95, ms": Row("after an edit", p95, 1000, 1),
}


def measure(bench: Bench, columns: Columns) -> None:
    columns |= {Satori.name: Samples(), "ripgrep": Samples()}
    with bench.contender(Satori) as satori:
        satori.index()
        measure_satori(bench, satori, bench.rounds, columns[Satori.name], columns["ripgrep"])


def measure_satori(bench: Bench, satori: Satori, rounds: int, own: Samples, ripgrep: Samples | None = None) -> None:
    """Take every figure on a repository that is indexed. Some of its files are left edited."""
    with satori.connect() as client:
        files = pick_files(satori.root, ".py", SYMBOLS, bench.seed, partial(satori.admits, client))
        symbols = _pick_symbols(client, files, random.Random(bench.seed))
    for number in range(rounds):
        _starts(satori, bench.questions[0].question, symbols[number % len(symbols)], own)
        _warm(bench, satori, symbols, own, ripgrep)
    with satori.connect() as client:
        for symbol in symbols[:EDITS]:
            with (satori.root / symbol.partition("::")[0]).open("a") as file:
                file.write("\nprint()\n")
            own.note("after an edit", _timed(partial(_ask, client, symbol)))


def _pick_symbols(client: Client, files: list[Path], chance: random.Random) -> list[str]:
    outlines = (client.satori("file_outline", file=str(file))["symbols"] for file in files)
    callable_ids = ([s["symbolId"] for s in each if s["kind"] in ("function", "method", "class")] for each in outlines)
    return [chance.choice(ids) for ids in callable_ids if ids]


def _starts(satori: Satori, question: str, symbol: str, samples: Samples) -> None:
    """Time first questions, each in a host of its own. The first two include the host's start."""

    def start_and(ask: Callable[[Client], object]) -> float:
        satori.sandbox.stop()
        start = time.perf_counter()
        with satori.connect() as client:
            ask(client)
            return time.perf_counter() - start

    samples.note("first search", start_and(partial(satori.ask, question=question)))
    samples.note("first graph", start_and(partial(_ask, symbol=symbol)))
    for name, common in COMMON.items():
        if (satori.root / common.partition("::")[0]).exists():
            satori.sandbox.stop()
            with satori.connect() as client:
                satori.ask(client, question)
                samples.note(f"callers of {name}", _timed(partial(_ask, client, common)))


def _warm(bench: Bench, satori: Satori, symbols: list[str], own: Samples, ripgrep: Samples | None) -> None:
    """Time each symbol twice in a new host, which has resolved nothing yet."""
    satori.sandbox.stop()
    with satori.connect() as client:
        _ask(client, symbols[0])  # Not warm yet.
        for symbol in symbols[1:]:  # In turns, so that a slow spell of the machine hits both.
            own.note("new symbol", _timed(partial(_ask, client, symbol)))
            if ripgrep is not None:
                name = symbol.replace("::", ".").rpartition(".")[2].partition("#")[0]
                ripgrep.note("new symbol", time_ripgrep(bench.programs["rg"], satori.root, name))
        for symbol in symbols[1:]:
            own.note("same symbol", _timed(partial(_ask, client, symbol)))


def _ask(client: Client, symbol: str) -> None:
    client.satori("call_graph", symbol=symbol)


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def targets(figures: Figures) -> list[Target]:
    search, first, p50, new, _, same, save, get, *_ = (figures.get(title, {}) for title in ROWS)
    own = Satori.name
    ripgrep = p50["ripgrep"]
    return [
        Target("first call_graph less first search, ms", first[own] - search[own], 300),
        Target("warm p95, a symbol not asked before / one ripgrep run", new[own] / ripgrep, 0.2),
        Target("warm p95, a symbol asked before / one ripgrep run", same[own] / ripgrep, 0.2),
        Target("`save`, ms", save.get(own), 1000),
        Target("`get`, ms", get.get(own), 1000),
    ]
