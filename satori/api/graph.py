"""Follows calls, imports or inheritance from one symbol, or from one to another."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from msgspec.structs import replace

from satori.api.actor import Actor, Permission
from satori.api.edges import GraphEdge, address_edges, describe_edge, open_graph, vertex_of, warn_of_language
from satori.api.graph_records import MAX_OUTSIDE, Export, GraphReply, GraphRequest, Side, WeakerEdges
from satori.api.leads import Leads
from satori.api.mentions import Shown, mention_notes
from satori.api.outside import outside_callees
from satori.api.paths import PathQuestion, PathsReply, paths_between
from satori.api.replies import Header
from satori.api.repos import find_across, locate_with
from satori.api.requests import MAX_LINE
from satori.api.routes import full_signature, name_edges
from satori.api.symbols import find_symbol
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous
from satori.core.ids import Lines
from satori.core.wording import count
from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Vertex
from satori.graph.graph import Graph, OutOfTime
from satori.graph.outside import outside_calls
from satori.graph.relations import RELATIONS
from satori.graph.walk import Walk, batches_of, walk
from satori.source.ids import split_id

WALK_SECONDS = 5  # Past this, further levels are not followed, and the reply says so.
RESOLVE_SECONDS = 20  # Past this, not even the first is finished.


def call_graph(workspace: Workspace, actor: Actor, request: GraphRequest) -> GraphReply | PathsReply:
    """Without `package`, only callees are sought in one. Whoever asks for a library's callers means their own."""
    actor.require(Permission.READ)
    if request.repos or request.to:
        return _call_graph(workspace, actor, request)

    def ask(package: str, symbol: str) -> GraphReply | PathsReply:
        return _call_graph(workspace, actor, replace(request, package=package, symbol=symbol))

    leads = Leads(workspace, actor, request.path, request.package, request.symbol)
    if request.package or request.direction == "callees":
        return leads.answer(ask, None)
    with leads.offering("call_graph", direction=request.direction, relation=request.relation):
        return leads.answer(ask, None, by_name=False)


def _call_graph(workspace: Workspace, actor: Actor, request: GraphRequest) -> GraphReply | PathsReply:
    with locate_with(actor, request.path, request.repos, request.symbol, request.package) as header:
        repo = workspace.view(actor, header)
        reply: GraphReply | PathsReply
        with open_graph(repo, header) as graph:
            start = _vertex_named(workspace, actor, header, repo, graph, request.symbol)
            if request.to:
                with _naming_to():
                    goal = _vertex_named(workspace, actor, header, repo, graph, request.to)
                question = PathQuestion(start, goal, request.relation, request.least)
                reply = paths_between(repo, graph, header, question, request.limit, request.draw)
            else:
                reply = _neighbourhood(repo, graph, header, start, request)
                _add_outside(actor, repo, graph, start, reply)
            if isinstance(reply, GraphReply) and reply.kind == "route":
                reply.signature = full_signature(repo, start.id, reply.signature)
            name_edges(repo, _listed(reply))
            guessed = repo.guessed_encodings([start.source.path, *(edge.file for edge in reply.edges)])
            address_edges(repo, _listed(reply))
            shown = _shown(repo, start, reply.edges)

        warn_of_language(start.source.language, header)
        header.warn_of_guesses(guessed)
        is_diagram = request.is_for_reading and request.draw
        if not is_diagram:  # A line on notes would break a diagram's source.
            mention_notes(workspace, actor, request, header, shown, repo)
        return reply


def _add_outside(actor: Actor, repo: RepoView, graph: Graph, start: Vertex, reply: GraphReply) -> None:
    request = reply.request
    if request.relation != "calls" or request.direction == "callers" or request.offset or request.draw:
        return
    with suppress(OutOfTime):  # The walk has then warned that edges are missing.
        calls = outside_calls(graph, start)
        reply.outside = outside_callees(actor, repo, calls[:MAX_OUTSIDE])
        reply.omitted_outside_count = len(calls[MAX_OUTSIDE:])


def _listed(reply: GraphReply | PathsReply) -> list[GraphEdge]:
    """Return every record of an edge in a reply. Unlike `reply.edges`, that includes the repeats."""
    if isinstance(reply, PathsReply):
        return [edge for path in reply.paths for edge in path]
    return [edge for side in reply.sides for edge in side.edges]


def _vertex_named(
    workspace: Workspace, actor: Actor, header: Header, repo: RepoView, graph: Graph, written: str
) -> Vertex:
    is_indexed_as_written = not (actor.folders.is_shell or repo.is_stale)
    if is_indexed_as_written and (indexed := _indexed_vertex(repo, graph, written)):
        return indexed
    symbol_id = find_across(workspace, actor, header, repo, lambda files: find_symbol(files, written).id)
    return vertex_of(graph, symbol_id)


def _indexed_vertex(repo: RepoView, graph: Graph, written: str) -> Vertex | None:
    """Return the symbol that has just this id. That saves looking at the disk."""
    address, qualified = split_id(written, lambda address: graph.files.at(repo.path_at(address)) is not None)
    source = graph.files.at(repo.path_at(address)) if qualified else None
    if source is None or source.problem or repo.address(source.path) != address:
        return None
    symbol = source.find_symbol(qualified)
    return None if symbol is None else Vertex(source, symbol)


@contextmanager
def _naming_to() -> Iterator[None]:
    try:
        yield
    except Ambiguous as error:
        raise Ambiguous(str(error).replace("as `symbol`", "as `to`"), **error.fields) from None


