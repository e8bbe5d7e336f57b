"""Finds the shape that is expected of a lambda: its receiver, its parameters and its result."""

from typing import NamedTuple

from satori.extract.expressions import FUNCTION_TYPE
from satori.extract.uses import VALUE
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNLIKELY, UNTOLD
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Instance, Values
from satori.languages.java import signatures
from satori.languages.java.platform import OBJECT
from satori.languages.kotlin.subtyping import classes_of, is_opaque, supertypes
from satori.languages.kotlin.terms import EXTENDS, HAS_IT, WITH_RECEIVER


class Shape(NamedTuple):
    result: Values
    parameters: tuple[Values, ...]
    receiver: Values = ()
    is_converted: bool = False  # It is that of an interface's one abstract method.


def shape_of(engine: Engine, values: Values, converts: bool = True) -> Shape | None:
    """Return the shape of a function type, or if it `converts` of an interface that a lambda can implement."""
    for each in classes_of(engine, values):
        for above in supertypes(engine, each):
            if isinstance(above, Foreign) and above.name == FUNCTION_TYPE and above.arguments:
                return Shape(above.arguments[0], above.arguments[1:])
            if isinstance(above, Foreign) and above.name == WITH_RECEIVER:
                return Shape(above.arguments[0], above.arguments[2:], above.arguments[1] or NOT_KNOWN)
        if converts and (method := signatures.function_type(engine.in_language("java"), (each,))):
            if method.of and method.of.source.language == "kotlin" and method.of.scope.flags & EXTENDS:
                return Shape(method.result, method.parameters[1:], method.parameters[0], True)
            return Shape(method.result, method.parameters, is_converted=True)
    return None


def expected_shape(engine: Engine, written: Definition) -> Shape | None:
    """Return the shape of a lambda, or None if it is not known."""
    found = engine.once(_expected_shape, engine, written)
    return found[0] if found else None


def _expected_shape(engine: Engine, written: Definition) -> tuple[Shape, ...]:
    scope = written.scope
    count = 1 if scope.flags & HAS_IT else len(scope.parameters)
    target = engine.evaluate(scope.subject, written.parent or written, scope.start, VALUE)
    if shape := shape_of(engine, target):
        return (shape,)
    if scope.subject is None or target == (OBJECT,):  # Nothing is expected of it, so it has no receiver and no `it`.
        return (Shape(NOT_KNOWN, ()),)
    is_interface = any(isinstance(each, Foreign) and each.name for each in target)  # Of a library, so Java's.
    return (Shape(NOT_KNOWN, (NOT_KNOWN,) * count, is_converted=True),) if is_interface else ()


def fit(engine: Engine, written: Definition | None, parameter: Values) -> int:
    """Say how well a lambda suits a type, or with none a callable reference."""
    wanted = classes_of(engine, parameter)
    shape = shape_of(engine, parameter)
    if shape is None:
        if wanted == [OBJECT]:
            return CONVERTED - 1
        if not wanted:
            return UNTOLD
        return UNLIKELY if not isinstance(wanted[0], Instance) and is_opaque(engine, wanted[0]) else NEVER
    count = len(shape.parameters)
    if written is not None and not written.scope.flags & EXTENDS:
        scope = written.scope
        if count > 1 if scope.flags & HAS_IT else count != len(scope.parameters):
            return NEVER
    return CONVERTED if shape.is_converted else SAME
