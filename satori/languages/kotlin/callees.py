"""Finds what a call, a callable reference or the name of a property means, by climbing the tower.

A constructor is a `Function` whose receiver is its `Type`. A call through a property has that property's `Slot`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.extract.expressions import Apply, Expression, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CLASS, GETTER, TYPE, VALUE, Reference, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, evaluation
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNLIKELY, UNTOLD
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Slot,
    Type,
    Values,
    given,
    is_known,
    own_generics,
)
from satori.languages.java.callees import is_accessible
from satori.languages.java.terms import CONSTRUCTOR, INTERFACE, Given
from satori.languages.kotlin import lambdas, library, overloading, receivers, subtyping
from satori.languages.kotlin.overloading import Candidate
from satori.languages.kotlin.receivers import Method, header_of, is_extension
from satori.languages.kotlin.terms import LAMBDA, OBJECT
from satori.languages.kotlin.tower import Level, Tower


class Offer(NamedTuple):
    """Functions of equal rank, with what else a call of them would be a call of."""

    methods: Iterable[Method]
    receiver: Values = ()
    through: Values = ()
    is_doubtful: bool = False


def unspelled(callee: Expression, arguments: Iterable[Expression], where: Definition, at: int) -> Site:
    """Make the site of a call that the source does not spell."""
    site = Site(where.source, Use.CALL, NO_SYMBOL, Reference(0, at, callee, list(arguments)))
    site.where = where
    return site


def levels_of(engine: Engine, callee: Expression, site: Site, is_called: bool = True) -> tuple[Iterable[Level], Values]:
    """Return the meanings of a name or a member, and its explicit receiver."""
    if type(callee) is str:
        return Tower(engine, callee, site.where, site.at, is_called).bare(), ()
    if type(callee) is not Member:
        return (), (UNKNOWN,)
    receiver = engine.evaluate(callee.owner, site.where, site.at, VALUE)
    receiver = tuple(each for each in receiver if type(each) is not Slot) or (UNKNOWN,)
    levels = Tower(engine, callee.name, site.where, site.at, is_called).of(receiver)
    if callee.name == "invoke" and is_called and not any(type(each) is Instance for each in receiver):
        return [Level(variable=tuple(map(subtyping.as_value, receiver))), *levels], receiver
    return levels, receiver


def called(engine: Engine, site: Site) -> Values:
    """Return what a call or a construction means."""
    written = site.expression
    callee, type_arguments = (written.generic, written.arguments) if type(written) is Apply else (written, ())
    explicit = tuple(evaluation.value_of_type(engine, each, site.where, site.at) for each in type_arguments)
    if site.kind == Use.NEW:
        return _constructed(engine, engine.evaluate(site.expression, site.where, site.at, TYPE), site)
    levels, receiver = levels_of(engine, callee, site)
    choice = _Choice(engine, site, explicit)
    found = choice.among(levels)
    name = callee.name if type(callee) is Member else callee if type(callee) is str else ""
    marks = (GUESSED,) if GUESSED in receiver else ()
    if receiver and not is_known(receiver):
        return (UNKNOWN,) if _has_rivals(engine, found, name) else (*found, UNKNOWN)
    if found:
        return *found, *marks
    if choice.met_unknown and not name[:1].isupper():
        return (UNKNOWN,)
    classes = subtyping.classes_of(engine, receiver)
    if choice.closest and not any(subtyping.is_opaque(engine, each) for each in classes) and receiver:
        return *choice.closest, GUESSED
    return (Foreign(name, explicit, _owner(engine, receiver)),)


def _owner(engine: Engine, receiver: Values) -> Foreign | None:
    """Return something from outside that holds all that a receiver holds."""
    return Foreign("", (receiver,)) if receiver else None


def _has_rivals(engine: Engine, found: Values, name: str) -> bool:
    """Tell whether a receiver of unknown type may have a member that would win over these extensions."""
    if all(library.is_library(each.of) for each in found if isinstance(each, Function)):
        return False
    named = (symbol.definition for symbol in engine.files.symbols_named(name) if symbol.source.family == "java")
    is_member = any(of and of.parent and of.parent.scope.kind == CLASS and not is_extension(of) for of in named)
    return is_member or bool(library.declared(name, ANY))


def _constructed(engine: Engine, types: Values, site: Site) -> Values:
    """Return the constructor of a supertype, an enum's entry or an annotation."""
    made = tuple(each for each in types if type(each) is Type)
    if not made or site.arguments is None or made[0].of.scope.flags & INTERFACE:
        return types
    found = _Choice(engine, site, ()).among([Level(variable=made)])
    return found or made


