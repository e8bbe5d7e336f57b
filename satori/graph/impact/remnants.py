"""The remaining users of what was deleted or renamed. The graph from before the change knows them."""

from collections import defaultdict
from collections.abc import Iterator

from satori.extract.expressions import Member, first_operand
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.impact.changes import Change, Comparison, parent_of
from satori.graph.impact.dependents import Dependents
from satori.graph.impact.mentions import REFERENCES, Mention, is_read
from satori.graph.relations import importers
from satori.graph.resolving.values import Foreign, Values, vertex_of

DANGLING = "dangling"  # The kind of an edge whose name leads nowhere now.
_MEMBERS = ("method", "field")


class Remnants:
    def __init__(self, before: Dependents, now: Dependents, comparison: Comparison) -> None:
        self.before, self._now, self.comparison = before, now, comparison
        before.graph.losses = now.graph.losses  # Both graphs go into one answer.

    def of(self, change: Change) -> Iterator[Edge]:
        """Yield an edge for each user of what is gone. Tails and places are those of the present graph."""
        gone = change.before
        assert gone
        edges = list(self.before.of(gone, True))
        if gone.symbol != NO_SYMBOL:
            edges += importers(self.before.graph, gone)
        by_file: dict[str, list[Edge]] = defaultdict(list)
        for edge in edges:
            by_file[edge.source.path].append(edge)
        for path in sorted(by_file.keys() | self.comparison.paths):
            old, source = by_file[path], self._now.graph.files.at(path)
            if path not in self.comparison.paths:
                assert source
                yield from self._in_unchanged(source, change, old)
            elif (now := source or self._renamed(path)) and now.family == gone.source.family:
                yield from self._in_changed(now, change, old)

    def _renamed(self, path: str) -> ParsedFile | None:
        old = self.before.graph.files.at(path)
        now = self.comparison.successors.get(Vertex(old)) if old else None
        return now.source if now else None

    def _in_unchanged(self, source: ParsedFile, change: Change, old: list[Edge]) -> Iterator[Edge]:
        """Yield every old user in an unchanged file, even if its name now leads to, say, an inherited method."""
        names = {edge.name for edge in old if edge.confidence >= Confidence.LIKELY}
        dangling = {place.at for name in names for place, _ in self._unresolved(source, name, change)}
        for edge in old:
            kind = DANGLING if edge.at in dangling and edge.kind != "override" else edge.kind
            yield edge._replace(tail=Vertex(source, edge.tail.symbol), source=source, kind=kind)

    def _in_changed(self, source: ParsedFile, change: Change, old: list[Edge]) -> Iterator[Edge]:
        """Yield the old users that still have the name, and new ones that look for it where it should be."""
        gone, successors = change.before, self.comparison.successors
        assert gone
        sure = [edge for edge in old if edge.confidence >= Confidence.LIKELY]
        if gone.symbol == NO_SYMBOL:
            yield from self._imports_left(source, gone, sure)
            return
        users = {(successors.get(edge.tail), edge.name) for edge in sure}
        for name in dict.fromkeys([gone.name, *(edge.name for edge in sure)]):
            for place, values in self._unresolved(source, name, change):
                is_missed = not values and name == gone.name and gone.kind not in _MEMBERS
                if is_missed or ((place.owner, name) in users and not self._is_foreign_now(source, name, values, sure)):
                    yield Edge(place.owner, gone, source, place.at, Confidence.LIKELY, DANGLING, name)
        for edge in sure:
            if edge.at == Dependents.NOWHERE and (tail := successors.get(edge.tail)):
                yield edge._replace(tail=tail, source=tail.source)

    def _imports_left(self, source: ParsedFile, gone: Vertex, old: list[Edge]) -> Iterator[Edge]:
        written = [site.expression for edge in old for site in edge.source.sites(Use.IMPORT) if site.at == edge.at]
        for site in source.sites(Use.IMPORT) if written else ():
            if site.expression in written and not self._leads_somewhere(site, gone):
                yield Edge(Vertex(source), gone, source, site.at, Confidence.EXACT, DANGLING)

    def _unresolved(self, source: ParsedFile, name: str, change: Change) -> Iterator[tuple[Mention, Values]]:
        """Yield the places with this name that lead to nothing in the repository, and what they give instead."""
        gone, mentions = change.before, self._now.mentions
        assert gone
        is_file = gone.symbol == NO_SYMBOL
        if not is_file and (not name or self._was_carried(change)):
            return
        is_value = not is_file and is_read(gone)
        for site in source.sites(Use.IMPORT) if is_file else source.sites_named(name, *REFERENCES):
            if not self._leads_somewhere(site, gone) and not (is_value and self._reads(site)):
                owner = Vertex(source, NO_SYMBOL if site.kind == Use.IMPORT else site.owner)
                values = mentions.values(place := Mention(owner, site.at, site.expression), reads=False)
                if site.kind not in (Use.PASS, Use.IMPORT) or not any(map(vertex_of, values)):
                    yield place, values
        for place in mentions.within(source, name, gone) if not is_file and source.spec.is_resolved else ():
            if not any(map(vertex_of, values := mentions.values(place, is_read(gone)))):
                yield place, values

    def _leads_somewhere(self, site: Site, gone: Vertex) -> bool:
        """Tell whether a reference has a target. The prototype that a function leaves behind does not count."""
        graph = self._now.graph
        if site.kind == Use.IMPORT:
            return any(graph.resolver(site.source).imported(site))
        if site.kind == Use.BASE:
            return any(graph.resolver(site.source).inheritance(site))
        had_body = gone.kind == "function" and not gone.facts.prototype
        return any(not (had_body and target.vertex.facts.prototype) for target in graph.resolve(site).targets)

    def _reads(self, site: Site) -> bool:
        """Tell whether a site calls a constant or a field that exists, or an item of one, whatever that holds."""
        named = site.expression
        while isinstance(named, list) and len(named) > 1 and named[0] != 0:  # LEGACY
            named = named[1]
        while not isinstance(named, Member) and (inner := first_operand(named)) is not None:
            named = inner
        place = Mention(Vertex(site.source, site.owner), site.at, named)
        return any(map(vertex_of, self._now.mentions.values(place, reads=True)))

    def _was_carried(self, change: Change) -> bool:
        """Tell whether a member moved with its type. Then it is the type's name that its users have to change."""
        if not change.now or not change.before or change.now.kind not in _MEMBERS:
            return False
        return change.now.name == change.before.name and parent_of(change.before) in self.comparison.successors

    def _is_foreign_now(self, source: ParsedFile, name: str, values: Values, old: list[Edge]) -> bool:
        """Tell whether a file has turned to a library's symbol of that name."""
        if not any(isinstance(value, Foreign) for value in values):
            return False
        had = [site.expression for edge in old[:1] for site in edge.source.sites_named(name, Use.IMPORT)]
        return any(site.expression not in had for site in source.sites_named(name, Use.IMPORT))
