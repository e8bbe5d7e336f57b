"""What one language answers for the engine."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from satori.extract.expressions import TUPLE, Expression, last_name
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.library import LibraryCall, Rule
from satori.graph.resolving.members import Owner
from satori.graph.resolving.overloads import Ranking
from satori.graph.resolving.project import ProjectModel
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Package,
    Type,
    Value,
    Values,
    first_value,
    given,
    union,
)


class Policy:
    """The settings and hooks of a language. The defaults suit one with lexical scopes, modules and classes.

    A language subclasses this once, and overrides what differs. Each default is a constant answer or one call of an
    algorithm of the engine. An override that only adds to the default calls that algorithm, which spares the stack the
    frame of `super()`. Whoever needs a hook's answer asks the policy, and not the algorithm.
    """

    project_model: ClassVar[type[ProjectModel]] = ProjectModel
    constructor_name: ClassVar[str] = ""  # The name that the constructors of all types have, if there is one.
    implicit_self: ClassVar[bool] = False  # A bare name in a method may be a member.
    has_extensions: ClassVar[bool] = False  # Members may be added to a type in other places.
    shallowest_base_first: ClassVar[bool] = False  # Ancestors are searched level by level, and not base by base.
    ranking: ClassVar[Ranking] = Ranking.BY_COUNT
    max_type_depth: ClassVar[int] = 0  # If set, results and ancestors lose the type arguments that nest deeper.
    awaitables: ClassVar[frozenset[str]] = frozenset()  # Library types whose last argument `await` takes out.
    library_functions: ClassVar[Mapping[str, Rule]] = {}
    container_methods: ClassVar[Mapping[str, Rule]] = {}  # The methods of library types that have type arguments.

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.project: ProjectModel = engine.lent_project or self.project_model(engine.files, engine.memo)

    # Scopes

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        """Return what a bare name means. The default asks `in_scope` or `in_type` of each scope, then `unbound`."""
        return names.look_up(self.engine, name, where, at, space)

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        """Look in a function or a module, or return None to look further out. `late` is set once it has run."""
        return names.in_scope(self.engine, scope, name, at, space, late)

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        """Look in a type or an extension: `directly`, or from one of its functions. None looks further out."""
        return names.own_type_member(self.engine, scope, name, space) if self.implicit_self else None

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        """Return what a name means that the file does not bind: something of its package, or a built-in."""
        return (Foreign(name),)

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        """Evaluate one binding. Ask through `names.binding`, which remembers the answer."""
        return names.binding_value(self.engine, scope, name, position, space)

    # Imports. Which file an import names is for the project model to say.

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        return self.in_scope(module, name, names.ANYWHERE, space) or ()

    def package_member(self, package: Package, name: str, space: int) -> Values:
        return ()

    def imported(self, site: Site) -> Iterable[Vertex]:
        """Return the files and the symbols that an IMPORT reference names."""
        return targets.imported(self.engine, site)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """Return the names that other files can take from a file, each with its symbol."""
        return targets.exports(self.engine, source)

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        """Tell the default `exports` whether to list a name of the file's top level."""
        return True

    # Members. Each of the first four hooks is by default built on the next.

    def member(self, owner: Value, name: str, space: int) -> Values:
        """Return `owner.name` for any kind of value."""
        return members.member(self.engine, owner, name, space)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        """Return a member with the owner's type arguments filled in, or None if no type of the repository has it."""
        return members.find_member(self.engine, owner, name, space)

    def inherited_member(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        """Search a type and its ancestors, in the language's order. `super` searches `only_bases`."""
        return members.nearest_member(self.engine, of, name, space, only_bases)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        """Return what a type itself declares under a name, or None."""
        return members.own_member(self.engine, of, name, space)

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        """Return what a member is that `find_member` did not find."""
        return members.missing_member(self.engine, owner, name, space)

    def bases(self, of: Definition) -> Values:
        """Return the direct bases of a type. Each is a Type or a Foreign."""
        return members.bases(self.engine, of)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        """Return the scopes that hold a type's members. The one that stands for the type comes first."""
        return (of, *members.extensions(self.engine, of)) if self.has_extensions else (of,)

    def self_type(self, where: Definition | None) -> Values:
        """Return the type that `self` has in a scope."""
        return members.self_type(self.engine, where)

    def holder(self, member: Vertex) -> Definition | None:
        """Return the type that has this member."""
        return members.holder(self.engine, member)

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        """Return the function for each kind of expression. A language adds its own kinds, and may replace others."""
        return evaluation.EVALUATORS

    def instance(self, of_type: Value) -> Values:
        """Return a value of a type."""
        if isinstance(of_type, Type):
            return (Instance(of_type.of, of_type.arguments, of_type.is_self),)
        return (of_type,) if isinstance(of_type, Foreign | Generic | Mark | Instance) else NOT_KNOWN

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """Give a generic type or function its type arguments."""
        match generic:
            case Type():
                return (Type(generic.of, arguments),)
            case Foreign():
                return (Foreign(generic.name, arguments, generic.owner),)
            case Function():
                known = (*given(generic.of, arguments).items(), *generic.known)
                return (Function(generic.of, generic.receiver, known),)
        return (generic,)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        """Return the type arguments of a value when it is seen as the same generic type as `want`."""
        return members.arguments_as(self.engine, value, want)

    def element(self, value: Value) -> Values:
        """Return what iterating over a value gives."""
        if isinstance(value, Foreign) and value.name == TUPLE:
            return union(value.arguments) or NOT_KNOWN
        return value.arguments[0] if isinstance(value, Foreign) and value.arguments else NOT_KNOWN

    def item(self, value: Value) -> Values:
        """Return what indexing a value gives."""
        if isinstance(value, Foreign) and value.name == TUPLE:
            return union(value.arguments) or NOT_KNOWN
        return value.arguments[-1] if isinstance(value, Foreign) and value.arguments else NOT_KNOWN

    def nth(self, value: Value, position: int) -> Values:
        """Return what unpacking a value gives at a position."""
        if isinstance(value, Foreign) and value.name == TUPLE:
            return value.arguments[position] if position < len(value.arguments) else NOT_KNOWN
        return self.element(value)

    def awaited(self, value: Value) -> Values:
        return self.item(value) if isinstance(value, Foreign) and value.name in self.awaitables else (value,)

    # Calls and overloads

    def callees(self, site: Site) -> Values:
        """Return what a reference calls, with overloads chosen. Ask through `calls.callees`, which remembers it."""
        return calls.chosen(self.engine, site)

    def fit(self, argument: Values, parameter: Values) -> int:
        """Say how well an argument suits a parameter, from `overloads.NEVER` to `overloads.SAME`."""
        have, want = first_value(argument), first_value(parameter)
        if isinstance(have, Instance) and isinstance(want, Instance):
            if have.of is want.of:
                return overloads.SAME
            return overloads.CONVERTED if members.is_subtype(self.engine, have.of, want.of) else overloads.NEVER
        if isinstance(have, Foreign) and isinstance(want, Foreign):
            return overloads.SAME if have.name == want.name else overloads.UNTOLD
        is_library_type = isinstance(have, Foreign) and have.name and not have.owner
        return overloads.NEVER if is_library_type and isinstance(want, Instance) else overloads.UNTOLD

    def variadic_types(self, declared: Values) -> tuple[Values, Values]:
        """Return the type of each argument that a variadic parameter collects, and any that it takes in their place."""
        return declared, ()

    def call(self, callee: Value, site: Site) -> Values:
        """Return what calling one value gives."""
        return calls.call(self.engine, callee, site)

    def results(self, of: Definition) -> Values:
        """Return what a function gives, in terms of its own type parameters. `calls.returned` remembers it."""
        return calls.results(self.engine, of)

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        """Return a parameter of the function that is written as an argument of a call."""
        return calls.callback_parameter(self.engine, site, argument, position)

    def arguments_for(self, function: Definition, site: Site) -> Sequence[Expression] | None:
        """Return the arguments that a call gives to a function's `Passed` parameters, or None if they are not known."""
        return site.arguments

    def hands_on(self, site: Site) -> bool:
        """Tell whether code that is given a PASS or KEPT reference might call it. A test of a type does not."""
        return True

    # The language's library

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        """Return a member of something from outside the repository."""
        return (Foreign(name, (), owner),)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        """Return what a function from outside gives. What comes out of a container may be the repository's."""
        is_container = callee.owner is not None and callee.owner.arguments
        rules = self.container_methods if is_container else self.library_functions
        if rule := rules.get(callee.name):
            return rule(LibraryCall(self.engine, callee, site))
        return NOT_KNOWN if is_container else EXTERNAL

    # Edges

    def resolve(self, site: Site) -> Resolution:
        """Return the targets of a call, a construction or a callback."""
        return targets.resolve(self.engine, site)

    def targets(self, callee: Value, site: Site) -> list[Target]:
        """Return the targets of calling one value."""
        return targets.of_callee(self.engine, callee, site)

    def overrides(self, method: Vertex, target: Target) -> bool:
        """Tell whether a method that has the target's name might run in its place."""
        return targets.overrides(self.engine, method, target)

    def override_confidence(self, method: Vertex, other: Vertex) -> Confidence:
        """Say how sure it is that a method stands for another, given that it `overrides` that."""
        return Confidence.EXACT

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        """Tell whether a reference that was not resolved may mean a symbol that has its name."""
        if isinstance(site.expression, str):
            return symbol.kind in ("function", "class", "macro")
        return symbol.kind == "method"

    def bodies_elsewhere(self, symbol: Vertex) -> Iterable[Vertex]:
        """Return the symbols outside a symbol that hold its body, as a type's methods in its extensions do."""
        return targets.members_in_other_parts(self.engine, symbol)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """Return the keys of the references and aliases that may mean a symbol."""
        return (symbol.name,)

    def worth_resolving(self, sites: list[Site], symbol: Vertex) -> list[Site]:
        """Of the references that `names_of` leads to, leave out those whose form alone shows that they miss it."""
        return sites

    def accessor_names(self, symbol: Vertex) -> Iterable[str]:
        """Return the names of the generated methods whose calls are edges to a symbol, as a getter's to its field."""
        return ()

    def accessed_by(self, site: Site) -> Iterable[Vertex]:
        """Return the fields, of any type, whose `accessor_names` have the name that a reference writes."""
        return ()

    def alias_values(self, alias: Site) -> Values:
        """Return what an ALIAS reference stands for."""
        return targets.alias_values(self.engine, alias)

    def alias_names(self, alias: Site) -> Iterable[str]:
        """Return the keys under which to look further, given an alias that does stand for the wanted symbol."""
        return (last_name(alias.expression),)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        """Return the heir and the base that a BASE reference names."""
        return targets.inheritance(self.engine, site)

    def implicit_heirs(self, base: Definition) -> Iterable[Definition]:
        """Return the types that implement an interface without saying so."""
        return ()

    def implicit_bases(self, heir: Definition) -> Iterable[Definition]:
        """Return the interfaces that a type implements without saying so."""
        return ()
