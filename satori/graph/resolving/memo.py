"""Remembers the results of look-ups, ends their cycles, and keeps them from overflowing the stack."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sized
from typing import Any, TypeVar

T = TypeVar("T")

MAX_DEPTH = 40  # Look-ups on the stack. Each takes about fifteen of Python's thousand frames.
MAX_RESTARTS = 1250  # For one question. Past this, what lies deeper is unknown.
_MAX_BELOW_HOP = 3  # Look-ups that may stay on the stack while a hop, which has a depth of its own, is taken.

_Arguments = tuple[Hashable, ...]
_LookUp = tuple[Callable[..., tuple[Any, ...]], _Arguments]


class _TooDeep(BaseException):
    """Unwinds the stack, so that this look-up can be done first."""

    def __init__(self, look_up: _LookUp) -> None:
        self.look_up = look_up


class _Hop(BaseException):
    """Unwinds the stack, so that this look-up can be done as a question of its own."""

    def __init__(self, look_up: _LookUp) -> None:
        self.look_up = look_up


class Memo:
    """Keeps results by function and arguments. The function must be a named one or a method, never a fresh closure."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, dict[_Arguments, Any]] = defaultdict(dict)
        self._settled: dict[Hashable, dict[_Arguments, tuple[Any, ...]]] = defaultdict(dict)
        self._provisional: dict[_LookUp, tuple[Any, ...]] = {}
        self._active: set[_LookUp] = set()
        self._cuts = 0
        self._restarts = 0
        self.hops = 0  # How many are under way. See `hop`.
        self._by_hops: dict[int, dict[_LookUp, tuple[Any, ...]]] = defaultdict(dict)
        self._at_these_hops = self._by_hops[0]  # The results that hold only while so many are under way.
        self._hop_reads = 0

    @property
    def size(self) -> int:
        tables: list[Sized] = [*self._settled.values(), *self._kept.values(), *self._by_hops.values()]
        return sum(map(len, tables))

    def clear(self) -> None:
        self._kept.clear()
        self._settled.clear()
        for results in self._by_hops.values():
            results.clear()

    def kept(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Return `compute(*arguments)`, computed once.

        Cycles are not detected, so it must evaluate nothing, or be called only when no look-up is under way.
        """
        results: dict[_Arguments, T] = self._kept[compute]
        if arguments not in results:
            results[arguments] = compute(*arguments)
        return results[arguments]

    def once(self, compute: Callable[..., tuple[T, ...]], *arguments: Hashable) -> tuple[T, ...]:
        """Return `compute(*arguments)`, computed once, or the empty tuple if that very look-up is under way.

        A result that such a cut has touched depends on where its cycle was entered. It is kept only until the outermost
        look-up ends, so that no answer depends on which questions came before.
        """
        value = self._settled[compute].get(arguments)
        if value is not None:
            return value
        look_up = compute, arguments
        if self._at_these_hops and look_up in self._at_these_hops:
            self._hop_reads += 1
            return self._at_these_hops[look_up]
        if not self._active:
            return self._outermost(look_up)
        if look_up not in self._active and not (self._provisional and look_up in self._provisional):
            if len(self._active) < MAX_DEPTH:
                return self._compute(look_up)
            if self._restarts < MAX_RESTARTS:
                raise _TooDeep(look_up)
        self._cuts += 1
        return self._provisional.get(look_up, ())

    def hop(self, limit: int, compute: Callable[..., tuple[T, ...]], *arguments: Hashable) -> tuple[T, ...]:
        """Return `compute(*arguments)`, or the empty tuple if `limit` hops are under way already.

        This bounds a search that could go on through the whole repository, as from a function to its callers and
        theirs. Whatever depends on a hop is kept by how many were under way, so the order of questions plays no part.
        """
        self._hop_reads += 1
        if self.hops >= limit:
            return ()
        look_up = compute, arguments
        results = self._by_hops[self.hops + 1]
        if look_up not in results:
            if len(self._active) > _MAX_BELOW_HOP:
                raise _Hop(look_up)
            self._take_hop(look_up)
        return results[look_up]

    def _take_hop(self, look_up: _LookUp) -> None:
        outer = self._active, self._provisional, self._cuts, self._restarts, self._at_these_hops
        self.hops += 1
        self._active, self._provisional, self._at_these_hops = set(), {}, self._by_hops[self.hops]
        try:
            self._by_hops[self.hops][look_up] = self._outermost(look_up)
        finally:
            self.hops -= 1
            self._active, self._provisional, self._cuts, self._restarts, self._at_these_hops = outer

    def _outermost(self, look_up: _LookUp) -> tuple[Any, ...]:
        waiting = [look_up]
        self._restarts = 0
        try:
            while True:
                try:
                    value = self._compute(waiting[-1])
                except _TooDeep as deeper:
                    self._restarts += 1
                    waiting.append(deeper.look_up)
                except _Hop as hop:
                    self._take_hop(hop.look_up)
                else:
                    waiting.pop()
                    if not waiting:
                        return value
        finally:
            self._provisional.clear()

    def _compute(self, look_up: _LookUp) -> tuple[Any, ...]:
        compute, arguments = look_up
        cuts, hop_reads = self._cuts, self._hop_reads
        self._active.add(look_up)
        try:
            value = compute(*arguments)
        finally:
            self._active.remove(look_up)
        if cuts != self._cuts:
            self._provisional[look_up] = value
        elif hop_reads != self._hop_reads:
            self._at_these_hops[look_up] = value
        else:
            self._settled[compute][arguments] = value
        return value
