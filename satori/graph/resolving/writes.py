"""Finds the functions that are assigned to a member from outside its definition, as in `button.handler = other`.

A call of such a member may run either function, so neither edge is exact. A reader records each assignment that may
be of a function as a WRITE reference.
"""

from satori.extract.expressions import Member, last_name
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.files import Site, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    INDIRECT,
    Function,
    Instance,
    Module,
    Type,
    Value,
    Values,
    is_known,
    union,
    vertex_of,
)

_MAX_WRITES = 100  # Of one name. With more, it is taken to be replaced.


def with_writes(
    engine: Engine, owner: Instance | Type | Module, name: str, callees: Values, is_property: bool = False
) -> Values:
    """Add to the callees of `owner.name` those that other places assign to it, and mark them all as a guess then.

    A function under its own name is seldom replaced. So for one, a write counts only if its owner is known, and not
    if it is a test's patch of the code that it tests. With `is_property`, the language expects it to be replaced.
    What a test assigns is never a callee of other code.
    """
    if not engine.files.may_be_written(name):
        return callees
    own = _callables(callees)
    if not own or INDIRECT in callees:
        return callees
    is_variable = any(vertex.name != name for vertex in own)
    is_in_test = Vertex(owner.of.source).is_test
    sites = engine.kept(_writes, engine, name, is_variable or is_in_test)
    if len(sites) > _MAX_WRITES:
        return *callees, GUESSED
    found = [callees]
    for site in sites:
        owners = engine.once(_owners, engine, site)
        is_same = any(_may_be_same(engine, owner, other) for other in owners)
        if is_same or ((is_variable or is_property) and not is_known(owners)):
            values = engine.once(_written, engine, site)
            others = _callables(values)
            if not others or not others.keys() <= own.keys():
                is_target = is_same and INDIRECT not in values and (is_in_test or not Vertex(site.source).is_test)
                found.append((GUESSED, *others.values()) if is_target else (GUESSED,))
    return union(found)


def alias_values(engine: Engine, alias: Site) -> Values:
    """Return what a WRITE reference assigns, given the ALIAS that is recorded at the same place."""
    name = last_name(alias.expression)
    sites = alias.source.sites_named(name, Use.WRITE) if engine.files.may_be_written(name) else ()
    return union(engine.once(_written, engine, site) for site in sites if site.at == alias.at)


def is_patched(engine: Engine, call: Site) -> bool:
    """Tell whether a call's own file assigns to the very member that it calls, before the call."""
    if type(call.expression) is not Member or not engine.files.may_be_written(call.expression.name):
        return False
    sites = engine.kept(call.source.sites_named, call.expression.name, Use.WRITE)
    return any(site.expression == call.expression and site.at < call.at for site in sites)


def _written(engine: Engine, write: Site) -> Values:
    return engine.evaluate(write.arguments[0] if write.arguments else None, write.where, write.at, CALLEE)


def _owners(engine: Engine, write: Site) -> Values:
    owner = write.expression.owner if type(write.expression) is Member else None
    return engine.evaluate(owner, write.where, write.at, VALUE)


def _writes(engine: Engine, name: str, with_tests: bool) -> list[Site]:
    sites = engine.files.sites_named(name, Use.WRITE)
    named = (site for site in sites if last_name(site.expression) == name and engine.is_of(site.source))
    return [site for site in named if with_tests or not Vertex(site.source).is_test]


def _callables(values: Values) -> dict[Vertex, Value]:
    return {vertex: each for each in values if isinstance(each, Function | Type) and (vertex := vertex_of(each))}


def _may_be_same(engine: Engine, read: Instance | Type | Module, written_to: Value) -> bool:
    """Tell whether a write to one value may be seen by a read of another."""
    if not isinstance(written_to, Instance | Type | Module):
        return False
    if isinstance(read, Module) or isinstance(written_to, Module):
        return read == written_to
    if isinstance(read, Type) and isinstance(written_to, Instance):
        return False
    if read.of is written_to.of:
        return True
    is_above = _may_be_of_subtype(read) and members.is_subtype(engine, written_to.of, read.of)
    reaches_heirs = isinstance(written_to, Type) or _may_be_of_subtype(written_to)
    return is_above or (reaches_heirs and members.is_subtype(engine, read.of, written_to.of))


def _may_be_of_subtype(value: Instance | Type) -> bool:
    return not value.exact if isinstance(value, Instance) else value.is_self
