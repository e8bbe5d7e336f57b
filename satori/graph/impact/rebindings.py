"""Finds the users that a change cut off from a symbol which is still there. Only the old graph has their edges."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from satori.extract.expressions import first_name, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import Change, Comparison
from satori.graph.impact.dependents import AT_OWN_NAME, Dependents
from satori.graph.impact.mentions import REFERENCES, Mention
from satori.graph.impact.removals import DANGLING
from satori.graph.relations import callers, importers
from satori.graph.resolving.values import Values, is_known

_PACKAGE = re.compile(rb"^(?:package|namespace)[ \t]+([\w.]+)", re.MULTILINE)
_EDGE_KINDS = {Use.IMPORT: "import", Use.BASE: "inherit", Use.PASS: "callback"}


class Rebindings:
    def __init__(self, before: Dependents, now: Dependents, comparison: Comparison) -> None:
        self._before = before
        self._now = now
        self._comparison = comparison
        self._site_pairs: dict[ParsedFile, dict[Site, Site]] = {}

    def may_rebind(self, change: Change) -> bool:
        """Tell whether a change may have altered what names mean elsewhere.

        A body binds nothing for others, and a top level that lost no word has lost no binding.
        """
        old = change.before
        new = change.now
        if change.kind != "modified" or not old or not new or not new.source.spec.is_resolved:
            return False
        if new.symbol == NO_SYMBOL:
            return bool(self._comparison.lost_words(old, new))
        return self._comparison.heading(old) != self._comparison.heading(new)

    def of(self, change: Change) -> Iterator[Edge]:
        """Yield an edge for each user that a change rebinds. Tails and places are those of the present graph."""
        assert change.before and change.now
        if change.now.symbol == NO_SYMBOL:
            return self._of_top_level(change.before, change.now)
        return self._of_symbol(change.before)

    def _of_symbol(self, old: Vertex) -> Iterator[Edge]:
        """Yield every old user of a symbol, even if it now means another overload, or only an interface's method."""
        by_old_position: dict[ParsedFile, dict[int, Site]] = {}
        for edge in (*self._before.of(old, is_changed=True), *importers(self._before.graph, old)):
            if edge.confidence < Confidence.LIKELY:
                continue
            tail = self._present(edge.tail)
            if tail is None:
                continue
            if edge.source not in by_old_position:
                by_old_position[edge.source] = {was.at: site for was, site in self._paired(edge.source).items()}
            if site := by_old_position[edge.source].get(edge.at):
                kind = DANGLING if self._has_no_target(site) and not self._values(site) else edge.kind
                if kind != "import":
                    yield edge._replace(tail=tail, source=site.source, at=site.at, kind=kind)
            elif edge.at == AT_OWN_NAME or edge.source.path not in self._comparison.paths:
                yield edge._replace(tail=tail, source=tail.source)

    def _of_top_level(self, old: Vertex, new: Vertex) -> Iterator[Edge]:
        """Yield the references that have lost their target, as they do when an import goes or the package changes."""
        lost_words = dict.fromkeys(self._comparison.lost_words(old, new))
        has_moved = _package(old) != _package(new)
        for was in self._candidates(old, lost_words, has_moved):
            self._now.graph.check_deadline()
            site = self._paired(was.source).get(was)
            if site is None or not self._has_no_target(site):
                continue
            head = next(filter(self._stays, _targets(self._before.graph, was)), None)
            if head is None:
                continue
            if head.source is old.source:
                is_missing = has_moved or self._is_missing(was, site, lost_words)
            else:
                is_missing = self._is_missing(was, site, ())
            kind = DANGLING if is_missing else _EDGE_KINDS.get(Use(site.kind), "call")
            tail = Vertex(site.source, NO_SYMBOL if site.kind == Use.IMPORT else site.owner)
            yield Edge(tail, head, site.source, site.at, Confidence.LIKELY, kind, last_name(site.expression))

    def _candidates(self, old: Vertex, lost_words: Iterable[str], has_moved: bool) -> Iterator[Site]:
        """Yield the references of the old graph that may have been rebound, the likeliest first."""
        graph = self._before.graph
        yield from old.source.sites(*REFERENCES)
        # Files that share a package use each other without an import.
        users = [edge.source for edge in callers(graph, old)] if has_moved else []
        for word in lost_words:
            graph.check_deadline()
            named = graph.files.sites_named(word, *REFERENCES)
            named = [site for site in named if site.source.family == old.source.family]
            yield from (site for site in named if graph.files.can_refer(site.source, old.source))
        users += [edge.source for edge in importers(graph, old)]
        for source in dict.fromkeys(users):
            yield from source.sites(*REFERENCES)

    def _present(self, old: Vertex) -> Vertex | None:
        """Return what a vertex of the old graph is in the present one."""
        if old.source.path in self._comparison.paths:
            return self._comparison.successors.get(old)
        source = self._now.graph.files.at(old.source.path)
        return Vertex(source, old.symbol) if source else None

    def _stays(self, old: Vertex) -> bool:
        """Tell whether a vertex still has its id. What was deleted or renamed answers for its own users."""
        now = self._present(old)
        return now is not None and now.id == old.id

    def _paired(self, old: ParsedFile) -> dict[Site, Site]:
        """Map each reference of an old file to the present one of the same owner, kind and name."""
        if old in self._site_pairs:
            return self._site_pairs[old]
        olds: dict[object, list[Site]] = defaultdict(list)
        news: dict[object, list[Site]] = defaultdict(list)
        for site in old.sites(*REFERENCES):
            olds[self._present(Vertex(old, site.owner)), site.kind, last_name(site.expression)].append(site)
        if now := self._present(Vertex(old)):
            for site in now.source.sites(*REFERENCES):
                news[Vertex(site.source, site.owner), site.kind, last_name(site.expression)].append(site)
        self._site_pairs[old] = {was: site for key in olds for was, site in _pairs(olds[key], news[key])}
        return self._site_pairs[old]

    def _has_no_target(self, site: Site) -> bool:
        return not _targets(self._now.graph, site)

    def _values(self, site: Site) -> Values:
        mention = Mention(Vertex(site.source, site.owner), site.at, site.expression)
        return self._now.mentions.values(mention, as_value=False)

    def _is_missing(self, was: Site, site: Site, lost_words: Container[str]) -> bool:
        """Tell whether a name now means nothing, as against a library's symbol or a member of an unknown type."""
        values = self._values(site)
        if not values or (last_name(site.expression) in lost_words and not is_known(values)):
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
    """Pair references in order if none came or went, and else by how they are written."""
    if len(olds) == len(news):
        return zip(olds, news, strict=True)
    written = {repr(site.expression): site for site in reversed(news)}
    return ((was, site) for was in olds if (site := written.get(repr(was.expression))))


def _package(file: Vertex) -> bytes | None:
    found = _PACKAGE.search(file.source.text)
    return found[1] if found else None


def _is_bound(name: str, site: Site) -> bool:
    """Tell whether a scope around a site binds a name."""
    scope: Definition | None = site.where
    while scope and name not in scope.scope.names:
        scope = scope.parent
    return scope is not None


def _may_be_implicit(name: str, source: ParsedFile) -> bool:
    """Tell whether a file may have a name without binding it: from a wildcard import, or as a built-in."""
    is_builtin = source.spec.mentions.is_builtin
    return bool(source.module.scope.wildcards or (is_builtin and is_builtin(name)))
