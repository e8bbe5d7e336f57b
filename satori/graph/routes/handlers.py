"""Resolves a route's handlers, which are the targets of its edges."""

from typing import cast

from satori.extract.facts import NO_SYMBOL
from satori.extract.routes.facts import Handler, RouteFacts
from satori.extract.uses import CALLEE
from satori.graph.edges import Confidence
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import GUESSED, Slot, is_known, vertex_of
from satori.graph.routes.names import evaluate, facts_of, is_matched_by_name, symbols_matching


class Handlers:
    """Resolves HANDLER references, and decodes each file's facts once."""

    def __init__(self, files: FileIndex) -> None:
        self._files = files
        self._facts: dict[ParsedFile, RouteFacts] = {}

    def resolve(self, site: Site, resolver: Resolver) -> Resolution:
        source = site.source
        if source not in self._facts:
            self._facts[source] = facts_of(source)
        route, position = cast(list[int], site.arguments)
        handler = self._facts[source].routes[route].handlers[position]
        # Later handlers are members that the first may lack, so nothing is guessed for them.
        return Resolution(tuple(self.targets(handler, source, resolver, may_guess=position == 0)))

    def targets(self, handler: Handler, source: ParsedFile, resolver: Resolver, may_guess: bool) -> list[Target]:
        name = handler.name
        if name is None:
            return [Target(Vertex(source, handler.symbol), Confidence.EXACT)]
        if is_matched_by_name(name, source):
            named = symbols_matching(self._files, name, source)
            return [Target(each, Confidence.EXACT if len(named) == 1 else Confidence.LIKELY) for each in named]
        values = evaluate(resolver, name, source, CALLEE)
        defined = (vertex_of(value) for value in values if not isinstance(value, Slot))
        found = list(dict.fromkeys(each for each in defined if each and each.symbol != NO_SYMBOL))
        found = found or [value.vertex for value in values if isinstance(value, Slot)][-1:]
        if not found and may_guess and not is_known(values):
            named = self._files.symbols_named(name.last)
            return [Target(each, Confidence.POSSIBLE) for each in named if _could_handle(each, source)]
        is_sure = len(found) == 1 and GUESSED not in values
        return [Target(each, Confidence.EXACT if is_sure else Confidence.LIKELY) for each in found]


def _could_handle(symbol: Vertex, source: ParsedFile) -> bool:
    return symbol.source.family == source.family and symbol.kind in ("function", "method")
