"""Answers a question with source, or maps repositories, within a budget of tokens."""

import functools
import os
import time
from collections import Counter
from collections.abc import Callable
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from satori.api.actor import Actor, Permission
from satori.api.edges import warn_of_losses
from satori.api.lead_records import PackageFrames
from satori.api.mentions import Shown, mention_notes, size_of_mentions
from satori.api.pages import MAX_RESULTS
from satori.api.ranker import Ranker
from satori.api.replies import Header, Place, Reply, labelled, warning_lines
from satori.api.repos import ReposArgument, locate_with
from satori.api.requests import MAX_QUERY_CHARS, PackageArgument, PathArgument, Request
from satori.api.search import package_frames
from satori.api.unindexed import is_whole, warn_of_matches
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import NextCall
from satori.core.ids import Lines, SymbolId
from satori.core.printable import printable
from satori.core.wording import count, first_few, fitting, size_of
from satori.extract.facts import NO_SYMBOL
from satori.graph.graph import graph_of
from satori.languages import load_language
from satori.search.context.bundle import Bundle, bundle
from satori.search.context.folders import FolderSummary
from satori.search.context.items import ContextItem, clipped
from satori.search.context.overview import Overview, Survey, overview, survey
from satori.search.query.parsing import Options, Query, parse_query
from satori.search.ranking.ranking import Ranked, Ranking

CHARS_PER_TOKEN = 4
MIN_TOKENS = 50
MAX_TOKENS = 100_000
RESOLVE_SECONDS = 2  # Past this, a bundle goes without further neighbours.
SURVEY_SECONDS = 10

_TOKENS_PER_RESULT = 100  # How deep a ranking a budget can use.
_LEAST_RESULTS = 20
_OUTLINE_LINES = 200  # A longer class or file is better outlined than read.
# What is kept for the last line, which says what was left out.
_LAST_LINE_SHARE = 0.15
_LEAST_LAST_LINE_CHARS = 25
_MOST_LAST_LINE_CHARS = 240
_NOTES_SHARE = 0.5
_PLAIN_TITLE_CHARS = 200  # Enough for a map's root and its count of files.
_MOST_CLONES_NAMED = 60
_FRAMES_SHARE = 0.3

_Mention = Callable[[list[ContextItem]], None]  # Mentions the notes on these items.

_QUERY = "A question or a task in plain words, a name, or an error message; takes search's filters. Omit it for a map."
_PATH = "A repository, or a folder to look in. Default: working directory."
_MAX_TOKENS = "The reply's size, at 4 characters a token. Default 2000."


class ContextRequest(Request):
    query: Annotated[str, Meta(max_length=MAX_QUERY_CHARS, description=_QUERY)] = ""
    path: Annotated[PathArgument, Meta(description=_PATH)] = "."
    max_tokens: Annotated[int, Meta(ge=MIN_TOKENS, le=MAX_TOKENS, description=_MAX_TOKENS)] = 2000
    repos: ReposArgument = ()
    package: PackageArgument = ""

    @property
    def max_chars(self) -> int:
        return self.max_tokens * CHARS_PER_TOKEN


class ContextReply(Reply):
    max_chars: int
    items: list[ContextItem]
    lines: list[str]  # The items as text. The budget is of this, so it decides which items there are.


class BundleReply(ContextReply):
    has_matches: bool
    is_whole: bool  # Nothing outside the index matched, or went unsearched.
    cut_count: int  # Excerpts that are not shown whole.
    omitted_count: int
    may_omit_more: bool
    related_omitted_count: int
    frames: PackageFrames | None = None
    frame_chars: int = 0  # The part of `max_chars` that is kept for them.


class MapReply(ContextReply):
    folders: list[FolderSummary]
    omitted: dict[str, int]  # By noun.


class _Surveyed(NamedTuple):
    title: str
    found: Survey


