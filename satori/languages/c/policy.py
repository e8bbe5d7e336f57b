"""The rules of C and C++: what a call runs, through macros, prototypes, function pointers and virtual methods."""

from collections.abc import Iterable

from satori.extract.expressions import Member, last_name
from satori.extract.uses import CALLEE, CLASS, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.library import LibraryCall
from satori.graph.resolving.members import Owner
from satori.graph.resolving.overloads import Ranking
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target, alias_values, at_most, behind_variables
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Type,
    Value,
    Values,
    is_known,
    union,
)
from satori.languages.c import conversions, library
from satori.languages.c.evaluation import EVALUATORS, operator_result, specialize
from satori.languages.c.linking import Linker, implied, likeliest, ranked_targets
from satori.languages.c.lookup import Lookup
from satori.languages.c.macro_calls import MacroCalls
from satori.languages.c.pointers import FunctionPointers
from satori.languages.c.project import CProject, is_header
from satori.languages.c.symbols import dotted_name, is_declared_static, owner_of, signature
from satori.languages.c.terms import MACRO, PROTOTYPE, STATIC, VIRTUAL, renamed_to


class CPolicy(Policy):
    """There is no `constructor_name`: a constructor has its class's name, so its callers are found by that."""

    project_model = CProject
    project: CProject
    ranking = Ranking.FIXED_FIRST

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._lookup = Lookup(engine, self.project)
        self._linker = Linker(engine, self.project, self._lookup)
        self._macros = MacroCalls(engine, self.project, self._linker)
        self._pointers = FunctionPointers(engine, self.project, self._linker)

    # Names and members

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        return self.engine.once(self._lookup.bare_name, name, where, space)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        return self._lookup.own_member(of, name, space)

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        if isinstance(owner, Type) and name == owner.of.scope.name:  # `Part::Part`
            return (owner,)
        return members.missing_member(self.engine, owner, name, space)

    def self_type(self, where: Definition | None) -> Values:
        while where is not None and where.scope.kind != CLASS:
            where = self._lookup.qualifying_class(where) or where.parent
        return members.self_type(self.engine, where)

    # Files

    def imported(self, site: Site) -> Iterable[Vertex]:
        return map(Vertex, self.project.headers(site))

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """Yield all that a header declares, or what a source file gives the linker."""
        for symbol in range(source.symbol_count):
            vertex = Vertex(source, symbol)
            parent = source.parent_of(symbol)
            if vertex.kind == "module" or (parent >= 0 and source.kind_of(parent) != "module"):
                continue
            if is_header(source) or _is_given_to_linker(vertex):
                yield dotted_name(vertex), vertex

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return EVALUATORS | {Member: self._lookup.member}

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Type) and generic.of.symbol >= 0:
            return specialize(self.engine, self.project, generic.of, arguments)
        return super().apply(generic, arguments)

    def element(self, value: Value) -> Values:
        if isinstance(value, Foreign) and value.name in library.MAPS:
            return (Foreign("pair", value.arguments),)
        return super().element(value)

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance):
            return operator_result(self.engine, value, "[]") or (value,)
        if isinstance(value, Foreign) and value.name in library.MAPS:
            return union(value.arguments[1:2])
        return self.element(value)

    def nth(self, value: Value, position: int) -> Values:
        if isinstance(value, Foreign) and value.name in ("pair", "tuple") and position < len(value.arguments):
            return value.arguments[position]
        return NOT_KNOWN

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        return library.member(self.engine, owner, name, space)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return library.result(LibraryCall(self.engine, callee, site))

    # Overloads

    def callees(self, site: Site) -> Values:
        values = calls.named(self.engine, site)
        if site.arguments is None:
            return values
        if site.kind == Use.CALL and isinstance(site.expression, str) and values == (Foreign(site.expression),):
            return self._argument_dependent(site.expression, site) or values
        functions = [value for value in values if isinstance(value, Function)]
        if len(functions) < 2:
            return values
        chosen = conversions.choose(self.engine, functions, site)
        return tuple(value for value in values if not isinstance(value, Function) or value in chosen)

    def _argument_dependent(self, name: str, site: Site) -> Values:
        """Look for a function in the namespaces of its arguments' types."""
        given = (value for argument in overloads.arguments_of(self.engine, site) for value in argument.values)
        types = (value.of for value in given if isinstance(value, Instance) and value.of.symbol >= 0)
        for path in dict.fromkeys(owner_of(each.vertex) for each in types):
            found = self._lookup.in_namespace(path, name, CALLEE, site.source)
            if functions := [value for value in found if isinstance(value, Function)]:
                return tuple(conversions.choose(self.engine, functions, site))
        return ()

    def fit(self, argument: Values, parameter: Values) -> int:
        return conversions.fit(self.engine, argument, parameter, may_construct=True)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        values = calls.callees(self.engine, site)
        functions = [value.of for value in values if isinstance(value, Function)]
        limit = Confidence.LIKELY if site.kind == Use.PASS else Confidence.EXACT
        macros = self._macros.in_force(site)
        if macros and self._macros.wins(likeliest(macros), functions, site):
            return Resolution(tuple(at_most(self._macros.targets(macros, functions, site), limit)))
        if len(functions) > 1:  # These are overloads that were not told apart.
            limit = Confidence.POSSIBLE
        elif GUESSED in values or macros:
            limit = Confidence.LIKELY
        found = [target for value in values for target in self.targets(value, site)]
        if functions:
            found = behind_variables(found, values)
        if limit is not Confidence.EXACT:
            found = at_most(found, limit)
        if site.kind != Use.CALL:
            return Resolution(tuple(found))
        is_open = not found and (not is_known(values) or values == (Foreign(last_name(site.expression)),))
        if macros:
            found += at_most(ranked_targets(macros), Confidence.POSSIBLE)
        return Resolution(tuple(found), is_open)

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Function) and site.kind != Use.NEW:
            found = self._linker.targets(callee.of, site)
            if found and (receiver := self._virtual_receiver(callee)):
                found = [target._replace(receiver=receiver) for target in found]
                found += self._overrides_in_other_builds(found[0], site)
            return found
        if isinstance(callee, Slot) and site.kind == Use.CALL and callee.vertex.kind in ("field", "constant"):
            return [Target(callee.vertex, Confidence.EXACT), *self._pointers.targets(callee.vertex, site)]
        if isinstance(callee, Type) and site.kind != Use.PASS and site.arguments is not None and callee.of.symbol >= 0:
            return self._constructed(callee.of, site)
        return []

    def _constructed(self, made: Definition, site: Site) -> list[Target]:
        """Return the targets of making an instance. The class stands for its constructor."""
        if site.kind == Use.NEW and isinstance(site.expression, str):
            as_value = self.look_up(site.expression, site.where, site.at, VALUE)
            if any(isinstance(value, Instance) for value in as_value):
                return []  # It initializes a field that is named like a class.
        chosen = conversions.choose(self.engine, conversions.constructors(self.engine, made), site)
        bodies = [target for constructor in chosen for target in self._linker.targets(constructor.of, site)]
        if len(chosen) > 1:
            bodies = at_most(bodies, Confidence.POSSIBLE)
        return [Target(made.vertex, Confidence.EXACT), *implied(bodies)]

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        if not isinstance(site.expression, str):
            return symbol.kind in ("method", "field")
        own = symbol.definition
        if own is None or symbol.kind not in ("function", "macro"):
            return False
        return not own.scope.flags & (STATIC | MACRO) or is_header(symbol.source) or is_header(site.source)

    def bodies_elsewhere(self, symbol: Vertex) -> Iterable[Vertex]:
        own = symbol.definition
        return self._linker.bodies_of(own) if own and own.scope.flags & PROTOTYPE else ()

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        """Add the names of the fields and pointers that hold a function, since it is called by those too."""
        slots = self._pointers.slots_holding(symbol.name) if symbol.kind == "function" else []
        return dict.fromkeys(vertex.name for vertex in (symbol, *slots))

    def alias_values(self, alias: Site) -> Values:
        if name := renamed_to(alias.where.scope):
            return tuple(Slot(vertex) for vertex in self.project.symbols_by_owner(name).get("", ())[:1])
        return alias_values(self.engine, alias)

    # Virtual methods

    def overrides(self, method: Vertex, target: Target) -> bool:
        return self.project.runs_with(method.source, target.vertex.source) and self._is_override(method, target)

    def _virtual_receiver(self, callee: Function) -> Definition | None:
        """Return the receiver's class, if the method is virtual and is not called by its class's name."""
        receiver = callee.receiver
        if not isinstance(receiver, Instance) or receiver.exact:
            return None
        ancestors = (above.of for above in members.ancestors(self.engine, receiver.of) if isinstance(above, Type))
        for each in (receiver.of, *ancestors):
            for method in self.own_member(each, callee.of.scope.name, CALLEE) or ():
                if isinstance(method, Function) and method.of.scope.flags & VIRTUAL:
                    return receiver.of
        return None

    def _overrides_in_other_builds(self, target: Target, site: Site) -> list[Target]:
        """Return the overrides in tests and on other platforms. They are likely only for a caller that is there too."""
        runs_with = self.project.runs_with
        named = (method for group in self.project.symbols_by_owner(target.vertex.name).values() for method in group)
        return [
            Target(method, Confidence.LIKELY if runs_with(method.source, site.source) else Confidence.POSSIBLE)
            for method in named
            if not runs_with(method.source, target.vertex.source) and self._is_override(method, target)
        ]

    def _is_override(self, method: Vertex, target: Target) -> bool:
        own, other = method.definition, target.vertex.definition
        if own is None or other is None or target.receiver is None or own.scope.flags & (PROTOTYPE | MACRO):
            return False
        holder = self._lookup.class_of(own)
        if holder is None or holder is target.receiver or not members.is_subtype(self.engine, holder, target.receiver):
            return False
        if len(holder.scope.names.get(own.scope.name, ())) > 1:  # Only the types tell its overloads apart.
            return signature(own) == signature(other)
        return len(own.scope.parameters) == len(other.scope.parameters)


def _is_given_to_linker(symbol: Vertex) -> bool:
    if symbol.kind not in ("function", "method", "constant") or symbol.facts.prototype:
        return False
    own = symbol.definition
    return not (own.scope.flags & STATIC if own else is_declared_static(symbol))
