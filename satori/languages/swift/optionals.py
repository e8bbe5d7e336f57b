"""Finds the calls that are of `Optional` itself. Values do not show whether they are wrapped, so declarations do."""

import re

from satori.extract.expressions import Expression, Member, last_name
from satori.extract.uses import CALLEE, FUNCTION, VALUE
from satori.graph.files import Definition, Site
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Values
from satori.languages.swift import hierarchy, lookup
from satori.languages.swift.terms import DECLARED_OPTIONAL, UNWRAPPED
from satori.languages.swift.top_level import declared_in

_OPTIONAL = "Optional"
_LIBRARY_METHODS = ("map", "flatMap")
_NOT_UNWRAPPED = re.compile(rb"\w\.$")


def method(engine: Engine, site: Site) -> Values:
    """Return what `a.f()` means if `a` is declared as an optional, and otherwise nothing."""
    written = site.expression
    if type(written) is not Member or not _is_method(engine, written.name):
        return ()
    _, line, column = site.source.line_at(site.at)
    if not _NOT_UNWRAPPED.search(line, max(0, column - 2), column) or not _is_optional(engine, written.owner, site):
        return ()
    optional = Foreign(_OPTIONAL, (engine.evaluate(written.owner, site.where, site.at, VALUE),))
    if written.name in _LIBRARY_METHODS:
        return (Foreign(written.name, (), optional),)
    return lookup.declared_member(engine, optional, written.name, CALLEE, site.source)


def _is_method(engine: Engine, name: str) -> bool:
    return name in _LIBRARY_METHODS or any(name in part.scope.names for part in hierarchy.parts(engine, _OPTIONAL))


def _is_optional(engine: Engine, receiver: Expression, site: Site) -> bool:
    name = last_name(receiver)
    if type(receiver) is Member:
        return _is_optional_property(engine, engine.evaluate(receiver.owner, site.where, site.at, VALUE), name)
    if type(receiver) is not str:
        return False
    where: Definition | None = site.where
    while where is not None and where.scope.kind == FUNCTION:
        bindings = (*where.scope.names.get(name, ()), *where.scope.names.get(UNWRAPPED + name, ()))
        if in_sight := [each for each in bindings if each.start <= site.at < each.end]:
            return bool(max(in_sight, key=lambda each: each.start).spaces & DECLARED_OPTIONAL)
        where = where.parent
    return _is_optional_property(engine, engine.policy.self_type(site.where), name)


def _is_optional_property(engine: Engine, owners: Values, name: str) -> bool:
    holders = (hierarchy.identity(holder) for owner in owners for holder in hierarchy.lineage(engine, owner))
    declared = (each for holder in holders for each in declared_in(hierarchy.parts(engine, holder), name, VALUE))
    nearest = next(declared, None)
    return nearest is not None and bool(nearest.marks & DECLARED_OPTIONAL)
