"""The host's side of approximate search: a child asks the store, and proposes rows that the caller scores exactly."""

import logging
import select
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.launcher.children import module_command
from satori.launcher.socket_child import SocketChild
from satori.models.vector_config import Credentials
from satori.store import milvus_link
from satori.store.records import StoreFailed, read_record
from satori.store.tables import Rows

log = logging.getLogger(__name__)

MIN_ROWS = 400_000  # The crossover: below it an exact scan is as fast. See docs/benchmarks.md.
# Enough for the best 100 to be among them. The index keeps a bit for each dimension, so fewer of those need more.
_PROPOSED_ROWS, _PROPOSED_BITS = 1000, 256_000
_ANSWER_SECONDS = 2
_RETRY_SECONDS = 60


class Approximate:
    def __init__(self, folder: Path, rows: int, dimension: int) -> None:
        self._command = module_command("satori.store.lance_search", str(folder), str(rows), str(dimension))
        self._folder, record = folder, None
        with suppress(ValueError):  # A merge opens a base without verifying its record, and never searches it.
            record = read_record(folder)
        self._milvus = record.place.address if record and record.place.store == "milvus" else ""
        self._credentials: Credentials | None = None
        self.failure: StoreFailed | None = None  # Of Milvus, until it answers again.
        self._count = max(_PROPOSED_ROWS, _PROPOSED_BITS // dimension)
        self._lock = threading.Lock()
        self._child: _Child | None = None
        self._retry_at = 0.0

    def allow(self, credentials: Credentials | None) -> None:
        """Until then, nothing is sent to Milvus."""
        if credentials != self._credentials:
            self._credentials, self._retry_at = credentials, 0

    def near(self, vector: NDArray[np.float32], surplus: float) -> Rows | None:
        """None while the child loads, and after it has failed. `surplus` is how many rows there are to a wanted one."""
        if self._milvus and self._credentials is None:
            return None
        with self._lock:
            try:
                if self._child is None and time.monotonic() >= self._retry_at:
                    self._child = _Child(self._start(), milvus_link.hear if self._milvus else SocketChild.receive)
                if self._child and self._child.is_ready():
                    rows, self.failure = self._child.ask(vector, int(self._count * surplus)), None
                    return rows
            except (OSError, EOFError, StoreFailed) as error:
                log.warning("approximate search lost its process: %s", type(error).__name__)
                self._child, self._retry_at = None, time.monotonic() + _RETRY_SECONDS
                if self._milvus:
                    slow = f"Milvus at {self._milvus} did not answer a search within {_ANSWER_SECONDS} s. Check on it."
                    self.failure = type(error)(str(error)) if isinstance(error, StoreFailed) else StoreFailed(slow)
        return None

    def _start(self) -> SocketChild:
        if not (self._milvus and (credentials := self._credentials)):
            return SocketChild(self._command, _ANSWER_SECONDS)
        request = milvus_link.Request("search", self._milvus, credentials, str(self._folder))
        return milvus_link.start(request, _ANSWER_SECONDS)


class _Child:
    """It ends with this object."""

    def __init__(self, child: SocketChild, hear_greeting: Callable[[SocketChild], object]) -> None:
        self._child, self._hear_greeting = child, hear_greeting
        weakref.finalize(self, self._child.end)
        self._ready = False

    def is_ready(self) -> bool:
        if not self._ready:
            waiting = select.poll()
            waiting.register(self._child.socket, select.POLLIN)
            self._ready = bool(waiting.poll(0)) and bool(self._hear_greeting(self._child))
        return self._ready

    def ask(self, vector: NDArray[np.float32], count: int) -> Rows:
        self._child.send(count.to_bytes(4, "little") + vector.tobytes())
        return np.frombuffer(self._child.receive(), np.int64)
