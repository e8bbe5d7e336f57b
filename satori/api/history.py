"""Finds the commits that a query asks for."""

import functools
import heapq
import os
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from msgspec import Struct

from satori.api.actor import Actor
from satori.api.clone_histories import folder_of, with_clones
from satori.api.commit_symbols import describe_commits, narrowing
from satori.api.commits import FoundCommit, HistoryReply
from satori.api.history_access import SHALLOW, git_failure, stop_if_cancelled
from satori.api.pages import MAX_RESULTS
from satori.api.replies import Header, Place, labelled
from satori.api.search import SearchRequest
from satori.api.workspace import Workspace
from satori.core.errors import Invalid, NextCall, SatoriError
from satori.core.wording import count
from satori.history.checkout import Checkout, find_checkout
from satori.history.commits import commit_named
from satori.history.wire import Found, Search
from satori.index.roots import work_tree_of
from satori.search.query.parsing import Query
from satori.source.git import GitFailed
from satori.source.secrets import MASK

T = TypeVar("T")

_SLICE_SECONDS = 0.5  # A search that has to wait is asked again this often, so that others get their turn.
_MOST_AT_ONCE = 4  # Repositories.

_GIT_FILTER = re.compile(r"(?<!\S)(?:--)?(author|committer|since|until|before|after)[:=]\S")


class _Searched(Struct):
    """One repository's part in a search of the history."""

    place: Place
    checkout: Checkout
    found: Found
    revision: str


def search_history(
    workspace: Workspace, actor: Actor, header: Header, request: SearchRequest, query: Query
) -> HistoryReply:
    """Find commits by their messages, and name the symbols that they touched."""
    _refuse_what_has_no_meaning(request, query)
    place = header.place
    assert place
    for warning in query.warnings:
        header.warn("UNKNOWN_OPERATOR", warning)
    if filter_of_git := _GIT_FILTER.search(query.text):
        name = filter_of_git[1]
        header.warn("UNKNOWN_OPERATOR", f"`{name}` is no operator, and was searched as a word. Use `git log --{name}`.")
    shown = min(request.limit, request.disclosure_limit) if request.is_for_reading else request.limit
    search = functools.partial(_search, workspace, actor, request.query, query, shown)
    named = [place, *header.others]
    places = with_clones(workspace, actor, header, named)
    searched = _for_each(header, {each: functools.partial(search, each) for each in places})
    order = _merged(searched.values())[:shown]

    headers = {each: Header(each) for each in searched}
    describe = functools.partial(_commits, workspace, actor, query, request.is_for_reading)
    described = _for_each(
        header,
        {each: functools.partial(describe, headers[each], searched[each], order.count(each)) for each in searched},
    )
    for each in described:
        label = f"{folder_of(each)}: " if each not in named else f"{each.root}: " if place.repos else ""
        header.warnings += labelled(label, headers[each].warnings)
        if place.repos:
            header.generations[each.root] = headers[each].generation or workspace.last_generation(actor, each)
    header.generation = max((headers[each].generation for each in headers if each.root == place.root), default=0)
    commits = [described[each].pop(0) for each in order if each in described]
    for commit, each in zip(commits, filter(described.__contains__, order), strict=True):
        commit.root = each.root if place.repos else ""
        commit.clone = "" if each in named else each.within
    if any(MASK in each.subject or MASK in each.excerpt for each in commits):
        header.warn("SECRET_MASKED", f"Each {MASK}… stands for a key or token.")
    return _reply(header, request, query, [searched[each] for each in described], commits, shown)


def _for_each(header: Header, steps: dict[Place, Callable[[], T]]) -> dict[Place, T]:
    """Take one step in each repository, all at once. One in which it fails is named in a warning, unless all fail."""
    if len(steps) == 1:
        return {place: _with_git(place, step) for place, step in steps.items()}
    with ThreadPoolExecutor(_MOST_AT_ONCE) as threads:
        futures = {place: threads.submit(_with_git, place, step) for place, step in steps.items()}
    done, failures = {}, {}
    for place, future in futures.items():
        try:
            done[place] = future.result()
        except SatoriError as error:
            failures[place] = error
    failure = None if done else failures.pop(next(iter(steps)))
    for place, each in failures.items():
        header.warn_of_repository(folder_of(place), each)
    if failure:
        raise failure
    return done


def _with_git(place: Place, step: Callable[[], T]) -> T:
    try:
        return step()
    except GitFailed as error:
        raise SatoriError(git_failure(work_tree_of(folder_of(place)) or place.root, error)) from None


def _search(workspace: Workspace, actor: Actor, written: str, query: Query, limit: int, place: Place) -> _Searched:
    workspace.repository(actor, place)  # A root that may not be indexed keeps its history to itself too.
    checkout = find_checkout(place.root, place.within)
    if checkout is None:
        raise Invalid(f"{place.root} is not under git, so it has no history. Search it without `scope`.")
    if not checkout.head:
        return _Searched(place, checkout, Found(), "")
    seconds = min(_SLICE_SECONDS, actor.role.sync_seconds)
    revision = commit_named(checkout, query.text)
    found = _find(workspace, actor, Search(checkout, written, place.within, limit, seconds, revision))
    return _Searched(place, checkout, found, revision)


