"""The rules of JavaScript, TypeScript, Vue and Svelte for modules, objects and calls."""

from collections.abc import Iterable

from satori.extract.expressions import Import, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, MODULE, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names, targets, writes
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.library import LibraryCall
from satori.graph.resolving.members import Owner
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Module,
    Super,
    Type,
    Value,
    Values,
    given,
    substitute,
    truncated,
    union,
    vertex_of,
)
from satori.languages.javascript import exports, library, signatures
from satori.languages.javascript.evaluation import EVALUATORS
from satori.languages.javascript.exports import as_whole
from satori.languages.javascript.keys import default_key
from satori.languages.javascript.project import JavaScriptProject
from satori.languages.javascript.structural import Structures
from satori.languages.javascript.terms import (
    ALIAS,
    ASYNC,
    CONSTRUCTS,
    DEFAULT,
    INDEXED,
    OBJECT,
    OWN,
    SIGNATURE,
    STATIC,
    WHOLE,
    facts_of,
    instance_of,
)

_MAX_TYPE_DEPTH = 4


class JavaScriptPolicy(Policy):
    project_model = JavaScriptProject
    project: JavaScriptProject
    constructor_name = "constructor"
    awaitables = frozenset(("Promise", "PromiseLike"))

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.structures = Structures(engine)

    # Scopes and imports

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        return exports.global_name(self.engine, name, source, space)

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        """Evaluate a binding. A mere function type must not hide the targets of `options.compare || byName`."""
        values = names.binding_value(self.engine, scope, name, position, space)
        if INDIRECT in values and not any(isinstance(value, Function | Type | Module) for value in values):
            return tuple(value for value in values if value is not INDIRECT)
        if space == CALLEE and scope.scope.kind == MODULE and name.startswith(OWN) and name not in (DEFAULT, WHOLE):
            return writes.with_writes(self.engine, Module(scope), name[1:], values)
        return values

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        found = self.engine.once(exports.exported, self.engine, module, name, space)
        if not found and module.parent is None and (declarations := self.project.declarations_beside(module.source)):
            return self.engine.once(exports.exported, self.engine, declarations.module, name, space)
        return found

    def imported(self, site: Site) -> Iterable[Vertex]:
        for space in (CALLEE, TYPE):
            values = self.engine.evaluate(site.expression, site.where, site.at, space)
            if isinstance(site.expression, Import):
                values += as_whole(self.engine, values, space)
            yield from filter(None, map(vertex_of, values))
        if isinstance(site.expression, Import):
            yield from map(Vertex, filter(None, [self.project.found(site.expression.module, site.source).types]))

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        return exports.listed(self.engine, source)

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        match owner:
            case Type() | Function() if name == "prototype":
                return (Instance(owner.of),)
            case Function():
                if own := self.find_member(Type(owner.of), name, space):
                    return own
                return (INDIRECT, owner) if name in ("call", "apply") else (Foreign(name),)
            case Instance() if name == "constructor":
                return INDIRECT, Type(owner.of, owner.arguments, is_self=True)
        return members.member(self.engine, owner, name, space)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        prefix = STATIC if isinstance(owner, Type) else OWN
        found = members.find_member(self.engine, owner, prefix + name, space)
        if isinstance(owner, Super):
            return members.find_member(self.engine, owner, STATIC + name, space) if found is None else found
        if found and space == CALLEE and not any(map(signatures.is_only_declared, found)):
            return signatures.with_replacements(self.engine, owner, name, found)
        return found

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        if isinstance(owner, Instance) and (indexed := self.find_member(owner, INDEXED, VALUE)):
            return INDIRECT, *indexed
        return members.missing_member(self.engine, owner, name, space)

    def bases(self, of: Definition) -> Values:
        """Return the direct bases. Any object may be one, so each is read as a value."""
        written = (self.engine.evaluate(instance_of(base), of, of.scope.start - 1, VALUE) for base in of.scope.bases)
        return tuple(base for values in written for value in values for base in self._as_base(value))

    def _as_base(self, value: Value) -> Values:
        if isinstance(value, Module):
            wholes = as_whole(self.engine, (value,), VALUE)
            return Type(value.of), *(base for whole in wholes for base in self._as_base(whole))
        if isinstance(value, Instance):
            return (Type(value.of, value.arguments),)
        return (value,) if isinstance(value, Foreign) else ()

    def self_type(self, where: Definition | None) -> Values:
        """Return the nearest class, or the function that serves as one. An object literal is neither."""
        while where is not None and (where.scope.kind != CLASS or where.scope.flags & OBJECT):
            if where.scope.flags & CONSTRUCTS:
                return (Type(where, is_self=True),)
            where = where.parent
        return members.self_type(self.engine, where)

    def holder(self, member: Vertex) -> Definition | None:
        own = member.definition
        number = facts_of(own.scope).holder if own else None
        return members.holder(self.engine, member) if number is None else member.source.definition(number)

    # Expressions and types

    def evaluators(self) -> dict[type, Evaluator]:
        return EVALUATORS

    def instance(self, of_type: Value) -> Values:
        match of_type:
            case Type() if of_type.of.scope.flags & ALIAS:
                meant = self.engine.once(self.results, of_type.of)
                return _bounded(substitute(meant, given(of_type.of, of_type.arguments)))
            case Function():
                return (Instance(of_type.of),)
            case Module():
                return evaluation.instances(self.engine, as_whole(self.engine, (of_type,), TYPE))
        return super().instance(of_type)

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Foreign) and generic.owner is None and arguments:
            found = library.utility_type(self.engine, generic.name, arguments[0])
            if found is not None:
                return found
        return super().apply(generic, arguments)

    def element(self, value: Value) -> Values:
        if isinstance(value, Instance):
            return self._inherited_item(value)
        return library.element(value) if isinstance(value, Foreign) else NOT_KNOWN

    def item(self, value: Value) -> Values:
        if isinstance(value, Instance):
            return self.find_member(value, INDEXED, VALUE) or self._inherited_item(value)
        return super().item(value)

    def _inherited_item(self, value: Instance) -> Values:
        """Return an item of the library's collection that a class extends."""
        for ancestor in members.ancestors(self.engine, value.of):
            if isinstance(ancestor, Foreign):
                return substitute(self.item(ancestor), given(value.of, value.arguments))
        return NOT_KNOWN

    # Calls

    def callees(self, site: Site) -> Values:
        values = as_whole(self.engine, self.engine.evaluate(site.expression, site.where, site.at, CALLEE), CALLEE)
        # A callback, and the `f` of `f.call()`, have no arguments, and count only if they are functions.
        if site.arguments is None and (INDIRECT in values or Function not in map(type, values)):
            return ()
        return union(self.bases(value.of)[:1] if isinstance(value, Super) else (value,) for value in values)

    def call(self, callee: Value, site: Site) -> Values:
        if isinstance(callee, Function):
            if site.kind == Use.NEW and not callee.of.scope.flags & SIGNATURE:
                return (Instance(callee.of, exact=True),)
            return _bounded(calls.call(self.engine, signatures.fitting(callee, site)[0], site))
        if isinstance(callee, Instance):
            found = signatures.behind(self.engine, callee, site.kind == Use.NEW)
            return union(self.call(signature, site) for signature in found) or NOT_KNOWN
        return calls.call(self.engine, callee, site)

    def results(self, of: Definition) -> Values:
        found = calls.results(self.engine, of)
        if of.scope.flags & ASYNC and of.scope.returns is None:
            return (Foreign("Promise", (union(map(self.awaited, found)),)),)
        return found

    def callback_parameter(self, site: Site, argument: int, position: int) -> Values:
        engine = self.engine
        expected = engine.once(signatures.expected_argument, engine, site, argument)
        found = [signatures.parameter_of(engine, function, position) for function in expected]
        for callee in calls.callees(engine, site):
            if isinstance(callee, Foreign) and callee.owner:
                found.append(library.callback_parameter(engine, callee, argument, position))
        return union(found) or NOT_KNOWN

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        return library.member(self.engine, owner, name)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return library.result(LibraryCall(self.engine, callee, site))

    # Edges

    def resolve(self, site: Site) -> Resolution:
        found = targets.resolve(self.engine, site)
        if found.targets and Vertex(site.source).is_test and writes.is_patched(self.engine, site):
            return Resolution(tuple(targets.at_most(found.targets, Confidence.LIKELY)))
        return found

    def targets(self, callee: Value, site: Site) -> list[Target]:
        """Count a call of a function among the callers of each of its overloads too."""
        if isinstance(callee, Module):
            return [Target(Vertex(callee.of.source), Confidence.EXACT)]
        found = targets.of_callee(self.engine, callee, site)
        if found and isinstance(callee, Function):
            for signature in signatures.overloads_of(callee.of):
                if signature is not callee.of and signature.symbol != NO_SYMBOL:
                    found.append(Target(signature.vertex, found[0].confidence, implied=True))
        return found

    def overrides(self, method: Vertex, target: Target) -> bool:
        if targets.overrides(self.engine, method, target):
            return True
        return target.receiver is not None and self.structures.serves(method, target.receiver)

    def override_confidence(self, method: Vertex, other: Vertex) -> Confidence:
        is_named = targets.overrides(self.engine, method, Target(other, Confidence.EXACT, self.holder(other)))
        return Confidence.EXACT if is_named else Confidence.LIKELY

    def implicit_heirs(self, base: Definition) -> Iterable[Definition]:
        return self.structures.implementations(base)

    def implicit_bases(self, heir: Definition) -> Iterable[Definition]:
        return self.structures.interfaces(heir)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        own = site.where
        heir = own.vertex if own.symbol != NO_SYMBOL else Vertex(site.source, site.owner)
        for base in as_whole(self.engine, self.engine.evaluate(site.expression, own, own.scope.start - 1, TYPE), TYPE):
            if isinstance(base, Type | Function) and base.of.symbol != NO_SYMBOL:
                yield heir, base.of.vertex

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        source = symbol.source
        bound = source.module.scope.names
        if symbol.symbol == NO_SYMBOL:
            return self._default_keys(source)
        if (WHOLE in bound or DEFAULT in bound) and source.parent_of(symbol.symbol) == NO_SYMBOL:
            return symbol.name, *self._default_keys(source)
        return (symbol.name,)

    def alias_names(self, alias: Site) -> Iterable[str]:
        name = last_name(alias.expression)
        if _holder_of_alias(alias) is None:
            return (name,)
        return self._default_keys(alias.source) if name in (WHOLE, DEFAULT) else (name[1:],)

    def alias_values(self, alias: Site) -> Values:
        holder = _holder_of_alias(alias)
        if holder is None:
            meant = writes.alias_values if alias.arguments else targets.alias_values
            return as_whole(self.engine, meant(self.engine, alias), CALLEE)
        key = last_name(alias.expression)
        found = (names.bound(self.engine, holder, key, names.ANYWHERE, space) or () for space in (CALLEE, TYPE))
        return as_whole(self.engine, tuple(value for values in found for value in values), CALLEE)

    def _default_keys(self, source: ParsedFile) -> list[str]:
        """Return the keys of the references that may mean a file's default export."""
        return ["default", *map(default_key, self.project.import_names(source))]


def _holder_of_alias(alias: Site) -> Definition | None:
    """Return the scope of which an alias is a member, or None if it is a variable."""
    number = alias.arguments[0] if alias.arguments else None
    return alias.source.definition(number) if isinstance(number, int) else None


def _bounded(values: Values) -> Values:
    return truncated(values, _MAX_TYPE_DEPTH, NOT_KNOWN)
