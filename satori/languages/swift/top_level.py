"""Finds what a name means at the top level of the modules that a file sees."""

from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import shared_parts
from satori.graph.resolving.values import (
    GUESSED,
    Package,
    Values,
)
from satori.languages.swift.project import Sight, SwiftProject
from satori.languages.swift.terms import CALLABLE, PRIVATE


class Declared(NamedTuple):
    """One binding of a name in a module, a type or an extension."""

    scope: Definition
    position: int
    marks: int


def project_of(engine: Engine) -> SwiftProject:
    project = engine.policy.project
    assert isinstance(project, SwiftProject)
    return project


def declared_in(scopes: tuple[Definition, ...], name: str, space: int) -> tuple[Declared, ...]:
    return tuple(
        Declared(scope, position, binding.spaces)
        for scope in scopes
        for position, binding in enumerate(scope.scope.names.get(name, ()))
        if binding.spaces & space and (scope.parent or not binding.start)
    )


def find(engine: Engine, name: str, viewer: ParsedFile, space: int, module: str = "") -> Values:
    """Return what a name means at the top level. Functions overload across modules, and anything else hides."""
    project = project_of(engine)
    declared = engine.kept(_at_top_level, engine, name, space)
    if module:
        declared = tuple(each for each in declared if project.module_of(each.scope.source).name == module)
    ranked = [(project.sight(viewer, each.scope.source, each.marks), each) for each in declared]
    ranked = sorted((pair for pair in ranked if pair[0] <= Sight.IMPORTED), key=lambda pair: pair[0])
    if not ranked:
        return ()
    seen = [each for _, each in ranked]
    marks: Values = ()
    if not seen[0].marks & CALLABLE:
        seen = [each for sight, each in ranked if sight == ranked[0][0]]
        seen = [each for each in seen if each.marks & PRIVATE] or seen
        nearest = _nearest(project, seen, viewer)
        marks = (GUESSED,) if len(nearest) < len(seen) else ()
        seen = nearest
    found = (value for each in seen for value in names.binding(engine, each.scope, name, each.position, space))
    return *dict.fromkeys(found), *marks


def _nearest(project: SwiftProject, declared: list[Declared], viewer: ParsedFile) -> list[Declared]:
    """Choose among namesakes by their folders, unless a manifest says that they are in one module."""
    modules = {project.module_of(each.scope.source) for each in declared}
    if len(declared) == 1 or (len(modules) == 1 and all(module.is_declared for module in modules)):
        return declared
    nearness = [shared_parts(each.scope.source.path, viewer.path) for each in declared]
    return [each for each, near in zip(declared, nearness, strict=True) if near == max(nearness)]


def _at_top_level(engine: Engine, name: str, space: int) -> tuple[Declared, ...]:
    symbols = (each for each in engine.files.symbols_named(name) if each.source.language == "swift")
    sources = dict.fromkeys(each.source for each in symbols if each.source.parent_of(each.symbol) == NO_SYMBOL)
    return declared_in(tuple(source.module for source in sources), name, space)


def module_named(engine: Engine, name: str, viewer: ParsedFile) -> Values:
    """Return the module of the repository that qualifies a name, as in `Core.Cart`."""
    project = project_of(engine)
    return (Package(name),) if project.is_module_in_sight(name, viewer) else ()
