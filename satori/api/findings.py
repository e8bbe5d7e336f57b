"""What `change_impact` has found, as plain records that outlast the graphs."""

from collections.abc import Mapping

from msgspec import Struct, field

from satori.api.replies import Record
from satori.core.errors import NextCall
from satori.core.ids import SymbolId
from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.graph.impact.changes import Change, parent_of
from satori.graph.impact.commands import TestPlan
from satori.graph.impact.hunks import Hunks
from satori.graph.impact.mentions import is_read
from satori.graph.impact.reach import Impact, Reach
from satori.graph.selection.choice import Selection
from satori.graph.selection.steps import Basis

_MAX_NAME_ONLY = 10
_USES = {"override": "call", "overrides": "override"}  # The graph calls a call through a base `override`.


class Hunk(Record):
    start_line: int
    end_line: int


class Changed(Record):
    symbol_id: SymbolId
    file: str
    line: int  # For a deleted symbol, where it was.
    kind: str
    change: str
    graph: bool  # Its dependents can be seen.
    hunks: list[Hunk]
    old_symbol_id: SymbolId | None = None
    inert: bool = False  # Only comments changed, or imports were added.
    name: str = ""  # A route's, in full.


class Reached(Record):
    symbol_id: SymbolId
    file: str
    line: int
    kind: str
    via: list[SymbolId]  # The path from this symbol to the change.
    depth: int
    confidence: str
    use: str
    name: str = ""  # The name that has lost its meaning, where the path does not show it. Or a route's, in full.
    basis: str = ""  # For a test that the graph alone does not lead to: name, class, imports or layout.
    old_name: str = ""  # Of a route that has moved.


class NameOnly(Record):
    """Places that match a symbol by its name alone, and are not followed."""

    symbol_id: SymbolId
    name: str
    count: int
    listed_by: NextCall


class Findings(Struct):
    changed: list[Changed]
    affected: list[Reached]
    tests: list[Reached]
    implied: set[SymbolId]  # The changes that say no more than that of the type or file around them.
    name_only: list[NameOnly]
    name_only_count: int
    unfollowed_count: int
    goes_deeper: bool
    test_files: list[str]  # The likeliest first.
    unfollowed_for_tests: list[SymbolId]  # The nearest to a change come first.
    has_tests: bool  # The repository has any.
    plan: TestPlan = field(default_factory=TestPlan)

    @property
    def longest_list(self) -> int:
        return max(len(self.changed), len(self.affected), len(self.tests))

    @property
    def weak_test_files(self) -> list[str]:
        weak = {test.file for test in self.tests if test.basis}
        return [file for file in self.test_files if file in weak]


def findings_of(
    changes: list[Change],
    impact: Impact,
    selection: Selection,
    other_files: Mapping[str, str],
    asked_about: Vertex | None = None,
    other_hunks: Mapping[str, Hunks] = {},
) -> Findings:
    """`other_files` are those with no graph, each with how it changed."""
    changed = [_changed(change) for change in changes]
    changed += [
        Changed(SymbolId(path), path, 1, "file", how, False, _hunks(other_hunks.get(path, ())))
        for path, how in sorted(other_files.items())
    ]
    reached = impact.reached
    tests = [_reached(reach, asked_about) for reach in _near_tests(reached, selection)]
    near = {test.file for test in tests}
    further = [choice for choice in selection.choices if choice.reach.vertex.source.path not in near]
    tests += [_reached(choice.reach, asked_about, choice.basis) for choice in further]
    return Findings(
        changed,
        [_reached(reach, asked_about) for reach in reached if not reach.is_test],
        tests,
        _implied(changes),
        _name_only(changes, impact),
        impact.name_only.total(),
        impact.unfollowed,
        impact.goes_on,
        _test_files(tests, selection),
        [vertex.id for vertex in selection.unfollowed],
        selection.has_tests,
    )


def _near_tests(reached: list[Reach], selection: Selection) -> list[Reach]:
    """Leave out the tests that call an overridden method but are found to make only other classes that have it."""
    tests = [reach for reach in reached if reach.is_test]
    if selection.unfollowed:
        return tests
    chosen = {choice.reach.vertex.source for choice in selection.choices}
    return [test for test in tests if test.vertex.source in chosen or not test.rests_on_dispatch]


def _test_files(tests: list[Reached], selection: Selection) -> list[str]:
    """Put what is broken first, then what was chosen, and last the near files that were not, such as fixtures."""
    broken = [test.file for test in tests if test.use == "dangling"]
    chosen = [choice.reach.vertex.source.path for choice in selection.choices]
    return list(dict.fromkeys([*broken, *chosen, *(test.file for test in tests)]))


def _changed(change: Change) -> Changed:
    vertex = change.vertex
    old_id = change.before.id if change.kind == "renamed" and change.before else None
    has_graph = vertex.source.spec.has_references
    return Changed(
        vertex.id,
        vertex.source.path,
        vertex.line,
        vertex.kind,
        change.kind,
        has_graph,
        _hunks(change.hunks),
        old_id,
        change.inert,
    )


def _hunks(hunks: Hunks) -> list[Hunk]:
    return [Hunk(*lines) for lines in hunks]


def _reached(reach: Reach, asked_about: Vertex | None, basis: Basis = Basis.GRAPH) -> Reached:
    """A path to a member of the type or file that was asked about goes on to that."""
    change, edge, vertex = reach.change, reach.edge, reach.vertex
    via = [*reach.steps(), change.vertex][: reach.depth + 1]
    if asked_about and asked_about != change.vertex:
        via.append(asked_about)
    ends_at_a_file = change.kind == "modified" and change.vertex.kind == "file" and edge.head.kind != "file"
    is_unbound = ends_at_a_file and reach.depth == 1 and not asked_about
    return Reached(
        vertex.id,
        vertex.source.path,
        reach.line,
        vertex.kind,
        [step.id for step in via],
        reach.depth,
        reach.confidence.name.lower(),
        _USES.get(edge.kind, edge.kind),
        edge.name if is_unbound else "",
        basis.name.lower() if basis else "",
    )


def _name_only(changes: list[Change], impact: Impact) -> list[NameOnly]:
    """Matches of what was changed come before those of what lies on the way."""
    own = {change.vertex for change in changes}
    gone = {change.before for change in changes if not change.now}
    ranked = sorted(impact.name_only.items(), key=lambda pair: (pair[0] not in own, -pair[1]))
    return [
        NameOnly(vertex.id, vertex.name, places, _call_that_lists(vertex, vertex in gone))
        for vertex, places in ranked[:_MAX_NAME_ONLY]
    ]


def _call_that_lists(vertex: Vertex, is_gone: bool) -> NextCall:
    if is_gone or is_read(vertex):
        return NextCall("search_codebase", {"query": f"must:{vertex.name}", "limit": 200})
    return NextCall("call_graph", {"symbol": vertex.id, "direction": "callers", "minConfidence": "possible"})


def _implied(changes: list[Change]) -> set[SymbolId]:
    kinds = {change.vertex: change.kind for change in changes if change.kind != "modified"}
    return {
        change.vertex.id
        for change in changes
        if change.vertex.symbol != NO_SYMBOL
        and kinds.get(parent_of(change.vertex)) == change.kind
        and (not change.before or change.before.name == change.vertex.name)
    }
