"""One round of speed and memory measurements for one contender."""

import os
import time
from contextlib import ExitStack

from benchmarks.contenders import Contender

FURTHER_SESSIONS = 3
WARM_SECONDS = 20  # The questions are asked up to WARM_PASSES times over, for at most this long.
WARM_PASSES = 5
STARTS = 3
_SETTLE_SECONDS = 3

Samples = dict[str, list[float]]


def measure(contender: Contender, questions: list[str], samples: Samples) -> None:
    """Adds to `samples`: times in seconds, memory in megabytes."""
    sandbox = contender.sandbox

    def note(name: str, value: float) -> None:
        samples.setdefault(name, []).append(value)

    os.sync()  # Or its first fsync would pay for copying the repository.
    with sandbox.sampling() as memory:
        start = time.perf_counter()
        note("cold index", contender.index() - start)
    note("peak memory", max(memory))

    with contender.connect() as client, ExitStack() as others:
        contender.ask(client, questions[0])  # Not warm yet. A daemon here is the one that built the index.
        deadline = time.perf_counter() + WARM_SECONDS
        for question in questions * WARM_PASSES:
            start = time.perf_counter()
            freshness = contender.ask(client, question)
            end = time.perf_counter()
            note("search", end - start)
            note("search, freshness aside", end - start - freshness)
            if end > deadline:
                break
        time.sleep(_SETTLE_SECONDS)
        note("idle memory", idle := sandbox.megabytes())
        for _ in range(FURTHER_SESSIONS):
            contender.ask(others.enter_context(contender.connect()), questions[0])
        time.sleep(_SETTLE_SECONDS)
        note("further session", (sandbox.megabytes() - idle) / FURTHER_SESSIONS)

    for _ in range(STARTS):
        sandbox.stop()
        start = time.perf_counter()
        with contender.connect() as client:
            client.request("tools/list", {})
            note("tools/list", time.perf_counter() - start)
            contender.ask(client, questions[0])
            note("first answer", time.perf_counter() - start)
