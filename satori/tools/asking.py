"""What every tool that takes a query does with it: the same ranking, with the same warnings."""

from satori.models.files import ModelError
from satori.models.loader import Model
from satori.search.dense import probe_for
from satori.search.query import Query
from satori.search.ranking import Options, Ranking
from satori.search.rerank.reranker import Account
from satori.search.unindexed import Unindexed
from satori.source.admission import Admission
from satori.source.reasons import Skip
from satori.source.secrets import MASK, mask_secrets
from satori.store.snapshot import Snapshot
from satori.store.vectors import Probe
from satori.tools.call import Call
from satori.tools.consent import unconfirmed
from satori.tools.reranking import best_order
from satori.tools.unsearched import look_outside

MAX_QUERY_CHARS = 20_000


def ask(
    call: Call, snapshot: Snapshot, query: Query, options: Options, brief: bool
) -> tuple[Ranking, Account | None, Unindexed | None]:
    """With `brief`, a missing model is explained only once.

    An answer that claims to be complete, or that something is absent, also accounts for what is not indexed.
    """
    for paths in (query.paths, query.without_paths):
        paths[:] = [path.removeprefix(f"{call.root}/") for path in paths]
    ranking, account = best_order(call, snapshot, query, options, query_probe(call, snapshot, query, brief), brief)
    _warn(call, query, ranking)
    claims_all = query.must or ranking.absent or not ranking.results
    outside = look_outside(call, snapshot, query, options) if claims_all else None
    if not ranking.allowed.files.any() and not (outside and outside.files_read):
        _warn_of_no_files(call, query, outside)
    return ranking, account, outside


def _warn(call: Call, query: Query, ranking: Ranking) -> None:
    for note in query.notes[:3]:
        call.warn("UNKNOWN_OPERATOR", note)
    if any(mask_secrets(literal) != literal for literal in query.must):
        call.warn("NOT_SEARCHED", f"Keys and tokens are masked, so none is found. For their places: must:{MASK}")
    if ranking.weakness:
        call.warn("WEAK_MATCH", ranking.weakness)


def _warn_of_no_files(call: Call, query: Query, outside: Unindexed | None) -> None:
    if isinstance(skip := Admission(call.root).explain(call.within), Skip):
        why = f"{call.within} is not indexed: {skip.explain()}."
    elif query.paths and outside and (outside.unread or outside.withheld):
        why = "No indexed file passes the filters."
    elif query.paths:
        why = "No indexed file passes the filters. `path:` starts at the root; path:**/NAME matches at any depth."
    else:
        why = "No indexed file is within this path, scope and filters. `manage_index` `status` shows what is."
    call.warn("NO_FILES", why)


def usable_model(call: Call, snapshot: Snapshot, brief: bool = False) -> Model | None:
    """Warns of whatever vectors are missing, unless the user has turned them off."""
    loader = call.session.loader
    if loader.vector_config.provider == "none":
        return None
    if (problem := unconfirmed(call, call.session.settings.destinations)) or (model := loader.get()) is None:
        _warn_of_no_model(call, problem or loader.problem(), brief)
        return None
    if any(segment.info.model != model.fingerprint for segment in snapshot.segments):
        done, problem = snapshot.embedded(model.fingerprint), call.repository().provision.trouble.problem
        if problem and not done:
            _warn_of_no_model(call, problem, brief)
        elif done < snapshot.chunk_count:
            rest = f"the rest are found by words and names, since {problem}" if problem else "the rest are being added"
            call.warn("DENSE_PARTIAL", f"{done} of {snapshot.chunk_count} chunks have vectors; {rest}.")
    return model


def query_probe(call: Call, snapshot: Snapshot, query: Query, brief: bool) -> Probe | None:
    model = usable_model(call, snapshot, brief)
    if model and any(segment.info.model == model.fingerprint for segment in snapshot.segments):
        try:
            return probe_for(model, query)
        except ModelError as error:
            call.warnings[:] = [warning for warning in call.warnings if not warning["code"].startswith("DENSE_")]
            _warn_of_no_model(call, str(error), brief)
    return None


def _warn_of_no_model(call: Call, problem: str, brief: bool) -> None:
    told, call.session.told_of_model = call.session.told_of_model, problem  # An agent need not read it in every reply.
    detail = "" if brief and problem == told else f": {problem}"
    call.warn("DENSE_UNAVAILABLE", f"Searching by words and names only{detail}.")
