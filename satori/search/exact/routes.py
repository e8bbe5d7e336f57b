"""Finds the routes that serve the URL in a query, and the handler of the best."""

from collections.abc import Iterator

from satori.extract.uses import Use
from satori.graph.edges import Confidence
from satori.graph.graph import graph_of
from satori.graph.routes.table import Endpoint, RouteMatch, RouteTable, route_table
from satori.languages import load_language
from satori.search.exact.definitions import MAX_MATCHES
from satori.search.exact.files import files_named, files_under
from satori.search.query.parsing import Query, Served
from satori.search.query.urls import HttpRequest, request_in
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot
from satori.store.stacked import stacked
from satori.store.terms import terms_of


def serving(snapshot: Snapshot, root_name: str, query: Query) -> list[Served]:
    """Return the symbols that serve the request in a query, the best first. A file's path is no request."""
    request = request_in(query.text)
    if request is None and query.text and "route" in query.kinds:
        return _with_terms(snapshot, route_table(snapshot, root_name, load_language), query.terms)
    if request is None or (request.may_be_file and _is_file(stacked(snapshot), request)):
        return []
    table = route_table(snapshot, root_name, load_language)
    matches = best_matches(table, request)[:MAX_MATCHES]
    found = []
    bonus = WEIGHTS.route
    for position, (endpoint, fit) in enumerate(matches):
        if position and fit != matches[position - 1].fit:
            bonus = max(bonus * WEIGHTS.later_route, WEIGHTS.last_route)
        own = bonus * WEIGHTS.mentioned_route if request.is_aside else bonus
        if not (fit.has_literal or fit.has_same_shape or request.method):
            own *= WEIGHTS.vague_route
        found.append(_served(snapshot, endpoint, own))
    if matches:
        handlers = _handlers(snapshot, root_name, matches[0].endpoint, request.method)
        return found + [Served(row, found[0].bonus * WEIGHTS.handler, "") for row in handlers]
    return [] if request.is_aside else _below(snapshot, table, request)


def _below(snapshot: Snapshot, table: RouteTable, request: HttpRequest) -> list[Served]:
    """Find the routes under a path that is no route itself."""
    prefix = f"{request.path.rstrip('/')}/"
    found = [each for each in table.endpoints if each.path.startswith(prefix) and request.method in ("", each.method)]
    return [_served(snapshot, each, WEIGHTS.in_folder) for each in found[:MAX_MATCHES]]


def _with_terms(snapshot: Snapshot, table: RouteTable, terms: list[str]) -> list[Served]:
    """Find the routes whose full names have all of a query's terms. The index lacks other files' prefixes."""
    found = [each for each in table.endpoints if terms and set(terms) <= set(terms_of(each.name.encode()).split())]
    return [_served(snapshot, each, WEIGHTS.exact_tier) for each in found[:MAX_MATCHES]]


def _served(snapshot: Snapshot, endpoint: Endpoint, bonus: float) -> Served:
    return Served(_row(snapshot, endpoint.id.file, endpoint.symbol), bonus, endpoint.name)


def best_matches(table: RouteTable, request: HttpRequest) -> list[RouteMatch]:
    """Match a request. Routes that take any path, and paths that lack a prefix, count only if nothing else does."""
    matches = table.match(request.method, request.path)
    if request.is_aside:
        matches = [each for each in matches if each.fit.has_literal]
    particular = [each for each in matches if not each.fit.is_catch_all]
    whole = [each for each in particular if each.fit.is_whole]
    if any(each.fit.allows_method for each in whole):
        return whole
    if whole:  # None of them allows the method, but a route that takes any path may.
        return [each for each in matches if each.fit.is_whole]
    return particular or table.match_ends(request.method, request.path) or matches


def _is_file(snapshot: Snapshot, request: HttpRequest) -> bool:
    path = request.path[1:] if request.is_aside else request.path
    if "." in path.rpartition("/")[2] and files_named(snapshot, path.partition(":")[0], snapshot.live_files):
        return True
    if not request.is_aside:
        return False
    return snapshot.live_row(path) is not None or bool(files_under(snapshot, path.strip("/"), snapshot.live_files))


def _row(snapshot: Snapshot, path: str, symbol: int) -> int:
    return int(snapshot.first_symbol[snapshot.live_row(path)]) + symbol


def _handlers(snapshot: Snapshot, root_name: str, endpoint: Endpoint, method: str) -> Iterator[int]:
    """Yield the rows of a route's handlers. Of a class and its methods, that is the one which the request runs."""
    with graph_of(snapshot, root_name, load_language, wait=False) as graph:
        source = graph.files.at(endpoint.id.file)
        sites = source.sites(Use.HANDLER, owners=[endpoint.symbol]) if source else []
        targets = [target for site in sites for target in graph.resolve(site).targets]
    sure = [target.vertex for target in targets if target.confidence >= Confidence.LIKELY]
    actions = [each for each in sure if each.kind != "class"] if len(sure) == 2 else []
    chosen = [each for each in sure if each.name == method.lower()] or actions[-1:] or sure[:1]
    return (_row(snapshot, each.source.path, each.symbol) for each in chosen)
