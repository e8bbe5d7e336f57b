"""Kotlin's rules for scopes, members, calls and the edges that they make."""

from collections.abc import Iterable, Sequence

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CLASS, FINAL, FUNCTION, GETTER, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members, names, targets
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Function,
    Generic,
    Instance,
    Package,
    Slot,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.java.neighbours import Neighbour
from satori.languages.java.terms import INTERFACE, PRIVATE
from satori.languages.kotlin import (
    aliases,
    callees,
    evaluation,
    inference,
    java_view,
    overloading,
    overriding,
    packages,
    receivers,
    subtyping,
)
from satori.languages.kotlin.packages import declared_in
from satori.languages.kotlin.project import KotlinProject
from satori.languages.kotlin.terms import ALIAS, DELEGATES


class KotlinPolicy(Neighbour):
    project_model = KotlinProject
    max_type_depth = 5

    # Scopes. The engine finds only types, and the tower finds the rest.

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        if space == TYPE:
            return names.look_up(self.engine, name, where, at, space)
        return evaluation.name(self.engine, name, where, at, space)

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        if scope.parent is not None:
            return names.bound(self.engine, scope, name, at, space, late)
        if space != TYPE:
            return self.own_member(scope, name, space)
        return self.engine.once(packages.type_in_file, self.engine, scope, name) or None

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        if name in scope.scope.generics or scope.scope.flags & ALIAS:
            return None
        holders = dict.fromkeys((scope, subtyping.singleton(scope) or scope))
        return next(filter(None, (self.find_member(Type(each), name, TYPE) for each in holders)), None)

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        return packages.member_type(self.engine, Package(""), name, source) if source.path else packages.outside(name)

    # Imports

    def imported(self, site: Site) -> Iterable[Vertex]:
        return packages.imported(self.engine, site)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        for name in source.module.scope.names:
            for declared in declared_in(source.module, name, ANY)[:1]:
                if declared.symbol != NO_SYMBOL and not declared.flags & PRIVATE:
                    yield name, Vertex(source, declared.symbol)

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        """Answer for no place in particular, so that no extension is in sight."""
        if space == TYPE:
            return packages.member_type(self.engine, owner, name, None)
        return members.member(self.engine, owner, name, space)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        """Show Java a companion's constants, which it reads as the class's own."""
        holders = [of] if space != VALUE else dict.fromkeys((of, subtyping.singleton(of) or of))
        for holder in holders:
            if found := declared_in(holder, name, space):
                return union(each.values(self.engine, space) for each in found)
        return None

    def holder(self, member: Vertex) -> Definition | None:
        declared = java_view.declaration_of(member)
        if declared is None:
            return members.holder(self.engine, member)
        return declared.scope if declared.scope.scope.kind == CLASS else None

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return evaluation.EVALUATORS

    def instance(self, of_type: Value) -> Values:
        return () if type(of_type) is Slot else Policy.instance(self, of_type)

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """Fill in an alias's type parameters, which are left in the type that it stands for. `*` gives nothing."""
        arguments = tuple(() if values == NOT_KNOWN else values for values in arguments)
        if alias := _alias_in((generic,)):
            return substitute((generic,), given(alias, tuple(values or NOT_KNOWN for values in arguments)))
        return Policy.apply(self, generic, arguments)

    # Calls

    def callees(self, site: Site) -> Values:
        return callees.referenced(self.engine, site) if site.kind == Use.PASS else callees.called(self.engine, site)

    def call(self, callee: Value, site: Site) -> Values:
        return inference.call(self.engine, callee, site)

    def results(self, of: Definition) -> Values:
        return inference.results(self.engine, of)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        """Make overloads that cannot be told apart no more than possible, since only one of them is called."""
        values = calls.callees(self.engine, site)
        found = list(dict.fromkeys(target for value in values for target in self.targets(value, site)))
        shown = {target.vertex for target in found if not target.implied}
        if len(shown) > 1:
            found = self._undecided(found, values)
        elif GUESSED in values or UNKNOWN in values or site.kind == Use.PASS:
            found = targets.at_most(found, Confidence.LIKELY)
        for slot in (value for value in values if isinstance(value, Slot)):
            found.append(self._through(slot, bool(shown), GUESSED in values))
        return Resolution(tuple(found), open=not found and UNKNOWN in values)

    def _undecided(self, found: list[Target], values: Values) -> list[Target]:
        """Let a class stand for those of its constructors that cannot be told apart."""
        made = {each.receiver if isinstance(each, Function) else each for each in values if each is not GUESSED}
        possible = [Target(each.vertex, Confidence.POSSIBLE, implied=each.implied) for each in found]
        only = made.pop()
        if made or not isinstance(only, Type):
            return possible
        others = (each._replace(implied=True) for each in possible if each.vertex != only.of.vertex)
        return [Target(only.of.vertex, Confidence.LIKELY if GUESSED in values else Confidence.EXACT), *others]

    def _through(self, slot: Slot, is_implied: bool, is_guess: bool) -> Target:
        """Make a property that holds a function the target. A `var` that starts as a lambda may hold another."""
        declared = java_view.declaration_of(slot.vertex) if slot.vertex.source.language == "kotlin" else None
        may_change = slot.vertex.kind != "field" and declared is not None and not declared.flags & FINAL
        return Target(slot.vertex, Confidence.LIKELY if is_guess or may_change else Confidence.EXACT, None, is_implied)

    def targets(self, callee: Value, site: Site) -> list[Target]:
        """Let a secondary constructor stand for its class, and the class for its primary one."""
        made = callee.receiver if isinstance(callee, Function) else callee
        own = callee.of if isinstance(callee, Function) and callee.of.symbol != NO_SYMBOL else None
        if isinstance(made, Type):
            found = [Target(own.vertex, Confidence.EXACT)] if own and own is not made.of else []
            is_entry = made.of.symbol != NO_SYMBOL and made.of.vertex.kind == "type" and site.kind == Use.NEW
            if made.of.symbol == NO_SYMBOL or is_entry:  # An enum's entry is no use of the enum.
                return found
            return [*found, Target(made.of.vertex, Confidence.EXACT, implied=bool(found))]
        if own is None or not isinstance(callee, Function):
            return []
        return [Target(own.vertex, Confidence.EXACT, self._dispatching(callee))]

    def _dispatching(self, function: Function) -> Definition | None:
        """Return the type whose subtypes' overrides may run instead. For what is expected it is any scope."""
        of, receiver = function.of, function.receiver
        if not isinstance(receiver, Instance) or receiver.exact or of.scope.flags & FINAL:
            return of.parent if overriding.is_expected(of) else None
        line = [receiver.of, *(each.of for each in members.ancestors(self.engine, receiver.of) if type(each) is Type)]
        is_handed_on = any(each.scope.flags & DELEGATES and each.source.language == "kotlin" for each in line)
        return of.parent if is_handed_on and of.parent and of.parent.scope.flags & INTERFACE else receiver.of

    def overrides(self, method: Vertex, target: Target) -> bool:
        return overriding.overrides(self.engine, method, target)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        own = symbol.definition
        if symbol.name != last_name(site.expression):  # Only Lombok's accessors are called by another name here.
            return symbol.source.language == "java" and symbol.kind == "field"
        if own is None or own.scope.flags & GETTER:
            return _may_hold_function(symbol)
        if own.scope.kind != FUNCTION or own.parent is None:
            return False
        if own.scope.flags & PRIVATE and own.source is not site.source:
            return False
        is_member = own.parent.scope.kind == CLASS or receivers.is_extension(own)
        return is_member and (site.kind == Use.PASS or overloading.places(own, site.arguments or ()) is not None)

    def alias_values(self, alias: Site) -> Values:
        return aliases.values(self.engine, alias)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """Look for a secondary constructor's callers under the name of its class."""
        own = symbol.definition
        is_constructor = own and own.parent and symbol.name == "constructor"
        return (own.parent.scope.name,) if own and own.parent and is_constructor else (symbol.name,)

    def accessor_names(self, symbol: Vertex) -> Iterable[str]:
        return *super().accessor_names(symbol), *aliases.other_names(self.engine, symbol)

    def accessed_by(self, site: Site) -> Iterable[Vertex]:
        if site.source.language == "java":
            return java_view.properties_behind(self.engine, last_name(site.expression))
        return self.engine.in_language("java").policy.accessed_by(site)

    # Java

    def types_for_java(self, package: str, name: str) -> Values:
        return java_view.types(self.engine, package, name)

    def methods_for_java(self, of: Definition, name: str) -> Sequence[Definition]:
        return java_view.methods(self.engine, of, name)

    def names_for_java_method(self, method: Vertex) -> Iterable[str]:
        return java_view.property_names(method)

    def accessors_for_java(self, symbol: Vertex) -> Sequence[Definition]:
        return java_view.accessors(self.engine, symbol)


def _alias_in(values: Values) -> Definition | None:
    for value in values:
        if isinstance(value, Generic) and value.of.scope.flags & ALIAS and value.of.source.language == "kotlin":
            return value.of
        for inner in getattr(value, "arguments", ()):
            if found := _alias_in(inner):
                return found
    return None


def _may_hold_function(symbol: Vertex) -> bool:
    return symbol.source.language == "kotlin" and symbol.kind != "constant" and "->" in symbol.facts.signature
