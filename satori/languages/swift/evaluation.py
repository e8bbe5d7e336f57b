"""Evaluates Swift's own kinds of expression, and members, which depend on the file that asks."""

from satori.extract.expressions import FUNCTION_TYPE, Apply, Expression, First, Member
from satori.extract.uses import CALLEE, TYPE, VALUE
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, evaluation, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, computed, taken_out
from satori.graph.resolving.library import LibraryCall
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
    substitute,
    union,
)
from satori.languages.swift import choice, library, lookup
from satori.languages.swift.terms import (
    CLOSURE,
    TRAILING,
    ClosureParameter,
    Expected,
    Mutable,
    Payload,
    ResultOf,
    Shorthand,
    TypeOf,
)


def _value(engine: Engine, written: Expression, where: Definition, at: int) -> Values:
    return tuple(each for each in engine.evaluate(written, where, at, VALUE) if type(each) is not Slot)


def _member(engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
    owners = engine.evaluate(node.owner, where, at, TYPE if space == TYPE else VALUE)
    return engine.once(lookup.member, engine, owners, node.name, space, where.source)


def _apply(engine: Engine, node: Apply, where: Definition, at: int, space: int) -> Values:
    """Each argument is recorded as a value of its type, since the type of `A.Type` has no other spelling."""
    arguments = tuple(_value(engine, written, where, at) for written in node.arguments)
    return union(engine.policy.apply(each, arguments) for each in engine.evaluate(node.generic, where, at, space))


def _type_of(engine: Engine, node: TypeOf, where: Definition, at: int, space: int) -> Values:
    values = _value(engine, node.value, where, at)
    return computed(tuple(Type(v.of, v.arguments, v.is_self) if isinstance(v, Instance) else v for v in values), space)


def _expected(engine: Engine, node: Expected, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return engine.once(_expected_argument, engine, site, node.position) if site else NOT_KNOWN


def _expected_argument(engine: Engine, site: Site, position: int) -> Values:
    callees = calls.callees(engine, site)
    functions = [each for each in callees if isinstance(each, Function)]
    found = [_expected_by(engine, callee, site, position) for callee in functions or callees]
    if functions and UNKNOWN in callees:  # Another function may be meant, which expects something else.
        found.append(NOT_KNOWN)
    return union(found) or NOT_KNOWN


def _expected_by(engine: Engine, callee: Value, site: Site, position: int) -> Values:
    label = overloads.labels_of(site)[position]
    if isinstance(callee, Function):
        wanted = union(choice.parameters(engine, callee, site)[position : position + 1])
        return substitute(wanted, choice.inferred(engine, callee, site, with_closures=False), callee.receiver)
    if isinstance(callee, Type):  # The memberwise initialiser has the properties for its parameters.
        name = _closure_property(callee.of) if label == TRAILING else label
        return lookup.member(engine, (Instance(callee.of, callee.arguments),), name, VALUE, None) if name else ()
    if not isinstance(callee, Foreign):
        return (callee,) if callee is GUESSED else ()
    if callee.name == FUNCTION_TYPE:
        return calls.parameter_of_type(callee, position)
    return library.expected_argument(LibraryCall(engine, callee, site), position, label)


def _closure_property(struct: Definition) -> str:
    """Return the first property whose type is a function's."""
    bindings = ((name, binding) for name, own in struct.scope.names.items() for binding in own)
    return next((name for name, each in bindings if getattr(each.value, "name", "") == FUNCTION_TYPE), "")


def _closure_parameter(engine: Engine, node: ClosureParameter, where: Definition, at: int, space: int) -> Values:
    def parameter(function_type: Value) -> Values:
        if node.is_one_of_several and isinstance(function_type, Foreign) and len(function_type.arguments) == 2:
            return taken_out(function_type.arguments[1], lambda whole: engine.policy.nth(whole, node.position))
        return calls.parameter_of_type(function_type, node.position)

    return computed(taken_out(_value(engine, node.expected, where, at), parameter) or NOT_KNOWN, space)


def _result_of(engine: Engine, node: ResultOf, where: Definition, at: int, space: int) -> Values:
    def result(function: Value) -> Values:
        if isinstance(function, Function):
            return calls.returned(engine, function)
        is_typed = isinstance(function, Foreign) and function.name == FUNCTION_TYPE
        return function.arguments[0] if isinstance(function, Foreign) and is_typed else NOT_KNOWN

    return computed(taken_out(_value(engine, node.function, where, at), result), space)


def _payload(engine: Engine, node: Payload, where: Definition, at: int, space: int) -> Values:
    def payload(subject: Value) -> Values:
        if isinstance(subject, Instance):
            cases = lookup.declared_member(engine, Type(subject.of, subject.arguments), node.case, CALLEE, None)
            if case := next((each for each in cases if isinstance(each, Function)), None):
                return overloads.parameter(engine, case, node.position)
        if node.case == "some":
            return (subject,)
        if isinstance(subject, Foreign) and subject.name == "Result" and len(subject.arguments) == 2:
            return subject.arguments[node.case == "failure"]
        return NOT_KNOWN

    return computed(taken_out(_value(engine, node.of, where, at), payload), space)


def _mutable(engine: Engine, node: Mutable, where: Definition, at: int, space: int) -> Values:
    """It may be given an instance of a subclass, or another function. So only a closure of its own is still called."""
    values = _value(engine, node.first, where, at)
    own = [each for each in values if isinstance(each, Function) and each.of.scope.flags & CLOSURE]
    if own and type(node.first) is not str:
        return computed((*own, GUESSED), space)
    return computed(tuple(_any_of_its_type(engine, each) for each in values), space)


def _any_of_its_type(engine: Engine, value: Value) -> Value:
    if isinstance(value, Function):
        return Foreign(FUNCTION_TYPE, (calls.returned(engine, value),))
    return Instance(value.of, value.arguments) if isinstance(value, Instance) else value


def _first(engine: Engine, node: First, where: Definition, at: int, space: int) -> Values:
    """The branches of a condition have one type, so that any stands for all. But each may be another function."""
    values = evaluation.EVALUATORS[First](engine, node, where, at, space)
    if not any(isinstance(each, Function) for each in values):
        return values
    return *union(engine.evaluate(option, where, at, space) for option in node.options), GUESSED


def _shorthand(engine: Engine, node: Shorthand, where: Definition, at: int, space: int) -> Values:
    return NOT_KNOWN


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    Member: _member,
    Apply: _apply,
    First: _first,
    TypeOf: _type_of,
    Expected: _expected,
    ClosureParameter: _closure_parameter,
    ResultOf: _result_of,
    Payload: _payload,
    Mutable: _mutable,
    Shorthand: _shorthand,
}
