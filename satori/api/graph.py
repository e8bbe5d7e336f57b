"""Follows calls, imports or inheritance from one symbol."""

import time
from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from satori.api.access import locate
from satori.api.actor import Actor, Permission
from satori.api.edges import open_graph, vertex_of, warn_of_language
from satori.api.files import Files
from satori.api.replies import Header, Record, Reply
from satori.api.requests import MAX_LINE, MAX_PATH_CHARS, PathArgument, Request
from satori.api.symbols import find_symbol
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import NextCall
from satori.core.ids import SymbolId
from satori.extract.facts import NO_SYMBOL
from satori.graph.edges import Confidence, Edge
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.walk import Walk, walk
from satori.source.ids import split_id

MAX_DEPTH = 5
MAX_EDGES = 5000
DEFAULT_LIMIT = 50
MAX_TEXT_CHARS = 160
WALK_SECONDS = 5  # Past this, further levels are not followed, and the reply says so.
RESOLVE_SECONDS = 20  # Past this, not even the first is finished.

_SYMBOL = "An id, Class.method, a name, FILE:LINE or a file."
_DIRECTION = "callers: who calls, imports or inherits from it. callees: the reverse. Default both."
_CONFIDENCE = "Default likely. possible adds matches by name alone."


class GraphRequest(Request):
    symbol: Annotated[str, Meta(min_length=1, max_length=MAX_PATH_CHARS, description=_SYMBOL)]
    direction: Annotated[Literal["callers", "callees", "both"], Meta(description=_DIRECTION)] = "both"
    relation: Annotated[Literal["calls", "imports", "inherits"], Meta(description="Default calls.")] = "calls"
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many steps to follow.")] = 1
    limit: Annotated[int, Meta(ge=1, le=MAX_EDGES, description="Edges.")] = DEFAULT_LIMIT
    offset: Annotated[int, Meta(ge=0, le=MAX_LINE, description="Edges to skip, for a later page.")] = 0
    min_confidence: Annotated[Literal["exact", "likely", "possible"], Meta(description=_CONFIDENCE)] = "likely"
    draw: Annotated[Literal["mermaid", "dot"], Meta(description="Reply with a diagram.")] | None = None
    path: PathArgument = "."


class GraphEdge(Record):
    tail: SymbolId = field(name="from")
    head: SymbolId = field(name="to")
    file: str
    line: int
    text: str
    confidence: str
    kind: str
    name: str
    to_line: int
    depth: int


class Export(Record):
    name: str
    symbol_id: SymbolId


class WeakerEdges(Struct):
    """The edges of one direction that are less sure than was asked for."""

    edge_count: int
    place_count: int
    names: list[str]
    least: str  # The confidence that would list them all.
    are_all_possible: bool


class Side(Struct):
    """One direction of a reply. Its counts are of all that was found, and `edges` is the page that was asked for."""

    is_inward: bool
    edges: list[GraphEdge]
    edge_count: int
    symbol_count: int
    test_count: int
    place_count: int
    unfollowed_count: int
    weaker: WeakerEdges | None


class GraphReply(Reply):
    request: GraphRequest
    symbol_id: SymbolId
    kind: str
    line: int
    signature: str
    sides: list[Side]
    edges: list[GraphEdge]  # Of all sides. An edge in a cycle is found in both directions, and counts once.
    omitted_count: int
    weaker_count: int
    exports: list[Export] | None

    def count_after(self, side: Side, shown: int) -> int:
        """Count the side's edges that come after that many of this page."""
        return max(0, side.edge_count - self.request.offset - shown)

    def call_for_more(self, side: Side, shown: int) -> NextCall | None:
        left = self.count_after(side, shown)
        return self._call(side, left, offset=self.request.offset + shown) if left else None

    def call_for_weaker(self, side: Side) -> NextCall | None:
        if side.weaker is None:
            return None
        return self._call(side, side.edge_count + side.weaker.edge_count, minConfidence=side.weaker.least)

    def _call(self, side: Side, expected_edges: int, **changes: object) -> NextCall:
        request = self.request
        args: dict[str, object] = {"symbol": self.symbol_id}
        if request.relation != "calls":
            args["relation"] = request.relation
        if request.depth != 1:
            args["depth"] = request.depth
        if request.min_confidence != "likely":
            args["minConfidence"] = request.min_confidence
        args["direction"] = "callers" if side.is_inward else "callees"
        args |= changes
        if expected_edges > DEFAULT_LIMIT:
            args["limit"] = min(expected_edges, MAX_EDGES)
        return self.place.call("call_graph", **args)


