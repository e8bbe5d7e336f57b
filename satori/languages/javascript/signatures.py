"""Finds the signature that takes a call's arguments, and the types that it expects of them."""

from satori.extract.uses import VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, overloads, writes
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    given,
    union,
)
from satori.languages.javascript.terms import CALLED, CONSTRUCTED, OBJECT, SIGNATURE, facts_of

# Function types whose first type argument is that of their props.
_COMPONENT_TYPES = frozenset(("FC", "VFC", "FunctionComponent", "FunctionalComponent", "ComponentType"))


def overloads_of(function: Definition) -> list[Definition]:
    return [function.source.definition(number) for number in facts_of(function.scope).overloads]


def is_only_declared(value: Value) -> bool:
    """Tell whether a value is a function without a body, which stands for whatever is assigned to it."""
    return isinstance(value, Function) and bool(value.of.scope.flags & SIGNATURE)


def with_replacements(engine: Engine, owner: Instance | Type, name: str, callees: Values) -> Values:
    """Add to the callees of a member what other places assign to it.

    In typed code a method's declaration stands for what replaces it, so one patch adds no edge to each of its callers.
    It only puts their edges in doubt.
    """
    found = writes.with_writes(engine, owner, name, callees, is_property=bool(owner.of.scope.flags & OBJECT))
    if found is callees or GUESSED not in found or owner.of.source.language == "javascript":
        return found
    is_declared = any(isinstance(each, Function) and each.of.vertex.name == name for each in callees)
    return union((callees, (GUESSED,))) if is_declared else found


def fitting(function: Function, site: Site) -> list[Function]:
    """Return the overloads that take as many arguments as a call has, or else the function itself."""
    options = [_in_place_of(function, signature) for signature in overloads_of(function.of)]
    return (options and overloads.taking(options, site)) or [function]


def _in_place_of(function: Function, signature: Definition) -> Function:
    """Hand a function's receiver to one of its signatures, and its type arguments by position."""
    known = dict(function.known)
    arguments = tuple(known.get(Generic(function.of, name), ()) for name in function.of.scope.generics)
    return Function(signature, function.receiver, (*given(signature, arguments).items(), *function.known))


def behind(engine: Engine, callee: Value, constructs: bool = False) -> list[Function]:
    """Return the functions that take the arguments when a value is called, or with `constructs` follows `new`."""
    policy = engine.policy
    found: Values | None = (callee,)
    if isinstance(callee, Type):
        found = policy.find_member(callee, policy.constructor_name, VALUE)
    elif isinstance(callee, Instance):
        found = policy.find_member(callee, CONSTRUCTED if constructs else CALLED, VALUE)
    return [function for function in found or () if isinstance(function, Function)]


def expected_argument(engine: Engine, site: Site, position: int) -> Values:
    """Return a value of each type that an argument may be meant to have. Call it through `engine.once`."""
    found = []
    for callee in calls.callees(engine, site):
        found.append(calls.parameter_of_type(callee, position))
        for function in behind(engine, callee, site.kind == Use.NEW):
            for option in fitting(function, site):
                found.append(calls.expected_argument(engine, option, site, position))
    return union(found)


def parameter_of(engine: Engine, function: Value, position: int) -> Values:
    """Return a parameter of anything that can be called."""
    if isinstance(function, Function | Instance):
        return union(overloads.parameter(engine, signature, position) for signature in behind(engine, function))
    if isinstance(function, Foreign) and function.name in _COMPONENT_TYPES and position == 0:
        return union(function.arguments[:1])
    return calls.parameter_of_type(function, position)
