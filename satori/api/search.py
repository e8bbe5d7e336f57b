"""Searches one repository or several."""

import functools
import time
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from satori.api.actor import Actor, Permission
from satori.api.commits import HistoryReply
from satori.api.line_replies import DEFAULT_LINES, MAX_LINES, LinePage, LinesReply
from satori.api.mentions import mention_notes
from satori.api.pages import MAX_RESULTS, Page, page_of, shown_on
from satori.api.ranker import Ranker
from satori.api.replies import Header, Place, Record, Reply
from satori.api.repos import ReposArgument, locate_with
from satori.api.requests import MAX_QUERY_CHARS, PackageArgument, PathArgument, Request
from satori.api.result_sets import ResultSet
from satori.api.routes import full_results
from satori.api.unindexed import is_whole
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Invalid, NextCall
from satori.core.ids import SymbolId
from satori.search.exact.frames import installed_frames
from satori.search.previews import Highlight, highlights_of
from satori.search.query.literals import LiteralFilter
from satori.search.query.parsing import Options, Query, parse_query
from satori.search.ranking.ranking import Ranked
from satori.search.rerank.reranker import RerankReport
from satori.search.results import Result, has_routes, results_of, source_of
from satori.search.unindexed import Unindexed
from satori.store.segment import ReferencesPending
from satori.store.snapshot import Snapshot

if TYPE_CHECKING:
    from satori.api.lead_records import PackageFrames

DEFAULT_RESULTS = 20

_QUERY = (
    "Plain words, a name, a path or an error message. Optional filters: lang:python path:src/api -path:tests "
    'kind:class must:"exact text" regex:"a|b" exclude:TEXT'
)
_PATH = "A repository, or a folder to search in. Default: working directory."
_SCOPE = "runtime (default): code and config first. docs: only docs. mixed: no preference. history: commits."


class SearchRequest(Request):
    query: Annotated[str, Meta(max_length=MAX_QUERY_CHARS, description=_QUERY)]
    path: Annotated[PathArgument, Meta(description=_PATH)] = "."
    scope: Annotated[Literal["runtime", "docs", "mixed", "history"], Meta(description=_SCOPE)] = "runtime"
    group_by: Annotated[Literal["symbol", "file", "line"], Meta(description="Default symbol. line: as grep.")] = (
        "symbol"
    )
    limit: Annotated[int, Meta(ge=1, le=MAX_LINES, description="Default 20, at most 200. Lines: 200.")] = 0
    offset: Annotated[int, Meta(ge=0, description="Lines to skip.")] = 0
    disclosure_limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS, description="On the first page. Default 8.")] = 8
    include_result_index: Annotated[bool, Meta(description="Also list the ids of all pages.")] = False
    debug: Annotated[bool, Meta(description="Add scores and timings.")] = False
    repos: ReposArgument = ()
    package: PackageArgument = ""

    def __post_init__(self) -> None:
        self.limit = self.limit or (DEFAULT_LINES if self.lists_lines else DEFAULT_RESULTS)

    @property
    def lists_lines(self) -> bool:
        return self.group_by == "line" and self.scope != "history"


class Debug(Record):
    terms: list[str]
    dense: str
    freshness_ms: float
    search_ms: float
    rerank: RerankReport | None = None


class SearchReply(Reply):
    request: SearchRequest
    page: Page
    all_ids: list[SymbolId]  # Of all pages, if the request asks for them.
    outside: Unindexed | None
    debug: Debug | None
    frames: "PackageFrames | None"


def search_codebase(
    workspace: Workspace, actor: Actor, request: SearchRequest
) -> SearchReply | HistoryReply | LinesReply:
    actor.require(Permission.READ)
    _check_paging(request)
    query = parse_query(request.query, request.lists_lines)
    header = locate_with(actor, request.path, request.repos, package=request.package)
    with header:
        if request.scope == "history":
            if header.place and header.place.installed:
                raise Invalid('An installed package has no commits. Drop `scope` "history", or `package`.')
            from satori.api.history import search_history

            return search_history(workspace, actor, header, request, query)
        if request.lists_lines:
            return _lines(workspace, actor, request, query, header)
        warnings = list(header.warnings)
        try:  # A reranker reads each candidate's callers.
            return _ranked(workspace, actor, request, query, header, for_search=actor.settings.reranking is None)
        except ReferencesPending:
            if not request.repos:
                raise
        # This view waits for the references, and leaves out a repository that is slow to read them.
        header.warnings, header.generations = warnings, {}
        return _ranked(workspace, actor, request, query, header, for_search=False)


