"""A snapshot's routes with every prefix applied. The table is made when it is first asked for, and holds only text."""

import functools
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from satori.core.ids import SymbolId
from satori.core.wording import first_few
from satori.extract.facts import unnumbered
from satori.extract.routes.facts import with_words
from satori.graph.file_index import FileIndex
from satori.graph.files import Vertex
from satori.graph.language import LanguageLookup
from satori.graph.routes.constants import spelt
from satori.graph.routes.handlers import Handlers
from satori.graph.routes.mounts import Mounts
from satori.graph.routes.names import all_facts
from satori.graph.routes.origins import Origins
from satori.graph.routes.patterns import Fit, Pattern, fit_of, served_pattern
from satori.store.snapshot import Snapshot

_MAX_NAMES = 8


class Endpoint(NamedTuple):
    """One method and full path at which a route is served."""

    method: str
    path: str
    id: SymbolId
    symbol: int  # Its position among its file's symbols.
    is_mounted: bool  # Its router was followed up to an application. Else the path may lack a prefix.
    is_test: bool
    takes_format: bool  # It is also served with an ending such as `.json`.

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}"


class RouteMatch(NamedTuple):
    endpoint: Endpoint
    fit: Fit


class RouteTable:
    def __init__(self, endpoints: list[Endpoint]) -> None:
        self.endpoints = endpoints
        self._by_id: dict[str, list[Endpoint]] = defaultdict(list)
        for endpoint in endpoints:
            self._by_id[endpoint.id].append(endpoint)

    def of(self, symbol_id: str) -> list[Endpoint]:
        """Return where a route's symbol is served. It is nowhere if another file shows that the route is not made."""
        return self._by_id.get(symbol_id, [])

    def full_name(self, route: SymbolId) -> str:
        """Name a route in full. One that is served at several places has each of them, with commas between."""
        return first_few([each.name for each in self.of(route)], _MAX_NAMES) or unnumbered(route.qualified)

    def match(self, method: str, path: str) -> list[RouteMatch]:
        """Find the routes that serve a path, the most specific first. An empty method stands for any.

        The path may have values, as `/users/42` has, or parameters in any framework's spelling.
        """
        asked = Pattern(path)
        found = [
            RouteMatch(endpoint, fit)
            for endpoint, pattern in zip(self.endpoints, self.patterns, strict=True)
            if (fit := fit_of(method, asked, endpoint.method, pattern, endpoint.is_mounted))
        ]
        return _best_first(found)

    def match_ends(self, method: str, path: str) -> list[RouteMatch]:
        """Find the routes whose paths end with this one, which then lacks a prefix, as a client's path may."""
        asked = Pattern(path)
        start = f"/{path.split('/')[1]}"
        found = []
        for endpoint in self.endpoints:
            at = f"{endpoint.path}/".find(f"{start}/", 1)
            if at > 0 and (fit := fit_of(method, asked, endpoint.method, Pattern(endpoint.path[at:]), True)):
                found.append(RouteMatch(endpoint, fit._replace(is_whole=False)))
        return _best_first(found)

    @functools.cached_property
    def patterns(self) -> list[Pattern]:
        return [served_pattern(endpoint.path, endpoint.takes_format) for endpoint in self.endpoints]


def _best_first(found: list[RouteMatch]) -> list[RouteMatch]:
    return sorted(found, key=lambda each: (each.fit, not each.endpoint.is_test), reverse=True)


class _Kept:
    def __init__(self, snapshot: Snapshot) -> None:
        self.lock = threading.Lock()
        self.table: RouteTable | None = None


def route_table(snapshot: Snapshot, root_name: str, languages: LanguageLookup) -> RouteTable:
    return route_table_of(FileIndex(snapshot, root_name, languages))


def route_table_of(files: FileIndex) -> RouteTable:
    """Return the table of the snapshot that an index lists in whole."""
    kept = files.snapshot.derived(_Kept)
    with kept.lock:
        if kept.table is None:
            kept.table = RouteTable(list(_endpoints(files)))
        return kept.table


def _endpoints(files: FileIndex) -> Iterator[Endpoint]:
    facts = list(all_facts(files))
    origins = Origins(files)
    mounts = Mounts(origins, facts)
    handlers = Handlers(files)
    for source, own in facts:
        takes_format = source.spec.routes_take_format
        for route in own.routes:
            vertex = Vertex(source, route.symbol)
            written = spelt(origins, route.path, source)
            paths: dict[str, bool] = {}
            for prefix in mounts.prefixes(route.router, source):
                path = with_words(prefix.path_of(written, route.joining), route.words + prefix.words)
                paths[path] = paths.get(path, False) or prefix.is_mounted
            for method in handlers.methods(route, source, origins.resolver(source)):
                for path, is_mounted in paths.items():
                    yield Endpoint(method, path, vertex.id, route.symbol, is_mounted, vertex.is_test, takes_format)
