"""Matches a call's arguments to parameters, and chooses the most specific function."""

from collections.abc import Sequence
from typing import NamedTuple

from satori.extract.expressions import Builtin, Defined, Element, Expression, NamedArgument
from satori.extract.uses import VALUE, VARIADIC
from satori.graph.files import Definition, Site
from satori.graph.resolving import overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNLIKELY, UNTOLD
from satori.graph.resolving.values import Foreign, Function, Generic, Values, first_value
from satori.languages.java.platform import BOXES
from satori.languages.java.terms import NULL
from satori.languages.kotlin import lambdas, library, subtyping
from satori.languages.kotlin.packages import project_of
from satori.languages.kotlin.receivers import Method, header_of, is_extension
from satori.languages.kotlin.terms import ACTUAL, EXPECT, LAMBDA, TRAILING, CallableReference

_NULL = Builtin(NULL)
_MAX_COMPARED = 64  # Every pair of these is compared.


class Candidate(NamedTuple):
    """A function that has parameters for a call's arguments. An extension's receiver counts as the first."""

    function: Function
    parameters: list[Values]  # A value of the type that each argument is passed as.
    fits: list[int]
    defaults: int  # How many it uses.

    @property
    def fit(self) -> int:
        return min(self.fits, default=SAME)


def places(of: Definition, arguments: Sequence[Expression], optional: Sequence[int] | None = None) -> list[int] | None:
    """Return the parameter for each argument, or None if they do not match. Without `optional`, any may be left out."""
    scope = of.scope
    count = len(scope.parameters)
    vararg = vararg_of(of)
    position = first = int(is_extension(of))
    found = []
    for argument in arguments:
        label = argument.label if type(argument) is NamedArgument else ""
        if label == TRAILING:
            place = count - 1
        elif label:
            place = scope.labels.index(label) if label in scope.labels else -1
            position += place == position
        else:
            place = position
            position += place != vararg
        if not first <= place < count or (place != vararg and place in found):
            return None
        found.append(place)
    if optional is None or (scope.flags & ACTUAL and of.source.language == "kotlin"):  # Its defaults are elsewhere.
        return found
    return found if {*found, *optional, vararg}.issuperset(range(first, count)) else None


def vararg_of(of: Definition) -> int:
    if not of.scope.flags & VARIADIC:
        return -1
    return header_of(of).vararg if of.source.language == "kotlin" else len(of.scope.parameters) - 1


def parameter(engine: Engine, function: Function, position: int) -> Values:
    """Return a value of a parameter's type. An extension's receiver is at position 0."""
    return overloads.parameter(engine, Function(function.of, None, function.known), position)


def unlabeled(argument: Expression) -> Expression:
    return argument.value if type(argument) is NamedArgument else argument


def lambda_in(site: Site, argument: Expression) -> Definition | None:
    value = unlabeled(argument)
    written = site.source.definition(value.scope) if type(value) is Defined else None
    return written if written and written.scope.flags & LAMBDA else None


def weigh(engine: Engine, method: Method, receiver: Values, site: Site) -> Candidate | None:
    """Find how well the receiver and each argument fit. Return None if the function has no parameters for them."""
    function, arguments = method.function, site.arguments or ()
    found = places(function.of, arguments, method.optional)
    if found is None:
        return None
    candidate = Candidate(function, [], [], len(set(method.optional).difference(found)))
    if is_extension(function.of):
        candidate.parameters.append(parameter(engine, function, 0))
        candidate.fits.append(subtyping.fit(engine, receiver, candidate.parameters[0]))
        if candidate.fit == NEVER:
            return None
    for argument, place in zip(arguments, found, strict=True):
        wanted = parameter(engine, function, place)
        candidate.parameters.append(wanted)
        is_array = type(argument) is NamedArgument and place == vararg_of(function.of)
        if type(unlabeled(argument)) is Element and place != vararg_of(function.of):  # It is spread.
            return None
        if unlabeled(argument) == _NULL:
            candidate.fits.append(SAME if _takes_null(engine, function.of, place) else UNLIKELY)
        else:
            candidate.fits.append(SAME if is_array else _fit(engine, argument, wanted, site))
    return candidate


