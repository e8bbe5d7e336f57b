"""Looks through Go's named types to what they are made of, to say what indexing, calling and `range` give."""

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import computed
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.go.terms import SLICE, RangeVariable, TypeFacts

_MAX_RENAMINGS = 8  # Of one type, as in `type A B; type B C`.


def underlying(engine: Engine, value: Value) -> Values:
    """Return a value of `U` for one of `type T U`, or of a type parameter whose constraint is `U`."""
    if isinstance(value, Generic):
        scope = value.of.scope
        return engine.evaluate(scope.generics.get(value.name), value.of, scope.start - 1, VALUE)
    if isinstance(value, Instance | Type) and isinstance(facts := value.of.scope.extra, TypeFacts):
        found = engine.evaluate(facts.underlying, value.of, value.of.scope.start, VALUE)
        return substitute(found, given(value.of, value.arguments))
    return ()


def core_type(engine: Engine, value: Value) -> Foreign | None:
    """Return the slice, map, channel or function that a value is underneath its type's names."""
    for _ in range(_MAX_RENAMINGS):
        if isinstance(value, Foreign):
            return value
        below = underlying(engine, value)
        if not below:
            break
        value = below[0]
    return None


def core_argument(engine: Engine, value: Value, position: int) -> Values:
    """Return a type argument of a value's core type, such as a map's key or a function's result."""
    core = core_type(engine, value)
    if core is None:
        return NOT_KNOWN
    return core.arguments[position] if core.arguments else EXTERNAL


def range_variable(engine: Engine, node: RangeVariable, where: Definition, at: int, space: int) -> Values:
    sources = engine.evaluate(node.of, where, at, VALUE)
    return computed(union(_ranged(engine, source, node.position) for source in sources), space)


def _ranged(engine: Engine, source: Value, position: int) -> Values:
    if isinstance(source, Function):
        return _yielded(overloads.parameter(engine, source, 0), position)
    core = core_type(engine, source)
    if core is None:
        return NOT_KNOWN
    if core.name == FUNCTION_TYPE:
        return _yielded(calls.parameter_of_type(core, 0), position)
    if position > 0:
        return engine.policy.item(core)
    return EXTERNAL if core.name == SLICE else engine.policy.element(core)  # A slice gives its index first.


def _yielded(yield_function: Values, position: int) -> Values:
    """Return what an iterator hands to the function that is its parameter."""
    return union(calls.parameter_of_type(each, position) for each in yield_function) or NOT_KNOWN
