import functools
import os
import time
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta

from satori.core.printable import printable
from satori.extract.facts import NO_SYMBOL
from satori.graph.graph import graph_of
from satori.languages import load_language
from satori.search.context.bundle import Bundle, bundle
from satori.search.context.items import Item, clipped, size_of
from satori.search.context.overview import overview, survey
from satori.search.query import parse_query
from satori.search.ranking import Options, Ranked, Ranking
from satori.store.snapshot import Snapshot
from satori.tools.asking import MAX_QUERY_CHARS, ask
from satori.tools.call import Call
from satori.tools.lost_edges import warn_of_losses
from satori.tools.pages import MAX_RESULTS
from satori.tools.text import count, warning_lines
from satori.tools.tool import Fields, PathArgument, Reply, Request, Tool
from satori.tools.unsearched import is_whole, warn_of_matches

CHARS_PER_TOKEN = 4
MIN_TOKENS, MAX_TOKENS = 50, 100_000
RESOLVE_SECONDS = 2  # Past this, a bundle goes without further neighbours.
SURVEY_SECONDS = 10

_TOKENS_PER_RESULT = 100  # How deep a ranking a budget can use.
_LEAST_RESULTS = 20
_OUTLINE_LINES = 200  # A longer class or file is better outlined than read.
_LAST_LINE_CHARS, _LAST_LINE_SHARE = 240, 0.15
_QUERY = "A question or a task in plain words, a name, or an error message; takes search's filters. Omit it for a map."


class Context(Request):
    query: Annotated[str, Meta(max_length=MAX_QUERY_CHARS, description=_QUERY)] = ""
    path: Annotated[
        PathArgument, Meta(description="A repository, or a folder to look in. Default: working directory.")
    ] = "."
    max_tokens: Annotated[
        int, Meta(ge=MIN_TOKENS, le=MAX_TOKENS, description="The reply's size, at 4 characters a token. Default 2000.")
    ] = 2000


