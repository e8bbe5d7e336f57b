"""Finds the shortest paths from one symbol to another, by searching from both ends."""

import heapq
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from msgspec import Struct

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.relations import (
    CALLS,
    RELATIONS,
    TYPE_KINDS,
    callees,
    callers,
    calls_within,
    parts_of,
    top_level_callers,
)
from satori.graph.walk import edges_of

# Once the ends have met, the search goes on for this long, to find other ways.
_FURTHER_VERTICES = 150
_FURTHER_SECONDS = 1
_MAX_PARTIAL_PATHS = 20_000
_USUAL_SITES = 10  # In one function.
_STEP = 1000  # What an edge costs. Doubt adds a little, so it only orders paths of one length.
_DOUBT = {Confidence.EXACT: 0, Confidence.LIKELY: 1, Confidence.POSSIBLE: 4}
_IN_A_TEST = 2

Path = list[Edge]


class PathSearch(Struct):
    paths: list[Path]  # The shortest first, and of one length the surest.
    has_more: bool
    steps_from_start: int
    steps_from_goal: int
    vertex_count: int  # Those whose edges were looked at.
    is_complete: bool  # A path that is not listed is no shorter than the first. With none listed, there is none.


class _End:
    """One end of the search, which grows level by level."""

    def __init__(self, vertices: list[Vertex], inward: bool) -> None:
        self.inward = inward
        self.frontier = vertices
        self.reached = set(vertices)
        self.steps = 0


class _Partial(NamedTuple):
    """A path that may be continued. These sort by the least cost at which they can reach the goal."""

    least_total: int
    least_left: int
    number: int
    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...]


def find_paths(graph: Graph, start: Vertex, goal: Vertex, relation: str, least: Confidence, most: int) -> PathSearch:
    """Find up to `most` paths before the graph's deadline. A type or a file stands for all that it defines."""
    starts, goals = _ends(graph, start, goal, relation)
    search = _Search(graph, relation, least, starts, goals)
    search.run()
    paths = search.cheapest_paths(most + 1)
    steps = search.forward.steps, search.backward.steps
    return PathSearch(paths[:most], len(paths) > most, *steps, search.asked, search.is_complete)


class _Search:
    def __init__(
        self, graph: Graph, relation: str, least: Confidence, starts: list[Vertex], goals: list[Vertex]
    ) -> None:
        self._graph = graph
        self._relation = relation
        self._least = least
        self._starts = starts
        self._goals = set(goals)
        self.forward = _End(starts, inward=False)
        self.backward = _End(goals, inward=True)
        self.asked = 0
        self.is_complete = True
        self._has_met = False
        self._most_asked: int | None = None  # Set once the shortest paths are known.
        self._links: dict[Vertex, dict[Vertex, Edge]] = defaultdict(dict)  # The best edge, by its two ends.
        self._use_counts: dict[str, int] = {}

    def run(self) -> None:
        """Grow the cheaper end, until one has nothing left or there has been enough search since they met."""
        while self.forward.frontier and self.backward.frontier:
            if not self._grow(self._cheaper_end()):
                return
            if self._has_met and self._most_asked is None:
                self._most_asked = self.asked + _FURTHER_VERTICES
                self._graph.deadline = min(self._graph.deadline, time.monotonic() + _FURTHER_SECONDS)

    def _cheaper_end(self) -> _End:
        """Compare the references that each end would resolve. Callers cost as many as use the name."""
        allowance = len(self.forward.frontier) * _USUAL_SITES
        for vertex in self.backward.frontier:
            if vertex.name not in self._use_counts:
                self._use_counts[vertex.name] = len(self._graph.files.uses_named(vertex.name, *CALLS)[0])
            allowance -= max(_USUAL_SITES, self._use_counts[vertex.name])
            if allowance < 0:
                return self.forward
        is_tie = not allowance
        return self.forward if is_tie and self.forward.steps <= self.backward.steps else self.backward

    def _grow(self, end: _End) -> bool:
        """Add a level to one end, and say whether that was finished."""
        other = self.forward if end.inward else self.backward
        level = []
        for vertex in end.frontier:
            if self.asked == self._most_asked:
                return False
            edges, is_whole = self._edges(vertex, end.inward)
            self.asked += 1
            for edge in edges:
                if edge.confidence < self._least:
                    continue
                far = edge.tail if end.inward else edge.head
                self._link(*((far, vertex) if end.inward else (vertex, far)), edge)
                self._has_met |= far in other.reached
                if far not in end.reached:
                    end.reached.add(far)
                    level.append(far)
            if not is_whole or time.monotonic() > self._graph.deadline:
                self.is_complete = self._has_met
                return False
        end.frontier = level
        end.steps += bool(level)
        return True

    def _edges(self, vertex: Vertex, inward: bool) -> tuple[list[Edge], bool]:
        if self._relation != "calls":
            return edges_of(self._graph, RELATIONS[self._relation][not inward], vertex)
        if inward and vertex.symbol == NO_SYMBOL:
            return edges_of(self._graph, top_level_callers, vertex)
        return edges_of(self._graph, callers if inward else _run_by, vertex)

    def _link(self, tail: Vertex, head: Vertex, edge: Edge) -> None:
        known = self._links[tail].get(head)
        if known is None or _cost(edge) < _cost(known):
            self._links[tail][head] = edge

    def cheapest_paths(self, most: int) -> list[Path]:
        """List the paths among the edges that were seen. None passes a vertex twice, or passes either end."""
        left = self._costs_to_goal()
        numbers = count()
        starts = set(self._starts)
        waiting = [_Partial(0, 0, next(numbers), (start,), ()) for start in self._starts if start in left]
        found: dict[object, Path] = {}  # By its places: making an instance leads to a type and to its constructor.
        for _ in range(_MAX_PARTIAL_PATHS):
            if not waiting or len(found) == most:
                break
            path = heapq.heappop(waiting)
            if path.edges and path.vertices[-1] in self._goals:
                places = tuple((edge.source, edge.at) for edge in path.edges)
                found.setdefault((path.vertices[:-1], places), list(path.edges))
                continue
            spent = path.least_total - path.least_left
            for head, edge in self._links[path.vertices[-1]].items():
                if head in self._goals or (head in left and head not in starts and head not in path.vertices):
                    total = spent + _cost(edge) + left[head]
                    longer = _Partial(total, left[head], next(numbers), (*path.vertices, head), (*path.edges, edge))
                    heapq.heappush(waiting, longer)
        return list(found.values())

    def _costs_to_goal(self) -> dict[Vertex, int]:
        """Run Dijkstra's algorithm backwards from the goal."""
        into: dict[Vertex, list[tuple[Vertex, int]]] = defaultdict(list)
        for tail, heads in self._links.items():
            for head, edge in heads.items():
                into[head].append((tail, _cost(edge)))
        numbers = count()
        waiting = [(0, next(numbers), goal) for goal in self._goals]
        costs: dict[Vertex, int] = {}
        while waiting:
            cost, _, vertex = heapq.heappop(waiting)
            if vertex not in costs:
                costs[vertex] = cost
                for tail, step in into[vertex]:
                    heapq.heappush(waiting, (cost + step, next(numbers), tail))
        return costs


