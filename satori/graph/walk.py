"""Follows a relation from one vertex, breadth first."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from satori.graph.crowds import Batch, crowd_of
from satori.graph.edges import Confidence, Edge, in_order
from satori.graph.files import Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.relations import RELATIONS, Relation, callers, top_level_callers


class Walk(Struct):
    inward: bool
    levels: list[list[Edge]]  # By distance from the start.
    weaker: list[Edge]  # Below the confidence that was asked for. They are not followed.
    unfollowed: int = 0  # Vertices that were reached within the depth, but not asked in turn.
    out_of_time: bool = False  # Some references were not looked at.
    unresolved: int = 0  # References that may be further edges of the first level. They come after those found.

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
    wanted: int,
    is_late: Callable[[], bool],
) -> Walk:
    """Follow a relation level by level. Levels after the first end with `wanted` edges, or once it `is_late`.

    The first level is whole, unless it is a crowd. Then it ends past `wanted` edges, which shows that there are more.
    """
    step = RELATIONS[relation][not inward]
    found, frontier, reached = Walk(inward, [], []), [start], {start}
    seen: set[Edge] = set()

    def has_enough() -> bool:
        return len(seen) >= wanted or bool(found.unresolved) or is_late()

    for _ in range(depth):
        level: list[Edge] = []
        for position, vertex in enumerate(frontier):
            if found.levels and has_enough():
                found.unfollowed += len(frontier) - position
                break
            unresolved = 0
            own_step = top_level_callers if step is callers and found.levels and vertex.is_component else step
            for edges, unresolved, out_of_time in batches_of(graph, own_step, vertex):
                found.out_of_time |= out_of_time
                found.weaker += [edge for edge in edges if edge.confidence < least]
                new = [edge for edge in edges if edge.confidence >= least and edge not in seen]
                seen.update(new)
                level += new
                if unresolved and (has_enough() if found.levels else len(seen) > wanted):
                    break
            if found.levels:
                found.unfollowed += bool(unresolved)
            else:
                found.unresolved = unresolved
        found.levels.append(level if len(frontier) == 1 else in_order(level))
        ends = dict.fromkeys(edge.tail if inward else edge.head for edge in found.levels[-1])
        frontier = [end for end in ends if end not in reached and (not inward or _leads_further_in(end, relation))]
        reached.update(frontier)
    return found


def _leads_further_in(end: Vertex, relation: str) -> bool:
    """Tell whether edges may lead into a vertex. Nothing calls a file's top level, unless that is a component."""
    return end.kind != "file" or relation == "imports" or (relation == "calls" and end.is_component)


def batches_of(graph: Graph, step: Relation, vertex: Vertex) -> Iterator[Batch]:
    """Yield a vertex's edges: as one batch, or those of a crowd of callers file by file."""
    try:
        crowd = crowd_of(graph, vertex) if step is callers else None
    except OutOfTime:
        yield Batch([], out_of_time=True)
        return
    if crowd:
        yield from crowd.batches(graph)
    else:
        edges, is_whole = edges_of(graph, step, vertex)
        yield Batch(edges, out_of_time=not is_whole)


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
