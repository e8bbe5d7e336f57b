"""The edges that the relations are made of, and their order."""

from enum import IntEnum
from typing import NamedTuple

from satori.graph.files import ParsedFile, Vertex


class Confidence(IntEnum):
    POSSIBLE = 0
    LIKELY = 1
    EXACT = 2


class Edge(NamedTuple):
    tail: Vertex  # The caller, the importer or the heir.
    head: Vertex
    source: ParsedFile  # Where the name is used.
    at: int
    confidence: Confidence
    kind: str  # call, callback, override, import or inherit
    name: str = ""  # As it is written there.


def in_order(edges: list[Edge]) -> list[Edge]:
    """Sort production code before tests and the surest first, and keep one edge for each place and head."""
    kept: dict[object, Edge] = {}
    for edge in sorted(edges, key=_rank):
        kept.setdefault((edge.source, edge.at, edge.tail, edge.head), edge)
    return list(kept.values())


def _rank(edge: Edge) -> tuple[object, ...]:
    role = max(edge.source.role, edge.head.source.role)
    return (
        edge.tail.is_test or edge.head.is_test,
        role,
        -edge.confidence,
        edge.source.path,
        edge.at,
        edge.head.source.path,
        edge.head.symbol,
        edge.kind != "route",  # A call that makes a handler is also the route's edge to it.
    )
