"""What `change_impact` found, as plain records that outlast the graphs."""

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.graph.impact.changes import Change, parent_of
from satori.graph.impact.mentions import is_read
from satori.graph.impact.reach import Impact, Reach
from satori.index.past import Diff
from satori.source.revisions import Base
from satori.tools.tool import Fields

DEFAULT_LIMIT, MAX_LIMIT = 300, 5000
_MAX_NAME_ONLY = 10
_KINDS = {"override": "call", "overrides": "override"}  # An edge calls a call through a base `override`.


class Findings(Struct):
    asked: Fields
    limit: int
    changed: list[Fields]  # Whole, as the next two are. The limit cuts only the JSON.
    affected: list[Fields]
    tests: list[Fields]
    implied: set[str]  # The changes that say no more than that of the type or file around them.
    name_only: list[Fields]
    name_only_count: int
    unfollowed: int
    goes_on: bool
    unexamined: list[str]
    left_out: int
    files: set[str]  # Those of all its ids, also the deleted ones.
    has_submodules: bool = False
    base: Base | None = None  # Of a diff.

    def fields(self) -> Fields:
        lists = {"changed": self.changed, "affected": self.affected, "tests": self.tests}
        return {name: entries[: self.limit] for name, entries in lists.items()} | {
            "omitted": {name: max(0, len(entries) - self.limit) for name, entries in lists.items()},
            "testFiles": list(dict.fromkeys(test["file"] for test in self.tests)),
            "nameOnlyCount": self.name_only_count,
            "nameOnly": self.name_only,
            "unfollowedCount": self.unfollowed,
            "unexaminedFileCount": len(self.unexamined),
            "unindexedFileCount": self.left_out,
            "baseCommit": self.base.commit if self.base and self.base.commit else None,
        }


def findings_of(changes: list[Change], impact: Impact, diff: Diff, asked: Fields, limit: int) -> Findings:
    changed = [_changed(change) for change in changes]
    changed += [
        {"symbolId": path, "file": path, "line": 1, "kind": "file", "change": change, "graph": False}
        for path, change in sorted(diff.others.items())
    ]
    reached, whole = impact.reached, changes[0].vertex if "symbol" in asked else None
    own = {change.vertex for change in changes}
    # Matches of what was changed matter more than those of what lies on the way.
    guessed = sorted(impact.name_only.items(), key=lambda pair: (pair[0] not in own, -pair[1]))
    gone = {change.before for change in changes if not change.now}
    return Findings(
        asked,
        limit,
        changed,
        [_reached(reach, whole) for reach in reached if not reach.is_test],
        [_reached(reach, whole) for reach in reached if reach.is_test],
        _implied(changes),
        [_name_only(vertex, places, vertex in gone) for vertex, places in guessed[:_MAX_NAME_ONLY]],
        impact.name_only.total(),
        impact.unfollowed,
        impact.goes_on,
        diff.unexamined,
        diff.left_out,
        {*diff.code, *diff.others, *(vertex.source.path for vertex in (*own, *(reach.vertex for reach in reached)))},
    )


def _place(vertex: Vertex, line: int) -> Fields:
    return {"symbolId": vertex.id, "file": vertex.source.path, "line": line, "kind": vertex.kind}


def _changed(change: Change) -> Fields:
    """The line of a deleted symbol is where it was."""
    vertex = change.vertex
    fields = _place(vertex, vertex.line) | {"change": change.kind, "graph": vertex.source.spec.has_references}
    if change.kind == "renamed" and change.before:
        fields["oldSymbolId"] = change.before.id
    return fields | {"inert": True} if change.inert else fields


def _reached(reach: Reach, whole: Vertex | None) -> Fields:
    """`whole` is the type or file that was asked about. A path to one of its members ends there."""
    via = [*(vertex.id for vertex in reach.steps()), reach.change.vertex.id][: reach.depth + 1]
    fields = _place(reach.vertex, reach.line) | {
        "via": [*via, whole.id] if whole and whole != reach.change.vertex else via,
        "depth": reach.depth,
        "confidence": reach.confidence.name.lower(),
        "use": _KINDS.get(reach.edge.kind, reach.edge.kind),
    }
    # The path ends at a file that is still there, so it does not tell which name lost its meaning.
    change, edge = reach.change, reach.edge
    is_unbound = reach.depth == 1 and change.kind == "modified" and change.vertex.kind == "file" != edge.head.kind
    return fields | {"name": edge.name} if is_unbound and edge.name and not whole else fields


def _name_only(vertex: Vertex, places: int, is_gone: bool) -> Fields:
    if is_gone or is_read(vertex):
        listed_by = {"tool": "search_codebase", "args": {"query": f"must:{vertex.name}", "limit": 200}}
    else:
        arguments = {"symbol": vertex.id, "direction": "callers", "minConfidence": "possible"}
        listed_by = {"tool": "call_graph", "args": arguments}
    return {"symbolId": vertex.id, "name": vertex.name, "count": places, "listedBy": listed_by}


def _implied(changes: list[Change]) -> set[str]:
    kinds = {change.vertex: change.kind for change in changes if change.kind != "modified"}
    return {
        change.vertex.id
        for change in changes
        if change.vertex.symbol != NO_SYMBOL
        and kinds.get(parent_of(change.vertex)) == change.kind
        and (not change.before or change.before.name == change.vertex.name)
    }