def call_graph(workspace: Workspace, actor: Actor, request: GraphRequest) -> GraphReply:
    actor.require(Permission.READ)
    place = locate(actor, request.path, request.symbol)
    with Header(place) as header:
        repo = workspace.view_one(actor, place, header)
        files = Files(workspace, actor, place, header, repo)
        indexed_id = None if actor.folders.is_shell else _indexed_id(repo, request.symbol)
        symbol_id = indexed_id or find_symbol(files, request.symbol).id
        with open_graph(repo, header) as graph:
            start = vertex_of(graph, symbol_id)
            walks = _walk(graph, start, request)
            reply = _reply(header, request, start, walks, _exports(graph, start, request))

        warn_of_language(start.source.language, header)
        if any(found.out_of_time for found in walks):
            message = f"Resolving stopped after {RESOLVE_SECONDS} s, so edges are missing and counts are low."
            header.warn("GRAPH_PARTIAL", message)
        header.warn_of_guesses(repo.guessed_encodings(edge.file for edge in reply.edges) | files.guessed_encodings)
        calls = (reply.call_for_more(side, len(side.edges)) or reply.call_for_weaker(side) for side in reply.sides)
        header.next_call = next(filter(None, calls), None)
        return reply


def _indexed_id(repo: RepoView, written: str) -> SymbolId | None:
    """Return the id, if a fresh snapshot has it just as it is written. That saves looking at the disk."""
    snapshot = repo.snapshot
    path, qualified = split_id(written, lambda path: snapshot.live_row(path) is not None)
    row = snapshot.live_row(path) if qualified and not repo.is_stale else None
    if row is None or snapshot.files.string("problem", row):
        return None
    number, own_row = snapshot.files.locate(row)
    segment = snapshot.segments[number]
    names = segment.strings("symbols", "qualified")
    is_there = any(names[symbol] == qualified for symbol in range(*segment.first_symbol[own_row : own_row + 2]))
    return SymbolId(path, qualified) if is_there else None


def _walk(graph: Graph, start: Vertex, request: GraphRequest) -> list[Walk]:
    now = time.monotonic()
    graph.deadline = now + RESOLVE_SECONDS

    def is_enough(edges: int) -> bool:
        return edges >= request.offset + request.limit or time.monotonic() > now + WALK_SECONDS

    least = Confidence[request.min_confidence.upper()]
    directions = {"callers": [True], "callees": [False], "both": [True, False]}[request.direction]
    return [walk(graph, start, request.relation, inward, request.depth, least, is_enough) for inward in directions]


def _exports(graph: Graph, start: Vertex, request: GraphRequest) -> list[Export] | None:
    if request.relation != "imports" or start.symbol != NO_SYMBOL:
        return None
    return [Export(name, vertex.id) for name, vertex in graph.resolver(start.source).exports(start.source)]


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
    return {edge: _describe(edge, depth) for edge, depth in islice(edges, offset, offset + limit)}


def _side(found: Walk, page: list[GraphEdge]) -> Side:
    edges = found.edges
    ends = {edge.tail if found.inward else edge.head for edge in edges}
    tests = sum(end.is_test for end in ends)
    weaker = _weaker(found.weaker) if found.weaker else None
    return Side(found.inward, page, len(edges), len(ends), tests, _count_places(edges), found.unfollowed, weaker)


def _weaker(edges: list[Edge]) -> WeakerEdges:
    confidences = {edge.confidence for edge in edges}
    names = list(dict.fromkeys(edge.name for edge in edges))
    least = min(confidences).name.lower()
    return WeakerEdges(len(edges), _count_places(edges), names, least, confidences == {Confidence.POSSIBLE})


def _count_places(edges: list[Edge]) -> int:
    return len({(edge.source, edge.at) for edge in edges})


def _describe(edge: Edge, depth: int) -> GraphEdge:
    line, text, column = edge.source.line_at(edge.at)
    return GraphEdge(
        edge.tail.id,
        edge.head.id,
        edge.source.path,
        line,
        _around(text, column),
        edge.confidence.name.lower(),
        edge.kind,
        edge.name,
        edge.head.line,
        depth,
    )


def _around(line: bytes, column: int) -> str:
    """Return the line, or of a long one the part around the column."""
    text = line.decode(errors="replace").strip()
    if len(text) <= MAX_TEXT_CHARS:
        return text
    before = len(line[:column].decode(errors="replace").lstrip())
    start = max(0, min(before - MAX_TEXT_CHARS // 2, len(text) - MAX_TEXT_CHARS))
    end = start + MAX_TEXT_CHARS
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(text) else ""
    return opening + text[start:end] + closing
