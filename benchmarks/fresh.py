"""Measures what staying current costs: after a save, with no change, in a new worktree, and from the command line."""

import os
import time
from pathlib import Path
from statistics import median

from benchmarks import floods, saves, speed
from benchmarks.bench import Bench
from benchmarks.client import Client
from benchmarks.contenders import Codegraph, Contender, Satori, Semble, time_ripgrep
from benchmarks.edits import KINDS
from benchmarks.report import Figures, Row, Target
from benchmarks.samples import Columns, Samples, p95

PROGRAMS = ["satori", "semble", "codegraph", "rg"]
PEERS: list[type[Contender]] = [Semble, Codegraph]

ROWS = {
    **saves.ROWS,
    **{f"{kind} p50, ms": Row(kind, median, 1000, 1, cut="capped") for kind in KINDS},
    **floods.ROWS,
    "check with no change p95, ms": Row("freshness", p95, 1000, 2),
    "cold index, s": Row("cold index", median, 1, 2),
    "new worktree, s": Row("worktree", median, 1, 2),
    "a search as a whole process p50, ms": Row("process", median, 1000, 1),
    "a search as a whole process p95, ms": Row("process", p95, 1000, 1),
}


def measure(bench: Bench, columns: Columns) -> None:
    columns |= {name: Samples() for name in (Satori.name, *(peer.name for peer in PEERS), "ripgrep")}
    own = columns[Satori.name]
    with bench.contender(Satori) as satori:
        speed.cold_index(satori, own)
        with satori.connect() as client:
            speed.warm_searches(satori, client, bench.questions, own)
            files = measure_satori(bench, satori, client, own, columns["ripgrep"])
        floods.measure(satori, bench.rounds, own)
    for kind in PEERS:
        with bench.contender(kind) as peer:
            speed.cold_index(peer, columns[kind.name])
            with peer.connect() as client:  # A new session, which for Semble ends the cooldown of its cold build.
                saves.measure(bench, peer, client, files, columns[kind.name])


def measure_satori(
    bench: Bench, satori: Satori, client: Client, own: Samples, ripgrep: Samples | None = None
) -> list[Path]:
    """Time commands, saves and new worktrees on a repository that is indexed. Return the files that were edited."""
    for question, pattern in bench.questions:  # In turns, so that a slow spell of the machine hits both.
        own.note("process", satori.time_command(question))
        if ripgrep is not None:
            ripgrep.note("process", time_ripgrep(bench.programs["rg"], satori.root, pattern))
    files = saves.files_for(bench, satori, client, ".py")
    saves.measure(bench, satori, client, files, own)
    _worktrees(satori, bench.rounds, own)
    return files


def _worktrees(satori: Satori, count: int, samples: Samples) -> None:
    satori.git("commit", "-q", "-m", "The files of the worktrees")
    for number in range(count):
        folder = satori.root.with_name(f"worktree-{number}")
        satori.git("worktree", "add", "-q", "--detach", str(folder))
        os.sync()  # As before a cold index.
        start = time.perf_counter()
        samples.note("worktree", satori.index(folder) - start)


def targets(figures: Figures) -> list[Target]:
    own = {title: values[Satori.name] for title, values in figures.items() if Satori.name in values}
    process = figures["a search as a whole process p50, ms"]

    def lead(peer: str) -> float:
        return min(figures[title][peer] / own[title] for title in ("save to answer p50, ms", "save to answer p95, ms"))

    return [
        Target("edits missing from the first reply", own["edits missing from the first reply"], 0),
        Target(floods.NOT_FRESH, own[floods.NOT_FRESH], 0),
        Target("save to answer p95, ms", own["save to answer p95, ms"], 100),
        *(Target(f"{p.name}'s / ours, the lesser of p50 and p95", lead(p.name), 5, at_least=True) for p in PEERS),
        Target("check with no change p95, ms", own["check with no change p95, ms"], 1),
        Target("new worktree / cold index", own["new worktree, s"] / own["cold index, s"], 0.2),
        Target("`satori search` / one ripgrep run, p50", process[Satori.name] / process["ripgrep"], 1),
    ]