def _ranked(
    workspace: Workspace, actor: Actor, request: SearchRequest, query: Query, header: Header, for_search: bool
) -> SearchReply:
    place = header.place
    assert place
    asked_at = time.perf_counter()
    repo = workspace.view(actor, header, with_vectors=True, for_search=for_search)

    start = time.perf_counter()
    options = Options(request.scope, by_file=request.group_by == "file", limit=request.limit, explains=request.debug)
    found = Ranker(workspace, actor, place, header, request.is_for_reading).find(repo, query, options)
    ranking = found.ranking
    snapshot = repo.snapshot
    highlights = highlights_of(ranking)
    literals = ranking.allowed.literals
    now, later = _by_urgency(snapshot, request, ranking.results)
    named = full_results(repo, header, query, results_of(snapshot, highlights, literals, now))
    results, omitted = named[: request.limit], ranking.omitted + len(named[request.limit :])
    guessed_encodings = repo.guessed_encodings(result.file for result in results[: request.disclosure_limit])

    is_all = is_whole(found.outside) and not header.lacking_repositories
    frozen = ResultSet(
        place.root, header.generation, _addressed(repo, results), highlights, omitted, repo.is_stale, is_all
    )
    frozen.wider_call = _wider_call(request, place) if omitted else None
    frozen.repos, frozen.generations, frozen.package = place.repos, dict(header.generations), place.package
    frozen.warnings = header.lacking_repositories
    handle = workspace.result_sets.freeze(frozen, functools.partial(_later_results, repo, highlights, literals, later))
    total = len(results) + len(later)
    page = page_of(header, frozen, handle, 0, request.disclosure_limit, total, check_files=repo.is_stale)
    lists_places = options.by_file or literals is not None
    if page.hits and not page.hits[0].is_stale and not lists_places:
        page.hits[0].source = source_of(snapshot, ranking.results[0])
    header.next_call = found.pattern_call or header.next_call
    debug = None
    if request.debug:
        for hit, signals in zip(page.hits, ranking.signals(), strict=False):
            hit.signals = signals
        search_ms = 1000 * (time.perf_counter() - start)
        debug = Debug(
            list(ranking.frequencies) or query.terms,
            ranking.dense_method,
            round(1000 * (start - asked_at), 2),
            round(search_ms, 2),
            found.rerank,
        )

    header.warn_of_guesses(guessed_encodings)
    mention_notes(workspace, actor, request, header, shown_on(page), repo)
    all_ids = [result.symbol_id for result in results] if request.include_result_index else []
    return SearchReply(header, request, page, all_ids, found.outside, debug, package_frames(actor, repo, query))


def package_frames(actor: Actor, repo: RepoView, query: Query) -> "PackageFrames | None":
    """Lead on from a traceback to the packages that it passes through. Any other query imports nothing for that."""
    frames = installed_frames(repo.snapshot, query.text)
    if not frames:
        return None
    from satori.api.package_frames import frames_in_packages

    found = frames_in_packages(actor, [part.place for part in repo.repositories], frames)
    return found if found.frames else None


def _addressed(repo: RepoView, results: list[Result]) -> list[Result]:
    """Spell the results' files as the reply does."""
    if repo.parts:
        for result in results:
            result.file = repo.address(result.file)
    return results


def _later_results(
    repo: RepoView, highlights: list[Highlight], literals: LiteralFilter | None, ranked: list[Ranked]
) -> list[Result]:
    return _addressed(repo, results_of(repo.snapshot, highlights, literals, ranked))


def _by_urgency(snapshot: Snapshot, request: SearchRequest, ranked: list[Ranked]) -> tuple[list[Ranked], list[Ranked]]:
    """Part the results that the reply needs from those that can be made after it. A route may count as several."""
    if request.include_result_index or has_routes(snapshot, ranked):
        return ranked, []
    return ranked[: request.disclosure_limit], ranked[request.disclosure_limit :]


def _wider_call(request: SearchRequest, place: Place) -> NextCall | None:
    if request.limit == MAX_RESULTS:
        return None
    args: dict[str, object] = {"query": request.query}
    if request.scope != "runtime":
        args["scope"] = request.scope
    if request.group_by != "symbol":
        args["groupBy"] = request.group_by
    if place.within:
        args["path"] = f"{place.root}/{place.within}"
    return place.call("search_codebase", **args, limit=MAX_RESULTS, disclosureLimit=MAX_RESULTS)


def _check_paging(request: SearchRequest) -> None:
    if request.lists_lines:
        return
    if request.limit > MAX_RESULTS:
        raise Invalid(
            f"`limit` cannot be {request.limit}. Give a whole number from 1 to {MAX_RESULTS}, "
            f'or to {MAX_LINES} with `groupBy` "line".'
        )
    if request.offset:
        remedy = "For more commits, raise `limit`" if request.scope == "history" else "For more, use continue_search"
        raise Invalid(f'`offset` is for `groupBy` "line". {remedy}.')


def _lines(workspace: Workspace, actor: Actor, request: SearchRequest, query: Query, header: Header) -> LinesReply:
    from satori.api.lines import line_test, search_lines

    assert header.place
    page = LinePage(request.query, request.scope, request.offset, request.limit)
    test = line_test(query, page, header.place)
    repo = workspace.view(actor, header, for_search=True)
    reply = search_lines(repo, query, test, page, header)
    mention_notes(workspace, actor, request, header, reply.shown, repo)
    return reply
