"""Describes a request for a symbol's edges, its reply, and the calls that lead on from that reply."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from satori.api.edges import GraphEdge
from satori.api.lead_records import OutsideCallee
from satori.api.replies import Record, Reply
from satori.api.repos import ReposArgument
from satori.api.requests import MAX_LINE, MAX_PATH_CHARS, PackageArgument, PathArgument, Request
from satori.core.errors import NextCall
from satori.core.ids import SymbolId
from satori.graph.edges import Confidence

MAX_DEPTH = 5
MAX_EDGES = 5000
DEFAULT_LIMIT = 50
MAX_OUTSIDE = 500
READ_KINDS = ("constant", "field", "type", "interface")  # These are mostly used without being called.

_SYMBOL = "An id, Class.method, a name, FILE:LINE or a file."
_DIRECTION = "callers: who calls, imports or inherits from it. callees: the reverse. Default both."
_CONFIDENCE = "Default likely. possible adds matches by name alone."


class GraphRequest(Request):
    symbol: Annotated[str, Meta(min_length=1, max_length=MAX_PATH_CHARS, description=_SYMBOL)]
    to: Annotated[str, Meta(max_length=MAX_PATH_CHARS, description="A symbol: gives the paths to it.")] = ""
    direction: Annotated[Literal["callers", "callees", "both"], Meta(description=_DIRECTION)] = "both"
    relation: Annotated[Literal["calls", "imports", "inherits"], Meta(description="Default calls.")] = "calls"
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many steps to follow.")] = 1
    limit: Annotated[int, Meta(ge=1, le=MAX_EDGES, description="Edges.")] = DEFAULT_LIMIT
    offset: Annotated[int, Meta(ge=0, le=MAX_LINE, description="Edges to skip, for a later page.")] = 0
    min_confidence: Annotated[Literal["exact", "likely", "possible"], Meta(description=_CONFIDENCE)] | None = None
    draw: Annotated[Literal["mermaid", "dot"], Meta(description="Reply with a diagram.")] | None = None
    path: PathArgument = "."
    repos: ReposArgument = ()
    package: PackageArgument = ""

    @property
    def least(self) -> Confidence | None:
        return Confidence[self.min_confidence.upper()] if self.min_confidence else None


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
    possible_count: int  # Of the symbols, those that have no surer edge.
    place_count: int
    unfollowed_count: int
    unresolved_count: int  # References that are left for later pages. With any, the counts above are lower bounds.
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
    outside: Sequence[OutsideCallee] = ()  # What the symbol itself calls outside the repository, on the first page.
    omitted_outside_count: int = 0

    @property
    def unresolved_count(self) -> int:
        return sum(side.unresolved_count for side in self.sides)

    def count_after(self, side: Side, shown: int) -> int:
        """Count the side's edges that come after that many of this page."""
        return max(0, side.edge_count - self.request.offset - shown)

    def call_for_more(self, side: Side, shown: int) -> NextCall | None:
        left = self.count_after(side, shown)
        offset = self.request.offset + shown
        if side.unresolved_count:
            return self._call(side, self.request.limit, offset=offset)
        if left and side.unfollowed_count:
            # With more room the walk would go on, and put its last level in a new order.
            return self._call(side, left, offset=offset, limit=left)
        return self._call(side, left, offset=offset) if left else None

    def call_for_further(self, side: Side) -> NextCall | None:
        """Give the walk the most room, unless it had that."""
        return self._call(side, MAX_EDGES) if self.request.limit < MAX_EDGES else None

    def call_for_weaker(self, side: Side) -> NextCall | None:
        if side.weaker is None:
            return None
        return self._call(side, side.edge_count + side.weaker.edge_count, minConfidence=side.weaker.least)

    def call_for_requests(self, side: Side) -> NextCall | None:
        """Lead on to a handler's clients, which are behind its route. Looking for them here would slow each reply."""
        is_handler = side.is_inward and self.kind != "file" and any(edge.kind == "route" for edge in side.edges)
        is_wanted = is_handler and self.request.depth == 1 and self.request.relation == "calls"
        return self._call(side, side.edge_count, depth=2) if is_wanted else None

    def call_for_references(self, side: Side) -> NextCall | None:
        """Lead on to the other uses of a symbol that has no callers, or whose callers are the least of its uses."""
        if not side.is_inward or self.request.relation != "calls" or self.kind in ("file", "section", "route", "test"):
            return None
        is_wanted = self.kind in READ_KINDS or not (side.edge_count or side.weaker or side.unresolved_count)
        return self.place.call("find_references", symbol=self.symbol_id) if is_wanted else None

    def _call(self, side: Side, expected_edges: int, **changes: object) -> NextCall:
        request = self.request
        args: dict[str, object] = {"symbol": self.symbol_id}
        if request.relation != "calls":
            args["relation"] = request.relation
        if request.depth != 1:
            args["depth"] = request.depth
        if request.min_confidence:
            args["minConfidence"] = request.min_confidence
        args["direction"] = "callers" if side.is_inward else "callees"
        args |= changes
        if expected_edges > DEFAULT_LIMIT:
            args["limit"] = min(expected_edges, MAX_EDGES)
        return self.place.call("call_graph", **args)
