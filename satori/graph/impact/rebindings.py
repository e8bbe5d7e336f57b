"""The users that a modification cut off from a symbol which is still there. Only the old graph has their edges."""

import re
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from satori.extract.expressions import first_name, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.impact.changes import Change, Comparison
from satori.graph.impact.dependents import Dependents
from satori.graph.impact.mentions import REFERENCES, Mention
from satori.graph.impact.remnants import DANGLING
from satori.graph.relations import callers, importers
from satori.graph.resolving.values import Values, is_known

_PACKAGE = re.compile(rb"^(?:package|namespace)[ \t]+([\w.]+)", re.MULTILINE)
_KINDS = {Use.IMPORT: "import", Use.BASE: "inherit", Use.PASS: "callback"}


class Rebindings:
    def __init__(self, before: Dependents, now: Dependents, comparison: Comparison) -> None:
        self._before, self._now, self._comparison = before, now, comparison
        self._pairs: dict[ParsedFile, dict[Site, Site]] = {}

    def concern(self, change: Change) -> bool:
        """Tell whether a change may have altered what names mean elsewhere.

        A body binds nothing for others, and a top level that lost no word has lost no binding.
        """
        old, new = change.before, change.now
        if change.kind != "modified" or not old or not new or not new.source.spec.is_resolved:
            return False
        if new.symbol == NO_SYMBOL:
            return bool(self._comparison.lost_words(old, new))
        return self._comparison.heading(old) != self._comparison.heading(new)

    def of(self, change: Change) -> Iterator[Edge]:
        """Yield an edge for each user that a change rebinds. Tails and places are those of the present graph."""
        old, new = change.before, change.now
        assert old and new
        return self._of_top_level(old, new) if new.symbol == NO_SYMBOL else self._of_symbol(old)

    def _of_symbol(self, old: Vertex) -> Iterator[Edge]:
        """Yield every old user of a symbol, even if it now means another overload, or only an interface's method."""
        places: dict[ParsedFile, dict[int, Site]] = {}
        for edge in (*self._before.of(old, True), *importers(self._before.graph, old)):
            if edge.confidence < Confidence.LIKELY or not (tail := self._present(edge.tail)):
                continue
            if edge.source not in places:
                places[edge.source] = {was.at: site for was, site in self._paired(edge.source).items()}
            if site := places[edge.source].get(edge.at):
                kind = DANGLING if self._is_lost(site) and not self._values(site) else edge.kind
                if kind != "import":
                    yield edge._replace(tail=tail, source=site.source, at=site.at, kind=kind)
            elif edge.at == Dependents.NOWHERE or edge.source.path not in self._comparison.paths:
                yield edge._replace(tail=tail, source=tail.source)

    def _of_top_level(self, old: Vertex, new: Vertex) -> Iterator[Edge]:
        words, has_moved = dict.fromkeys(self._comparison.lost_words(old, new)), _package(old) != _package(new)
        for was in self._suspects(old, words, has_moved):
            if time.monotonic() > self._now.graph.deadline:
                raise OutOfTime
            site = self._paired(was.source).get(was)
            if site and self._is_lost(site) and (head := next(filter(self._stays, self._meant(was)), None)):
                is_own = head.source is old.source
                is_missing = (is_own and has_moved) or self._is_missing(was, site, words if is_own else ())
                kind = DANGLING if is_missing else _KINDS.get(Use(site.kind), "call")
                tail = Vertex(site.source, NO_SYMBOL if site.kind == Use.IMPORT else site.owner)
                yield Edge(tail, head, site.source, site.at, Confidence.LIKELY, kind, last_name(site.expression))

    def _suspects(self, old: Vertex, words: Iterable[str], has_moved: bool) -> Iterator[Site]:
        """Yield the references of the old graph that may have been rebound, the likeliest first.

        Files that share a package use each other without an import.
        """
        graph, own = self._before.graph, old.source.family
        yield from old.source.sites(*REFERENCES)
        neighbours = {edge.source: None for edge in callers(graph, old)} if has_moved else {}
        for word in words:
            if time.monotonic() > graph.deadline:
                raise OutOfTime
            yield from (s for s in graph.files.sites_named(word, *REFERENCES) if s.source.family == own)
        for source in neighbours | {edge.source: None for edge in importers(graph, old)}:
            yield from source.sites(*REFERENCES)

    def _present(self, old: Vertex) -> Vertex | None:
        if old.source.path in self._comparison.paths:
            return self._comparison.successors.get(old)
        source = self._now.graph.files.at(old.source.path)
        return Vertex(source, old.symbol) if source else None

    def _stays(self, old: Vertex) -> bool:
        """Tell whether a vertex still has its id. What was deleted or renamed answers for its own users."""
        now = self._present(old)
        return now is not None and now.id == old.id

    def _paired(self, old: ParsedFile) -> dict[Site, Site]:
        """Map each old reference to the present one of the same name and owner, in order if none came or went."""
        if old not in self._pairs:
            groups: dict[object, tuple[list[Site], list[Site]]] = defaultdict(lambda: ([], []))
            for site in old.sites(*REFERENCES):
                groups[self._present(Vertex(old, site.owner)), site.kind, last_name(site.expression)][0].append(site)
            for site in now.source.sites(*REFERENCES) if (now := self._present(Vertex(old))) else ():
                groups[Vertex(site.source, site.owner), site.kind, last_name(site.expression)][1].append(site)
            self._pairs[old] = {was: site for group in groups.values() for was, site in _pairs(*group)}
        return self._pairs[old]

    def _meant(self, was: Site) -> list[Vertex]:
        return _targets(self._before.graph, was)

    def _is_lost(self, site: Site) -> bool:
        return not _targets(self._now.graph, site)

    def _values(self, site: Site) -> Values:
        return self._now.mentions.values(Mention(Vertex(site.source, site.owner), site.at, site.expression), False)

    def _is_missing(self, was: Site, site: Site, dropped: Container[str]) -> bool:
        """Tell whether a name now means nothing, as against a library's symbol or a member of an unknown type."""
        values = self._values(site)
        if not values or (last_name(site.expression) in dropped and not is_known(values)):
            return True
        name = first_name(site.expression)
        return _is_bound(name, was) and not _is_bound(name, site) and not _may_be_implicit(name, site.source)


def _targets(graph: Graph, site: Site) -> list[Vertex]:
    if site.kind == Use.IMPORT:
        return list(graph.resolver(site.source).imported(site))
    if site.kind == Use.BASE:
        return [base for _, base in graph.resolver(site.source).inheritance(site)]
    return [target.vertex for target in graph.resolve(site).targets if target.confidence >= Confidence.LIKELY]


def _pairs(olds: list[Site], news: list[Site]) -> Iterator[tuple[Site, Site]]:
    if len(olds) == len(news):
        return zip(olds, news, strict=True)
    written = {repr(site.expression): site for site in reversed(news)}
    return ((was, site) for was in olds if (site := written.get(repr(was.expression))))


def _package(file: Vertex) -> bytes | None:
    return found[1] if (found := _PACKAGE.search(file.source.text)) else None


def _is_bound(name: str, site: Site) -> bool:
    """Tell whether a scope around a site binds a name."""
    scope: Definition | None = site.where
    while scope and name not in scope.scope.names:
        scope = scope.parent
    return scope is not None


def _may_be_implicit(name: str, source: ParsedFile) -> bool:
    is_builtin = source.spec.mentions.is_builtin
    return bool(source.module.scope.wildcards or (is_builtin and is_builtin(name)))
