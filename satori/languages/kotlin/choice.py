"""Climbs the tower until a function fits a call: a plain one, a constructor, or the `invoke` of a value.

A constructor is a `Function` whose receiver is its `Type`. A call through a property has that property's `Slot`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.extract.expressions import Expression
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import GETTER, Reference, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNLIKELY, UNTOLD
from satori.graph.resolving.values import (
    GUESSED,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Slot,
    Type,
    Values,
    given,
    own_generics,
)
from satori.languages.java.callees import is_accessible
from satori.languages.java.terms import CONSTRUCTOR, INTERFACE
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


class Choice:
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
            found = (*(_bound(self.engine, each, offer.receiver) for each in chosen), *offer.through)
            first = chosen[0]
            is_library = library.is_library(first.function.of)
            if is_extension(first.function.of) and first.fits[0] <= UNTOLD:
                possible = possible or (*found, GUESSED)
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

    def _offers(self, levels: Iterable[Level]) -> Iterator[Offer]:
        for level in levels:
            self.met_unknown = self.met_unknown or level.is_unknown
            getters = [each for each in level.functions if each.function.of.scope.flags & GETTER]
            methods = [*level.functions] if not getters else []
            variable = (
                extension_property(self.engine, getters, level.receiver, self.site) if getters else level.variable
            )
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


def _bound(engine: Engine, chosen: Candidate, receiver: Values) -> Function:
    """Add what an extension's receiver says of its type parameters."""
    function = chosen.function
    if not is_extension(function.of) or not function.of.scope.generics:
        return function
    known: Known = {}
    variables = {Generic(function.of, name) for name in function.of.scope.generics}
    subtyping.unify(engine, chosen.parameters[0], receiver, known, variables)
    return Function(function.of, function.receiver, (*known.items(), *function.known))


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


def extension_property(engine: Engine, getters: Iterable[Method], receiver: Values, site: Site) -> Values:
    """Return the value of the extension property that suits a receiver best, or nothing."""
    bare = unspelled(None, (), site.where, site.at)
    weighed = (overloading.weigh(engine, each, receiver, bare) for each in getters)
    chosen = overloading.best(engine, [each for each in weighed if each], bare)
    if not chosen or (chosen[0].fit <= UNTOLD and library.is_library(chosen[0].function.of)):
        return ()
    getter = _bound(engine, chosen[0], receiver)
    marks = (GUESSED,) if chosen[0].fit <= UNTOLD or len(chosen) > 1 else ()
    slots = () if getter.of.symbol == NO_SYMBOL else (Slot(getter.of.vertex),)
    return *engine.policy.call(getter, bare), *marks, *slots
