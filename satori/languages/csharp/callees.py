"""Finds the method that a C# call means: by its arguments, and failing that among the extension methods in sight."""

from typing import cast

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, VARIADIC, Use
from satori.graph.edges import Confidence
from satori.graph.files import Site
from satori.graph.resolving import calls, extension_methods, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER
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
    is_known,
    substitute,
    union,
)
from satori.languages.csharp import library
from satori.languages.csharp.extensions import Extensions
from satori.languages.csharp.hierarchy import declaring_and_implementing
from satori.languages.csharp.project import CSharpProject
from satori.languages.csharp.terms import CONDITIONAL, CONSTRUCTOR


def chosen(engine: Engine, extensions: Extensions, site: Site) -> Values:
    """Return what a reference means. A call's overloads are chosen here, and a construction's in `constructed`."""
    values = calls.named(engine, site)
    if site.kind == Use.PASS and not is_known(values):
        # It may as well read a library's property, so an extension counts only if its receiver is sure.
        return next((tuple(found) for found, marks in extensions.methods(site) if found and not marks), values)
    if site.kind != Use.CALL:
        return values
    methods = _applicable(engine, values, site)
    others = tuple(value for value in values if not isinstance(value, Function))
    if best := _best(engine, methods, site):
        return *others, *best
    for functions, marks in extensions.methods(site):
        if best := _best(engine, overloads.taking(functions, site), site):
            return *marks, *best
    # No type fits: it is an overload in a library's base class, or a conversion that is not known here.
    methods = [method for method in methods if not _has_foreign_class(engine, method.receiver)]
    if methods:
        return GUESSED, *methods
    return others or (EXTERNAL if values else ())


def _applicable(engine: Engine, values: Values, site: Site) -> list[Function]:
    """Return the functions among some values that a call can see, and that have parameters for its arguments."""
    is_accessible = cast(CSharpProject, engine.policy.project).is_accessible
    seen = [each for each in values if isinstance(each, Function) and is_accessible(each.of, site.where)]
    return overloads.taking(seen, site) if seen else []


def _best(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    """Return the functions that suit a call's arguments best, and none if the arguments suit none."""
    if not functions:
        return []
    candidates = overloads.best(engine, functions, overloads.arguments_of(engine, site))
    found = [candidate.function for candidate in candidates if candidate.fit != NEVER]
    if len(found) > 1 and all(each.of.scope.flags & VARIADIC for each in found):
        for span in ("ReadOnlySpan", "Span"):  # Among `params` collections, these are the best.
            if taking := [each for each in found if _collects_in(engine, each, span)]:
                return taking
    return found


def _collects_in(engine: Engine, function: Function, name: str) -> bool:
    collection = overloads.parameter(engine, function, len(function.of.scope.parameters))
    return any(isinstance(each, Foreign) and each.name == name for each in collection)


def _has_foreign_class(engine: Engine, value: Value | None) -> bool:
    above = members.ancestors(engine, value.of) if isinstance(value, Instance) else ()
    return any(isinstance(each, Foreign) and not library.INTERFACE_NAME.match(each.name) for each in above)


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
    pairs = dict.fromkeys(declaring_and_implementing(engine, each.of) for each in constructors)
    written = [implementing.vertex for _, implementing in pairs if implementing.symbol != NO_SYMBOL]
    is_sure = len(written) == len(pairs) == 1
    first, *others = engine.policy.parts(made.of)
    found = [Target(first.vertex, Confidence.EXACT, implied=is_sure)]
    found += [Target(part.vertex, Confidence.EXACT, implied=True) for part in others]
    confidence = Confidence.EXACT if is_sure else Confidence.POSSIBLE
    found += [Target(one.vertex, confidence, implied=True) for one, other in pairs if one is not other]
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
