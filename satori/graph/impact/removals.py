"""Finds the remaining users of what was deleted or renamed. The graph from before the change knows them."""

from collections import defaultdict
from collections.abc import Iterator

from satori.extract.expressions import Member, first_operand
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.impact.changes import Change, Comparison, parent_of
from satori.graph.impact.dependents import AT_OWN_NAME, Dependents
from satori.graph.impact.mentions import REFERENCES, Mention, is_read
from satori.graph.references.records import MEMBER_KINDS
from satori.graph.relations import importers
from satori.graph.resolving.values import Foreign, Values, vertex_of

DANGLING = "dangling"  # The kind of an edge whose name leads nowhere now.


class Removals:
    def __init__(self, before: Dependents, now: Dependents, comparison: Comparison) -> None:
        self.before = before
        self.comparison = comparison
        self._now = now
        before.graph.losses = now.graph.losses  # Both graphs go into one answer.

    def of(self, change: Change) -> Iterator[Edge]:
        """Yield an edge for each user of what is gone. Tails and places are those of the present graph."""
        gone = change.before
        assert gone
        if gone.kind == "test":  # Nothing refers to a title.
            return
        edges = list(self.before.of(gone, is_changed=True))
        if gone.symbol != NO_SYMBOL:
            edges += importers(self.before.graph, gone)
        by_file: dict[str, list[Edge]] = defaultdict(list)
        for edge in edges:
            by_file[edge.source.path].append(edge)
        for path in sorted(by_file.keys() | self.comparison.paths):
            source = self._now.graph.files.at(path)
            if path not in self.comparison.paths:
                assert source
                yield from self._in_unchanged(source, change, by_file[path])
                continue
            source = source or self._renamed(path)
            if source and source.family == gone.source.family:
                yield from self._in_changed(source, change, by_file[path])

    def _renamed(self, path: str) -> ParsedFile | None:
        """Return the file that an old one was renamed to."""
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
        gone = change.before
        assert gone
        successors = self.comparison.successors
        sure = [edge for edge in old if edge.confidence >= Confidence.LIKELY]
        if gone.symbol == NO_SYMBOL:
            yield from self._imports_left(source, gone, sure)
            return
        users = {(successors.get(edge.tail), edge.name) for edge in sure}
        for name in dict.fromkeys([gone.name, *(edge.name for edge in sure)]):
            for place, values in self._unresolved(source, name, change):
                finds_nothing = not values and name == gone.name and gone.kind not in MEMBER_KINDS
                was_user = (place.owner, name) in users
                if finds_nothing or (was_user and not _is_foreign_now(source, name, values, sure)):
                    yield Edge(place.owner, gone, source, place.at, Confidence.LIKELY, DANGLING, name)
        for edge in sure:
            if edge.at == AT_OWN_NAME and (tail := successors.get(edge.tail)):
                yield edge._replace(tail=tail, source=tail.source)

    def _imports_left(self, source: ParsedFile, gone: Vertex, old: list[Edge]) -> Iterator[Edge]:
        """Yield the imports of a file that is gone which are still written as they were."""
        written = [site.expression for edge in old for site in edge.source.sites(Use.IMPORT) if site.at == edge.at]
        if not written:
            return
        for site in source.sites(Use.IMPORT):
            if site.expression in written and not self._leads_somewhere(site, gone):
                yield Edge(Vertex(source), gone, source, site.at, Confidence.EXACT, DANGLING)

    def _unresolved(self, source: ParsedFile, name: str, change: Change) -> Iterator[tuple[Mention, Values]]:
        """Yield the places with this name that lead to nothing in the repository, and what they give instead."""
        gone = change.before
        assert gone
        is_file = gone.symbol == NO_SYMBOL
        if not is_file and (not name or self._moved_with_type(change)):
            return
        mentions = self._now.mentions
        is_value = not is_file and is_read(gone)
        sites = source.sites(Use.IMPORT) if is_file else source.sites_named(name, *REFERENCES)
        for site in sites:
            if self._leads_somewhere(site, gone) or (is_value and self._calls_existing_value(site)):
                continue
            owner = Vertex(source, NO_SYMBOL if site.kind == Use.IMPORT else site.owner)
            place = Mention(owner, site.at, site.expression)
            values = mentions.values(place, as_value=False)
            if site.kind not in (Use.PASS, Use.IMPORT) or not any(map(vertex_of, values)):
                yield place, values
        if is_file or not source.spec.is_resolved:
            return
        for place in mentions.within(source, name, gone):
            values = mentions.values(place, is_value)
            if not any(map(vertex_of, values)):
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

    def _calls_existing_value(self, site: Site) -> bool:
        """Tell whether a site calls a constant or a field that exists, or an item of one, whatever that holds."""
        named = site.expression
        while not isinstance(named, Member) and (inner := first_operand(named)) is not None:
            named = inner
        place = Mention(Vertex(site.source, site.owner), site.at, named)
        return any(map(vertex_of, self._now.mentions.values(place, as_value=True)))

    def _moved_with_type(self, change: Change) -> bool:
        """Tell whether a member moved with its type. Then it is the type's name that its users have to change."""
        if not change.now or not change.before or change.now.kind not in MEMBER_KINDS:
            return False
        return change.now.name == change.before.name and parent_of(change.before) in self.comparison.successors


def _is_foreign_now(source: ParsedFile, name: str, values: Values, old: list[Edge]) -> bool:
    """Tell whether a file has turned to a library's symbol of that name."""
    if not any(isinstance(value, Foreign) for value in values):
        return False
    old_imports = [site.expression for site in old[0].source.sites_named(name, Use.IMPORT)]
    return any(site.expression not in old_imports for site in source.sites_named(name, Use.IMPORT))
