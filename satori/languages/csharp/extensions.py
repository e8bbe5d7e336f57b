"""Finds the extension members that a place sees: methods, and from C# 14 on properties and static members too."""

from collections.abc import Iterator

from satori.extract.expressions import Apply, Expression, Member, last_name
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls, evaluation, extension_methods, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNTOLD
from satori.graph.resolving.values import (
    GUESSED,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Slot,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.csharp import library
from satori.languages.csharp.namespaces import Namespaces
from satori.languages.csharp.project import full_name, namespace_of
from satori.languages.csharp.terms import EXTENDS, EXTENSION_PROPERTY, ON_TYPE

Group = tuple[list[Function], Values]  # Members that are tried together, and the marks that they deserve.


class Extensions:
    def __init__(self, engine: Engine, namespaces: Namespaces) -> None:
        self.engine = engine
        self.namespaces = namespaces
        self.project = namespaces.project

    def methods(self, site: Site) -> Iterator[Group]:
        """Yield the extension methods that a call may mean, in the order in which to try them."""
        engine = self.engine
        callee = site.expression
        written_types: tuple[Expression, ...] = ()
        if type(callee) is Apply:
            written_types = callee.arguments
            callee = callee.generic
        if type(callee) is not Member:
            return
        named = engine.kept(self._methods_called, callee.name)
        if written_types:
            named = [each for each in named if len(each.scope.generics) == len(written_types)]
        if not named:
            return
        receiver = engine.evaluate(callee.owner, site.where, site.at, VALUE)
        if any(library.has_method(value, callee.name) for value in receiver):
            return
        is_type = any(isinstance(value, Type) for value in receiver)
        types = tuple(evaluation.value_of_type(engine, written, site.where, site.at) for written in written_types)
        for near, marks in self._in_sight(named, site.where, receiver):
            if not is_type:
                of_value = [each for each in near if not each.scope.flags & ON_TYPE]
                ranked = extension_methods.ranked(engine, of_value, receiver, types, site)
                doubts = (GUESSED,) if ranked.fit <= UNTOLD else marks
                yield ranked.closest, doubts
                yield ranked.others, doubts
            yield from self._by_subject([each for each in near if each.scope.flags & ON_TYPE], receiver, types, marks)

    def _methods_called(self, name: str) -> list[Definition]:
        return [each for each in self.engine.files.definitions_named(name, "csharp") if each.scope.flags & EXTENDS]

    def property(self, owner: Value, name: str, where: Definition, space: int) -> Values:
        """Return what an extension property holds, and nothing if the owner has none or has a member of its own."""
        engine = self.engine
        named = engine.kept(self._properties).get(name)
        if not named or not isinstance(owner, Instance | Type | Foreign | Generic) or self._has_own(owner, name):
            return ()
        for near, marks in self._in_sight(list(named), where, (owner,)):
            for functions, doubts in self._by_subject(near, (owner,), (), marks):
                slots = [Slot(named[each.of]) for each in functions]
                held = calls.returned_by_any(engine, tuple(functions))
                if space == CALLEE:
                    return *slots, *held, *doubts
                return *held, *doubts, *(slots if engine.keeps_slots else ())
        return ()

    def _properties(self) -> dict[str, dict[Definition, Vertex]]:
        found: dict[str, dict[Definition, Vertex]] = {}
        for site in self.engine.files.sites_named(EXTENSION_PROPERTY, Use.EXTENDED):
            found.setdefault(last_name(site.expression), {})[site.where] = Vertex(site.source, site.owner)
        return found

    def _has_own(self, owner: Value, name: str) -> bool:
        if isinstance(owner, Foreign):
            return library.has_property(owner, name)
        owners = members.bounds(self.engine, owner) if isinstance(owner, Generic) else (owner,)
        find_member = self.engine.policy.find_member
        return any(isinstance(each, Instance | Type) and find_member(each, name, VALUE) for each in owners)

    def _in_sight(
        self, named: list[Definition], where: Definition, receiver: Values
    ) -> Iterator[tuple[list[Definition], Values]]:
        """Yield the members in each namespace that a place sees, the nearest first, and last those that it may see."""
        may_have_own = any(isinstance(value, Foreign) for value in receiver)  # A library's type may have such a member.
        named = [each for each in named if self.project.is_accessible(each, where)]
        seen = [each for each in named if self.project.is_referenced(each, where.source)]
        guessed = [each for each in named if each not in seen and self.project.may_be_referenced(each, where.source)]
        for listed in filter(None, (seen, guessed)):
            for places in self.namespaces.in_sight(where):
                if near := [
                    each for each in listed if namespace_of(each) in places or full_name(each.parent) in places
                ]:
                    yield near, (GUESSED,) if may_have_own or listed is guessed else ()

    def _by_subject(
        self, listed: list[Definition], receiver: Values, types: tuple[Values, ...], marks: Values
    ) -> Iterator[Group]:
        """Group the members that take no receiver as a parameter, by how well it fits the type that they extend."""
        engine = self.engine
        value: Values = tuple(
            Instance(each.of, each.arguments) if isinstance(each, Type) else each for each in receiver
        )
        if any(isinstance(each, Foreign) and not each.owner for each in value):
            value = evaluation.instances(engine, value)  # `String` is `string`.
        by_fit: dict[int, list[Function]] = {}
        for member in listed:
            is_static = bool(member.scope.flags & ON_TYPE)
            if any(isinstance(each, Instance if is_static else Type) for each in receiver):
                continue
            subject = engine.evaluate(member.scope.subject, member, member.scope.start - 1, VALUE)
            known: Known = given(member, types)
            fit = engine.policy.fit(value, substitute(subject, known))
            if fit != NEVER:
                calls.unify(engine, subject, value, known)
                by_fit.setdefault(fit, []).append(Function(member, None, tuple(known.items())))
        for fit in sorted(by_fit, reverse=True):
            yield by_fit[fit], (GUESSED,) if fit <= UNTOLD else marks
