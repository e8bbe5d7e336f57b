"""Chooses among functions of one name. A policy picks a `Ranking`, and says how well an argument fits a parameter."""

from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from satori.extract.expressions import NamedArgument
from satori.extract.uses import VALUE, VARIADIC
from satori.graph.files import Definition, Site
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import EXTENDED, NOT_KNOWN, Foreign, Function, Generic, Values, substitute

# How well an argument fits a parameter. A policy may use any number from NEVER to SAME.
NEVER = 0
UNLIKELY = 1
UNTOLD = 2  # Too little is known of one of the types.
SPREAD = 50  # The best that a call can fit if a variadic parameter collects its arguments.
CONVERTED = 80
SAME = 100

_MAX_COMPARED = 64  # Every pair of these is compared.


class Ranking(Enum):
    """How a language orders the overloads that take a call's arguments."""

    BY_COUNT = auto()  # Types play no part.
    FIXED_FIRST = auto()  # One that is not variadic wins, and then the highest sum of fits.
    BEST_TOTAL = auto()  # The highest sum wins, and then the one without variadics, type parameters and defaults.
    MOST_SPECIFIC = auto()  # The one whose worst fit is best wins, and then the one with the narrowest parameters.


class Argument(NamedTuple):
    values: Values
    label: str = ""  # The parameter that it names.
    is_unknown: bool = False  # It cannot be taken to fit a narrower parameter, or to be a variadic parameter's array.


class Candidate(NamedTuple):
    """A function, weighed against the arguments of one call."""

    function: Function
    parameters: list[Values]  # A value of the type that each argument is passed as.
    fits: list[int]
    fit: int  # The worst of them. NEVER means that the call cannot be of this function.


