"""Follows links back from some changes, the cheapest first, and works out what each test file's path costs.

A link that `needs` a type counts for a test file only as far as that file also reaches the type. This is rapid type
analysis, done for each test file: `thing.close()` leads to `Socket.close` only in tests that make a `Socket`.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count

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
_CROWD = 250  # A name with more calls and imports than this is put off.

Costs = NDArray[np.int16]


class Network:
    """Holds the links that have been followed so far."""

    def __init__(self, links: Links, suite: Suite, starts: Iterable[Vertex]) -> None:
        self._links = links
        self._suite = suite
        self.followed: dict[Vertex, list[Link]] = {}  # The nearest to a change come first.
        self.tests: dict[Vertex, None] = {}  # The vertices met that their own file runs.
        self.revision = 0  # It grows whenever links are added.
        self._best: dict[Vertex, int] = {}
        self._arrivals = count()
        self._waiting: list[tuple[int, int, Vertex]] = []
        self._needs: list[tuple[int, int, Vertex, int]] = []  # By the cost of the link, with that of its head.
        self._crowded: list[tuple[int, int, Vertex]] = []  # By the work that they will take.
        self._starts = dict.fromkeys(starts)
        for start in self._starts:
            self._meet(start, 0)

    def follow(self, horizon: int) -> list[Vertex]:
        """Follow the links within a cost of the changes. Return what a limit has left unfollowed, the nearest first.

        What links need comes second, since it can only make a path dearer. Names such as `get` come last, since one
        of them can take as long as all the rest.
        """
        try:
            while self._follow_tail(horizon) or self._meet_need(horizon) or self._follow_crowded():
                pass
        except OutOfTime:
            return self._unfollowed(horizon)
        return []

    def _follow_tail(self, horizon: int) -> bool:
        if not self._waiting or self._waiting[0][0] > horizon:
            return False
        cost, _, vertex = self._waiting[0]
        links = self._links_for_now(vertex) if cost == self._best[vertex] else None
        heapq.heappop(self._waiting)  # Only now, so that it counts as unfollowed if time ran out.
        if links is not None:
            self._add(vertex, links)
        return True

    def _links_for_now(self, vertex: Vertex) -> list[Link] | None:
        if vertex in self.followed:
            return self.followed[vertex]
        if len(self.followed) >= MAX_VERTICES:
            raise OutOfTime
        if vertex in self._starts:
            return self._links.of(vertex)
        if vertex in self.tests and self._links.ends_at(vertex):
            return None
        if (work := self._links.work_for(vertex)) > _CROWD:
            heapq.heappush(self._crowded, (work, next(self._arrivals), vertex))
            return self._links.standing_in(vertex)
        return self._links.of(vertex)

    def _meet_need(self, horizon: int) -> bool:
        if not self._needs or self._needs[0][0] > horizon:
            return False
        _, _, need, cost = heapq.heappop(self._needs)
        self._meet(need, cost)
        return True

    def _follow_crowded(self) -> bool:
        if not self._crowded:
            return False
        _, _, vertex = self._crowded[0]
        links = self._links.of(vertex)
        heapq.heappop(self._crowded)
        self._add(vertex, links)
        return True

    def _add(self, vertex: Vertex, links: list[Link]) -> None:
        cost = self._best[vertex]
        self.followed[vertex] = links
        self.revision += 1
        for link in links:
            self._meet(link.tail, cost + link.cost)
            if link.needs:
                heapq.heappush(self._needs, (cost + link.cost, next(self._arrivals), link.needs, cost))

    def _unfollowed(self, horizon: int) -> list[Vertex]:
        left = {vertex: self._best[vertex] for _, _, vertex in self._crowded}
        waiting = ((cost, vertex) for cost, _, vertex in self._waiting)
        needs = ((cost, need) for cost, _, need, _ in self._needs)
        for cost, vertex in chain(waiting, needs):
            if cost <= horizon and vertex not in self.followed:
                left.setdefault(vertex, cost)
        product = [vertex for vertex in left if vertex not in self.tests]
        return sorted(product or left, key=left.__getitem__)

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
        self._somewhere = self._nowhere + 2  # The row of a need that was not followed.
        self._costs: Costs = np.full((len(self._rows) + 3, len(self.files)), _NO_PATH, np.int16)
        self._costs[self._anywhere] = 0
        self._costs[self._somewhere] = steps.UNFOLLOWED_NEED_COST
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
                self._row_of_need(link.needs),
                link.cost,
                self._columns[link.tail.source] if link.tail in tests else -1,
            )
            for link in links
        ]
        return np.array(described, np.int32).reshape(-1, 4).T

    def _row_of_need(self, need: Vertex | None) -> int:
        if need is None:
            return self._anywhere
        return self._rows.get(need, self._anywhere if need in self._network.tests else self._somewhere)

    def _offers(self, row: int) -> Costs:
        """Return what each file's path would cost through each link of a vertex."""
        tails, needs, costs, columns = self._inflows[row]
        offers = self._costs[tails]
        in_tests = (columns >= 0).nonzero()[0]
        offers[in_tests, columns[in_tests]] = 0
        offers += costs[:, None].astype(np.int16)
        meeting_needs = np.minimum(self._costs[needs], offers + steps.UNMET_NEED_COST)
        with_needs: Costs = np.maximum(offers, meeting_needs)  # `np.clip` does the same, but slowly.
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
