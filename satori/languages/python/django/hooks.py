"""Answers the policy's questions about members and calls where Django decides. Each gives None where it does not."""

from satori.extract.uses import CALLEE
from satori.graph.files import Site
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.members import Owner
from satori.graph.resolving.values import INDIRECT, NOT_KNOWN, Foreign, Function, Instance, Super, Type, Value, Values
from satori.languages.python.django import models, querysets
from satori.languages.python.django.classes import Kind, is_djangos, kind_of


def missing_member(engine: Engine, owner: Owner, name: str, space: int) -> Values | None:
    """Return a member that no class in the repository has."""
    kind = kind_of(engine, owner.of)
    if kind is None:
        return None
    if isinstance(owner, Super):
        owner = Instance(owner.of, is_self=True, exact=True)
    if kind is Kind.MODEL:
        found = models.missing_member(engine, owner, name)
        if not found and space != CALLEE and isinstance(owner, Instance) and _may_be_relation(name):
            return NOT_KNOWN
    elif isinstance(owner, Type):
        return querysets.library_method(owner, name)
    else:
        found = querysets.missing_member(engine, owner, name, space)
    is_computed = found and space == CALLEE and (kind is Kind.MODEL or name == "model")
    return (INDIRECT, *found) if found and is_computed else found


def _may_be_relation(name: str) -> bool:
    """Tell whether an attribute that a model does not declare may lead back to the repository's own models."""
    return not name.startswith("_") and name not in ("pk", "id") and not name.endswith("_id")


def foreign_member(engine: Engine, owner: Foreign, name: str, space: int) -> Values | None:
    """Return a member of a manager or a queryset whose class is outside the repository."""
    if not querysets.kind(engine, owner):
        return None
    if owner.arguments and owner.arguments[0]:
        found = querysets.missing_member(engine, owner, name, space)
        return (INDIRECT, *found) if found and space == CALLEE and name == "model" else found
    return querysets.library_method(owner, name) if name in ("from_queryset", "as_manager") else None


def call(engine: Engine, callee: Function | Foreign, site: Site) -> Values | None:
    """Return what one of Django's functions gives."""
    if isinstance(callee, Function):
        name = callee.of.scope.name
        is_known = name in querysets.FUNCTIONS and is_djangos(callee.of)
        return querysets.result(engine, callee.receiver, name, site) if is_known else None
    if callee.name == "get_user_model":
        return models.user_model(engine, site.where)
    return querysets.foreign_result(engine, callee, site)


def row(engine: Engine, value: Value) -> Values | None:
    """Return what iterating over a queryset gives, or indexing it."""
    if isinstance(value, Instance) and kind_of(engine, value.of) is Kind.QUERYSET:
        return querysets.model_of(engine, value)
    return None
