"""Watches a cold index as a waiting agent does: when it can search, when all is built, and what it is told."""

import time
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Question
from benchmarks.client import Json
from benchmarks.contenders import Satori, require_complete
from benchmarks.report import Row
from benchmarks.samples import Samples, p95

_WAIT_MS = 2000  # A call returns when the work ends, so this only spaces the reports of progress.
_PAUSE_SECONDS = 0.02  # In case a reply comes at once.

ROWS = {
    "indexed text, MB": Row("source", median, 1, 1),
    "chunks": Row("chunks", median),
    "start to the first text search, s": Row("searchable", median, 1, 1),
    "cold index, s": Row("cold index", median, 1, 1),
    "cold index, s per MB": Row("per megabyte", median, 1, 3),
    "peak memory while indexing, MB": Row("peak memory", max),
    "`not_ready` replies": Row("no progress", len),
    "of them, after the first text search": Row("after searchable", sum),
    "of them, without progress": Row("no progress", sum),
    "of them, with an estimate": Row("estimated", sum),
    "estimate's error p50, % of the cold index": Row("estimate error", median, 100),
    "estimate's error p95, % of the cold index": Row("estimate error", p95, 100),
    "estimate / the time that was left, p50": Row("estimate ratio", median, 1, 2),
}


class Waiting(NamedTuple):
    at: float
    progress: Json


def follow_cold_index(satori: Satori, first: Question, samples: Samples) -> None:
    waits: list[Waiting] = []
    start = time.perf_counter()

    def until_ready(tool: str, **arguments: object) -> tuple[Json, float]:
        while (reply := client.reply(tool, **arguments))["status"] == "not_ready":
            waits.append(Waiting(time.perf_counter() - start, reply.get("progress") or {}))
            time.sleep(_PAUSE_SECONDS)
        if reply["status"] != "ok":
            raise RuntimeError(f"{tool}: {reply}")
        return reply, time.perf_counter() - start

    with satori.sandbox.sampling() as memory, satori.connect() as client:
        _, searchable = until_ready("search_codebase", query=first.question)  # The first use starts the build.
        reply, complete = until_ready("manage_index", action="create", waitMs=_WAIT_MS)
    require_complete(reply)

    samples.note("searchable", searchable)
    samples.note("cold index", complete)
    samples.note("peak memory", max(memory))
    samples.note("chunks", reply["chunks"])
    samples.note("source", megabytes := reply["sourceBytes"] / 1e6)
    samples.note("per megabyte", complete / megabytes)
    ends = _operation_ends(waits, complete)
    for (at, progress), end in zip(waits, ends, strict=True):
        samples.note("after searchable", float(at > searchable))
        samples.note("no progress", float(not progress))
        samples.note("estimated", float((remaining := progress.get("remainingMs")) is not None))
        if remaining is not None:
            samples.note("estimated at", at)
            samples.note("estimate", estimate := remaining / 1000)
            samples.note("estimate error", abs(at + estimate - end) / complete)
            samples.note("estimate ratio", estimate / (end - at))


def _operation_ends(waits: list[Waiting], complete: float) -> list[float]:
    """Return for each reply when its operation was first seen to be over. An estimate covers that operation alone."""

    steps = [(at, progress.get("operation")) for at, progress in waits]
    return [next((later for later, other in steps if later > at and other != step), complete) for at, step in steps]