def _cost(edge: Edge) -> int:
    return _STEP + _DOUBT[edge.confidence] + _IN_A_TEST * edge.tail.is_test


def _ends(graph: Graph, start: Vertex, goal: Vertex, relation: str) -> tuple[list[Vertex], list[Vertex]]:
    """Return where a path may start and end. If one end holds the other, it stands for the rest of itself."""
    starts, goals = _members(graph, start, relation), _members(graph, goal, relation)
    shared = set(starts) & set(goals)
    if len(starts) > len(goals):
        return [each for each in starts if each not in shared], goals
    if len(goals) > len(starts):
        return starts, [each for each in goals if each not in shared]
    return starts, goals


def _members(graph: Graph, vertex: Vertex, relation: str) -> list[Vertex]:
    source = vertex.source
    if relation == "imports":
        return [Vertex(source)]
    if vertex.symbol == NO_SYMBOL:
        symbols = [Vertex(source, symbol) for symbol in range(source.symbol_count)]
        return [vertex, *symbols] if relation == "calls" else [each for each in symbols if each.kind in TYPE_KINDS]
    if relation != "calls":
        return [vertex]
    parts = [Vertex(source, symbol) for symbol in parts_of(vertex)]
    elsewhere = (body for part in parts for body in graph.resolver(source).bodies_elsewhere(part))
    return list(dict.fromkeys((*parts, *elsewhere)))


def _run_by(graph: Graph, vertex: Vertex) -> Iterator[Edge]:
    """Yield what the vertex itself calls. Making an instance runs the type's constructor, and none of its methods."""
    is_holder = vertex.kind in (*TYPE_KINDS, "module", "file")
    sites = vertex.source.sites(*CALLS, owners=[vertex.symbol]) if is_holder else list(calls_within(graph, vertex))
    if sites or not is_holder:
        yield from (edge for edge in callees(graph, vertex) if not is_holder or edge.tail == vertex)
    for site in sites:
        for target in graph.resolve(site).targets:
            if target.implied:
                kind = "callback" if site.kind == Use.PASS else "call"
                tail = Vertex(site.source, site.owner)
                yield Edge(
                    tail, target.vertex, site.source, site.at, target.confidence, kind, last_name(site.expression)
                )
