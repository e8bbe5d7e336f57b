import json
import time
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from satori.search.previews import needles_of
from satori.search.query import parse_query
from satori.search.ranking import Options
from satori.search.results import result_of
from satori.tools.asking import MAX_QUERY_CHARS, ask
from satori.tools.call import Call
from satori.tools.pages import MAX_RESULTS, page
from satori.tools.result_sets import ResultSet
from satori.tools.text import fitting
from satori.tools.tool import PathArgument, Reply, Request, Tool
from satori.tools.unsearched import is_whole, match_lines, outside_fields

_QUERY = (
    "Plain words, a name, a path or an error message. Optional filters: lang:python path:src/api -path:tests "
    'kind:class must:"exact text" exclude:TEXT'
)
_SCOPE = "runtime (default): code and config first. docs: only docs. mixed: no preference."


class Search(Request):
    query: Annotated[str, Meta(max_length=MAX_QUERY_CHARS, description=_QUERY)]
    path: Annotated[
        PathArgument, Meta(description="A repository, or a folder to search in. Default: working directory.")
    ] = "."
    scope: Annotated[Literal["runtime", "docs", "mixed"], Meta(description=_SCOPE)] = "runtime"
    group_by: Annotated[Literal["symbol", "file"], Meta(description="Default symbol.")] = "symbol"
    limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS, description="Results over all pages. Default 20.")] = 20
    disclosure_limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS, description="On the first page. Default 8.")] = 8
    include_result_index: Annotated[bool, Meta(description="Also list the ids of all pages.")] = False
    debug: Annotated[bool, Meta(description="Add scores and timings.")] = False


def handle(call: Call, request: Search) -> Reply:
    query = parse_query(request.query)
    call.locate(request.path)
    snapshot = call.snapshot(for_query=True)
    start = time.perf_counter()
    options = Options(request.scope, call.within, request.group_by == "file", request.limit)
    ranking, rerank, outside = ask(call, snapshot, query, options, request.format == "text")
    needles = needles_of(snapshot, query.terms, ranking.literals)
    results = [result_of(snapshot, ranked, needles, ranking.allowed.literals) for ranked in ranking.results]
    frozen = ResultSet(call.root, snapshot.number, results, needles, ranking.omitted, call.stale, is_whole(outside))
    first = page(call, frozen, call.session.result_sets.freeze(frozen), 0, request.disclosure_limit, call.stale)
    fields = first.fields | outside_fields(outside, request.limit)
    if request.include_result_index:
        fields["resultIndex"] = [{"rank": at, "symbolId": result.symbol_id} for at, result in enumerate(results, 1)]
    if request.debug:
        for result, values in zip(fields["results"], ranking.signals(), strict=False):
            result["signals"] = values
        timings = {"freshnessMs": call.freshness_ms, "searchMs": 1000 * (time.perf_counter() - start)}
        fields["debug"] = {"terms": query.terms, "dense": ranking.dense_method}
        fields["debug"] |= {name: round(ms, 2) for name, ms in timings.items()}
        if rerank:
            fields["debug"]["rerank"] = msgspec.to_builtins(rerank)

    def text(budget: int) -> list[str]:
        head = [f"In {call.within} of {call.root}:"] if call.within else []
        if request.debug:
            head.append(f"debug: {json.dumps(fields['debug'], ensure_ascii=False)}"[:1500])
        if request.include_result_index and results:
            ids = fitting((f"{at}. {result.symbol_id}" for at, result in enumerate(results, 1)), budget // 2)
            head += f"Index, {len(ids)} of {len(results)}:", *ids, ""
        unindexed = match_lines(call, outside, request.disclosure_limit, budget // 3)
        indexed = first.text(budget - sum(len(line) + 1 for line in head + unindexed))
        if unindexed and results:  # A reply's last line is its next step.
            return [*head, *unindexed, "In indexed files:", *indexed]
        return head + indexed + unindexed

    return Reply(fields, text, shown=first.shown)


TOOL = Tool(
    "search_codebase",
    "Search the code",
    "Find where something happens or is defined. Use it before grep or opening files: ask in plain words, or give a "
    "name, a path or an error message. Returns the owning functions and classes, best first, with signature, line "
    "range and matching lines. Always reflects the latest edits.",
    Search,
    handle,
)
