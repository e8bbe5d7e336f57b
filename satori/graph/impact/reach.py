"""Follows dependents outwards from some changes, breadth first, and keeps the best path to each."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Vertex
from satori.graph.graph import OutOfTime
from satori.graph.impact.changes import Change
from satori.graph.impact.dependents import Dependents
from satori.graph.impact.rebindings import Rebindings
from satori.graph.impact.remnants import DANGLING, Remnants

_ITSELF = "changed"  # The kind of the edge from a changed test to itself.
_URGENCY = {"deleted": 0, "renamed": 1, "modified": 2, "added": 3}


class Reach(NamedTuple):
    """A path to a change: one edge, and the rest."""

    edge: Edge
    rest: Reach | None
    change: Change
    depth: int
    confidence: Confidence  # The weakest on the path.

    @property
    def vertex(self) -> Vertex:
        return self.edge.tail

    @property
    def is_dangling(self) -> bool:
        return self.edge.kind == DANGLING

    @property
    def is_test(self) -> bool:
        return self.vertex.is_test

    @property
    def line(self) -> int:
        return self.vertex.line if self.edge.at == Dependents.NOWHERE else self.edge.source.line_at(self.edge.at)[0]

    def steps(self) -> Iterator[Vertex]:
        reach: Reach | None = self
        while reach:
            yield reach.vertex
            reach = reach.rest

    def rank(self) -> tuple[object, ...]:
        """Return a sort key: what is broken comes first, then the nearest, and of those a mere import last."""
        edge, source = self.edge, self.vertex.source
        nearness = not self.is_dangling, self.depth, edge.kind == "import"
        return *nearness, source.role, -self.confidence, source.path, edge.at


class Limits(NamedTuple):
    depth: int
    size: int  # Of the production code that is reached, and of the tests. Past it, no more of that kind is followed.
    seconds: float  # For what lies beyond the direct dependents. Those are worth a longer wait, and any size.
    total_seconds: float


class Impact:
    def __init__(self, dependents: Dependents, remnants: Remnants | None, changes: list[Change]) -> None:
        self._dependents, self._remnants, self._changes = dependents, remnants, changes
        self._changed = {change.now for change in changes if not change.inert}
        self._reached: dict[Vertex, Reach] = {}
        self._sizes: Counter[bool] = Counter()  # By whether they are tests.
        self.name_only: Counter[Vertex] = Counter()  # Places that were not followed, by what they may mean.
        self.unfollowed = 0  # Vertices within the depth whose dependents were not all looked for.
        self.goes_on = False  # Production code was reached at the full depth.

    @property
    def reached(self) -> list[Reach]:
        return sorted(self._reached.values(), key=Reach.rank)

    def follow(self, limits: Limits, members: Container[Vertex] = ()) -> None:
        """Find what the changes reach. The `members` among them are there only for their type, and get less time.

        Production code goes first, to the full depth, so that a crowd of tests cannot use up its time.
        """
        end = time.monotonic() + limits.total_seconds
        changes = sorted(self._changes, key=lambda change: (_URGENCY[change.kind], change.vertex.source.role))
        for are_members, seconds in ((False, limits.total_seconds), (True, limits.seconds / 2)):
            self._allow(seconds, end)
            for change in changes:
                if (change.vertex in members) == are_members:
                    self._take(self._direct(change), None, change)
        if self._remnants:
            self._allow(limits.seconds, end)
            self._take_rebindings(self._remnants, changes)
            self._take_changed_tests()
        self._allow(limits.seconds, end)
        for tests, depth in product((False, True), range(1, limits.depth)):
            for reach in self._frontier(depth, tests):
                if self._sizes[tests] >= limits.size:
                    self.unfollowed += 1
                else:
                    self._take(self._dependents.of(reach.vertex, False), reach, reach.change)
        self.goes_on = bool(self._frontier(limits.depth, tests=False))

    def _allow(self, seconds: float, end: float) -> None:
        self._dependents.graph.deadline = deadline = min(end, time.monotonic() + seconds)
        if self._remnants:
            self._remnants.before.graph.deadline = deadline

    def _direct(self, change: Change) -> Iterator[Edge]:
        if self._remnants and change.kind in ("deleted", "renamed"):
            yield from self._remnants.of(change)
        if change.now and not change.inert:
            yield from self._dependents.of(change.now, True)

    def _take_rebindings(self, remnants: Remnants, changes: list[Change]) -> None:
        """Add the users whose names now mean something else.

        Top levels go last, because each may cost a look at all that its importers do.
        """
        rebindings = Rebindings(remnants.before, self._dependents, remnants.comparison)
        for change in sorted(filter(rebindings.concern, changes), key=lambda change: change.vertex.symbol == NO_SYMBOL):
            self._take(rebindings.of(change), None, change)

    def _take_changed_tests(self) -> None:
        """Add the tests that changed. A file stands for those that are no symbols, as `test("adds", ...)` is."""
        changes = [change for change in self._changes if change.now and not change.inert]
        functions = [change for change in changes if change.vertex.kind in ("function", "method")]
        covered = {change.vertex.source for change in functions}
        files = [c for c in changes if c.vertex.symbol == NO_SYMBOL and c.vertex.source not in covered]
        for change in (*functions, *(file for file in files if file.vertex.source.sites(Use.CALL))):
            test = change.vertex
            edge = Edge(test, test, test.source, Dependents.NOWHERE, Confidence.EXACT, _ITSELF)
            reach, known = Reach(edge, None, change, 0, Confidence.EXACT), self._reached.get(test)
            if reach.is_test and not (known and known.is_dangling):
                self._reached[test] = reach

    def _frontier(self, depth: int, tests: bool) -> list[Reach]:
        """Return what to go on from at a depth. Top-level code does not hand a change on to its file's importers."""
        level = (reach for reach in self._reached.values() if reach.depth == depth and reach.is_test == tests)
        return [
            reach
            for reach in sorted(level, key=Reach.rank)
            if reach.vertex not in self._changed
            and (reach.vertex.symbol != NO_SYMBOL or reach.edge.head.symbol == NO_SYMBOL)
        ]

    def _in_time(self, edges: Iterable[Edge]) -> Iterator[Edge]:
        try:
            if time.monotonic() > self._dependents.graph.deadline:
                raise OutOfTime
            yield from edges
        except OutOfTime:
            self.unfollowed += 1

    def _take(self, edges: Iterable[Edge], rest: Reach | None, change: Change) -> None:
        depth, ceiling = (rest.depth + 1, rest.confidence) if rest else (1, Confidence.EXACT)
        for edge in self._in_time(edges):
            if edge.confidence < Confidence.LIKELY:
                self.name_only[rest.vertex if rest else change.vertex] += 1
                continue
            reach = Reach(edge, rest, change, depth, min(ceiling, edge.confidence))
            # What is itself changed is listed as that, unless it has to be mended or run.
            is_listed = edge.tail in self._changed and not reach.is_dangling and not reach.is_test
            if is_listed or (edge.tail == change.now and not reach.is_dangling):
                continue
            if (known := self._reached.get(edge.tail)) is None or reach.rank() < known.rank():
                self._reached[edge.tail] = reach
                self._sizes[reach.is_test] += known is None
