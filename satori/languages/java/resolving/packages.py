# mypy: ignore-errors
"""Java's packages and imports. A file is in the package that it declares, whatever folder holds it."""

from collections.abc import Iterable
from itertools import takewhile

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.values import Foreign, Package, Type, Values, union
from satori.legacy.resolver import Resolver, vertex_of
from satori.legacy.uses import CALLEE, CLASS, DEFINITION, END, TYPE, VALUE, Use

_MAX_PARTS = 32


def package_of(source: ParsedFile) -> str:
    return source.module.scope.extra or ""


class Packages(Resolver):
    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        if scope.parent is not None:
            return self.bound(scope, name, at, space, late)
        return self.once(self._in_file, scope, name, space) or None

    def _in_file(self, module: Definition, name: str, space: int) -> Values:
        """Its own types and single imports hide those of its package, which hide what wildcards import."""
        found = self.bound(module, name, END - 1, space)
        if not found and space != CALLEE:
            found = self._types_in(package_of(module.source), name)
        return _nearest(found or self.through_wildcards(module, name, space), module.source)

    def through_wildcards(self, scope: Definition, name: str, space: int) -> Values:
        found: Values = ()
        for wildcard in scope.scope.wildcards:
            for owner in self.evaluate(wildcard, scope, 0, TYPE):
                if isinstance(owner, Type):
                    found += self.find_member(owner, name, space) or ()
                elif isinstance(owner, Package) and space != CALLEE:
                    found += self._types_in(owner.name, name)
        return tuple(dict.fromkeys(found))

    def _types_in(self, package: str, name: str) -> Values:
        return tuple(Type(of) for of in self.kept(self._top_level_types, name) if package_of(of.source) == package)

    def _top_level_types(self, name: str) -> list[Definition]:
        found = (
            source.definition_of(symbol)
            for source, symbol in self.files.symbols_named(name)
            if source.language == "java" and source.parent_of(symbol) == NO_SYMBOL
        )
        return [of for of in found if of is not None and of.scope.kind == CLASS]

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        return _outside(name, name, space)

    def package_member(self, package: Package, name: str, space: int) -> Values:
        found = self._types_in(package.name, name) if space != CALLEE else ()
        return found or _outside(f"{package.name}.{name}", name, space)

    def import_module(self, written: str, where: Definition) -> Values:
        return _nearest(self.once(self._qualified, written), where.source)

    def _qualified(self, written: str) -> Values:
        first, *rest = written.split(".", _MAX_PARTS)
        found = self._types_in("", first) or (Package(first),)
        for name in rest:
            found = union(self.member(owner, name, TYPE) for owner in found)
        return found

    def imported(self, site: Site) -> Iterable[Vertex]:
        for space in (TYPE, VALUE, CALLEE):
            for value in _nearest(self.evaluate(site.expression, site.where, site.at, space), site.source):
                if isinstance(value, Package):
                    yield from map(Vertex, self.files_of(value))
                elif vertex := vertex_of(value):
                    yield vertex
                    if isinstance(value, Type):
                        yield Vertex(vertex.source)

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        sources = (site.source for site in self.files.sites_named(package.name, Use.EXTENDED))
        return [source for source in sources if source.language == "java" and package_of(source) == package.name]

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        types = (of.scope.name for of in source.definitions() if of.scope.kind == CLASS)
        return filter(None, (*types, package_of(source).rpartition(".")[2]))

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        """A type that is not public is still there for the rest of its package."""
        return any(binding.value and binding.value[0] == DEFINITION for binding in source.module.scope.names[name])


def _outside(path: str, name: str, space: int) -> Values:
    """Of a name that the repository does not define, only its case tells a package from a type."""
    return (Package(path),) if space != CALLEE and name[:1].islower() else (Foreign(name),)


def _nearest(values: Values, source: ParsedFile) -> Values:
    """Where several modules define one qualified name, a file means the one that shares most of its path."""
    types = [value for value in values if isinstance(value, Type)]
    if len(types) < 2:
        return values
    shared = [_shared_folders(found.of.source, source) for found in types]
    most = max(shared)
    return tuple(found for found, length in zip(types, shared, strict=True) if length == most)


def _shared_folders(one: ParsedFile, other: ParsedFile) -> int:
    pairs = zip(one.path.split("/"), other.path.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
