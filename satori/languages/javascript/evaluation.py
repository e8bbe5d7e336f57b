"""Evaluates the kinds of expression that JavaScript adds, and object literals."""

from satori.extract.expressions import Defined
from satori.extract.uses import CALLEE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, evaluation
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.values import INDIRECT, NOT_KNOWN, Function, Instance, Values, union
from satori.languages.javascript import signatures
from satori.languages.javascript.terms import OBJECT, Expected, Guarded, ParameterOf, ValueOf, facts_of


def _defined(engine: Engine, node: Defined, where: Definition, at: int, space: int) -> Values:
    of = where.source.definition(node.scope)
    return (Instance(of, exact=True),) if of.scope.flags & OBJECT else evaluation.defined(of)


def _value_of(engine: Engine, node: ValueOf, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.value, where, at, VALUE)


def _parameter_of(engine: Engine, node: ParameterOf, where: Definition, at: int, space: int) -> Values:
    functions = engine.evaluate(node.function, where, at, VALUE)
    return _implied(union(signatures.parameter_of(engine, each, node.position) for each in functions), space)


def _expected(engine: Engine, node: Expected, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return _implied(engine.once(signatures.expected_argument, engine, site, node.argument) if site else (), space)


def _guarded(engine: Engine, node: Guarded, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    callees = calls.callees(engine, site) if site else ()
    guards = (callee.of for callee in callees if isinstance(callee, Function))
    found = union(engine.evaluate(facts_of(of.scope).guards, of, of.scope.start - 1, VALUE) for of in guards)
    return _implied(found, space)


def _implied(found: Values, space: int) -> Values:
    """Return the values that a place implies. No name leads to them, and a place that implies none rules none out."""
    return (INDIRECT, *found) if space == CALLEE else found or NOT_KNOWN


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    Defined: _defined,
    ValueOf: _value_of,
    ParameterOf: _parameter_of,
    Expected: _expected,
    Guarded: _guarded,
}
