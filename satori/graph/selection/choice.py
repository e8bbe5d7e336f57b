"""Chooses the test files for some changes, the likeliest first, each with the path that speaks for it."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.impact.changes import Change
from satori.graph.impact.dependents import AT_OWN_NAME
from satori.graph.impact.reach import Reach
from satori.graph.impact.scope import own_path
from satori.graph.selection import steps
from satori.graph.selection.imports import links_from_importers
from satori.graph.selection.layout import is_named_after, likeness, nearest_tests
from satori.graph.selection.links import Links
from satori.graph.selection.margin import cost_limit
from satori.graph.selection.network import Network, Paths
from satori.graph.selection.steps import Basis, Link
from satori.graph.selection.suite import Suite

_GUESSING_SECONDS = 1
_HORIZON_STEP = 24
_MIN_SPARE_FILES = 30
_MAX_COST_ELSEWHERE = steps.MEMBER.cost - 1  # A dearer path from another repository may rest on the class alone.


class Start(NamedTuple):
    """A vertex whose tests are wanted: one that has changed, or one that `rest` shows to depend on what is gone."""

    vertex: Vertex
    change: Change
    rest: Reach | None = None


class Choice(NamedTuple):
    reach: Reach  # Its vertex is in the test file.
    basis: Basis
    cost: int


class Selection(NamedTuple):
    choices: list[Choice]  # One for each file.
    unfollowed: list[Vertex]  # At a limit. The nearest to a change come first.
    has_tests: bool  # The repository has any.


class _Offer(NamedTuple):
    """The cheapest path from one test file to one change."""

    cost: int
    start: Start


_Offers = dict[ParsedFile, _Offer]
_Tops = dict[Change, set[str]]


class _Found(NamedTuple):
    paths: Paths
    offers: dict[Change, _Offers]
    unfinished: _Tops  # A limit was met before all likely paths to these changes from these repositories were seen.
    unfollowed: list[Vertex]


def select_tests(graph: Graph, changes: list[Change], reached: list[Reach], seconds: float) -> Selection:
    """Choose the tests for each change. What has been `reached` shows who used a symbol that is gone."""
    graph.deadline = time.monotonic() + seconds
    suite: Suite = graph.found.setdefault(Suite, Suite(graph.files))
    starts = _starts(changes, reached)
    network = Network(Links(graph, suite), suite, (start.vertex for start in chain(*starts.values())))
    tops = _tops_with_tests(graph, suite, starts, reached)
    paths, offers, unfinished, unfollowed = _search(graph, network, starts, tops)
    choices = {source: _offered(paths, source, offer) for source, offer in _likely(offers).items()}
    uses = Counter(test.source for test in network.tests)

    # A search that was cut short has missed some paths. So it names the next best files too, but only in proportion.
    graph.deadline = time.monotonic() + _GUESSING_SECONDS
    at_home = [change for change, tops in unfinished.items() if change.vertex.source.top in tops]
    spares = {link.tail.source: _guessed(change, link) for change, link in _guesses(graph, suite, at_home)}
    possible = ((tops, pair) for change, tops in unfinished.items() for pair in _possible_for(change, offers[change]))
    dearer = _cheapest(pair for tops, pair in possible if pair[0].top in tops and pair[0] not in choices)
    spares |= {source: _offered(paths, source, offer) for source, offer in dearer.items()}
    others = [choice for source, choice in spares.items() if source not in choices]
    others.sort(key=lambda choice: (not _is_named_after_change(choice), _rank(choice, uses)))
    room = max(_MIN_SPARE_FILES, len(choices))
    choices |= {choice.reach.vertex.source: choice for choice in others[:room]}

    has_any = bool(choices)
    lacking = [change for change, each in offers.items() if not _has_own(change, each)]
    lacking = [change for change in lacking if not (has_any and change.vertex.is_test)]
    for change, link in _nearest(suite, lacking):
        choices.setdefault(link.tail.source, _guessed(change, link))

    ranked = sorted(choices.values(), key=lambda choice: _rank(choice, uses))
    return Selection(ranked, unfollowed, bool(ranked or suite.files))


def _tops_with_tests(graph: Graph, suite: Suite, changes: Iterable[Change], reached: list[Reach]) -> _Tops:
    """Return for each change its own repository, and those with tests that depend on that, or did before the change."""
    tops = {change: {change.vertex.source.top} for change in changes}
    if not graph.files.tops:
        return tops
    with_tests = {source.top for source in suite.files}
    reached_tops: dict[str, set[str]] = defaultdict(set)
    for reach in reached:
        reached_tops[reach.change.vertex.source.top].add(reach.vertex.source.top)
    for change, own in tops.items():
        source = change.vertex.source
        own |= (with_tests & graph.files.repositories_using(source)) | reached_tops[source.top]
    return tops


def _requesting_tops(graph: Graph, network: Network) -> set[str]:
    """Return the repositories that request another's route which has been met, and those that depend on them."""
    routes = ((head, links) for head, links in network.followed.items() if head.kind == "route")
    clients = {link.tail.source for head, links in routes for link in links if link.tail.source.top != head.source.top}
    return {top for client in clients for top in graph.files.repositories_using(client)}


