"""A snapshot's graph: its resolvers, and the searches that every relation needs."""

import math
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from satori.extract.uses import FUNCTION, Use
from satori.graph.edges import Edge
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.gaps import Gaps
from satori.graph.language import LanguageLookup
from satori.graph.losses import Loss, Losses
from satori.graph.plain.policy import PlainPolicy
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.resolver import Resolver, failure
from satori.graph.resolving.targets import Resolution
from satori.graph.resolving.values import vertex_of
from satori.graph.rivals import with_rivals
from satori.graph.routes.handlers import Handlers
from satori.store.snapshot import Snapshot

T = TypeVar("T")

IDLE_SECONDS = 60
_MAX_PAGED = 4  # Lists that are being paged through.
_MAX_REMEMBERED = 150_000  # Look-ups, of about 400 bytes each. Past this the graph starts afresh.


class OutOfTime(Exception):
    pass


class Spelling(NamedTuple):
    """A name by which a reference may mean some symbol."""

    name: str
    within: ParsedFile | None = None  # The only file in which it may, if there is one.


class Graph:
    def __init__(self, snapshot: Snapshot, root_name: str, languages: LanguageLookup) -> None:
        self.files = FileIndex(snapshot, root_name, languages)
        self.gaps = Gaps(self.files)
        self.losses = Losses()  # Whoever caches a result records its losses, and replays them at each use.
        self.deadline = math.inf  # Past it, whatever is not resolved yet raises OutOfTime.
        self.edges: dict[object, list[Edge]] = {}  # What walks have found, in order.
        self.found: dict[object, Any] = {}  # What other readers of it have, each a few references long.
        self.pages: dict[object, Any] = {}  # See `earlier_pages`.
        self._handlers = Handlers(self.files)
        self._resolvers: dict[tuple[object, bool], Resolver] = {}
        self._tracers: dict[object, Resolver] = {}
        self._resolutions: dict[Site, Resolution] = {}
        self._lost_at: dict[Site, list[Loss]] = {}
        self._around: dict[tuple[str, str], FileIndex] = {}
        self._named: dict[tuple[str, str, str], list[Vertex]] = {}

    @property
    def size(self) -> int:
        own = len(self._resolutions) + len(self.found) + self.files.size
        own += sum(map(len, self.edges.values())) // 3
        return own + sum(resolver.size for resolver in (*self._resolvers.values(), *self._tracers.values()))

    def check_deadline(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def earlier_pages(self, key: object, empty: T) -> T:
        """Return what the earlier pages of a long list have noted, so that a late page does not resolve them again.

        It outlasts a fresh start of the graph, so it must be small and refer to no file.
        """
        noted: T = self.pages.pop(key, empty)
        self.pages[key] = noted
        if len(self.pages) > _MAX_PAGED:
            del self.pages[next(iter(self.pages))]
        return noted

    def resolver(self, source: ParsedFile, keeps_slots: bool = False) -> Resolver:
        """One that `keeps_slots` says which field or constant is read, and not only what that holds."""
        if (key := (source.resolver_key, keeps_slots)) not in self._resolvers:
            self._resolvers[key] = make_resolver(self.files, source, self.losses, keeps_slots)
        return self._resolvers[key]

    def tracer(self, source: ParsedFile) -> Resolver:
        """Return a resolver whose values from outside the repository say where they come from."""
        if source.resolver_key not in self._tracers:
            policy_of = partial(_tracing_policy_of, self.files.languages)
            lender = self.resolver(source)
            self._tracers[source.resolver_key] = Resolver(self.files, source, policy_of, Losses(), lender=lender)
        return self._tracers[source.resolver_key]

    def resolvers_seeing(self, source: ParsedFile) -> Iterator[Resolver]:
        """Yield a file's resolver, and that of its language in each repository that depends on the file's.

        A library knows nothing of its users, such as their names for it or their types that fit its interfaces.
        """
        yield self.resolver(source)
        for top in self.files.users_of(source):
            if (key := ((source.spec.policy or source.language, top), False)) not in self._resolvers:
                policies = partial(policy_of, self.files.languages)
                self._resolvers[key] = Resolver(self.files, source, policies, self.losses, top=top)
            yield self._resolvers[key]

    def resolve(self, site: Site) -> Resolution:
        if (found := self._resolutions.get(site)) is None:
            self.check_deadline()
            try:
                resolver = self.resolver(site.source)
                found = self._handlers.resolve(site, resolver) if site.kind == Use.HANDLER else resolver.resolve(site)
            except Exception as error:  # One odd expression must not cost the whole answer.
                found, lost = Resolution(open=True), [failure(error, site.source, site.at)]
            else:
                lost = [] if found.targets else list(self.gaps.hiding_target(site))
            if self.files.tops:
                found = with_rivals(self.files, site.source, found)
            if lost:
                self._lost_at[site] = lost
            self._resolutions[site] = found
        if site in self._lost_at:
            self.losses.note(self._lost_at[site])
        return found

    def symbols_named(self, name: str, near: ParsedFile) -> list[Vertex]:
        """Return the symbols of this name that can be in one program with a file."""
        if (key := (name, near.family, near.top)) not in self._named:
            found = self.files_around(near).symbols_named(name) if name else []
            self._named[key] = [vertex for vertex in found if vertex.source.family == near.family]
        return self._named[key]

    def sites_meaning(self, symbols: list[Vertex], *kinds: Use) -> list[Site]:
        """Return the references that may mean one of these symbols of one language, by its name or by an alias."""
        own = symbols[0].source
        found: dict[Site, None] = {}
        for name, within in self.spellings(symbols):
            found |= dict.fromkeys(within.sites_named(name, *kinds) if within else self.sites_near(name, own, *kinds))
        return self.resolver(symbols[0].source).worth_resolving(list(found), symbols[0])

    def files_around(self, source: ParsedFile) -> FileIndex:
        """Return an index without the repositories that cannot be in one program with a file."""
        if (key := (source.family, source.top)) not in self._around:
            self._around[key] = self.files.around(source)
        return self._around[key]

    def sites_near(self, name: str, near: ParsedFile, *kinds: Use) -> list[Site]:
        """Return the references of this name that can be in one program with a file."""
        sites = self.files_around(near).sites_named(name, *kinds)
        self.losses.note(self.gaps.hiding_links(name, near, *kinds))
        return [site for site in sites if site.source.family == near.family]

    def spellings(self, symbols: list[Vertex]) -> list[Spelling]:
        """Return the names and the aliases of these symbols of one language."""
        key = Spelling, *symbols
        if key not in self.found:
            with self.losses.recording(key):
                self.found[key] = self._find_spellings(symbols)
        self.losses.replay(key)
        found: list[Spelling] = self.found[key]
        return found

    def names_of(self, symbol: Vertex) -> list[str]:
        """Return the keys of the references that may mean a symbol, apart from its aliases."""
        resolvers = self.resolvers_seeing(symbol.source)
        return list(dict.fromkeys(name for each in resolvers for name in each.names_of(symbol)))

    def _find_spellings(self, symbols: list[Vertex]) -> list[Spelling]:
        own, names = symbols[0].source, {symbol.name for symbol in symbols}
        waiting = [Spelling(name) for symbol in symbols for name in self.names_of(symbol)]
        found: dict[Spelling, None] = {}
        for spelling in waiting:
            name, within = spelling
            if not name or spelling in found or Spelling(name) in found:
                continue
            found[spelling] = None
            if within is None:
                self.losses.note(self.gaps.hiding_uses(name, own))
            for site in within.sites_named(name, Use.ALIAS) if within else self.sites_near(name, own, Use.ALIAS):
                if self._stands_for(site, names):
                    local = site.source if site.where.scope.kind == FUNCTION else None
                    resolvers = self.resolvers_seeing(site.source)
                    waiting += [Spelling(other, local) for each in resolvers for other in each.alias_names(site)]
        return list(found)

    def _stands_for(self, alias: Site, names: set[str]) -> bool:
        """Tell whether an alias means any symbol with one of these names, since a wanted one may override that."""
        meant = map(vertex_of, self.resolver(alias.source).alias_values(alias))
        return any(vertex and vertex.name in names for vertex in meant)


def make_resolver(files: FileIndex, source: ParsedFile, losses: Losses, keeps_slots: bool = False) -> Resolver:
    """Make the resolver of a file's language."""
    return Resolver(files, source, partial(policy_of, files.languages), losses, keeps_slots)


def policy_of(languages: LanguageLookup, language: str) -> type[Policy]:
    load = languages(language).policy
    return load() if load else PlainPolicy


def _tracing_policy_of(languages: LanguageLookup, language: str) -> type[Policy]:
    load = languages(language).tracing
    return load() if load else policy_of(languages, language)


class _Kept:
    def __init__(self, snapshot: Snapshot) -> None:
        self.lock = threading.Lock()
        self.graph: Graph | None = None
        self.last_used = time.monotonic()


_in_use: weakref.WeakValueDictionary[int, _Kept] = weakref.WeakValueDictionary()


@contextmanager
def graph_of(snapshot: Snapshot, root_name: str, languages: LanguageLookup, wait: bool = True) -> Iterator[Graph]:
    """Lend a snapshot's graph to one call at a time. What it has resolved is kept until it has been idle.

    A call with little to resolve need not `wait` behind a long walk: it then gets a graph of its own.
    """
    kept = snapshot.derived(_Kept)
    if not kept.lock.acquire(wait):
        yield Graph(snapshot, root_name, languages)
        return
    graph = kept.graph = kept.graph or Graph(snapshot, root_name, languages)
    try:
        yield graph
    finally:
        graph.deadline, graph.losses.found = math.inf, set()
        kept.last_used, _in_use[id(kept)] = time.monotonic(), kept
        if graph.size > _MAX_REMEMBERED:
            kept.graph = Graph(snapshot, root_name, languages)
            kept.graph.pages = graph.pages
        kept.lock.release()


def release_idle_graphs() -> bool:
    """Drop the graphs that have been idle, and tell whether there was one."""
    since = time.monotonic() - IDLE_SECONDS
    idle = [kept for ref in _in_use.valuerefs() if (kept := ref()) and kept.graph and kept.last_used < since]
    for kept in idle:
        kept.graph = None  # A call that has just taken it keeps its own reference.
    return bool(idle)
