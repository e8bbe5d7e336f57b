"""Evaluates what C++ adds to expressions: pointers, overloaded operators and specializations of templates."""

from satori.extract.uses import CALLEE, CLASS, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, evaluation
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, value_of_type
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Generic, Instance, Package, Type, Value, Values, union
from satori.languages.c.library import pointer_to
from satori.languages.c.project import CProject
from satori.languages.c.symbols import owner_of
from satori.languages.c.terms import Address, Dereference, GlobalNamespace, Pointer, specialized_for


def operator_result(engine: Engine, value: Instance, sign: str) -> Values:
    """Return what a class's overloaded operator gives, and nothing if it has none."""
    return calls.returned_by_any(engine, engine.policy.find_member(value, f"operator{sign}", CALLEE) or ())


def specialize(engine: Engine, project: CProject, template: Definition, arguments: tuple[Values, ...]) -> Values:
    """Return a class template's specialization for these arguments. It is unknown while one of several may apply."""
    named = project.symbols_by_owner(template.scope.name).get(owner_of(template.vertex), ())
    classes = (own for vertex in named if (own := vertex.definition) and own.scope.kind == CLASS)
    special = [own for own in classes if specialized_for(own.scope)]
    given = [list(map(_identity, values)) for values in arguments]
    for own in special:
        wanted = (value_of_type(engine, written, own, own.scope.start) for written in specialized_for(own.scope))
        if [list(map(_identity, values)) for values in wanted] == given:
            return (Type(own),)
    is_open = any(isinstance(value, Generic) for values in arguments for value in values)
    if specialized_for(template.scope) or any(own.scope.generics for own in special) or (special and is_open):
        return NOT_KNOWN
    return (Type(template, arguments),)


def _identity(value: Value) -> object:
    """Return what is the same for one type, however it is qualified."""
    if isinstance(value, Instance):
        return value.of
    return (value.name, value.arguments) if isinstance(value, Foreign) else value


def _global_namespace(engine: Engine, node: GlobalNamespace, where: Definition, at: int, space: int) -> Values:
    return (Package(""),)


def _pointer(engine: Engine, node: Pointer, where: Definition, at: int, space: int) -> Values:
    return pointer_to(value_of_type(engine, node.to, where, at))


def _address(engine: Engine, node: Address, where: Definition, at: int, space: int) -> Values:
    return pointer_to(engine.evaluate(node.of, where, at, VALUE))


def _dereference(engine: Engine, node: Dereference, where: Definition, at: int, space: int) -> Values:
    return union([_pointed_to(engine, value) for value in engine.evaluate(node.of, where, at, VALUE)])


def _pointed_to(engine: Engine, value: Value) -> Values:
    element = engine.policy.element
    if isinstance(value, Instance):
        found = operator_result(engine, value, "*") or union(map(element, operator_result(engine, value, "->")))
        return found or (value,)
    return element(value) if isinstance(value, Foreign) and value.arguments else (value,)


EVALUATORS: dict[type, Evaluator] = evaluation.EVALUATORS | {
    GlobalNamespace: _global_namespace,
    Pointer: _pointer,
    Address: _address,
    Dereference: _dereference,
}
