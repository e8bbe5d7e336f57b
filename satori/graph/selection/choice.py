"""Chooses the test files for some changes, the likeliest first, each with the path that speaks for it."""

import time
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.impact.changes import Change
from satori.graph.impact.dependents import AT_OWN_NAME, Dependents
from satori.graph.impact.reach import Reach
from satori.graph.selection import steps
from satori.graph.selection.layout import likeness, nearest_tests
from satori.graph.selection.links import Links
from satori.graph.selection.network import Network, Paths
from satori.graph.selection.steps import Basis, Link
from satori.graph.selection.suite import Suite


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
    unfollowed_count: int  # Of symbols, at a limit.
    has_tests: bool  # The repository has any.


class _Offer(NamedTuple):
    """The cheapest path from one test file to one change."""

    cost: int
    start: Start


_Offers = dict[ParsedFile, _Offer]


def select_tests(dependents: Dependents, changes: list[Change], reached: list[Reach], seconds: float) -> Selection:
    """Choose the tests for each change. What has been `reached` shows who used a symbol that is gone."""
    graph = dependents.graph
    graph.deadline = time.monotonic() + seconds
    suite = Suite(graph.files)
    starts = _starts(changes, reached)
    network = Network(Links(dependents, suite), suite, (start.vertex for start in chain(*starts.values())))
    for horizon in steps.HORIZONS:
        unfollowed = network.follow(horizon)
        paths = Paths(network)
        offers = {change: _offers(paths, group) for change, group in starts.items()}
        if unfollowed or all(_limit(each) <= horizon for each in offers.values()):
            break
    choices = {
        source: _choice(offer.start, list(paths.path(offer.start.vertex, source)), offer.cost)
        for source, offer in _likely(offers.values()).items()
    }

    lacking = [change for change, each in offers.items() if unfollowed or not each]
    in_product = [change for change in lacking if not change.vertex.is_test]
    for source, change in {change.vertex.source: change for change in (in_product if choices else lacking)}.items():
        for test in nearest_tests(source.path, source.family, suite.files):
            if test not in choices:
                nearby = Link(Vertex(test), steps.NEARBY)
                choices[test] = _choice(Start(change.vertex, change), [nearby], nearby.cost)

    uses = Counter(test.source for test in network.tests)
    ranked = sorted(choices.values(), key=lambda choice: _rank(choice, uses))
    return Selection(ranked, unfollowed, bool(ranked or suite.files))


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


def _likely(offers: Iterable[_Offers]) -> _Offers:
    """Keep the files that are likely for some change, so that one well-tested change hides no other's tests."""
    limited = ((each, _limit(each)) for each in offers)
    return _cheapest((source, offer) for each, most in limited for source, offer in each.items() if offer.cost <= most)


def _cheapest(offers: Iterable[tuple[ParsedFile, _Offer]]) -> _Offers:
    found: _Offers = {}
    for source, offer in offers:
        if source not in found or offer.cost < found[source].cost:
            found[source] = offer
    return found


def _limit(offers: _Offers) -> int:
    """Return the most that a path may cost for its file to be named."""
    cheapest = min((offer.cost for offer in offers.values()), default=steps.HORIZONS[-1])
    return cheapest + steps.MARGIN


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
