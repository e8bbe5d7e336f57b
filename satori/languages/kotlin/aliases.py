"""Says what a call of another name may be a call of, so that callers are looked for under that name too."""

from satori.extract.expressions import last_name
from satori.extract.uses import ANY, CALLEE, GETTER, TYPE, VALUE, Use
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER
from satori.graph.resolving.values import Function, Type, Values, vertex_of, without_slots
from satori.languages.java.terms import CONSTRUCTOR
from satori.languages.kotlin import overloading, receivers, subtyping
from satori.languages.kotlin.packages import Declared
from satori.languages.kotlin.terms import EXTENSION_KEY, INVOKE


def values(engine: Engine, alias: Site) -> Values:
    """Return what an import, an alias or a variable stands for, with the constructors or the `invoke` of that."""
    found = _bound(engine, alias.where, last_name(alias.expression))
    getters = (each for each in found if type(each) is Function and each.of.scope.flags & GETTER)
    value = tuple(map(subtyping.as_value, without_slots(found + calls.returned_by_any(engine, tuple(getters)))))
    types = (each.of for each in found if type(each) is Type)
    constructors = (Function(each) for of in types for each in receivers.functions_of(engine, of, CONSTRUCTOR))
    members = (each.function for each in receivers.methods(engine, value, INVOKE, alias.source))
    # Which extensions are in sight depends on the place of the call, so all that take the value count.
    extensions = (
        each
        for each in engine.kept(_invoke_extensions, engine)
        if subtyping.fit(engine, value, overloading.parameter(engine, each, 0)) != NEVER
    )
    return *found, *constructors, *members, *extensions


def other_names(engine: Engine, member: Vertex) -> list[str]:
    """Return the names that imports give to a member or an extension, or those of the values whose `invoke` it is."""
    sites = (each for each in engine.files.sites_named(member.name, Use.ALIAS) if each.source.language == "kotlin")
    meant = (site for site in sites if any(vertex_of(each) == member for each in values(engine, site)))
    return [last_name(site.expression) for site in meant]


def _bound(engine: Engine, scope: Definition, name: str) -> Values:
    if name not in scope.scope.names:  # It is a lambda's `it`.
        return engine.evaluate(name, scope, scope.scope.start, VALUE)
    found: Values = ()
    for position, binding in enumerate(scope.scope.names[name]):
        for space in (VALUE, CALLEE, TYPE) if binding.spaces == ANY else (VALUE,):
            found += Declared(scope, name, position).values(engine, space) if binding.spaces & space else ()
    return found


def _invoke_extensions(engine: Engine) -> list[Function]:
    holders = dict.fromkeys(site.where for site in engine.files.sites_named(EXTENSION_KEY.format(INVOKE), Use.EXTENDED))
    found = (each for holder in holders for each in receivers.functions_of(engine, holder, INVOKE))
    return [Function(each) for each in found if receivers.is_extension(each)]
