"""Finds the paths from one symbol to another. If there is none, it tries the questions nearest to the one asked."""

import time
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from satori.api.edges import GraphEdge, describe_edge
from satori.api.replies import Header, Record, Reply
from satori.api.view import RepoView
from satori.core.errors import NextCall
from satori.core.ids import SymbolId
from satori.graph.edges import Confidence
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.paths import PathSearch, find_paths
from satori.graph.relations import RELATIONS, TYPE_KINDS

EDGES_PER_PATH = 10  # `limit` counts edges, and allows one path for each so many.
SEARCH_SECONDS = 15
OFFER_SECONDS = 2  # For each other question.
_MAX_OFFERS = 2


class PathQuestion(Struct, frozen=True):
    start: Vertex
    goal: Vertex
    relation: str
    least: Confidence | None  # None leaves it to the language.

    def call(self, repo: RepoView) -> NextCall:
        args: dict[str, object] = {"symbol": repo.address_of(self.start.id), "to": repo.address_of(self.goal.id)}
        if self.relation != "calls":
            args["relation"] = self.relation
        if self.least is not None:
            args["minConfidence"] = self.least.name.lower()
        return repo.place.call("call_graph", **args)


class Searched(Record):
    """How far the search looked."""

    steps_from_symbol: int
    steps_from_target: int
    symbol_count: int
    complete: bool


class Offer(Struct):
    """Another question, which does have a path."""

    difference: str
    step_count: int
    call: NextCall


class PathsReply(Reply):
    symbol_id: SymbolId
    target_id: SymbolId
    relation: str
    least: str
    draw: str | None
    paths: list[list[GraphEdge]]
    has_more: bool
    searched: Searched
    offers: list[Offer]

    @property
    def edges(self) -> list[GraphEdge]:
        """Return each edge of the paths once."""
        edges = (edge for path in self.paths for edge in path)
        return list({(edge.tail, edge.head): edge for edge in edges}.values())


def paths_between(
    repo: RepoView, graph: Graph, header: Header, question: PathQuestion, limit: int, draw: str | None
) -> PathsReply:
    found, least = _search(graph, question, max(1, limit // EDGES_PER_PATH), SEARCH_SECONDS)
    offers = [] if found.paths else _offers(graph, repo, question, least)
    if not found.is_complete:
        remedy = "Repeat the call, or choose ends that are nearer."
        header.warn("GRAPH_PARTIAL", f"The search stopped after {SEARCH_SECONDS} s, so there may be a path. {remedy}")
    header.next_call = offers[0].call if offers else None
    return PathsReply(
        header,
        repo.address_of(question.start.id),
        repo.address_of(question.goal.id),
        question.relation,
        least.name.lower(),
        draw,
        [[describe_edge(edge, step) for step, edge in enumerate(path, 1)] for path in found.paths],
        found.has_more,
        Searched(found.steps_from_start, found.steps_from_goal, found.vertex_count, found.is_complete),
        offers,
    )


def _search(graph: Graph, question: PathQuestion, most: int, seconds: float) -> tuple[PathSearch, Confidence]:
    """Return the paths, and the least confidence that was allowed.

    In a language whose files are linked only by name, such edges count unless the question rules them out.
    """
    deadline = time.monotonic() + seconds

    def with_edges(least: Confidence) -> tuple[PathSearch, Confidence]:
        graph.deadline = deadline
        return find_paths(graph, question.start, question.goal, question.relation, least, most), least

    if question.least is not None:
        return with_edges(question.least)
    found, least = with_edges(Confidence.LIKELY)
    is_resolved = question.start.source.spec.is_resolved and question.goal.source.spec.is_resolved
    return (found, least) if found.paths or is_resolved else with_edges(Confidence.POSSIBLE)


def _offers(graph: Graph, repo: RepoView, question: PathQuestion, least: Confidence) -> list[Offer]:
    """Offer only what has been seen to work. What those searches could not read has no bearing on the answer."""
    losses = set(graph.losses.found)
    offers: list[Offer] = []
    for difference, other in _nearby_questions(question, least):
        if len(offers) < _MAX_OFFERS and not any(offer.difference == difference for offer in offers):
            found, _ = _search(graph, other, 1, OFFER_SECONDS)
            offers += (Offer(difference, len(path), other.call(repo)) for path in found.paths)
    graph.losses.found = losses
    return offers


def _nearby_questions(question: PathQuestion, least: Confidence) -> Iterator[tuple[str, PathQuestion]]:
    if question.start != question.goal:
        yield "in the reverse direction", replace(question, start=question.goal, goal=question.start)
    for weaker in (Confidence.LIKELY, Confidence.POSSIBLE):
        if weaker < least:
            yield "with less sure edges", replace(question, least=weaker)
    kinds = {question.start.kind, question.goal.kind}
    suits = {"calls": True, "imports": kinds == {"file"}, "inherits": kinds <= set(TYPE_KINDS)}
    for relation in RELATIONS:
        if relation != question.relation and suits[relation]:
            yield f"by `{relation}`", replace(question, relation=relation)
