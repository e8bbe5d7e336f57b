"""Finds the types and files of Java's packages. A file is in the package that it declares, whatever its folder."""

from collections.abc import Iterable

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, Use
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.project import ProjectModel, shared_parts
from satori.graph.resolving.values import Package, Type, Values


class JavaProject(ProjectModel):
    """A `Package` has its dotted name. An import may name members, so `Imports` resolves it, and not `find_module`."""

    def types_in(self, package: str, name: str) -> Values:
        """Return a package's top-level types of a name. Several modules of a build may each have one."""
        return tuple(Type(of) for of in self.kept(self._top_level_types, name) if package_of(of.source) == package)

    def _top_level_types(self, name: str) -> list[Definition]:
        named = self.files.definitions_named(name, "java")
        return [of for of in named if of.scope.kind == CLASS and of.source.parent_of(of.symbol) == NO_SYMBOL]

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        sources = (site.source for site in self.files.sites_named(package.name, Use.EXTENDED))
        return [source for source in sources if source.language == "java" and package_of(source) == package.name]

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        types = (of.scope.name for of in source.definitions() if of.scope.kind == CLASS)
        return filter(None, (*types, package_of(source).rpartition(".")[2]))


def package_of(source: ParsedFile) -> str:
    """Return the package that a file declares, or the empty string."""
    return source.module.scope.extra or ""


def nearest(values: Values, source: ParsedFile) -> Values:
    """Choose among types that have one qualified name: a file means those that share most of its path."""
    types = [value for value in values if isinstance(value, Type)]
    if len(types) < 2:
        return values
    shared = [shared_parts(found.of.source.path, source.path) for found in types]
    most = max(shared)
    return tuple(found for found, length in zip(types, shared, strict=True) if length == most)
