"""Finds what a call calls, what it gives back, and what it hands to a function among its arguments."""

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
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
    substitute,
    truncated,
    union,
)

_MAX_RESULTS = 8


def callees(engine: Engine, site: Site) -> Values:
    """Return the remembered answer of `Policy.callees`."""
    return engine.once(engine.of(site.source).policy.callees, site)


def named(engine: Engine, site: Site) -> Values:
    """Return all that the callee's expression names, before any overload is chosen."""
    return engine.evaluate(site.expression, site.where, site.at, TYPE if site.kind == Use.NEW else CALLEE)


def chosen(engine: Engine, site: Site) -> Values:
    """Return what the callee's expression names, without the overloads that its arguments rule out."""
    values = named(engine, site)
    if site.arguments is None:
        return values
    functions = [value for value in values if isinstance(value, Function)]
    if len(functions) < 2:
        return values
    left = overloads.choose(engine, functions, site)
    return tuple(value for value in values if not isinstance(value, Function) or value in left)


def result(engine: Engine, site: Site) -> Values:
    """Return what a call gives back. Call it through `engine.once`."""
    policy = engine.policy
    found = union([policy.call(callee, site) for callee in callees(engine, site) if callee is not INDIRECT])
    return truncated(found, policy.max_type_depth) if policy.max_type_depth else found


def call(engine: Engine, callee: Value, site: Site) -> Values:
    """Return what calling one value gives."""
    match callee:
        case Function() if callee.of.scope.generics:
            return substitute(returned(engine, callee), inferred(engine, callee, site))
        case Function():
            return returned(engine, callee)
        case Type():
            return (Instance(callee.of, callee.arguments, callee.is_self, not callee.is_self),)
        case Foreign() if callee.name == FUNCTION_TYPE:
            return callee.arguments[0] if callee.arguments else NOT_KNOWN
        case Foreign():
            return (callee,) if site.kind == Use.NEW else engine.policy.foreign_result(callee, site)
        case Mark():
            return (callee,)
        case Instance() | Generic():
            return NOT_KNOWN
    return ()


def returned(engine: Engine, function: Function) -> Values:
    """Return a function's result, with its receiver and its known type arguments filled in."""
    results = engine.once(engine.of(function.of.source).policy.results, function.of)
    return substitute(results, dict(function.known), function.receiver)


def returned_by_any(engine: Engine, values: Values) -> Values:
    """Return the results of the functions among some values, and nothing if there is none."""
    return union(returned(engine, value) for value in values if isinstance(value, Function))


def results(engine: Engine, of: Definition) -> Values:
    """Return a value of a function's declared result type, or else a guess from its return statements."""
    scope = of.scope
    if scope.returns is not None:
        return engine.evaluate(scope.returns, of, scope.start - 1, VALUE)
    if len(scope.results) > _MAX_RESULTS:
        return NOT_KNOWN
    return guessed(union(engine.evaluate(written, of, at - 1, VALUE) for at, written in scope.results))


def guessed(values: Values) -> Values:
    """Mark values as resting on good evidence, and not on a declaration."""
    return union((values, (GUESSED,))) if is_known(values) else NOT_KNOWN


def inferred(engine: Engine, function: Function, site: Site, before: int | None = None) -> Known:
    """Infer a function's type parameters from a call's arguments, or from those before a position."""
    known: Known = {}
    for position in range(len(site.arguments or ()) if before is None else before):
        wanted = overloads.parameter(engine, function, position)
        if mentions_generic(wanted):
            unify(engine, wanted, overloads.argument(engine, site, position), known)
    return {generic: values for generic, values in known.items() if generic.of is function.of}


def unify(engine: Engine, wanted: Values, have: Values, known: Known) -> None:
    """Add to `known` what the type parameters in `wanted` must be for `have` to be of that type."""
    for want in wanted:
        if isinstance(want, Generic) and is_known(have):
            known.setdefault(want, have)
        elif isinstance(want, Instance | Foreign) and want.arguments:
            for value in have:
                for inner, found in zip(want.arguments, engine.policy.arguments_as(value, want), strict=False):
                    unify(engine, inner, found, known)


def expected_argument(engine: Engine, function: Function, site: Site, position: int) -> Values:
    """Return a value of the type that an argument should have, given what the arguments before it imply."""
    known = inferred(engine, function, site, position) if function.of.scope.generics else {}
    return substitute(overloads.parameter(engine, function, position), known)


def callback_parameter(engine: Engine, site: Site, argument: int, position: int) -> Values:
    """Return a parameter of the function that is written as an argument, from the function type that is expected."""
    found = []
    for callee in engine.evaluate(site.expression, site.where, site.at, CALLEE):
        if isinstance(callee, Foreign):
            found.append(NOT_KNOWN)
        elif isinstance(callee, Function) and overloads.takes(callee, len(site.arguments or ())):
            expected = expected_argument(engine, callee, site, argument)
            found += [parameter_of_type(function_type, position) for function_type in expected]
    return union(found) or NOT_KNOWN


def parameter_of_type(function_type: Value, position: int) -> Values:
    """Return a parameter of a function type, and nothing for any other value."""
    if isinstance(function_type, Foreign) and function_type.name == FUNCTION_TYPE:
        return union(function_type.arguments[position + 1 : position + 2])
    return ()
