"""Decides between the repository's overloads and those that the library may have under the same name."""

from satori.extract.expressions import Member, SelfValue
from satori.extract.uses import CLASS, EXTENSION
from satori.graph.files import Site
from satori.graph.resolving import overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    UNKNOWN,
    Function,
    Values,
)
from satori.languages.swift import choice, hierarchy, library
from satori.languages.swift.terms import INIT, TRAILING


def decide(engine: Engine, functions: list[Function], site: Site, is_guess: bool = False) -> Values:
    """Choose among functions that take the labels. Return nothing if the library's namesake is meant."""
    competes = _library_competes(engine, functions[0], site)
    if _is_wrapping_library(engine, functions, site):
        return *functions, UNKNOWN
    may_be_other = is_guess or competes or _may_be_inherited(functions[0])
    if len(functions) == 1 and not may_be_other:
        return (functions[0],)
    found = choice.choose(engine, functions, site)
    if found.worst_fit == overloads.NEVER and may_be_other:
        return ()
    is_unproved = found.worst_fit <= overloads.UNTOLD or (is_guess and not site.arguments) or _has_only_closures(site)
    if found.is_open or (competes and is_unproved):
        return *found.functions, UNKNOWN
    return (*found.functions, GUESSED) if is_guess or found.is_guess else tuple(found.functions)


def _has_only_closures(site: Site) -> bool:
    """Tell whether a call's arguments say nothing of its overload, since a closure takes the types that it is given."""
    return overloads.labels_of(site) == [TRAILING]


def _is_wrapping_library(engine: Engine, functions: list[Function], site: Site) -> bool:
    """Tell whether an extension of a library's type calls its own name on itself, as when it wraps an overload."""
    caller, written = site.where, site.expression
    is_on_self = type(written) is str or (type(written) is Member and type(written.owner) is SelfValue)
    if not is_on_self or [each.of for each in functions] != [caller] or caller.parent is None:
        return False
    return caller.parent.scope.kind == EXTENSION and isinstance(hierarchy.extended(engine, caller.parent), str)


def _may_be_inherited(function: Function) -> bool:
    """Tell whether a type may have a namesake of its method from a library's protocol or class."""
    return function.of.scope.name in library.COMMON_NAMES and function.of.scope.name != INIT


def _library_competes(engine: Engine, function: Function, site: Site) -> bool:
    """Tell whether the library may well have an overload with the same labels."""
    name, part = function.of.scope.name, function.of.parent
    if part is None or part.scope.kind not in (CLASS, EXTENSION):
        return name in library.GLOBAL_NAMES
    is_common = name in library.COMMON_NAMES and library.COMMON_LABELS.issuperset(overloads.labels_of(site))
    return is_common and isinstance(hierarchy.extended(engine, part), str)
