"""The resolver for a language that has only a plain reader: a file's own symbols, and the rest by name."""

from collections import defaultdict
from collections.abc import Iterable

from satori.graph.resolver import Confidence, Resolution, Resolver, Target
from satori.graph.sources import Site, Source, Vertex
from satori.syntax.facts import NO_SYMBOL
from satori.syntax.uses import Use, last_name

_TYPES = ("class", "interface", "type", "module")
_CALLABLE = ("function", "method", "macro", "class")


class PlainResolver(Resolver):
    def resolve(self, site: Site) -> Resolution:
        bare = isinstance(site.expression, str)
        found = self._around(site, _CALLABLE) if bare or site.expression[1] is not None else []
        confidence = Confidence.EXACT if len(found) == 1 else Confidence.LIKELY
        return Resolution(tuple(Target(vertex, confidence) for vertex in found), not found)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        return symbol.kind in (_TYPES if site.kind == Use.BASE else _CALLABLE)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        return [
            (Vertex(site.source, site.owner), base) for base in self._around(site, _TYPES) if base.symbol != site.owner
        ]

    def imported(self, site: Site) -> Iterable[Vertex]:
        return ()

    def exports(self, source: Source) -> Iterable[tuple[str, Vertex]]:
        return [(s.name, Vertex(source, at)) for at, s in enumerate(source.symbols) if s.parent == NO_SYMBOL]

    def _around(self, site: Site, kinds: tuple[str, ...]) -> list[Vertex]:
        """The symbols of its name in the nearest definition around it that has any."""
        source, name, holder = site.source, last_name(site.expression), site.owner
        children = self.kept(_children, source)
        while True:
            if found := [Vertex(source, at) for at in children.get((holder, name), ()) if source.kind_of(at) in kinds]:
                return found
            if holder == NO_SYMBOL:
                return []
            holder = source.parent_of(holder)


def _children(source: Source) -> dict[tuple[int, str], list[int]]:
    children = defaultdict(list)
    for at, symbol in enumerate(source.symbols):
        children[symbol.parent, symbol.name].append(at)
    return children