def _takes_null(engine: Engine, of: Definition, place: int) -> bool:
    """Tell whether a parameter is plainly nullable. An alias may hide that it is."""
    wanted = parameter(engine, Function(of), place)
    if of.source.language != "kotlin":
        return not any(isinstance(each, Foreign) and each.name in BOXES for each in wanted)
    is_generic = any(type(each) is Generic for each in wanted)
    return place in header_of(of).nullable or is_generic or library.is_library(of)


def _fit(engine: Engine, argument: Expression, wanted: Values, site: Site) -> int:
    written = lambda_in(site, argument)
    if written or type(unlabeled(argument)) is CallableReference:
        return lambdas.fit(engine, written, wanted)
    if subtyping.classes_of(engine, wanted) == [Foreign("Object")]:  # So the argument need not be evaluated.
        return SAME
    have = engine.evaluate(argument, site.where, site.at, VALUE)
    found = subtyping.fit(engine, have, wanted)
    is_function = any(
        getattr(each, "name", "") in subtyping.FUNCTION_TYPES for each in subtyping.classes_of(engine, have)
    )
    return min(lambdas.fit(engine, None, wanted), CONVERTED) if found <= UNLIKELY and is_function else found


def best(engine: Engine, candidates: list[Candidate], site: Site) -> list[Candidate]:
    """Return the most specific of the candidates that fit: several, if what is known does not tell them apart."""
    if len(candidates) < 2:
        return candidates
    left = [each for each in candidates if each.fit > UNLIKELY] or candidates
    left = [each for each in left if not any(_fits_better(other, each) for other in left)][:_MAX_COMPARED]
    left = [each for each in left if not any(_is_narrower(engine, other, each) for other in left)] or left
    if len(left) > 1 and all(_is_as_narrow(engine, one, other) for one in left for other in left):
        simplest = min(map(_complexity, left))
        left = [each for each in left if _complexity(each) == simplest or each.function.of.scope.flags & EXPECT]
        seen = project_of(engine).visible([each.function.of for each in left], site.source)
        left = [each for each in left if each.function.of in seen]
    return left


def _fits_better(one: Candidate, other: Candidate) -> bool:
    """Tell whether one needs fewer conversions. That says nothing where an argument's type is unknown."""
    pairs = [pair for pair in zip(one.fits, other.fits, strict=False) if UNTOLD not in pair or UNLIKELY in pair]
    return all(own >= theirs for own, theirs in pairs) and any(own > theirs for own, theirs in pairs)


def _is_narrower(engine: Engine, one: Candidate, other: Candidate) -> bool:
    return one is not other and _is_as_narrow(engine, one, other) and not _takes_all_of(engine, one, other)


def _is_as_narrow(engine: Engine, one: Candidate, other: Candidate) -> bool:
    """Where an argument's type is unknown, a narrower parameter may well not take it."""
    pairs = zip(one.parameters, other.parameters, one.fits, strict=False)
    is_told = all(fit != UNTOLD or _is_subtype(engine, theirs, own) for own, theirs, fit in pairs)
    return is_told and _takes_all_of(engine, other, one)


def _takes_all_of(engine: Engine, wide: Candidate, narrow: Candidate) -> bool:
    return all(_is_subtype(engine, *pair) for pair in zip(narrow.parameters, wide.parameters, strict=False))


def _is_subtype(engine: Engine, narrow: Values, wide: Values) -> bool:
    return narrow == wide or subtyping.fit(engine, narrow, wide) == SAME


def _complexity(candidate: Candidate) -> tuple[int, ...]:
    scope = candidate.function.of.scope
    bare_generics = sum(type(first_value(each)) is Generic for each in candidate.parameters)
    return bare_generics, bool(scope.generics), bool(scope.flags & VARIADIC), candidate.defaults
