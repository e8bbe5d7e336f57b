"""Measures the time from a save to an answer that has it."""

import itertools
import math
import random
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.client import Client
from benchmarks.contenders import Contender, Satori
from benchmarks.edits import KINDS, cycle, pick_files
from benchmarks.report import Row
from benchmarks.samples import Samples, p95

_POLL_SECONDS = 0.02  # Asking without a pause would take a core from the update that is awaited.

ROWS = {
    "save to answer p50, ms": Row("save", median, 1000, 1, cut="capped"),
    "save to answer p95, ms": Row("save", p95, 1000, 1, cut="capped"),
    "edits": Row("save", len),
    "edits missing from the first reply": Row("missed", sum),
    "edits still missing at the cap": Row("capped", sum),
    "median edited file, kB": Row("file bytes", median, 1e-3, 1),
    "largest edited file, kB": Row("file bytes", max, 1e-3, 1),
}


def files_for(bench: Bench, satori: Satori, client: Client, suffix: str) -> list[Path]:
    return pick_files(satori.root, suffix, _cycles(bench.edits), bench.seed, partial(satori.admits, client))


def _cycles(edits: int) -> int:
    return math.ceil(edits / len(KINDS))


def measure(bench: Bench, contender: Contender, client: Client, files: list[Path], samples: Samples) -> None:
    """Time a series of saves. The same files and seed give every contender the same edits, as far as it goes."""
    chance = random.Random(bench.seed)
    edits = bench.edits if isinstance(contender, Satori) else bench.peer_edits
    start = time.perf_counter()
    contender.ask(client, bench.questions[0].question)
    took = time.perf_counter() - start
    shown = True
    for file in itertools.islice(itertools.cycle(files), _cycles(edits)):
        samples.note("file bytes", (contender.root / file).stat().st_size)
        for edit in cycle(contender.root / file, chance):
            time.sleep(contender.cooldown * min(took, bench.peer_cap))  # So it is timed at its best.
            edit.save()
            if edit.removal and not shown:  # It would seem to have dropped at once what it never had.
                continue
            start = time.perf_counter()
            shown = first = contender.shows(client, edit)
            while not shown and time.perf_counter() - start < bench.peer_cap:
                time.sleep(_POLL_SECONDS)
                shown = contender.shows(client, edit)
            took = time.perf_counter() - start
            for name, value in {"save": took, edit.kind: took, "missed": not first, "capped": not shown}.items():
                samples.note(name, float(value))
