"""Scala's rules for scopes, members, calls and the edges that they make."""

from collections.abc import Iterable, Sequence

from satori.extract.expressions import TUPLE, Defined, Import, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, END, TYPE, VALUE
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import evaluation, names, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.members import Owner
from satori.graph.resolving.overloads import Ranking
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    NOT_KNOWN,
    Foreign,
    Generic,
    Instance,
    Package,
    Slot,
    Type,
    Value,
    Values,
    given,
    substitute,
)
from satori.languages.java.neighbours import Neighbour
from satori.languages.java.terms import ABSTRACT
from satori.languages.scala import (
    callees,
    conformance,
    edges,
    hierarchy,
    inference,
    java_view,
    library_types,
    spellings,
)
from satori.languages.scala.evaluation import EVALUATORS
from satori.languages.scala.hierarchy import has_flag
from satori.languages.scala.project import ScalaProject
from satori.languages.scala.scopes import Scopes
from satori.languages.scala.terms import ALIAS, OBJECT, WILDCARD


class ScalaPolicy(Neighbour):
    project_model = ScalaProject
    project: ScalaProject
    constructor_name = "this"
    ranking = Ranking.MOST_SPECIFIC
    max_type_depth = inference.MAX_TYPE_DEPTH

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.scopes = Scopes(engine, self.project)

    # Scopes

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        return self.scopes.look_up(name, where, at, space)

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        """Give a definition or an import as it is. A `val` that is about to be called comes after its `Slot`."""
        engine = self.engine
        binding = scope.scope.names[name][position]
        written = binding.value
        if type(written) is Member and type(written.owner) is Import:
            owners = engine.evaluate(written.owner, scope, binding.at, VALUE)
            return self.scopes.imported_name(owners, written.name, space, scope.source)
        if space == CALLEE and not (type(written) is Defined and scope.source.definition(written.scope).scope.name):
            values = names.binding(engine, scope, name, position, VALUE)
            return values if binding.symbol == NO_SYMBOL else (Slot(Vertex(scope.source, binding.symbol)), *values)
        return engine.evaluate(written, scope, binding.at, VALUE) or NOT_KNOWN

    # Imports

    def package_member(self, package: Package, name: str, space: int) -> Values:
        return self.scopes.in_package(package.name, name, space, None) or self.scopes.missing(package, name, space)

    def imported(self, site: Site) -> Iterable[Vertex]:
        return edges.imported(self.engine, site)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        for name, bindings in source.module.scope.names.items():
            own = [each for each in bindings if each.end == END and name != WILDCARD]
            if own and own[0].symbol != NO_SYMBOL:
                yield name, Vertex(source, own[0].symbol)
            elif own:
                found = (self.scopes.look_up(name, source.module, own[0].at, space) for space in (TYPE, CALLEE))
                if vertex := targets.first_vertex(each for values in found for each in values):
                    yield name, vertex

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        if type(owner) is Package:
            return self.package_member(owner, name, space)
        found = hierarchy.select(self.engine, (owner,), name, space)
        return found or hierarchy.missing(self.engine, (owner,), name, space)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        return hierarchy.select(self.engine, (owner,), name, space) or None

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        """Return every overload, or else what a wildcard exports."""
        if name == "MODULE$" and has_flag(of, OBJECT):  # Java's name for an object's instance.
            return (Instance(of, exact=True),)
        bindings = enumerate(of.scope.names.get(name, ()))
        own = [at for at, each in bindings if each.end == END and each.spaces & space]
        found = tuple(value for at in own for value in names.binding(self.engine, of, name, at, space))
        return found or self.scopes.through_wildcards(of, name, names.ANYWHERE, space) or None

    def bases(self, of: Definition) -> Values:
        return hierarchy.bases(self.engine, of)

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return EVALUATORS | {Import: self.scopes.path, Member: self._member}

    def _member(self, engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
        """Read the owner as a value even in a type's path, as in `x.Inner`."""
        return self.scopes.selected(engine.evaluate(node.owner, where, at, VALUE), node.name, space, where.source)

    def instance(self, of_type: Value) -> Values:
        """Look through an alias. An abstract type is a variable, until its use shows what it is."""
        if type(of_type) is Foreign:
            return (library_types.normalized(of_type),)
        if type(of_type) is not Type or not has_flag(of_type.of, ALIAS):
            return super().instance(of_type)
        of = of_type.of
        if has_flag(of, ABSTRACT):
            return (Generic(of, of.scope.name),)
        return substitute(self.engine.once(self.results, of), given(of, of_type.arguments)) or NOT_KNOWN

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """Keep the argument of `F[A]` in a nameless library type, beside the variable."""
        if type(generic) is Generic:
            return generic, Foreign("", arguments)
        return super().apply(generic, arguments)

    def element(self, value: Value) -> Values:
        return inference.element(self.engine, value)

    def nth(self, value: Value, position: int) -> Values:
        is_tuple = type(value) is Foreign and value.name.startswith(TUPLE)
        parts = value.arguments if is_tuple and type(value) is Foreign else ()
        return (parts[position] if 0 <= position < len(parts) else ()) or NOT_KNOWN

    # Calls and overloads

    def callees(self, site: Site) -> Values:
        called, read = callees.meaning(self.engine, site)
        return called or read

    def fit(self, argument: Values, parameter: Values) -> int:
        return conformance.fit(self.engine, argument, parameter)

    def results(self, of: Definition) -> Values:
        """Return the declared type or the body's, which is no guess: it is what the compiler infers."""
        return self.engine.evaluate(of.scope.returns, of, of.scope.start, VALUE)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        return edges.resolve(self.engine, site)

    def overrides(self, method: Vertex, target: Target) -> bool:
        return edges.overrides(self.engine, method, target)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        return edges.could_be(site, symbol)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        return spellings.names_of(self.engine, symbol)

    def worth_resolving(self, sites: list[Site], symbol: Vertex) -> list[Site]:
        return spellings.worth_resolving(sites, symbol)

    def alias_values(self, alias: Site) -> Values:
        return spellings.alias_values(self.engine, alias)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        own = site.where
        heir = own.vertex if own.symbol != NO_SYMBOL else Vertex(site.source, site.owner)
        for base in evaluation.value_of_type(self.engine, site.expression, own, own.scope.start - 1):
            if type(base) is Instance and base.of.symbol != NO_SYMBOL:
                yield heir, base.of.vertex

    # What Java sees

    def types_for_java(self, package: str, name: str) -> Values:
        """An object `A` is the class `A$`, and also `A` where no class has that name."""
        own = name.removesuffix("$")
        if own.endswith("$package"):  # The class that holds the top level of a file.
            files = self.project.files_called(f"{own.removesuffix('$package')}.scala")
            return tuple(Type(each.module) for each in files if (each.module.scope.extra or "") == package)
        classes = self.scopes.in_scala(package, own, TYPE) if own == name else ()
        found = classes or self.scopes.in_scala(package, own, VALUE)
        defined = (each.of for each in found if isinstance(each, Type | Instance) and each.of.scope.name == own)
        return tuple(Type(of) for of in defined if of.scope.kind == CLASS)

    def methods_for_java(self, of: Definition, name: str) -> Sequence[Definition]:
        return java_view.methods(self.engine, of, name)

    def accessors_for_java(self, symbol: Vertex) -> Sequence[Definition]:
        return java_view.accessors(self.engine, symbol)
