"""Finds the members that Django gives a model: its managers, and both ends of each relation."""

from typing import TypeGuard

from satori.extract.expressions import SELF_TYPE, last_name
from satori.extract.uses import TYPE, VALUE, Use
from satori.graph.files import Definition
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import computed
from satori.graph.resolving.members import lineage
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Foreign, Instance, Type, Value, Values, union
from satori.languages.python.django import querysets
from satori.languages.python.django.classes import Kind, labelled, user_label
from satori.languages.python.terms import RELATED_KEY, Relation


def with_model(engine: Engine, model: Type, found: Values) -> Values:
    """Give the managers among a model's members the model through which they are reached."""
    if not any(_is_manager(value, engine) for value in found):
        return found
    row = querysets.row_of(model)
    return tuple(querysets.of_model(each, row) if _is_manager(each, engine) else each for each in found)


def _is_manager(value: Value, engine: Engine) -> TypeGuard[querysets.Rows]:
    return isinstance(value, Instance | Foreign) and querysets.kind(engine, value) is Kind.MANAGER


def missing_member(engine: Engine, model: Type | Instance, name: str) -> Values | None:
    """Return a member that no class of a model spells out, or None if it is not known."""
    if isinstance(model, Instance):
        is_related = engine.files.may_be_written(RELATED_KEY + name)
        return engine.once(_reverse, engine, model.of, name) if is_related else None
    if name == "_default_manager":
        return GUESSED, *_default_manager(engine, model)
    if name in ("objects", "_base_manager"):
        return GUESSED, querysets.plain(engine, Kind.MANAGER, querysets.row_of(model))
    return None


def _default_manager(engine: Engine, model: Type) -> Values:
    row = querysets.row_of(model)
    declared = engine.once(_first_manager, engine, model.of)
    return (querysets.of_model(declared[0], row) if declared else querysets.plain(engine, Kind.MANAGER, row),)


def _first_manager(engine: Engine, model: Definition) -> tuple[querysets.Rows, ...]:
    """Return the manager that a model or its nearest base declares first. Fields are told by name, to save time."""
    for holder in lineage(engine, model):
        for name, bindings in holder.scope.names.items():
            value = bindings[-1].value
            call = holder.source.call_ending(value) if type(value) is int and name.isidentifier() else None
            if name != "objects" and (call is None or last_name(call.expression).endswith("Field")):
                continue
            for each in members.find_member(engine, Type(holder), name, VALUE) or ():
                if _is_manager(each, engine):
                    return (each,)
    return ()


def relation(engine: Engine, node: Relation, where: Definition, at: int, space: int) -> Values:
    """Evaluate a field that leads to another model."""
    found = union(_reached(engine, target, node.to_many) for target in _targets(engine, node, where, at))
    return computed((GUESSED, *found), space) if found else NOT_KNOWN


def _reached(engine: Engine, model: Definition, is_many: bool) -> Values:
    return _default_manager(engine, Type(model)) if is_many else querysets.row_of(Type(model))


def _targets(engine: Engine, node: Relation, where: Definition, at: int) -> tuple[Definition, ...]:
    label = engine.kept(user_label, engine) if last_name(node.target) == "AUTH_USER_MODEL" else node.label
    if label and label != "self":
        return engine.once(labelled, engine, label, where.source)
    found = engine.evaluate(SELF_TYPE if label else node.target, where, at, TYPE)
    return tuple(each.of for each in found if isinstance(each, Type))


def user_model(engine: Engine, near: Definition) -> Values:
    """Return what `get_user_model()` gives."""
    label = engine.kept(user_label, engine)
    found = engine.once(labelled, engine, label, near.source) if label else ()
    return (GUESSED, Type(found[0])) if found else NOT_KNOWN


def _reverse(engine: Engine, model: Definition, name: str) -> Values:
    """Find the other end of the relations that lead to a model under an accessor's name."""
    own = lineage(engine, model)
    names = {each.scope.name for each in own}
    found = []
    for site in engine.kept(engine.files.sites_named, RELATED_KEY + name, Use.WRITE):
        node = site.expression
        if not isinstance(node, Relation):
            continue
        written = node.label.rpartition(".")[2]
        if written and written != "self" and written not in names:
            continue
        if any(target in own for target in _targets(engine, node, site.where, site.at)):
            found.append(_reached(engine, site.where, node.from_many))
    return (GUESSED, *found[0]) if len(found) == 1 else ()
