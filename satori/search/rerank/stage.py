"""Turns the first stage's ranking into the final one. Whatever goes wrong, the first is still the answer."""

import functools
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Any, Protocol

import msgspec
from msgspec import Struct, structs

from satori.core.faults import log_fault
from satori.extract.facts import NO_SYMBOL
from satori.graph.graph import Graph, graph_of
from satori.languages import load_language
from satori.launcher.state import log_path
from satori.search.query.parsing import Options, Query
from satori.search.ranking.ranking import Ranked, Ranking, rank
from satori.search.rerank.fusion import Fused, fuse, movable
from satori.search.rerank.packets import packet_of
from satori.search.rerank.reranker import RerankReport, ms_since
from satori.search.rerank.settings import RerankSettings
from satori.search.rerank.waiting import Deadline, RerankFailed
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot
from satori.store.vectors import QueryVector

log = logging.getLogger(__name__)

PACKETS_SECONDS = 2.0  # A candidate whose packet is not built by then keeps its place.
_MAX_ANSWERS = 256  # For one snapshot.

# Neither ranking nor resolving one call can be interrupted, so the call's own thread only waits for them.
_builders = ThreadPoolExecutor(4, "packets")


class Reranker(Protocol):
    def model(self, settings: RerankSettings) -> Any:
        """Return what decides its scores, in a form that MessagePack holds. Raises RerankFailed."""

    def score(
        self,
        model: Any,
        settings: RerankSettings,
        query: str,
        build: Callable[[], dict[int, str]],
        deadline: Deadline,
        report: RerankReport,
        /,
    ) -> dict[int, float]:
        """Score each packet that `build` gives."""


class RerankInput(Struct):
    snapshot: Snapshot
    root_name: str
    query: Query
    options: Options
    query_vector: QueryVector | None
    is_current: Callable[[int], bool]  # Whether a file is still as it was indexed.


class Reranked(Struct):
    ranking: Ranking
    report: RerankReport
    code: str = ""  # Of its warning.
    message: str = ""


class _Draft(Struct):
    """A builder thread fills this, and the call reads it as far as it has got."""

    ranking: Ranking
    packets: dict[int, str] = {}  # By place.
    wanted: bool = True


def rank_and_rerank(
    reranker: Reranker, settings: RerankSettings, search: RerankInput, abandoned: threading.Event
) -> Reranked:
    deadline = Deadline.after(settings.bounds.request_deadline_ms, abandoned)
    first = rank(search.snapshot, search.query, search.options, search.query_vector)
    deadline = deadline.within(settings.bounds.reranker_stage_deadline_ms)
    report = RerankReport(deadline.ms)
    try:
        outcome = _rerank(reranker, settings, search, first, deadline, report)
    except Exception as error:
        if not isinstance(error, RerankFailed):
            log_fault(log, error)
            error = RerankFailed("bug", f"it hit a bug ({type(error).__name__}). Report {log_path()}")
        report.outcome = error.outcome
        outcome = Reranked(first, report, "RERANKER_FAILED", str(error))
    report.elapsed_ms = ms_since(deadline.start)
    return outcome


def _rerank(
    reranker: Reranker,
    settings: RerankSettings,
    search: RerankInput,
    first: Ranking,
    deadline: Deadline,
    report: RerankReport,
) -> Reranked:
    query, options, query_vector = search.query, search.options, search.query_vector
    if is_exact(query, first):
        report.outcome = "exact"
        return Reranked(first, report)
    if len(first.results) + first.omitted < 2:
        report.outcome = "too_few"
        return Reranked(first, report)
    model = reranker.model(settings)
    answers = search.snapshot.derived(_answers)
    key = msgspec.msgpack.encode((model, settings.depth, query, options, query_vector and query_vector.model))
    if known := answers.get(key):
        report.outcome = "repeated"
        return Reranked(structs.replace(first, **structs.asdict(known)), report)
    draft = _Draft(first)
    build = functools.partial(_await_packets, search, settings.depth, draft, report, deadline)
    scores = reranker.score(model, settings, query.text, build, deadline, report)
    if not scores:
        report.outcome = "no_input"
        return Reranked(first, report, "RERANKER_SKIPPED_INPUT", "no candidate could be described to it. Ask again")
    fused = fuse(draft.ranking, scores, options.limit)
    ranking = structs.replace(first, **structs.asdict(fused))
    if lacking := report.candidates - len(scores):
        message = f"{lacking} of {report.candidates} candidates could not be described to it, and kept their places"
        return Reranked(ranking, report, "RERANKER_INPUT_DEGRADED", message)
    answers[key] = fused
    if len(answers) > _MAX_ANSWERS:
        answers.popitem(last=False)
    return Reranked(ranking, report)


def is_exact(query: Query, first: Ranking) -> bool:
    """Say whether the query is operators alone, has exact evidence, or is a name that is not there."""
    return not query.text or first.absent or (bool(first.results) and first.results[0].exact)


def _answers(_: Snapshot) -> OrderedDict[bytes, Fused]:
    return OrderedDict()


def _await_packets(
    search: RerankInput, depth: int, draft: _Draft, report: RerankReport, deadline: Deadline
) -> dict[int, str]:
    """Have a builder thread make the packets, and return those that are ready in time."""
    start = time.monotonic()
    building = _builders.submit(_build_packets, search, depth, draft, min(start + PACKETS_SECONDS, deadline.at))
    try:
        if deadline.wait(lambda seconds: wait([building], seconds).done, PACKETS_SECONDS):
            building.result()
        deadline.check()
        packets = dict(draft.packets)  # Before the ranking is read, which the builder sets first.
    finally:
        building.cancel()
        draft.wanted = False
        report.packets_ms = ms_since(start)
    report.candidates = len(movable(draft.ranking, depth))
    report.packets = len(packets)
    return packets


def _build_packets(search: RerankInput, depth: int, draft: _Draft, until: float) -> None:
    snapshot, options = search.snapshot, search.options
    # The first stage's own answer must not depend on the depth, so a deeper one is made apart.
    if options.limit < depth and draft.ranking.omitted:
        draft.ranking = rank(snapshot, search.query, structs.replace(options, limit=depth), search.query_vector)
    with ExitStack() as held:

        @functools.cache
        def graph_for(own: Snapshot, root_name: str) -> Graph:
            graph = held.enter_context(graph_of(own, root_name, load_language, wait=False))
            graph.deadline = until
            return graph

        for at in movable(draft.ranking, depth):
            result = draft.ranking.results[at]
            try:
                own, root_name, own_result = _in_own_repository(search, result)
                packet = search.is_current(result.file) and packet_of(graph_for(own, root_name), own, own_result)
            except Exception as error:  # One odd candidate must not cost the others their turn.
                log_fault(log, error)
                continue
            if not draft.wanted or time.monotonic() > until:  # A late packet may lack neighbours.
                return
            if packet:
                draft.packets[at] = packet


def _in_own_repository(search: RerankInput, result: Ranked) -> tuple[Snapshot, str, Ranked]:
    """Return a result's own snapshot, its root's name, and its rows there. So a packet is the same in any company."""
    stack = search.snapshot
    if not isinstance(stack, StackedSnapshot):
        return stack, search.root_name, result
    member = stack.member_of(result.file)
    own = structs.replace(result, file=result.file - member.files.start, chunk=result.chunk - member.chunks.start)
    if result.symbol != NO_SYMBOL:
        own.symbol -= member.symbols.start
    return member.snapshot, search.options.parts[stack.members.index(member)].name, own
