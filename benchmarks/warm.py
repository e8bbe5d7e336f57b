"""Times warm searches as an agent's program sees them, each against the fastest of five ripgrep runs for it.

The calls are an agent's own: text replies and no `debug`. The times include the relay and the freshness check.
`django-issue.txt` is a model-written report, with prose, code and a traceback. It describes no real ticket.
"""

import time
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.client import Client
from benchmarks.contenders import Satori, time_ripgrep
from benchmarks.report import Figures, Row, Target
from benchmarks.samples import Columns, Samples, p95
from benchmarks.speed import WARM_PASSES

PROGRAMS = ["satori", "rg"]
RIPGREP_RUNS = 5
ISSUE = Path(__file__).with_name("django-issue.txt")
ISSUE_PATTERN = "bulk_update"  # What an agent would give ripgrep instead.

ROWS = {
    "warm search p50, ms": Row("search", median, 1000, 1),
    "warm search p95, ms": Row("search", p95, 1000, 1),
    "warm search / ripgrep, p50": Row("search ratio", median, 1, 3),
    "warm search / ripgrep, p95": Row("search ratio", p95, 1, 3),
    "issue of 5,000 characters, first time, ms": Row("new issue", median, 1000, 1),
    "issue of 5,000 characters, first time / ripgrep": Row("new issue ratio", median, 1, 2),
    "the same again with limit 50, ms": Row("issue", median, 1000, 1),
    "the same again with limit 50 / ripgrep": Row("issue ratio", median, 1, 2),
}


def measure(bench: Bench, columns: Columns) -> None:
    columns |= {"Satori": Samples(), "ripgrep": Samples()}
    with bench.contender(Satori) as satori:
        satori.index()
        for _ in range(bench.rounds):
            satori.sandbox.stop()  # Each round has a host to which the questions are new.
            _measure_round(bench, satori, columns)


def _measure_round(bench: Bench, satori: Satori, columns: Columns) -> None:
    def fastest_ripgrep(pattern: str) -> float:
        return min(time_ripgrep(bench.programs["rg"], satori.root, pattern) for _ in range(RIPGREP_RUNS))

    def note(name: str, seconds: float, ripgrep_seconds: float) -> None:
        columns["Satori"].note(name, seconds)
        columns["Satori"].note(f"{name} ratio", seconds / ripgrep_seconds)
        columns["ripgrep"].note(name, ripgrep_seconds)

    ripgrep = {question: fastest_ripgrep(pattern) for question, pattern in bench.questions}
    ripgrep_for_issue = fastest_ripgrep(ISSUE_PATTERN)
    issue = ISSUE.read_text()
    with satori.connect() as client:
        satori.ask(client, "main entry point")  # Not warm yet.
        for question, _ in bench.questions * WARM_PASSES:
            note("search", _time_search(client, query=question), ripgrep[question])
        note("new issue", _time_search(client, query=issue), ripgrep_for_issue)
        for _ in range(WARM_PASSES):
            note("issue", _time_search(client, query=issue, limit=50), ripgrep_for_issue)


def _time_search(client: Client, **arguments: object) -> float:
    """Time one search. Raise unless it has results, and all that it needs for them."""
    start = time.perf_counter()
    reply = client.text("search_codebase", **arguments)
    seconds = time.perf_counter() - start
    lines = [line for line in reply.split("\n") if not line.startswith("warning WEAK_MATCH")]
    if not lines[0].startswith("1. "):
        raise RuntimeError(f"a degraded answer: {lines[0]}")
    return seconds


def targets(figures: Figures) -> list[Target]:
    limits = {
        "warm search / ripgrep, p95": 0.1,
        "issue of 5,000 characters, first time / ripgrep": 1,
        "the same again with limit 50 / ripgrep": 1,
    }
    return [Target(title, figures[title]["Satori"], limit) for title, limit in limits.items()]
