"""Renders the paths between two symbols, or how far the search went without finding one."""

from satori.api.edges import GraphEdge
from satori.api.paths import PathsReply
from satori.core.wording import count, fitting, size_of
from satori.frontends.render.drawing import doubt_of, draw, drawing_within
from satori.frontends.render.roots import rooted, rooted_id
from satori.frontends.render.style import LAST_LINE_CHARS, Json, Style

_UNSEEN = {
    "calls": " Calls by reflection, by a framework or through a parameter cannot be seen.",
    "imports": " Imports by a computed name cannot be seen.",
    "inherits": "",
}


def paths_json(reply: PathsReply) -> Json:
    fields: Json = {
        **rooted_id(reply.header, "symbolId", "symbolRoot", reply.symbol_id),
        **rooted_id(reply.header, "toSymbolId", "toSymbolRoot", reply.target_id),
        "paths": [rooted(reply.header, path) for path in reply.paths],
        "hasMorePaths": reply.has_more,
        "searched": reply.searched,
        "edges": rooted(reply.header, reply.edges),
    }
    if reply.draw:
        fields["drawing"] = "\n".join(draw(reply.draw, reply.symbol_id, reply.edges, 0))
    return fields


def paths_text(reply: PathsReply, style: Style, budget: int) -> list[str]:
    if not reply.paths:
        return _no_path(reply, style)
    if reply.draw:
        return drawing_within(reply.draw, reply.symbol_id, reply.edges, 0, None if style.is_shell else budget)
    title = f"{count(len(reply.paths), 'path')} from {reply.symbol_id} to {reply.target_id}"
    lines = [f"{title}, the shortest first:" if len(reply.paths) > 1 else f"{title}:"]
    seen: set[tuple[str, int]] = set()
    blocks = [_path_lines(path, seen) for path in reply.paths]
    room = budget - size_of(lines) - LAST_LINE_CHARS
    kept = fitting(map("\n".join, blocks), room)
    if len(kept) < len(blocks):
        return [*lines, *(kept or fitting(blocks[0], room)), f"Cut. All are in JSON, with {style.argument('format')}."]
    more = [f"There are more, none shorter. Raise {style.argument('limit')}."] if reply.has_more else []
    return lines + kept + more


def _path_lines(path: list[GraphEdge], seen: set[tuple[str, int]]) -> list[str]:
    """Show each step as a line of the symbol before it. Paths share much, so a line's text is given only once."""
    lines = [f"{count(len(path), 'step')}: {path[0].tail}"]
    for edge in path:
        text = "" if (edge.file, edge.line) in seen else f"  | {edge.text}"
        seen.add((edge.file, edge.line))
        lines.append(f"  {edge.line} -> {edge.head}{doubt_of(edge, 'override')}{text}")
    return lines


def _no_path(reply: PathsReply, style: Style) -> list[str]:
    searched = reply.searched
    edges = "any edges" if reply.least == "possible" else f"edges that are at least {reply.least}"
    extent = (
        f"{count(searched.symbol_count, 'symbol')}, {count(searched.steps_from_symbol, 'step')} from the start "
        f"and {searched.steps_from_target:,} back from the end"
    )
    outcome = "until nothing was left to follow" if searched.complete else "until time ran out"
    lines = [
        f"No path of `{reply.relation}` found from {reply.symbol_id} to {reply.target_id}, with {edges}.",
        f"Looked at {extent}, {outcome}.{_UNSEEN[reply.relation]}",
    ]
    for offer in reply.offers:
        lines.append(f"There is one of {count(offer.step_count, 'step')} {offer.difference}: {style.spell(offer.call)}")
    return lines
