"""Gives routes their full names in replies. The index has only what each route's own file says of its path."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from satori.api.edges import GraphEdge, vertex_of
from satori.api.files import Files
from satori.api.occurrences import ListedReference
from satori.api.replies import Header
from satori.api.view import RepoView
from satori.core.errors import Invalid, NotReady
from satori.core.ids import SymbolId
from satori.extract.facts import KINDS, NO_SYMBOL, Symbol, unnumbered
from satori.graph.graph import Graph
from satori.graph.routes.patterns import longest_literal
from satori.graph.routes.table import Endpoint, RouteTable, route_table
from satori.languages import load_language
from satori.search.exact.routes import best_matches
from satori.search.query.parsing import Query
from satori.search.query.urls import request_in
from satori.search.ranking.ranking import Ranked
from satori.search.results import Result

_ROUTE = KINDS.index("route")
_NOT_MOUNTED = "  (no mount was found, so a prefix may be missing)"


def routes_of(repo: RepoView) -> RouteTable:
    return route_table(repo.snapshot, repo.name, load_language)


def full_symbols(files: Files, header: Header, path: str, symbols: list[Symbol]) -> list[Symbol]:
    """Name each route among a file's symbols in full, once for each place at which it is served."""
    try:
        repo = files.view()
    except NotReady as error:  # An outline does not wait for a first build.
        _warn_of_prefixes(header, str(error))
        return symbols
    if repo.snapshot.lacks_references and any(symbol.kind == "route" for symbol in symbols):
        _warn_of_prefixes(header)
        return symbols
    return [each for symbol in symbols for each in _in_full(repo, path, symbol)]


def _warn_of_prefixes(header: Header, why: str = "The index is still reading references. Ask again for them.") -> None:
    header.warn("ROUTES_PARTIAL", f"Routes lack the prefixes that other files give them. {why}")


def _in_full(repo: RepoView, path: str, symbol: Symbol) -> list[Symbol]:
    if symbol.kind != "route":
        return [symbol]
    endpoints = routes_of(repo).of(SymbolId(path, symbol.qualified))
    if not endpoints and repo.is_stale:
        return [symbol]
    return [replace(symbol, name=each.name, signature=_signature(symbol.signature, each)) for each in endpoints]


def _signature(stored: str, endpoint: Endpoint) -> str:
    _, arrow, handler = stored.partition(" -> ")
    return f"{endpoint.name}{arrow}{handler}{'' if endpoint.is_mounted else _NOT_MOUNTED}"


def full_name(repo: RepoView, route: SymbolId) -> str:
    return routes_of(repo).full_name(route)


def name_edges(repo: RepoView, edges: Iterable[GraphEdge]) -> None:
    """Give each edge that leaves a route the route's full name."""
    for edge in edges:
        if edge.route:
            edge.route = full_name(repo, edge.tail)


def name_references(repo: RepoView, graph: Graph, references: Iterable[ListedReference]) -> None:
    """Give each reference within a route the route's full name."""
    for reference in references:
        around = reference.symbol_id
        if " /" in around.qualified and vertex_of(graph, around).kind == "route":
            reference.route = full_name(repo, around)


def refuse_route(repo: RepoView, route: SymbolId) -> Invalid:
    """Make the error for a request for a route's references. A list of none would claim that nothing requests it."""
    name = full_name(repo, route)
    message = f"{name} is a route, which is used by its URL and not by a name. Its callers are the requests for it."
    part = longest_literal(unnumbered(route.qualified)) or longest_literal(name.partition(", ")[0])
    if not part:
        return Invalid(f"{message} Ask `call_graph` for them, or ask about its handler.")
    call = repo.place.call("search_codebase", query=f'must:"{part}"', groupBy="line")
    return Invalid(f"{message} Ask `call_graph` for them, or look for its path: {call}", call)


def full_signature(repo: RepoView, route: SymbolId, stored: str) -> str:
    _, arrow, handler = stored.partition(" -> ")
    return f"{full_name(repo, route)}{arrow}{handler}"


def is_made(repo: RepoView, ranked: Ranked) -> bool:
    """Tell whether a result is anything but a route that other files show the framework not to make."""
    snapshot = repo.snapshot
    if ranked.symbol == NO_SYMBOL or snapshot.symbols.item("kind", ranked.symbol) != _ROUTE:
        return True
    if snapshot.lacks_references:  # `full_results` then warns.
        return True
    symbol_id = SymbolId(snapshot.path(ranked.file), snapshot.symbols.string("qualified", ranked.symbol))
    return bool(routes_of(repo).of(symbol_id))


def full_results(repo: RepoView, header: Header, query: Query, results: list[Result]) -> list[Result]:
    """Name each route among the results in full: as the query's URL fits it best, or else once for each path."""
    if all(result.kind != "route" for result in results):
        return results
    if repo.snapshot.lacks_references:
        _warn_of_prefixes(header)
        return results
    bonuses = {each.name: each.bonus for each in query.served}
    return list(_full_results(routes_of(repo), bonuses, results))


def _full_results(table: RouteTable, bonuses: dict[str, float], results: list[Result]) -> Iterator[Result]:
    for result in results:
        if result.kind != "route":
            yield result
            continue
        endpoints = table.of(result.symbol_id)
        best = max((bonuses.get(each.name, 0) for each in endpoints), default=0)
        for endpoint in [each for each in endpoints if bonuses.get(each.name, 0) == best]:
            given = result.to_preview
            if not isinstance(given, str):
                given = replace(given, signature=_signature(given.signature, endpoint))
            yield replace(result, name=endpoint.name, to_preview=given)


def is_request(written: str) -> bool:
    """Tell whether a `symbol` argument is a method and a path, or a URL."""
    request = request_in(written) if "::" not in written else None
    return request is not None and not request.may_be_file and not request.is_aside


def routes_meant(repo: RepoView, written: str) -> list[SymbolId]:
    """Return the routes that a method and a path fit best."""
    request = request_in(written)
    if request is None:
        return []
    table = routes_of(repo)
    named = [each for each in table.endpoints if each.name == written]
    named = named or [each for each in table.endpoints if unnumbered(each.id.qualified) == written]
    if not named:
        matches = [each for each in best_matches(table, request) if each.fit.allows_method]
        named = [each.endpoint for each in matches if each.fit == matches[0].fit and not each.fit.is_catch_all]
    outside_tests = [each for each in named if not each.is_test]
    return list(dict.fromkeys(each.id for each in outside_tests or named))
