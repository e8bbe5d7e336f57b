"""Drops the tables and collections that no index needs any more, whenever their store can be reached."""

import logging
import threading
import time

from satori.core.backoff import Backoff
from satori.core.faults import log_fault
from satori.index.storing import FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS
from satori.models.vector_config import Credentials, VectorConfig
from satori.store.vector_stores import claims
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.protocol import StoreFailed, VectorStore
from satori.store.vector_stores.registry import store_for

log = logging.getLogger(__name__)

LOOK_SECONDS = 3


class _KnownStore:
    def __init__(self, store: VectorStore, credentials: Credentials) -> None:
        self.credentials = credentials  # The latest session's.
        self._store = store
        self._lock = threading.Lock()
        self._backoff = Backoff(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS)
        self._failed_credentials = Credentials()  # A session that brings another token need not wait out the back-off.

    @property
    def is_waiting(self) -> bool:
        return self._backoff.is_waiting and self.credentials == self._failed_credentials

    def drop_orphans(self) -> str:
        """Return why some are left, if any are."""
        credentials = self.credentials
        with self._lock:
            try:
                if names := claims.orphans(self._store.place):
                    self._store.drop(names, credentials)
            except StoreFailed as error:
                problem = str(error)
            except OSError as error:
                log_fault(log, error)
                problem = f"An index cannot be read: {error.strerror}. Check the permissions of {error.filename}."
            else:
                self._backoff.reset()
                return ""
            self._failed_credentials = credentials
            self._backoff.fail()
            return problem


class Orphans:
    """A host knows a store, and has a token for it, only from a session that is set to use it."""

    def __init__(self) -> None:
        self.busy = False
        self._known: dict[StoreAddress, _KnownStore] = {}
        self._look_at = 0.0

    def learn(self, vector_config: VectorConfig, credentials: Credentials) -> None:
        if vector_config.address:
            store = store_for(vector_config)
            self._known.setdefault(store.place, _KnownStore(store, credentials)).credentials = credentials

    def drop_now(self, vector_config: VectorConfig, credentials: Credentials) -> str:
        """Drop the orphans in the chosen store. Return why some are left, if any are."""
        self.learn(vector_config, credentials)
        known = self._known.get(StoreAddress(vector_config.store, vector_config.address))
        return known.drop_orphans() if known else ""

    def tick(self) -> None:
        if self._known and not self.busy and time.monotonic() >= self._look_at:
            self.busy = True
            self._look_at = time.monotonic() + LOOK_SECONDS
            threading.Thread(target=self._sweep, name="orphans", daemon=True).start()

    def _sweep(self) -> None:
        try:
            for known in list(self._known.values()):
                if not known.is_waiting:
                    known.drop_orphans()
        finally:
            self.busy = False
