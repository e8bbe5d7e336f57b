"""Follows dependents outwards from some changes, breadth first, and keeps the best path to each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from satori.graph.changes import Change
from satori.graph.dependents import Dependents
from satori.graph.edges import Edge
from satori.graph.remnants import DANGLING, Remnants
from satori.graph.resolver import Confidence
from satori.graph.sources import Vertex
from satori.source.filetypes import ROLES
from satori.syntax.facts import NO_SYMBOL

_TEST = ROLES.index("test")
_TEST_MODULE = re.compile(r"(?:^|\.)tests?\.")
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
        """Rust keeps unit tests in a module of the file that they test."""
        vertex = self.vertex
        if (
            vertex.source.language == "rust"
            and vertex.symbol != NO_SYMBOL
            and _TEST_MODULE.search(vertex.facts.qualified)
        ):
            return True
        return vertex.source.role == _TEST

    @property
    def line(self) -> int:
        return self.vertex.line if self.edge.at == Dependents.NOWHERE else self.edge.source.line_at(self.edge.at)[0]

    def steps(self) -> Iterator[Vertex]:
        reach: Reach | None = self
        while reach:
            yield reach.vertex
            reach = reach.rest

    def rank(self) -> tuple[object, ...]:
        """What is broken first, then the nearest. An import alone is the least reason to be affected."""
        edge, source = self.edge, self.vertex.source
        nearness = not self.is_dangling, self.depth, edge.kind == "import"
        return *nearness, source.role, -self.confidence, source.path, edge.at


class Impact:
    def __init__(self, dependents: Dependents, remnants: Remnants | None, changes: list[Change]) -> None:
        self._dependents, self._remnants, self._changes = dependents, remnants, changes
        self._changed = {change.now for change in changes if not change.inert}
        self._reached: dict[Vertex, Reach] = {}
        self.name_only: Counter[Vertex] = Counter()  # Places that were not followed, by what they may mean.
        self.unfollowed = 0  # Vertices within the depth whose dependents were not looked for.
        self.goes_on = False  # Some were reached at the full depth.

    @property
    def reached(self) -> list[Reach]:
        return sorted(self._reached.values(), key=Reach.rank)

    def follow(self, depth: int, enough: Callable[[int, int], bool]) -> None:
        """`enough` is asked before each vertex, with the level at work and the number reached."""
        changes = sorted(self._changes, key=lambda change: (_URGENCY[change.kind], change.vertex.source.role))
        for position, change in enumerate(changes):
            if position and enough(1, len(self._reached)):
                self.unfollowed += len(changes) - position
                break
            self._take(self._direct(change), None, change)
        for level in range(2, depth + 1):
            frontier = self._frontier(level - 1)
            for position, reach in enumerate(frontier):
                if enough(level, len(self._reached)):
                    self.unfollowed += len(frontier) - position
                    break
                self._take(self._dependents.of(reach.vertex, False), reach, reach.change)
        self.goes_on = any(not reach.is_test for reach in self._frontier(depth))

    def _direct(self, change: Change) -> Iterator[Edge]:
        if self._remnants and change.kind in ("deleted", "renamed"):
            yield from self._remnants.of(change)
        if change.now and not change.inert:
            yield from self._dependents.of(change.now, True)

    def _frontier(self, depth: int) -> list[Reach]:
        """Top-level code that uses a symbol does not hand that on to all who import its file. An import does."""
        return [
            reach
            for reach in self.reached
            if reach.depth == depth
            and reach.vertex not in self._changed
            and (reach.vertex.symbol != NO_SYMBOL or reach.edge.kind in ("import", DANGLING))
        ]

    def _take(self, edges: Iterable[Edge], rest: Reach | None, change: Change) -> None:
        depth, ceiling = (rest.depth + 1, rest.confidence) if rest else (1, Confidence.EXACT)
        for edge in edges:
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