def handle(call: Call, request: Context) -> Reply:
    size = request.max_tokens * CHARS_PER_TOKEN
    fields, lines = (_for_query if request.query.strip() else _map)(call, request, size)
    chars = size_of([*warning_lines(call.warnings, size), *lines])
    return Reply(fields | {"tokens": -(-chars // CHARS_PER_TOKEN)}, lambda _: lines, size)


def _for_query(call: Call, request: Context, size: int) -> tuple[Fields, list[str]]:
    query = parse_query(request.query)
    call.locate(request.path)
    snapshot = call.snapshot(for_query=True)
    limit = min(max(request.max_tokens // _TOKENS_PER_RESULT, _LEAST_RESULTS), MAX_RESULTS)
    ranking, _, outside = ask(call, snapshot, query, Options(within=call.within, limit=limit), request.format == "text")
    warn_of_matches(call, outside)
    room, kept = _room(call, size)
    with graph_of(snapshot, os.path.basename(call.root), load_language, wait=False) as graph:
        graph.deadline = time.monotonic() + RESOLVE_SECONDS
        found = bundle(graph, snapshot, query, ranking, room - kept, _currency(call, snapshot))
        if graph.losses.found:  # The warning takes its share of the budget.
            warn_of_losses(call, graph.losses.found)
            room, kept = _room(call, size)
            found = bundle(graph, snapshot, query, ranking, room - kept, _currency(call, snapshot))
    nothing = "No matches." if is_whole(outside) else "No matches in indexed files."
    last = _what_is_missing(call, snapshot, found, ranking) if ranking.results else [nothing]
    fields = {"items": found.items, "omittedCount": len(found.left_out) + ranking.omitted}
    return fields, _ending(found.lines, last, room)


def _what_is_missing(call: Call, snapshot: Snapshot, found: Bundle, ranking: Ranking) -> list[str]:
    """Ways to say it, the fullest first."""
    cut = [item for item in found.items if item.cut_from]
    left_out = len(found.left_out) + ranking.omitted
    parts = [f"the rest of {count(len(cut), 'excerpt')}"] if cut else []
    parts += [f"{'at least ' * bool(ranking.omitted)}{count(left_out, 'weaker result')}"] if left_out else []
    parts += [count(found.related_left_out, "related item")] if found.related_left_out else []
    if not parts:
        return []
    missing, more = f"Not shown: {', '.join(parts)}.", f"Raise {_budget_name(call)}"
    step = _rest_of(call, cut[0]) if cut else _read(call, snapshot, found.left_out[0]) if found.left_out else ""
    return [f"{missing} {more}, or {step}"] * bool(step) + [f"{missing} {more}.", f"Cut. {more}."]


def _rest_of(call: Call, item: Item) -> str:
    first, last = item.cut_from or (item.start_line, item.end_line)
    if item.members and last - first > _OUTLINE_LINES:
        return call.recommend("file_outline", file=item.file, startLine=first, endLine=last)
    if item.symbol_id == item.file:
        return call.recommend("read_file", file=item.file, startLine=first, endLine=last)
    return call.recommend("read_file", symbol=item.symbol_id)


def _read(call: Call, snapshot: Snapshot, ranked: Ranked) -> str:
    path = snapshot.path(ranked.file)
    if ranked.symbol != NO_SYMBOL:
        return call.recommend("read_file", symbol=f"{path}::{snapshot.symbol(ranked.symbol).qualified}")
    first, last = (snapshot.chunks.item(column, ranked.chunk) for column in ("start_line", "end_line"))
    return call.recommend("read_file", file=path, startLine=first, endLine=last)


def _map(call: Call, request: Context, size: int) -> tuple[Fields, list[str]]:
    call.locate(request.path)
    snapshot = call.snapshot()
    with graph_of(snapshot, os.path.basename(call.root), load_language, wait=False) as graph:
        graph.deadline = time.monotonic() + SURVEY_SECONDS
        surveyed = survey(graph, snapshot, call.within)
    if surveyed.out_of_time:
        call.warn("GRAPH_PARTIAL", f"Counting stopped after {SURVEY_SECONDS} s, so central symbols may be missing.")
    warn_of_losses(call, surveyed.losses)
    if not surveyed.files:
        call.warn("NO_FILES", "No indexed file is within this path. `manage_index` `status` shows what is.")
    room, kept = _room(call, size)
    title = f"Map of {call.within or os.path.basename(call.root)}: {count(surveyed.files, 'indexed file')}"
    title = clipped(printable(title), room // 2)
    found = overview(surveyed, room - kept - len(title) - 1, _currency(call, snapshot))
    parts = [count(number, noun) for noun, number in found.left_out.items() if number]
    more = f"Raise {_budget_name(call)}"
    last = [f"Not shown: {', '.join(parts)}. {more}, or map one folder with `path`.", f"Cut. {more}."] if parts else []
    fields = {"items": found.items, "folders": found.folders, "omittedCount": sum(found.left_out.values())}
    return fields, _ending([title, *found.lines], last, room)


def _room(call: Call, size: int) -> tuple[int, int]:
    """What the warnings leave, and how much of that is kept for the last line."""
    room = size - size_of(warning_lines(call.warnings, size))
    return room, min(_LAST_LINE_CHARS, max(int(room * _LAST_LINE_SHARE), len("Cut. Raise --max-tokens.\n")))


def _ending(lines: list[str], choices: list[str], room: int) -> list[str]:
    left = room - size_of(lines)
    return [*lines, *[line for line in map(printable, choices) if len(line) < left][:1]]


def _budget_name(call: Call) -> str:
    return "--max-tokens" if call.session.command_line else "maxTokens"


def _currency(call: Call, snapshot: Snapshot) -> Callable[[str], bool]:
    @functools.cache
    def is_current(path: str) -> bool:
        return (row := snapshot.live_row(path)) is not None and call.is_current(snapshot, row)

    return is_current if call.stale else lambda _: True


TOOL = Tool(
    "get_context",
    "Answer a question in one call",
    "The source that answers a question, within `maxTokens`: the best functions and classes with line numbers, their "
    "nearest callers, callees, tests and docs. Saves a search and several reads. With no `query`, a map of the "
    "repository or folder: purpose, entry points, folders, central symbols.",
    Context,
    handle,
)
