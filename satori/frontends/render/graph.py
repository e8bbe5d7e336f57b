"""Renders a call graph: the edges by file, and what was left out, with the call that lists it."""

from collections.abc import Iterator

from satori.api.edges import GraphEdge
from satori.api.graph_records import READ_KINDS, Export, GraphReply, Side
from satori.api.paths import PathsReply
from satori.core.wording import count, fitting, size_of
from satori.frontends.render.drawing import doubt_of, draw, drawing_within
from satori.frontends.render.outside import outside_lines
from satori.frontends.render.paths import paths_json, paths_text
from satori.frontends.render.roots import rooted, rooted_id
from satori.frontends.render.style import Json, Style

_CLOSING_CHARS = 900  # Kept free, for each direction, for the lines that say what is missing.
_EXPORTS_CHARS = 2000
_NAMES_SHOWN = 4

# By relation.
_INWARD_NOUNS = {"calls": "caller", "imports": "importer", "inherits": "heir"}
_OUTWARD_NOUNS = {"calls": "callee", "imports": "import", "inherits": "base"}
_UNSEEN = {
    "calls": "calls by reflection, from a framework, a template or configuration",
    "imports": "imports by a computed name, or from configuration",
    "inherits": "types made at run time",
}


def graph_json(reply: GraphReply | PathsReply, _style: Style) -> Json:
    if isinstance(reply, PathsReply):
        return paths_json(reply)
    fields: Json = {
        **rooted_id(reply.header, "symbolId", "symbolRoot", reply.symbol_id),
        "edges": rooted(reply.header, reply.edges),
        "omittedEdgeCount": reply.omitted_count,
        "weakerEdgeCount": reply.weaker_count,
        "unfollowedCount": sum(side.unfollowed_count for side in reply.sides),
    }
    if reply.unresolved_count:
        fields["unresolvedCount"] = reply.unresolved_count
    if reply.outside:
        fields["outside"] = rooted(reply.header, reply.outside)
    if reply.omitted_outside_count:
        fields["omittedOutsideCount"] = reply.omitted_outside_count
    if reply.exports is not None:
        fields["exports"] = rooted(reply.header, reply.exports)
    if reply.request.draw:
        lines = draw(reply.request.draw, reply.symbol_id, reply.edges, reply.omitted_count, reply.unresolved_count)
        fields["drawing"] = "\n".join(lines)
    return fields


