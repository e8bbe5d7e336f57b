"""Go's rules for packages, methods, interfaces and calls."""

from collections.abc import Iterable
from itertools import chain

from satori.extract.expressions import TUPLE, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, TYPE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members, names, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import EVALUATORS, Evaluator
from satori.graph.resolving.library import LibraryCall
from satori.graph.resolving.members import Owner
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    EXTERNAL,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Package,
    Slot,
    Type,
    Value,
    Values,
    given,
    own_generics,
    substitute,
    union,
)
from satori.languages.go import library
from satori.languages.go.evaluation import core_argument, core_type, range_variable, underlying
from satori.languages.go.methods import MethodSets, is_interface
from satori.languages.go.project import GoProject, is_test, package_name
from satori.languages.go.terms import MAP, SLICE, RangeVariable, is_exported

_TYPE_KINDS = ("class", "interface", "type")


class GoPolicy(Policy):
    project_model = GoProject
    project: GoProject
    shallowest_base_first = True

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.methods = MethodSets(engine, self.project)

    # Packages. The files of one share their top-level names.

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        return self.engine.once(self._in_own_package, name, source, space)

    def _in_own_package(self, name: str, source: ParsedFile, space: int) -> Values:
        files = self.project.files_declaring(source.folder, package_name(source), name)
        in_sight = [file for file in files if is_test(source) or not is_test(file)]
        if found := self._in_first(in_sight, name, space):
            return found
        # The reader has bound each import under its usual name, but a package may give itself another.
        package = self.engine.kept(self.project.unnamed_imports, source).get(name)
        return (package or Foreign(name),)

    def package_member(self, package: Package, name: str, space: int) -> Values:
        if not is_exported(name):
            return ()
        folder = package.name
        files = self.project.files_declaring(folder, self.project.imported_package(folder), name)
        return self._in_first(files, name, space)

    def _in_first(self, files: list[ParsedFile], name: str, space: int) -> Values:
        if not files:
            return ()
        return names.bound(self.engine, files[0].module, name, names.ANYWHERE, space) or ()

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        return is_exported(name)

    # Members. The bases of a type are the types that it embeds.

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return of, *chain.from_iterable(self.methods.extensions(of).values())

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        """Prefer a method in the type's own file, and put the type's parameters for those that its receiver names."""
        extensions = self.methods.extensions(of).get(name)
        if not extensions:
            return names.bound(self.engine, of, name, names.ANYWHERE, space)
        part = next((each for each in extensions if each.source is of.source), extensions[0])
        method = names.bound(self.engine, part, name, names.ANYWHERE, space) or ()
        return substitute(method, given(part, own_generics(of)))

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        found = self.engine.once(self._underlying_member, owner, name, space)
        return found or members.missing_member(self.engine, owner, name, space)

    def _underlying_member(self, owner: Owner, name: str, space: int) -> Values:
        return union(self.member(value, name, space) for value in underlying(self.engine, owner))

    def bases(self, of: Definition) -> Values:
        embedded = (self.engine.evaluate(base, of, of.scope.start, TYPE) for base in of.scope.bases)
        return tuple(base for base in chain.from_iterable(embedded) if isinstance(base, Type | Foreign))

    # Expressions and types. A named type behaves as its core type does.

    def evaluators(self) -> dict[type, Evaluator]:
        return EVALUATORS | {RangeVariable: range_variable}

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """Evaluate `f[x]` in `f[x]()`, where `f` may be generic or a collection of functions."""
        if isinstance(generic, Slot):
            return ()
        if isinstance(generic, Instance) or (isinstance(generic, Foreign) and generic.name in (SLICE, MAP)):
            return INDIRECT, *self.item(generic)
        return super().apply(generic, arguments)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        core = core_type(self.engine, value) if isinstance(want, Foreign) else None
        return core.arguments if core else members.arguments_as(self.engine, value, want)

    def element(self, value: Value) -> Values:
        return core_argument(self.engine, value, 0)

    def item(self, value: Value) -> Values:
        return core_argument(self.engine, value, -1)

    def nth(self, value: Value, position: int) -> Values:
        if not isinstance(value, Foreign):
            return NOT_KNOWN
        return super().nth(value, position) if value.name == TUPLE else EXTERNAL

    # Calls

    def call(self, callee: Value, site: Site) -> Values:
        if type(callee) is Instance or type(callee) is Generic:
            return core_argument(self.engine, callee, 0)
        return calls.call(self.engine, callee, site)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        if rule := library.rule_for(callee):
            return rule(LibraryCall(self.engine, callee, site))
        return super().foreign_result(callee, site)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        found, is_open = targets.resolve(self.engine, site)
        if site.kind == Use.PASS:  # Handing on a variable says nothing of the function that it was first given.
            meant = [target for target in found if target.vertex.name == last_name(site.expression)]
        elif site.kind == Use.CALL:  # A conversion is no call.
            meant = [target for target in found if target.vertex.kind not in _TYPE_KINDS]
            meant = targets.behind_variables(meant, calls.callees(self.engine, site))
        else:  # A literal is a use of each alias on the way to the type.
            named = self.engine.evaluate(site.expression, site.where, site.at, CALLEE)
            aliases = (value.vertex for value in named if isinstance(value, Slot))
            meant = [*found, *(Target(alias, Confidence.EXACT, implied=bool(found)) for alias in aliases)]
        return Resolution(tuple(each for target in meant for each in self._variants(target, site.source)), is_open)

    def _variants(self, target: Target, caller: ParsedFile) -> list[Target]:
        """Return a target's definitions for each platform of the caller. The most usual one stands for the others."""
        project = self.project
        variants = project.variants(target.vertex)
        if len(variants) < 2:
            return [target]
        for variant in variants:
            if variant.source is caller:
                return [target._replace(vertex=variant)]
        shown = next((each for each in variants if project.is_built_with(each.source, caller)), target.vertex)
        others = (each for each in variants if each != shown and project.is_built_with(caller, each.source))
        return [target._replace(vertex=shown), *(Target(each, Confidence.LIKELY, implied=True) for each in others)]

    def targets(self, callee: Value, site: Site) -> list[Target]:
        """Let a call dispatch only through an interface."""
        if not isinstance(callee, Function) or callee.of.symbol == NO_SYMBOL:
            return targets.of_callee(self.engine, callee, site)
        holders = (getattr(callee.receiver, "of", None), callee.of.parent)
        interface = next((of for of in holders if of and is_interface(of)), None)
        return [Target(callee.of.vertex, Confidence.EXACT, interface)]

    def overrides(self, method: Vertex, target: Target) -> bool:
        own = method.definition
        return own is not None and target.receiver is not None and self.methods.serves(own, target.receiver)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        is_visible = is_exported(symbol.name) or symbol.source.folder == site.source.folder
        return is_visible and super().could_be(site, symbol)

    def implicit_heirs(self, base: Definition) -> Iterable[Definition]:
        return self.methods.implementations(base)

    def implicit_bases(self, heir: Definition) -> Iterable[Definition]:
        return self.methods.interfaces(heir)
