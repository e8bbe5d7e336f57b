"""Ruby's rules for names, methods and edges."""

from collections.abc import Iterable

from satori.extract.expressions import SELF, SUPER, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names, targets
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.library import LibraryCall
from satori.graph.resolving.members import Owner
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Mark,
    Slot,
    Type,
    Value,
    Values,
    is_known,
    union,
    vertex_of,
)
from satori.languages.ruby import ancestry, constants, edges, library, methods, naming, rails, variables
from satori.languages.ruby.evaluation import EVALUATORS
from satori.languages.ruby.project import RubyProject
from satori.languages.ruby.terms import HASH, RELATION, SIDES, Autoloaded, BlockSelf, is_constant


class RubyPolicy(Policy):
    project_model = RubyProject
    constructor_name = "initialize"
    max_type_depth = 3

    # Names

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        engine = self.engine
        if is_constant(name):
            return engine.once(self._constant, name, where)
        read = variables.attribute if name.startswith("@") else variables.local
        found = read(engine, name, where, at)
        if found is None:
            return engine.evaluate(Member(SELF, name), where, at, space)
        return naming.or_by_name(engine, found, name, where)

    def _constant(self, name: str, where: Definition) -> Values:
        return constants.value_at(self.engine, ancestry.find_constant(self.engine, name, where))

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """List the constants that a file declares, and the methods of its top level."""
        public: set[int] = {NO_SYMBOL}
        for number, symbol in enumerate(source.symbols):
            if symbol.parent in public and symbol.kind in ("module", "class", "constant", "function"):
                public.update([number] if symbol.kind == "module" else ())
                yield symbol.qualified, Vertex(source, number)

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        """Return a constant or a method. Where a value is wanted, naming a method calls it."""
        engine = self.engine
        if is_constant(name) and space != CALLEE:
            path = constants.path_of_value(engine, owner)
            if path is None:
                return (owner,) if isinstance(owner, Mark) else () if isinstance(owner, Slot) else NOT_KNOWN
            return constants.value_at(engine, ancestry.constant_of(engine, path, name))
        found = methods.method_of(engine, owner, name)
        return found if space == CALLEE else union(map(self._read, found))

    def _read(self, method: Value) -> Values:
        if isinstance(method, Function):
            result = calls.returned(self.engine, method)
            return (*result, Slot(method.of.vertex)) if self.engine.keeps_slots and method.of.symbol >= 0 else result
        if isinstance(method, Type):
            return self.instance(method)
        if isinstance(method, Foreign) and method.name == "class":
            return library.class_of(method.arguments[0][0])
        return (method,) if isinstance(method, Mark | Slot) else NOT_KNOWN

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        return self.member(owner, name, space) or None

    def bases(self, of: Definition) -> Values:
        path = constants.path_of(self.engine, of)
        above = (link.path for link in reversed(ancestry.links(self.engine, path)) if link.path != path)
        named = ((each, constants.bodies(self.engine, each)) for each in above)
        return tuple(Type(bodies[0]) if bodies else Foreign(str(each)) for each, bodies in named)

    def parts(self, of: Definition) -> tuple[Definition, ...]:
        return (of.scope.subject and constants.bodies(self.engine, constants.path_of(self.engine, of))) or (of,)

    def self_type(self, where: Definition | None) -> Values:
        holder = constants.holder_of(where) if where else None
        if holder is None or holder.parent is None:
            return NOT_KNOWN
        return (Type(constants.standing_for(self.engine, holder), is_self=True),)

    def holder(self, member: Vertex) -> Definition | None:
        own = member.definition
        if own is None or own.parent is None:
            return members.holder(self.engine, member)
        return next((each.of for each in self.self_type(own.parent) if isinstance(each, Type)), None)

    # Expressions

    def evaluators(self) -> dict[type, Evaluator]:
        return evaluation.EVALUATORS | EVALUATORS

    def element(self, value: Value) -> Values:
        if isinstance(value, Foreign) and value.name in library.COLLECTIONS:
            return self._held(value)
        return NOT_KNOWN

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance | Type):
            return self.member(value, "[]", VALUE)
        return self._held(value) if isinstance(value, Foreign) and value.name == HASH else self.element(value)

    def _held(self, container: Foreign) -> Values:
        """Any code may add to an array or a hash, so what is seen of its contents is a guess."""
        held = union(container.arguments)
        return held if container.name == RELATION else union((held, (GUESSED,)))

    # Calls

    def callees(self, site: Site) -> Values:
        engine, callee = self.engine, site.expression
        if site.kind == Use.NEW:
            made = edges.classes_in_sight(engine, engine.evaluate(callee, site.where, site.at, VALUE), site)
            return union(methods.method_of(engine, each, "new") for each in made)
        if type(callee) is Member and callee.owner == SUPER:
            return edges.nearest(engine, methods.after(engine, site.where, callee.name), site)
        found = calls.named(engine, site)
        if type(callee) is Member and not is_known(found):
            is_implicit = callee.owner == SELF or type(callee.owner) is BlockSelf
            found = (is_implicit and methods.at_top_level(engine, callee.name, site.where)) or found
        return edges.nearest(engine, found, site) or NOT_KNOWN

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        of_class = callee.owner.name if callee.owner else ""
        rule = rails.rule_for(callee.name) if of_class == RELATION else None
        return (rule or library.rule_for(of_class, callee.name))(LibraryCall(self.engine, callee, site))

    def call(self, callee: Value, site: Site) -> Values:
        if isinstance(callee, Foreign):
            return self.foreign_result(callee, site)
        if isinstance(callee, Type) and (made := methods.made_by_own_new(self.engine, callee)):
            return made
        name = last_name(site.expression)
        if name in rails.ENQUEUES:
            return NOT_KNOWN
        if name == "reload" and isinstance(callee, Function) and isinstance(callee.receiver, Instance):
            return GUESSED, callee.receiver  # A model's own mostly ends in `super`.
        return calls.call(self.engine, callee, site)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        """Leave a call open if its receiver may also be something unknown."""
        found = targets.resolve(self.engine, site)
        is_open = site.kind != Use.PASS and UNKNOWN in calls.callees(self.engine, site)
        return found._replace(open=True) if is_open else found

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Type):
            return [] if site.kind == Use.PASS else edges.constructed(self.engine, callee, site)
        found = targets.of_callee(self.engine, callee, site)
        is_super = type(site.expression) is Member and site.expression.owner == SUPER
        return [each._replace(receiver=None) for each in found] if is_super else found

    def overrides(self, method: Vertex, target: Target) -> bool:
        return edges.overrides(self.engine, method, target)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        return edges.could_be(self.engine, site, symbol)

    def bodies_elsewhere(self, symbol: Vertex) -> Iterable[Vertex]:
        return targets.members_in_other_parts(self.engine, symbol) if symbol.kind == "class" else ()

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        name = symbol.name
        if symbol.kind == "class":
            return name, "new"
        if name == "new" and (holder := self.holder(symbol)):
            path = constants.path_of(self.engine, holder)
            return name, *map(constants.name_of, (path, *ancestry.heirs(self.engine, path)))
        if symbol.kind == "function" and is_constant(name):
            return name, "call"
        return name, *self.accessor_names(symbol), *(rails.ENQUEUES if name == "perform" else ())

    def accessor_names(self, symbol: Vertex) -> Iterable[str]:
        return (symbol.name, f"{symbol.name}=") if symbol.kind == "field" else ()

    def accessed_by(self, site: Site) -> Iterable[Vertex]:
        name = last_name(site.expression)
        named = self.engine.files.symbols_named(name[:-1]) if name.endswith("=") else ()
        return [each for each in named if each.kind == "field" and each.source.language == site.source.language]

    def alias_values(self, alias: Site) -> Values:
        name, scope = last_name(alias.expression), alias.where
        space = TYPE if is_constant(name) else CALLEE
        bound = ((side + name, each) for side in SIDES for each in enumerate(scope.scope.names.get(side + name, ())))
        own = ((key, position) for key, (position, binding) in bound if binding.at == alias.at)
        return union(names.binding(self.engine, scope, key, position, space) for key, position in own)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        return edges.inheritance(self.engine, site)

    def imported(self, site: Site) -> Iterable[Vertex]:
        if type(site.expression) is Autoloaded:
            return edges.autoloaded(self.engine, site, site.expression)
        return filter(None, map(vertex_of, self.engine.evaluate(site.expression, site.where, site.at, TYPE)))
