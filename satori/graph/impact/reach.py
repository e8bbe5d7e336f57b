"""Follows dependents outwards from some changes, breadth first, and keeps the best path to each."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Vertex
from satori.graph.graph import OutOfTime
from satori.graph.impact.changes import Change
from satori.graph.impact.dependents import AT_OWN_NAME, Dependents
from satori.graph.impact.rebindings import Rebindings
from satori.graph.impact.removals import DANGLING, Removals
from satori.graph.impact.scope import can_depend

_ITSELF = "changed"  # The kind of the edge from a changed test to itself.
_URGENCY = {"deleted": 0, "renamed": 1, "modified": 2, "added": 3}


class Reach(NamedTuple):
    """The path by which a change reaches a dependent. It starts with the edge from that dependent."""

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
    def rests_on_dispatch(self) -> bool:
        """Tell whether the path has a call of a base's method, which runs an override only for some receivers."""
        return self.edge.kind == "override" or bool(self.rest and self.rest.rests_on_dispatch)

    @property
    def leads_on(self) -> bool:
        """Tell whether what depends on the dependent is reached too.

        Top-level code does not hand a symbol's change on to its file's importers, unless it makes up a component.
        """
        if self.vertex.symbol != NO_SYMBOL or self.vertex.is_component:
            return True
        if self.edge.head.is_component:
            return self.change.vertex.symbol == NO_SYMBOL
        return self.edge.head.symbol == NO_SYMBOL

    @property
    def is_test(self) -> bool:
        return self.vertex.is_test

    @property
    def line(self) -> int:
        return self.vertex.line if self.edge.at == AT_OWN_NAME else self.edge.source.line_at(self.edge.at)[0]

    def steps(self) -> Iterator[Vertex]:
        """Yield the dependents on the path, the farthest from the change first."""
        reach: Reach | None = self
        while reach:
            yield reach.vertex
            reach = reach.rest

    def rank(self) -> tuple[object, ...]:
        """Return a sort key: what is broken comes first, then the nearest, and of those a mere import last."""
        source = self.vertex.source
        is_import = self.edge.kind == "import"
        return not self.is_dangling, self.depth, is_import, source.role, -self.confidence, source.path, self.edge.at


class Limits(NamedTuple):
    depth: int
    size: int  # Once this much production code is reached, no more of it is followed. Tests are counted apart.
    seconds: float  # This limits what lies beyond the direct dependents, which are worth a longer wait and any size.
    total_seconds: float


