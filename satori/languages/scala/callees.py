"""Finds what a site calls: an overload, a constructor, or the `apply` or `unapply` of what its name stands for."""

from typing import NamedTuple

from satori.extract.expressions import FUNCTION_TYPE, Apply, Builtin, Expression, Member
from satori.extract.uses import CALLEE, CLASS, TYPE, VALUE, VARIADIC, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, evaluation, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNTOLD, Argument
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Type,
    Value,
    Values,
    given,
    is_known,
    union,
)
from satori.languages.java.terms import CONSTRUCTOR
from satori.languages.scala import conformance, hierarchy, implicits, library
from satori.languages.scala.hierarchy import has_flag, is_method, takes_arguments
from satori.languages.scala.library_types import PREDEF
from satori.languages.scala.terms import CASE, IMPLICIT_LIST, OBJECT, SPREAD, Applied

_CONSTRUCTOR_NAMES = ("this", "constructor", CONSTRUCTOR, "")  # Kotlin's primary constructor has none.


class Meaning(NamedTuple):
    """What a site does. In `table(1)` a parameterless method may be called, and then the `apply` of its result."""

    called: Values = ()  # A constructor is a `Function` whose receiver is a `Type`; the primary one is the class.
    read: Values = ()  # What the name stands for, if that is not what takes the arguments.


def meaning(engine: Engine, site: Site) -> Meaning:
    return Meaning(*engine.once(_meaning, engine, site))


def _meaning(engine: Engine, site: Site) -> Meaning:
    written, where, at = site.expression, site.where, site.at
    if site.kind == Use.NEW:
        made = evaluation.value_of_type(engine, written, where, at)
        return Meaning(_chosen(engine, constructors(engine, made), site) or made)
    types: tuple[Values, ...] = ()
    if type(written) is Apply:
        types = tuple(evaluation.value_of_type(engine, each, where, at) for each in written.arguments)
        written = written.generic
    if type(written) is Member and type(written.owner) is Applied:
        owners = engine.evaluate(written.owner, where, at, VALUE)
        if written.name == "unapply":
            return Meaning(_extractors(engine, owners, site))
        return Meaning(_applied(engine, owners, site, types, written.name))
    if type(written) is Member and written.name == "apply":
        owners = engine.evaluate(written.owner, where, at, VALUE)
        if site.arguments is not None or any(type(each) is Type for each in owners):
            return Meaning(_applied(engine, owners, site, types))
    found = _named(engine, written, site)
    marks = (GUESSED,) if GUESSED in found else ()
    if found and type(found[0]) is Foreign and found[0].owner is not None:
        return Meaning((*_library_or_class(engine, found[0], written, site, types), *marks))
    methods = [_with_types(each, types) for each in found if type(each) is Function and is_method(each)]
    if site.arguments is None:
        bare = [each for each in methods if not takes_arguments(each) or overloads.takes(each, 0)]
        bare = [each for each in bare if not each.of.scope.parameters] or bare
        is_value = not bare and any(isinstance(each, Instance | Type | Slot) for each in found)
        if is_value and types and hierarchy.select(engine, found, "apply", CALLEE):  # As in `Show[User]`.
            return Meaning(_applied(engine, found, site, types), found)
        if is_value or not methods:
            return Meaning((), tuple(each for each in found if not is_method(each)))
        return Meaning((*(bare or methods), *marks))
    listed = [each for each in methods if takes_arguments(each)]
    if listed and (len(listed) == len(methods) or overloads.taking(listed, site)):
        return Meaning((*_chosen(engine, [*listed, *_case_constructors(engine, found, types)], site), *marks))
    bare = [each for each in methods if not takes_arguments(each)][:1]
    values = hierarchy.concrete(engine, calls.returned(engine, bare[0]), bare[0].receiver, where) if bare else found
    return Meaning(_applied(engine, values, site, () if bare else types), (*bare, *marks) if bare else found)


def _named(engine: Engine, written: Expression, site: Site) -> Values:
    """Evaluate a callee. A member that its receiver lacks, or has only for other arguments, may be added to it."""
    found = engine.evaluate(written, site.where, site.at, CALLEE)
    if type(written) is not Member or not found:
        return found
    first = found[0]
    if type(first) is Foreign and first.owner is not None:
        if first.owner == PREDEF or library.is_listed(first.owner, written.name):
            return found
    elif first is not UNKNOWN:
        return found
    receiver = engine.evaluate(written.owner, site.where, site.at, VALUE)
    return (is_known(receiver) and implicits.gained(engine, receiver, written.name, site)) or found


def _library_or_class(
    engine: Engine, found: Foreign, written: Expression, site: Site, types: tuple[Values, ...]
) -> Values:
    """Take `Name(...)` for a construction if only a class has that name, as Scala 3 does."""
    if found.owner == PREDEF and site.arguments is not None and found.name[:1].isupper():
        named = engine.evaluate(written, site.where, site.at, TYPE)
        made = evaluation.instances(engine, union(engine.policy.apply(each, types) for each in named))
        if own := constructors(engine, made):
            return _chosen(engine, own, site)
    return (Foreign(found.name, types, found.owner),)


