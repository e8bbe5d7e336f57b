"""Chooses the test files for some changes, the likeliest first, each with the path that speaks for it."""

import time
from collections import Counter
from collections.abc import Sequence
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
    """A vertex whose tests are wanted: one that has changed, or one that `rest` shows to be broken by a change."""

    vertex: Vertex
    change: Change
    rest: Reach | None = None


class Choice(NamedTuple):
    reach: Reach  # Its vertex is in the test file.
    basis: Basis
    cost: int


class Selection(NamedTuple):
    choices: list[Choice]  # One for each file.
    unlikely_count: int  # So many other files have a path, but one too doubtful to name them.
    unfollowed_count: int  # Of symbols, at a limit.
    has_tests: bool  # The repository has any.


def select_tests(dependents: Dependents, starts: Sequence[Start], seconds: float) -> Selection:
    graph = dependents.graph
    graph.deadline = time.monotonic() + seconds
    suite = Suite(graph.files)
    network = Network(Links(dependents, suite), suite, (start.vertex for start in starts))
    groups: dict[Change, list[Start]] = {}
    for start in starts:
        groups.setdefault(start.change, []).append(start)

    for horizon in (steps.LIKELY_COST, steps.MAX_COST):
        unfollowed = network.follow(horizon)
        paths = Paths(network)
        offers = {change: _cheapest(paths, group) for change, group in groups.items()}
        if unfollowed or all(_limit(offer) <= horizon for offer in offers.values()):
            break

    chosen: dict[ParsedFile, tuple[int, Start]] = {}
    for offer in offers.values():
        limit = _limit(offer)
        for source, (cost, start) in offer.items():
            if cost <= limit and (source not in chosen or cost < chosen[source][0]):
                chosen[source] = cost, start
    choices = {
        source: _choice(start, list(paths.path(start.vertex, source)), cost) for source, (cost, start) in chosen.items()
    }

    lacking = {change.vertex.source: change for change, offer in offers.items() if unfollowed or not offer}
    for source, change in lacking.items():
        for test in nearest_tests(source.path, source.family, suite.files):
            nearby = Link(Vertex(test), steps.NEARBY)
            choices.setdefault(test, _choice(Start(change.vertex, change), [nearby], steps.MAX_COST))

    uses = Counter(test.source for test in network.tests)
    ranked = sorted(choices.values(), key=lambda choice: _rank(choice, uses))
    unlikely = {source for offer in offers.values() for source in offer} - choices.keys()
    return Selection(ranked, len(unlikely), unfollowed, bool(ranked or suite.files))


def _cheapest(paths: Paths, starts: list[Start]) -> dict[ParsedFile, tuple[int, Start]]:
    """Return for each test file the start that it reaches most cheaply, and that cost."""
    found: dict[ParsedFile, tuple[int, Start]] = {}
    for start in starts:
        for source, cost in paths.costs_to(start.vertex).items():
            if source not in found or cost < found[source][0]:
                found[source] = cost, start
    return found


def _limit(offer: dict[ParsedFile, tuple[int, Start]]) -> int:
    """Return the most that a path may cost for its file to be named."""
    cheapest = min((cost for cost, _ in offer.values()), default=steps.MAX_COST)
    return max(steps.LIKELY_COST, cheapest + steps.MARGIN)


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
