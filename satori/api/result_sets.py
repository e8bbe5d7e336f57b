"""Frozen search results, so that later pages belong to the same answer as the first.

The first page does not wait for the results of the others. Those are made after its reply, from the same snapshot.
"""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from satori.api.replies import Notice, Package
from satori.core.errors import Expired, NextCall
from satori.core.ids import RepoId
from satori.search.previews import Highlight
from satori.search.results import Result

LIFETIME_SECONDS = 15 * 60
MAX_BYTES = 48_000_000  # About 2,500 default searches within one lifetime; past that the oldest go early.
_MAX_UNFINISHED = 16  # Each holds a snapshot.


class ResultSet(msgspec.Struct):
    root: str
    generation: int
    results: list[Result]
    highlights: list[Highlight]
    omitted: int
    stale: bool = False
    is_whole: bool = True  # Nothing outside the index matched, or went unsearched.
    wider_call: NextCall | None = None  # The same search with a higher limit, if that would find more.
    repos: tuple[str, ...] = ()  # As the request gave them. The results' files are then addresses.
    generations: dict[RepoId, int] = {}  # With `repos`, that of each repository that answered.
    warnings: list[Notice] = []  # Those that hold for every page.
    package: Package | None = None


class ResultSets:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sets: OrderedDict[str, tuple[float, bytes]] = OrderedDict()
        self._bytes = 0
        self._unfinished: dict[str, tuple[ResultSet, Callable[[], list[Result]]]] = {}

    def freeze(self, first: ResultSet, make_rest: Callable[[], list[Result]] = list) -> str:
        """Return the handle of a set that has its first results. `make_rest` is called later, and on any thread."""
        if len(self._unfinished) >= _MAX_UNFINISHED:
            self.finish()
        handle = f"r{os.urandom(5).hex()}"
        self._unfinished[handle] = first, make_rest
        return handle

    def finish(self) -> None:
        """Make the results that are still due, which lets go of their snapshots."""
        for handle in list(self._unfinished):
            self._finish(handle)

    def expire(self) -> None:
        self.finish()
        self._drop_oldest()

    def thaw(self, handle: str) -> ResultSet:
        self._finish(handle)
        self._drop_oldest()
        if (entry := self._sets.get(handle)) is None:
            raise Expired(
                "That handle is unknown: results last 15 minutes, or until the host restarts. Repeat the search."
            )
        return msgspec.msgpack.decode(entry[1], type=ResultSet)

    def _finish(self, handle: str) -> None:
        """Two threads may both make a set's results. That wastes less than if either had to wait for a lock."""
        unfinished = self._unfinished.get(handle)
        if unfinished is None:
            return
        first, make_rest = unfinished
        try:
            data = msgspec.msgpack.encode(replace(first, results=first.results + make_rest()))
            with self._lock:
                if handle not in self._sets:
                    self._sets[handle] = time.time(), data
                    self._bytes += len(data)
        finally:
            self._unfinished.pop(handle, None)
        self._drop_oldest()

    def _drop_oldest(self) -> None:
        oldest = time.time() - LIFETIME_SECONDS
        with self._lock:
            while self._sets and (self._bytes > MAX_BYTES or next(iter(self._sets.values()))[0] < oldest):
                self._bytes -= len(self._sets.popitem(last=False)[1][1])
