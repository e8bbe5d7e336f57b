"""Runs many sessions that search while files keep changing."""

import itertools
import random
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.client import Client
from benchmarks.contenders import Satori, degradations
from benchmarks.edits import Edit, cycle, pick_files
from benchmarks.report import Figures, Row, Target
from benchmarks.samples import Columns, Samples, p95

PROGRAMS = ["satori"]
FILES = 100  # So many that an edit seldom meets the next to its file while a call looks for it.
LEVEL = 1.05  # Memory counts as level if the last third is within this of the middle one.
_MEMORY_SAMPLES = 120  # Reading the memory of so many processes is work too.
_HUNG_SECONDS = 60
_REST_SECONDS = 5
_COMPLAINTS = 10  # This many faults are described on stderr. All are counted.
_FAULTS = ("errors", "STALE warnings", "silently stale answers")


def _third(number: int, values: list[float]) -> float:
    return median(values[len(values) * number // 3 : len(values) * (number + 1) // 3])


ROWS = {
    "edits": Row("edit", len),
    "searches": Row("search", len),
    "searches that checked an edit": Row("checked", sum),
    "checks overtaken by the file's next edit": Row("overtaken", sum),
    **{fault: Row(fault, sum) for fault in _FAULTS},
    "search p50, ms": Row("search", median, 1000, 1),
    "search p95, ms": Row("search", p95, 1000, 1),
    "slowest search, ms": Row("search", max, 1000),
    # The first third is no baseline: frozen result sets fill their allowance in it.
    "memory, first third, MB": Row("memory", partial(_third, 0)),
    "memory, middle third, MB": Row("memory", partial(_third, 1)),
    "memory, last third, MB": Row("memory", partial(_third, 2)),
    "peak memory, MB": Row("memory", max),
    "disk at rest, MB": Row("disk", max, 1, 1),
    "disk of a fresh index, MB": Row("fresh disk", max, 1, 1),
}


@dataclass
class Saved:
    edit: Edit
    overtaken: bool = False  # Set before the file's next save begins.


class Load:
    """Holds the state that the editor's thread and the sessions' threads share."""

    def __init__(self, bench: Bench, samples: Samples) -> None:
        self._bench = bench
        self._samples = samples
        self._latest: Saved | None = None
        self._complaints = itertools.count()
        self.done = threading.Event()
        for name in ("overtaken", "checked", *_FAULTS):
            samples.note(name, 0)

    def edit(self, paths: list[Path]) -> None:
        chance = random.Random(self._bench.seed)

        def endless(path: Path) -> Iterator[Edit]:
            while True:
                yield from cycle(path, chance)

        edits = {path: endless(path) for path in paths}
        saved: dict[Path, Saved] = {}
        start = time.perf_counter()
        while not self._pause(chance, self._bench.edit_pause):
            path = chance.choice(paths)
            if path in saved:
                saved[path].overtaken = True
            edit = next(edits[path])
            edit.save()
            self._latest = saved[path] = Saved(edit)
            self._samples.note("edit", time.perf_counter() - start)

    def search(self, client: Client, number: int) -> None:
        chance = random.Random(f"{self._bench.seed} {number}")
        while not self._pause(chance, self._bench.session_pause):
            saved = chance.choice((self._latest, None))
            query = saved.edit.query if saved else chance.choice(self._bench.questions).question
            try:
                self._call(client, query, saved)
            except (RuntimeError, OSError, ValueError) as error:
                self._fault("errors", f"{query}: {error}")

    def _call(self, client: Client, query: str, saved: Saved | None) -> None:
        start = time.perf_counter()
        reply = client.reply("search_codebase", query=query)
        self._samples.note("search", time.perf_counter() - start)
        if reply["status"] != "ok":
            self._fault("errors", f"{query}: {reply}")
        elif codes := degradations(reply):
            self._fault("STALE warnings" if "STALE" in codes else "errors", f"{query}: {reply['warnings']}")
        elif saved and saved.overtaken:
            self._samples.note("overtaken", 1)
        elif saved:
            self._samples.note("checked", 1)
            if not saved.edit.is_in_results(reply):
                self._fault("silently stale answers", f"{saved.edit.kind}, {query}: {reply}")

    def _fault(self, name: str, detail: str) -> None:
        self._samples.note(name, 1)
        if next(self._complaints) < _COMPLAINTS:
            print(f"  {name}: {detail:.500}", file=sys.stderr)

    def _pause(self, chance: random.Random, mean: float) -> bool:
        """Sleep for a random time, and say whether the run is over."""
        return self.done.wait(mean * chance.expovariate(1))


def measure(bench: Bench, columns: Columns) -> None:
    samples = columns[Satori.name] = Samples()
    with bench.contender(Satori) as satori:
        satori.index()
        with satori.connect() as client:
            files = pick_files(satori.root, ".py", FILES, bench.seed, partial(satori.admits, client))
            _soak(bench, satori, files, samples)
        samples.note("disk", _disk_at_rest(satori))
        satori.sandbox.stop()
        with bench.contender(Satori, satori.root) as anew:
            anew.index()
            samples.note("fresh disk", _disk_at_rest(anew))


def _soak(bench: Bench, satori: Satori, files: list[Path], samples: Samples) -> None:
    load = Load(bench, samples)
    with ExitStack() as sessions, ThreadPoolExecutor(bench.sessions + 1) as pool:
        clients = [sessions.enter_context(satori.connect()) for _ in range(bench.sessions)]
        jobs = [pool.submit(load.search, client, number) for number, client in enumerate(clients)]
        jobs.append(pool.submit(load.edit, [satori.root / file for file in files]))
        try:
            with satori.sandbox.sampling(bench.soak_seconds / _MEMORY_SAMPLES) as samples["memory"]:
                time.sleep(bench.soak_seconds)
        finally:
            load.done.set()
            if wait(jobs, _HUNG_SECONDS).not_done:
                satori.sandbox.stop()  # Each call that hangs ends as an error.
        for job in jobs:
            job.result()


def _disk_at_rest(satori: Satori) -> float:
    with satori.connect() as client:
        client.satori("manage_index", action="sync")
        time.sleep(_REST_SECONDS)
        return satori.sandbox.stored_megabytes()


def targets(figures: Figures) -> list[Target]:
    own = {title: values[Satori.name] for title, values in figures.items()}
    return [
        *(Target(fault, own[fault], 0) for fault in _FAULTS),
        Target(
            "memory, last third / middle third", own["memory, last third, MB"] / own["memory, middle third, MB"], LEVEL
        ),
        Target("disk at rest / a fresh index's", own["disk at rest, MB"] / own["disk of a fresh index, MB"], 2),
    ]
