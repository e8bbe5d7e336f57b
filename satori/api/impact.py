"""Finds what depends on a planned change or on a git diff, and which tests reach it."""

import os
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, field

from satori.api.access import locate
from satori.api.actor import Actor, Permission
from satori.api.diffs import Compared, diff_of
from satori.api.edges import open_graph, vertex_of, warn_of_language
from satori.api.findings import Changed, Findings, Reached, findings_of
from satori.api.impact_addresses import address_findings, address_leftovers
from satori.api.leftovers import LeftBehind, left_behind
from satori.api.mentions import Shown, mention_notes
from satori.api.moved_routes import moved_routes
from satori.api.replies import Header, Reply
from satori.api.repos import ReposArgument, find_across, locate_with
from satori.api.requests import MAX_PATH_CHARS, PackageArgument, PathArgument, Request
from satori.api.routes import full_name
from satori.api.symbols import find_symbol
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import Invalid, NextCall
from satori.core.ids import Lines, SymbolId
from satori.extract.facts import NO_SYMBOL, PROBLEMS
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import Change, Comparison
from satori.graph.impact.commands import plan_tests
from satori.graph.impact.dependents import Dependents
from satori.graph.impact.reach import Impact, Limits
from satori.graph.impact.removals import Removals
from satori.graph.selection.choice import select_tests
from satori.index.past import Diff, snapshot_before
from satori.languages import load_language
from satori.source.filetypes import categories
from satori.source.ids import files_in
from satori.source.revisions import Base
from satori.store.snapshot import Snapshot

DEFAULT_DEPTH = 3
MAX_DEPTH = 10
DEFAULT_LIMIT = 300
MAX_LIMIT = 5000
# Past these, no more is followed, and the reply says so.
TOTAL_SECONDS = 15
FURTHER_SECONDS = 2  # Beyond the direct dependents. It grows with `limit`.
TESTS_SECONDS = 5  # For the tests, after all that. It grows with `limit` too.
# In a large repository, a search that is not done by then has reached its core, and would not be done in 5 s either.
LARGE_TESTS_SECONDS = 0.8
LARGE_SYMBOL_COUNT = 30_000
_MAX_PARSE_WARNINGS = 3
_FURTHER_FACTOR = 4

_SYMBOL = "What you mean to change: an id, Class.method, a name or a file. Default: the git diff."
_BASE = "A git revision, such as main: compares with its merge base with HEAD. Default HEAD."


class ImpactRequest(Request):
    symbol: Annotated[str, Meta(min_length=1, max_length=MAX_PATH_CHARS, description=_SYMBOL)] | None = None
    base: Annotated[str, Meta(min_length=1, max_length=1000, description=_BASE)] | None = None
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many steps to follow. Default 3.")] = DEFAULT_DEPTH
    limit: Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="Entries in each list. Default 300.")] = DEFAULT_LIMIT
    path: PathArgument = "."
    repos: ReposArgument = ()
    package: PackageArgument = ""


class ImpactReply(Reply):
    request: ImpactRequest
    findings: Findings  # Its lists are whole. The limit is for a front end to apply.
    symbol_id: SymbolId | None = None  # Of a planned change. The rest is of a diff.
    compared: Sequence[Compared] = ()
    folder: str = ""  # The diff was narrowed to this one.
    unexamined: Sequence[str] = ()  # Changed files past the limits of one diff.
    unindexed_count: int = 0
    has_submodules: bool = False
    left_behind: LeftBehind = field(default_factory=LeftBehind)

    @property
    def base(self) -> Base | None:
        """Return that of the request's own root."""
        own = (each for each in self.compared if each.tree.root == self.place.root and not each.tree.top)
        return next((each.base for each in own), None)

    @property
    def has_several_diffs(self) -> bool:
        """Say whether the reply has to tell which repositories and clones were compared."""
        return bool(self.compared) and (bool(self.place.repos) or any(each.tree.top for each in self.compared))

    def call_for_everything(self) -> NextCall:
        longest = max(self.findings.longest_list, self.left_behind.count)
        needs_limit = longest > min(self.request.limit, DEFAULT_LIMIT)
        limit = {"limit": min(longest, MAX_LIMIT)} if needs_limit else {}
        return self._call(**limit, format="json")

    def call_for_further(self) -> NextCall | None:
        """Give the search more room and time, unless it had the most."""
        limit = min(max(_FURTHER_FACTOR * self.request.limit, DEFAULT_LIMIT), MAX_LIMIT)
        return self._call(limit=limit) if limit > self.request.limit else None

    def call_for_deeper(self) -> NextCall | None:
        depth = min(2 * self.request.depth, MAX_DEPTH)
        limit = {} if self.request.limit == DEFAULT_LIMIT else {"limit": self.request.limit}
        return self._call(depth=depth, **limit) if depth > self.request.depth else None

    def call_for_unexamined(self) -> NextCall:
        first = self.unexamined[0]
        path = os.path.join(self.place.root, os.path.dirname(first) or first)
        if os.path.isabs(first):  # Another repository takes the place of the request's own.
            return self._call(path=path, repos=list(dict.fromkeys([self.place.root, *self.place.repos])))
        return self._call(path=path)

    def call_for_name_matches(self) -> NextCall:
        listed_by = self.findings.name_only[0].listed_by
        return self.place.call(listed_by.tool, **listed_by.args)

    def _call(self, **changes: object) -> NextCall:
        args: dict[str, object] = {}
        if self.symbol_id:
            args["symbol"] = self.symbol_id
        elif self.request.base not in (None, "HEAD"):
            args["base"] = self.request.base
        if self.request.depth != DEFAULT_DEPTH:
            args["depth"] = self.request.depth
        if self.folder:
            args["path"] = f"{self.place.root}/{self.folder}"
        return self.place.call("change_impact", **args | changes)


