"""Evaluates the kinds of expression that Scala adds, and those that it reads in its own way."""

from satori.extract.expressions import Builtin, Defined, Element, SelfValue, SuperValue
from satori.extract.uses import CLASS, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import evaluation, members, names
from satori.graph.resolving.calls import guessed
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Super,
    Type,
    Values,
    first_value,
    is_known,
)
from satori.languages.scala import conformance, hierarchy, inference, library_types
from satori.languages.scala.terms import (
    ALIAS,
    OBJECT,
    Applied,
    Branches,
    Expected,
    Extracted,
    LambdaParameter,
    Local,
    Qualified,
    Wildcard,
    Yielded,
)


def _given_by(engine: Engine, end: int, where: Definition) -> Values:
    site = where.source.call_ending(end)
    return (site and engine.once(inference.result, engine, site)) or NOT_KNOWN


def _call_result(engine: Engine, end: int, where: Definition, at: int, space: int) -> Values:
    return library_types.settled(_given_by(engine, end, where))


def _applied(engine: Engine, node: Applied, where: Definition, at: int, space: int) -> Values:
    if type(node.value) is int:
        return _given_by(engine, node.value, where)
    return engine.evaluate(node.value, where, at, VALUE)


def _local(engine: Engine, node: Local, where: Definition, at: int, space: int) -> Values:
    scope = where.source.definition(node.scope)
    bindings = scope.scope.names[node.name]
    position = next(position for position, each in enumerate(bindings) if each.at == node.at)
    return names.binding(engine, scope, node.name, position, VALUE) or NOT_KNOWN


def _defined(engine: Engine, node: Defined, where: Definition, at: int, space: int) -> Values:
    of = where.source.definition(node.scope)
    if of.scope.flags & OBJECT:
        return (Instance(of, exact=True),)
    return (Type(of),) if of.scope.kind == CLASS or of.scope.flags & ALIAS else (Function(of),)


def _builtin(engine: Engine, node: Builtin, where: Definition, at: int, space: int) -> Values:
    return (Foreign(node.name, tuple(engine.evaluate(each, where, at, VALUE) for each in node.arguments)),)


def _this(engine: Engine, node: SelfValue, where: Definition, at: int, space: int) -> Values:
    own = hierarchy.class_around(where)
    return engine.once(hierarchy.this, engine, own) if own else NOT_KNOWN


def _super(engine: Engine, node: SuperValue, where: Definition, at: int, space: int) -> Values:
    own = hierarchy.class_around(where)
    return (Super(own),) if own else NOT_KNOWN


def _qualified(engine: Engine, node: Qualified, where: Definition, at: int, space: int) -> Values:
    own = hierarchy.class_around(where, node.outer)
    if own is None or not node.is_super:
        return engine.once(hierarchy.this, engine, own) if own else NOT_KNOWN
    if not node.base:
        return (Super(own),)
    above = (each for each in members.ancestors(engine, own) if type(each) is Type)
    named = [Instance(each.of, each.arguments, exact=True) for each in above if each.of.scope.name == node.base]
    return tuple(named[:1]) or (Foreign(node.base),)


def _branches(engine: Engine, node: Branches, where: Definition, at: int, space: int) -> Values:
    return conformance.common_type(engine, [engine.evaluate(each, where, at, VALUE) for each in node.options])


def _expected(engine: Engine, node: Expected, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return engine.once(inference.expected, engine, site, node.position) if site else NOT_KNOWN


def _lambda_parameter(engine: Engine, node: LambdaParameter, where: Definition, at: int, space: int) -> Values:
    target = engine.evaluate(node.target, where, at, VALUE)
    found = inference.lambda_parameter(engine, target, node.position, node.count)
    return guessed(found) if GUESSED in target else found


def _extracted(engine: Engine, node: Extracted, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return (site and engine.once(inference.extracted, engine, site, node.position, node.count)) or NOT_KNOWN


def _yielded(engine: Engine, node: Yielded, where: Definition, at: int, space: int) -> Values:
    drawn = engine.evaluate(node.first, where, at, VALUE)
    first = next((each for each in drawn if getattr(each, "arguments", ())), first_value(drawn))
    body = engine.evaluate(node.body, where, at, VALUE)
    if type(first) is Instance and first.arguments:
        return (Instance(first.of, (*first.arguments[:-1], body)),)
    return library_types.holding(first, body) if type(first) is Foreign else NOT_KNOWN


def _element(engine: Engine, node: Element, where: Definition, at: int, space: int) -> Values:
    """Ask each part of a type in turn, since only one of them need have elements."""
    owners = engine.evaluate(node.of, where, at, VALUE)
    found = next(filter(is_known, map(engine.policy.element, owners)), NOT_KNOWN)
    return guessed(found) if GUESSED in owners else found


def _wildcard(engine: Engine, node: Wildcard, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.owner, where, at, VALUE)


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    int: _call_result,
    Applied: _applied,
    Element: _element,
    Local: _local,
    Defined: _defined,
    Builtin: _builtin,
    SelfValue: _this,
    SuperValue: _super,
    Qualified: _qualified,
    Branches: _branches,
    Expected: _expected,
    LambdaParameter: _lambda_parameter,
    Extracted: _extracted,
    Yielded: _yielded,
    Wildcard: _wildcard,
}
