"""Finds an interface's method that a class fulfils with one from its base, as in `B extends A implements I`."""

from satori.graph.files import Definition
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.heirs import all_heirs
from satori.graph.resolving.values import Function, Instance
from satori.languages.java import hierarchy
from satori.languages.java.terms import INTERFACE, PRIVATE, STATIC


def fulfils_through_heir(engine: Engine, method: Definition, wanted: Definition, receiver: Definition) -> bool:
    """Tell whether some heir of a method's class is a `receiver`, and runs that method for the wanted one."""
    holder = method.parent
    if holder is None or wanted.parent is None or not receiver.scope.flags & INTERFACE:
        return False
    if holder.scope.flags & INTERFACE or method.scope.flags & (PRIVATE | STATIC):
        return False
    if len(method.scope.parameters) != len(wanted.scope.parameters):
        return False
    heirs = (heir for heir in all_heirs(engine, holder) if members.is_subtype(engine, heir, receiver))
    return any(_runs_for(engine, Instance(heir), method, wanted) for heir in heirs)


def _runs_for(engine: Engine, heir: Instance, method: Definition, wanted: Definition) -> bool:
    name = method.scope.name
    members_of_heir = hierarchy.methods(engine, heir, name, only_bases=False)
    kept = [each for each in members_of_heir if isinstance(each, Function) and each.of is method]
    above = hierarchy.seen_as(engine, heir, Instance(wanted.parent)) if kept and wanted.parent else None
    declared = hierarchy.declared_methods(above, name) if isinstance(above, Instance) else []
    return any(
        each.of is wanted and hierarchy.erasure(engine, each) == hierarchy.erasure(engine, kept[0]) for each in declared
    )
