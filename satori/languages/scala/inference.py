"""Infers what a site gives, what its arguments should be, and what a pattern takes out of a value."""

from satori.extract.expressions import FUNCTION_TYPE, SELF, TUPLE, Member, last_name
from satori.extract.uses import VALUE, Use
from satori.graph.files import Site
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.library import LibraryCall
from satori.graph.resolving.values import (
    EXTENDED,
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Type,
    Value,
    Values,
    first_value,
    given,
    is_known,
    mentions_generic,
    own_generics,
    substitute,
    truncated,
    without_slots,
)
from satori.languages.scala import callees, conformance, hierarchy, library, library_types
from satori.languages.scala.library_types import settled
from satori.languages.scala.terms import CASE, IMPLICIT_LIST

MAX_TYPE_DEPTH = 4


def result(engine: Engine, site: Site) -> Values:
    """Return what a site gives. A method that has further lists of parameters gives a function."""
    called, read = callees.meaning(engine, site)
    if not called:
        return hierarchy.concrete(engine, without_slots(read), None, site.where) or NOT_KNOWN
    options = [_result(engine, each, site) for each in called if each is not GUESSED]
    found = options[0] if len(set(options)) == 1 else NOT_KNOWN
    if called == NOT_KNOWN or (type(called[0]) is Foreign and called[0].name == "copy"):
        found = _copied(engine, site) or found
    found = truncated(found, MAX_TYPE_DEPTH) or NOT_KNOWN
    return (*found, GUESSED) if GUESSED in called and len(options) == 1 and GUESSED not in found else found


def _copied(engine: Engine, site: Site) -> Values:
    """Return the result of a case class's `copy`, and nothing for any other call."""
    if last_name(site.expression) != "copy":
        return ()
    owner = site.expression.owner if type(site.expression) is Member else SELF
    owners = engine.evaluate(owner, site.where, site.at, VALUE)
    return tuple(each for each in owners if type(each) is Instance and hierarchy.has_flag(each.of, CASE))


def _result(engine: Engine, callee: Value, site: Site) -> Values:
    if type(callee) is Function:
        return _result_of_function(engine, callee, site)
    if type(callee) is not Foreign:
        return NOT_KNOWN
    if callee.owner is not None:
        return library.result(LibraryCall(engine, callee, site))
    if site.kind == Use.NEW or callee.name not in (FUNCTION_TYPE, IMPLICIT_LIST):
        return (callee,)
    if not callee.arguments:
        return NOT_KNOWN
    found, *parameters = callee.arguments
    return substitute(found, _inferred(engine, parameters, site)) if mentions_generic(found) else found


def _result_of_function(engine: Engine, function: Function, site: Site) -> Values:
    of = function.of
    if callees.is_constructor(function) and type(function.receiver) is Type:
        made = function.receiver
        if site.arguments is None:  # It is passed as a function, as in `map(Item.apply)`.
            return library_types.function_type((Instance(made.of),), *[NOT_KNOWN] * len(of.scope.parameters))
        if made.arguments or not made.of.scope.generics:
            return (Instance(made.of, made.arguments),)
        known = _inferred(engine, _parameters(engine, function, site), site)
        return (Instance(made.of, tuple(known.get(Generic(made.of, name), ()) for name in made.of.scope.generics)),)
    found = hierarchy.concrete(engine, calls.returned(engine, function), function.receiver, site.where)
    count = len(of.scope.parameters) - (function.receiver is EXTENDED)
    if site.arguments is None and count and hierarchy.takes_arguments(function):  # It is passed as a function.
        return library_types.function_type(
            settled(found), *(overloads.parameter(engine, function, at) for at in range(count))
        )
    if of.scope.generics and mentions_generic(found, {Generic(of, name) for name in of.scope.generics}):
        known = _inferred(engine, _parameters(engine, function, site), site)
        return substitute(found, {generic: values for generic, values in known.items() if generic.of is of})
    return found


def _parameters(engine: Engine, function: Function, site: Site) -> list[Values]:
    """Return the type of the parameter that takes each argument."""
    labels = overloads.labels_of(site)
    places = overloads.positions(function, labels) or range(len(labels))
    return [overloads.parameter(engine, function, place) for place in places]


def _inferred(engine: Engine, parameters: list[Values], site: Site) -> Known:
    known: Known = {}
    for position, wanted in enumerate(parameters[: len(site.arguments or ())]):
        if mentions_generic(wanted):
            calls.unify(engine, wanted, overloads.argument(engine, site, position), known)
    return known


def expected(engine: Engine, site: Site, position: int) -> Values:
    """Return a value of the type that a site takes as an argument."""
    called = callees.meaning(engine, site).called
    options = {_expected_by(engine, callee, site, position) for callee in called if callee is not GUESSED}
    found = options.pop() if len(options) == 1 else NOT_KNOWN
    return calls.guessed(found) if GUESSED in called else found


def _expected_by(engine: Engine, callee: Value, site: Site, position: int) -> Values:
    if type(callee) is Function:
        listed, receiver = _parameters(engine, callee, site), callee.receiver
    elif type(callee) is not Foreign:
        return NOT_KNOWN
    elif callee.owner is None:
        listed, receiver = list(callee.arguments[1:]), None
    else:
        return library.expected(LibraryCall(engine, callee, site), position)
    wanted = listed[position] if position < len(listed) else NOT_KNOWN
    if mentions_generic(wanted):
        wanted = substitute(wanted, _inferred(engine, listed[:position], site))
    return hierarchy.concrete(engine, wanted, receiver, site.where)


