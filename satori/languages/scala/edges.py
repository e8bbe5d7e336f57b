"""Turns what sites mean into edges: calls, overrides and imports."""

from collections.abc import Iterator

from satori.extract.expressions import Import, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CALLEE, CLASS, FINAL, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Site, Vertex
from satori.graph.resolving import members, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    EXTENDED,
    GUESSED,
    UNKNOWN,
    Function,
    Instance,
    Package,
    Slot,
    Type,
    Values,
    given,
    vertex_of,
)
from satori.languages.java.terms import PRIVATE
from satori.languages.scala import callees, hierarchy
from satori.languages.scala.hierarchy import has_flag, is_method
from satori.languages.scala.terms import EXTENDS, OBJECT, Applied


def resolve(engine: Engine, site: Site) -> Resolution:
    called, read = callees.meaning(engine, site)
    found = _called(engine, called, site) + _read(engine, read, called, site)
    if found:
        return Resolution(tuple(found))
    written = getattr(site.expression, "generic", site.expression)
    is_spelled = type(written) is Member and type(written.owner) is not Applied and not written.name.endswith("_=")
    is_missing = UNKNOWN in (read or called) and not any(type(each) is Slot for each in read)
    return Resolution(open=is_missing and is_spelled and site.kind != Use.PASS)


def _called(engine: Engine, called: Values, site: Site) -> list[Target]:
    """Make overloads that cannot be told apart no more than possible, since only one of them is called."""
    functions = [each for each in called if type(each) is Function and is_method(each)]
    found = [target for each in functions for target in _of_function(engine, each, site)]
    if len(functions) > 1:
        holders = {each.of if each.of.scope.kind == CLASS else each.of.parent for each in functions}
        if len(holders) == 1 and all(map(callees.is_constructor, functions)) and (made := holders.pop()):
            others = [
                Target(each.vertex, Confidence.POSSIBLE, implied=True) for each in found if each.vertex != made.vertex
            ]
            return [Target(made.vertex, Confidence.EXACT), *others] if made.symbol != NO_SYMBOL else []
        is_one_per_build = len({each.of.source for each in functions}) == len(functions) and _are_namesakes(functions)
        if is_one_per_build:
            return targets.at_most(found, Confidence.LIKELY)
        return [Target(each.vertex, Confidence.POSSIBLE, implied=each.implied) for each in found]
    is_passed = site.arguments is None and any(not overloads.takes(each, 0) for each in functions)
    return (
        targets.at_most(found, Confidence.LIKELY) if GUESSED in called or is_passed or site.kind == Use.PASS else found
    )


def _are_namesakes(functions: list[Function]) -> bool:
    return len({each.of.vertex.qualified for each in functions}) == 1


def _of_function(engine: Engine, function: Function, site: Site) -> list[Target]:
    """Let a secondary constructor stand for its class."""
    if function.of.symbol == NO_SYMBOL:
        made = function.of.parent if function.of.scope.kind != CLASS and callees.is_constructor(function) else None
        return [Target(made.vertex, Confidence.EXACT)] if made and made.symbol != NO_SYMBOL else []
    if function.receiver is EXTENDED and (holder := function.of.parent) and holder.scope.kind == CLASS:
        return [Target(function.of.vertex, Confidence.EXACT, holder)]
    if not callees.is_constructor(function):
        return targets.of_callee(engine, function, site)
    found = [Target(function.of.vertex, Confidence.EXACT)]
    made = function.of.parent
    if function.of.scope.kind != CLASS and made and made.symbol != NO_SYMBOL:
        found.append(Target(made.vertex, Confidence.EXACT, implied=True))
    return found


def _read(engine: Engine, read: Values, called: Values, site: Site) -> list[Target]:
    """Return a parameterless method, or a member that holds a function. Reading any other member is no call."""
    if read and is_method(read[0]):
        return _called(engine, read, site)
    slots = [each.vertex for each in read if type(each) is Slot]
    if site.arguments is None:
        return [Target(each, Confidence.LIKELY) for each in slots if each.kind in ("function", "method")]
    if not any(map(callees.is_function, called)):
        return []
    may_be_other = GUESSED in read or any(map(hierarchy.is_variable, slots))
    return [Target(each, Confidence.LIKELY if may_be_other else Confidence.EXACT) for each in slots]


def overrides(engine: Engine, method: Vertex, target: Target) -> bool:
    """Require a member of a subtype, or of a trait that is to be mixed into one, which has the same signature."""
    holder = engine.policy.holder(method)
    base = target.vertex.definition
    if holder is None or base is None or base.parent is None or target.receiver is None or method == target.vertex:
        return False
    if base.scope.flags & FINAL or base.scope.kind == CLASS or holder in (target.receiver, base.parent):
        return False
    own = method.definition
    if own is None:  # A `val` may implement a method without parameters.
        is_value = method.kind in ("field", "constant") and not base.scope.parameters
        return is_value and members.is_subtype(engine, holder, target.receiver)
    if (
        own.parent is not holder
        or own.scope.kind == CLASS
        or own.scope.end > holder.scope.end
        or has_flag(own, PRIVATE)
    ):
        return False
    if not members.is_subtype(engine, holder, target.receiver):
        return False
    above = next((each for each in members.ancestors(engine, holder) if getattr(each, "of", None) is base.parent), None)
    known = given(above.of, above.arguments) if type(above) is Type else {}
    return hierarchy.have_one_signature(engine, Function(own), Function(base, None, tuple(known.items())))


def could_be(site: Site, symbol: Vertex) -> bool:
    """Require a method that takes so many arguments. A name without any may also pass a method as a function."""
    own = symbol.definition
    if own is None or symbol.kind not in ("method", "function") or own.parent is None:
        return False
    is_extension = has_flag(own, EXTENDS)
    if own.parent.scope.kind != CLASS and not is_extension:
        return False
    function = Function(own, EXTENDED if is_extension else None)
    if site.arguments is None or not hierarchy.takes_arguments(function):
        return True
    return bool(overloads.taking([function], site))


def imported(engine: Engine, site: Site) -> Iterator[Vertex]:
    """Yield the symbols that an import names, and the files of those that are not inherited members."""
    is_owner = type(site.expression) is Import
    for space in (VALUE,) if is_owner else (TYPE, CALLEE):
        for value in engine.evaluate(site.expression, site.where, site.at, space):
            if type(value) is Package and (site.arguments is not None or not is_owner):
                yield from map(Vertex, engine.policy.project.files_of(value))
            elif vertex := _object_of(value) or vertex_of(value):
                yield vertex
                if type(value) in (Type, Instance) or _is_in_package(vertex):
                    yield Vertex(vertex.source)


def _object_of(value: object) -> Vertex | None:
    is_object = type(value) is Instance and has_flag(value.of, OBJECT) and value.of.symbol != NO_SYMBOL
    return value.of.vertex if is_object and type(value) is Instance else None


def _is_in_package(symbol: Vertex) -> bool:
    parent = symbol.source.parent_of(symbol.symbol)
    return parent == NO_SYMBOL or symbol.source.kind_of(parent) == "module"