def change_impact(workspace: Workspace, actor: Actor, request: ImpactRequest) -> ImpactReply:
    actor.require(Permission.READ)
    if request.symbol and request.base:
        raise Invalid(
            "`symbol` and `base` exclude each other. Give `symbol` for a planned change, or `base` for a diff."
        )
    if request.package and not request.symbol:
        raise Invalid("A package has no diff. Give `symbol` to see what in it depends on that, or drop `package`.")
    with locate_with(actor, request.path, request.repos, request.symbol or "", request.package) as header:
        repo = workspace.view(actor, header)
        if written := request.symbol:
            symbol_id = find_across(workspace, actor, header, repo, lambda files: find_symbol(files, written).id)
            findings = _of_symbol(repo, symbol_id, request, header)
            reply = ImpactReply(header, request, findings, repo.address_of(symbol_id))
        else:
            reply = _of_work_trees(workspace, actor, repo, request, header)

        findings, limit = reply.findings, request.limit
        entries: list[Changed | Reached] = [
            *findings.changed[:limit],
            *findings.affected[:limit],
            *findings.tests[:limit],
        ]
        for entry in entries:
            if entry.kind == "route":
                entry.name = full_name(repo, entry.symbol_id)
        header.warn_of_guesses(repo.guessed_encodings(entry.file for entry in entries))
        if repo.parts:
            address_findings(repo, findings)
            address_leftovers(repo, reply.left_behind)
        header.next_call = _next_call(reply)
        mention_notes(workspace, actor, request, header, [part for entry in entries for part in _shown(entry)], repo)
        return reply


def _of_symbol(repo: RepoView, symbol_id: SymbolId, request: ImpactRequest, header: Header) -> Findings:
    with open_graph(repo, header) as graph:
        start = vertex_of(graph, symbol_id)
        parts = _with_members(graph, start) if start.source.spec.has_references else []
        dependents = Dependents(graph)
        changes = [Change("modified", part) for part in parts]
        impact = Impact(dependents, None, changes)
        impact.follow(_limits(request), {part for part in parts[1:] if part.kind in ("method", "field")})
        warn_of_language(start.source.language, header)
        asked = [Change("modified", start)]
        selection = select_tests(graph, changes or asked, impact.reached, _tests_seconds(graph, asked, request))
        return _with_commands(findings_of(asked, impact, selection, {}, asked_about=start), graph, repo)


def _with_members(graph: Graph, start: Vertex) -> list[Vertex]:
    """Whoever uses a part of a file or of a type depends on that. A type's own users are its constructor's."""
    file = start.source
    symbols = {start.symbol}
    members = []
    for symbol in range(start.symbol + 1, file.symbol_count):
        parent = file.parent_of(symbol)
        if parent in symbols and Vertex(file, parent).kind not in ("function", "method"):
            symbols.add(symbol)
            members.append(Vertex(file, symbol))
    return [start, *(member for member in members if not graph.resolver(file).is_constructor(member))]


def _of_work_trees(
    workspace: Workspace, actor: Actor, repo: RepoView, request: ImpactRequest, header: Header
) -> ImpactReply:
    folder = _folder_asked(actor, request, header)
    diff, compared = diff_of(repo, header, request.base or "HEAD", folder)
    repository = workspace.repository(actor, repo.repositories[0].place)
    with snapshot_before(diff, repo.snapshot, repository, workspace.indexer.workers) as past:
        findings, left = _of_diff(repo, past, diff, request, header)
    has_submodules = any(os.path.isfile(f"{each.tree.folder}/.gitmodules") for each in compared)
    unexamined = list(map(repo.address, diff.unexamined))
    return ImpactReply(
        header, request, findings, None, compared, folder, unexamined, diff.left_out, has_submodules, left
    )


