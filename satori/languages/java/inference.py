"""Infers a call's type arguments, and from them its result and the parameters of its lambdas."""

from collections.abc import Iterable, Sequence

from satori.extract.expressions import Defined, Expression, Member
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, evaluation, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Slot,
    Type,
    Value,
    Values,
    is_known,
    mentions_generic,
    substitute,
    union,
)
from satori.languages.java.callees import choose, constructors, referenced
from satori.languages.java.hierarchy import class_of, seen_as
from satori.languages.java.signatures import Signature, function_type, signature_of
from satori.languages.java.terms import ARRAY, NULL, MethodReference

_NULL = Foreign(NULL)


def call(engine: Engine, callee: Value, site: Site) -> Values:
    """Return what calling one value gives."""
    if isinstance(callee, Slot):  # The accessor of a record's component.
        return engine.policy.member(callee.receiver, callee.vertex.name, VALUE) if callee.receiver else NOT_KNOWN
    if isinstance(callee, Function) and not callee.of.scope.generics:
        return calls.returned(engine, callee)
    signature = signature_of(engine, callee, site)
    return _result(engine, signature, site, ()) if signature else calls.call(engine, callee, site)


def unlisted_result(engine: Engine, callee: Foreign, site: Site) -> Values:
    """Return the result of a method of which nothing is known. It may hand back what it, or its owner, was given."""
    arguments = [overloads.argument(engine, site, at) for at in range(len(site.arguments or ()))]
    given = [(callee.owner or callee,), *arguments]
    return NOT_KNOWN if any(map(may_hold_ours, given)) else EXTERNAL


def expected_argument(engine: Engine, site: Site, position: int, target: Values) -> Values:
    """Return a value of the type that a call takes at a position, given the type that is expected of the call."""
    callees = calls.callees(engine, site)
    if site.kind == Use.NEW:
        callees = union(constructors(engine, made, site) for made in callees if isinstance(made, Type))
    for callee in callees:
        if signature := signature_of(engine, callee, site):
            wanted = signature.parameter(position)
            if not mentions_generic(wanted, signature.variables):
                return wanted
            # Later lambdas and calls may in turn be waiting for this one.
            ready = [at for at, each in enumerate(site.arguments or ()) if at < position or not _has_target(each)]
            return _settle(wanted, signature, _infer(engine, signature, site, ready, target))
    return NOT_KNOWN


def _result(engine: Engine, signature: Signature, site: Site, target: Values) -> Values:
    if not mentions_generic(signature.result, signature.variables):
        return signature.result or NOT_KNOWN
    known = _infer(engine, signature, site, range(len(site.arguments or ())), target)
    return _settle(signature.result, signature, known) or NOT_KNOWN


def _infer(engine: Engine, signature: Signature, site: Site, positions: Iterable[int], target: Values) -> Known:
    """Infer a signature's type variables from the arguments at these positions, and from the call's target."""
    known: Known = {}
    arguments = site.arguments or []
    for at in positions:
        wanted = signature.parameter(at)
        if not mentions_generic(wanted, [variable for variable in signature.variables if variable not in known]):
            continue
        written = arguments[at]
        if isinstance(written, Defined | MethodReference):
            _unify(engine, signature.result, target, known)
            function = function_type(engine, wanted)
            if function is None or not mentions_generic(function.result, signature.variables):
                continue
            if isinstance(written, Defined):
                result = _lambda_result(engine, site.source.definition(written.scope))
            else:
                passed = [_settle(parameter, signature, known) for parameter in function.parameters]
                result = _reference_result(engine, written.named, site, passed)
            _unify(engine, function.result, result, known)
        else:
            have = _argument_as(engine, written, site, _settle(wanted, signature, known))
            is_variadic = signature.variadic and at == len(signature.parameters) - 1
            if is_variadic and any(isinstance(value, Foreign) and value.name == ARRAY for value in have):
                have = engine.policy.item(have[0])
            _unify(engine, wanted, have, known)
    _unify(engine, signature.result, target, known)
    return known


