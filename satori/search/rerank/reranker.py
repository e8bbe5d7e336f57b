"""Scores packets against a query within a deadline, with the local model that all of a host's sessions share."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from satori.models.files import ModelError
from satori.models.lateon_files import LateOnFinder, ModelFiles
from satori.search.rerank.settings import Bounds, RerankSettings
from satori.search.rerank.waiting import Deadline, RerankFailed, RerankQueue
from satori.search.rerank.wire import ScoreRequest
from satori.search.rerank.worker import Worker

QUERY_CHARS = 2000  # More than the model reads.
_UNLESS_BUSY = Bounds(max_queued_reranks=0)


class RerankReport(Struct, rename="camel"):
    """Records what became of one rerank, as `debug` shows it."""

    deadline_ms: int  # Whichever ends first. `elapsed_ms` counts from where that one began.
    outcome: str = "reranked"
    attempts: int = 0  # How often the worker or Voyage was asked. Only Voyage is asked twice within a call.
    candidates: int = 0
    packets: int = 0
    encoded: int = 0  # Packets whose vectors were not cached.
    packets_ms: float = 0
    queue_ms: float = 0
    elapsed_ms: float = 0


class LocalReranker:
    def __init__(self) -> None:
        self._finders: dict[str, LateOnFinder] = {}
        self._turns = RerankQueue()
        self._worker = Worker(lambda files, *why: self._finders[files.model].refuse(files, *why))

    @property
    def fetching(self) -> bool:
        return any(finder.download.running for finder in list(self._finders.values()))

    def model(self, settings: RerankSettings) -> ModelFiles:
        """Return the model's files, or raise RerankFailed. This never waits for a download."""
        name = settings.model
        finder = self._finders.get(name) or self._finders.setdefault(name, LateOnFinder(name))
        try:
            return finder.get(settings.network)
        except ModelError as error:
            raise RerankFailed("no_model", str(error)) from error

    def score(
        self,
        files: ModelFiles,
        settings: RerankSettings,
        query: str,
        build: Callable[[], dict[int, str]],
        deadline: Deadline,
        report: RerankReport,
    ) -> dict[int, float]:
        """Score each packet. They are built only once it is this call's turn, while the model loads."""
        bounds = settings.bounds
        start = time.monotonic()
        scores: list[float] = []
        self._worker.check(files)
        with self._turns.take(bounds, deadline):
            report.queue_ms = ms_since(start)
            self._worker.check(files)  # It may have failed for the call before.
            report.attempts = 1
            self._worker.start_loading(files, bounds.intra_op_threads)
            packets = build()
            while rest := list(packets.values())[len(scores) :]:
                answer = self._worker.ask(
                    ScoreRequest(files, bounds.intra_op_threads, query[:QUERY_CHARS], rest), deadline
                )
                if answer.flaw:
                    self.model(settings)  # It raises, with the remedy.
                    raise RerankFailed("no_model", "the model's files changed while they were read. Ask again")
                scores += answer.scores
                report.encoded += answer.encoded
        return dict(zip(packets, scores, strict=True))

    def tick(self) -> None:
        """Look after the worker unless a call is using it. Call this every second or so."""
        with suppress(RerankFailed), self._turns.take(_UNLESS_BUSY, Deadline.after(1000, threading.Event())):
            self._worker.tend()


def ms_since(start: float) -> float:
    return round(1000 * (time.monotonic() - start), 2)
