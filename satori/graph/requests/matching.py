"""Chooses the routes that serve a request, among those of every repository."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple, TypeVar

from satori.graph.edges import Confidence
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Vertex
from satori.graph.requests.reader import Request
from satori.graph.requests.services import Services, singular, telling
from satori.graph.requests.urls import Url, words_of
from satori.graph.resolving.project import shared_parts
from satori.graph.routes.patterns import Fit, Pattern, fit_of, served_pattern
from satori.graph.routes.table import Endpoint, RouteTable
from satori.source.filetypes import stem_of

T = TypeVar("T")

# The segments that a base URL or a proxy commonly adds.
_USUAL_PREFIX = re.compile(r"api|rest|v\d[\w.]*+|internal|public|backend|\{\?[\w.]*+\}", re.IGNORECASE)
# The paths that any service may have, and so a service that is not here.
_USUAL_PATH = re.compile(
    r"/(?:api/)?(?:v\d/)?(?:health\w*|ready\w*|live\w*|metrics|status|ping|version|info|token|graphql)/?"
)


class _Agreement(IntEnum):
    """How much of a route's path a request has."""

    END = 0  # The base must add a prefix of the service's own.
    BEHIND_PROXY = 1  # The request has a usual prefix that the route lacks.
    USUAL_END = 2  # The base must add a usual prefix, or one that its name tells.
    WHOLE = 3


class _Served(NamedTuple):
    endpoint: Endpoint
    pattern: Pattern
    top: str


class _Match(NamedTuple):
    served: _Served
    agreement: _Agreement
    fit: Fit
    is_doubtful: bool = False


def spellings_of(endpoint: Endpoint) -> set[str]:
    """Return the ways to write the last word of a route's path. A request for the route must have one of them."""
    words = served_pattern(endpoint.path, endpoint.takes_format).literals
    return {words[-1], words[-1].lower(), words[-1].capitalize()} if words else set()


class Matcher:
    def __init__(self, files: FileIndex, table: RouteTable) -> None:
        self._by_word: dict[str, list[_Served]] = defaultdict(list)
        tops = set()
        for endpoint, pattern in zip(table.endpoints, table.patterns, strict=True):
            top = files.top_of(endpoint.id.file)
            if pattern.literals:
                self._by_word[pattern.literals[-1].lower()].append(_Served(endpoint, pattern, top))
            if not endpoint.is_test:
                tops.add(top)
        self._services = Services(files, tops)
        self._matches: dict[tuple[str, Url], list[_Match]] = {}

    def routes(
        self, request: Request, caller: Vertex, is_handled: Callable[[Endpoint], bool]
    ) -> dict[Endpoint, Confidence]:
        """A handler that requests its own path passes it on, so the routes that `is_handled` are left out."""
        url, home = request.url, caller.source.top
        if (request.method, url) not in self._matches:
            self._matches[request.method, url] = list(self._fitting(request.method, url))
        found = [each for each in self._matches[request.method, url] if _is_in_sight(each.served, caller)]
        tops = {top for top in {each.served.top for each in found} if self._services.may_serve(top, url)}
        found = [each for each in found if each.served.top in tops]
        found = [each for each in found if each.served.top != home or not is_handled(each.served.endpoint)]
        named = self._services.named_by(url)
        if url.is_public:
            found = self._on_public_host(found, url, named, home)
        elif caller.is_test and url.is_of_own_application and not self._services.is_suite(home):
            found = [each for each in found if each.served.top in (home, *named)]
            found = _preferring(found, lambda each: each.served.top == home)
            named = {home, *named}
        elif named:
            found = _preferring(found, lambda each: each.served.top in named)
        elif url.is_relative or caller.is_test:
            found = _preferring(found, lambda each: each.served.top == home)
        found = _preferring(found, lambda each: each.served.endpoint.is_test)
        found = _best(found, lambda each: (each.agreement, each.fit.has_same_shape, each.fit.literal_count))
        found = [each for top in {each.served.top for each in found} for each in _nearest(found, top, request, caller)]
        is_sure = len({each.served.endpoint.id for each in found}) == 1 and not found[0].is_doubtful
        if is_sure and found[0].served.top not in named:
            is_foreign = not (url.is_relative or caller.is_test) and _USUAL_PATH.fullmatch(url.path)
            is_sure = not (named - {home}) and not (is_foreign and telling(words_of(url.host)))
        return {each.served.endpoint: Confidence.LIKELY if is_sure else Confidence.POSSIBLE for each in found}

    def _on_public_host(self, found: list[_Match], url: Url, named: set[str], home: str) -> list[_Match]:
        """A host that nothing shows to be the company's own may still be, if another repository has the whole path."""
        if named:
            return [each for each in found if each.served.top in named]
        if owned := [each for each in found if self._services.owns_domain(each.served.top, url.host, home)]:
            return owned
        whole = (each for each in found if each.served.top != home and each.agreement is _Agreement.WHOLE)
        return [each._replace(is_doubtful=True) for each in whole]

    def _fitting(self, method: str, url: Url) -> Iterator[_Match]:
        segments = url.path.lower().split("/")
        asked = Pattern(url.path)
        for word in dict.fromkeys((*segments, segments[-1].rpartition(".")[0])):
            for served in self._by_word.get(word, ()):
                match = _match(method, url, asked, served)
                if match and match.fit.allows_method and _is_particular(match, url):
                    yield match


