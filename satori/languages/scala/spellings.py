"""Finds the names under which a symbol is called. An `apply` or an `unapply` goes by the name of its receiver."""

from satori.extract.expressions import Apply, Defined, last_name
from satori.extract.uses import CALLEE, CLASS, TYPE, VALUE, Use
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Function, Generic, Instance, Super, Type, Values
from satori.languages.scala import hierarchy, java_view, type_names
from satori.languages.scala.terms import APPLIED, CALLED, CASE, OBJECT

_UNNAMED = ("apply", "unapply", "unapplySeq")


def names_of(engine: Engine, symbol: Vertex) -> list[str]:
    """Add the name of the method's object, and of each member whose value has the method or one that it overrides."""
    own = symbol.definition
    if own and hierarchy.has_flag(own, CASE) and symbol.name in engine.kept(java_view.applied_by_others, engine):
        return [symbol.name, "apply"]
    holder = members.holder(engine, symbol) if symbol.name in _UNNAMED else None
    if holder is None:
        return [symbol.name]
    found = [symbol.name, holder.scope.name, *(("unapply",) if symbol.name == "unapplySeq" else ())]
    if hierarchy.has_flag(holder, OBJECT) and not hierarchy.select(engine, (Super(holder),), symbol.name, CALLEE):
        return found
    above = (each.of for each in members.ancestors(engine, holder) if type(each) is Type)
    declaring = {holder, *(of for of in above if symbol.name in of.scope.names)}
    wanted = {type_names.UNTOLD, *(of.scope.name for of in declaring)}
    for alias, types in engine.kept(_members, engine):
        if not wanted.isdisjoint(types):
            holders = engine.kept(_holders, engine, alias, symbol.name)
            if holders is None or not declaring.isdisjoint(holders):
                found.append(last_name(alias.expression))
    return list(dict.fromkeys(found))


def _members(engine: Engine) -> list[tuple[Site, frozenset[str]]]:
    """Return the members whose values may have an `apply`, each with the names of the types that it may have."""
    called = {name for site in engine.files.sites_named(CALLED, Use.EXTENDED) for name in site.arguments or ()}
    called.update(*engine.kept(type_names.renames, engine).values())
    aliases = (each for each in engine.files.sites_named(APPLIED, Use.ALIAS) if each.expression in called)
    return [(alias, _type_names(engine, alias)) for alias in aliases if alias.source.language == "scala"]


def _type_names(engine: Engine, alias: Site) -> frozenset[str]:
    bindings = alias.where.scope.names.get(last_name(alias.expression), ())
    value = next((each.value for each in bindings if each.at == alias.at), None)
    where = alias.where
    if type(value) is Defined:
        where = alias.source.definition(value.scope)
        if where.scope.kind == CLASS:
            return type_names.of_class(engine, where)
        value = where.scope.returns
    found = type_names.of_value(engine, value, alias.source)
    return found | {type_names.UNTOLD} if type_names.has_variable(found, where) else found


def _holders(engine: Engine, alias: Site, method: str) -> list[Definition | None] | None:
    """Return the types that declare a method of a member's value. A type variable gives None, as it may have any."""
    values = _bound(engine, alias, VALUE)
    if any(type(each) is Generic for each in (*values, *calls.returned_by_any(engine, values))):
        return None
    return [each.of.parent for each in _methods(engine, values, method)]


def worth_resolving(sites: list[Site], symbol: Vertex) -> list[Site]:
    """Leave out the mere reads of members whose values have the `apply` or `unapply` that is looked for."""
    if symbol.name not in _UNNAMED:
        return sites
    return [site for site in sites if not _is_read(site)]


def _is_read(site: Site) -> bool:
    is_bare = site.kind == Use.CALL and site.arguments is None and type(site.expression) is not Apply
    return is_bare and last_name(site.expression) not in _UNNAMED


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
