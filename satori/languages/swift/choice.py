"""Chooses among overloads: by the labels of a call's arguments, then by their types, then by Swift's preferences."""

import re
from typing import NamedTuple

from satori.extract.expressions import Builtin, Expression, NamedArgument
from satori.extract.uses import EXTENSION, VALUE, Scope, Use
from satori.graph.files import ParsedFile, Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNTOLD
from satori.graph.resolving.values import (
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    first_value,
    mentions_generic,
)
from satori.languages.swift import conversions, hierarchy, lookup, terms, top_level
from satori.languages.swift.terms import COLLECTS, HAS_DEFAULT, IS_OPTIONAL, NIL, TAKES_CLOSURE, TRAILING, Shorthand

_AWAIT = re.compile(rb"\bawait\b|\basync let\b")


class Choice(NamedTuple):
    functions: list[Function]
    is_open: bool = False  # They are different functions, and too little is known to tell which is meant.
    worst_fit: int = SAME
    is_guess: bool = False  # Another differs only by its result, or by taking an optional, which values do not show.


class _Rated(NamedTuple):
    function: Function
    parameters: list[Values]  # For each argument.
    fits: list[int]


def places(scope: Scope, site: Site) -> list[int] | None:
    """Return the parameter that takes each argument, or None if the labels are not the function's."""
    traits = terms.traits(scope)
    labels = overloads.labels_of(site)
    found: list[int] = []
    # A property wrapper is given the property's initial value, though the attribute does not spell that.
    at = int(site.kind == Use.NEW and scope.labels[:1] == ["wrappedValue"] != labels[:1])
    for count, label in enumerate(labels):
        if label == TRAILING:
            rest = _closure_places(scope, at, labels[count + 1 :])
            return None if rest is None else found + rest
        if not label and found and traits[found[-1]] & COLLECTS:
            found.append(found[-1])
            continue
        while at < len(traits) and scope.labels[at] != label and traits[at] & (HAS_DEFAULT | COLLECTS):
            at += 1
        if at == len(traits) or scope.labels[at] != label:
            return None
        found.append(at)
        at += 1
    return found if all(each & (HAS_DEFAULT | COLLECTS) for each in traits[at:]) else None


def _closure_places(scope: Scope, start: int, later: list[str]) -> list[int] | None:
    """Place a trailing closure, which has no label, and those after it. It goes to the first parameter that suits."""
    traits = terms.traits(scope)
    required = [at for at in range(start, len(traits)) if not traits[at] & (HAS_DEFAULT | COLLECTS)]
    reachable = range(start, required[0] + 1 if required else len(traits))
    for first in sorted(reachable, key=lambda at: (0, at) if traits[at] & TAKES_CLOSURE else (1, -at)):
        found = [first]
        for label in later:
            if label in scope.labels[found[-1] + 1 :]:
                found.append(scope.labels.index(label, found[-1] + 1))
        if len(found) == len(later) + 1 and set(found).issuperset(required):
            return found
    return None


def takes(function: Function, site: Site) -> bool:
    return site.arguments is None or places(function.of.scope, site) is not None


def parameters(engine: Engine, function: Function, site: Site) -> list[Values]:
    """Return a value of the type that a function declares for each argument of a call."""
    found = places(function.of.scope, site) or ()
    return [overloads.parameter(engine, function, place) for place in found]


