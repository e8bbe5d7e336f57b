"""Gives an edge to each place that names a symbol without calling it. `graph/references/` finds those places."""

from collections.abc import Iterator
from typing import NamedTuple

from satori.extract.expressions import Expression
from satori.extract.uses import CALLEE, GETTER, TYPE, VALUE, Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import parent_of
from satori.graph.references.finder import Finder
from satori.graph.references.records import MEMBER_KINDS, Certainty, Form, Occurrence, Reference, Role
from satori.graph.references.subject import subject_of
from satori.graph.relations import TYPE_KINDS
from satori.graph.resolving.resolver import failure
from satori.graph.resolving.values import NOT_KNOWN, Values

REFERENCES = (Use.CALL, Use.NEW, Use.BASE, Use.IMPORT, Use.PASS)

_NO_USES = (Role.DEFINITION, Role.OVERRIDE, Role.IMPORT)


class Mention(NamedTuple):
    """A name in the text, with the chain of members that leads to it."""

    owner: Vertex
    at: int
    expression: Expression


def is_read(symbol: Vertex) -> bool:
    """Tell whether a symbol is a value, or a property that looks like one."""
    own = symbol.definition
    return symbol.kind in ("constant", "field", "macro") or bool(own and own.scope.flags & GETTER)


class Mentions:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._finder = Finder(graph, only_mentions=True)

    def of(self, head: Vertex) -> Iterator[Edge]:
        """Yield an edge for each mention of a symbol.

        It is only possible on an unknown receiver, and in another file of a language that is not resolved.
        """
        subject = subject_of(self._graph, head)
        if not subject.symbols:
            return
        found = self._finder.find(subject)
        # A type that only sets up its own member does not make all its users depend on that.
        itself = (head, parent_of(head)) if head.kind in MEMBER_KINDS else (head,)
        for reference in found.references:
            if reference.certainty < Certainty.POSSIBLE:
                break
            source, occurrence = reference.source, reference.occurrence
            if not _is_mention(source, occurrence, reference.name, head):
                continue
            if reference.certainty is Certainty.POSSIBLE and not _may_count(reference, head):
                continue
            if (owner := reference.owner) not in itself:
                confidence = Confidence(reference.certainty)
                yield Edge(owner, head, source, occurrence.at, confidence, "mention", reference.name)
        self._graph.check_deadline()

    def within(self, source: ParsedFile, name: str, head: Vertex) -> Iterator[Mention]:
        """Yield a name's occurrences, except stored references, declarations, imports, labels, comments and strings."""
        for occurrence in self._finder.within(source, name):
            role, expression, form = occurrence.reading
            if form is Form.NAME and role is not Role.STRING and _is_mention(source, occurrence, name, head):
                owner = Vertex(source, source.symbol_around(source.line_at(occurrence.at)[0]))
                yield Mention(owner, occurrence.at, expression)

    def values(self, mention: Mention, as_value: bool) -> Values:
        """Evaluate a mention as a value alone, or else as a value, a function and a type."""
        source = mention.owner.source
        resolver = self._graph.resolver(source, keeps_slots=as_value)
        spaces = (VALUE,) if as_value else (VALUE, CALLEE, TYPE)
        where = source.scope_at(mention.at)
        try:
            found = (resolver.evaluate(mention.expression, where, mention.at, space) for space in spaces)
            return tuple(value for values in found for value in values)
        except Exception as error:  # One odd expression must not cost the whole answer.
            self._graph.losses.note([failure(error, source, mention.at)])
            return NOT_KNOWN


def _is_mention(source: ParsedFile, occurrence: Occurrence, name: str, head: Vertex) -> bool:
    """Tell whether an occurrence is a use for which the graph has no edge. A function that is passed has one."""
    if occurrence.reading.role in _NO_USES:
        return False
    if head.kind in TYPE_KINDS or is_read(head):
        return True
    end = occurrence.at + len(name.encode())
    return not any(occurrence.at <= site.at < end for site in source.sites_named(name, Use.PASS))


def _may_count(reference: Reference, head: Vertex) -> bool:
    """Tell whether a match by name alone is worth a look."""
    if not reference.source.spec.is_resolved or reference.name != head.name:
        return True
    _, expression, form = reference.occurrence.reading
    return form is Form.NAME and not isinstance(expression, str) and head.kind in MEMBER_KINDS and is_read(head)
