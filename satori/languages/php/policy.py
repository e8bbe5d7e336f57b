"""PHP's rules for names, members, calls and the edges that they make."""

from collections import Counter
from collections.abc import Iterable

from satori.extract.expressions import FUNCTION_TYPE, Import, Member, last_name
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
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
    Module,
    Package,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
    vertex_of,
)
from satori.languages.php import dispatching, hierarchy, inference, laravel, library
from satori.languages.php.evaluation import EVALUATORS, element
from satori.languages.php.lookup import Names, class_around
from satori.languages.php.project import PhpProject, declared_in
from satori.languages.php.terms import (
    ARRAY,
    CLASS_STRING,
    CLOSURE,
    CONSTRUCTOR,
    DOCUMENTED,
    ENUM,
    HOOKED,
    INVOKE,
    PRIVATE,
    SCALAR,
    SHAPE,
    SPELLED,
    SPELLING,
    TRAIT,
)

_WITHOUT_MEMBERS = (SCALAR, ARRAY, CLASS_STRING)


class PhpPolicy(Policy):
    project_model = PhpProject
    project: PhpProject
    constructor_name = CONSTRUCTOR
    max_type_depth = 4

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.names = Names(engine, self.project)

    # Names and imports

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        return self.names.look_up(name, where, at, space)

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        is_first_parameter = position == 0 and scope.scope.parameters and name == next(iter(scope.scope.names))
        query = laravel.scope_query(self.engine, scope) if is_first_parameter else ()
        return query or names.binding_value(self.engine, scope, name, position, space)

    def imported(self, site: Site) -> Iterable[Vertex]:
        """Yield the file that `require` names, or the symbol that `use` does and its file."""
        if type(site.expression) is Import:
            modules = self.project.find_module(site.expression.module, site.source)
            return [each.of.vertex for each in modules if isinstance(each, Module)]
        space = site.arguments[0] if site.arguments else TYPE
        assert isinstance(space, int)
        symbols = list(filter(None, map(vertex_of, self.engine.evaluate(site.expression, site.where, site.at, space))))
        return [*symbols, *(Vertex(symbol.source) for symbol in symbols)]

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        return [(symbol.name, symbol) for symbol in declared_in(source)]

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        if name == INVOKE and (isinstance(owner, Function) or getattr(owner, "name", "") == FUNCTION_TYPE):
            return (owner,)
        return (GUESSED,) if owner is inference.GUESSED_CONTENT else members.member(self.engine, owner, name, space)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        if space == VALUE:
            return inference.property_of(self.engine, owner, name)
        return members.find_member(self.engine, owner, name, space)

    def inherited_member(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        return hierarchy.inherited_member(self.engine, of, name, space, only_bases)

    def bases(self, of: Definition) -> Values:
        return self.engine.once(members.bases, self.engine, of)

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        """Try what the class forwards to, then what PHPDoc promises, a parent from outside, and last its heirs."""
        engine, of = self.engine, owner.of
        if space == CALLEE and of.scope.flags & ENUM:
            return library.enum_method(Instance(of), name)
        if found := engine.once(laravel.forwarded, engine, owner, name, space):
            return found
        if found := engine.once(self._mixed_in, of, name, space):
            return calls.guessed(substitute(found, *members.viewpoint(owner)))
        if space == CALLEE and (documented := hierarchy.member_of(engine, of, DOCUMENTED + name, VALUE)):
            return library.returning(substitute(documented, *members.viewpoint(owner)))
        outside = engine.once(hierarchy.foreign_classes, engine, of)
        if outside and isinstance(outside[0], Foreign):
            return library.inherited_method(owner, outside[0], name) if space == CALLEE else NOT_KNOWN
        is_self = getattr(owner, "is_self", False)
        if isinstance(owner, Super) or getattr(owner, "exact", isinstance(owner, Type) and not is_self):
            return NOT_KNOWN
        below = engine.once(hierarchy.member_below, engine, of, name, space, is_self)
        return substitute(below, {}, owner) or NOT_KNOWN

    def _mixed_in(self, of: Definition, name: str, space: int) -> Values:
        """Return the member of the nearest `@mixin` that has it. Its `$this` is left to the class that forwards."""
        for holder in members.lineage(self.engine, of):
            for written in holder.scope.extra.mixins:
                for mixin in self.engine.evaluate(written, holder, holder.scope.start, VALUE):
                    if isinstance(mixin, Instance):
                        found = hierarchy.member_of(self.engine, mixin.of, name, space)
                        if found := found or self.engine.once(self._mixed_in, mixin.of, name, space):
                            return substitute(found, given(mixin.of, mixin.arguments))
        return ()

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if owner.name in _WITHOUT_MEMBERS or owner.name.startswith(SHAPE):
            return ()
        if space != CALLEE:
            return NOT_KNOWN
        if laravel.is_query(owner):
            return laravel.query_method(self.engine, owner, name)
        found = Foreign(name, (), owner)
        if laravel.may_be_scope(self.engine, owner, name):
            return found, UNKNOWN
        is_open = self.engine.once(self._is_implemented_here, owner.name, name)
        return (found, *is_open)

    def _is_implemented_here(self, library_type: str, name: str) -> Values:
        return NOT_KNOWN if hierarchy.is_implemented_here(self.engine, library_type, name) else ()

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return evaluation.EVALUATORS | EVALUATORS | {Import: self.names.namespace, Member: self._evaluate_member}

    def _evaluate_member(self, engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
        """Tell a namespace which file asks, since that decides between classes of one name."""
        owners = engine.evaluate(node.owner, where, at, VALUE)
        name = node.name.removeprefix("$")  # A chain that is read from the text has a static property's sign.
        if len(owners) != 1:
            return self._member_of_any(library.without_heirs_of_mocks(owners), name, space) or NOT_KNOWN
        if type(owners[0]) is Package:
            return self.names.in_namespace(owners[0], name, where.source, space)
        return self.member(owners[0], name, space) or NOT_KNOWN

    def _member_of_any(self, owners: Values, name: str, space: int) -> Values:
        """Guess nothing for the classes that lack a member, if another has it."""
        lacking = [each for each in owners if isinstance(each, Instance) and not self.find_member(each, name, space)]
        if 0 < len(lacking) < sum(isinstance(each, Instance) for each in owners):
            owners = (*(each for each in owners if each not in lacking), GUESSED)
        return union(self.member(owner, name, space) for owner in owners)

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        """Let a collection's type of keys be left out."""
        if isinstance(generic, Type) and len(arguments) == 1 and len(generic.of.scope.generics) == 2:
            is_keyed = "key" in next(iter(generic.of.scope.generics)).lower()
            arguments = ((), *arguments) if is_keyed else arguments
        return super().apply(generic, arguments)

    def arguments_as(self, value: Value, want: Instance | Foreign) -> tuple[Values, ...]:
        if isinstance(want, Foreign) and want.name == ARRAY:
            return (self.element(value),)
        is_other_kind = isinstance(want, Foreign) and isinstance(value, Foreign) and want.name != value.name
        return () if is_other_kind else members.arguments_as(self.engine, value, want)

    def element(self, value: Value) -> Values:
        return element(self.engine, value, ("getIterator", "current"))

    def item(self, value: Value) -> Values:
        return element(self.engine, value, ("offsetGet",))

    # Calls

    def call(self, callee: Value, site: Site) -> Values:
        engine = self.engine
        if isinstance(callee, Foreign) and site.kind == Use.NEW:
            return library.constructed(engine, callee, site)
        found = laravel.result(engine, callee, site) or calls.call(engine, callee, site)
        if site.arguments and not any(isinstance(each, Instance | Foreign) and each.arguments for each in found):
            is_unknown = UNKNOWN in found or not any(isinstance(each, Instance) for each in found)
            return (is_unknown and library.made_from_class(engine, site)) or found
        return found

    def results(self, of: Definition) -> Values:
        return inference.results(self.engine, of)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return library.foreign_result(self.engine, callee, site)

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        if last_name(site.expression) in ("tap", "with") and argument == 1 and type(site.expression) is str:
            return self.engine.evaluate((site.arguments or [None])[0], site.where, site.at, VALUE)
        found = []
        for callee in calls.callees(self.engine, site):
            if isinstance(callee, Function):
                expected = calls.expected_argument(self.engine, callee, site, argument)
                found += [calls.parameter_of_type(each, position) for each in expected]
            elif isinstance(callee, Foreign) and callee.owner and laravel.is_query(callee.owner):
                found.append(NOT_KNOWN if position else laravel.callback_parameter(callee.owner, callee.name))
            elif isinstance(callee, Foreign):
                found.append(library.callback_parameter(self.engine, callee, site, position))
        return union(found) or NOT_KNOWN

    # Edges

    def resolve(self, site: Site) -> Resolution:
        found = targets.resolve(self.engine, site)
        name = last_name(site.expression)
        if site.kind == Use.CALL and (name == INVOKE or name[:1] == "$"):
            return self._through_value(site, name, found)
        if found.targets or site.kind != Use.CALL:
            return found
        is_open = type(site.expression) is Member and UNKNOWN in calls.callees(self.engine, site)
        return Resolution(tuple(dispatching.dispatched(self.engine, site)), is_open)

    def _through_value(self, site: Site, name: str, found: Resolution) -> Resolution:
        """Keep the targets that the call's key leads to. A variable that is set twice may hold either function."""
        named = [target for target in found.targets if target.vertex.name == name.removeprefix("$")]
        scope: Definition | None = site.where
        count = 0
        while scope is not None and name != INVOKE:
            count += len(scope.scope.names.get(name, ()))
            scope = scope.parent if scope.scope.flags & CLOSURE else None
        return Resolution(tuple(targets.at_most(named, Confidence.LIKELY) if count > 1 else named), found.open)

    def targets(self, callee: Value, site: Site) -> list[Target]:
        if isinstance(callee, Type) and callee.of.scope.flags & TRAIT:
            return []  # It is `new static`, of whichever class uses the trait.
        if isinstance(callee, Function) and not callee.of.scope.name.lower().endswith(
            last_name(site.expression).lower()
        ):
            callee = Function(callee.of)  # It is called by an alias, so no method of its own name runs in its place.
        return targets.of_callee(self.engine, callee, site)

    def overrides(self, method: Vertex, target: Target) -> bool:
        return hierarchy.overrides(self.engine, method, target)

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        own = symbol.definition
        if symbol.kind != "method" or own is None or own.parent is None or site.kind != Use.CALL:
            return False
        is_hidden = own.scope.flags & PRIVATE and not own.parent.scope.flags & TRAIT
        if not is_hidden or own.source is site.source:
            return True
        around = class_around(site.where)
        return bool(around and around.scope.flags & TRAIT)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        names = (symbol.name, *dispatching.names_of(self.engine, symbol))
        spellings = (each for name in names for each in self.engine.kept(self._spellings, name))
        hooks = self.engine.files.sites_named(HOOKED + symbol.name.lower(), Use.EXTENDED)
        return dict.fromkeys((*spellings, *(last_name(site.expression) for site in hooks)))

    def accessor_names(self, symbol: Vertex) -> Iterable[str]:
        return laravel.names_on_model(self.engine, symbol)

    def accessed_by(self, site: Site) -> Iterable[Vertex]:
        return laravel.scopes_called(self.engine, last_name(site.expression))

    def _spellings(self, name: str) -> list[str]:
        """Return a name in each case in which some file writes it. Only a file with another spelling is opened."""
        files = self.engine.files
        usual = set(files.uses_named(name, *SPELLED)[0].tolist())
        holding, rows = (each.tolist() for each in files.uses_named(SPELLING + name.lower(), Use.EXTENDED))
        counts = Counter(holding)
        others = ((file, row) for file, row in zip(holding, rows, strict=True) if counts[file] > (file in usual))
        return [name, name.lower(), *(last_name(files.open(file).site(row).expression) for file, row in others)]
