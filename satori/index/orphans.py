"""Drops the tables and collections that no index needs any more, whenever their store can be reached."""

import logging
import threading
import time

from satori.index.storing import Pause
from satori.launcher.faults import log_fault
from satori.models.runtime import Access, Runtime
from satori.store import claims, lance_folder, milvus_link
from satori.store.claims import Place
from satori.store.records import StoreFailed

log = logging.getLogger(__name__)

LOOK_SECONDS = 3


def drop(place: Place, access: Access, names: list[str], python: str = "") -> None:
    """Raises StoreFailed, and then the claims of those that are left stay."""
    if names and place.store == "milvus":
        milvus_link.run(milvus_link.Request("drop", place.address, access, names=names), python=python)
    elif names:
        lance_folder.drop_tables(place, names)


class Orphans:
    """A host knows a store, and has a token for it, only from a session that is set to use it."""

    def __init__(self) -> None:
        self.busy = False
        self._known: dict[Place, tuple[Access, Pause, threading.Lock]] = {}
        self._look_at = 0.0

    def learn(self, runtime: Runtime, access: Access) -> None:
        if runtime.address:
            place = Place(runtime.store, runtime.address)
            _, pause, lock = self._known.setdefault(place, (access, Pause(), threading.Lock()))
            self._known[place] = access, pause, lock

    def drop_now(self, runtime: Runtime, access: Access) -> str:
        """Returns why some are left, if any are."""
        self.learn(runtime, access)
        return self._drop(Place(runtime.store, runtime.address)) if runtime.address else ""

    def tick(self) -> None:
        if self._known and not self.busy and time.monotonic() >= self._look_at:
            self.busy, self._look_at = True, time.monotonic() + LOOK_SECONDS
            threading.Thread(target=self._sweep, name="orphans", daemon=True).start()

    def _sweep(self) -> None:
        try:
            for place, (access, pause, _) in list(self._known.items()):
                if not pause.holds(access):
                    self._drop(place)
        finally:
            self.busy = False

    def _drop(self, place: Place) -> str:
        access, pause, lock = self._known[place]
        with lock:
            try:
                drop(place, access, claims.orphans(place))
            except StoreFailed as error:
                problem = str(error)
            except OSError as error:
                log_fault(log, error)
                problem = f"An index cannot be read: {error.strerror}. Check the permissions of {error.filename}."
            else:
                pause.end()
                return ""
            pause.begin(access)
            return problem