def choose(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    """Return the overloads that a call may mean. If none fits, return those that come closest."""
    functions = taking(functions, site) or functions
    if len(functions) < 2 or engine.policy.ranking is Ranking.BY_COUNT:
        return functions
    return [candidate.function for candidate in best(engine, functions, arguments_of(engine, site))]


def taking(functions: list[Function], site: Site) -> list[Function]:
    """Return the functions that have parameters for a call's arguments, and need no others."""
    labels = labels_of(site)
    return [function for function in functions if positions(function, labels) is not None]


def takes(function: Function, count: int) -> bool:
    """Tell whether a function can be called with so many arguments, none of which is named."""
    scope = function.of.scope
    count += _implicit(function)
    return scope.required <= count and (count <= len(scope.parameters) or bool(scope.flags & VARIADIC))


def positions(function: Function, labels: Sequence[str]) -> Sequence[int] | None:
    """Return the position of the parameter for each argument, or None if the function does not take them."""
    if not any(labels):
        return range(len(labels)) if takes(function, len(labels)) else None
    scope = function.of.scope
    own = scope.labels[_implicit(function) :]
    found = []
    for position, label in enumerate(labels):
        if label in own:
            found.append(own.index(label))
        elif not label and (position < len(own) or scope.flags & VARIADIC):
            found.append(position)
        else:
            return None
    required = range(scope.required - _implicit(function))
    return found if set(found).issuperset(required) else None


def labels_of(site: Site) -> list[str]:
    return [written.label if type(written) is NamedArgument else "" for written in site.arguments or ()]


def arguments_of(engine: Engine, site: Site) -> list[Argument]:
    return [Argument(argument(engine, site, position), label) for position, label in enumerate(labels_of(site))]


def argument(engine: Engine, site: Site, position: int) -> Values:
    """Return the value of a call's argument."""
    if site.arguments is None or position >= len(site.arguments):
        return NOT_KNOWN
    return engine.evaluate(site.arguments[position], site.where, site.at, VALUE)


def parameter(engine: Engine, function: Function, position: int) -> Values:
    """Return a value of the declared type of the parameter that takes the argument at this position."""
    scope = function.of.scope
    position += _implicit(function)
    if position >= len(scope.parameters):
        if not _is_variadic(function):
            return NOT_KNOWN
        position = len(scope.parameters) - 1
    return substitute(engine.once(_declared_parameter, engine, function.of, position), dict(function.known))


def _declared_parameter(engine: Engine, of: Definition, position: int) -> Values:
    return engine.evaluate(of.scope.parameters[position], of, of.scope.start, VALUE)


def signature(engine: Engine, function: Function) -> Hashable:
    """Return a key that is equal for a method and for one that it hides or overrides."""
    of = function.of
    known = dict(function.known)
    for position, name in enumerate(of.scope.generics):  # The names of its own type parameters play no part.
        known[Generic(of, name)] = (Foreign(str(position)),)
    declared = (engine.once(_declared_parameter, engine, of, at) for at in range(len(of.scope.parameters)))
    return len(of.scope.generics), *(substitute(values, known) for values in declared)


def best(engine: Engine, functions: list[Function], arguments: list[Argument]) -> list[Candidate]:
    """Return the candidates that suit the arguments best: several, if the types do not tell them apart.

    If no function fits, each of those returned has the `fit` NEVER.
    """
    ranking = engine.policy.ranking
    candidates = [weigh(engine, function, arguments) for function in functions]
    ranks = [_rank(candidate, ranking) for candidate in candidates]
    top = max(ranks, default=None)
    tied = [candidate for candidate, rank in zip(candidates, ranks, strict=True) if rank == top]
    if len(tied) < 2 or tied[0].fit == NEVER:
        return tied
    if ranking is Ranking.MOST_SPECIFIC:
        return _most_specific(engine, tied[:_MAX_COMPARED], arguments)
    if ranking is Ranking.BEST_TOTAL and not _is_undecided(engine, tied, candidates):
        simplest = min(map(_complexity, tied))
        return [candidate for candidate in tied if _complexity(candidate) == simplest]
    return tied


def weigh(engine: Engine, function: Function, arguments: list[Argument]) -> Candidate:
    """Find how well each argument fits. A variadic parameter collects arguments, or takes one that is an array."""
    policy = engine.policy
    places = positions(function, [each.label for each in arguments]) or range(len(arguments))
    parameters = [parameter(engine, function, place) for place in places]
    if not _is_variadic(function):
        fits = [policy.fit(each.values, wanted) for each, wanted in zip(arguments, parameters, strict=True)]
        return Candidate(function, parameters, fits, min(fits, default=SAME))

    last = _parameter_count(function) - 1
    element, array = policy.variadic_types(parameter(engine, function, last))
    parameters = [element if place >= last else wanted for place, wanted in zip(places, parameters, strict=True)]
    fits = [policy.fit(each.values, wanted) for each, wanted in zip(arguments, parameters, strict=True)]
    spread = Candidate(function, parameters, fits, min([SPREAD, *fits]))
    if not array or len(arguments) != last + 1 or last not in places:
        return spread
    at = places.index(last)
    if arguments[at].is_unknown:
        return spread
    fits = [*fits[:at], policy.fit(arguments[at].values, array), *fits[at + 1 :]]
    whole = Candidate(function, [*parameters[:at], array, *parameters[at + 1 :]], fits, min(fits))
    if policy.ranking is Ranking.MOST_SPECIFIC:
        return whole if whole.fit > SPREAD else spread
    return whole if whole.fits[at] > spread.fits[at] else spread


def _rank(candidate: Candidate, ranking: Ranking) -> tuple[int, ...]:
    if ranking is Ranking.MOST_SPECIFIC:
        return (candidate.fit,)
    is_fixed = not candidate.function.of.scope.flags & VARIADIC
    return candidate.fit != NEVER, ranking is Ranking.FIXED_FIRST and is_fixed, sum(candidate.fits)


def _most_specific(engine: Engine, tied: list[Candidate], arguments: list[Argument]) -> list[Candidate]:
    fit = engine.policy.fit

    def is_as_specific(one: Candidate, other: Candidate) -> bool:
        for own, theirs, passed in zip(one.parameters, other.parameters, arguments, strict=True):
            # Where an argument's type is unknown, a narrower parameter may well not take it.
            if fit(own, theirs) != SAME or (passed.is_unknown and fit(theirs, own) != SAME):
                return False
        return True

    def beats(one: Candidate, other: Candidate) -> bool:
        return one is not other and is_as_specific(one, other) and not is_as_specific(other, one)

    return [candidate for candidate in tied if not any(beats(other, candidate) for other in tied)]


def _is_undecided(engine: Engine, tied: list[Candidate], candidates: list[Candidate]) -> bool:
    """Tell whether the tie may come from what is not known, so that it would be wrong to break it."""
    if not any(UNTOLD in candidate.fits for candidate in candidates if candidate.fit != NEVER):
        return False
    given = range(len(tied[0].fits))
    return len({tuple(parameter(engine, candidate.function, at) for at in given) for candidate in tied}) > 1


def _complexity(candidate: Candidate) -> tuple[bool, bool, bool]:
    scope = candidate.function.of.scope
    uses_defaults = _parameter_count(candidate.function) > len(candidate.fits)
    return bool(scope.flags & VARIADIC), bool(scope.generics), uses_defaults


def _is_variadic(function: Function) -> bool:
    return bool(function.of.scope.flags & VARIADIC and function.of.scope.parameters)


def _parameter_count(function: Function) -> int:
    return len(function.of.scope.parameters) - _implicit(function)


def _implicit(function: Function) -> int:
    """Count the parameters that come before the first argument: an extension method's first takes the receiver."""
    return 1 if function.receiver is EXTENDED else 0
