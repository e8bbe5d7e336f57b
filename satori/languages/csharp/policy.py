"""C#'s rules for names, members, calls and edges."""

from collections.abc import Iterable

from satori.extract.expressions import Import, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, MODULE, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members, names, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.members import Owner
from satori.graph.resolving.overloads import Ranking
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Super,
    Type,
    Value,
    Values,
    substitute_each,
    union,
)
from satori.languages.csharp import callees, conversions, hierarchy, library
from satori.languages.csharp.evaluation import EVALUATORS
from satori.languages.csharp.extensions import Extensions
from satori.languages.csharp.namespaces import Namespaces
from satori.languages.csharp.project import CSharpProject, namespace_of, outer_types
from satori.languages.csharp.terms import INDEXER, INVOKE, PARTIAL, PRIVATE, UNNAMED_TYPE, VALUE_TYPE, namespace_key


class CSharpPolicy(Policy):
    project_model = CSharpProject
    project: CSharpProject
    implicit_self = True
    ranking = Ranking.BEST_TOTAL
    awaitables = frozenset(("Task", "ValueTask"))
    container_methods = library.CONTAINER_METHODS

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.namespaces = Namespaces(engine, self.project)
        self.extensions = Extensions(engine, self.namespaces)

    # Scopes and imports

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        found = names.look_up(self.engine, name, where, at, space)
        is_unbound = space != CALLEE and len(found) == 1 and found[0] == Foreign(name)
        return (is_unbound and self.namespaces.guess(name, where)) or found

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        if scope.scope.kind != MODULE:
            return names.bound(self.engine, scope, name, at, space, late)
        with_usings = at > scope.scope.start  # A using is read at its scope's start, and does not see the others.
        if with_usings and (alias := names.bound(self.engine, scope, name, at, space, late)) is not None:
            return alias
        return self.engine.once(self.namespaces.find, scope, name, space, with_usings) or None

    def imported(self, site: Site) -> Iterable[Vertex]:
        if isinstance(site.expression, Import):
            types = self.project.imported_types(site.expression.module, site.where)
        else:
            values = self.engine.evaluate(site.expression, site.where, site.where.scope.start, TYPE)
            types = [part for value in values if isinstance(value, Type) for part in self.parts(value.of)]
        return [vertex for each in types for vertex in (Vertex(each.source), each.vertex)]

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        return [(each.scope.name, each.vertex) for each in outer_types(source) if not each.scope.flags & PRIVATE]

    # Members

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        """Keep all of a method's overloads, however many they are."""
        found = self.engine.once(self.inherited_member, owner.of, name, space, isinstance(owner, Super))
        return substitute_each(found, *members.viewpoint(owner)) if found else None

    def inherited_member(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        above = hierarchy.inherited_from(self.engine, of)
        return members.member_with_overloads(self.engine, above if only_bases else [Type(of), *above], name, space)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        return hierarchy.own_member(self.engine, of, name, space)

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        if name == "Value" and isinstance(owner, Instance) and owner.of.scope.flags & VALUE_TYPE:
            return (owner,)  # It was written `T?`.
        base = hierarchy.foreign_base(self.engine, owner)
        if base is None and name not in library.OBJECT_MEMBERS:
            return NOT_KNOWN
        return self.foreign_member(base or library.OBJECT, name, space)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return self.project.parts(of)

    def self_type(self, where: Definition | None) -> Values:
        own = members.self_type(self.engine, where)[0]
        return (Type(self.project.parts(own.of)[0], own.arguments, True),) if isinstance(own, Type) else (own,)

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return EVALUATORS

    def instance(self, of_type: Value) -> Values:
        return library.instance(of_type) if isinstance(of_type, Foreign) else super().instance(of_type)

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Foreign):
            return (Foreign(generic.name.partition("`")[0], arguments, generic.owner),)
        return super().apply(generic, arguments)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        if isinstance(want, Foreign) and want.name in library.SEQUENCES and len(want.arguments) == 1:
            return (self.element(value),)
        return members.arguments_as(self.engine, value, want)

    def element(self, value: Value) -> Values:
        if isinstance(value, Foreign):
            return library.element(value)
        base = hierarchy.foreign_base(self.engine, value) if isinstance(value, Instance) else None
        return library.element(base) if base and base.arguments else NOT_KNOWN

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance):
            if found := calls.returned_by_any(self.engine, self.find_member(value, INDEXER, CALLEE) or ()):
                return found
            value = hierarchy.foreign_base(self.engine, value) or value
        if isinstance(value, Foreign):
            return value.arguments[-1] if value.arguments else library.element(value)
        return NOT_KNOWN

    def nth(self, value: Value, position: int) -> Values:
        if isinstance(value, Foreign):
            return union(value.arguments[position : position + 1]) or EXTERNAL
        return NOT_KNOWN

    def awaited(self, value: Value) -> Values:
        return super().awaited(value) if isinstance(value, Foreign) else NOT_KNOWN

    # Calls and overloads

    def callees(self, site: Site) -> Values:
        return callees.chosen(self.engine, self.extensions, site)

    def fit(self, argument: Values, parameter: Values) -> int:
        return conversions.fit(self.engine, argument, parameter)

    def variadic_types(self, declared: Values) -> tuple[Values, Values]:
        return union(map(self.element, declared)), declared

    def call(self, callee: Value, site: Site) -> Values:
        if isinstance(callee, Instance):
            delegate = conversions.delegate_signature(self.engine, callee)
            return delegate[0] if delegate else NOT_KNOWN
        found = calls.call(self.engine, callee, site)
        return library.instance(callee) if isinstance(callee, Foreign) and found == (callee,) else found

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        """Take a lambda's parameter from its delegate. A library's collection hands its elements to a first lambda."""
        expected = callees.expected_argument(self.engine, site, argument)
        found = [conversions.delegate_parameter(self.engine, expected, position)]
        for callee in calls.callees(self.engine, site):
            if isinstance(callee, Foreign) and callee.owner and callee.owner.arguments:
                is_element = argument == 0 and (position == 0 or callee.name == "Sort")
                found.append(library.element(callee.owner) if is_element else NOT_KNOWN)
        return union(found) or NOT_KNOWN

    # The class library

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if space == VALUE and (found := library.property_of(owner, name)):
            return found
        return (owner,) if name == INVOKE and owner.arguments else (Foreign(name, (), owner),)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return library.plain_result(callee) or super().foreign_result(callee, site)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        resolution = targets.resolve(self.engine, site)
        if site.kind == Use.NEW or not resolution.targets:
            return resolution
        # A variable may be given another method later, so only a method's own name means it.
        name = last_name(site.expression)
        found = [target for target in dict.fromkeys(resolution.targets) if target.vertex.name == name]
        if callees.is_uncertain(self.engine, site):
            found = [Target(target.vertex, Confidence.POSSIBLE) for target in found]
        return Resolution(tuple(found))

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Function) and callee.of.scope.flags & PARTIAL:
            declaring, implementing = hierarchy.declaring_and_implementing(self.engine, callee.of)
            found = targets.of_callee(self.engine, Function(implementing, callee.receiver), site)
            return (
                found
                if declaring is implementing
                else [*found, Target(declaring.vertex, Confidence.EXACT, implied=True)]
            )
        if not isinstance(callee, Type):
            return targets.of_callee(self.engine, callee, site)
        is_made = site.kind == Use.NEW and callee.of.symbol != NO_SYMBOL
        return callees.constructed(self.engine, callee, site) if is_made else []

    def overrides(self, method: Vertex, target: Target) -> bool:
        return hierarchy.overrides(self.engine, method, target)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        own = symbol.definition
        aliases_of = self.project.assemblies.aliases_of
        if own is not None and own.scope.kind == CLASS:
            return symbol.name, UNNAMED_TYPE, namespace_key(namespace_of(own)), *aliases_of(symbol.name)
        is_constructor = own is not None and own.parent is not None and own.parent.scope.name == symbol.name
        return (symbol.name, UNNAMED_TYPE, *aliases_of(symbol.name)) if is_constructor else (symbol.name,)
