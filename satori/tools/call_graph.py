import time
from typing import Annotated, Literal

from msgspec import Meta

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.graph.resolving.resolver import Confidence
from satori.graph.walk import walk
from satori.source.ids import files_in
from satori.tools.call import Call
from satori.tools.drawing import draw
from satori.tools.graph_text import MAX_EDGES, GraphText, Side
from satori.tools.tool import MAX_LINE, MAX_PATH_CHARS, Fields, PathArgument, Reply, Request, Tool
from satori.tools.vertices import locate_symbol, open_graph, vertex_at, warn_of_limits

MAX_DEPTH = 5
WALK_SECONDS = 5  # Past this, further levels are not followed, and the reply says so.
RESOLVE_SECONDS = 20  # Past this, not even the first is finished.


class CallGraph(Request):
    symbol: Annotated[
        str,
        Meta(min_length=1, max_length=MAX_PATH_CHARS, description="An id, Class.method, a name, FILE:LINE or a file."),
    ]
    direction: Annotated[
        Literal["callers", "callees", "both"],
        Meta(description="callers: who calls, imports or inherits from it. callees: the reverse. Default both."),
    ] = "both"
    relation: Annotated[Literal["calls", "imports", "inherits"], Meta(description="Default calls.")] = "calls"
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many steps to follow.")] = 1
    limit: Annotated[int, Meta(ge=1, le=MAX_EDGES, description="Edges.")] = 50
    offset: Annotated[int, Meta(ge=0, le=MAX_LINE, description="Edges to skip, for a later page.")] = 0
    min_confidence: Annotated[
        Literal["exact", "likely", "possible"], Meta(description="Default likely. possible adds matches by name alone.")
    ] = "likely"
    draw: Annotated[Literal["mermaid", "dot"], Meta(description="Reply with a diagram.")] | None = None
    path: PathArgument = "."


def handle(call: Call, request: CallGraph) -> Reply:
    call.locate(request.path)
    snapshot = call.snapshot()
    path, symbol = locate_symbol(call, snapshot, request.symbol)
    least, deadline = Confidence[request.min_confidence.upper()], time.monotonic() + WALK_SECONDS

    def enough(edges: int) -> bool:
        return edges >= request.offset + request.limit or time.monotonic() > deadline

    with open_graph(call, snapshot) as graph:
        start = vertex_at(graph, path, symbol)
        graph.deadline = time.monotonic() + RESOLVE_SECONDS
        directions = {"callers": [True], "callees": [False], "both": [True, False]}[request.direction]
        walks = [walk(graph, start, request.relation, inward, request.depth, least, enough) for inward in directions]
        lists_exports = request.relation == "imports" and start.symbol == NO_SYMBOL
        exports = list(graph.resolver(start.source).exports(start.source)) if lists_exports else None
        shares = _shares([max(0, len(found.edges) - request.offset) for found in walks], request.limit)
        sides = [Side.of(found, request.offset, share) for found, share in zip(walks, shares, strict=True)]
        fields = _fields(start, sides, exports)
    warn_of_limits(call, start.source)
    if any(found.out_of_time for found in walks):
        call.warn(
            "GRAPH_PARTIAL", f"Resolving stopped after {RESOLVE_SECONDS} s, so edges are missing and counts are low."
        )
    arguments = {"symbol": start.id, "relation": request.relation, "depth": request.depth}
    text = GraphText(call, start, sides, fields.get("exports"), arguments | {"minConfidence": request.min_confidence})
    text.recommend()
    if request.draw:
        lines = draw(request.draw, start.id, fields["edges"], fields["omittedEdgeCount"], files_in(call.root))
        fields["drawing"] = "\n".join(lines)
        return Reply(fields, lambda budget: text.drawing(request.draw or "", fields, budget))
    return Reply(fields, text.lines)


def _shares(sizes: list[int], limit: int) -> list[int]:
    """Each direction gets half of the limit, and what the other leaves."""
    first = min(sizes[0], max((limit + 1) // 2, limit - sum(sizes[1:])))
    return [first, *(min(size, limit - first) for size in sizes[1:])]


def _fields(start: Vertex, sides: list[Side], exports: list[tuple[str, Vertex]] | None) -> Fields:
    """An edge in a cycle is found in both directions, and counts once."""
    shown = {edge: fields for side in sides for edge, fields in side.shown.items()}
    fields: Fields = {
        "symbolId": start.id,
        "edges": list(shown.values()),
        "omittedEdgeCount": len({edge for side in sides for edge in side.walk.edges[side.offset :]} - shown.keys()),
        "weakerEdgeCount": len({edge for side in sides for edge in side.walk.weaker}),
        "unfollowedCount": sum(side.walk.unfollowed for side in sides),
    }
    if exports is not None:
        fields["exports"] = [{"name": name, "symbolId": vertex.id} for name, vertex in exports]
    return fields


TOOL = Tool(
    "call_graph",
    "Callers and callees",
    "Who calls a symbol and what it calls, with each call's line and how sure the edge is. Resolves imports, aliases "
    "and receiver types, unlike grep. Also a file's imports, importers and exports, and a type's bases and heirs.",
    CallGraph,
    handle,
)
