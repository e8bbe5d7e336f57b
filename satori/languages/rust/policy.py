"""Rust's answers to the engine. Each part builds on those before it: names, impls, methods, calls and evaluation."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from satori.extract.expressions import Defined, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, FINAL, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, names, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    substitute,
    vertex_of,
)
from satori.languages.rust.calls import Calls, owner_of_callee
from satori.languages.rust.evaluation import Evaluation, with_unit_values
from satori.languages.rust.impls import Impls, is_trait, matches, type_arguments
from satori.languages.rust.methods import Methods
from satori.languages.rust.names import Names, is_public
from satori.languages.rust.project import RustProject
from satori.languages.rust.terms import ALIAS, MACROS, METHOD, Macro, ModuleFile, Receiver

_IMPORTED_SPACES = (CALLEE, TYPE, MACROS)


class RustPolicy(Policy):
    """Members are found by Rust's own evaluator for `Member`, so the engine's hooks for them are never asked."""

    project_model = RustProject
    project: RustProject

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.names = Names(engine, self.project)
        self.impls = Impls(engine)
        self.methods = Methods(engine, self.names, self.impls)
        self.calls = Calls(engine, self.impls, self.methods)

    # Scopes

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        found = self.names.look_up(name, where, at, space)
        if space == VALUE and found and type(found[0]) is Type:
            return with_unit_values(self.engine, found)
        return found

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        """Give an item as it is: a struct stays a type in every space, and a function has no `Slot`."""
        value = scope.scope.names[name][position].value
        if type(value) is Defined:
            return evaluation.defined(scope.source.definition(value.scope))
        return names.binding_value(self.engine, scope, name, position, space)

    # Imports

    def imported(self, site: Site) -> Iterable[Vertex]:
        """Yield what a `use` or a `mod` names. An item also brings in the file that defines it."""
        name = last_name(site.expression) or "."
        is_mod_item = isinstance(site.expression, ModuleFile)
        for space in _IMPORTED_SPACES:
            values = self.engine.evaluate(site.expression, site.where, site.at, space)
            for vertex in filter(None, map(vertex_of, values)):
                if vertex.symbol != NO_SYMBOL:
                    yield vertex
                if is_mod_item or name in self.engine.kept(self.project.import_names, vertex.source):
                    yield Vertex(vertex.source)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        holders = self.names.with_reexported(source.module)
        public = (name for holder in holders for name, bindings in holder.scope.names.items() if is_public(bindings))
        for name in dict.fromkeys(name for name in public if name != "_"):
            found = (self.names.in_module(source.module, name, space) for space in _IMPORTED_SPACES)
            if vertex := targets.first_vertex(chain.from_iterable(found)):
                yield name, vertex

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return Evaluation(self.project, self.names, self.impls, self.methods, self.calls).evaluators()

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return (of, *self.impls.for_type(of)) if of.scope.name else (of,)

    def self_type(self, where: Definition | None) -> Values:
        return self.impls.self_type(where)

    def instance(self, of_type: Value) -> Values:
        """Look through an alias only now, since imports and literals name the alias itself."""
        if isinstance(of_type, Type) and of_type.of.scope.flags & ALIAS:
            return substitute(self.impls.subject(of_type.of), type_arguments(of_type))
        return super().instance(of_type)

    # Calls

    def callees(self, site: Site) -> Values:
        return self.calls.callees(site)

    def fit(self, argument: Values, parameter: Values) -> int:
        fits = not argument or any(matches(want, have, {}) for want in parameter for have in argument)
        return overloads.SAME if fits else overloads.NEVER

    def call(self, callee: Value, site: Site) -> Values:
        return self.calls.call(callee, site)

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        return self.calls.callback_parameter(site, argument, position)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return self.calls.foreign_result(callee, site)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        resolution = targets.resolve(self.engine, site)
        if len(resolution.targets) < 2:
            return resolution
        callees = [callee for callee in calls.callees(self.engine, site) if isinstance(callee, Function | Type)]
        usual = [callee for callee in callees if not self.project.is_definition_off(callee.of)]
        if _are_rival_impls(usual):
            return Resolution(tuple(targets.at_most(resolution.targets, Confidence.POSSIBLE)))
        if not usual or self.project.is_off(site.source, site.at):
            return resolution
        # They are one function under different `cfg`s. Each has the caller, and the usual one stands for them all.
        shown = usual[0].of.vertex
        return Resolution(tuple(target._replace(implied=target.vertex != shown) for target in resolution.targets))

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Type) and callee.of.symbol != NO_SYMBOL:
            is_called = site.kind != Use.PASS or callee.of.scope.parameters  # A tuple struct is a function too.
            return targets.constructed(self.engine, callee) if is_called else []
        found = targets.of_callee(self.engine, callee, site)
        if not isinstance(callee, Function) or callee.receiver is None or callee.of.scope.flags & FINAL:
            return found
        # A trait's method stands for those of its impls only if the receiver's type is left open.
        is_open = isinstance(callee.receiver, Generic) or is_trait(callee.receiver)
        return [target._replace(receiver=callee.of.parent if is_open else None) for target in found]

    def overrides(self, method: Vertex, target: Target) -> bool:
        own = method.definition
        declared = target.vertex.definition
        return bool(target.receiver and own and declared and self.impls.implements_method(own, declared))

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        owner = owner_of_callee(site)
        if isinstance(owner, Receiver):
            own = symbol.definition
            return bool(own and own.scope.flags & METHOD)
        return symbol.kind == "macro" if isinstance(owner, Macro) else symbol.kind in ("function", "method", "class")

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """Add a type's aliases, since `Self(..)` in an impl for an alias is found under the alias's name."""
        own = symbol.definition
        return (symbol.name, *self.impls.aliases_of(own)) if own else (symbol.name,)

    def alias_values(self, alias: Site) -> Values:
        macros = self.names.bound(alias.where, last_name(alias.expression), MACROS)
        return *targets.alias_values(self.engine, alias), *macros

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        """Yield a type and its trait. For a type from outside, what is around the impl stands in as the heir."""
        heirs = (own.of.vertex for own in self.self_type(site.where) if isinstance(own, Type))
        heir = next(heirs, Vertex(site.source, site.owner))
        for base in evaluation.value_of_type(self.engine, site.expression, site.where, site.at):
            if isinstance(base, Instance) and base.of.symbol != NO_SYMBOL:
                yield heir, base.of.vertex


def _are_rival_impls(callees: list[Function | Type]) -> bool:
    """Tell whether several callees are of trait impls for one type, as with `From`. Only one of them is meant."""
    functions = [callee for callee in callees if isinstance(callee, Function)]
    receivers = Counter(each.receiver for each in functions if each.of.parent and each.of.parent.scope.bases)
    return any(count > 1 for count in receivers.values())