def _argument_as(engine: Engine, written: Expression, site: Site, target: Values) -> Values:
    """Evaluate an argument. A call such as `toList()` takes from its target what its own arguments leave open."""
    have = engine.evaluate(written, site.where, site.at, VALUE)
    inner = site.source.call_ending(written) if isinstance(written, int) else None
    if inner is None or not _has_gaps(have):
        return have
    return engine.once(_result_as, engine, inner, target) or have


def _result_as(engine: Engine, site: Site, target: Values) -> Values:
    signatures = (signature_of(engine, callee, site) for callee in calls.callees(engine, site))
    return union(_result(engine, signature, site, target) for signature in signatures if signature)


def _lambda_result(engine: Engine, written: Definition) -> Values:
    results = (engine.evaluate(result, written, at, VALUE) for at, result in written.scope.results)
    return next(filter(_tells_type, results), NOT_KNOWN)


def _reference_result(engine: Engine, written: Expression, site: Site, passed: Sequence[Values]) -> Values:
    """Return what a method reference gives when it is called with these arguments."""
    if not isinstance(written, Member):
        return evaluation.value_of_type(engine, written, site.where, site.at)
    callee = next(iter(referenced(engine, written, site, passed)), None)
    owner = class_of(engine, evaluation.instances(engine, engine.evaluate(written.owner, site.where, site.at, VALUE)))
    first = class_of(engine, passed[0]) if passed else None
    receiver = seen_as(engine, first, owner) if first and owner and not owner.arguments else None
    if receiver and receiver.arguments:  # It has the type arguments that `Optional::get` leaves out.
        methods = choose(engine, engine.policy.member(receiver, written.name, CALLEE), passed[1:], site.source)
        if is_known(methods):
            callee = methods[0]
            passed = passed[1:]
    if isinstance(callee, Slot):
        return call(engine, callee, site)
    signature = signature_of(engine, callee, site, len(passed)) if callee else None
    if signature is None:
        return NOT_KNOWN
    known: Known = {}
    for at, have in enumerate(passed):
        _unify(engine, signature.parameter(at), have, known)
    return _settle(signature.result, signature, known)


def _unify(engine: Engine, wanted: Values, have: Values, known: Known) -> None:
    """Add to `known` what the type variables in `wanted` must be. It follows the platform's bases too."""
    for want in wanted:
        if isinstance(want, Generic):
            if _tells_type(have):
                known.setdefault(want, have)
        elif isinstance(want, Instance | Foreign) and want.arguments and (value := class_of(engine, have)):
            seen = seen_as(engine, value, want)
            for inner, found in zip(want.arguments, seen.arguments if seen else (), strict=False):
                _unify(engine, inner, found, known)


def _settle(values: Values, signature: Signature, known: Known) -> Values:
    """Fill in type variables. One that was not inferred stays itself if it has a bound, and else stands for nothing."""
    settled: Known = {}
    for variable in signature.variables:
        if variable in known:
            settled[variable] = known[variable]
        elif not variable.of.scope.generics.get(variable.name):
            settled[variable] = ()
    return substitute(values, settled)


def _has_target(written: Expression) -> bool:
    """Tell whether an argument is a call, a lambda or a method reference, whose type may depend on its parameter's."""
    return isinstance(written, int | Defined | MethodReference)


def _tells_type(values: Values) -> bool:
    return is_known(values) and _NULL not in values


def _type_arguments(values: Values) -> list[Values]:
    return [inner for value in values if isinstance(value, Instance | Foreign) for inner in value.arguments]


def _has_gaps(values: Values) -> bool:
    return not is_known(values) or any(map(_has_gaps, _type_arguments(values)))


def may_hold_ours(values: Values) -> bool:
    """Tell whether the values, or their type arguments, may be of the repository's types."""
    return not all(isinstance(value, Foreign) for value in values) or any(map(may_hold_ours, _type_arguments(values)))
