"""Keeps account of the places where an answer may lack edges, so that its reply can name them."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple


class Cause(Enum):
    RESOLVER_FAILED = auto()  # It raised an exception on a reference.
    UNREAD = auto()  # The grammar or the reader could not make out a part of a file.
    UNEXPANDED = auto()  # The definitions that a C macro makes did not parse.
    UNPARSED = auto()  # A whole file has neither symbols nor references.
    BROKEN_PROJECT_FILE = auto()
    NOT_LINKED = auto()  # Another repository names a package, and may mean another of that name.
    OUT_OF_TIME = auto()


class Loss(NamedTuple):
    cause: Cause
    path: str = ""
    line: int = 0  # 0 stands for the whole file.


class Losses:
    """Holds the losses of the present call, and those that went into each cached result."""

    def __init__(self) -> None:
        self.found: set[Loss] = set()
        self._of_results: dict[Hashable, set[Loss]] = {}

    def note(self, losses: Iterable[Loss]) -> None:
        self.found.update(losses)

    @contextmanager
    def collecting(self) -> Iterator[set[Loss]]:
        """Yield the set of what is noted within the block."""
        outer, self.found = self.found, set()
        try:
            yield self.found
        finally:
            outer |= self.found
            self.found = outer

    @contextmanager
    def recording(self, key: Hashable) -> Iterator[None]:
        """Keep what is noted while the result with this key is computed."""
        with self.collecting() as found:
            yield
            if found:
                self._of_results[key] = found

    def replay(self, key: Hashable) -> None:
        """Note again what a cached result lost."""
        self.note(self._of_results.get(key, ()))