def _merged(searched: Iterable[_Searched]) -> list[Place]:
    """Put the hits of all in one order, and give the repository of each. Every repository keeps its own order.

    Scores depend on each history's statistics. So the next hit is the one with more of the words, or else the newer.
    """
    each = ([(hit, one.place) for hit in one.found.hits] for one in searched)
    merged = heapq.merge(*each, key=lambda pair: (not pair[0].is_named, -pair[0].term_count, -pair[0].commit.time))
    return [place for _, place in merged]


def _commits(
    workspace: Workspace, actor: Actor, query: Query, is_brief: bool, header: Header, searched: _Searched, number: int
) -> list[FoundCommit]:
    """Describe a repository's first commits, and warn of what was not searched there."""
    checkout, found = searched.checkout, searched.found
    if not checkout.head:
        header.warn("NO_HISTORY", "This branch has no commit yet.")
        return []
    commits = describe_commits(workspace, actor, header, checkout, found.hits[:number], query, is_brief)
    if checkout.boundary:
        header.warn("SHALLOW_CLONE", SHALLOW.format("its older commits were not searched"))
    if gap := _what_was_not_searched(found):
        header.warn("HISTORY_PARTIAL", gap)
    if found.lacks_revision:
        revision = searched.revision[:10]
        header.warn("NOT_SEARCHED", f"`{query.text}` is {revision}, which is no ancestor of HEAD. Use `git show`.")
    if found.has_withheld:
        header.warn("NOT_SEARCHED", "Commits are not found by files that are ignored, excluded or secret.")
    return commits


def _reply(
    header: Header,
    request: SearchRequest,
    query: Query,
    searched: list[_Searched],
    commits: list[FoundCommit],
    shown: int,
) -> HistoryReply:
    place = header.place
    assert place
    reply = HistoryReply(header, commits, sum(each.found.seen for each in searched))
    has_gaps = any(each.checkout.boundary or _what_was_not_searched(each.found) for each in searched)
    reply.is_whole = not (has_gaps or header.lacking_repositories)
    hit_count = sum(len(each.found.hits) for each in searched)
    reply.has_more = hit_count > len(commits) or any(each.found.has_more for each in searched)
    reply.has_submodules = any(os.path.isfile(f"{each.checkout.top}/.gitmodules") for each in searched)
    reply.is_by_path = bool(query.paths) or any(
        each.checkout.from_top(each.place.within) for each in searched if each.place.within
    )
    reply.call_for_json = _again(place, request, limit=shown, format="json")
    if reply.has_more and shown < MAX_RESULTS:
        more = min(3 * shown, MAX_RESULTS)
        sized = {"disclosureLimit": more} if request.is_for_reading else {"format": "json"}
        header.next_call = reply.call_for_more = _again(place, request, limit=more, **sized)
    return reply


def _refuse_what_has_no_meaning(request: SearchRequest, query: Query) -> None:
    if query.kinds or query.all_files:
        operator = "kind:" if query.kinds else "files:all"
        raise Invalid(
            f"`{operator}` does not apply to commits. Drop it, or narrow the history with `path:` or `lang:`."
        )
    if request.group_by != "symbol":
        raise Invalid("`groupBy` does not apply to the history, whose results are commits. Drop it.")


def _find(workspace: Workspace, actor: Actor, search: Search) -> Found:
    """Wait a little for the history to be read, and longer if there is nothing to show yet."""
    start = time.monotonic()
    while True:
        found = workspace.histories.search(search)
        if found.refusal:
            raise Invalid(found.refusal)
        if found.failure and not found.seen:
            raise GitFailed(found.failure)
        patience = actor.role.sync_seconds if found.hits else actor.role.first_build_seconds
        if found.is_final or time.monotonic() - start >= patience:
            return found
        stop_if_cancelled(actor)


def _what_was_not_searched(found: Found) -> str:
    searched = f"Only the latest {count(found.seen, 'commit')} were searched, back to about {found.oldest_date}."
    if found.failure:
        return f"{searched} Git failed on the rest ({found.failure}). See `git fsck`."
    if found.is_reading:
        return f"{searched} The rest is being read: repeat the call in a few seconds."
    if found.unchecked:
        return (
            f"The files of {count(found.unchecked, 'matching commit')} were not checked yet. Repeat the call to go on."
        )
    return f"{searched} That is the limit: search the rest with `git log --grep`." if found.is_full else ""


def _again(place: Place, request: SearchRequest, **changes: object) -> NextCall:
    return place.call("search_codebase", query=request.query, scope="history", **narrowing(place), **changes)
