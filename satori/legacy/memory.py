# mypy: ignore-errors
"""The base of every resolver: it computes each thing once, and ends cycles."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from satori.graph.file_index import FileIndex

T = TypeVar("T")

MAX_DEPTH = 50  # Of look-ups on the stack. Each takes about ten of Python's thousand frames.
MAX_RESTARTS = 1000  # For one question. Past this, what lies deeper is unknown.

_LookUp = tuple[Callable[..., tuple[Any, ...]], tuple[Hashable, ...]]


class _TooDeep(BaseException):
    """Unwinds the stack, so that this look-up can be done first."""

    def __init__(self, look_up: _LookUp) -> None:
        self.look_up = look_up


class Memory:
    def __init__(self, sources: FileIndex) -> None:
        self.files = sources
        self._kept: dict[Hashable, Any] = {}
        self._settled: dict[Hashable, tuple[Any, ...]] = {}
        self._provisional: dict[Hashable, tuple[Any, ...]] = {}
        self._active: set[Hashable] = set()
        self._cuts = self._restarts = 0

    def once(self, compute: Callable[..., tuple[T, ...]], *arguments: Hashable) -> tuple[T, ...]:
        """`compute(*arguments)`, or nothing if that is already under way.

        What a cut has touched depends on where its cycle was entered. It is kept only until the outermost look-up ends,
        so that no answer depends on which questions came before.
        """
        key = compute.__name__, *arguments
        if (value := self._settled.get(key)) is not None:
            return value
        if not self._active:
            return self._outermost((compute, arguments))
        if key not in self._provisional and key not in self._active:
            if len(self._active) < MAX_DEPTH:
                return self._compute(compute, arguments)
            if self._restarts < MAX_RESTARTS:
                raise _TooDeep((compute, arguments))
        self._cuts += 1
        return self._provisional.get(key, ())

    def _outermost(self, look_up: _LookUp) -> tuple[Any, ...]:
        waiting, self._restarts = [look_up], 0
        try:
            while True:
                try:
                    value = self._compute(*waiting[-1])
                except _TooDeep as deeper:
                    self._restarts += 1
                    waiting.append(deeper.look_up)
                else:
                    waiting.pop()
                    if not waiting:
                        return value
        finally:
            self._provisional.clear()

    def _compute(self, compute: Callable[..., tuple[T, ...]], arguments: tuple[Hashable, ...]) -> tuple[T, ...]:
        key, cuts = (compute.__name__, *arguments), self._cuts
        self._active.add(key)
        try:
            value = compute(*arguments)
        finally:
            self._active.remove(key)
        (self._settled if cuts == self._cuts else self._provisional)[key] = value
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
