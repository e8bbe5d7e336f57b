"""Finds what a bare name means, and what a package or an import holds.

Code that compiles has no name that both a wildcard import and a scope further out bind. So all scopes are searched
first, then the wildcards, and last the other files of the packages that are open.
"""

from collections.abc import Iterator

from satori.extract.expressions import SELF, Import
from satori.extract.uses import CLASS, END, MODULE, TYPE, VALUE
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    GUESSED,
    Foreign,
    Generic,
    Instance,
    Package,
    Type,
    Values,
    is_known,
)
from satori.languages.java.neighbours import types_in
from satori.languages.java.platform import platform_types
from satori.languages.scala import hierarchy
from satori.languages.scala.library_types import ANCESTRY, PREDEF
from satori.languages.scala.project import ScalaProject
from satori.languages.scala.terms import WILDCARD, Wildcard

_LIBRARY_ROOTS = ("scala", "java", "javax")
_PLATFORM_NAMES = frozenset((*platform_types(), *ANCESTRY))
_MAX_PARTS = 32  # Of an import's path.


class Scopes:
    def __init__(self, engine: Engine, project: ScalaProject) -> None:
        self.engine = engine
        self.project = project

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        engine = self.engine
        around = []
        scope: Definition | None = where
        while scope is not None:
            facts = scope.scope
            if at >= facts.start:
                if name in facts.names and (found := self._bound(scope, name, at, space)):
                    return found
                around.append(scope)
            if space == TYPE and name in facts.generics:
                return (Generic(scope, name),)
            is_in_class = facts.kind == CLASS and at >= facts.start
            if is_in_class and (found := engine.once(hierarchy.member_of_this, engine, scope, name, space)):
                is_unsure = space != TYPE and any(hierarchy.is_opaque(engine, each) for each in around[:-1])
                return (*found, GUESSED) if is_unsure else found
            scope = scope.parent
        for scope in around:
            if WILDCARD in scope.scope.names and (found := self.through_wildcards(scope, name, at, space)):
                return found
        innermost = next(each for each in around if each.scope.kind == MODULE or each.scope.wildcards)
        found = engine.once(self._in_packages, innermost, name, space)
        may_be_hidden = name in _PLATFORM_NAMES and _is_ours(found) and any(map(_imports_library, around))
        return (*found, GUESSED) if may_be_hidden else found

    def _bound(self, scope: Definition, name: str, at: int, space: int) -> Values:
        """Return what the innermost block binds. A class's members are left to the search of its hierarchy."""
        bindings = scope.scope.names[name]
        found: Values = ()
        settled = -1
        for position in range(len(bindings) - 1, -1, -1):
            each = bindings[position]
            if each.start < settled:
                break
            is_member = scope.scope.kind == CLASS and each.end == END
            if each.spaces & space and each.start <= at < each.end and not is_member:
                found = (*names.binding(self.engine, scope, name, position, space), *found)
                settled = each.start if found else -1
        return found

    def through_wildcards(self, scope: Definition, name: str, at: int, space: int) -> Values:
        bindings = scope.scope.names.get(WILDCARD, ())
        for position in range(len(bindings) - 1, -1, -1):
            each = bindings[position]
            if not (each.start <= at < each.end and type(each.value) is Wildcard) or name in each.value.hidden:
                continue
            owners = names.binding(self.engine, scope, WILDCARD, position, VALUE)
            if found := self.member(owners, name, space, scope.source):
                return found
        return ()

    def member(self, owners: Values, name: str, space: int, user: ParsedFile) -> Values:
        """Return a member of a package or of a value, if the repository defines it."""
        for owner in owners:
            if type(owner) is Package:
                return self.in_package(owner.name, name, space, user)
        return hierarchy.select(self.engine, owners, name, space)

    def _in_packages(self, scope: Definition, name: str, space: int) -> Values:
        packages = list(_open_packages(scope))
        for package in packages or [""]:
            if found := self.in_package(package, name, space, scope.source):
                return found
        if space != TYPE and name == "_root_":
            return (Package(""),)
        if space != TYPE and (name in _LIBRARY_ROOTS or self.project.has_package(name)):
            return (Package(name),)
        return outside(name, space)

    def in_package(self, package: str, name: str, space: int, user: ParsedFile | None) -> Values:
        """Return a package's member, as the file that uses it is compiled."""
        found = self.engine.once(self._definitions, package, name, space)
        if len(found) > 1 and user is not None:
            chosen = self.project.nearest([source for source, _ in found], user)
            found = tuple(each for each in found if each[0] in chosen)
        if found:
            return tuple(dict.fromkeys(value for _, values in found for value in values))
        below = f"{package}.{name}"
        return (Package(below),) if package and space != TYPE and self.project.has_package(below) else ()

    def in_scala(self, package: str, name: str, space: int) -> Values:
        """Return what Scala's files define at the top level of a package."""
        scopes = self.project.scopes_binding(package, name)
        return tuple(each for scope in scopes for each in self._bound(scope, name, names.ANYWHERE, space))

    def _definitions(self, package: str, name: str, space: int) -> tuple[tuple[ParsedFile, Values], ...]:
        engine = self.engine
        found = [
            (scope.source, self._bound(scope, name, names.ANYWHERE, space))
            for scope in self.project.scopes_binding(package, name)
        ]
        for scope in self.project.package_objects(package) if not any(values for _, values in found) else ():
            if scope.scope.kind == CLASS:
                found.append((scope.source, hierarchy.select(engine, (Instance(scope, exact=True),), name, space)))
            else:
                found.append((scope.source, self.through_wildcards(scope, name, names.ANYWHERE, space)))
        others = types_in(engine, package, name, asking="scala") if name[:1].isupper() else ()
        found += [(each.of.source, (each,)) for each in others if type(each) is Type]
        return tuple(each for each in found if each[1])

    def path(self, engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
        """Return what an import's path means. Its first name may be anything that is in sight."""
        first, *rest = node.module.split(".", _MAX_PARTS)
        found = engine.evaluate(SELF if first == "this" else first, where, at, VALUE)
        if found == outside(first, VALUE) and first[:1].islower():
            found = (Package(first),)
        for name in rest:
            found = self.selected(found, name, VALUE, where.source)
        return found

    def selected(self, owners: Values, name: str, space: int, user: ParsedFile) -> Values:
        """Return `owner.name`, also where the repository does not define it."""
        found = self.member(owners, name, space, user)
        if found:
            return found
        for owner in owners:
            if type(owner) is Package:
                return self.missing(owner, name, space)
        return hierarchy.missing(self.engine, owners, name, space)

    def missing(self, package: Package, name: str, space: int) -> Values:
        """Take a name that a package lacks for a library's. Only its case tells a package from anything else."""
        if space != TYPE and name[:1].islower():
            return (Package(f"{package.name}.{name}" if package.name else name),)
        return outside(name, space)

    def imported_name(self, owners: Values, name: str, space: int, user: ParsedFile) -> Values:
        """Return what an import binds in one space: nothing, if it is the repository's name in the other alone."""
        found = self.member(owners, name, space, user)
        if found or is_known(self.member(owners, name, VALUE if space == TYPE else TYPE, user)):
            return found
        return self.selected(owners, name, space, user)


def _is_ours(values: Values) -> bool:
    return any(isinstance(value, Type | Instance) for value in values)


def _imports_library(scope: Definition) -> bool:
    """Tell whether a wildcard imports a package of Java's or Scala's, whose names hide those of other files."""
    owners = (getattr(each.value, "owner", None) for each in scope.scope.names.get(WILDCARD, ()))
    return any(type(each) is Import and each.module.partition(".")[0] in _LIBRARY_ROOTS for each in owners)


def outside(name: str, space: int) -> Values:
    return (Foreign(name) if space == TYPE else Foreign(name, (), PREDEF),)


def _open_packages(scope: Definition | None) -> Iterator[str]:
    while scope is not None:
        yield from (each.module for each in reversed(scope.scope.wildcards) if isinstance(each, Import))
        scope = scope.parent