def _with_types(function: Function, types: tuple[Values, ...]) -> Function:
    if not types:
        return function
    return Function(function.of, function.receiver, (*given(function.of, types).items(), *function.known))


def constructors(engine: Engine, made: Values) -> list[Function]:
    found = []
    for own in (each for each in made if isinstance(each, Instance | Type)):
        receiver, known = Type(own.of, own.arguments), tuple(given(own.of, own.arguments).items())
        named = engine.of(own.of.source).policy.own_member(own.of, CONSTRUCTOR, CALLEE) or ()
        declared = [each.of for each in named if isinstance(each, Function | Type)]
        found += [Function(of, receiver, known) for of in declared or [own.of]]
    return found


def is_constructor(function: Function) -> bool:
    own = function.of
    is_named = own.parent is not None and own.scope.name in (*_CONSTRUCTOR_NAMES, own.parent.scope.name)
    return own.scope.kind == CLASS or (type(function.receiver) is Type and is_named)


def _case_constructors(engine: Engine, values: Values, types: tuple[Values, ...]) -> list[Function]:
    """Return the `apply` that the compiler gives a case class. An implicit class and one of Java's have the like."""
    found = []
    for of in (each.of for each in values if type(each) is Type):
        own = constructors(engine, (Type(of, types),))
        found += own[:1] if of.source.language == "scala" else own
    return found


def _applied(engine: Engine, owners: Values, site: Site, types: tuple[Values, ...], name: str = "apply") -> Values:
    """Return what takes the arguments that follow a value."""
    values = tuple(hierarchy.classes(engine, owners))
    for value in values:
        if type(value) is Function or (type(value) is Foreign and value.name in (FUNCTION_TYPE, IMPLICIT_LIST)):
            return (value,)
    found = hierarchy.select(engine, values, name, CALLEE)
    methods = [_with_types(each, types) for each in found if type(each) is Function]
    methods += _case_constructors(engine, values, types) if name == "apply" else ()
    if not methods:
        objects = (each.of for each in values if type(each) is Instance and has_flag(each.of, OBJECT))
        made = tuple(Type(of, types) for of in map(hierarchy.companion, objects) if of)
        methods = constructors(engine, made)
    if methods:
        return (*_chosen(engine, methods, site), *((GUESSED,) if GUESSED in owners else ()))
    return hierarchy.missing(engine, values, name, CALLEE)


def _extractors(engine: Engine, owners: Values, site: Site) -> Values:
    """Return the `unapply` of a pattern, or its case class, or what a library calls it."""
    values = tuple(hierarchy.classes(engine, owners))
    if cases := tuple(each for each in values if type(each) is Type and has_flag(each.of, CASE)):
        return cases
    for name in ("unapply", "unapplySeq"):
        if methods := [each for each in hierarchy.select(engine, values, name, CALLEE) if type(each) is Function]:
            return _chosen(engine, methods, site)
    return tuple(each for each in values if type(each) is Foreign) or NOT_KNOWN


def _chosen(engine: Engine, functions: list[Function], site: Site) -> Values:
    """Return the overloads that a site's arguments select, with GUESSED if the choice rests on too little."""
    if len(functions) < 2:
        return tuple(functions)
    suited = overloads.taking(functions, site) or functions
    is_spread = bool(site.arguments) and (site.arguments or [None])[-1] == Builtin(SPREAD)
    suited = [each for each in suited if each.of.scope.flags & VARIADIC or not is_spread] or suited
    # A companion's own `apply` replaces the one that its case class would get, which replaces an inherited one.
    suited = [one for one in suited if not any(_replaces(engine, other, one) for other in suited)]
    if len(suited) < 2:
        return tuple(suited)
    arguments = [
        Argument(each.values, each.label, not conformance.typed_parts(engine, each.values))
        for each in overloads.arguments_of(engine, site)
    ]
    best = overloads.best(engine, suited, arguments)
    found = [each.function for each in best]
    whole = [each for each in found if _uses_no_default(each.of, len(arguments))]
    found = whole if len(whole) == 1 and not any(each.is_unknown for each in arguments) else found
    is_sure = best[0].fit > UNTOLD and not any(each.is_unknown for each in arguments)
    return tuple(found) if is_sure or best[0].fit == NEVER else (*found, GUESSED)


def _uses_no_default(of: Definition, count: int) -> bool:
    return len(of.scope.parameters) == count


def _replaces(engine: Engine, one: Function, other: Function) -> bool:
    case, method = (one, other) if one.of.scope.kind == CLASS else (other, one)
    if case.of.scope.kind != CLASS or method.of.scope.name != "apply":
        return False
    is_winner = (one is method) == (method.of.parent is hierarchy.companion(case.of))
    return is_winner and hierarchy.have_one_signature(engine, method, case)


def is_function(value: Value) -> bool:
    """Tell whether a value is a lambda or of a function's type, and not a method."""
    return not is_method(value) if type(value) is Function else type(value) is Foreign and value.name == FUNCTION_TYPE
