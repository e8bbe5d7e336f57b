"""Gives parameters, results and properties their types. Where a declaration says too little, other evidence counts."""

from collections.abc import Callable
from functools import partial

from satori.extract.expressions import SELF
from satori.extract.uses import VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, members, names, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.members import Owner
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Mark,
    Slot,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.php import hierarchy
from satori.languages.php.terms import ASSIGNED, CONSTRUCTOR, SCALAR, Parameter

# Where references are sought, this stands for GUESSED in a property's value. The property itself is no guess.
GUESSED_CONTENT = Mark.INDIRECT


def is_telling(values: Values) -> bool:
    """Tell whether values are the repository's, or hold something that is."""
    for value in values:
        if isinstance(value, Instance | Generic | Function):
            return True
        if isinstance(value, Foreign) and any(map(is_telling, value.arguments)):
            return True
    return False


def is_scalar(values: Values) -> bool:
    return len(values) == 1 and type(values[0]) is Foreign and values[0].name == SCALAR


def improved(declared: Values, infer: Callable[[], Values]) -> Values:
    """Return the declared values, unless they tell nothing and a guess tells more."""
    if is_telling(declared) or is_scalar(declared):
        return declared
    inferred = infer()
    return calls.guessed(inferred) if is_telling(inferred) or not is_known(declared) else declared


def _inherited(engine: Engine, method: Definition, declared: Values, read: Callable[[Function], Values]) -> Values:
    """Take the type from the method that this one overrides, as PHPDoc does."""
    if is_telling(declared) or is_scalar(declared) or method.scope.name == CONSTRUCTOR:
        return declared
    for above in engine.once(hierarchy.overridden, engine, method):
        found = read(above) if isinstance(above, Function) else ()
        if is_telling(found) or (is_known(found) and not is_known(declared)):
            return found
    return declared


def parameter(engine: Engine, node: Parameter, where: Definition, at: int, space: int) -> Values:
    declared = overloads.parameter(engine, Function(where), node.position)
    declared = _inherited(engine, where, declared, lambda above: overloads.parameter(engine, above, node.position))
    return improved(declared, lambda: engine.evaluate(node.passed, where, at, VALUE))


def results(engine: Engine, of: Definition) -> Values:
    scope = of.scope
    if scope.results and all(written == SELF for _, written in scope.results):
        return engine.evaluate(SELF, of, scope.start, VALUE)
    declared = _inherited(engine, of, _declared_result(engine, Function(of)), partial(_declared_result, engine))
    return improved(declared, lambda: returned_in(engine, of))


def _declared_result(engine: Engine, function: Function) -> Values:
    scope = function.of.scope
    return substitute(engine.evaluate(scope.returns, function.of, scope.start, VALUE), dict(function.known))


def returned_in(engine: Engine, of: Definition) -> Values:
    """Return what a function's `return` statements give."""
    return union(engine.evaluate(written, of, at, VALUE) for at, written in of.scope.results)


def property_of(engine: Engine, owner: Owner, name: str) -> Values | None:
    """Return what a property or a constant holds, or None if the class neither declares nor sets it."""
    found = engine.once(_property, engine, owner.of, name)
    return substitute(found, *members.viewpoint(owner)) if found else None


def _property(engine: Engine, of: Definition, name: str) -> Values:
    declared = hierarchy.member_of(engine, of, name, VALUE)
    slots = tuple(value for value in declared if type(value) is Slot)[-1:]
    declared = tuple(value for value in declared if type(value) is not Slot)
    holders = members.lineage(engine, of)
    if not declared and not slots and not any(ASSIGNED + name in each.scope.names for each in holders):
        return ()
    if not is_known(declared):  # A class may declare it again, to give it another default.
        above = (hierarchy.own_member(engine, each, name, VALUE) or () for each in holders)
        declared = next(filter(is_known, above), NOT_KNOWN)
    found = improved(declared, lambda: _assigned(engine, holders, name))
    if engine.keeps_slots:
        found = tuple(GUESSED_CONTENT if each is GUESSED else each for each in found if type(each) is not Slot)
    return (*found, *slots) or NOT_KNOWN


def _assigned(engine: Engine, holders: list[Definition], name: str) -> Values:
    return union(values for each in holders for values in names.every_binding(engine, each, ASSIGNED + name, VALUE))
