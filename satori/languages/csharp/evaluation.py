"""Evaluates C#'s own kinds of expression, and the shared kinds that mean something else in C#."""

from typing import TYPE_CHECKING, cast

from satori.extract.expressions import TUPLE, Apply, Defined, Member
from satori.extract.uses import CALLEE, CLASS, TYPE, VALUE
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, evaluation
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, computed
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Type,
    Value,
    Values,
    union,
)
from satori.languages.csharp import callees, conversions, library
from satori.languages.csharp.project import meanings
from satori.languages.csharp.terms import (
    INTERFACE,
    Arithmetic,
    BaseClass,
    DelegateParameter,
    ExpectedArgument,
    LabelledTuple,
    OutArgument,
    Reassigned,
    TypeOf,
    with_arity,
)

if TYPE_CHECKING:
    from satori.languages.csharp.policy import CSharpPolicy


def _member(engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
    """Evaluate `a.b`. A namespace is no value: `A.B` is foreign until a type of the repository is found in it."""
    policy = cast("CSharpPolicy", engine.policy)
    project = policy.project
    found: list[Value] = []
    for owner in engine.evaluate(node.owner, where, at, TYPE if space == TYPE else VALUE):
        in_namespace: Values = ()
        if space != CALLEE and isinstance(owner, Foreign) and owner.name and not owner.arguments:
            namespaces = meanings(_dotted(owner), where)
            in_namespace = project.type_in(namespaces, node.name, where.source)
            in_namespace = in_namespace or project.guessed_type_in(namespaces, node.name, where.source)
        extension = () if in_namespace or space == TYPE else policy.extensions.property(owner, node.name, where, space)
        found += in_namespace or extension or policy.member(owner, node.name, space)
    # A method's overloads are all kept, however many they are.
    return tuple(dict.fromkeys(found)) if space == CALLEE else union((tuple(found),))


def _dotted(value: Foreign) -> str:
    return f"{_dotted(value.owner)}.{value.name}" if value.owner else value.name


def _apply(engine: Engine, node: Apply, where: Definition, at: int, space: int) -> Values:
    """Evaluate `A<T>`, which means only a type or a method that has so many type parameters."""
    arguments = tuple(evaluation.value_of_type(engine, written, where, at) for written in node.arguments)
    generic = node.generic
    if space != CALLEE:
        if isinstance(generic, str):
            generic = with_arity(generic, len(arguments))
        elif isinstance(generic, Member):
            generic = Member(generic.owner, with_arity(generic.name, len(arguments)))
    found: list[Value] = []
    for value in engine.evaluate(generic, where, at, space):
        if not isinstance(value, Function) or len(value.of.scope.generics) == len(arguments):
            found += engine.policy.apply(value, arguments)
    return tuple(found)


def _defined(engine: Engine, node: Defined, where: Definition, at: int, space: int) -> Values:
    """Let the first part of a partial type stand for each of them."""
    of = where.source.definition(node.scope)
    return evaluation.defined(engine.policy.parts(of)[0] if of.scope.kind == CLASS else of)


def _arithmetic(engine: Engine, node: Arithmetic, where: Definition, at: int, space: int) -> Values:
    left = engine.evaluate(node.left, where, at, VALUE)
    right = engine.evaluate(node.right, where, at, VALUE)
    return computed(library.arithmetic_result(left, right), space)


def _labelled_tuple(engine: Engine, node: LabelledTuple, where: Definition, at: int, space: int) -> Values:
    """Keep the labels in the type's name, where `library.property_of` finds them."""
    elements = tuple(engine.evaluate(element, where, at, VALUE) for element in node.elements)
    return computed((Foreign(f"{TUPLE} {node.labels}", elements),), space)


def _out_argument(engine: Engine, node: OutArgument, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    return computed(engine.once(_out_value, engine, site, node.position) if site else NOT_KNOWN, space)


def _out_value(engine: Engine, site: Site, position: int) -> Values:
    """Return a value of an `out` parameter. A library's method, such as `TryGetValue`, gives an item of its owner."""
    if declared := callees.expected_argument(engine, site, position):
        return declared
    owners = (each.owner for each in calls.callees(engine, site) if isinstance(each, Foreign) and each.owner)
    return union(map(engine.policy.item, owners)) or NOT_KNOWN


def _expected_argument(engine: Engine, node: ExpectedArgument, where: Definition, at: int, space: int) -> Values:
    site = where.source.call_ending(node.call)
    found = engine.once(callees.expected_argument, engine, site, node.position) if site else ()
    return computed(found or EXTERNAL, space)


def _reassigned(engine: Engine, node: Reassigned, where: Definition, at: int, space: int) -> Values:
    first = engine.evaluate(node.first, where, at, VALUE)
    kept = (Instance(each.of, each.arguments) if isinstance(each, Instance) else each for each in first)
    return computed(tuple(kept), space)  # A first method still tells what the delegate gives, but gets no edge.


def _type_of(engine: Engine, node: TypeOf, where: Definition, at: int, space: int) -> Values:
    held = (each for each in engine.evaluate(node.value, where, at, VALUE) if not isinstance(each, Slot))
    return tuple(Type(each.of, each.arguments) if isinstance(each, Instance) else each for each in held)


def _base_class(engine: Engine, node: BaseClass, where: Definition, at: int, space: int) -> Values:
    own = engine.policy.self_type(where)[0]
    for base in engine.policy.bases(own.of) if isinstance(own, Type) else ():
        if isinstance(base, Type) and not base.of.scope.flags & INTERFACE:
            return (base,)
    return EXTERNAL


def _delegate_parameter(engine: Engine, node: DelegateParameter, where: Definition, at: int, space: int) -> Values:
    delegates = engine.evaluate(node.delegate, where, at, VALUE)
    return computed(conversions.delegate_parameter(engine, delegates, node.position) or NOT_KNOWN, space)


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    Member: _member,
    Apply: _apply,
    Defined: _defined,
    Arithmetic: _arithmetic,
    LabelledTuple: _labelled_tuple,
    OutArgument: _out_argument,
    TypeOf: _type_of,
    ExpectedArgument: _expected_argument,
    Reassigned: _reassigned,
    BaseClass: _base_class,
    DelegateParameter: _delegate_parameter,
}