def graph_text(reply: GraphReply | PathsReply, style: Style, budget: int) -> list[str]:
    if isinstance(reply, PathsReply):
        return paths_text(reply, style, budget)
    if reply.request.draw:
        room = None if style.is_shell else budget  # A person gets the whole drawing.
        return drawing_within(
            reply.request.draw, reply.symbol_id, reply.edges, reply.omitted_count, room, reply.unresolved_count
        )
    title = reply.symbol_id if reply.kind == "file" else f"{reply.symbol_id}  ({reply.line}: {reply.signature})"
    lines = [title, *_export_lines(reply.exports or [])]
    budget -= size_of(lines) + (_CLOSING_CHARS + 4 * len(reply.symbol_id)) * len(reply.sides)
    outside = outside_lines(reply.outside, reply.omitted_outside_count, style, budget // 4)
    budget -= size_of(outside)
    blocks = [list(_blocks(reply, side)) for side in reply.sides]
    for position, side in enumerate(reply.sides):
        fair_share = budget // (len(blocks) - position)
        left_by_the_rest = budget - sum(map(size_of, blocks[position + 1 :]))
        kept = fitting(blocks[position], max(fair_share, left_by_the_rest))
        budget -= size_of(kept)
        lines += [_title(reply, side), *kept, *([] if side.is_inward else outside)]
        lines += _what_is_missing(reply, side, len(kept), style)
    return lines


def _title(reply: GraphReply, side: Side) -> str:
    noun = (_INWARD_NOUNS if side.is_inward else _OUTWARD_NOUNS)[reply.request.relation]
    if side.unresolved_count and not side.edges:
        return f"No {noun}s for this page have been resolved yet."
    if not side.edge_count:
        return _none_found(reply, side, noun)
    is_all_possible = side.possible_count == side.symbol_count
    title = count(side.symbol_count, f"possible {noun}" if is_all_possible else noun)
    if side.unresolved_count:
        title = f"At least {title}"
    elif side.test_count:
        title += f" ({side.test_count:,} in tests)"
    if side.place_count > side.symbol_count and not side.unresolved_count:
        title += f", at {count(side.place_count, 'place')}"
    if side.possible_count and not is_all_possible and not side.unresolved_count:
        title += f"; {side.possible_count:,} only possible"
    if offset := reply.request.offset:
        title += f"; after the first {offset:,}" if side.edges else f"; there are no edges past {offset:,}"
    return f"{title}:"


def _none_found(reply: GraphReply, side: Side, noun: str) -> str:
    relation = reply.request.relation
    if side.weaker:
        return f"No {noun} is as sure as `{reply.request.min_confidence or 'likely'}`."
    where = "these repositories" if reply.place.repos else "this repository"
    if not side.is_inward:
        return f"No {noun}s found in {where}."
    if relation == "calls" and reply.kind == "route":
        return f"No requests found in {where}. One whose path is computed, or that is made elsewhere, cannot be seen."
    if relation == "calls" and reply.kind == "test":
        return "No callers: a test runner calls it."
    if relation == "calls" and reply.kind in READ_KINDS:
        return "No callers found, which is no proof that it is unused."
    unseen = f"{_UNSEEN[relation]}, and code outside {where}, cannot be seen"
    return f"No {noun}s found. That is no proof that there are none: {unseen}."


def _blocks(reply: GraphReply, side: Side) -> Iterator[str]:
    """Yield one for each edge. It starts with the headings that differ from those of the edge before."""
    is_by_file = side.is_inward or reply.request.relation != "calls"
    last_depth = 1
    last_heading = ""
    last_place = None
    for edge in side.edges:
        lines = []
        heading = edge.file if is_by_file else edge.tail
        if edge.depth != last_depth:
            lines.append(f"{edge.depth} steps away:")
        if (heading != last_heading or lines) and (side.is_inward or heading != reply.symbol_id):
            lines.append(heading)
        place = edge.file, edge.line
        lines.append(_inward_line(reply, edge) if side.is_inward else _outward_line(edge, place == last_place))
        yield "\n".join(lines)
        last_depth, last_heading, last_place = edge.depth, heading, place


def _inward_line(reply: GraphReply, edge: GraphEdge) -> str:
    caller = f"  {edge.line} {edge.route or edge.tail.qualified}".rstrip()
    callee = "" if edge.head == reply.symbol_id else f" -> {edge.head.qualified or edge.head.file}"
    return f"{caller}{callee}{doubt_of(edge, 'through a base')}  | {edge.text}"


def _outward_line(edge: GraphEdge, is_on_the_same_line: bool) -> str:
    is_renamed = edge.kind == "request" and edge.name != edge.head.qualified  # Its id lacks other files' prefixes.
    served_at = f", at {edge.name}" if is_renamed else ""
    line = f"  {edge.line} -> {edge.head}{served_at}{doubt_of(edge, 'override')}"
    return line if is_on_the_same_line else f"{line}  | {edge.text}"


def _what_is_missing(reply: GraphReply, side: Side, shown: int, style: Style) -> Iterator[str]:
    at_least = "At least " if side.unresolved_count else ""
    if side.weaker and (call := reply.call_for_weaker(side)):
        weaker = side.weaker
        what = f"{count(weaker.place_count, 'more place')} with less sure edges"
        are_named_calls = reply.request.relation == "calls" and not any(" /" in name for name in weaker.names)
        if weaker.are_all_possible and are_named_calls:
            names = ", ".join(f"`{name[:40]}(`" for name in weaker.names[:_NAMES_SHOWN])
            if len(weaker.names) > _NAMES_SHOWN:
                names += ", …"
            what = f"{count(weaker.place_count, 'more call')} of {names} on unknown receivers, matched by name alone"
        yield f"{at_least}{what}: {style.spell(call)}"
    if side.unfollowed_count:
        further = reply.call_for_further(side)
        remedy = f"To go further: {style.spell(further)}" if further else "Ask about one of them."
        yield f"{at_least}{count(side.unfollowed_count, 'symbol')} not followed further. {remedy}"
    if call := reply.call_for_requests(side):
        yield f"For any HTTP requests to its route: {style.spell(call)}"
    if call := reply.call_for_references(side):
        yield f"For every place that names it: {style.spell(call)}"
    if call := reply.call_for_more(side, shown):
        more = [count(left, "more edge")] if (left := reply.count_after(side, shown)) else []
        if side.unresolved_count:
            more.append(f"{count(side.unresolved_count, 'reference')} not resolved yet")
        yield f"{', and '.join(more)}: {style.spell(call)}"


def _export_lines(exports: list[Export]) -> list[str]:
    if not exports:
        return []
    names = fitting((f"{export.name}," for export in exports), _EXPORTS_CHARS)
    line = f"{count(len(exports), 'export')}: {' '.join(names).rstrip(',')}"
    if len(names) < len(exports):
        line += f", and {len(exports) - len(names):,} more (all are in JSON)"
    return [line]
