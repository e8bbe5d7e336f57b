"""Finds what depends directly on a vertex: importers, callers, heirs, overrides and mentions."""

from collections.abc import Iterator

from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import parent_of
from satori.graph.impact.mentions import Mentions, is_read
from satori.graph.relations import TYPE_KINDS, callers, heirs, importers, top_level_callers
from satori.graph.resolving.targets import Target

AT_OWN_NAME = -1  # The position of an edge that no reference makes, such as an override's. It is shown at its tail.


class Dependents:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.mentions = Mentions(graph)

    def of(self, head: Vertex, is_changed: bool) -> Iterator[Edge]:
        """Yield the edges into a vertex.

        A method that is only affected keeps its contract, so its overrides count only if it `is_changed`.
        """
        if head.symbol == NO_SYMBOL:
            yield from top_level_callers(self.graph, head)
            yield from importers(self.graph, head)
            return
        if head.kind == "test":
            yield from _runners_of(head)
            return
        yield from callers(self.graph, head)
        if head.kind in TYPE_KINDS:
            yield from heirs(self.graph, head)
        if head.name and (head.kind != "method" or is_changed or is_read(head)):
            yield from self.mentions.of(head)
        if head.kind == "method" and is_changed:
            yield from self._of_method(head)

    def _of_method(self, head: Vertex) -> Iterator[Edge]:
        resolver = self.graph.resolver(head.source)
        if resolver.is_constructor(head):
            return
        target = Target(head, Confidence.EXACT, resolver.holder(head))
        for other in self.graph.symbols_named(head.name, head.source):
            if resolver.overrides(other, target):
                yield Edge(
                    other, head, other.source, AT_OWN_NAME, resolver.override_confidence(other, head), "overrides"
                )
        if head.name.startswith("__") and head.name.endswith("__"):  # The language calls it, wherever its type is used.
            yield Edge(parent_of(head), head, head.source, AT_OWN_NAME, Confidence.LIKELY, "member")


def _runners_of(block: Vertex) -> Iterator[Edge]:
    """Yield the edge from the function that declares a test block, since other tests may call that function."""
    outer = parent_of(block)
    while outer.kind == "test":
        outer = parent_of(outer)
    if outer.kind in ("function", "method"):
        yield Edge(outer, block, block.source, AT_OWN_NAME, Confidence.EXACT, "member")