def choose(engine: Engine, functions: list[Function], site: Site) -> Choice:
    """Choose among functions that take a call's labels. They come nearest first."""
    rated = [_rate(engine, function, site) for function in functions]
    possible = [each for each in rated if NEVER not in each.fits]
    if not possible:
        return Choice(functions if len(functions) == 1 else _distinct(engine, rated), len(functions) > 1, NEVER)
    viable = _giving_expected(engine, possible, site)
    possible = [each for each in viable if not each.function.of.scope.flags & terms.DISFAVOURED] or viable
    best = max(possible, key=lambda each: sum(each.fits))
    rivals = [each for each in possible if sum(each.fits) == sum(best.fits) or _may_beat(each, best)]
    worst = min(best.fits, default=SAME)
    own = [each for each in rivals if not hierarchy.is_protocol(_holder(engine, each.function))]
    if len(own) == 1 and worst == SAME and not all(_has_same_parameters(each, own[0]) for each in rivals):
        return Choice([own[0].function], is_guess=True)  # A type's own method goes before a protocol's.
    if not all(_has_same_parameters(each, best) for each in rivals):
        narrowest = [each for each in rivals if all(_is_as_narrow(engine, each, other) for other in rivals)]
        if not narrowest or _is_contested(narrowest[0], rivals):
            return Choice(_distinct(engine, rivals), True, worst)
        rivals = narrowest
    chosen = _preferred(engine, [each.function for each in rivals], site)
    plain = [each for each in chosen if _optionals(each) == min(map(_optionals, chosen))]
    results = {engine.once(engine.policy.results, function.of) for function in plain} if len(plain) > 1 else ()
    passed_over = (each for each in viable if each in rivals or each not in possible)
    is_by_context = not all(_may_give_same(engine, each.function, plain[0]) for each in passed_over)
    return Choice(plain, len(results) > 1, worst, is_by_context or len(plain) < len(chosen))


def _holder(engine: Engine, function: Function) -> hierarchy.Identity:
    return hierarchy.extended(engine, function.of.parent or function.of)


def _may_give_same(engine: Engine, one: Function, other: Function) -> bool:
    if one.of.parent is not other.of.parent or one.of.scope.name == terms.INIT:
        return True
    return _shape(calls.returned(engine, one)) == _shape(calls.returned(engine, other))


def _optionals(function: Function) -> int:
    return sum(bool(each & IS_OPTIONAL) for each in terms.traits(function.of.scope))


def _giving_expected(engine: Engine, rated: list[_Rated], site: Site) -> list[_Rated]:
    """Leave out the functions whose result is not of the type that is declared where the call stands."""
    declared = engine.kept(_declared_results, site.source).get(site) if len(rated) > 1 else None
    if declared is None or rated[0].function.of.scope.name == terms.INIT:
        return rated
    expected = engine.evaluate(declared.expression, site.where, site.at, VALUE)

    def fit(function: Function) -> int:
        result = calls.returned(engine, function)
        return conversions.fit(engine, *((expected, result) if mentions_generic(result) else (result, expected)))

    fits = [(each, fit(each.function)) for each in rated]
    # A result whose bounds the type meets goes before one that may be anything.
    bounded = [each.fits for each, own in fits if own == conversions.BOUNDED]
    beaten = [each for each, own in fits if own == NEVER or (own == conversions.UNBOUNDED and each.fits in bounded)]
    return [each for each in rated if each not in beaten] or rated


def _declared_results(source: ParsedFile) -> dict[Site | None, Site]:
    return {source.call_ending(each.at): each for each in source.sites_named(terms.RESULT, Use.KEPT)}


def _rate(engine: Engine, function: Function, site: Site) -> _Rated:
    scope = function.of.scope
    found = places(scope, site) or []
    wanted = [overloads.parameter(engine, function, place) for place in found]
    fits = []
    for written, place, parameter in zip(site.arguments or (), found, wanted, strict=False):
        written = written.value if type(written) is NamedArgument else written
        if written == Builtin(NIL):
            fits.append(SAME if terms.traits(scope)[place] & IS_OPTIONAL else overloads.UNLIKELY)
        else:
            fits.append(_argument_fit(engine, written, parameter, site))
    return _Rated(function, wanted, fits)


def _argument_fit(engine: Engine, written: Expression, parameter: Values, site: Site) -> int:
    if type(written) is Shorthand:
        types = [Type(each.of) if isinstance(each, Instance) else each for each in parameter]
        if written.name != terms.INIT and any(
            lookup.declared_member(engine, each, written.name, VALUE, site.source) for each in types
        ):
            return SAME
        is_own = all(isinstance(each, Type) for each in types) and written.name not in (terms.INIT, "some", "none")
        return overloads.UNLIKELY if is_own else UNTOLD
    values = engine.evaluate(written, site.where, site.at, VALUE)
    literal = first_value(values)
    if type(written) is Builtin and isinstance(literal, Foreign):
        return conversions.literal_fit(engine, literal, parameter)
    return conversions.fit(engine, values, parameter)


