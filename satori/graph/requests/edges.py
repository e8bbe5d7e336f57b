"""The edges from HTTP calls to routes. Both directions read a call in the same way, so they agree."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Edge
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.graph import Graph
from satori.graph.requests.matching import Matcher, spellings_of
from satori.graph.requests.reader import Request, RequestReader
from satori.graph.requests.texts import MAX_HOPS
from satori.graph.requests.urls import without_named_words
from satori.graph.requests.values import NAMES_URL
from satori.graph.routes.table import Endpoint, route_table_of

_VALUE_KINDS = ("constant", "field", "type")
_RETURNS = re.compile(rb"\breturn\b|=>")
_HAS_PATH = re.compile(rb"""["'`][^\s"'`]{0,200}/""")
_USES_NAME = re.compile(rb"""[=:]\s*+[\w.]++[;,]?\s*+\Z|\+|""" + _HAS_PATH.pattern + rb"|\{\w")


def requests_from(graph: Graph, sites: Iterable[Site]) -> Iterator[Edge]:
    """Yield the edges of those calls that are requests. If there is none, the routes are not looked at."""
    for site, request in RequestReader(graph).requests(sites):
        yield from _edges(graph, site, request)


def requests_to(graph: Graph, route: Vertex) -> Iterator[Edge]:
    words = {word for endpoint in route_table_of(graph.files).of(route.id) for word in spellings_of(endpoint)}
    for source in _spelling(graph, words):
        graph.check_deadline()
        for site, request in _requests_in(graph, source):
            if any(word in request.url.path for word in words):
                yield from (edge for edge in _edges(graph, site, request) if edge.head == route)


def _requests_in(graph: Graph, source: ParsedFile) -> list[tuple[Site, Request]]:
    key = _requests_in, source
    if key not in graph.found:
        with graph.losses.recording(key):
            graph.found[key] = list(RequestReader(graph).requests(source.sites(Use.CALL, Use.NEW)))
    graph.losses.replay(key)
    found: list[tuple[Site, Request]] = graph.found[key]
    return found


def _edges(graph: Graph, site: Site, request: Request) -> Iterator[Edge]:
    if Matcher not in graph.found:
        graph.found[Matcher] = Matcher(graph.files, route_table_of(graph.files))
    matcher: Matcher = graph.found[Matcher]
    caller = Vertex(site.source, site.owner)
    written = without_named_words(request.written)
    for endpoint, confidence in matcher.routes(request, caller, partial(_handles, graph, caller)).items():
        home = graph.files.at(endpoint.id.file)
        words = {word for word in spellings_of(endpoint) if word in request.url.path}
        # A word that only another file's base or wrapper gives would not lead back here from the route.
        if home and any(word in written or _word(word).search(site.source.text) for word in words):
            head = Vertex(home, endpoint.symbol)
            yield Edge(caller, head, site.source, site.at, confidence, "request", endpoint.name)


def _handles(graph: Graph, caller: Vertex, endpoint: Endpoint) -> bool:
    home = graph.files.at(endpoint.id.file)
    if home is None or caller.is_test:
        return False
    sites = home.sites(Use.HANDLER, owners=[endpoint.symbol])
    handlers = (target.vertex for site in sites for target in graph.resolve(site).targets)
    return caller.is_within(Vertex(home, endpoint.symbol)) or caller in handlers


def _word(word: str) -> re.Pattern[bytes]:
    """Match a word where it may be a segment of a path in a string."""
    written = re.escape(word.encode())
    return re.compile(rb"""%b(?:(?<=[/"'`})]%b)|(?<=%%s%b)|(?=/))(?![\w-])""" % (written, written, written))


def _name(name: str) -> re.Pattern[bytes]:
    written = re.escape(name.encode())
    return re.compile(rb"%b(?<!\w%b)\b" % (written, written))


def _spelling(graph: Graph, words: set[str]) -> list[ParsedFile]:
    """Return the files that spell one of some words in a path, or name a constant that does."""
    key = _spelling, *sorted(words)
    if key not in graph.found:
        found: dict[ParsedFile, None] = {}
        seen = set(words)
        patterns = {word: _word(word) for word in words}
        for hops in range(MAX_HOPS + 1):
            names: set[str] = set()
            for word, pattern in patterns.items():
                graph.check_deadline()
                for source in graph.files.holding(word.encode()):
                    places = [match.start() for match in pattern.finditer(source.text)] if source.spec.clients else []
                    if places:
                        found[source] = None
                    if places and hops < MAX_HOPS:
                        names.update(_constants_at(source, places, _USES_NAME if hops else _HAS_PATH))
            patterns = {name: _name(name) for name in names - seen}
            seen |= names
        graph.found[key] = sorted(found, key=lambda source: source.path)
    sources: list[ParsedFile] = graph.found[key]
    return sources


def _constants_at(source: ParsedFile, places: list[int], sign: re.Pattern[bytes]) -> Iterator[str]:
    """Yield the names of the constants and makers of URLs that hold those places whose line has a sign of a path."""
    for line, text in {source.line_at(at)[:2] for at in places}:
        symbol = source.symbol_around(line) if sign.search(text) else NO_SYMBOL
        if symbol == NO_SYMBOL:
            continue
        returns_url = _RETURNS.search(text) and NAMES_URL.search(source.qualified_of(symbol))
        if returns_url or source.kind_of(symbol) in _VALUE_KINDS:
            yield source.name_of(symbol)
