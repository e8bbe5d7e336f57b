"""Drops the tables and collections that no index needs any more, whenever their store can be reached."""

import logging
import threading
import time

from satori.core.faults import log_fault
from satori.index.storing import Pause
from satori.models.vector_config import Credentials, VectorConfig
from satori.store import claims, lance_folder, milvus_link
from satori.store.claims import Place
from satori.store.records import StoreFailed

log = logging.getLogger(__name__)

LOOK_SECONDS = 3


def drop(place: Place, credentials: Credentials, names: list[str], python: str = "") -> None:
    """Raises StoreFailed, and then the claims of those that are left stay."""
    if names and place.store == "milvus":
        milvus_link.run(milvus_link.Request("drop", place.address, credentials, names=names), python=python)
    elif names:
        lance_folder.drop_tables(place, names)


class Orphans:
    """A host knows a store, and has a token for it, only from a session that is set to use it."""

    def __init__(self) -> None:
        self.busy = False
        self._known: dict[Place, tuple[Credentials, Pause, threading.Lock]] = {}
        self._look_at = 0.0

    def learn(self, vector_config: VectorConfig, credentials: Credentials) -> None:
        if vector_config.address:
            place = Place(vector_config.store, vector_config.address)
            _, pause, lock = self._known.setdefault(place, (credentials, Pause(), threading.Lock()))
            self._known[place] = credentials, pause, lock

    def drop_now(self, vector_config: VectorConfig, credentials: Credentials) -> str:
        """Returns why some are left, if any are."""
        self.learn(vector_config, credentials)
        return self._drop(Place(vector_config.store, vector_config.address)) if vector_config.address else ""

    def tick(self) -> None:
        if self._known and not self.busy and time.monotonic() >= self._look_at:
            self.busy, self._look_at = True, time.monotonic() + LOOK_SECONDS
            threading.Thread(target=self._sweep, name="orphans", daemon=True).start()

    def _sweep(self) -> None:
        try:
            for place, (credentials, pause, _) in list(self._known.items()):
                if not pause.holds(credentials):
                    self._drop(place)
        finally:
            self.busy = False

    def _drop(self, place: Place) -> str:
        credentials, pause, lock = self._known[place]
        with lock:
            try:
                drop(place, credentials, claims.orphans(place))
            except StoreFailed as error:
                problem = str(error)
            except OSError as error:
                log_fault(log, error)
                problem = f"An index cannot be read: {error.strerror}. Check the permissions of {error.filename}."
            else:
                pause.end()
                return ""
            pause.begin(credentials)
            return problem