def _search(graph: Graph, network: Network, starts: dict[Change, list[Start]], tops: _Tops) -> _Found:
    """Look ever further, until every path within the margin is known or a limit is met."""
    horizon = _HORIZON_STEP
    unfinished = tops
    found = None
    while True:
        revision = network.revision
        unfollowed = network.follow(horizon)
        if found is None or network.revision > revision:
            paths = Paths(network)
            if graph.files.tops and (requesting := _requesting_tops(graph, network)):
                tops = {change: each | requesting for change, each in tops.items()}
            offers = {change: _offers(paths, group, tops[change]) for change, group in starts.items()}
            found = _Found(paths, offers, {}, [])
        if unfollowed:
            return found._replace(unfinished=unfinished, unfollowed=unfollowed)
        limits = {
            (change, top): _horizon(found.offers[change], change, top) for change in unfinished for top in tops[change]
        }
        unfinished = {}
        for (change, top), limit in limits.items():
            if limit > horizon:
                unfinished.setdefault(change, set()).add(top)
        if not unfinished:
            return found
        horizon = min(max(limits.values()), horizon + _HORIZON_STEP)


def _starts(changes: list[Change], reached: list[Reach]) -> dict[Change, list[Start]]:
    starts = {change: [Start(change.now, change)] if change.now else [] for change in changes if not change.inert}
    for reach in reached:
        if reach.depth == 1 and (reach.change.kind != "modified" or reach.is_dangling):
            starts.setdefault(reach.change, []).append(Start(reach.vertex, reach.change, reach))
    return starts


def _offers(paths: Paths, starts: list[Start], tops: set[str]) -> _Offers:
    costs = ((start, *pair) for start in starts for pair in paths.costs_to(start.vertex).items())
    return _cheapest((source, _Offer(cost, start)) for start, source, cost in costs if source.top in tops)


def _horizon(offers: _Offers, change: Change, top: str) -> int:
    """Return how far to look for one change in one repository."""
    return min(_limit(offers, top), steps.MAX_COST if top == change.vertex.source.top else _MAX_COST_ELSEWHERE)


def _likely(offers: dict[Change, _Offers]) -> _Offers:
    """Keep the files that are likely for some change, so that one well-tested change hides no other's tests."""
    return _cheapest(pair for change, each in offers.items() for pair in _likely_for(change, each))


def _likely_for(change: Change, offers: _Offers) -> Iterator[tuple[ParsedFile, _Offer]]:
    """A library's own tests hide none of its users'."""
    limits = {top: _limit(offers, top) for top in {source.top for source in offers}}
    return ((source, offer) for source, offer in _possible_for(change, offers) if offer.cost <= limits[source.top])


def _possible_for(change: Change, offers: _Offers) -> Iterator[tuple[ParsedFile, _Offer]]:
    """Another repository that merely imports a module has no tests for each symbol in it."""
    own = change.vertex.source.top
    return (pair for pair in offers.items() if pair[0].top == own or pair[1].cost <= _MAX_COST_ELSEWHERE)


def _has_own(change: Change, offers: _Offers) -> bool:
    return any(source.top == change.vertex.source.top for source in offers)


def _cheapest(offers: Iterable[tuple[ParsedFile, _Offer]]) -> _Offers:
    found: _Offers = {}
    for source, offer in offers:
        if source not in found or offer.cost < found[source].cost:
            found[source] = offer
    return found


def _limit(offers: _Offers, top: str) -> int:
    return cost_limit(offer.cost for source, offer in offers.items() if source.top == top)


def _guesses(graph: Graph, suite: Suite, changes: Iterable[Change]) -> Iterator[tuple[Change, Link]]:
    """Yield the tests that import each changed file or share a word of its path, for a search that was cut short."""
    for source, change in _by_file(changes).items():
        with suppress(OutOfTime):
            importing = links_from_importers(graph, source) if change.now and source.spec.has_references else []
            yield from ((change, link) for link in importing if suite.runs(link.tail))
        own = suite.of_repository(source.top)
        named = (test for test in own if any(likeness(own_path(source), own_path(test))[:2]))
        yield from ((change, Link(Vertex(test), steps.NEARBY)) for test in named)


def _nearest(suite: Suite, changes: Iterable[Change]) -> Iterator[tuple[Change, Link]]:
    for source, change in _by_file(changes).items():
        for test in nearest_tests(own_path(source), source.family, suite.of_repository(source.top)):
            yield change, Link(Vertex(test), steps.NEARBY)


def _by_file(changes: Iterable[Change]) -> dict[ParsedFile, Change]:
    return {change.vertex.source: change for change in changes}


def _offered(paths: Paths, source: ParsedFile, offer: _Offer) -> Choice:
    return _choice(offer.start, list(paths.path(offer.start.vertex, source)), offer.cost)


def _guessed(change: Change, link: Link) -> Choice:
    return _choice(Start(change.vertex, change), [link], steps.NEARBY.cost)


def _is_named_after_change(choice: Choice) -> bool:
    return is_named_after(own_path(choice.reach.change.vertex.source), own_path(choice.reach.vertex.source))


def _choice(start: Start, links: list[Link], cost: int) -> Choice:
    reach = start.rest
    head = start.vertex
    for link in links:
        step = link.step
        edge = Edge(link.tail, head, link.tail.source, link.at, step.confidence, step.use)
        depth, ceiling = (reach.depth, reach.confidence) if reach else (0, Confidence.EXACT)
        reach = Reach(edge, reach, start.change, depth + 1, min(ceiling, step.confidence))
        head = link.tail
    if reach is None:
        edge = Edge(head, head, head.source, AT_OWN_NAME, Confidence.EXACT, "changed")
        reach = Reach(edge, None, start.change, 0, Confidence.EXACT)
    return Choice(reach, max((link.step.basis for link in links), default=Basis.GRAPH), cost)


def _rank(choice: Choice, uses: Counter[ParsedFile]) -> tuple[object, ...]:
    source = choice.reach.vertex.source
    is_named_after, shared_words, _ = likeness(own_path(choice.reach.change.vertex.source), own_path(source))
    return choice.cost, not is_named_after, -shared_words, -uses[source], source.path
