"""A query's ranking as the tools use it: the first stage's, reranked if the session asks for that."""

import functools
import os

from satori.search.query import Query
from satori.search.ranking import Options, Ranking, rank
from satori.search.rerank.reranker import Account
from satori.search.rerank.stage import Question, rank_and_rerank
from satori.store.snapshot import Snapshot
from satori.store.vectors import Probe
from satori.tools.call import Call
from satori.tools.consent import unconfirmed


def best_order(
    call: Call, snapshot: Snapshot, query: Query, options: Options, probe: Probe | None, brief: bool = False
) -> tuple[Ranking, Account | None]:
    """Warns of whatever kept the reranker from its work. With `brief`, a missing model is explained only once."""
    session, settings = call.session, call.session.reranking
    if settings is None or (settings.voyage and unconfirmed(call)):
        return rank(snapshot, query, options, probe), None

    is_current = functools.partial(call.is_current, snapshot)
    question = Question(snapshot, os.path.basename(call.root), query, options, probe, is_current)
    reranker = session.voyage_reranker(settings.voyage) if settings.voyage else session.reranker
    outcome = rank_and_rerank(reranker, settings, question, call.abandoned)
    if outcome.code:
        detail = f": {outcome.message}"
        if outcome.account.outcome in ("no_model", "provider"):
            detail = "" if brief and outcome.message == session.told_of_reranker else detail
            session.told_of_reranker = outcome.message
        state = "ran in part" if outcome.code == "RERANKER_INPUT_DEGRADED" else "was not used"
        call.warn(outcome.code, f"The results are complete, but the reranker {state}{detail}.")
    return outcome.ranking, outcome.account
