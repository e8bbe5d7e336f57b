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
    if settings is None:
        return rank(snapshot, query, options, probe), None
    if problem := unconfirmed(call, session.settings.rerank_destinations):
        if session.settings.rerank_destinations != session.settings.destinations:  # Else the reply has said it.
            _warn(call, "RERANKER_FAILED", problem, may_be_brief=brief)
        return rank(snapshot, query, options, probe), None

    is_current = functools.partial(call.is_current, snapshot)
    question = Question(snapshot, os.path.basename(call.root), query, options, probe, is_current)
    reranker = session.voyage_reranker(settings.voyage) if settings.voyage else session.reranker
    outcome = rank_and_rerank(reranker, settings, question, call.abandoned)
    if outcome.code:
        is_lasting = outcome.account.outcome in ("no_model", "provider")
        _warn(call, outcome.code, outcome.message, may_be_brief=brief and is_lasting)
    return outcome.ranking, outcome.account


def _warn(call: Call, code: str, problem: str, may_be_brief: bool) -> None:
    """An agent need not read a lasting problem in every reply."""
    is_known = may_be_brief and problem == call.session.told_of_reranker
    call.session.told_of_reranker = problem
    state = "ran in part" if code == "RERANKER_INPUT_DEGRADED" else "was not used"
    call.warn(code, f"The results are complete, but the reranker {state}{'' if is_known else f': {problem}'}.")
