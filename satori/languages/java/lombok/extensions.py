"""Finds the static methods that `@ExtensionMethod` lets a class call as if their first argument had them."""

from collections.abc import Iterator

from satori.extract.expressions import Member
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site
from satori.graph.resolving import extension_methods
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import Function, Type, is_known
from satori.languages.java.lombok.making import annotated
from satori.languages.java.terms import STATIC


def extension_targets(engine: Engine, site: Site) -> tuple[Target, ...]:
    """Return the extension methods that suit a call. They are a guess, since a library's type may have the method."""
    callee = site.expression
    if site.kind != Use.CALL or type(callee) is not Member:
        return ()
    providers = _providers(engine, site.where)
    members = (value for each in providers for value in engine.policy.find_member(each, callee.name, CALLEE) or ())
    methods = [each.of for each in members if isinstance(each, Function) and each.of.scope.flags & STATIC]
    if not methods:
        return ()
    receiver = engine.evaluate(callee.owner, site.where, site.at, VALUE)
    if any(isinstance(value, Type) for value in receiver):
        return ()
    found = extension_methods.ranked(engine, methods, receiver, (), site).closest
    confidence = Confidence.LIKELY if len(found) == 1 and is_known(receiver) else Confidence.POSSIBLE
    return tuple(Target(each.of.vertex, confidence) for each in found)


def _providers(engine: Engine, where: Definition) -> list[Type]:
    named = (engine.evaluate(name, of, of.scope.start, TYPE) for name, of in _listed_around(where))
    return [value for values in named for value in values if isinstance(value, Type)]


def _listed_around(where: Definition | None) -> Iterator[tuple[str, Definition]]:
    """Yield each name that the annotation lists on a class around a place, with that class."""
    while where is not None:
        if facts := annotated(where):
            yield from ((name, where) for name in facts.annotations.get("ExtensionMethod", {}).get("value", ()))
        where = where.parent