def get_context(workspace: Workspace, actor: Actor, request: ContextRequest) -> BundleReply | MapReply:
    actor.require(Permission.READ)
    query = parse_query(request.query) if request.query.strip() else None
    with locate_with(actor, request.path, request.repos, package=request.package) as header:
        assert header.place
        repo = workspace.view(actor, header, with_vectors=query is not None)
        ranker = Ranker(workspace, actor, header.place, header, request.is_for_reading)

        def mention(items: list[ContextItem]) -> None:
            mention_notes(workspace, actor, request, header, list(map(_shown, items)), repo)
            _keep_notes_that_fit(request, header)

        reply: BundleReply | MapReply
        if query is None:
            reply = _map(repo, request, header, mention)
        else:
            frames = package_frames(actor, repo, query)
            frame_chars = size_of(frames.lines(str, int(request.max_chars * _FRAMES_SHARE))) if frames else 0
            rest = replace(request, max_tokens=(request.max_chars - frame_chars) // CHARS_PER_TOKEN)
            reply = _bundle(repo, ranker, query, rest, header, mention)
            reply.max_chars, reply.frames, reply.frame_chars = request.max_chars, frames, frame_chars
        header.warn_of_guesses(repo.guessed_encodings(repo.path_at(item.file) for item in reply.items))
        return reply


def _shown(item: ContextItem) -> Shown:
    first, last = item.cut_from or (item.start_line, item.end_line)
    return Shown(item.file, Lines(first, last), item.symbol_id)


def _keep_notes_that_fit(request: ContextRequest, header: Header) -> None:
    """Leave most of a small budget to the code. In JSON, notes are a field of their own."""
    while request.is_for_reading and header.notes and size_of_mentions(header) > request.max_chars * _NOTES_SHARE:
        header.notes.pop()
        header.has_more_notes = True


def _bundle(
    repo: RepoView, ranker: Ranker, query: Query, request: ContextRequest, header: Header, mention: _Mention
) -> BundleReply:
    limit = min(max(request.max_tokens // _TOKENS_PER_RESULT, _LEAST_RESULTS), MAX_RESULTS)
    found = ranker.find(repo, query, Options(limit=limit))
    warn_of_matches(found.outside, header)
    ranking = found.ranking
    chosen = _choose(repo, query, ranking, request, header)
    room = _room(request, header)
    mention(chosen.items)
    if _room(request, header) < room:  # The line on notes takes its share of the budget.
        chosen = _choose(repo, query, ranking, request, header)
    cut = [item for item in chosen.items if item.cut_from]
    if found.pattern_call:
        header.next_call = found.pattern_call
    elif cut:
        header.next_call = _call_for_the_rest(repo.place, cut[0])
    elif chosen.left_out:
        header.next_call = _call_to_read(repo, chosen.left_out[0])
    return BundleReply(
        header,
        request.max_chars,
        chosen.items,
        chosen.lines,
        has_matches=bool(ranking.results),
        is_whole=is_whole(found.outside) and not header.lacking_repositories,
        cut_count=len(cut),
        omitted_count=len(chosen.left_out) + ranking.omitted,
        may_omit_more=bool(ranking.omitted),
        related_omitted_count=chosen.related_left_out,
    )


def _choose(repo: RepoView, query: Query, ranking: Ranking, request: ContextRequest, header: Header) -> Bundle:
    is_current = _currency(repo)
    with graph_of(repo.snapshot, repo.name, load_language, wait=False) as graph:
        graph.deadline = time.monotonic() + RESOLVE_SECONDS
        pack = functools.partial(
            bundle, graph, repo.snapshot, query, ranking, address=repo.address, is_current=is_current
        )
        chosen = pack(_room_for_items(request, header))
        if graph.losses.found:  # The warning takes its share of the budget.
            header.withdraw("GRAPH_PARTIAL")
            warn_of_losses(graph.losses.found, header)
            chosen = pack(_room_for_items(request, header))
    return chosen


def _call_for_the_rest(place: Place, item: ContextItem) -> NextCall:
    first, last = item.cut_from or (item.start_line, item.end_line)
    if item.members and last - first > _OUTLINE_LINES:
        return place.call("file_outline", file=item.file, startLine=first, endLine=last)
    if item.symbol_id == item.file:
        return place.call("read_file", file=item.file, startLine=first, endLine=last)
    return place.call("read_file", symbol=item.symbol_id)


def _call_to_read(repo: RepoView, ranked: Ranked) -> NextCall:
    snapshot = repo.snapshot
    path = repo.address(snapshot.path(ranked.file))
    if ranked.symbol != NO_SYMBOL:
        return repo.place.call("read_file", symbol=SymbolId(path, snapshot.symbol(ranked.symbol).qualified))
    first = snapshot.chunks.item("start_line", ranked.chunk)
    last = snapshot.chunks.item("end_line", ranked.chunk)
    return repo.place.call("read_file", file=path, startLine=first, endLine=last)


def _map(repo: RepoView, request: ContextRequest, header: Header, mention: _Mention) -> MapReply:
    deadline = time.monotonic() + SURVEY_SECONDS
    surveys = [_survey(repo, part, deadline, header) for part in repo.repositories]
    if any(each.found.out_of_time for each in surveys):
        header.warn("GRAPH_PARTIAL", f"Counting stopped after {SURVEY_SECONDS} s, so central symbols may be missing.")
    chosen = _overviews(repo, surveys, request, header)
    room = _room(request, header)
    mention(chosen.items)
    if _room(request, header) < room:
        chosen = _overviews(repo, surveys, request, header)
    return MapReply(header, request.max_chars, chosen.items, chosen.lines, chosen.folders, chosen.left_out)


def _survey(repo: RepoView, part: RepoView, deadline: float, header: Header) -> _Surveyed:
    """Survey one repository as it would be alone."""
    root, within = part.place.root, part.place.within
    with graph_of(part.snapshot, part.name, load_language, wait=False) as graph:
        graph.deadline = deadline
        found = survey(graph, part.snapshot, within)
    first_own = len(header.warnings)
    warn_of_losses(found.losses, header)
    if not found.files:
        header.warn("NO_FILES", "No indexed file is within this path. `manage_index` `status` shows what is.")
    header.warnings[first_own:] = labelled(repo.label_of(part), header.warnings[first_own:])
    name = within or part.name
    if repo.parts:
        name = os.path.normpath(os.path.join(root, within))
        found = found.among_others(root, repo.address_prefix(part))
    title = f"Map of {name}: {count(found.files, 'indexed file')}"
    prefix = f"{within}/" if within else ""
    if clones := [top[:-1] for top in part.snapshot.tops if top.startswith(prefix) and top != prefix]:
        title += f", with {count(len(clones), 'clone')}: {first_few(clones, _MOST_CLONES_NAMED)}"
    return _Surveyed(printable(title), found)


def _overviews(repo: RepoView, surveys: list[_Surveyed], request: ContextRequest, header: Header) -> Overview:
    """Give each repository an equal share of the room. What the small ones do not need goes to the larger."""
    is_current = _currency(repo)
    room = _room_for_items(request, header)
    for_titles = _room(request, header) // 2
    title_chars = min(for_titles, max(for_titles // len(surveys), _PLAIN_TITLE_CHARS))
    titles = [clipped(each.title, title_chars) for each in surveys]
    titles = fitting(titles, room) or titles[:1]
    room -= size_of(titles)
    chosen: dict[int, Overview] = {}
    for at in sorted(range(len(titles)), key=lambda at: surveys[at].found.files):
        chosen[at] = overview(surveys[at].found, room // (len(titles) - len(chosen)), is_current)
        room -= size_of(chosen[at].lines)
    whole = Overview([], [], [], Counter({"map": len(surveys) - len(titles)}))
    for at, title in enumerate(titles):
        whole.items += chosen[at].items
        whole.folders += chosen[at].folders
        whole.lines += title, *chosen[at].lines
        whole.left_out.update(chosen[at].left_out)
    return whole


def _room(request: ContextRequest, header: Header) -> int:
    """Return how many characters the warnings and the line on notes leave."""
    notes = size_of_mentions(header) if request.is_for_reading else 0
    return (
        request.max_chars
        - size_of(header.package_lines(request.max_chars) + warning_lines(header.warnings, request.max_chars))
        - notes
    )


def _room_for_items(request: ContextRequest, header: Header) -> int:
    room = _room(request, header)
    return room - min(_MOST_LAST_LINE_CHARS, max(int(room * _LAST_LINE_SHARE), _LEAST_LAST_LINE_CHARS))


def _currency(repo: RepoView) -> Callable[[str], bool]:
    """Make the test of whether the file at an address is still as it was indexed."""

    @functools.cache
    def is_current(address: str) -> bool:
        row = repo.snapshot.live_row(repo.path_at(address))
        return row is not None and repo.is_current(row)

    return is_current if repo.is_stale else lambda _: True