def _folder_asked(actor: Actor, request: ImpactRequest, header: Header) -> str:
    """`path` narrows the diff of its repository, also if a group names all of that."""
    assert header.place
    if request.path == ".":
        return ""
    return header.place.within or (locate(actor, request.path).within if request.repos else "")


def _of_diff(
    repo: RepoView, past: Snapshot, diff: Diff, request: ImpactRequest, header: Header
) -> tuple[Findings, LeftBehind]:
    with open_graph(repo, header) as graph:
        before = Graph(past, repo.name, load_language)
        comparison = Comparison(before.files, graph.files, diff.code)
        changes = comparison.changes()
        dependents = Dependents(graph)
        impact = Impact(dependents, Removals(Dependents(before), dependents, comparison), changes)
        impact.follow(_limits(request))
        for language in dict.fromkeys(change.vertex.source.language for change in changes):
            warn_of_language(language, header)
        _warn_of_false_deletions(repo, changes, header)
        unseen = _code_without_graph(graph, diff)
        tested = [*changes, *unseen]
        selection = select_tests(graph, tested, impact.reached, _tests_seconds(graph, tested, request))
        findings = findings_of(changes, impact, selection, diff.others, other_hunks=diff.other_hunks)
        findings.affected[:0] = moved_routes(repo, past, graph, changes)
        _with_commands(findings, graph, repo)
        return findings, left_behind(repo, header, (before, graph), comparison, changes, request.limit)


def _code_without_graph(graph: Graph, diff: Diff) -> list[Change]:
    files = filter(None, map(graph.files.at, diff.others))
    return [Change("modified", Vertex(file)) for file in files if categories()[file.language] == "source"]


def _with_commands(findings: Findings, graph: Graph, repo: RepoView) -> Findings:
    if not repo.place.installed:  # The project's commands do not run a package's tests.
        findings.plan = plan_tests(graph, findings.test_files, files_in(repo.place.root))
    return findings


def _limits(request: ImpactRequest) -> Limits:
    return Limits(request.depth, request.limit, FURTHER_SECONDS * max(1, request.limit / DEFAULT_LIMIT), TOTAL_SECONDS)


def _tests_seconds(graph: Graph, changes: list[Change], request: ImpactRequest) -> float:
    """Of several repositories, only the size of those that changed counts."""
    symbols = graph.files.symbol_count_of({change.vertex.source.top for change in changes})
    seconds = LARGE_TESTS_SECONDS if symbols > LARGE_SYMBOL_COUNT else TESTS_SECONDS
    return min(TOTAL_SECONDS, seconds * max(1, request.limit / DEFAULT_LIMIT))


def _warn_of_false_deletions(repo: RepoView, changes: list[Change], header: Header) -> None:
    """A file that no longer parses seems to have lost its symbols."""
    losing = {change.vertex.id.file for change in changes if not change.now and change.vertex.symbol != NO_SYMBOL}
    files = dict.fromkeys(change.now.source for change in changes if change.now)
    flawed = [file for file in files if file.problem and file.path in losing]
    for file in flawed[:_MAX_PARSE_WARNINGS]:
        path = repo.address(file.path)
        header.warn("PARSE_INCOMPLETE", f"Symbols of {path} may only seem deleted: {PROBLEMS[file.problem]}.")


def _next_call(reply: ImpactReply) -> NextCall | None:
    if max(reply.findings.longest_list, reply.left_behind.count) > reply.request.limit:
        return reply.call_for_everything()
    if reply.unexamined:
        return reply.call_for_unexamined()
    has_stopped = reply.findings.unfollowed_count or reply.findings.unfollowed_for_tests
    if has_stopped and (call := reply.call_for_further()):
        return call
    return reply.call_for_name_matches() if reply.findings.name_only else None


def _shown(entry: Changed | Reached) -> list[Shown]:
    """A renamed symbol is also one that has been deleted."""
    lines = Lines(entry.line, entry.line)
    if isinstance(entry, Reached):
        return [Shown(entry.file, lines, entry.symbol_id)]
    parts = [Shown(entry.file, lines, entry.symbol_id, is_deleted=entry.change == "deleted")]
    if entry.old_symbol_id:
        parts.append(Shown(entry.old_symbol_id.file, lines, entry.old_symbol_id, is_deleted=True))
    return parts
