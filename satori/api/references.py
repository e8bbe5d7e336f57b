"""Lists every occurrence of a symbol's name in the work tree, with how sure it is that each means the symbol."""

import time
from collections import Counter
from typing import Annotated

from msgspec import Meta

from satori.api.actor import Actor, Permission
from satori.api.edges import open_graph, vertex_of
from satori.api.mentions import Shown, mention_notes
from satori.api.occurrences import ListedReference, Outside, address_references, describe
from satori.api.replies import Reply
from satori.api.repos import ReposArgument, locate_with
from satori.api.requests import MAX_LINE, MAX_PATH_CHARS, PackageArgument, PathArgument, Request
from satori.api.routes import name_references, refuse_route
from satori.api.subjects import find_wanted
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import NextCall
from satori.core.ids import Lines, SymbolId
from satori.core.wording import count
from satori.graph.references.finder import Finder, Found
from satori.graph.references.records import Certainty
from satori.graph.references.subject import Subject

DEFAULT_LIMIT = 100
MAX_LIMIT = 5000
RESOLVE_SECONDS = 5  # Past this, the remaining occurrences are listed as `possible`, and the reply says so.

_SYMBOL = "An id, Class.member, FILE:LINE or any name."


class ReferencesRequest(Request):
    symbol: Annotated[str, Meta(min_length=1, max_length=MAX_PATH_CHARS, description=_SYMBOL)]
    limit: Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="Default 100.")] = DEFAULT_LIMIT
    offset: Annotated[int, Meta(ge=0, le=MAX_LINE, description="References to skip.")] = 0
    include_others: Annotated[bool, Meta(description="Also list the same word bound to something else.")] = False
    path: PathArgument = "."
    repos: ReposArgument = ()
    package: PackageArgument = ""


class ReferencesReply(Reply):
    request: ReferencesRequest
    name: str
    symbol_id: SymbolId | None  # None for a name that is not known to be declared.
    heading: str  # The line and the signature of its definition.
    references: list[ListedReference]  # The page that was asked for.
    counts: dict[str, int]  # Of all that were found, by confidence.
    unsearched: dict[str, int]
    unresolved_count: int  # Occurrences that are left for later pages. They count as `possible` until then.

    @property
    def other_count(self) -> int:
        return self.counts.get("other", 0)

    @property
    def listed_count(self) -> int:
        """Count those on all pages."""
        return sum(self.counts.values()) - (0 if self.request.include_others else self.other_count)

    def count_after(self, shown: int) -> int:
        """Count the references that come after that many of this page."""
        return max(0, self.listed_count - self.request.offset - shown)

    def call_for_more(self, shown: int) -> NextCall | None:
        left = self.count_after(shown)
        if self.unresolved_count:
            return self._call(self.request.offset + shown, self.request.limit, self.request.include_others)
        return self._call(self.request.offset + shown, left, self.request.include_others) if left else None

    def call_for_others(self) -> NextCall | None:
        if self.request.include_others or not self.other_count or self.unresolved_count:
            return None
        return self._call(self.listed_count, self.other_count, include_others=True)

    def _call(self, offset: int, expected: int, include_others: bool) -> NextCall:
        args: dict[str, object] = {"symbol": self.symbol_id or self.request.symbol}
        if include_others:
            args["includeOthers"] = True
        if offset:
            args["offset"] = offset
        if expected > DEFAULT_LIMIT:
            args["limit"] = min(expected, MAX_LIMIT)
        return self.place.call("find_references", **args)


def find_references(workspace: Workspace, actor: Actor, request: ReferencesRequest) -> ReferencesReply:
    actor.require(Permission.READ)
    with locate_with(actor, request.path, request.repos, request.symbol, request.package) as header:
        repo = workspace.view(actor, header)
        wanted = find_wanted(workspace, actor, header, repo, request.symbol)
        with open_graph(repo, header) as graph:
            graph.deadline = time.monotonic() + RESOLVE_SECONDS
            if wanted.symbol_id and not wanted.name and vertex_of(graph, wanted.symbol_id).kind == "route":
                raise refuse_route(repo, wanted.symbol_id)
            subject = wanted.subject(graph)
            found = Finder(graph).find_page(subject, range(request.offset, request.offset + request.limit))
            outside = Outside(repo, subject.name, header)
            outside.warn()
            if wanted.unknown and not found.references and not found.skipped_count and not outside.count:
                raise wanted.unknown
            symbol_id = _id_of(repo, subject)
            page = _page(found, outside, subject.name, request)
            name_references(repo, graph, page)
            guessed = repo.guessed_encodings(reference.file for reference in page)
            address_references(repo, page)
            counts = _counts(found, outside)
            lacking = outside.unsearched(), found.unread_count
            reply = ReferencesReply(header, request, subject.name, symbol_id, _heading(subject), page, counts, *lacking)
            shown = _shown(repo, subject, page)

        if found.unresolved_count:
            unresolved = count(found.unresolved_count, "occurrence")
            message = f"Resolving stopped after {RESOLVE_SECONDS} s, so {unresolved} may be ranked wrongly."
            header.warn("GRAPH_PARTIAL", f"{message} Repeat the call to go on.")
        if found.unread_count:
            unread = count(found.unread_count, "occurrence")
            header.warn("GRAPH_PARTIAL", f"Counts are not final: {unread} will be resolved for later pages.")
        header.warn_of_guesses(guessed)
        header.next_call = reply.call_for_more(len(page))
        mention_notes(workspace, actor, request, header, shown, repo)
        return reply


def _page(all_found: Found, outside: Outside, name: str, request: ReferencesRequest) -> list[ListedReference]:
    """What is not indexed comes after the index's own text, and before the words that mean something else."""
    found = all_found.references
    start = request.offset - all_found.skipped_count
    end = start + request.limit
    first_other = next((at for at, each in enumerate(found) if each.certainty is Certainty.OTHER), len(found))
    page = [describe(each, name) for each in found[start : min(end, first_other)]]
    page += outside.listed(start - first_other, end - first_other)
    if request.include_others:
        others = found[max(first_other, start - outside.count) : max(first_other, end - outside.count)]
        page += (describe(each, name) for each in others)
    return page


def _counts(found: Found, outside: Outside) -> dict[str, int]:
    counts = Counter(each.certainty for each in found.references)
    counts += Counter({Certainty.EXACT: found.skipped_count, Certainty.TEXT: outside.count})
    counts += Counter({Certainty.POSSIBLE: found.unread_count})
    return {certainty.name.lower(): counts[certainty] for certainty in sorted(counts, reverse=True)}


def _id_of(repo: RepoView, subject: Subject) -> SymbolId | None:
    if subject.symbols:
        return repo.address_of(subject.symbols[0].id)
    if subject.holder is None:
        return None
    outer = subject.holder.vertex.id
    return SymbolId(repo.address(outer.file), f"{outer.qualified}.{subject.name}".removeprefix("."))


def _heading(subject: Subject) -> str:
    if not subject.symbols or subject.kind == "file":
        return ""
    return f"{subject.symbols[0].line}: {subject.symbols[0].facts.signature}"


def _shown(repo: RepoView, subject: Subject, page: list[ListedReference]) -> list[Shown]:
    """The notes on the symbol come first, and then those on the code that surely uses it."""
    lines = {repo.address_of(each.id): each.line for each in subject.symbols[:1]}
    own = [Shown(symbol_id.file, Lines(line, line), symbol_id) for symbol_id, line in lines.items()]
    sure = (each for each in page if each.confidence in ("exact", "likely"))
    return own + [Shown(each.file, Lines(each.line, each.line), each.symbol_id) for each in sure]
