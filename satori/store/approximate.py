"""The host's side of approximate search: a child holds LanceDB, and proposes rows that the caller scores exactly."""

import logging
import select
import threading
import time
import weakref
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.launcher.children import module_command
from satori.launcher.socket_child import SocketChild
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
        self._count = max(_PROPOSED_ROWS, _PROPOSED_BITS // dimension)
        self._lock = threading.Lock()
        self._child: _Child | None = None
        self._retry_at = 0.0

    def near(self, vector: NDArray[np.float32], surplus: float) -> Rows | None:
        """None while the child loads, and after it has failed. `surplus` is how many rows there are to a wanted one."""
        with self._lock:
            try:
                if self._child is None and time.monotonic() >= self._retry_at:
                    self._child = _Child(self._command)
                if self._child and self._child.is_ready():
                    return self._child.ask(vector, int(self._count * surplus))
            except (OSError, EOFError) as error:
                log.warning("approximate search lost its process: %s", type(error).__name__)
                self._child, self._retry_at = None, time.monotonic() + _RETRY_SECONDS
        return None


class _Child:
    """It ends with this object."""

    def __init__(self, command: list[str]) -> None:
        self._child = SocketChild(command, _ANSWER_SECONDS)
        weakref.finalize(self, self._child.end)
        self._ready = False

    def is_ready(self) -> bool:
        if not self._ready:
            waiting = select.poll()
            waiting.register(self._child.socket, select.POLLIN)
            self._ready = bool(waiting.poll(0)) and bool(self._child.receive())
        return self._ready

    def ask(self, vector: NDArray[np.float32], count: int) -> Rows:
        self._child.send(count.to_bytes(4, "little") + vector.tobytes())
        return np.frombuffer(self._child.receive(), np.int64)