def lambda_parameter(engine: Engine, target: Values, position: int, count: int) -> Values:
    """Return a parameter of the function that is expected. A tuple may stand for several, and several for a tuple."""
    wanted = next(iter(hierarchy.classes(engine, target)), None)
    if type(wanted) is Instance:
        parameters = _parameters_of_interface(engine, wanted)
    else:
        parameters = wanted.arguments[1:] if type(wanted) is Foreign and wanted.name == FUNCTION_TYPE else ()
    if count == 1 and len(parameters) > 1:
        return (Foreign(TUPLE, parameters),)
    if count > 1 and len(parameters) == 1:
        return engine.policy.nth(first_value(parameters[0]) or UNKNOWN, position)
    return (parameters[position] if position < len(parameters) else ()) or NOT_KNOWN


def _parameters_of_interface(engine: Engine, wanted: Instance) -> tuple[Values, ...]:
    """Return the parameters of a type's only abstract method."""
    abstract = [
        each for each in wanted.of.source.definitions() if each.parent is wanted.of and hierarchy.is_abstract(each)
    ]
    if len(abstract) != 1:
        return ()
    method = Function(abstract[0], wanted, tuple(given(wanted.of, wanted.arguments).items()))
    return tuple(overloads.parameter(engine, method, at) for at in range(len(method.of.scope.parameters)))


def element(engine: Engine, value: Value) -> Values:
    """Return what `for` takes out of a value, which is what its `foreach` or `map` hands to a function."""
    for own in hierarchy.classes(engine, (value,)):
        for name in ("foreach", "map", "flatMap") if type(own) is Instance else ():
            for method in hierarchy.select(engine, (own,), name, VALUE):
                if type(method) is Function:
                    return lambda_parameter(engine, overloads.parameter(engine, method, 0), 0, 1)
        if found := hierarchy.library_type(engine, own):
            return library_types.element(found)
    return NOT_KNOWN


def extracted(engine: Engine, site: Site, position: int, count: int) -> Values:
    """Return what a pattern gives one of its parts, or at position -1 the value that has matched."""
    extractor = first_value(callees.meaning(engine, site).called)
    matched = overloads.argument(engine, site, 0)
    if type(extractor) is Type:
        own = _narrowed(engine, extractor, matched)
        if position < 0:
            return (own,)
        fields = Function(own.of, None, tuple(given(own.of, own.arguments).items()))
        return hierarchy.concrete(engine, overloads.parameter(engine, fields, position), None, site.where)
    if type(extractor) is Function:
        wanted = hierarchy.concrete(engine, overloads.parameter(engine, extractor, 0), extractor.receiver, site.where)
        if position < 0:
            return matched if is_known(matched) and conformance.fit(engine, matched, wanted) else wanted
        whole = first_value(settled(_result_of_function(engine, extractor, site)))
        parts = library_types.element(whole) if type(whole) is Foreign else (whole,) if whole else NOT_KNOWN
        return _spread(engine, parts, position, count, extractor.of.scope.name == "unapplySeq")
    if type(extractor) is not Foreign or position < 0:
        return matched
    return _from_library(engine, extractor.name, first_value(matched) or UNKNOWN, position)


def _narrowed(engine: Engine, case: Type, matched: Values) -> Instance:
    """Return an instance of a case class, with the type arguments that follow from those of the value matched."""
    known: Known = {}
    own = Instance(case.of, own_generics(case.of))
    for value in matched if case.of.scope.generics else ():
        if type(value) is Instance:
            for inner, found in zip(members.arguments_as(engine, own, value), value.arguments, strict=False):
                calls.unify(engine, inner, found, known)
    return Instance(case.of, tuple(known.get(Generic(case.of, name), ()) for name in case.of.scope.generics))


def _spread(engine: Engine, parts: Values, position: int, count: int, is_sequence: bool) -> Values:
    whole = first_value(parts) or UNKNOWN
    if type(whole) is Foreign and whole.name == TUPLE and (count > 1 or is_sequence):
        if not is_sequence or position < len(whole.arguments) - 1:
            return engine.policy.nth(whole, position)
        whole = first_value(whole.arguments[-1]) or UNKNOWN
    return element(engine, whole) if is_sequence else parts if count == 1 else NOT_KNOWN


def _from_library(engine: Engine, name: str, matched: Value, position: int) -> Values:
    if (name, position) in (("::", 1), ("+:", 1), ("#::", 1), (":+", 0)):
        return (Foreign("Seq" if name != "::" else "List", (element(engine, matched),)),)
    if name == "Left":
        return matched.arguments[0] if type(matched) is Foreign and len(matched.arguments) == 2 else NOT_KNOWN
    if name in ("Failure", "NonFatal"):
        return (Foreign("Throwable"),)
    if name == "->":
        return engine.policy.nth(matched, position)
    return element(engine, matched) if name in library_types.ANCESTRY or name in ("+:", ":+", "#::") else NOT_KNOWN
