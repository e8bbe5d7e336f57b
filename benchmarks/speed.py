"""Takes the measurements of speed and memory that several parts share."""

import time

from benchmarks.bench import Question
from benchmarks.client import Client
from benchmarks.contenders import Contender, Satori
from benchmarks.samples import Samples

WARM_SECONDS = 20  # The questions are asked up to WARM_PASSES times over, for at most this long.
WARM_PASSES = 5
STARTS = 3
_SETTLE_SECONDS = 3


def cold_index(contender: Contender, samples: Samples) -> None:
    start = time.perf_counter()
    samples.note("cold index", contender.index() - start)


def first_search(contender: Contender, first: Question, samples: Samples) -> None:
    """Time a build that a search starts: until that is answered in full, and until the whole index is stored."""
    start = time.perf_counter()
    samples.note("first full search", contender.first_search(first.question) - start)
    if isinstance(contender, Satori):
        samples.note("index after a search", contender.index() - start)


def peak_memory(contender: Contender, samples: Samples) -> None:
    """Sample memory during a build that is not timed.

    Sampling takes CPU time, which would slow only a program that uses every core.
    """
    with contender.sandbox.sampling() as memory:
        contender.index()
    samples.note("peak memory", max(memory))


def warm_searches(contender: Contender, client: Client, questions: list[Question], samples: Samples) -> None:
    contender.ask(client, questions[0].question)  # Not warm yet.
    deadline = time.perf_counter() + WARM_SECONDS
    for question, _ in questions * WARM_PASSES:
        start = time.perf_counter()
        freshness = contender.ask(client, question)
        end = time.perf_counter()
        samples.note("search", end - start)
        if freshness is not None:
            samples.note("freshness", freshness)
        if end > deadline:
            break


def idle_memory(contender: Contender) -> float:
    time.sleep(_SETTLE_SECONDS)
    return contender.sandbox.megabytes()


def starts(contender: Contender, first: Question, samples: Samples) -> None:
    """Time starts with a stored index and no process running."""
    for _ in range(STARTS):
        contender.sandbox.stop()
        start = time.perf_counter()
        with contender.connect() as client:
            client.request("tools/list", {})
            samples.note("tools/list", time.perf_counter() - start)
            contender.ask(client, first.question)
            samples.note("first answer", time.perf_counter() - start)
