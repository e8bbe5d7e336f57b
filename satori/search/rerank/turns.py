"""The bounded queue for the one worker: first come, first served."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from satori.search.rerank.settings import Bounds
from satori.search.rerank.waiting import Deadline, Failed


class Turns:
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
                raise Failed("overload", "SATORI_LATEON_MAX_ACTIVE_RERANKS is 0. Unset it")
            if len(self._line) >= bounds.max_active_reranks + bounds.max_queued_reranks:
                raise Failed("overload", "its queue is full. Ask again in a moment")
            self._line.append(turn)
            self._line[0].set()
        try:
            if not deadline.wait(turn.wait, bounds.max_queue_wait_ms / 1000):
                raise Failed("overload", f"it was busy for {bounds.max_queue_wait_ms} ms. Ask again in a moment")
            yield
        finally:
            with self._lock:
                self._line.remove(turn)
                if self._line:
                    self._line[0].set()