class _Choice:
    """Climbs the tower for one call, until a function fits."""

    def __init__(self, engine: Engine, site: Site, explicit: tuple[Values, ...]) -> None:
        self.engine = engine
        self.site = site
        self.explicit = explicit
        self.met_unknown = False
        self.closest: Values = ()  # The first members that have parameters for the arguments, but of other types.

    def among(self, levels: Iterable[Level]) -> Values:
        """Return the first that surely fits, or else the first that might."""
        probable: Values = ()  # Too little is known of its arguments.
        probable_fit = NEVER
        possible: Values = ()  # Too little is known of its receiver.
        for offer in self._offers(levels):
            weighed = [overloading.weigh(self.engine, each, offer.receiver, self.site) for each in self._given(offer)]
            fitting = [each for each in weighed if each and each.fit > NEVER]
            if not fitting:
                if not self.closest and not offer.receiver:
                    self.closest = tuple(each.function for each in weighed if each)
                continue
            chosen = overloading.best(self.engine, fitting, self.site)
            found = (*(self._bound(each, offer.receiver) for each in chosen), *offer.through)
            first = chosen[0]
            is_library = library.is_library(first.function.of)
            if is_extension(first.function.of) and first.fits[0] <= UNTOLD:
                possible = possible or (found if is_library and not offer.through else (*found, GUESSED))
            elif probable and not is_library and first.fit > UNTOLD and probable_fit == UNLIKELY:
                return *found, GUESSED
            elif probable:
                return (*probable, GUESSED) if first.fit >= probable_fit and not is_library else probable
            elif not is_library and (offer.is_doubtful or self._may_be_inherited(first)):
                return *found, GUESSED
            elif first.fit > UNTOLD:
                return found
            else:
                probable, probable_fit = found, first.fit
        return probable or possible

    def _may_be_inherited(self, chosen: Candidate) -> bool:
        """Tell whether arguments that hardly fit a member may be meant for an overload of a library's base."""
        called_on = chosen.function.receiver
        return chosen.fit == UNLIKELY and type(called_on) is Instance and subtyping.is_opaque(self.engine, called_on)

    def _given(self, offer: Offer) -> Iterator[Method]:
        """Give each function the call's type arguments, and leave out those that take another number of them."""
        for method in offer.methods:
            function = method.function
            generic = function.receiver.of if type(function.receiver) is Type else function.of
            if not self.explicit or offer.through:
                yield method
            elif len(self.explicit) == len(generic.scope.generics):
                known = (*given(generic, self.explicit).items(), *function.known)
                yield Method(Function(function.of, function.receiver, known), method.optional)

    def _bound(self, chosen: Candidate, receiver: Values) -> Function:
        """Add what an extension's receiver says of its type parameters."""
        function = chosen.function
        if not is_extension(function.of) or not function.of.scope.generics:
            return function
        known: Known = {}
        variables = {Generic(function.of, name) for name in function.of.scope.generics}
        subtyping.unify(self.engine, chosen.parameters[0], receiver, known, variables)
        return Function(function.of, function.receiver, (*known.items(), *function.known))

    def _offers(self, levels: Iterable[Level]) -> Iterator[Offer]:
        for level in levels:
            self.met_unknown = self.met_unknown or level.is_unknown
            getters = [each for each in level.functions if each.function.of.scope.flags & GETTER]
            methods = [*level.functions] if not getters else []
            variable = _read(self.engine, getters, level.receiver, self.site) if getters else level.variable
            for made in (each for each in variable if type(each) is Type):
                methods += constructors(self.engine, made, self.site)
            if methods:
                yield Offer(methods, level.receiver, (), level.is_doubtful)
            if variable:
                yield from self._invocations(variable, level.is_doubtful)

    def _invocations(self, variable: Values, is_doubtful: bool) -> Iterator[Offer]:
        """Yield the functions that calling a value may mean."""
        engine = self.engine
        through = tuple(each for each in variable if type(each) is Slot or each is GUESSED)
        value = tuple(subtyping.as_value(each) for each in variable if type(each) is not Slot)
        tower = Tower(engine, "invoke", self.site.where, self.site.at, is_called=True)
        if any(type(each) in (Instance, Generic) for each in value):
            for level in tower.of(value, is_implicit=True):
                yield Offer(level.functions, level.receiver, through, is_doubtful)
        yield Offer(_function_invocations(engine, value, self.site), (), through, is_doubtful)


