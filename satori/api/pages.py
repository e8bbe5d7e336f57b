"""Gives a page of a search's frozen results."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from satori.api.access import require_reach
from satori.api.actor import Actor, Permission
from satori.api.mentions import Shown, mention_notes
from satori.api.replies import Header, Place, Reply
from satori.api.repos import locate_with
from satori.api.requests import PathArgument, Request
from satori.api.result_sets import ResultSet
from satori.api.workspace import Workspace
from satori.core.errors import Invalid, NextCall
from satori.core.ids import Lines, Locator, RepoId, SymbolId
from satori.search.results import Result
from satori.source.reading import is_unchanged

MAX_RESULTS = 200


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
        page = page_of(header, frozen, request.handle, request.offset, request.limit, total, check_files=True)
        own = [each for each in shown_on(page) if not each.file.startswith("/")]
        mention_notes(workspace, actor, request, header, own, None)
        return page


def page_of(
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


def shown_on(page: Page) -> list[Shown]:
    return [Shown(hit.file, hit.locator, hit.symbol_id) for hit in page.hits]