class Impact:
    """Collects what some changes reach. Without an old graph to compare with, it has no `removals`."""

    def __init__(self, dependents: Dependents, removals: Removals | None, changes: list[Change]) -> None:
        self._dependents = dependents
        self._removals = removals
        self._changes = changes
        self._changed = {change.now for change in changes if not change.inert}
        self._reached: dict[Vertex, Reach] = {}
        self._sizes: Counter[bool] = Counter()  # It counts the vertices reached, by whether they are tests.
        self.name_only: Counter[Vertex] = Counter()  # It counts the places that match a vertex by name alone.
        self.unfollowed = 0  # So many vertices within the depth did not have all their dependents looked for.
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
        self._set_deadline(limits.total_seconds, end)
        self._add_direct([change for change in changes if change.vertex not in members])
        self._set_deadline(limits.seconds / 2, end)
        self._add_direct([change for change in changes if change.vertex in members])
        if self._removals:
            self._set_deadline(limits.seconds, end)
            self._add_rebindings(self._removals, changes)
            self._add_changed_tests()
        self._set_deadline(limits.seconds, end)
        self._add_indirect(limits, tests=False)
        self._add_indirect(limits, tests=True)
        self.goes_on = bool(self._frontier(limits.depth, tests=False))

    def _set_deadline(self, seconds: float, end: float) -> None:
        deadline = min(end, time.monotonic() + seconds)
        self._dependents.graph.deadline = deadline
        if self._removals:
            self._removals.before.graph.deadline = deadline

    def _add_direct(self, changes: list[Change]) -> None:
        for change in changes:
            self._add(self._direct_edges(change), None, change)

    def _direct_edges(self, change: Change) -> Iterator[Edge]:
        if self._removals and change.kind in ("deleted", "renamed"):
            yield from self._removals.of(change)
        if change.now and not change.inert:
            yield from self._dependents.of(change.now, is_changed=True)

    def _add_indirect(self, limits: Limits, tests: bool) -> None:
        """Go on from the tests, or from the production code, one depth at a time."""
        for depth in range(1, limits.depth):
            for reach in self._frontier(depth, tests):
                if self._sizes[tests] >= limits.size:
                    self.unfollowed += 1
                else:
                    self._add(self._dependents.of(reach.vertex, is_changed=False), reach, reach.change)

    def _add_rebindings(self, removals: Removals, changes: list[Change]) -> None:
        """Add the users whose names now mean something else.

        Top levels go last, because each may cost a look at all that its importers do.
        """
        rebindings = Rebindings(removals.before, self._dependents, removals.comparison)
        rebinding = filter(rebindings.may_rebind, changes)
        for change in sorted(rebinding, key=lambda change: change.vertex.symbol == NO_SYMBOL):
            self._add(rebindings.of(change), None, change)

    def _add_changed_tests(self) -> None:
        """Add the tests that changed. A file stands for them where only the code at its top level did."""
        changes = [change for change in self._changes if change.now and not change.inert]
        functions = [change for change in changes if change.vertex.kind in ("function", "method", "test")]
        covered = {change.vertex.source for change in functions}
        files = [
            change
            for change in changes
            if change.vertex.symbol == NO_SYMBOL
            and change.vertex.source not in covered
            and change.vertex.source.sites(Use.CALL)
        ]
        for change in (*functions, *files):
            test = change.vertex
            edge = Edge(test, test, test.source, AT_OWN_NAME, Confidence.EXACT, _ITSELF)
            reach = Reach(edge, None, change, 0, Confidence.EXACT)
            known = self._reached.get(test)
            if reach.is_test and not (known and known.is_dangling):
                self._reached[test] = reach

    def _frontier(self, depth: int, tests: bool) -> list[Reach]:
        """Return what to go on from at a depth."""
        level = (reach for reach in self._reached.values() if reach.depth == depth and reach.is_test == tests)
        return [
            reach for reach in sorted(level, key=Reach.rank) if reach.vertex not in self._changed and reach.leads_on
        ]

    def _until_deadline(self, edges: Iterable[Edge]) -> Iterator[Edge]:
        try:
            self._dependents.graph.check_deadline()
            yield from edges
        except OutOfTime:
            self.unfollowed += 1

    def _add(self, edges: Iterable[Edge], rest: Reach | None, change: Change) -> None:
        """Extend a path by each of these edges, and keep the best path to each tail."""
        depth = rest.depth + 1 if rest else 1
        ceiling = rest.confidence if rest else Confidence.EXACT
        for edge in self._until_deadline(edges):
            if not self._may_be_real(edge):
                continue
            if edge.confidence < Confidence.LIKELY:
                self.name_only[rest.vertex if rest else change.vertex] += 1
                continue
            reach = Reach(edge, rest, change, depth, min(ceiling, edge.confidence))
            if self._is_listed_as_change(reach):
                continue
            known = self._reached.get(edge.tail)
            if known is None:
                self._sizes[reach.is_test] += 1
            if known is None or reach.rank() < known.rank():
                self._reached[edge.tail] = reach

    def _may_be_real(self, edge: Edge) -> bool:
        """A service still depends on a library whose package has just been deleted or renamed."""
        if can_depend(self._dependents.graph.files, edge.tail, edge.head):
            return True
        return self._removals is not None and can_depend(self._removals.before.graph.files, edge.tail, edge.head)

    def _is_listed_as_change(self, reach: Reach) -> bool:
        """Tell whether a dependent is itself changed and so needs no second entry, unless it must be mended or run."""
        if reach.is_dangling:
            return False
        return reach.vertex == reach.change.now or (reach.vertex in self._changed and not reach.is_test)
