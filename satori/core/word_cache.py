"""A cache for words, which is large during a build and small in a process that lives on."""

import time
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_KEPT_ENTRIES = 5000  # So many are kept however old they are: under 1 MB, and the words of some dozens of files.
_KEPT_SECONDS = 60
_ENTRIES_PER_CHECK = 100


class WordCache(dict[K, V]):
    """A subclass computes values in `__missing__`, so that a hit runs no Python.

    It calls `make_room` there once it has `room` entries. Every edit and query brings a few new words, so a limit
    that suits a build would, alone, let memory grow for days.
    """

    def __init__(self, most: int) -> None:
        self.room = _KEPT_ENTRIES
        self._most = most
        self._started = time.monotonic()

    def make_room(self) -> None:
        """Grow a little while the entries are recent and within the limit. Otherwise forget them all."""
        if len(self) < self._most and time.monotonic() - self._started < _KEPT_SECONDS:
            self.room = len(self) + _ENTRIES_PER_CHECK
        else:
            self.clear()
            self.room = _KEPT_ENTRIES
            self._started = time.monotonic()
