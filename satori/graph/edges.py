"""What the relations are made of."""

from typing import NamedTuple

from satori.graph.files import ParsedFile, Vertex
from satori.graph.resolving.resolver import Confidence


class Edge(NamedTuple):
    tail: Vertex  # The caller, the importer or the heir.
    head: Vertex
    source: ParsedFile  # Where the name is used.
    at: int
    confidence: Confidence
    kind: str  # call, callback, override, import or inherit
    name: str = ""  # As it is written there.


def in_order(edges: list[Edge]) -> list[Edge]:
    """Production code before tests, the surest first, and one edge for each place and head."""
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
    )
