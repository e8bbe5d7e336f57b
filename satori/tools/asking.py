"""What every tool that takes a query does with it: the same ranking, with the same warnings."""

from satori.models.static import Embedder
from satori.models.supply import ModelSupply
from satori.search.query import Query
from satori.search.ranking import Options, Ranking
from satori.search.rerank.reranker import Account
from satori.source.admission import Admission
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot
from satori.tools.call import Call
from satori.tools.reranking import best_order

MAX_QUERY_CHARS = 20_000


def ask(call: Call, snapshot: Snapshot, query: Query, options: Options, brief: bool) -> tuple[Ranking, Account | None]:
    """With `brief`, a missing model is explained only once."""
    for paths in (query.paths, query.without_paths):
        paths[:] = [path.removeprefix(f"{call.root}/") for path in paths]
    embedder = usable_model(call, call.session.supply, snapshot, brief)
    ranking, account = best_order(call, snapshot, query, options, embedder, brief)
    _warn(call, query, ranking)
    return ranking, account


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
