"""Finds the types and files of Java's packages. A file is in the package that it declares, whatever its folder."""

from collections.abc import Iterable

from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, Use
from satori.graph.files import Definition, ParsedFile, Site
from satori.graph.resolving.project import ProjectModel
from satori.graph.resolving.values import Package, Type, Values
from satori.languages.java.builds.class_path import first_on_class_path
from satori.languages.java.terms import MODULE_KEY


class JavaProject(ProjectModel):
    """A `Package` has its dotted name. An import may name members, so `Imports` resolves it, and not `find_module`."""

    def types_in(self, package: str, name: str) -> Values:
        """Return a package's top-level types of a name. Several modules of a build may each have one."""
        return tuple(Type(of) for of in self.kept(self._top_level_types, name) if package_of(of.source) == package)

    def _top_level_types(self, name: str) -> list[Definition]:
        named = self.files.definitions_named(name, "java")
        found = (of for of in named if of.scope.kind == CLASS and of.source.parent_of(of.symbol) == NO_SYMBOL)
        return [of for of in found if not is_compact(of.source)]

    def nearest(self, values: Values, source: ParsedFile) -> Values:
        """Choose among types that have one qualified name: a file means the first on its class path."""
        types = [value for value in values if isinstance(value, Type)]
        if len(types) < 2:
            return values
        first = first_on_class_path(self, [found.of.source for found in types], source)
        return tuple(found for found in types if found.of.source in first)

    def module_named(self, key: str) -> list[Site]:
        """Return the declarations of the module that `MODULE_KEY` names."""
        return self.files.sites_named(key, Use.EXTENDED)

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        sources = (site.source for site in self.files.sites_named(package.name, Use.EXTENDED))
        found = (source for source in sources if source.family == "java" and package_of(source) == package.name)
        return list(dict.fromkeys(found))

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        types = (of.scope.name for of in source.definitions() if of.scope.kind == CLASS)
        modules = (MODULE_KEY.format(each.name) for each in source.symbols[:1] if each.kind == "module")
        return filter(None, (*types, *modules, package_of(source).rpartition(".")[2]))


def package_of(source: ParsedFile) -> str:
    """Return the package that a file declares, or the empty string."""
    return source.module.scope.extra or ""


def is_compact(source: ParsedFile) -> bool:
    """Tell whether a file has methods at its top level. Its types are then members of a class that has no name."""
    if source.language != "java" or source.problem or package_of(source):
        return False
    return any(each.kind == "method" and each.parent == NO_SYMBOL for each in source.symbols)
