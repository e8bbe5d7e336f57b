"""Finds what the top level of a Java file sees: its own types, its imports and its package."""

from collections.abc import Iterator

from satori.extract.expressions import Import
from satori.extract.uses import CALLEE, TYPE, VALUE
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import Foreign, Package, Type, Values, union, vertex_of
from satori.languages.java.project import JavaProject, nearest, package_of

_MAX_PARTS = 32  # Of a qualified name.


class Imports:
    def __init__(self, engine: Engine, project: JavaProject) -> None:
        self.engine = engine
        self.project = project

    def in_file(self, module: Definition, name: str, space: int) -> Values:
        """Look among the file's own types and single imports, then in its package, and last in its wildcards."""
        found = names.bound(self.engine, module, name, names.ANYWHERE, space)
        if not found and space != CALLEE:
            found = self.project.types_in(package_of(module.source), name)
        return nearest(found or self._through_wildcards(module, name, space), module.source)

    def _through_wildcards(self, module: Definition, name: str, space: int) -> Values:
        """Collect a name from every wildcard import, since none of them hides another."""
        found: Values = ()
        for wildcard in module.scope.wildcards:
            for owner in self.engine.evaluate(wildcard, module, 0, TYPE):
                if isinstance(owner, Type):
                    found += self.engine.policy.find_member(owner, name, space) or ()
                elif isinstance(owner, Package) and space != CALLEE:
                    found += self.project.types_in(owner.name, name)
        return tuple(dict.fromkeys(found))

    def evaluate(self, engine: Engine, node: Import, where: Definition, at: int, space: int) -> Values:
        """Return the package or the type that an import's qualified name means."""
        return nearest(engine.once(self._qualified, node.module), where.source)

    def _qualified(self, written: str) -> Values:
        first, *rest = written.split(".", _MAX_PARTS)
        found = self.project.types_in("", first) or (Package(first),)
        for name in rest:
            found = union(self.engine.policy.member(owner, name, TYPE) for owner in found)
        return found

    def imported(self, site: Site) -> Iterator[Vertex]:
        """Yield the symbols that an import names, and the files of those that are types or packages."""
        for space in (TYPE, VALUE, CALLEE):
            for value in nearest(self.engine.evaluate(site.expression, site.where, site.at, space), site.source):
                if isinstance(value, Package):
                    yield from map(Vertex, self.project.files_of(value))
                elif vertex := vertex_of(value):
                    yield vertex
                    if isinstance(value, Type):
                        yield Vertex(vertex.source)


def outside(path: str, name: str, space: int) -> Values:
    """Return what a name is that the repository does not define. Only its case tells a package from a type."""
    return (Package(path),) if space != CALLEE and name[:1].islower() else (Foreign(name),)