def _match(method: str, url: Url, asked: Pattern, served: _Served) -> _Match | None:
    endpoint = served.endpoint
    if fit := fit_of(method, asked, endpoint.method, served.pattern, endpoint.is_mounted):
        if fit.is_whole:
            return _Match(served, _Agreement.WHOLE, fit)
        prefix = url.path.strip("/").split("/")[: -len(served.pattern.specificity)]  # The route's own is not known.
        is_usual = prefix == ["{value}"] or all(map(_USUAL_PREFIX.fullmatch, prefix))  # As in `/{version}`.
        is_doubtful = len(served.pattern.literals) < 2 and not is_usual
        return _Match(served, _Agreement.BEHIND_PROXY, fit, is_doubtful)
    segments = endpoint.path.split("/")
    for count in range(2, len(segments)) if url.has_base else ():
        end = Pattern("/".join(["", *segments[count:]]), endpoint.takes_format)
        if end.literals[:1] == asked.literals[:1] and (fit := fit_of(method, asked, endpoint.method, end, True)):
            prefix = segments[1:count]
            if all(_USUAL_PREFIX.fullmatch(each) or each.lower() in url.hints for each in prefix):
                return _Match(served, _Agreement.USUAL_END, fit)
            has_parameter = len(Pattern("/".join(segments[:count])).literals) < len(prefix)
            return _Match(served, _Agreement.END, fit, has_parameter or len(end.specificity) < 2)
    rest = url.path.split("/")[1:]
    while len(rest) > 1 and _USUAL_PREFIX.fullmatch(rest.pop(0)):
        if fit := fit_of(method, Pattern("/".join(["", *rest])), endpoint.method, served.pattern, True):
            return _Match(served, _Agreement.BEHIND_PROXY, fit, bool(_USUAL_PATH.fullmatch(url.path)))
    return None


def _is_particular(match: _Match, url: Url) -> bool:
    """Tell whether a route is for this request, and does not take whatever comes after a usual prefix."""
    pattern = match.served.pattern
    if url.is_open_ended and not pattern.takes_rest:
        return False
    if not all(map(_USUAL_PREFIX.fullmatch, pattern.literals)):
        return True
    return len(pattern.literals) == len(pattern.specificity)


def _is_in_sight(served: _Served, caller: Vertex) -> bool:
    """A route in tests serves only its own file, and the tests around it that name that file."""
    source, path = caller.source, served.endpoint.id.file
    if not served.endpoint.is_test or path == source.path:
        return True
    return caller.is_test and served.top == source.top and path.startswith(source.folder) and _names(source, path)


def _nearest(found: list[_Match], top: str, request: Request, caller: Vertex) -> list[_Match]:
    """Keep a repository's best routes. A test means the application that it names, and is nearest to."""
    own = [each for each in found if each.served.top == top]
    own = _preferring(own, lambda each: not each.served.pattern.takes_rest)
    own = _best(own, lambda each: each.fit.specificity)
    source = caller.source
    if top == source.top and caller.is_test and len(own) > 1:
        own = _preferring(own, lambda each: _is_declared_in(each.served.endpoint, caller))
        own = _preferring(own, lambda each: each.served.endpoint.id.file == source.path)
        own = _preferring(own, lambda each: _names(source, each.served.endpoint.id.file))
        own = _best(own, lambda each: (shared_parts(each.served.endpoint.id.file, source.path),))
    hints = telling(list(request.url.hints))
    own = _preferring(own, lambda each: not hints.isdisjoint(_folder_words(each.served)))
    return _best(own, lambda each: (each.fit.has_same_ending, each.served.endpoint.method == request.method))


def _folder_words(served: _Served) -> set[str]:
    """Return the words of a route's folders, which name its service where one repository holds several."""
    return singular(words_of(served.endpoint.id.file.removeprefix(served.top).rpartition("/")[0]))


def _is_declared_in(endpoint: Endpoint, test: Vertex) -> bool:
    return endpoint.id.file == test.source.path and Vertex(test.source, endpoint.symbol).is_within(test)


def _names(source: ParsedFile, path: str) -> bool:
    return stem_of(path) in source.names


def _preferring(found: list[T], is_better: Callable[[T], bool]) -> list[T]:
    return list(filter(is_better, found)) or found


def _best(found: list[T], rank: Callable[[T], tuple[float, ...]]) -> list[T]:
    best = max(map(rank, found), default=())
    return [each for each in found if rank(each) == best]