def _may_beat(rival: _Rated, best: _Rated) -> bool:
    """Tell whether a candidate loses only where nothing is known of it, to one that is no perfect fit there."""
    pairs = list(zip(rival.fits, best.fits, strict=True))
    return all(own >= other or (own == UNTOLD and other <= CONVERTED) for own, other in pairs)


def _has_same_parameters(one: _Rated, other: _Rated) -> bool:
    return all(_shape(own) == _shape(theirs) for own, theirs in zip(one.parameters, other.parameters, strict=True))


def _shape(values: Values) -> object:
    """Return what tells a type from others, whatever its type parameters are called."""
    return [
        repr(each.of.scope.generics.get(each.name))
        if isinstance(each, Generic)
        else (hierarchy.identity(each), *map(_shape, getattr(each, "arguments", ())))
        for each in values
    ]


def _is_contested(one: _Rated, rivals: list[_Rated]) -> bool:
    """Tell whether the candidates differ in a parameter whose argument is not known."""
    unknown = [at for at, fit in enumerate(one.fits) if fit <= UNTOLD]
    return any(_shape(rival.parameters[at]) != _shape(one.parameters[at]) for rival in rivals for at in unknown)


def _is_as_narrow(engine: Engine, one: _Rated, other: _Rated) -> bool:
    pairs = zip(one.parameters, other.parameters, strict=True)
    return all(_shape(own) == _shape(theirs) or conversions.fit(engine, own, theirs) > UNTOLD for own, theirs in pairs)


def _distinct(engine: Engine, rated: list[_Rated]) -> list[Function]:
    """Leave out each function that a nearer one overrides or implements."""
    kept: list[_Rated] = []
    for each in rated:
        if not any(_has_same_parameters(each, nearer) for nearer in kept):
            kept.append(each)
    return [each.function for each in kept]


def has_twin(engine: Engine, chosen: Value, functions: list[Function], site: Site) -> bool:
    """Tell whether another type has a function that takes a call's arguments just as the chosen one does."""
    if not isinstance(chosen, Function):
        return False
    own = _rate(engine, chosen, site)
    others = (each for each in functions if _origin(engine, each) != _origin(engine, chosen))
    return any(_rate(engine, each, site).fits == own.fits for each in others)


def _preferred(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    """Choose among functions whose parameters suit equally well. Those that are left differ by `#if` or by result."""
    if len(functions) == 1:
        return functions
    _, line, column = site.source.line_at(site.at)
    is_awaited = bool(_AWAIT.search(line, 0, column))
    nearest = {each.receiver: _origin(engine, each) for each in reversed(functions)}  # `#if` may give several.

    def cost(function: Function) -> tuple[int, ...]:
        scope = function.of.scope
        part = function.of.parent.scope if function.of.parent else scope
        traits = terms.traits(scope)
        return (
            bool(scope.flags & terms.ASYNC) != is_awaited,
            any(each & COLLECTS for each in traits),
            len(traits),
            _origin(engine, function) != nearest[function.receiver],
            bool(scope.generics),
            -len(part.generics) if part.kind == EXTENSION else 0,
        )

    lowest = min(map(cost, functions))
    return [function for function in functions if cost(function) == lowest]


def _origin(engine: Engine, function: Function) -> object:
    """Return what is the same for the functions of one type or module, and differs for those that they hide."""
    part = function.of.parent or function.of
    of = _holder(engine, function)
    module = top_level.project_of(engine).module_of(part.source)
    return of if isinstance(of, str) else of.scope.name, hierarchy.is_protocol(part), module


def inferred(engine: Engine, function: Function, site: Site, with_closures: bool) -> dict[Generic, Values]:
    """Infer type parameters from a call's arguments. A closure's own parameters must not wait for its result."""
    known: dict[Generic, Values] = {}
    for position, wanted in enumerate(parameters(engine, function, site)):
        if mentions_generic(wanted):
            have = overloads.argument(engine, site, position)
            if with_closures or not any(isinstance(each, Function) for each in have):
                instances = tuple(
                    Instance(each.of, each.arguments) if isinstance(each, Type) else each for each in have
                )
                calls.unify(engine, wanted, instances, known)
    return {generic: values for generic, values in known.items() if values != (Foreign(NIL),)}
