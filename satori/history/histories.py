"""The host's side of the processes that hold commit messages: one for each work tree that is being searched.

Nothing is stored. Git has it all, and reading it again takes seconds, so there is nothing to damage or to clear.
"""

import threading
import time

from satori.core.child import Child, ChildLost
from satori.core.errors import SatoriError
from satori.history.comparisons import Comparisons
from satori.history.outlines import Outlines
from satori.history.wire import Found, Search
from satori.launcher.state import log_path

IDLE_SECONDS = 15 * 60
MAX_PROCESSES = 4
_SPARE_SECONDS = 60  # Those past that number last this long, since one search may be over many repositories.
_SILENCE_SECONDS = 120  # More than the calls of git that one answer can wait for.


class _Holder:
    def __init__(self) -> None:
        self.child: Child[Search, Found] = Child("satori.history.child", Found, _SILENCE_SECONDS)
        self.lock = threading.Lock()
        self.last_used = time.monotonic()


class Histories:
    def __init__(self) -> None:
        self.outlines = Outlines()
        self.comparisons = Comparisons()
        self._holders: dict[str, _Holder] = {}

    def search(self, search: Search) -> Found:
        top = search.checkout.top
        holder = self._holders.get(top) or self._holders.setdefault(top, _Holder())
        with holder.lock:
            holder.last_used = time.monotonic()
            for _ in range(2):  # A new process reads it all again.
                try:
                    return holder.child.ask(search)
                except ChildLost as lost:
                    why = lost
        raise SatoriError(f"The history could not be searched: {why}. See {log_path()}, or use `git log --grep`.")

    def tick(self) -> None:
        """End the processes that are unused, or too many."""
        running = [holder for holder in list(self._holders.values()) if holder.child.is_started]
        for rank, holder in enumerate(sorted(running, key=lambda each: -each.last_used)):
            is_spare = time.monotonic() - holder.last_used > (IDLE_SECONDS if rank < MAX_PROCESSES else _SPARE_SECONDS)
            if is_spare and holder.lock.acquire(blocking=False):
                holder.child.end(wait=False)
                holder.lock.release()
