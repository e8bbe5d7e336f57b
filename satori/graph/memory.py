"""The base of every resolver: it computes each thing once, and ends cycles."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from satori.graph.sources import Sources

T = TypeVar("T")

MAX_DEPTH = 60  # Of look-ups that wait for each other. Each takes about ten of Python's thousand frames.


class Memory:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._kept: dict[Hashable, Any] = {}
        self._settled: dict[Hashable, tuple[Any, int]] = {}  # With the depth that it took, which a later use takes too.
        self._provisional: dict[Hashable, Any] = {}
        self._active: set[Hashable] = set()
        self._cuts = self._deepest = 0

    def once(self, compute: Callable[..., tuple[T, ...]], *arguments: Hashable) -> tuple[T, ...]:
        """`compute(*arguments)`, or nothing if that is already under way.

        What a cut has touched depends on where its cycle was entered. It is kept only until the outermost look-up ends,
        so that no answer depends on which questions came before.
        """
        key = compute.__name__, *arguments
        depth = len(self._active)
        if key in self._provisional or key in self._active or depth > MAX_DEPTH:
            self._cuts += 1
            return self._provisional.get(key) or ()
        value: tuple[T, ...]
        if (settled := self._settled.get(key)) and depth + settled[1] <= MAX_DEPTH:
            value, height = settled
            self._deepest = max(self._deepest, depth + height)
            return value
        cuts, deepest, self._deepest = self._cuts, self._deepest, depth
        self._active.add(key)
        try:
            value = compute(*arguments)
            if cuts == self._cuts:
                self._settled[key] = value, self._deepest - depth
            else:
                self._provisional[key] = value
        finally:
            self._deepest = max(self._deepest, deepest)
            self._active.remove(key)
            if not self._active:
                self._provisional.clear()
        return value

    def kept(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(*arguments)`, once. It must evaluate nothing, or be called only when no look-up is under way."""
        key = compute.__name__, *arguments
        if key not in self._kept:
            self._kept[key] = compute(*arguments)
        value: T = self._kept[key]
        return value

    @property
    def size(self) -> int:
        return len(self._settled) + len(self._kept)
