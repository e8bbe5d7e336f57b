import json
import time
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from satori.models.static import Embedder
from satori.models.supply import ModelSupply
from satori.search.previews import needles_of
from satori.search.query import Query, parse_query
from satori.search.ranking import Options, Ranking
from satori.search.results import result_of
from satori.source.admission import Admission
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot
from satori.tools.call import Call
from satori.tools.pages import MAX_RESULTS, page
from satori.tools.reranking import best_order
from satori.tools.result_sets import ResultSet
from satori.tools.text import fitting
from satori.tools.tool import PathArgument, Reply, Request, Tool

MAX_QUERY_CHARS = 20_000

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
    snapshot = call.snapshot()
    start = time.perf_counter()
    for paths in (query.paths, query.without_paths):
        paths[:] = [path.removeprefix(f"{call.root}/") for path in paths]
    embedder = usable_model(call, call.session.library.supply(call.session.runtime), snapshot, request.format == "text")
    options = Options(request.scope, call.within, request.group_by == "file", request.limit)
    ranking, rerank = best_order(call, snapshot, query, options, embedder, request.format == "text")
    _warn(call, query, ranking)
    needles = needles_of(snapshot, query.terms, ranking.literals)
    results = [result_of(snapshot, ranked, needles, ranking.allowed.literals) for ranked in ranking.results]
    frozen = ResultSet(call.root, snapshot.number, results, needles, ranking.omitted, call.stale)
    first = page(call, frozen, call.session.result_sets.freeze(frozen), 0, request.disclosure_limit, call.stale)
    fields = first.fields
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
        return head + first.text(budget - sum(len(line) + 1 for line in head))

    return Reply(fields, text)


def _warn(call: Call, query: Query, ranking: Ranking) -> None:
    for note in query.notes[:3]:
        call.warn("UNKNOWN_OPERATOR", note)
    if ranking.weakness:
        call.warn("WEAK_MATCH", ranking.weakness)
    if not ranking.allowed.files.any():
        if isinstance(skip := Admission(call.root).explain(call.within), Skip):
            why = f"{call.within} is not indexed: {skip.explain()}."
        elif query.paths:
            why = "No indexed file passes the filters. `path:` starts at the root; path:**/NAME matches at any depth."
        else:
            why = "No indexed file is within this path, scope and filters. `manage_index` `status` shows what is."
        call.warn("NO_FILES", why)


def usable_model(call: Call, supply: ModelSupply, snapshot: Snapshot, brief: bool = False) -> Embedder | None:
    """Warns of whatever vectors are missing, unless the user has turned them off."""
    embedder = supply.get()
    if embedder is None:
        if supply.runtime.provider != "none":
            problem, told = supply.problem(), call.session.told_of_model
            call.session.told_of_model = problem  # An agent need not read it in every reply.
            detail = "" if brief and problem == told else f": {problem}"
            call.warn("DENSE_UNAVAILABLE", f"Searching by words and names only{detail}.")
    elif any(segment.info.model != embedder.fingerprint for segment in snapshot.segments):
        done = snapshot.embedded(embedder.fingerprint)
        call.warn("DENSE_PARTIAL", f"{done} of {snapshot.chunk_count} chunks have vectors; the rest are being added.")
    return embedder


TOOL = Tool(
    "search_codebase",
    "Search the code",
    "Find where something happens or is defined. Use it before grep or opening files: ask in plain words, or give a "
    "name, a path or an error message. Returns the owning functions and classes, best first, with signature, line "
    "range and matching lines. Always reflects the latest edits.",
    Search,
    handle,
)
