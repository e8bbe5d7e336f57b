"""Finds what the top level of a Java file sees: its own types, its imports and its package."""

from collections.abc import Iterator

from satori.extract.expressions import Import
from satori.extract.uses import CALLEE, TYPE, VALUE, Use
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Module, Package, Type, Values, union, vertex_of
from satori.languages.java.neighbours import types_in
from satori.languages.java.project import JavaProject, package_of
from satori.languages.java.terms import MODULE_KEY

_MAX_PARTS = 32  # Of a qualified name.


class Imports:
    def __init__(self, engine: Engine, project: JavaProject) -> None:
        self.engine = engine
        self.project = project

    def in_file(self, module: Definition, name: str, space: int) -> Values:
        """Look among the file's own types and single imports, then in its package, and last in its wildcards."""
        found = names.bound(self.engine, module, name, names.ANYWHERE, space)
        if not found and space != CALLEE:
            found = types_in(self.engine, package_of(module.source), name)
        return self.project.nearest(found or self._through_wildcards(module, name, space), module.source)

    def _through_wildcards(self, module: Definition, name: str, space: int) -> Values:
        """Collect a name from every wildcard import, since none of them hides another. All hide imported modules."""
        found: Values = ()
        in_modules: Values = ()
        for wildcard in module.scope.wildcards:
            for owner in self.engine.evaluate(wildcard, module, 0, TYPE):
                if isinstance(owner, Type):
                    found += self.engine.policy.find_member(owner, name, space) or ()
                elif isinstance(owner, Package) and space != CALLEE:
                    found += types_in(self.engine, owner.name, name)
                elif isinstance(owner, Module) and space != CALLEE:
                    for package in self.engine.once(self._exported, owner.of):
                        in_modules += types_in(self.engine, package, name)
        return tuple(dict.fromkeys(found or in_modules))

    def _exported(self, module: Definition) -> tuple[str, ...]:
        """Return the packages that importing a module imports."""
        found: list[str] = []
        for site in module.source.sites(Use.EXTENDED):
            for listed in getattr(site.expression, "options", ()):
                required = self.project.module_named(listed.module) if " " in listed.module else None
                if required is None:
                    found.append(listed.module)
                for other in required or ():
                    found += self.engine.once(self._exported, other.where)
        return tuple(dict.fromkeys(found))

    def evaluate(self, engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
        """Return the package or the type that an import's qualified name means."""
        if node.module.startswith(MODULE_KEY.format("")):
            return tuple(Module(site.where) for site in self.project.module_named(node.module))
        return self.project.nearest(engine.once(self._qualified, node.module), where.source)

    def _qualified(self, written: str) -> Values:
        first, *rest = written.split(".", _MAX_PARTS)
        found = types_in(self.engine, "", first) or (Package(first),)
        for name in rest:
            found = union(self.engine.policy.member(owner, name, TYPE) for owner in found)
        return found

    def imported(self, site: Site) -> Iterator[Vertex]:
        """Yield the symbols that an import names, and the files of those that are types or packages."""
        for space in (TYPE, VALUE, CALLEE):
            found = self.engine.evaluate(site.expression, site.where, site.at, space)
            for value in self.project.nearest(found, site.source):
                if isinstance(value, Package):
                    yield from map(Vertex, self.project.files_of(value))
                elif vertex := vertex_of(value):
                    yield vertex
                    if isinstance(value, Type):
                        yield Vertex(vertex.source)


def outside(path: str, name: str, space: int) -> Values:
    """Return what a name is that the repository does not define. Only its case tells a package from a type."""
    return (Package(path),) if space != CALLEE and name[:1].islower() else (Foreign(name),)
