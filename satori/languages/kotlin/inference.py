"""Infers a call's type arguments, and from them its result and what it expects of its lambdas."""

from collections.abc import Iterable

from satori.extract.expressions import Expression
from satori.extract.uses import VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Mark,
    Type,
    Value,
    Values,
    is_known,
    mentions_generic,
    own_generics,
    substitute,
    truncated,
    without_slots,
)
from satori.languages.java.inference import may_hold_ours
from satori.languages.kotlin import lambdas, library, overloading, packages, receivers, subtyping
from satori.languages.kotlin.terms import CallableReference

_MAX_RESULTS = 8
_CLASSES = ("Class", "KClass")


def call(engine: Engine, callee: Value, site: Site) -> Values:
    """Return what calling one value gives."""
    if isinstance(callee, Foreign):
        return _unlisted_result(engine, callee, site)
    if isinstance(callee, Type):
        return (Instance(callee.of, callee.arguments),)
    if not isinstance(callee, Function):
        return (callee,) if isinstance(callee, Mark) else ()
    if type(callee.receiver) is Type:
        declared: Values = (Instance(callee.receiver.of, own_generics(callee.receiver.of)),)
    else:
        declared = calls.returned(engine, Function(callee.of))
    return _filled(engine, declared, callee, site, range(len(site.arguments or ()))) or NOT_KNOWN


def results(engine: Engine, of: Definition) -> Values:
    """Return a function's declared result, or else the type of its expression."""
    scope = of.scope
    if scope.returns is not None:
        return engine.evaluate(scope.returns, of, scope.start, VALUE)
    values = (engine.evaluate(written, of, at - 1, VALUE) for at, written in scope.results[:_MAX_RESULTS])
    return subtyping.common(engine, (tuple(map(subtyping.as_value, without_slots(each))) for each in values))


def expected(engine: Engine, site: Site, position: int) -> Values:
    """Return a value of the type that a call takes at a position. Later lambdas may be waiting for this one."""
    arguments = site.arguments or []
    callees = calls.callees(engine, site)
    for callee in callees:
        if isinstance(callee, Function) and (places := overloading.places(callee.of, arguments)):
            wanted = overloading.parameter(engine, Function(callee.of), places[position])
            if GUESSED in callees and library.is_library(callee.of) and not lambdas.shape_of(engine, wanted):
                return NOT_KNOWN  # It is a namesake of the function that is meant.
            ready = [at for at, each in enumerate(arguments) if at < position or not _is_function(site, each)]
            return _filled(engine, wanted, callee, site, ready)
        if isinstance(callee, Foreign) and len(arguments) == 1 and callee.name[:1].isupper():
            interface = (Foreign(callee.name, callee.arguments),)
            return interface if lambdas.shape_of(engine, interface) else NOT_KNOWN
    return NOT_KNOWN


def _is_function(site: Site, argument: Expression) -> bool:
    return bool(overloading.lambda_in(site, argument)) or type(overloading.unlabeled(argument)) is CallableReference


def _filled(engine: Engine, values: Values, callee: Function, site: Site, positions: Iterable[int]) -> Values:
    """Fill in type parameters, inferring from the arguments at these positions those that are not known yet."""
    known: Known = dict(callee.known)
    generic = [callee.of, callee.receiver.of] if type(callee.receiver) is Type else [callee.of]
    variables = {Generic(of, name) for of in generic for name in of.scope.generics}
    variables = {each for each in variables if not is_known(known.get(each, ()))}
    if library.is_library(callee.of) and type(callee.receiver) is Type:  # The interface that a lambda is made into.
        values = substitute(values, known)
    if not variables or not mentions_generic(values, variables):
        return substitute(values, known)
    inferred: Known = {}
    arguments = site.arguments or []
    places = overloading.places(callee.of, arguments) or ()
    for at in positions if places else ():
        wanted = overloading.parameter(engine, Function(callee.of), places[at])
        if not mentions_generic(wanted, variables):
            continue
        shape = lambdas.shape_of(engine, wanted) if _is_function(site, arguments[at]) else None
        if shape is None:
            have = engine.evaluate(arguments[at], site.where, site.at, VALUE)
            subtyping.unify(engine, wanted, have, inferred, variables)
        elif mentions_generic(shape.result, variables.difference(inferred)):
            subtyping.unify(engine, shape.result, _result_of(engine, site, arguments[at]), inferred, variables)
    for variable in variables.difference(inferred):
        inferred[variable] = _bound_of(engine, variable)
    return substitute(values, known | inferred)


def _bound_of(engine: Engine, variable: Generic) -> Values:
    """Return all that is known of a type argument that was not inferred. It may be of any subtype of its bound."""
    bounds = tuple(each for each in members.bounds(engine, variable) if type(each) is Instance)
    return (*truncated(bounds, 0, NOT_KNOWN), GUESSED) if bounds else NOT_KNOWN


def _result_of(engine: Engine, site: Site, argument: Expression) -> Values:
    if written := overloading.lambda_in(site, argument):
        return calls.returned(engine, Function(written))
    values = engine.evaluate(argument, site.where, site.at, VALUE)
    return next((each.arguments[0] for each in values if isinstance(each, Foreign) and each.arguments), NOT_KNOWN)


def _unlisted_result(engine: Engine, callee: Foreign, site: Site) -> Values:
    """Return the result of a function of which nothing is known. It may hand back what it was given.

    One that is told a single type, as in `mock<A>()` or `create(A::class.java)`, probably gives a value of it.
    """
    receiver = callee.owner.arguments[0] if callee.owner and callee.owner.arguments else ()
    if found := receivers.generated_result(engine, receiver, callee.name):
        return found
    if callee.name[:1].isupper() or site.kind == Use.NEW:
        made = next(each for each in packages.outside(callee.name) if isinstance(each, Foreign))
        return (Foreign(made.name, callee.arguments or made.arguments),)
    arguments = [engine.evaluate(each, site.where, site.at, VALUE) for each in site.arguments or ()]
    classes = (each for values in arguments for each in values if isinstance(each, Foreign))
    told = [*callee.arguments, *(each.arguments[0] for each in classes if each.name in _CLASSES and each.arguments)]
    if len(told) == 1 and _names_ours(told[0]):
        return *told[0], GUESSED
    is_bare = callee.owner is None  # It may be a member of a library's base, or a generic function.
    return NOT_KNOWN if is_bare or any(map(may_hold_ours, (receiver, *told, *arguments))) else EXTERNAL


def _names_ours(values: Values) -> bool:
    """Tell whether a type is the repository's, or has one of those as an argument."""
    held = (each for value in values if type(value) is Foreign for argument in value.arguments for each in argument)
    return any(type(each) is Instance for each in (*values, *held))
