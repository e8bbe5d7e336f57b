"""Evaluates Python's own kinds of expression."""

from collections.abc import Iterator

from satori.extract.expressions import Apply, Expression, Item
from satori.extract.uses import CLASS, VALUE
from satori.graph.files import Definition
from satori.graph.resolving import calls, members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator, computed
from satori.graph.resolving.names import ANYWHERE
from satori.graph.resolving.project import join
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Type,
    Value,
    Values,
    is_known,
    union,
)
from satori.languages.python import celery, library
from satori.languages.python.django import models
from satori.languages.python.terms import FIXTURE, Entered, Fixture, Narrowed, Relation, Subscript, TaskNamed, Without

_GENERIC_BUILTINS = ("list", "dict", "set", "frozenset", "tuple", "type")
_YIELDING = frozenset(("Iterator", "Generator", "AsyncIterator", "AsyncGenerator"))


def _entered(engine: Engine, node: Entered, where: Definition, at: int, space: int) -> Values:
    return computed(library.entered(engine, engine.evaluate(node.manager, where, at, VALUE)), space)


def _subscript(engine: Engine, node: Subscript, where: Definition, at: int, space: int) -> Values:
    is_type = any(_is_generic_type(value, node.of) for value in engine.evaluate(node.of, where, at, VALUE))
    return engine.evaluate(Apply(node.of, node.arguments) if is_type else Item(node.of), where, at, space)


def _is_generic_type(value: Value, written: Expression) -> bool:
    if isinstance(value, Foreign) and not value.arguments:
        return value.name[:1].isupper() or (value.name == written and value.name in _GENERIC_BUILTINS)
    return isinstance(value, Type)


def _narrowed(engine: Engine, node: Narrowed, where: Definition, at: int, space: int) -> Values:
    """Prefer what is assigned to the annotation only if all of it is known, and is the repository's."""
    values = engine.evaluate(node.value, where, at, space)
    is_own = is_known(values) and not any(value is UNKNOWN or isinstance(value, Foreign) for value in values)
    if is_own and GUESSED not in values:
        return values
    typed = engine.evaluate(node.declared, where, at, space)
    if is_own:  # A guess that the annotation confirms is none.
        stated = {each.of for each in typed if isinstance(each, Instance)}
        sure = tuple(each for each in values if each is not GUESSED)
        return sure if all(each.of in stated for each in sure if isinstance(each, Instance)) and stated else values
    return typed if is_known(typed) else values or typed


def _without(engine: Engine, node: Without, where: Definition, at: int, space: int) -> Values:
    excluded = engine.evaluate(node.excluded, where, at, VALUE)
    values = engine.evaluate(node.value, where, at, space)
    return tuple(value for value in values if not any(_is_a(engine, value, other) for other in excluded)) or NOT_KNOWN


def _is_a(engine: Engine, value: Value, other: Value) -> bool:
    if isinstance(value, Instance) and isinstance(other, Instance):
        return members.is_subtype(engine, value.of, other.of)
    return isinstance(value, Foreign) and isinstance(other, Foreign) and value.name.lower() == other.name.lower()


def _fixture(engine: Engine, node: Fixture, where: Definition, at: int, space: int) -> Values:
    """Return what the nearest fixture of the name gives. A fixture may take the one that it overrides."""
    for value in _in_sight_of_pytest(engine, node.name, where):
        if isinstance(value, Function) and value.of.scope.flags & FIXTURE and value.of is not where:
            given = union(_yielded(engine, result) for result in calls.returned(engine, value))
            return computed(calls.guessed(given), space)
    return computed(NOT_KNOWN, space)


def _in_sight_of_pytest(engine: Engine, name: str, user: Definition) -> Iterator[Value]:
    """Yield what has this name in the test's class, in its file, and in each `conftest.py` above it."""
    policy = engine.policy
    if user.parent and user.parent.scope.kind == CLASS:
        yield from policy.find_member(Type(user.parent), name, VALUE) or ()
    yield from policy.in_scope(user.source.module, name, ANYWHERE, VALUE) or ()
    for folder in policy.project.folders_above(user.source.folder):
        if conftest := engine.files.at(join(folder, "conftest.py")):
            yield from policy.in_scope(conftest.module, name, ANYWHERE, VALUE) or ()


def _yielded(engine: Engine, result: Value) -> Values:
    return engine.policy.element(result) if isinstance(result, Foreign) and result.name in _YIELDING else (result,)


EVALUATORS: dict[type, Evaluator] = {
    Entered: _entered,
    Subscript: _subscript,
    Narrowed: _narrowed,
    Without: _without,
    Fixture: _fixture,
    Relation: models.relation,
    TaskNamed: celery.task_named,
}
