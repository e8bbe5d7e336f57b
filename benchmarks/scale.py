"""Measures Satori on the Linux kernel, against its own figures on the smaller repository in the same run."""

import json
import subprocess
import time
from pathlib import Path
from statistics import fmean, median

from benchmarks import progress, saves, speed
from benchmarks.bench import Bench, Question, read_questions
from benchmarks.client import Client
from benchmarks.contenders import Satori, time_ripgrep
from benchmarks.report import Figures, Row, Target
from benchmarks.samples import CROSSOVER_ROWS, Columns, Samples, p95

PROGRAMS = ["satori", "rg"]
SMALL, LARGE = "Django", "Linux"
KFREE = "mm/slab_common.c::kfree"  # Some 37,000 places call it.
_FULL_PAGE = 50
_WARM_UP_SECONDS = 30
_WARM_UP_POLL_SECONDS = 0.25

ROWS = {
    **progress.ROWS,
    "first search to the first approximate one, s": Row("warm-up", median, 1, 1),
    "questions searched approximately, %": Row("approximate", fmean, 100),
    "recall@10 against an exact scan": Row("recall", fmean, 1, 3),
    "recall@10 against the model's unrounded vectors": Row("unrounded recall", fmean, 1, 3),
    **{
        f"nearest of {rows:,} vectors, {way} p50, ms": Row(f"{way} {rows}", median, 1000, 1)
        for rows in CROSSOVER_ROWS
        for way in ("exact", "approximate")
    },
    "warm search p50, ms": Row("search", median, 1000, 1),
    "warm search p95, ms": Row("search", p95, 1000, 1),
    "check with no change p95, ms": Row("freshness", p95, 1000, 2),
    "ripgrep p50, ms": Row("ripgrep", median, 1000),
    "ripgrep p95, ms": Row("ripgrep", p95, 1000),
    "memory after the searches, MB": Row("idle memory", median),
    "start to first answer, stored index, s": Row("first answer", median, 1, 2),
    "first page of `kfree`'s callers, s": Row("call_graph", median, 1, 2),
    "first page of `kfree`'s references, s": Row("find_references", median, 1, 2),
    **saves.ROWS,
    "disk, MB": Row("disk", max),
}


def measure(bench: Bench, columns: Columns) -> None:
    columns |= {SMALL: Samples(), LARGE: Samples()}
    for number in range(1, bench.rounds + 1):  # A short build is noisy, and every ratio rests on it.
        with bench.contender(Satori) as satori:
            progress.follow_cold_index(satori, bench.questions[0], columns[SMALL])
            if number == bench.rounds:
                _use(bench, satori, bench.questions, ".py", columns[SMALL])

    questions = read_questions(Path(__file__).with_name("linux.tsv"))
    with bench.contender(Satori, bench.linux) as satori:
        progress.follow_cold_index(satori, questions[0], columns[LARGE])
        with satori.connect() as client:
            _await_approximate(client, questions[0], columns[LARGE])
        _use(bench, satori, questions, ".c", columns[LARGE])
        for _ in range(bench.rounds):
            first_pages(satori, questions[0], columns[LARGE])
        satori.sandbox.stop()
        columns[LARGE] |= _vectors(bench, satori, questions)


def first_pages(satori: Satori, question: Question, samples: Samples) -> None:
    """Time each as the first graph call of a host that has answered one search."""
    calls = [("call_graph", {"direction": "callers"}, "edges"), ("find_references", {}, "references")]
    for tool, arguments, listed in calls:
        satori.sandbox.stop()
        with satori.connect() as client:
            client.satori("search_codebase", query=question.question)
            start = time.perf_counter()
            reply = client.satori(tool, symbol=KFREE, **arguments)
            samples.note(tool, time.perf_counter() - start)
        if len(reply[listed]) < _FULL_PAGE:
            raise RuntimeError(f"{tool} gave no full page: {reply['warnings']}")


def _vectors(bench: Bench, satori: Satori, questions: list[Question]) -> dict[str, list[float]]:
    (index,) = satori.sandbox.home.glob(".satori/repos/*")
    python = Path(satori.program).with_name("python")
    command = [str(part) for part in (python, "-m", "benchmarks.vectors", index, bench.model)]
    asked = "\n".join(question for question, _ in questions)
    checkout = Path(__file__).parents[1]
    run = subprocess.run(command, cwd=checkout, input=asked, stdout=subprocess.PIPE, text=True, check=True)
    return dict(json.loads(run.stdout))


def _dense(client: Client, question: str) -> object:
    return client.satori("search_codebase", query=question, debug=True)["debug"]["dense"]


def _await_approximate(client: Client, first: Question, samples: Samples) -> None:
    """Wait for the approximate searcher, which loads in the background after a search has asked for it."""
    start = time.perf_counter()
    while time.perf_counter() - start < _WARM_UP_SECONDS:
        if _dense(client, first.question) == "approximate":
            samples.note("warm-up", time.perf_counter() - start)
            return
        time.sleep(_WARM_UP_POLL_SECONDS)


def _use(bench: Bench, satori: Satori, questions: list[Question], suffix: str, samples: Samples) -> None:
    samples.note("disk", satori.sandbox.stored_megabytes())
    with satori.connect() as client:
        speed.warm_searches(satori, client, questions, samples)
        for question, pattern in questions:
            samples.note("approximate", float(_dense(client, question) == "approximate"))
            samples.note("ripgrep", time_ripgrep(bench.programs["rg"], satori.root, pattern))
        samples.note("idle memory", speed.idle_memory(satori))
        saves.measure(bench, satori, client, saves.files_for(bench, satori, client, suffix), samples)
        client.satori("manage_index", action="sync")
    speed.starts(satori, questions[0], samples)


def targets(figures: Figures) -> list[Target]:
    own = {title: values[LARGE] for title, values in figures.items() if LARGE in values}

    def growth(title: str) -> float:
        return own[title] / figures[title][SMALL]

    waits = own.get("`not_ready` replies")
    late = own.get("of them, after the first text search", 0)
    estimated = own["of them, with an estimate"] / waits if waits else None
    return [
        Target(f"cold seconds per MB / {SMALL}'s", growth("cold index, s per MB"), 1.5),
        Target("start to the first text search, s", own["start to the first text search, s"], 178),
        Target("cold index, s", own["cold index, s"], 348),
        Target("peak memory while indexing, GiB", own["peak memory while indexing, MB"] * 1e6 / 2**30, 2),
        Target("`not_ready` replies without progress", own.get("of them, without progress"), 0),
        Target("share of `not_ready` replies with an estimate", estimated, 0.5, at_least=True),
        Target("`not_ready` replies to `create` after the first text search", late, 1, at_least=True),
        Target("warm search p95 / one ripgrep run", own["warm search p95, ms"] / own["ripgrep p50, ms"], 0.1),
        Target("questions searched approximately, %", own["questions searched approximately, %"], 50, at_least=True),
        Target("recall@10 against an exact scan", own.get("recall@10 against an exact scan"), 0.95, at_least=True),
        Target("first page of `kfree`'s callers, s", own["first page of `kfree`'s callers, s"], 2),
        Target("edits missing from the first reply", sum(figures["edits missing from the first reply"].values()), 0),
        Target(f"save to answer p95 / {SMALL}'s", growth("save to answer p95, ms"), 3),
    ]
