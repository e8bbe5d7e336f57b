"""Follows links back from some changes, the cheapest first, and works out what each test file's path costs.

A link that `needs` a type counts for a test file only as far as that file also reaches the type. This is rapid type
analysis, done for each test file: `thing.close()` leads to `Socket.close` only in tests that make a `Socket`.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import OutOfTime
from satori.graph.selection import steps
from satori.graph.selection.links import Links
from satori.graph.selection.steps import Link
from satori.graph.selection.suite import Suite

MAX_VERTICES = 10_000
_NO_PATH = 10_000

Costs = NDArray[np.int16]


class Network:
    """Holds the links that have been followed so far."""

    def __init__(self, links: Links, suite: Suite, starts: Iterable[Vertex]) -> None:
        self._links = links
        self._suite = suite
        self.followed: dict[Vertex, list[Link]] = {}  # The nearest to a change come first.
        self.tests: dict[Vertex, None] = {}  # The vertices met that their own file runs.
        self._best: dict[Vertex, int] = {}
        self._arrivals = count()
        self._waiting: list[tuple[int, int, Vertex]] = []
        self._needs: list[tuple[int, int, Vertex, int]] = []  # By the cost of the link, with that of its head.
        self._starts = dict.fromkeys(starts)
        for start in self._starts:
            self._meet(start, 0)

    def follow(self, horizon: int) -> int:
        """Follow the links within a cost of the changes. Return how many vertices a limit has left unfollowed.

        What links need is followed last, since it can only make a path dearer.
        """
        try:
            self._follow_tails(horizon)
            while self._needs and self._needs[0][0] <= horizon:
                _, _, need, cost = heapq.heappop(self._needs)
                self._meet(need, cost)
                self._follow_tails(horizon)
        except OutOfTime:
            left = {vertex for cost, _, vertex in self._waiting if cost <= horizon}
            left |= {need for cost, _, need, _ in self._needs if cost <= horizon}
            return 1 + len(left - self.followed.keys() - self.tests.keys())  # One was being followed.
        return 0

    def _follow_tails(self, horizon: int) -> None:
        while self._waiting and self._waiting[0][0] <= horizon:
            cost, _, vertex = heapq.heappop(self._waiting)
            if cost > self._best[vertex]:
                continue
            if len(self.followed) >= MAX_VERTICES:
                raise OutOfTime
            if vertex in self.tests and vertex not in self._starts and self._links.ends_at(vertex):
                continue
            self.followed[vertex] = self._links.of(vertex)
            for link in self.followed[vertex]:
                self._meet(link.tail, cost + link.cost)
                if link.needs:
                    heapq.heappush(self._needs, (cost + link.cost, next(self._arrivals), link.needs, cost))

    def _meet(self, vertex: Vertex, cost: int) -> None:
        if vertex not in self._best and self._suite.runs(vertex):
            self.tests[vertex] = None
        if cost < self._best.get(vertex, _NO_PATH):
            self._best[vertex] = cost
            heapq.heappush(self._waiting, (cost, next(self._arrivals), vertex))


class Paths:
    """Knows the cheapest path from each test file of a network to each vertex that has been followed."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.files = list(dict.fromkeys(test.source for test in network.tests))
        self._columns = {source: column for column, source in enumerate(self.files)}
        self._rows = {vertex: row for row, vertex in enumerate(network.followed)}
        self._nowhere = len(self._rows)  # The row of a vertex that was not followed.
        self._anywhere = self._nowhere + 1  # The row of what a link needs if it needs nothing.
        self._costs: Costs = np.full((len(self._rows) + 2, len(self.files)), _NO_PATH, np.int16)
        self._costs[self._anywhere] = 0
        self._inflows = [self._inflow(links) for links in network.followed.values()]
        self._choices: dict[Vertex, list[int]] = {}
        self._solve()

    def costs_to(self, vertex: Vertex) -> dict[ParsedFile, int]:
        costs = self._costs[self._rows.get(vertex, self._nowhere)].tolist()
        return {source: cost for source, cost in zip(self.files, costs, strict=True) if cost < _NO_PATH}

    def path(self, vertex: Vertex, test_file: ParsedFile) -> Iterator[Link]:
        """Yield the links from a vertex back to a test file that reaches it."""
        column = self._columns[test_file]
        while vertex.source is not test_file or vertex not in self._network.tests:
            if vertex not in self._choices:
                self._choices[vertex] = self._offers(self._rows[vertex]).argmin(0).tolist()
            link = self._network.followed[vertex][self._choices[vertex][column]]
            yield link
            vertex = link.tail

    def _inflow(self, links: list[Link]) -> NDArray[np.int32]:
        """Return for each link the rows of its tail and its need, its cost, and its tail's column or else -1."""
        tests = self._network.tests
        described = [
            (
                self._rows.get(link.tail, self._nowhere),
                self._rows.get(link.needs, self._anywhere) if link.needs else self._anywhere,
                link.cost,
                self._columns[link.tail.source] if link.tail in tests else -1,
            )
            for link in links
        ]
        return np.array(described, np.int32).reshape(-1, 4).T

    def _offers(self, row: int) -> Costs:
        """Return what each file's path would cost through each link of a vertex."""
        tails, needs, costs, columns = self._inflows[row]
        offers = self._costs[tails]
        in_tests = np.flatnonzero(columns >= 0)
        offers[in_tests, columns[in_tests]] = 0
        offers += costs[:, None].astype(np.int16)
        with_needs: Costs = np.clip(self._costs[needs], offers, offers + steps.UNMET_NEED_COST)
        return with_needs

    def _solve(self) -> None:
        heads: dict[int, set[int]] = defaultdict(set)
        for row, (tails, needs, _, _) in enumerate(self._inflows):
            for source in {*tails.tolist(), *needs.tolist()}:
                heads[source].add(row)
        for vertex, row in self._rows.items():
            if vertex in self._network.tests:
                self._costs[row, self._columns[vertex.source]] = 0
        stale = set(self._rows.values())
        while stale:
            for row in sorted(stale, reverse=True):  # Costs flow from the tests, which were met last.
                stale.discard(row)
                cheapest = self._offers(row).min(0, initial=_NO_PATH)
                if (cheapest < self._costs[row]).any():
                    np.minimum(self._costs[row], cheapest, out=self._costs[row])
                    stale |= heads[row]
