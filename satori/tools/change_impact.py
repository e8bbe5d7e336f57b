import os
from typing import Annotated

from msgspec import Meta

from satori.core.errors import Invalid
from satori.extract.facts import NO_SYMBOL, PROBLEMS
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import Change, Comparison
from satori.graph.impact.dependents import Dependents
from satori.graph.impact.reach import Impact, Limits
from satori.graph.impact.remnants import Remnants
from satori.index.past import Diff, diff_since, snapshot_before
from satori.languages import load_language
from satori.source.ids import split_id
from satori.source.revisions import find_base
from satori.store.snapshot import Snapshot
from satori.tools.call import Call
from satori.tools.impact_fields import DEFAULT_LIMIT, MAX_LIMIT, Findings, findings_of
from satori.tools.impact_text import ImpactText
from satori.tools.symbols import find_symbol
from satori.tools.tool import MAX_PATH_CHARS, Fields, PathArgument, Reply, Request, Shown, Tool
from satori.tools.vertices import open_graph, vertex_at, warn_of_limits

MAX_DEPTH = 10
# Past these, no more is followed, and the reply says so.
TOTAL_SECONDS = 15
FURTHER_SECONDS = 2  # Beyond the direct dependents. It grows with `limit`.
_MAX_PARSE_WARNINGS = 3
_BASE = "A git revision, such as main: compares with its merge base with HEAD. Default HEAD."


class ChangeImpact(Request):
    symbol: (
        Annotated[
            str,
            Meta(
                min_length=1,
                max_length=MAX_PATH_CHARS,
                description="What you mean to change: an id, Class.method, a name or a file. Default: the git diff.",
            ),
        ]
        | None
    ) = None
    base: (
        Annotated[
            str,
            Meta(min_length=1, max_length=1000, description=_BASE),
        ]
        | None
    ) = None
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many steps to follow. Default 3.")] = 3
    limit: Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="Entries in each list. Default 300.")] = DEFAULT_LIMIT
    path: PathArgument = "."


def handle(call: Call, request: ChangeImpact) -> Reply:
    if request.symbol and request.base:
        raise Invalid(
            "`symbol` and `base` exclude each other. Give `symbol` for a planned change, or `base` for a diff."
        )
    call.locate(request.path)
    snapshot = call.snapshot()
    findings = _of_symbol(call, snapshot, request) if request.symbol else _of_diff(call, snapshot, request)
    text = ImpactText(call, findings)
    text.recommend()
    fields = findings.fields()
    entries = *fields["changed"], *fields["affected"], *fields["tests"]
    return Reply(fields, text.lines, shown=[part for entry in entries for part in _shown(entry, findings.files)])


def _shown(entry: Fields, files: set[str]) -> list[Shown]:
    """A renamed symbol is also one that has been deleted."""
    id, line = entry["symbolId"], entry["line"]
    parts = [Shown(entry["file"], line, line, id, is_deleted=entry.get("change") == "deleted")]
    if old := entry.get("oldSymbolId"):
        parts.append(Shown(split_id(old, files.__contains__)[0], line, line, old, is_deleted=True))
    return parts


def _of_symbol(call: Call, snapshot: Snapshot, request: ChangeImpact) -> Findings:
    file, symbol = find_symbol(call, request.symbol or "")
    with open_graph(call, snapshot) as graph:
        start = vertex_at(graph, file.path, symbol)
        parts = _with_members(graph, start) if start.source.spec.has_references else []
        impact = Impact(Dependents(graph), None, [Change("modified", part) for part in parts])
        impact.follow(_limits(request), {part for part in parts[1:] if part.kind in ("method", "field")})
        warn_of_limits(call, start.source)
        asked = {"symbol": start.id, "depth": request.depth}
        return findings_of([Change("modified", start)], impact, Diff(), asked, request.limit)


def _of_diff(call: Call, snapshot: Snapshot, request: ChangeImpact) -> Findings:
    written, within = request.base or "HEAD", "" if request.path == "." else call.within
    base = find_base(call.root, written)
    if base.caution:
        call.warn("BASE_DIVERGED", base.caution)
    diff = diff_since(call.root, snapshot, base.commit, within)
    generations, workers = call.repository().writer.generations, call.session.library.workers
    with snapshot_before(diff, snapshot, generations, workers) as past, open_graph(call, snapshot) as graph:
        before = Graph(past, graph.files.root_name, load_language)
        comparison, dependents = Comparison(before.files, graph.files, diff.code), Dependents(graph)
        changes = comparison.changes()
        impact = Impact(dependents, Remnants(Dependents(before), dependents, comparison), changes)
        impact.follow(_limits(request))
        _warn(call, changes)
        asked = {"base": written, "depth": request.depth} | ({"path": f"{call.root}/{within}"} if within else {})
        findings = findings_of(changes, impact, diff, asked, request.limit)
    findings.base = base
    findings.has_submodules = os.path.isfile(f"{call.root}/.gitmodules")
    return findings


def _with_members(graph: Graph, start: Vertex) -> list[Vertex]:
    """Whoever uses a part of a file or of a type depends on that. A type's own users are its constructor's."""
    source, parts = start.source, {start.symbol: None}
    for symbol in range(start.symbol + 1, source.symbol_count):
        if (parent := source.parent_of(symbol)) in parts and Vertex(source, parent).kind not in ("function", "method"):
            parts[symbol] = None
    members = (Vertex(source, symbol) for symbol in list(parts)[1:])
    return [start, *(member for member in members if not graph.resolver(source).is_constructor(member))]


def _limits(request: ChangeImpact) -> Limits:
    return Limits(request.depth, request.limit, FURTHER_SECONDS * max(1, request.limit / DEFAULT_LIMIT), TOTAL_SECONDS)


def _warn(call: Call, changes: list[Change]) -> None:
    for source in {change.vertex.source.language: change.vertex.source for change in changes}.values():
        warn_of_limits(call, source)
    losing = {change.vertex.source.path for change in changes if not change.now and change.vertex.symbol != NO_SYMBOL}
    flawed = {c.now.source: None for c in changes if c.now and c.now.source.problem and c.now.source.path in losing}
    for source in list(flawed)[:_MAX_PARSE_WARNINGS]:
        call.warn("PARSE_INCOMPLETE", f"Symbols of {source.path} may only seem deleted: {PROBLEMS[source.problem]}.")


TOOL = Tool(
    "change_impact",
    "Impact of a change",
    "What depends on a change, and which tests reach it, each with its path. Give `symbol` before an edit. After "
    "edits, give nothing (uncommitted work) or `base`: that also finds what still uses a deleted or renamed symbol.",
    ChangeImpact,
    handle,
)
