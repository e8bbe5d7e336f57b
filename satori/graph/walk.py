"""Follows a relation from one vertex, breadth first."""

from collections.abc import Callable

from msgspec import Struct

from satori.graph.edges import Confidence, Edge, in_order
from satori.graph.files import Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.relations import RELATIONS, Relation


class Walk(Struct):
    inward: bool
    levels: list[list[Edge]]  # By distance from the start.
    weaker: list[Edge]  # Below the confidence that was asked for. They are not followed.
    unfollowed: int = 0  # Vertices that were reached within the depth, but not asked in turn.
    out_of_time: bool = False  # Some references were not looked at.

    @property
    def edges(self) -> list[Edge]:
        return [edge for level in self.levels for edge in level]


def walk(
    graph: Graph,
    start: Vertex,
    relation: str,
    inward: bool,
    depth: int,
    least: Confidence,
    enough: Callable[[int], bool],
) -> Walk:
    """Follow a relation level by level. Levels after the first end once `enough` says so of the number of edges."""
    step = RELATIONS[relation][not inward]
    found, frontier, reached = Walk(inward, [], []), [start], {start}
    seen: set[Edge] = set()
    for _ in range(depth):
        level: list[Edge] = []
        for position, vertex in enumerate(frontier):
            if found.levels and enough(len(seen)):
                found.unfollowed += len(frontier) - position
                break
            edges, whole = edges_of(graph, step, vertex)
            found.out_of_time |= not whole
            found.weaker += [edge for edge in edges if edge.confidence < least]
            new = [edge for edge in edges if edge.confidence >= least and edge not in seen]
            seen.update(new)
            level += new
        found.levels.append(level if len(frontier) == 1 else in_order(level))
        ends = dict.fromkeys(edge.tail if inward else edge.head for edge in found.levels[-1])
        # Nothing calls a file's top level: asking for its callers means those of all that it defines.
        frontier = [
            end for end in ends if end not in reached and not (inward and relation != "imports" and end.kind == "file")
        ]
        reached.update(frontier)
    return found


def edges_of(graph: Graph, step: Relation, vertex: Vertex) -> tuple[list[Edge], bool]:
    """Return a vertex's edges, and whether there was time to find them all."""
    if (step, vertex) not in graph.edges:
        edges: list[Edge] = []
        try:
            with graph.losses.recording((step, vertex)):
                edges.extend(step(graph, vertex))
        except OutOfTime:
            return in_order(edges), False
        graph.edges[step, vertex] = in_order(edges)
    graph.losses.replay((step, vertex))
    return graph.edges[step, vertex], True
