"""Judges the other members of the subject's name, which may override it or be overridden by it."""

import re
from functools import cached_property

from satori.extract.expressions import Apply
from satori.extract.uses import CLASS, TYPE
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Vertex
from satori.graph.graph import Graph
from satori.graph.references.members import Members
from satori.graph.references.records import ANY_TYPE, MEMBER_KINDS, Certainty, Meaning
from satori.graph.references.subject import Subject
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import Foreign, Instance, Type, Value


class Relatives:
    """Where a type has one member of each name, types are compared. Elsewhere the resolver compares methods."""

    def __init__(self, graph: Graph, subject: Subject, holder: Definition) -> None:
        self._graph = graph
        self._subject = subject
        self._holder = holder
        self._resolver = graph.resolver(holder.source, keeps_slots=True)
        self._rules = holder.source.spec.mentions

    def certainty(self, meaning: Meaning) -> Certainty:
        """Say how sure it is that a use of another member has to change with the subject."""
        if self._subject.name == self._resolver.constructor_name:
            return Certainty.OTHER
        if self.overrides(meaning):
            return Certainty.LIKELY
        in_family = Certainty.LIKELY if self._rules.checks_overrides else Certainty.POSSIBLE
        if self._is_overridden_by_subject(meaning):
            may_dispatch = all(self._is_subtype(self._holder, receiver) for receiver in meaning.receivers[:1])
            return Certainty.LIKELY if may_dispatch else in_family
        if self._is_sibling(meaning):
            return in_family
        may_be_tied = self._may_be_tied_by_library(meaning) or any(map(self._may_stand_in, self._holders(meaning)))
        return Certainty.POSSIBLE if may_be_tied or self._fits_by_shape(meaning) else Certainty.OTHER

    def overrides(self, meaning: Meaning) -> bool:
        """Tell whether a member overrides the subject."""
        if self._rules.member_prefixes:
            return any(self._is_subtype(other, self._holder) for other in self._holders(meaning))
        return any(self._replaces(other, own) for other in meaning.symbols for own in self._subject.symbols)

    def _is_overridden_by_subject(self, meaning: Meaning) -> bool:
        if self._rules.member_prefixes:
            return any(self._is_subtype(self._holder, other) for other in self._holders(meaning))
        return any(self._replaces(own, other) for other in meaning.symbols for own in self._subject.symbols)

    def _is_sibling(self, meaning: Meaning) -> bool:
        """Tell whether a member overrides one that the subject overrides too."""
        if self._rules.member_prefixes:
            return any(self._is_subtype(other, root) for root in self._roots for other in self._holders(meaning))
        return any(self._replaces(other, root) for root in self._overridden for other in meaning.symbols)

    def _may_be_tied_by_library(self, meaning: Meaning) -> bool:
        """Tell whether the subject may override a library's member, which this one is or overrides too."""
        if not self._library_bases(self._holder).isdisjoint(meaning.library_types):
            return True
        if ANY_TYPE in meaning.library_types and self._subject.kind == "method":
            return True
        return self._subject.name in self._rules.universal_members and bool(meaning.library_types or meaning.receivers)

    def _may_stand_in(self, other: Definition) -> bool:
        """Tell whether a type may fit the subject's by its shape alone, or by a base from outside the repository."""
        holder, rules = self._holder, self._rules
        if other is holder:
            return False
        if rules.is_structural(holder.scope) or rules.is_structural(other.scope):
            return True
        if rules.checks_overrides and rules.member_prefixes and any(map(self._has_unknown_base, (holder, other))):
            return True
        return rules.checks_overrides and not self._library_bases(holder).isdisjoint(self._library_bases(other))

    def _fits_by_shape(self, meaning: Meaning) -> bool:
        """Tell whether an object of the subject's class may be passed for a receiver's type, or the other way round."""
        if not self._rules.optional_member:
            return False
        holder = self._holder
        others = (other for other in meaning.receivers if other is not holder and meaning.scopes)
        return any(self._fits(holder, other) or self._fits(other, holder) for other in others)

    def _fits(self, given: Definition, wanted: Definition) -> bool:
        """Tell whether a class has all the members that a type requires."""
        if given.vertex.kind != "class":
            return False
        missing = self._member_names(wanted) - self._member_names(given)
        for part in Members(self._graph, wanted.source).lineage(wanted) if missing else ():
            optional = re.findall(self._rules.optional_member, part.source.text[part.scope.start : part.scope.end])
            missing -= {name.decode() for name in optional}
        return not missing

    def _member_names(self, of: Definition) -> set[str]:
        prefix = self._rules.member_prefixes[0]
        lineage = Members(self._graph, of.source).lineage(of)
        names = {name.removeprefix(prefix) for each in lineage for name in each.scope.names if name.startswith(prefix)}
        return names - {self._resolver.constructor_name}

    @cached_property
    def _roots(self) -> list[Definition]:
        """Return the ancestors of the subject's type that declare its name too."""
        members = Members(self._graph, self._holder.source)
        ancestors = members.lineage(self._holder, only_bases=True)
        return [ancestor for ancestor in ancestors if members.bindings(ancestor, self._subject.name)]

    @cached_property
    def _overridden(self) -> list[Vertex]:
        named = self._graph.symbols_named(self._subject.name, self._holder.source)
        return [other for other in named if any(self._replaces(own, other) for own in self._subject.symbols)]

    def _holders(self, meaning: Meaning) -> list[Definition]:
        holders = (self._resolver.holder(symbol) for symbol in meaning.symbols if symbol.kind in MEMBER_KINDS)
        return [scope for scope in meaning.scopes or filter(None, holders) if scope.scope.kind == CLASS]

    def _replaces(self, method: Vertex, other: Vertex) -> bool:
        is_called = method.kind == "method" or method.source.spec.mentions.reads_are_sites  # Then a field may override.
        if not (is_called and other.kind == "method" and all(each.source.spec.is_resolved for each in (method, other))):
            return False
        return self._resolver.overrides(method, Target(other, Confidence.EXACT, self._resolver.holder(other)))

    def _is_subtype(self, heir: Definition, base: Definition) -> bool:
        return heir is base or any(type(each) is Type and each.of is base for each in self._resolver.ancestors(heir))

    def _has_unknown_base(self, of: Definition) -> bool:
        """Tell whether a type has a base that was not understood, such as a mapped type."""
        for base in of.scope.bases:
            values = self._resolver.evaluate(base, of, of.scope.start - 1, TYPE)
            if not values or not all(_is_plain_type(value, type(base) is Apply) for value in values):
                return True
        return False

    def _library_bases(self, of: Definition) -> set[str]:
        return {each.name for each in self._resolver.ancestors(of) if type(each) is Foreign}


def _is_plain_type(value: Value, has_arguments: bool) -> bool:
    """An alias, or a library's type with arguments, may compute its members."""
    if type(value) is Foreign:
        return not has_arguments
    return isinstance(value, Type | Instance) and value.of.scope.returns is None