def _function_invocations(engine: Engine, value: Values, site: Site) -> list[Method]:
    """Return the `invoke` of a function type. A receiver may be its first argument, or be given apart."""
    shapes: list[tuple[Values, ...]] = []
    if shape := lambdas.shape_of(engine, value, converts=False):
        shapes.append((shape.result, *shape.parameters))
        if shape.receiver:
            shapes.append((shape.result, shape.receiver, *shape.parameters))
    for each in value:
        anything = [(Foreign("Object"),)] * len(site.arguments or ())
        if type(each) is Function and each.of.scope.flags & LAMBDA:
            shapes.append((calls.returned(engine, each), *anything))
        elif type(each) is Foreign and each.name == subtyping.REFERENCE:
            shapes.append((each.arguments[0], *anything))
    invokes = ((library.invoke(len(types) - 1), types) for types in shapes)
    return [Method(Function(of, None, tuple(given(of, types).items())), ()) for of, types in invokes]


def constructors(engine: Engine, made: Type, site: Site) -> list[Method]:
    """Return a class's constructors. The class stands for an implicit one, and an interface is made of a lambda."""
    of = made.of
    known = tuple(given(of, made.arguments).items())
    if of.scope.flags & INTERFACE:
        is_functional = lambdas.shape_of(engine, (Instance(of),))
        is_written = len(site.arguments or ()) == 1 and is_functional
        conversion = library.conversion()
        wanted = tuple(given(conversion, ((Instance(of, made.arguments or own_generics(of)),),)).items())
        return [Method(Function(conversion, Type(of), (*wanted, *known)), ())] if is_written else []
    if of.source.language == "kotlin" and of.scope.flags & OBJECT:
        return []
    found = receivers.functions_of(engine, of, CONSTRUCTOR) or [of]
    found = [each for each in found if each is of or is_accessible(each, site.source)]
    return [Method(Function(each, Type(of), known), tuple(header_of(each).optional)) for each in found]


def _read(engine: Engine, getters: Iterable[Method], receiver: Values, site: Site) -> Values:
    """Return the value of the extension property that suits a receiver best, or nothing."""
    bare = unspelled(None, (), site.where, site.at)
    choice = _Choice(engine, bare, ())
    weighed = (overloading.weigh(engine, each, receiver, bare) for each in getters)
    chosen = overloading.best(engine, [each for each in weighed if each], bare)
    if not chosen or (chosen[0].fit <= UNTOLD and library.is_library(chosen[0].function.of)):
        return ()
    getter = choice._bound(chosen[0], receiver)
    marks = (GUESSED,) if chosen[0].fit <= UNTOLD or len(chosen) > 1 else ()
    slots = () if getter.of.symbol == NO_SYMBOL else (Slot(getter.of.vertex),)
    return *engine.policy.call(getter, bare), *marks, *slots


def read(engine: Engine, name: Expression, site: Site) -> Values:
    """Return the value of a variable or a property, with its `Slot` last, or nothing if it is not the repository's."""
    levels, receiver = levels_of(engine, name, site, is_called=False)
    guess: Values = ()
    for level in levels:
        found = level.variable or (_read(engine, level.functions, level.receiver, site) if level.functions else ())
        if found and (level.variable or GUESSED not in found or GUESSED in level.receiver):
            return (GUESSED, *found) if GUESSED in receiver else found
        guess = guess or found
    return guess


def referenced(engine: Engine, site: Site) -> Values:
    """Return the functions that a callable reference may mean. Its expected type picks among overloads."""
    levels, receiver = levels_of(engine, site.expression, site)
    for level in levels:
        found = [each.function for each in level.functions if not each.function.of.scope.flags & GETTER]
        for made in (each for each in level.variable if type(each) is Type):
            found += (each.function for each in constructors(engine, made, site))
        found = [each for each in found if _takes_receiver(engine, each, level.receiver)]
        if found:
            return tuple(_suited(engine, found, site) if len(found) > 1 else found)
    return NOT_KNOWN if receiver and not is_known(receiver) else EXTERNAL


def _takes_receiver(engine: Engine, function: Function, receiver: Values) -> bool:
    if not is_extension(function.of):
        return True
    return subtyping.fit(engine, receiver, overloading.parameter(engine, function, 0)) > UNLIKELY


def _suited(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    target = engine.evaluate(site.arguments[0], site.where, site.at, VALUE) if site.arguments else ()
    shape = lambdas.shape_of(engine, target)
    if shape is None:
        return functions
    passed = [*filter(None, [shape.receiver]), *shape.parameters]
    owner = engine.evaluate(getattr(site.expression, "owner", None), site.where, site.at, VALUE)
    is_unbound = any(type(each) is Type and not each.of.scope.flags & OBJECT for each in owner)
    for arguments in (passed[1:], passed) if is_unbound else (passed,):
        call = unspelled(None, map(Given, arguments), site.where, site.at)
        methods = (Method(each, tuple(header_of(each.of).optional)) for each in functions)
        weighed = (overloading.weigh(engine, each, (UNKNOWN,), call) for each in methods)
        if fitting := [each for each in weighed if each and each.fit > NEVER]:
            return [each.function for each in overloading.best(engine, fitting, call)]
    return functions
