"""Finds the types that inherit from a type, which only a search of the references can do."""

from satori.extract.expressions import last_name
from satori.extract.uses import Use
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Type


def all_heirs(engine: Engine, of: Definition) -> tuple[Definition, ...]:
    """Return the types that name it as a base, then their heirs, and so on."""
    return engine.once(_all_heirs, engine, of)


def _all_heirs(engine: Engine, of: Definition) -> tuple[Definition, ...]:
    found, seen = [of], {of}
    for base in found:
        later = [heir for heir in engine.once(_direct_heirs, engine, base) if heir not in seen]
        seen.update(later)
        found += later
    return tuple(found[1:])


def _direct_heirs(engine: Engine, base: Definition) -> tuple[Definition, ...]:
    if not base.scope.name:
        return ()
    aliases = (last_name(site.expression) for site in engine.files.sites_named(base.scope.name, Use.ALIAS))
    found: dict[Definition, None] = {}
    for name in dict.fromkeys((base.scope.name, *aliases)):
        for site in engine.files.sites_named(name, Use.BASE):
            if site.source.family == base.source.family:
                policy = engine.of(site.source).policy
                for heir in (each.of for each in policy.self_type(site.where) if isinstance(each, Type)):
                    if any(isinstance(above, Type) and above.of is base for above in policy.bases(heir)):
                        found[heir] = None
    return tuple(found)
