"""Java's rules for scopes, members, calls and the edges that they make."""

from collections.abc import Iterable

from satori.extract.expressions import Defined, Import, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, TYPE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.members import Owner
from satori.graph.resolving.overloads import Ranking
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Package,
    Slot,
    Super,
    Type,
    Value,
    Values,
    truncated,
)
from satori.languages.java import callees, conversions, hierarchy, inference, neighbours
from satori.languages.java.evaluation import EVALUATORS
from satori.languages.java.heirs import fulfils_through_heir
from satori.languages.java.imports import Imports, outside
from satori.languages.java.lombok import generated
from satori.languages.java.lombok.extensions import extension_targets
from satori.languages.java.platform import listed_methods, platform_types
from satori.languages.java.project import JavaProject, is_compact
from satori.languages.java.terms import ARRAY, PRIVATE, STATIC


class JavaPolicy(Policy):
    project_model = JavaProject
    project: JavaProject
    implicit_self = True
    ranking = Ranking.MOST_SPECIFIC
    max_type_depth = 5

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.imports = Imports(engine, self.project)
        self.chains = callees.CallChains(engine)

    # Scopes

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        if scope.parent is not None:
            return names.bound(self.engine, scope, name, at, space, late)
        return self.engine.once(self.imports.in_file, scope, name, space) or None

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        """Find the variables of an initializer block too. They are bound in its class, for the length of the block."""
        own = None if space == CALLEE else names.bound(self.engine, scope, name, at, space)
        return own or names.own_type_member(self.engine, scope, name, space)

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        return outside(name, name, space)

    # Imports

    def package_member(self, package: Package, name: str, space: int) -> Values:
        found = neighbours.types_in(self.engine, package.name, name) if space != CALLEE else ()
        return found or outside(f"{package.name}.{name}", name, space)

    def imported(self, site: Site) -> Iterable[Vertex]:
        return self.imports.imported(site)

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        """List every type that the file defines. One that is not public is still there for the rest of its package."""
        is_own = any(isinstance(binding.value, Defined) for binding in source.module.scope.names[name])
        return is_own and not is_compact(source)

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        bound = hierarchy.class_of(self.engine, (owner,)) if type(owner) is Generic else owner
        return NOT_KNOWN if bound is None else members.member(self.engine, bound, name, space)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        """Return the nearest field or type of a name, but the methods of every supertype."""
        if space != CALLEE:
            found = members.find_member(self.engine, owner, name, space)
            return found and truncated(found, self.max_type_depth)
        if isinstance(owner, Super):
            receiver = Instance(owner.of, exact=True)
        else:
            receiver = Instance(owner.of, owner.arguments, exact=isinstance(owner, Instance) and owner.exact)
        return self.engine.once(hierarchy.methods, self.engine, receiver, name, isinstance(owner, Super)) or None

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        found = members.own_member(self.engine, of, name, space)
        if space == CALLEE:
            return (*(found or ()), *map(Function, generated.generated_methods(self.engine, of, name))) or found
        return generated.generated_member(self.engine, of, name, space) if found is None else found

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if space == CALLEE:
            method = hierarchy.platform_method(hierarchy.supertypes(self.engine, owner), name)
            return (method or Foreign(name, (), owner),)
        if owner.name == ARRAY:  # Its only field is `length`.
            return (Foreign("int"),)
        if constants := listed_methods(owner, name):
            return constants[0].result.value({})
        return (Foreign(name),) if space == TYPE or name in platform_types() else EXTERNAL

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return evaluation.EVALUATORS | EVALUATORS | {Import: self.imports.evaluate}

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """Give nothing for `?`, so that the type parameter stays itself and keeps its bound."""
        return super().apply(generic, tuple(() if values == NOT_KNOWN else values for values in arguments))

    def element(self, value: Value) -> Values:
        iterable = hierarchy.class_of(self.engine, (value,))
        if iterable and not hierarchy.same_class(iterable, Foreign(ARRAY)):
            iterable = hierarchy.seen_as(self.engine, iterable, Foreign("Iterable"))
        found = iterable.arguments[0] if iterable and iterable.arguments else ()
        return found or NOT_KNOWN

    # Calls and overloads

    def callees(self, site: Site) -> Values:
        engine = self.engine
        if site.kind == Use.PASS:
            return callees.referenced(engine, site.expression, site, callees.passed_to_reference(engine, site))
        self.chains.evaluate_before(site)
        return callees.called(engine, calls.named(engine, site), site)

    def fit(self, argument: Values, parameter: Values) -> int:
        return conversions.fit(self.engine, argument, parameter)

    def variadic_types(self, declared: Values) -> tuple[Values, Values]:
        return declared, (Foreign(ARRAY, (declared,)),)

    def call(self, callee: Value, site: Site) -> Values:
        return inference.call(self.engine, callee, site)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return inference.unlisted_result(self.engine, callee, site)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        """Make overloads that cannot be told apart no more than possible, since only one of them is called."""
        if site.kind == Use.PASS:
            components = [value for value in calls.callees(self.engine, site) if isinstance(value, Slot)]
            if components:
                return Resolution(tuple(Target(component.vertex, Confidence.LIKELY) for component in components))
        resolution = targets.resolve(self.engine, site)
        if not resolution.targets:
            return resolution._replace(targets=extension_targets(self.engine, site))
        if sum(not target.implied for target in resolution.targets) < 2:
            return resolution
        possible = (Target(each.vertex, Confidence.POSSIBLE, implied=each.implied) for each in resolution.targets)
        return Resolution(tuple(possible))

    def targets(self, callee: Value, site: Site) -> list[Target]:
        """Let a constructor stand for its class, and the class for those that are implicit or cannot be told apart."""
        if not isinstance(callee, Type) or callee.of.symbol == NO_SYMBOL:
            return targets.of_callee(self.engine, callee, site)
        made = callee.of.vertex
        found = callees.constructors(self.engine, callee, site)
        chosen = [value.of.vertex for value in found if isinstance(value, Function) and value.of.symbol != NO_SYMBOL]
        if len(chosen) == 1 == sum(isinstance(value, Function) for value in found):
            confidence = Confidence.LIKELY if GUESSED in found else Confidence.EXACT
            return [Target(chosen[0], confidence), Target(made, Confidence.EXACT, implied=True)]
        if not chosen and made.kind == "type":  # An enum's constant is no use of the enum.
            return []
        implied = [Target(vertex, Confidence.POSSIBLE, implied=True) for vertex in chosen]
        return [Target(made, Confidence.EXACT), *implied]

    def overrides(self, method: Vertex, target: Target) -> bool:
        """Require a method that a subtype has or inherits, which can see the target and has the same erasure."""
        owns: list[Definition | None] = [*self._generated_for(method)] or [method.definition]
        bases = self._generated_for(target.vertex) or [*filter(None, [target.vertex.definition])]
        pairs = ((own, base) for own in owns for base in bases)
        named_alike = (pair for pair in pairs if (pair[0].scope.name if pair[0] else method.name) == pair[1].scope.name)
        return any(self._overrides(method, own, target, base) for own, base in named_alike)

    def _overrides(self, method: Vertex, own: Definition | None, target: Target, base: Definition) -> bool:
        engine = self.engine
        if base.parent is None:
            return False
        if not targets.is_in_subtype(engine, method, target):
            return bool(own and target.receiver and fulfils_through_heir(engine, own, base, target.receiver))
        if own is None:  # A record's component implements an interface's accessor; any other field does not.
            holder = self.holder(method)
            is_component = holder is not None and hierarchy.component_of(holder, method.name) == method
            return is_component and not base.scope.parameters
        if own.parent is None or own.scope.flags & (PRIVATE | STATIC) or not callees.is_accessible(base, own.source):
            return False
        above = hierarchy.seen_as(engine, Instance(own.parent), Instance(base.parent))
        inherited = hierarchy.own_methods(engine, above, base.scope.name) if isinstance(above, Instance) else []
        erasure = hierarchy.erasure(engine, Function(own))
        return any(function.of is base and hierarchy.erasure(engine, function) == erasure for function in inherited)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        if site.kind == Use.NEW:
            return symbol.kind == "class"
        own, name, count = symbol.definition, last_name(site.expression), len(site.arguments or ())
        has_result = own is not None and (own.scope.returns is not None or own.scope.results)
        is_method = own is not None and has_result and own.scope.name == name
        methods = [own] if own and is_method else self._generated_for(symbol, name)
        return any(overloads.takes(Function(each), count) for each in methods)

    def accessor_names(self, symbol: Vertex) -> Iterable[str]:
        others = neighbours.neighbours(self.engine).values() if symbol.kind == "method" else ()
        renamed = [name for neighbour in others for name in neighbour.names_for_java_method(symbol)]
        return [method.scope.name for method in generated.standing_for(self.engine, symbol)] + renamed

    def accessed_by(self, site: Site) -> Iterable[Vertex]:
        others = neighbours.neighbours(self.engine).values() if site.source.language == "java" else ()
        properties = [symbol for neighbour in others for symbol in neighbour.accessed_by(site)]
        return generated.fields_behind(self.engine, last_name(site.expression)) + properties

    def _generated_for(self, symbol: Vertex, name: str = "") -> list[Definition]:
        """Return the generated methods that stand for a field: all of them, or those of one name."""
        if neighbour := neighbours.neighbour_of(self.engine, symbol.source):
            found = list(neighbour.accessors_for_java(symbol))
        else:
            found = generated.standing_for(self.engine, symbol) if symbol.kind in ("field", "constant") else []
        return [method for method in found if name in ("", method.scope.name)]
