"""Chooses the test files for some changes, the likeliest first, each with the path that speaks for it."""

import time
from collections import Counter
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


class _Found(NamedTuple):
    paths: Paths
    offers: dict[Change, _Offers]
    unfinished: list[Change]  # A limit was met before all their likely paths were seen.
    unfollowed: list[Vertex]


def select_tests(graph: Graph, changes: list[Change], reached: list[Reach], seconds: float) -> Selection:
    """Choose the tests for each change. What has been `reached` shows who used a symbol that is gone."""
    graph.deadline = time.monotonic() + seconds
    suite: Suite = graph.found.setdefault(Suite, Suite(graph.files))
    starts = _starts(changes, reached)
    network = Network(Links(graph, suite), suite, (start.vertex for start in chain(*starts.values())))
    paths, offers, unfinished, unfollowed = _search(network, starts)
    choices = {source: _offered(paths, source, offer) for source, offer in _likely(offers).items()}
    uses = Counter(test.source for test in network.tests)

    # A search that was cut short has missed some paths. So it names the next best files too, but only in proportion.
    graph.deadline = time.monotonic() + _GUESSING_SECONDS
    spares = {link.tail.source: _guessed(change, link) for change, link in _guesses(graph, suite, unfinished)}
    dearer = _cheapest(pair for change in unfinished for pair in offers[change].items() if pair[0] not in choices)
    spares |= {source: _offered(paths, source, offer) for source, offer in dearer.items()}
    others = [choice for source, choice in spares.items() if source not in choices]
    others.sort(key=lambda choice: (not _is_named_after_change(choice), _rank(choice, uses)))
    room = max(_MIN_SPARE_FILES, len(choices))
    choices |= {choice.reach.vertex.source: choice for choice in others[:room]}

    has_any = bool(choices)
    lacking = [change for change, each in offers.items() if not each and not (has_any and change.vertex.is_test)]
    for change, link in _nearest(suite, lacking):
        choices.setdefault(link.tail.source, _guessed(change, link))

    ranked = sorted(choices.values(), key=lambda choice: _rank(choice, uses))
    return Selection(ranked, unfollowed, bool(ranked or suite.files))


def _search(network: Network, starts: dict[Change, list[Start]]) -> _Found:
    """Look ever further, until every path within the margin is known or a limit is met."""
    horizon = _HORIZON_STEP
    unfinished = list(starts)
    found = None
    while True:
        revision = network.revision
        unfollowed = network.follow(horizon)
        if found is None or network.revision > revision:
            paths = Paths(network)
            found = _Found(paths, {change: _offers(paths, group) for change, group in starts.items()}, [], [])
        if unfollowed:
            return found._replace(unfinished=unfinished, unfollowed=unfollowed)
        limits = {change: min(steps.MAX_COST, _limit(found.offers[change])) for change in unfinished}
        unfinished = [change for change, limit in limits.items() if limit > horizon]
        if not unfinished:
            return found
        horizon = min(max(limits.values()), horizon + _HORIZON_STEP)


def _starts(changes: list[Change], reached: list[Reach]) -> dict[Change, list[Start]]:
    starts = {change: [Start(change.now, change)] if change.now else [] for change in changes if not change.inert}
    for reach in reached:
        if reach.depth == 1 and (reach.change.kind != "modified" or reach.is_dangling):
            starts.setdefault(reach.change, []).append(Start(reach.vertex, reach.change, reach))
    return starts


def _offers(paths: Paths, starts: list[Start]) -> _Offers:
    return _cheapest(
        (source, _Offer(cost, start)) for start in starts for source, cost in paths.costs_to(start.vertex).items()
    )


def _likely(offers: dict[Change, _Offers]) -> _Offers:
    """Keep the files that are likely for some change, so that one well-tested change hides no other's tests."""
    limited = ((each, _limit(each)) for each in offers.values())
    return _cheapest((source, offer) for each, most in limited for source, offer in each.items() if offer.cost <= most)


def _cheapest(offers: Iterable[tuple[ParsedFile, _Offer]]) -> _Offers:
    found: _Offers = {}
    for source, offer in offers:
        if source not in found or offer.cost < found[source].cost:
            found[source] = offer
    return found


def _limit(offers: _Offers) -> int:
    return cost_limit(offer.cost for offer in offers.values())


def _guesses(graph: Graph, suite: Suite, changes: Iterable[Change]) -> Iterator[tuple[Change, Link]]:
    """Yield the tests that import each changed file or share a word of its path, for a search that was cut short."""
    for source, change in _by_file(changes).items():
        with suppress(OutOfTime):
            importing = links_from_importers(graph, source) if change.now and source.spec.has_references else []
            yield from ((change, link) for link in importing if suite.runs(link.tail))
        named = (test for test in suite.files if any(likeness(source.path, test.path)[:2]))
        yield from ((change, Link(Vertex(test), steps.NEARBY)) for test in named)


def _nearest(suite: Suite, changes: Iterable[Change]) -> Iterator[tuple[Change, Link]]:
    for source, change in _by_file(changes).items():
        for test in nearest_tests(source.path, source.family, suite.files):
            yield change, Link(Vertex(test), steps.NEARBY)


def _by_file(changes: Iterable[Change]) -> dict[ParsedFile, Change]:
    return {change.vertex.source: change for change in changes}


def _offered(paths: Paths, source: ParsedFile, offer: _Offer) -> Choice:
    return _choice(offer.start, list(paths.path(offer.start.vertex, source)), offer.cost)


def _guessed(change: Change, link: Link) -> Choice:
    return _choice(Start(change.vertex, change), [link], steps.NEARBY.cost)


def _is_named_after_change(choice: Choice) -> bool:
    return is_named_after(choice.reach.change.vertex.source.path, choice.reach.vertex.source.path)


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
    is_named_after, shared_words, _ = likeness(choice.reach.change.vertex.source.path, source.path)
    return choice.cost, not is_named_after, -shared_words, -uses[source], source.path
