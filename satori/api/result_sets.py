"""Frozen search results, so that later pages belong to the same answer as the first."""

import secrets
import threading
import time
from collections import OrderedDict

import msgspec

from satori.core.errors import Expired, NextCall
from satori.search.previews import Highlight
from satori.search.results import Result

LIFETIME_SECONDS = 15 * 60
MAX_BYTES = 48_000_000  # About 2,500 default searches within one lifetime; past that the oldest go early.


class ResultSet(msgspec.Struct):
    root: str
    generation: int
    results: list[Result]
    highlights: list[Highlight]
    omitted: int
    stale: bool = False
    is_whole: bool = True  # Nothing outside the index matched, or went unsearched.
    wider_call: NextCall | None = None  # The same search with a higher limit, if that would find more.


class ResultSets:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sets: OrderedDict[str, tuple[float, bytes]] = OrderedDict()
        self._bytes = 0

    def freeze(self, results: ResultSet) -> str:
        handle, data = f"r{secrets.token_hex(5)}", msgspec.msgpack.encode(results)
        with self._lock:
            self._sets[handle] = time.time(), data
            self._bytes += len(data)
        self.expire()
        return handle

    def thaw(self, handle: str) -> ResultSet:
        self.expire()
        if (entry := self._sets.get(handle)) is None:
            raise Expired(
                "That handle is unknown: results last 15 minutes, or until the host restarts. Repeat the search."
            )
        return msgspec.msgpack.decode(entry[1], type=ResultSet)

    def expire(self) -> None:
        oldest = time.time() - LIFETIME_SECONDS
        with self._lock:
            while self._sets and (self._bytes > MAX_BYTES or next(iter(self._sets.values()))[0] < oldest):
                self._bytes -= len(self._sets.popitem(last=False)[1][1])
