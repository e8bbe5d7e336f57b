"""Finds the names under which a symbol is called. An `apply` or an `unapply` goes by the name of its receiver."""

from satori.extract.expressions import last_name
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Function, Generic, Instance, Super, Type, Values
from satori.languages.scala import hierarchy
from satori.languages.scala.terms import APPLIED, OBJECT

_UNNAMED = ("apply", "unapply", "unapplySeq")


def names_of(engine: Engine, symbol: Vertex) -> list[str]:
    """Add the name of the method's object, and of each member whose value has the method or one that it overrides."""
    holder = members.holder(engine, symbol) if symbol.name in _UNNAMED else None
    if holder is None:
        return [symbol.name]
    found = [symbol.name, holder.scope.name, *(("unapply",) if symbol.name == "unapplySeq" else ())]
    if hierarchy.has_flag(holder, OBJECT) and not hierarchy.select(engine, (Super(holder),), symbol.name, CALLEE):
        return found
    by_holder = engine.kept(_receivers, engine, symbol.name)
    for of in (None, holder, *(each.of for each in members.ancestors(engine, holder) if type(each) is Type)):
        found += by_holder.get(of, ())
    return list(dict.fromkeys(found))


def _receivers(engine: Engine, method: str) -> dict[Definition | None, list[str]]:
    """Return the names of the members whose values have a method, by the type that declares that.

    Those of a variable type are under None, since they may have any.
    """
    found: dict[Definition | None, list[str]] = {}
    for alias in engine.files.sites_named(APPLIED, Use.ALIAS):
        if alias.source.language == "scala":
            values = _bound(engine, alias, VALUE)
            results = (*values, *calls.returned_by_any(engine, values))
            holders = [each.of.parent for each in _methods(engine, values, method)]
            for holder in [None] if any(type(each) is Generic for each in results) else holders:
                found.setdefault(holder, []).append(last_name(alias.expression))
    return found


def alias_values(engine: Engine, alias: Site) -> Values:
    """Return what an alias stands for, and the methods that are called by its name."""
    values, types = _bound(engine, alias, VALUE), _bound(engine, alias, TYPE)
    meant = (Type(each.of) for each in evaluation.instances(engine, types) if type(each) is Instance)
    return *values, *types, *meant, *(each for name in _UNNAMED for each in _methods(engine, values, name))


def _bound(engine: Engine, alias: Site, space: int) -> Values:
    name = last_name(alias.expression)
    bindings = enumerate(alias.where.scope.names.get(name, ()))
    own = [position for position, each in bindings if each.at == alias.at and each.spaces & space]
    return tuple(value for position in own for value in names.binding(engine, alias.where, name, position, space))


def _methods(engine: Engine, values: Values, name: str) -> list[Function]:
    return [each for each in hierarchy.select(engine, values, name, CALLEE) if type(each) is Function]
