"""Lets a rerank wait for its turn and its answer, and give up at its deadline."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct

from satori.search.rerank.settings import Bounds

_GLANCE_SECONDS = 0.02  # How soon a cancellation is noticed.


class RerankFailed(Exception):
    """The first stage's order stands. `outcome` is one word for `debug`; the message has the cause and the remedy."""

    def __init__(self, outcome: str, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


class Deadline(Struct, frozen=True):
    at: float
    ms: int
    abandoned: threading.Event

    @classmethod
    def after(cls, ms: int, abandoned: threading.Event) -> "Deadline":
        return cls(time.monotonic() + ms / 1000, ms, abandoned)

    @property
    def start(self) -> float:
        return self.at - self.ms / 1000

    def within(self, ms: int) -> "Deadline":
        return min(self, Deadline.after(ms, self.abandoned), key=lambda deadline: deadline.at)

    def left(self) -> float:
        return self.at - time.monotonic()

    def check(self) -> float:
        """Return the seconds that are left. Raise RerankFailed if there are none, or if the call was cancelled."""
        if self.abandoned.is_set():
            raise RerankFailed("cancelled", "the call was cancelled")
        if (left := self.left()) <= 0:
            raise RerankFailed(
                "deadline", f"its deadline of {self.ms} ms passed. The work done is kept for the next search"
            )
        return left

    def wait(self, happens: Callable[[float], object], patience: float = float("inf")) -> bool:
        """Wait until `happens`, which blocks for at most the seconds that it is given, returns true.

        Return False if `patience` runs out first, and raise RerankFailed if the deadline does.
        """
        end = time.monotonic() + patience
        while True:
            seconds = min(_GLANCE_SECONDS, self.check(), end - time.monotonic())
            if happens(max(0, seconds)):
                return True
            if time.monotonic() >= end:
                return False


class RerankQueue:
    """The bounded queue for the one worker: first come, first served."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._line: list[threading.Event] = []  # The first has the worker.

    def __len__(self) -> int:
        return len(self._line)

    @contextmanager
    def take(self, bounds: Bounds, deadline: Deadline) -> Iterator[None]:
        turn = threading.Event()
        with self._lock:
            if not bounds.max_active_reranks:
                raise RerankFailed("overload", "SATORI_LATEON_MAX_ACTIVE_RERANKS is 0. Unset it")
            if len(self._line) >= bounds.max_active_reranks + bounds.max_queued_reranks:
                raise RerankFailed("overload", "its queue is full. Ask again in a moment")
            self._line.append(turn)
            self._line[0].set()
        try:
            if not deadline.wait(turn.wait, bounds.max_queue_wait_ms / 1000):
                raise RerankFailed("overload", f"it was busy for {bounds.max_queue_wait_ms} ms. Ask again in a moment")
            yield
        finally:
            with self._lock:
                self._line.remove(turn)
                if self._line:
                    self._line[0].set()
