"""Finds the places that call or name a symbol, and says which step each of them is."""

import re
from collections.abc import Callable, Iterator

from satori.extract.uses import FUNCTION
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.impact.mentions import is_read
from satori.graph.references.finder import Finder
from satori.graph.references.records import Certainty, Form, Reference, Role
from satori.graph.references.subject import subject_of
from satori.graph.relations import TYPE_KINDS, callers, heirs
from satori.graph.selection import steps
from satori.graph.selection.lines import Lines
from satori.graph.selection.steps import Link, Step

_MAX_CONDITIONS = 3
_NO_USES = (Role.DEFINITION, Role.OVERRIDE, Role.IMPORT, Role.COMMENT, Role.TEXT)


class Users:
    """A doubtful use gets the `need` that is given, and so counts only in tests that reach that too."""

    def __init__(self, graph: Graph, lines: Callable[[ParsedFile], Lines]) -> None:
        self._graph = graph
        self._lines = lines
        self._finder = Finder(graph, only_mentions=True)

    def calling(self, head: Vertex, need: Vertex | None) -> Iterator[Link]:
        for edge in callers(self._graph, head):
            step = _step_of_call(edge)
            is_sure = step is steps.CALL or step is steps.CALLBACK
            yield self._link(edge.tail, edge.at, step, None if is_sure else need)
        if head.kind in TYPE_KINDS:
            yield from (Link(edge.tail, steps.HEIR, edge.at) for edge in heirs(self._graph, head))

    def naming(self, head: Vertex, need: Vertex | None) -> Iterator[Link]:
        """Yield the uses that are no calls, in code and in strings."""
        references = self._finder.find(subject_of(self._graph, head)).references
        self._graph.check_deadline()
        for reference in references:
            occurrence = reference.occurrence
            if reference.certainty is Certainty.OTHER or reference.role in _NO_USES:
                continue
            if reference.source.family != head.source.family:
                continue
            tail = self._lines(reference.source).owner_at(occurrence.at)
            if tail.kind == "interface":
                continue
            is_sure = reference.certainty >= Certainty.LIKELY
            if reference.role is Role.STRING:
                step = self._step_of_string(head, tail, reference)
            else:
                step = self._step_of_name(head, tail, reference) if is_sure else _step_of_guess(head, reference)
            if step:
                yield self._link(tail, occurrence.at, step, None if is_sure else need)

    def _step_of_name(self, head: Vertex, tail: Vertex, reference: Reference) -> Step | None:
        at = reference.occurrence.at
        before = self._lines(tail.source).before(at)
        if head.kind in TYPE_KINDS:
            own = tail.definition
            is_parameter = own and own.scope.kind == FUNCTION and at < own.scope.start and b"=" not in before
            context = tail.source.spec.reach.type_context
            is_only_named = is_parameter or (context and re.search(context.encode(), before))
            return steps.TYPE_NAMED if is_only_named else steps.VALUE
        if reference.role is Role.TYPE:
            return None
        if head.kind == "constant" and before.strip() == b"@":  # That stores the function, which does not read it.
            return None
        if is_read(head):
            return steps.PROPERTY if head.kind == "method" else steps.READ
        is_rebound = reference.role is Role.WRITE or f".{head.name} = ".encode() in before  # `a.f = a.f.bind(a)`
        return None if is_rebound else steps.VALUE

    def _step_of_string(self, head: Vertex, tail: Vertex, reference: Reference) -> Step | None:
        lines = self._lines(tail.source)
        at = reference.occurrence.at
        before = lines.before(at)
        if reference.certainty >= Certainty.LIKELY and before.endswith((b".", b":")):
            return steps.DOTTED_PATH
        if tail.is_test and head.kind == "function" and head.facts.start_line < head.line:
            return steps.IN_TEST_STRING  # A decorator may make it a command, or a template's filter.
        is_export = head.qualified == head.name and tail.kind in ("file", "constant") and not tail.is_test
        return steps.QUOTED if lines.is_quoted(at, reference.name) and not is_export else None

    def _link(self, tail: Vertex, at: int, step: Step, need: Vertex | None) -> Link:
        """Make the link for a use. The conditions in a test are taken to hold."""
        if tail.is_test:
            return Link(tail, step, at, 0, need)
        branches, loops = self._lines(tail.source).conditions_around(at, tail)
        cost = min(branches, _MAX_CONDITIONS) * steps.BRANCH_COST + min(loops, _MAX_CONDITIONS) * steps.LOOP_COST
        return Link(tail, step, at, cost, need)


def _step_of_call(edge: Edge) -> Step:
    if edge.confidence == Confidence.POSSIBLE:
        return steps.SAME_NAME
    if edge.kind == "callback":
        return steps.CALLBACK
    return steps.CALL if edge.confidence == Confidence.EXACT else steps.DISPATCH


def _step_of_guess(head: Vertex, reference: Reference) -> Step | None:
    """Accept a member of something unknown, and any word in a language that is matched by name."""
    _, expression, form = reference.occurrence.reading
    is_member = form in (Form.NAME, Form.SHORTHAND) and not isinstance(expression, str)
    if reference.role is Role.TYPE and head.kind not in TYPE_KINDS:
        return None
    return steps.SAME_NAME if is_member or not reference.source.spec.is_resolved else None
