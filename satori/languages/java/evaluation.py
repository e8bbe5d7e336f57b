"""Evaluates the kinds of expression that Java adds."""

from satori.extract.expressions import Expression
from satori.extract.uses import TYPE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, instances, value_of_type
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Super,
    Type,
    Values,
    given,
    own_generics,
    union,
)
from satori.languages.java import inference
from satori.languages.java.conversions import METHOD_REFERENCE
from satori.languages.java.hierarchy import class_of, seen_as
from satori.languages.java.platform import NUMBERS, STRING, UNBOXED
from satori.languages.java.signatures import function_type
from satori.languages.java.terms import (
    INTERFACE,
    Arithmetic,
    Component,
    ExpectedArgument,
    Given,
    LambdaParameter,
    MethodReference,
    QualifiedSuper,
    QualifiedThis,
    ValueNamed,
)


def _method_reference(engine: Engine, node: MethodReference, where: Definition, at: int, space: int) -> Values:
    return (METHOD_REFERENCE,)


def _expected_argument(engine: Engine, node: ExpectedArgument, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    target = engine.evaluate(node.target, where, at, VALUE)
    return engine.once(inference.expected_argument, engine, site, node.position, target) if site else NOT_KNOWN


def _lambda_parameter(engine: Engine, node: LambdaParameter, where: Definition, at: int, space: int) -> Values:
    signature = function_type(engine, engine.evaluate(node.target, where, at, VALUE))
    found = signature.parameter(node.position) if signature else ()
    return found or NOT_KNOWN


def _arithmetic(engine: Engine, node: Arithmetic, where: Definition, at: int, space: int) -> Values:
    """Return a string or a boolean if an operand is one, and else the widest of the two numbers and `int`."""
    names = []
    for operand in (node.left, node.right):
        found = class_of(engine, engine.evaluate(operand, where, at, VALUE))
        names.append(UNBOXED.get(found.name, found.name) if isinstance(found, Foreign) else "")
    for name in (STRING.name, "boolean"):
        if name in names:
            return (Foreign(name),)
    if not all(name in NUMBERS for name in names):
        return EXTERNAL
    return (Foreign(max("int", *names, key=NUMBERS.index)),)


def _qualified_this(engine: Engine, node: QualifiedThis, where: Definition, at: int, space: int) -> Values:
    return union(instances(engine, engine.policy.self_type(of)) for of in _types(engine, node.type, where, at))


def _qualified_super(engine: Engine, node: QualifiedSuper, where: Definition, at: int, space: int) -> Values:
    """Return `A.super`, which has the methods of `A` itself if that is an interface, and else those of its bases."""
    named = _types(engine, node.type, where, at)
    return tuple(Instance(of, exact=True) if of.scope.flags & INTERFACE else Super(of) for of in named) or EXTERNAL


def _value_named(engine: Engine, node: ValueNamed, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.value, where, at, VALUE)


def _component(engine: Engine, node: Component, where: Definition, at: int, space: int) -> Values:
    record = class_of(engine, value_of_type(engine, node.record, where, at))
    if not isinstance(record, Instance):
        return NOT_KNOWN
    known = given(record.of, record.arguments)
    if not known and (matched := class_of(engine, engine.evaluate(node.matched, where, at, VALUE))):
        own = seen_as(engine, Instance(record.of, own_generics(record.of)), matched)
        for wanted, have in zip(own.arguments if own else (), matched.arguments, strict=False):
            calls.unify(engine, wanted, have, known)
    found = overloads.parameter(engine, Function(record.of, known=tuple(known.items())), node.position)
    return NOT_KNOWN if any(isinstance(each, Generic) and each.of is record.of for each in found) else found


def _given(engine: Engine, node: Given, where: Definition, at: int, space: int) -> Values:
    values: Values = node.values
    return values


def _types(engine: Engine, written: Expression, where: Definition, at: int) -> list[Definition]:
    return [found.of for found in engine.evaluate(written, where, at, TYPE) if isinstance(found, Type)]


EVALUATORS: dict[type, Evaluator] = {
    MethodReference: _method_reference,
    ExpectedArgument: _expected_argument,
    LambdaParameter: _lambda_parameter,
    Arithmetic: _arithmetic,
    QualifiedThis: _qualified_this,
    QualifiedSuper: _qualified_super,
    ValueNamed: _value_named,
    Component: _component,
    Given: _given,
}
