"""Approximate search of a large base: a child asks the store, and proposes rows that the caller scores exactly."""

import logging
import threading
import weakref
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.core.backoff import Backoff
from satori.core.child import ChildLost
from satori.models.vector_config import Credentials
from satori.store.tables import Rows
from satori.store.vector_stores.protocol import SEARCH_SECONDS, Near, StoreFailed, VectorStore
from satori.store.vector_stores.registry import WITHIN_THE_INDEX, store_at, store_of

log = logging.getLogger(__name__)

MIN_ROWS = 400_000  # The crossover: below it an exact scan is as fast. See docs/benchmarks.md.
# Enough for the best 100 to be among them. The index keeps a bit for each dimension, so fewer of those need more.
_PROPOSED_ROWS, _PROPOSED_BITS = 1000, 256_000
_RETRY_SECONDS = 60


class Approximate:
    def __init__(self, folder: Path, rows: int, dimension: int) -> None:
        self._folder, self._rows, self._dimension = folder, rows, dimension
        try:
            self._store = store_of(folder)
        except ValueError:  # A merge opens a base without verifying its record, and never searches it.
            self._store = store_at(WITHIN_THE_INDEX)
        self.failure: StoreFailed | None = None  # A remote store's latest, until it answers again.
        self._credentials: Credentials | None = None
        self._count = max(_PROPOSED_ROWS, _PROPOSED_BITS // dimension)
        self._lock = threading.Lock()
        self._searcher: _Searcher | None = None
        self._backoff = Backoff(_RETRY_SECONDS)

    def allow(self, credentials: Credentials | None) -> None:
        """Give searches their credentials. Without any, nothing is sent to a remote store."""
        if credentials != self._credentials:
            self._credentials = credentials
            self._backoff.reset()

    def near(self, vector: NDArray[np.float32], surplus: float) -> Rows | None:
        """Propose rows, or return None while the child loads and after it has failed.

        `surplus` is how many rows the base has for each one that the caller can use.
        """
        credentials = self._credentials
        if self._store.is_remote and credentials is None:
            return None
        with self._lock:
            try:
                if self._searcher is None and not self._backoff.is_waiting:
                    self._searcher = _Searcher(
                        self._store, self._folder, self._rows, self._dimension, credentials or Credentials()
                    )
                if self._searcher and self._searcher.is_ready():
                    rows = self._searcher.near(vector, int(self._count * surplus))
                    self.failure = None
                    return rows
            except (OSError, ChildLost, StoreFailed) as error:
                self._note_failure(error)
        return None

    def _note_failure(self, error: Exception) -> None:
        log.warning("approximate search lost its process: %s", type(error).__name__)
        self._searcher = None
        self._backoff.fail()
        if isinstance(error, StoreFailed):
            self.failure = type(error)(str(error))  # A copy has no frames, which would keep the base pinned.
        elif self._store.is_remote:
            place = self._store.place
            self.failure = StoreFailed(f"{place} did not answer a search within {SEARCH_SECONDS} s. Check on it.")


class _Searcher:
    """A store's searching child, which ends with this object."""

    def __init__(self, store: VectorStore, folder: Path, rows: int, dimension: int, credentials: Credentials) -> None:
        self._child = store.start_searcher(folder, rows, dimension, credentials)
        weakref.finalize(self, self._child.end)
        self._ready = False

    def is_ready(self) -> bool:
        if not self._ready and self._child.has_spoken():
            self._child.receive().raise_for_problem()
            self._ready = True
        return self._ready

    def near(self, vector: NDArray[np.float32], count: int) -> Rows:
        return np.frombuffer(self._child.ask(Near(vector.tobytes(), count)).rows, np.int64)
