"""Finds the method that a C# call means: by its arguments, and failing that among the extension methods in sight."""

from collections.abc import Iterator

from satori.extract.expressions import Apply, Expression, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, evaluation, extension_methods, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER, UNTOLD
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import (
    EXTENDED,
    EXTERNAL,
    GUESSED,
    Foreign,
    Function,
    Instance,
    Type,
    Value,
    Values,
    given,
    substitute,
    union,
)
from satori.languages.csharp import library
from satori.languages.csharp.namespaces import Namespaces
from satori.languages.csharp.project import full_name, namespace_of
from satori.languages.csharp.terms import CONDITIONAL, CONSTRUCTOR, EXTENDS, PRIVATE


def chosen(engine: Engine, namespaces: Namespaces, site: Site) -> Values:
    """Return what a reference means. A call's overloads are chosen here, and a construction's in `constructed`."""
    values = calls.named(engine, site)
    if site.kind != Use.CALL:
        return values
    methods = _applicable(engine, values, site)
    others = tuple(value for value in values if not isinstance(value, Function))
    if best := _best(engine, methods, site):
        return *others, *best
    for extensions, marks in _extensions(engine, namespaces, site):
        if best := _best(engine, extensions, site):
            return *marks, *best
    # No type fits: it is an overload in a library's base class, or a conversion that is not known here.
    methods = [method for method in methods if not _has_foreign_class(engine, method.receiver)]
    if methods:
        return GUESSED, *methods
    return others or (EXTERNAL if values else ())


def _applicable(engine: Engine, values: Values, site: Site) -> list[Function]:
    """Return the functions among some values that a call can see, and that have parameters for its arguments."""
    seen = [each for each in values if isinstance(each, Function) and _sees(engine, site, each.of)]
    return overloads.taking(seen, site) if seen else []


def _sees(engine: Engine, site: Site, method: Definition) -> bool:
    if not method.scope.flags & PRIVATE or method.parent is None:
        return True
    parts = engine.policy.parts(method.parent)
    where: Definition | None = site.where
    while where is not None and where not in parts:
        where = where.parent
    return where is not None


def _best(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    """Return the functions that suit a call's arguments best, and none if the arguments suit none."""
    if not functions:
        return []
    candidates = overloads.best(engine, functions, overloads.arguments_of(engine, site))
    return [candidate.function for candidate in candidates if candidate.fit != NEVER]


def _has_foreign_class(engine: Engine, value: Value | None) -> bool:
    above = members.ancestors(engine, value.of) if isinstance(value, Instance) else ()
    return any(isinstance(each, Foreign) and not library.INTERFACE_NAME.match(each.name) for each in above)


def _extensions(engine: Engine, namespaces: Namespaces, site: Site) -> Iterator[tuple[list[Function], Values]]:
    """Yield groups of extension methods in the order in which to try them, each with the marks that it deserves."""
    callee = site.expression
    written_types: tuple[Expression, ...] = ()
    if type(callee) is Apply:
        written_types = callee.arguments
        callee = callee.generic
    if type(callee) is not Member:
        return
    named = [each for each in engine.kept(_extension_methods, engine, callee.name) if _sees(engine, site, each)]
    if written_types:
        named = [each for each in named if len(each.scope.generics) == len(written_types)]
    if not named:
        return
    receiver = engine.evaluate(callee.owner, site.where, site.at, VALUE)
    if any(isinstance(value, Type) or library.has_method(value, callee.name) for value in receiver):
        return
    may_have_own = any(isinstance(value, Foreign) for value in receiver)  # A library's type may have such a method.
    types = tuple(evaluation.value_of_type(engine, written, site.where, site.at) for written in written_types)
    for places in namespaces.in_sight(site.where):
        near = [each for each in named if namespace_of(each) in places or full_name(each.parent) in places]
        ranked = extension_methods.ranked(engine, near, receiver, types, site)
        marks = (GUESSED,) if may_have_own or ranked.fit <= UNTOLD else ()
        yield ranked.closest, marks
        yield ranked.others, marks


def _extension_methods(engine: Engine, name: str) -> list[Definition]:
    return [each for each in engine.files.definitions_named(name, "csharp") if each.scope.flags & EXTENDS]


def is_uncertain(engine: Engine, site: Site) -> bool:
    """Tell whether a reference is left with several different overloads, or with one that may not be compiled."""
    methods = [each for each in calls.callees(engine, site) if isinstance(each, Function)]
    if len(methods) > 1 and len({overloads.signature(engine, method) for method in methods}) > 1:
        return True
    return any(_is_polyfill(engine, method) for method in methods)


def _is_polyfill(engine: Engine, method: Function) -> bool:
    """Take an extension of a library's type under an `#if` for a stand-in of what newer versions of that type have."""
    if not method.of.scope.flags & CONDITIONAL or method.receiver is not EXTENDED:
        return False
    return any(isinstance(each, Foreign) for each in extension_methods.extended_type(engine, method.of))


def constructed(engine: Engine, made: Type, site: Site) -> list[Target]:
    """Return the targets of a construction. The constructor stands for its type, if the arguments tell which it is."""
    constructors = _constructors(engine, made, site)
    if len(constructors) > 1:
        constructors = _best(engine, constructors, site) or constructors
    written = [each.of.vertex for each in constructors if each.of.symbol != NO_SYMBOL]
    is_sure = len(written) == len(constructors) == 1
    first, *others = engine.policy.parts(made.of)
    found = [Target(first.vertex, Confidence.EXACT, implied=is_sure)]
    found += [Target(part.vertex, Confidence.EXACT, implied=True) for part in others]
    confidence = Confidence.EXACT if is_sure else Confidence.POSSIBLE
    return found + [Target(vertex, confidence, implied=not is_sure) for vertex in written]


def _constructors(engine: Engine, made: Type, site: Site) -> list[Function]:
    own = engine.policy.own_member(made.of, CONSTRUCTOR, CALLEE) or ()
    known = tuple(given(made.of, made.arguments).items())
    return _applicable(
        engine, tuple(Function(each.of, None, known) for each in own if isinstance(each, Function)), site
    )


def expected_argument(engine: Engine, site: Site, position: int) -> Values:
    """Return a value of the parameter that takes an argument, which gives a lambda or an `out var` its type."""
    callees = calls.callees(engine, site)
    methods = [each for each in callees if isinstance(each, Function)]
    methods += [each for made in callees if isinstance(made, Type) for each in _constructors(engine, made, site)]
    labels = overloads.labels_of(site)
    found = []
    for method in methods:
        places = overloads.positions(method, labels) or ()
        if position < len(places):
            known = calls.inferred(engine, method, site, position) if method.of.scope.generics else {}
            found.append(substitute(overloads.parameter(engine, method, places[position]), known))
    return union(found)
