"""Compares this Satori with the last release, over the figures of `search`, `fresh` and `graph` that need no peer."""

import math

from benchmarks import fresh, search, speed
from benchmarks.bench import Bench
from benchmarks.contenders import Release, Satori
from benchmarks.graph import speed as graph
from benchmarks.report import Figures, Target
from benchmarks.samples import Columns, Samples

PROGRAMS = ["satori", "release"]
MAX_RATIO = 1.05

# In every row that is left, less is better.
_LEFT_OUT = ("NDCG@10", "top-1", "edits", "median edited file, kB", "largest edited file, kB")
ROWS = {title: row for title, row in (search.ROWS | fresh.ROWS | graph.ROWS).items() if title not in _LEFT_OUT}


def measure(bench: Bench, columns: Columns) -> None:
    """Run the two in turns. They also take turns to go first, so that a drift of the machine favours neither."""
    kinds = [Satori, Release]
    columns |= {kind.name: Samples() for kind in kinds}
    for _ in range(bench.rounds):
        for kind in kinds:
            with bench.contender(kind) as satori:
                search.measure_round(satori, bench.questions, columns[kind.name])
        for kind in kinds:
            with bench.contender(kind) as satori:
                samples = columns[kind.name]
                speed.peak_memory(satori, samples)
                with satori.connect() as client:
                    fresh.measure_satori(bench, satori, client, samples)
                graph.measure_satori(bench, satori, 1, samples)
        kinds.reverse()


def targets(figures: Figures) -> list[Target]:
    return [
        Target(f"{title}: ours / the release's", _ratio(values[Satori.name], values[Release.name]), MAX_RATIO)
        for title, values in figures.items()
    ]


def _ratio(ours: float, released: float) -> float:
    if released > 0:
        return ours / released
    return 1 if ours <= released else math.inf
