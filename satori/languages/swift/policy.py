"""Swift's rules for names, members, calls and edges."""

from collections.abc import Iterable

from satori.extract.expressions import Import, last_name
from satori.extract.uses import CALLEE, CLASS, EXTENSION, GETTER, MODULE, VALUE, Use
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members, names, overloads
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.library import LibraryCall
from satori.graph.resolving.members import Owner
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target, first_vertex
from satori.graph.resolving.values import (
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.swift import callees, choice, conversions, hierarchy, library, lookup, top_level
from satori.languages.swift.evaluation import EVALUATORS
from satori.languages.swift.hierarchy import is_protocol
from satori.languages.swift.project import SwiftProject
from satori.languages.swift.terms import ALIAS, INIT, ON_TYPE, PRIVATE, SUBSCRIPT


class SwiftPolicy(Policy):
    project_model = SwiftProject
    project: SwiftProject
    constructor_name = INIT
    max_type_depth = 4

    # Scopes and imports

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        if name in scope.scope.generics:
            return (Generic(scope, name),)
        bindings = scope.scope.names.get(name, ())
        if scope.scope.kind == MODULE and not any(0 < each.start <= at < each.end for each in bindings):
            return None  # The top level is the whole module's.
        return names.bound(self.engine, scope, name, at, space, late)

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        if name in scope.scope.generics:
            return (Generic(scope, name),)
        return self.engine.once(lookup.in_type, self.engine, scope, name, space) or None

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        found = self.engine.once(top_level.find, self.engine, name, source, space)
        if found := found or top_level.module_named(self.engine, name, source):
            return found
        # It may be a property that a library's generic type gives to its heirs and extensions.
        return (Foreign(name), UNKNOWN) if space == VALUE and name[0].islower() else (Foreign(name),)

    def imported(self, site: Site) -> Iterable[Vertex]:
        module = site.expression.module if isinstance(site.expression, Import) else ""
        return map(Vertex, self.project.imported_files(module, site.source))

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        module = source.module
        for name, bindings in module.scope.names.items():
            shared = next((at for at, each in enumerate(bindings) if not each.spaces & PRIVATE), None)
            values = () if shared is None else names.binding(self.engine, module, name, shared, CALLEE)
            if vertex := first_vertex(values):
                yield name, vertex

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        return lookup.member(self.engine, (owner,), name, space, None)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        return lookup.declared_member(self.engine, owner, name, space, None) or None

    def bases(self, of: Definition) -> Values:
        return hierarchy.bases(self.engine, of)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return hierarchy.parts(self.engine, of)

    def self_type(self, where: Definition | None) -> Values:
        return self.engine.once(hierarchy.self_type, self.engine, where)

    def holder(self, member: Vertex) -> Definition | None:
        part = self.engine.kept(hierarchy.part_holding, member)
        found = hierarchy.extended(self.engine, part) if part else None
        return found if isinstance(found, Definition) else None

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return EVALUATORS

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """A type that has arguments already was named by an alias, whose own parameters are meant."""
        alias = _generic_alias((generic,))
        if alias:
            return substitute((generic,), given(alias, arguments))
        return (generic,) if getattr(generic, "arguments", ()) else super().apply(generic, arguments)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        if isinstance(want, Foreign) and want.name in ("Sequence", "Collection"):
            return (self.element(value),)
        return members.arguments_as(self.engine, value, want)

    def element(self, value: Value) -> Values:
        sequence = value if isinstance(value, Foreign) else lookup.as_sequence(self.engine, value)
        if sequence is None and isinstance(value, Instance):
            return self._literal_element(value)
        return library.element(sequence) if sequence else NOT_KNOWN

    def _literal_element(self, value: Instance) -> Values:
        """Return what the array literal lists by which a value is written."""
        for each in lookup.declared_member(self.engine, value, INIT, CALLEE, None):
            if isinstance(each, Function) and each.of.scope.labels == ["arrayLiteral"]:
                return overloads.parameter(self.engine, each, 0)
        return (value,) if hierarchy.conforms(self.engine, value.of, "OptionSet") else NOT_KNOWN

    def item(self, value: Value) -> Values:
        if isinstance(value, Foreign):
            return value.arguments[-1] if value.arguments else NOT_KNOWN
        subscripts = lookup.declared_member(self.engine, value, SUBSCRIPT, CALLEE, None)
        results = calls.returned_by_any(self.engine, subscripts)
        return results if len(results) == 1 else NOT_KNOWN

    def nth(self, value: Value, position: int) -> Values:
        for each in members.bounds(self.engine, value) if isinstance(value, Generic) else (value,):
            if isinstance(each, Foreign) and library.is_tuple(each):
                return union(each.arguments[position : position + 1]) or NOT_KNOWN
        return NOT_KNOWN

    # Calls

    def callees(self, site: Site) -> Values:
        return callees.chosen(self.engine, site)

    def call(self, callee: Value, site: Site) -> Values:
        engine = self.engine
        if isinstance(callee, Function) and callee.of.scope.name != INIT:
            return substitute(calls.returned(engine, callee), choice.inferred(engine, callee, site, with_closures=True))
        if isinstance(callee, Type):
            return (self._made(callee, site),)
        if isinstance(callee, Instance):
            return calls.returned_by_any(engine, self.member(callee, "callAsFunction", CALLEE)) or NOT_KNOWN
        if isinstance(callee, Function | Super):
            return ()
        return (callee,) if isinstance(callee, Generic) else calls.call(engine, callee, site)

    def _made(self, made: Type, site: Site) -> Instance:
        """Return the instance that a construction gives, with the type arguments that its own imply."""
        arguments = made.arguments
        if made.of.scope.generics and not arguments:
            chosen = (each for each in calls.callees(self.engine, site) if isinstance(each, Function))
            known = next((choice.inferred(self.engine, each, site, with_closures=True) for each in chosen), {})
            arguments = tuple(known.get(Generic(made.of, name), ()) for name in made.of.scope.generics)
        is_exact = last_name(site.expression) == made.of.scope.name
        return Instance(made.of, arguments, made.is_self, is_exact)

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if owner.name in library.MODULES or (name[0].isupper() and library.is_typed(owner)):
            return (Foreign(name if owner.name in library.MODULES else f"{owner.name}.{name}"),)
        found = library.property_of(owner, name) if space != CALLEE or library.is_tuple(owner) else None
        return found or (Foreign(name, (), owner),)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return library.result(LibraryCall(self.engine, callee, site))

    # Edges

    def resolve(self, site: Site) -> Resolution:
        return callees.resolve(self.engine, site)

    def targets(self, callee: Value, site: Site) -> list[Target]:
        return callees.of_callee(self.engine, callee, site)

    def overrides(self, method: Vertex, target: Target) -> bool:
        """A requirement is met by a conformer's method, or by a default in an extension of a protocol."""
        engine = self.engine
        if target.receiver is None or method == target.vertex:
            return False
        part = engine.kept(hierarchy.part_holding, method)
        above = engine.kept(hierarchy.part_holding, target.vertex)
        if part is None or above is None or part is above or not hierarchy.can_be_overridden(engine, above):
            return False
        holder = hierarchy.extended(engine, part)
        if is_protocol(holder) and is_protocol(above) and part.scope.kind == EXTENSION:
            is_heir = hierarchy.conforms(engine, holder, above) and (
                hierarchy.conforms(engine, holder, target.receiver)
                or hierarchy.conforms(engine, target.receiver, holder)
            )
        else:
            is_heir = holder is not target.receiver and hierarchy.conforms(engine, holder, target.receiver)
        return is_heir and self._has_same_signature(method.definition, target.vertex.definition)

    def _has_same_signature(self, own: Definition | None, other: Definition | None) -> bool:
        if own is None or other is None:
            return all(each is None or each.scope.flags & GETTER for each in (own, other))
        if own.scope.labels != other.scope.labels or (own.scope.flags ^ other.scope.flags) & (ON_TYPE | GETTER):
            return False
        return all(
            conversions.may_be_same(*(overloads.parameter(self.engine, Function(each), at) for each in (own, other)))
            for at in range(len(own.scope.labels))
        )

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        """A call on an unknown receiver may be of any member in sight that takes its labels."""
        own = symbol.definition
        part = self.engine.kept(hierarchy.part_holding, symbol)
        if part is None or own is None or own.scope.flags & GETTER:
            return False
        is_private = all(each.spaces & PRIVATE for each in part.scope.names.get(symbol.name, ()))
        if is_private and symbol.source is not site.source:
            return False
        return own.scope.kind == CLASS or choice.takes(Function(own), site)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """A type is also made by `.init`, and an initialiser is called by the name of each type that inherits it."""
        own = symbol.definition
        if own is None or (own.scope.kind != CLASS and own.scope.name != INIT):
            return (symbol.name,)
        if own.scope.kind == CLASS or own.parent is None:
            return symbol.name, INIT
        holder = hierarchy.extended(self.engine, own.parent)
        found = [own.parent.scope.name, holder if isinstance(holder, str) else holder.scope.name]
        found += [heir for heir in library.BASES if hierarchy.conforms(self.engine, heir, holder)]
        seen = set(found)
        for name in found:
            heirs = [site.where.scope.name for site in self.engine.files.sites_named(name, Use.BASE)]
            heirs += [last_name(site.expression) for site in self.engine.files.sites_named(name, Use.ALIAS)]
            found += [heir for heir in dict.fromkeys(heirs) if heir not in seen]
            seen.update(heirs)
        return INIT, *(name.rpartition(".")[2] for name in found)


def _generic_alias(values: Values) -> Definition | None:
    """Return the alias whose type parameters occur in a type."""
    for value in values:
        if isinstance(value, Generic) and value.of.scope.flags & ALIAS:
            return value.of
        for inner in getattr(value, "arguments", ()):
            if found := _generic_alias(inner):
                return found
    return None