def _shown(repo: RepoView, start: Vertex, edges: list[GraphEdge]) -> list[Shown]:
    """List the code whose notes are mentioned: the symbol, and then both ends of each edge."""
    lines = (1, MAX_LINE) if start.symbol == NO_SYMBOL else (start.facts.start_line, start.facts.end_line)
    shown = [Shown(repo.address(start.source.path), Lines(*lines), repo.address_of(start.id))]
    for edge in edges:
        shown.append(Shown(edge.file, Lines(edge.line, edge.line), edge.tail))
        shown.append(Shown(edge.head.file, Lines(edge.to_line, edge.to_line), edge.head))
    return shown


def _neighbourhood(repo: RepoView, graph: Graph, header: Header, start: Vertex, request: GraphRequest) -> GraphReply:
    walks = _walk(graph, start, request)
    reply = _reply(header, request, start, walks, _exports(repo, graph, start, request))
    reply.symbol_id = repo.address_of(start.id)
    if any(found.out_of_time for found in walks):
        message = f"Resolving stopped after {RESOLVE_SECONDS} s, so edges are missing and counts are low."
        header.warn("GRAPH_PARTIAL", message)
    elif unresolved := reply.unresolved_count:
        left = f"{count(unresolved, 'more reference')} by this name will be resolved for later pages"
        header.warn("GRAPH_PARTIAL", f"Counts are lower bounds: {left}. The nearest files come first.")
    calls = (
        reply.call_for_more(side, len(side.edges))
        or reply.call_for_requests(side)
        or reply.call_for_references(side)
        or reply.call_for_weaker(side)
        for side in reply.sides
    )
    header.next_call = next(filter(None, calls), None)
    return reply


def _walk(graph: Graph, start: Vertex, request: GraphRequest) -> list[Walk]:
    now = time.monotonic()
    graph.deadline = now + RESOLVE_SECONDS

    def is_late() -> bool:
        return time.monotonic() > now + WALK_SECONDS

    def one_way(inward: bool) -> Walk:
        least = _usual_confidence(graph, start, request.relation, inward) if request.least is None else request.least
        return walk(
            graph, start, request.relation, inward, request.depth, least, request.offset + request.limit, is_late
        )

    directions = {"callers": [True], "callees": [False], "both": [True, False]}[request.direction]
    return [one_way(inward) for inward in directions]


def _usual_confidence(graph: Graph, start: Vertex, relation: str, inward: bool) -> Confidence:
    """Admit `possible` edges where they are the best that there is: for this symbol, or in its language."""
    is_resolved = start.source.spec.is_resolved
    if inward and not is_resolved:
        return Confidence.POSSIBLE
    if is_resolved and not inward:  # A call on an unknown receiver is mostly one of a library.
        return Confidence.LIKELY
    for edges, unresolved, out_of_time in batches_of(graph, RELATIONS[relation][not inward], start):
        if any(edge.confidence > Confidence.POSSIBLE and edge.tail != edge.head for edge in edges):
            return Confidence.LIKELY
        if out_of_time and unresolved:  # The next call may find a sure one, and must count its offset the same way.
            return Confidence.LIKELY
    return Confidence.POSSIBLE


def _exports(repo: RepoView, graph: Graph, start: Vertex, request: GraphRequest) -> list[Export] | None:
    if request.relation != "imports" or start.symbol != NO_SYMBOL:
        return None
    exports = graph.resolver(start.source).exports(start.source)
    return [Export(name, repo.address_of(vertex.id)) for name, vertex in exports]


def _reply(
    header: Header, request: GraphRequest, start: Vertex, walks: list[Walk], exports: list[Export] | None
) -> GraphReply:
    remaining = [found.edges[request.offset :] for found in walks]
    shares = _shares([len(edges) for edges in remaining], request.limit)
    pages = [_page(found, request.offset, share) for found, share in zip(walks, shares, strict=True)]
    shown = {edge: described for page in pages for edge, described in page.items()}
    return GraphReply(
        header,
        request,
        start.id,
        start.kind,
        start.line,
        "" if start.symbol == NO_SYMBOL else start.facts.signature,
        sides=[_side(found, list(page.values())) for found, page in zip(walks, pages, strict=True)],
        edges=list(shown.values()),
        omitted_count=len({edge for edges in remaining for edge in edges} - shown.keys()),
        weaker_count=len({edge for found in walks for edge in found.weaker}),
        exports=exports,
    )


def _shares(sizes: list[int], limit: int) -> list[int]:
    """Give each direction half of the limit, and what the other leaves."""
    first = min(sizes[0], max((limit + 1) // 2, limit - sum(sizes[1:])))
    return [first, *(min(size, limit - first) for size in sizes[1:])]


def _page(found: Walk, offset: int, limit: int) -> dict[Edge, GraphEdge]:
    edges = ((edge, depth) for depth, level in enumerate(found.levels, 1) for edge in level)
    return {edge: describe_edge(edge, depth) for edge, depth in islice(edges, offset, offset + limit)}


def _side(found: Walk, page: list[GraphEdge]) -> Side:
    edges = found.edges
    ends = {edge.tail if found.inward else edge.head for edge in edges}
    tests = sum(end.is_test for end in ends)
    weaker = _weaker(found.weaker) if found.weaker else None
    sure = {edge.tail if found.inward else edge.head for edge in edges if edge.confidence > Confidence.POSSIBLE}
    places = _count_places(edges)
    counts = len(edges), len(ends), tests, len(ends - sure), places
    return Side(found.inward, page, *counts, found.unfollowed, found.unresolved, weaker)


def _weaker(edges: list[Edge]) -> WeakerEdges:
    confidences = {edge.confidence for edge in edges}
    names = list(dict.fromkeys(edge.name for edge in edges))
    least = min(confidences).name.lower()
    return WeakerEdges(len(edges), _count_places(edges), names, least, confidences == {Confidence.POSSIBLE})


def _count_places(edges: list[Edge]) -> int:
    return len({(edge.source, edge.at) for edge in edges})
