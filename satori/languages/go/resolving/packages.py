# mypy: ignore-errors
"""The names of a Go package, which the files of one folder share."""

from collections.abc import Iterable

from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.values import Foreign, Package, Values
from satori.languages.go.declarations import usual_name
from satori.languages.go.resolving import platforms
from satori.languages.go.resolving.modules import Modules, package_name
from satori.legacy.uses import END, IMPORT


class Packages(Modules):
    """A Package's name is its folder."""

    def import_module(self, written: str, where: Definition) -> Values:
        folder = self.folder_of(written, where.source)
        return (Foreign(usual_name(written)),) if folder is None else (Package(folder),)

    def package_member(self, package: Package, name: str, space: int) -> Values:
        if not name[:1].isupper():
            return ()
        return self._first(self._declaring(package.name, self.kept(self._name_of, package.name), name), name, space)

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        return self.once(self._in_package, name, source, space)

    def _in_package(self, name: str, source: ParsedFile, space: int) -> Values:
        files = self._declaring(source.folder, package_name(source), name)
        if found := self._first([file for file in files if is_test(source) or not is_test(file)], name, space):
            return found
        return self.kept(self._oddly_named_imports, source).get(name) or (Foreign(name),)

    def _oddly_named_imports(self, source: ParsedFile) -> dict[str, Values]:
        folders = (self.folder_of(path, source) for path in source.module.scope.extra[1])
        return {self.kept(self._name_of, folder): (Package(folder),) for folder in folders if folder is not None}

    def _first(self, files: list[ParsedFile], name: str, space: int) -> Values:
        return (self.bound(files[0].module, name, END - 1, space) or ()) if files else ()

    def _declaring(self, folder: str, package: str, name: str) -> list[ParsedFile]:
        return self.kept(self._declarations, folder).get((package, name), [])

    def _declarations(self, folder: str) -> dict[tuple[str, str], list[ParsedFile]]:
        """By package and name, the files that declare it."""
        found: dict[tuple[str, str], list[ParsedFile]] = {}
        for source in sorted(self.go_files(folder), key=self.rank):
            package = package_name(source)
            for name, bindings in source.module.scope.names.items():
                if not (isinstance(value := bindings[-1].value, list) and value[0] == IMPORT):
                    found.setdefault((package, name), []).append(source)
        return found

    def _name_of(self, folder: str) -> str:
        """That of the package which an import of the folder means. Generators may stand beside it."""
        files = sorted(self.go_files(folder), key=lambda source: (package_name(source) == "main", self.rank(source)))
        return package_name(files[0]) if files else ""

    def rank(self, source: ParsedFile) -> tuple[bool, bool]:
        """Of files that define one name, the lowest stands for all."""
        return is_test(source), not platforms.holds(self.constraint(source), platforms.USUAL)

    def constraint(self, source: ParsedFile) -> list[str]:
        return self.kept(platforms.constraint, source)

    def twins(self, symbol: Vertex) -> list[Vertex]:
        """It, and its definitions for other platforms."""
        source, qualified = symbol.source, symbol.facts.qualified
        if not self.constraint(source) or "ignore" in self.constraint(source):
            return [symbol]
        return [
            other
            for other in self.files.symbols_named(symbol.name)
            if other.source in self.go_files(source.folder)
            and package_name(other.source) == package_name(source)
            and "ignore" not in self.constraint(other.source)
            and other.facts.qualified == qualified
        ]

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        name = self.kept(self._name_of, package.name)
        return [file for file in self.go_files(package.name) if package_name(file) == name and not is_test(file)]

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        return name[:1].isupper()


def is_test(source: ParsedFile) -> bool:
    return source.path.endswith("_test.go")
