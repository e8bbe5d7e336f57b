"""Evaluates the kinds of expression that JavaScript adds, and object literals."""

import re

from satori.extract.expressions import Defined
from satori.extract.uses import CALLEE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, evaluation
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.values import INDIRECT, NOT_KNOWN, Function, Instance, Slot, Value, Values, union
from satori.languages.javascript import signatures
from satori.languages.javascript.terms import OBJECT, Discriminated, Expected, Guarded, ParameterOf, ValueOf, facts_of

_STRING_CHOICES = re.compile(r"""^[^:]*:((?:[\s|]*+(["'])[^"']*+\2)++)[\s;,]*$""")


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


def _discriminated(engine: Engine, node: Discriminated, where: Definition, at: int, space: int) -> Values:
    options = engine.evaluate(node.union, where, at, VALUE)
    fitting = [each for each in options if all(_admits(engine, each, *pair) for pair in node.properties)]
    return tuple(fitting) if any(type(each) is Instance for each in fitting) else options


def _admits(engine: Engine, option: Value, key: str, quoted: str) -> bool:
    """Tell whether a type's member may be this string. It may not if it is declared as a choice of others."""
    if type(option) is not Instance:
        return True
    for member in engine.policy.find_member(option, key, CALLEE) or ():
        if type(member) is Slot and (declared := _STRING_CHOICES.search(member.vertex.facts.signature)):
            return quoted in declared[1].replace("'", '"').split('"')
    return True


def _implied(found: Values, space: int) -> Values:
    """Return the values that a place implies. No name leads to them, and a place that implies none rules none out."""
    return (INDIRECT, *found) if space == CALLEE else found or NOT_KNOWN


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    Defined: _defined,
    ValueOf: _value_of,
    ParameterOf: _parameter_of,
    Expected: _expected,
    Guarded: _guarded,
    Discriminated: _discriminated,
}
