"""Evaluates the kinds of expression that all languages share: one function for each kind."""

from collections.abc import Callable
from types import NoneType
from typing import Any

from satori.extract.expressions import (
    Apply,
    Await,
    Builtin,
    CallbackParameter,
    Defined,
    Either,
    Element,
    Expression,
    First,
    Guess,
    Import,
    InstanceOf,
    Item,
    Member,
    NamedArgument,
    Nth,
    Passed,
    SelfType,
    SelfValue,
    SuperValue,
    TypeNamed,
)
from satori.extract.uses import CALLEE, FUNCTION, MODULE, TYPE, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, parameters
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Mark,
    Module,
    Super,
    Type,
    Value,
    Values,
    is_known,
    union,
)

# It takes the engine, an expression of its kind, the scope and the position at which that is read, and the space.
Evaluator = Callable[[Engine, Any, Definition, int, int], Values]


def computed(values: Values, space: int) -> Values:
    """Mark values that no name leads to, such as a call's result, as INDIRECT if they are about to be called."""
    return (INDIRECT, *values) if space == CALLEE else values


def defined(of: Definition) -> Values:
    """Return the function, module or type that a scope is."""
    if of.scope.kind == FUNCTION:
        return (Function(of),)
    return (Module(of),) if of.scope.kind == MODULE else (Type(of),)


def instances(engine: Engine, types: Values) -> Values:
    """Return a value of each of these types."""
    return union(map(engine.policy.instance, types))


def value_of_type(engine: Engine, written: Expression, where: Definition, at: int) -> Values:
    """Evaluate an expression as a type, and return a value of it."""
    return instances(engine, engine.evaluate(written, where, at, TYPE))


def taken_out(values: Values, take: Callable[[Value], Values]) -> Values:
    """Take something out of each value, and hand the marks on."""
    return union((value,) if isinstance(value, Mark) else take(value) for value in values)


def _unknown(engine: Engine, node: None, where: Definition, at: int, space: int) -> Values:
    return NOT_KNOWN


def _call_result(engine: Engine, end: int, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(end)
    return computed(engine.once(calls.result, engine, site) if site else NOT_KNOWN, space)


def _member(engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
    owners = engine.evaluate(node.owner, where, at, TYPE if space == TYPE else VALUE)
    if len(owners) == 1:
        return engine.policy.member(owners[0], node.name, space)
    return union(engine.policy.member(owner, node.name, space) for owner in owners)


def _defined(engine: Engine, node: Defined, where: Definition, at: int, space: int) -> Values:
    return defined(where.source.definition(node.scope))


def _import(engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
    return engine.kept(engine.policy.project.find_module, node.module, where.source)


def _either(engine: Engine, node: Either, where: Definition, at: int, space: int) -> Values:
    return union(engine.evaluate(option, where, at, space) for option in node.options)


def _first(engine: Engine, node: First, where: Definition, at: int, space: int) -> Values:
    for option in node.options:
        if is_known(values := engine.evaluate(option, where, at, space)):
            return values
    return NOT_KNOWN


def _guess(engine: Engine, node: Guess, where: Definition, at: int, space: int) -> Values:
    return GUESSED, *engine.evaluate(node.value, where, at, space)


def _named_argument(engine: Engine, node: NamedArgument, where: Definition, at: int, space: int) -> Values:
    return computed(engine.evaluate(node.value, where, at, VALUE), space)


def _apply(engine: Engine, node: Apply, where: Definition, at: int, space: int) -> Values:
    arguments = tuple(value_of_type(engine, written, where, at) for written in node.arguments)
    return union(engine.policy.apply(generic, arguments) for generic in engine.evaluate(node.generic, where, at, space))


def _type_named(engine: Engine, node: TypeNamed, where: Definition, at: int, space: int) -> Values:
    return engine.evaluate(node.type, where, at, TYPE)


def _self_type(engine: Engine, node: SelfType, where: Definition, at: int, space: int) -> Values:
    return engine.policy.self_type(where)


def _self_value(engine: Engine, node: SelfValue, where: Definition, at: int, space: int) -> Values:
    return computed(instances(engine, engine.policy.self_type(where)), space)


def _super_value(engine: Engine, node: SuperValue, where: Definition, at: int, space: int) -> Values:
    return tuple(Super(own.of) if isinstance(own, Type) else own for own in engine.policy.self_type(where))


def _instance_of(engine: Engine, node: InstanceOf, where: Definition, at: int, space: int) -> Values:
    return computed(value_of_type(engine, node.type, where, at), space)


def _builtin(engine: Engine, node: Builtin, where: Definition, at: int, space: int) -> Values:
    arguments = tuple(engine.evaluate(written, where, at, VALUE) for written in node.arguments)
    return computed((Foreign(node.name, arguments),), space)


def _element(engine: Engine, node: Element, where: Definition, at: int, space: int) -> Values:
    return computed(taken_out(engine.evaluate(node.of, where, at, VALUE), engine.policy.element), space)


def _item(engine: Engine, node: Item, where: Definition, at: int, space: int) -> Values:
    return computed(taken_out(engine.evaluate(node.of, where, at, VALUE), engine.policy.item), space)


def _await(engine: Engine, node: Await, where: Definition, at: int, space: int) -> Values:
    return computed(taken_out(engine.evaluate(node.of, where, at, VALUE), engine.policy.awaited), space)


def _nth(engine: Engine, node: Nth, where: Definition, at: int, space: int) -> Values:
    tuples = engine.evaluate(node.of, where, at, VALUE)
    return computed(taken_out(tuples, lambda value: engine.policy.nth(value, node.position)), space)


def _callback_parameter(engine: Engine, node: CallbackParameter, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    found = engine.once(engine.policy.callback_parameter, site, node.argument, node.position) if site else NOT_KNOWN
    return computed(found, space)


def _passed(engine: Engine, node: Passed, where: Definition, at: int, space: int) -> Values:
    """Leave a parameter that is called unknown. Where a function is passed, there is an edge already."""
    return parameters.passed(engine, node, where) if space == VALUE else NOT_KNOWN


# A bare name is not here: the engine hands it straight to `Policy.look_up`.
EVALUATORS: dict[type, Evaluator] = {
    NoneType: _unknown,
    int: _call_result,
    Member: _member,
    Defined: _defined,
    Import: _import,
    Either: _either,
    First: _first,
    Guess: _guess,
    NamedArgument: _named_argument,
    Apply: _apply,
    TypeNamed: _type_named,
    SelfType: _self_type,
    SelfValue: _self_value,
    SuperValue: _super_value,
    InstanceOf: _instance_of,
    Builtin: _builtin,
    Element: _element,
    Item: _item,
    Await: _await,
    Nth: _nth,
    CallbackParameter: _callback_parameter,
    Passed: _passed,
}
