"""Searches one repository or several, and gives further pages of the same results."""

import functools
import time
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from satori.api.access import require_reach
from satori.api.actor import Actor, Permission
from satori.api.commits import HistoryReply
from satori.api.line_replies import DEFAULT_LINES, MAX_LINES, LinePage, LinesReply
from satori.api.mentions import Shown, mention_notes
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
from satori.core.ids import Lines, Locator, RepoId, SymbolId
from satori.search.exact.frames import installed_frames
from satori.search.previews import Highlight, highlights_of
from satori.search.query.literals import LiteralFilter
from satori.search.query.parsing import Options, Query, parse_query
from satori.search.ranking.ranking import Ranked
from satori.search.rerank.reranker import RerankReport
from satori.search.results import Result, has_routes, results_of, source_of
from satori.search.unindexed import Unindexed
from satori.source.reading import is_unchanged
from satori.store.segment import ReferencesPending
from satori.store.snapshot import Snapshot

if TYPE_CHECKING:
    from satori.api.lead_records import PackageFrames

DEFAULT_RESULTS = 20
MAX_RESULTS = 200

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


class ContinueRequest(Request):
    handle: Annotated[str, Meta(max_length=100, description="From the search's reply.")]
    offset: Annotated[int, Meta(ge=0, description="The first result to show, from 0.")]
    limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS, description="Default 8.")] = 8
    path: Annotated[PathArgument, Meta(description="Not needed: the handle knows its repository.")] = "."


class Hit(Struct):
    file: str
    locator: Locator
    symbol_id: SymbolId
    name: str
    kind: str
    language: str
    score: float
    preview: str
    is_stale: bool  # Its file has changed since it was indexed.
    signals: dict[str, float] | None = None
    source: str = ""  # All its lines, if it is clearly the answer.


class Page(Reply):
    handle: str
    hits: list[Hit]
    offset: int
    total: int  # Of all pages.
    omitted: int  # Results past the search's limit.
    is_whole: bool  # Nothing outside the index matched, or went unsearched.
    wider_call: NextCall | None  # The same search with a higher limit, if that would find more.

    @property
    def end(self) -> int:
        return self.offset + len(self.hits)

    def call_from(self, offset: int) -> NextCall:
        return NextCall("continue_search", {"handle": self.handle, "offset": offset})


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
    page = _page(header, frozen, handle, 0, request.disclosure_limit, total, check_files=repo.is_stale)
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
    mention_notes(workspace, actor, request, header, _shown(page), repo)
    all_ids = [result.symbol_id for result in results] if request.include_result_index else []
    return SearchReply(header, request, page, all_ids, found.outside, debug, package_frames(actor, repo, query))


def package_frames(actor: Actor, repo: RepoView, query: Query) -> "PackageFrames | None":
    """Lead on from a traceback to the packages that it passes through. Any other query imports nothing for that."""
    frames = installed_frames(repo.snapshot, query.text)
    if not frames:
        return None
    from satori.api.package_frames import frames_in_packages

    found = frames_in_packages(actor, [part.place for part in repo.parts or (repo,)], frames)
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


def continue_search(workspace: Workspace, actor: Actor, request: ContinueRequest) -> Page:
    actor.require(Permission.READ)
    frozen = workspace.result_sets.thaw(request.handle)
    for root in (frozen.root, *frozen.generations):
        require_reach(actor, root)
    place = Place(RepoId(frozen.root), repos=frozen.repos, package=frozen.package)
    with Header(place) as header:
        if package := frozen.package:  # Its files are compared with those that are installed now.
            path = package.path or ("." if actor.folders.find_root() == frozen.root else frozen.root)
            now = locate_with(actor, path, (), package=package.written).place
            header.place = replace(place, installed=now and now.installed)
        header.generation, header.generations = frozen.generation, frozen.generations
        header.others = [Place(root) for root in frozen.generations if root != frozen.root]
        header.warnings += frozen.warnings
        total = len(frozen.results)
        if request.offset > total:
            raise Invalid(f"`offset` is past the end: this search has {total} results. Give a smaller one.")
        if frozen.stale:
            header.warn(
                "STALE", "This search was answered from before the latest edits. Repeat it for a current answer."
            )
        page = _page(header, frozen, request.handle, request.offset, request.limit, total, check_files=True)
        own = [each for each in _shown(page) if not each.file.startswith("/")]
        mention_notes(workspace, actor, request, header, own, None)
        return page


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


def _page(
    header: Header, frozen: ResultSet, handle: str, offset: int, limit: int, total: int, check_files: bool
) -> Page:
    hits = [_hit(header, frozen, result, check_files) for result in frozen.results[offset : offset + limit]]
    page = Page(header, handle, hits, offset, total, frozen.omitted, frozen.is_whole, frozen.wider_call)
    if page.end < page.total:
        header.next_call = page.call_from(page.end)
    return page


def _hit(header: Header, frozen: ResultSet, result: Result, check_file: bool) -> Hit:
    """A changed file keeps its preview only if the search was made before the change."""
    is_stale = check_file and not _is_unchanged(header, result)
    return Hit(
        result.file,
        Lines(result.start_line, result.end_line),
        result.symbol_id,
        result.name,
        result.kind,
        result.language,
        result.score,
        "" if is_stale and frozen.stale else result.preview(frozen.highlights),
        is_stale,
    )


def _is_unchanged(header: Header, result: Result) -> bool:
    if header.place and header.place.installed:
        return header.place.installed.has(result.file, result.digest)
    return is_unchanged(*header.split(result.file), result.language, result.digest)


def _shown(page: Page) -> list[Shown]:
    return [Shown(hit.file, hit.locator, hit.symbol_id) for hit in page.hits]
