"""Finds the folder that a Go import path names, and the files that make up a package."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from satori.extract.expressions import Import
from satori.graph.files import ParsedFile, Vertex
from satori.graph.resolving.project import ProjectModel, is_within, join
from satori.graph.resolving.values import Foreign, Package, Values
from satori.languages.go import platforms
from satori.languages.go.modules import Module, modules_of
from satori.languages.go.platforms import Constraint
from satori.languages.go.terms import FileFacts, usual_name

_STANDARD_LIBRARY = "std"  # Its packages are imported without the module's path.
_UNPARSED = FileFacts()


class _Match(NamedTuple):
    """A folder that an import path names according to one module."""

    folder: str
    module: Module
    prefix_length: int  # How much of the import path is the module's.


class GoProject(ProjectModel):
    """Knows Go's modules, packages and build constraints. The name of a `Package` is its folder."""

    # Imports

    def find_module(self, written: str, importer: ParsedFile) -> Values:
        folder = self._folder_of(written, importer)
        return (Foreign(usual_name(written)),) if folder is None else (Package(folder),)

    def files_of(self, package: Package) -> Iterable[ParsedFile]:
        name = self.imported_package(package.name)
        return [file for file in self.go_files(package.name) if package_name(file) == name and not is_test(file)]

    def import_names(self, source: ParsedFile) -> Iterator[str]:
        yield usual_name(source.folder or self.files.root_name)
        yield package_name(source)
        for module in self.kept(self._modules):
            if is_within(source.folder, module.folder):
                yield usual_name(join(module.path, _below(source.folder, module.folder)))

    def unnamed_imports(self, source: ParsedFile) -> dict[str, Package]:
        """Return what a file imports without naming it, by the name that each package gives itself."""
        folders = (self._folder_of(path, source) for path in _facts(source).unnamed_imports)
        return {self.imported_package(folder): Package(folder) for folder in folders if folder is not None}

    def _folder_of(self, path: str, importer: ParsedFile) -> str | None:
        """Return the folder that an import path names, or None if it is outside the repository."""
        if path.startswith("."):
            return join(importer.folder, path)
        if matches := self.kept(self._matches, path):
            return (matches[0] if len(matches) == 1 else max(matches, key=partial(self._rank, importer.folder))).folder
        above = list(self.folders_above(importer.folder))
        for folder in above:
            for holder in ("vendor", "src"):
                vendored = join(folder, f"{holder}/{path}")
                if self.go_files(vendored):
                    return vendored
        has_host = "." in path.partition("/")[0]
        if has_host and self.go_files(path):  # An installed module's files are named by their import paths.
            return path
        if not has_host or any(self.files.at(join(folder, "go.mod")) for folder in above):
            return None
        return self._without_module(path, importer)

    def _rank(self, folder: str, match: _Match) -> tuple[bool, bool, bool, int, bool]:
        """Prefer what the `go.work` and the `go.mod` nearest to a folder say, as the go command reads no others."""
        module = match.module
        file = "go.work" if module.is_in_workspace else "go.mod"
        nearest = next((above for above in self.folders_above(folder) if self.files.at(join(above, file))), None)
        is_in_force = module.declared_in == nearest
        is_own = self.files.top_of(f"{module.declared_in}/") == self.files.top_of(f"{folder}/")
        return is_in_force, is_own, is_within(folder, module.declared_in), match.prefix_length, module.is_in_workspace

    def _modules(self) -> list[Module]:
        return modules_of(self.files_called("go.mod"), self.files_called("go.work"))

    def _matches(self, path: str) -> list[_Match]:
        found = []
        for module in self.kept(self._modules):
            prefix = "" if module.path == _STANDARD_LIBRARY else module.path
            if is_within(path, prefix):
                folder = join(module.folder, _below(path, prefix))
                if self.go_files(folder):
                    found.append(_Match(folder, module, len(prefix)))
        return found

    def _without_module(self, path: str, importer: ParsedFile) -> str | None:
        """Guess a folder. The root's own import path is not known, so it takes evidence that a path begins with it."""
        words = path.split("/")
        root_names = {usual_name(self.files.root_name), *map(package_name, self.go_files(self.root)[:1])}
        others = [other for other in _facts(importer).unnamed_imports if other != path]
        for cut in range(1, len(words) + 1):
            prefix = "/".join(words[:cut])
            rest = "/".join(words[cut:])
            folder = join(self.root, rest)
            if not self.go_files(folder):
                continue
            siblings = (join(self.root, other[len(prefix) + 1 :]) for other in others if other.startswith(f"{prefix}/"))
            if usual_name(prefix) in root_names or "/" in rest or (rest and any(map(self.go_files, siblings))):
                return folder
        return None

    # Packages

    def go_files(self, folder: str) -> list[ParsedFile]:
        return self.kept(self._go_files, folder)

    def _go_files(self, folder: str) -> list[ParsedFile]:
        found = (self.files.at(path) for path in self.files.paths_in(folder) if path.endswith(".go"))
        return [source for source in found if source and package_name(source)]

    def ranked_files(self, folder: str) -> list[ParsedFile]:
        """Return a folder's files so that, of those which define one name, the first stands for all."""
        return self.kept(self._ranked_files, folder)

    def _ranked_files(self, folder: str) -> list[ParsedFile]:
        def rank(source: ParsedFile) -> tuple[bool, bool]:
            return is_test(source), not platforms.holds(self.constraint(source), platforms.USUAL)

        return sorted(self.go_files(folder), key=rank)

    def imported_package(self, folder: str) -> str:
        """Return the name of the package that importing a folder means. Generators in `main` may stand beside it."""
        return self.kept(self._imported_package, folder)

    def _imported_package(self, folder: str) -> str:
        names = map(package_name, self.ranked_files(folder))
        return min(names, key=lambda name: name == "main", default="")

    def files_declaring(self, folder: str, package: str, name: str) -> list[ParsedFile]:
        """Return the files of a package that declare a name at their top level, ranked."""
        return self.kept(self._declarations, folder).get((package, name), [])

    def _declarations(self, folder: str) -> dict[tuple[str, str], list[ParsedFile]]:
        found: dict[tuple[str, str], list[ParsedFile]] = {}
        for source in self.ranked_files(folder):
            package = package_name(source)
            for name, bindings in source.module.scope.names.items():
                if type(bindings[-1].value) is not Import:
                    found.setdefault((package, name), []).append(source)
        return found

    # Platforms

    def constraint(self, source: ParsedFile) -> Constraint:
        return self.kept(_constraint, source)

    def variants(self, symbol: Vertex) -> list[Vertex]:
        """Return a symbol and its definitions for other platforms."""
        constraint = self.constraint(symbol.source)
        return [symbol] if not constraint or "ignore" in constraint else self.kept(self._variants, symbol)

    def _variants(self, symbol: Vertex) -> list[Vertex]:
        source = symbol.source
        qualified = symbol.qualified
        return [
            other
            for other in self.files.symbols_named(symbol.name)
            if other.source in self.go_files(source.folder)
            and package_name(other.source) == package_name(source)
            and "ignore" not in self.constraint(other.source)
            and other.qualified == qualified
        ]

    def is_built_with(self, source: ParsedFile, other: ParsedFile) -> bool:
        """Tell whether a file is built on the most usual platform on which the other is."""
        return platforms.holds(self.constraint(source), platforms.tags_for(self.constraint(other)))


def package_name(source: ParsedFile) -> str:
    return _facts(source).package


def is_test(source: ParsedFile) -> bool:
    return source.path.endswith("_test.go")


def _facts(source: ParsedFile) -> FileFacts:
    return source.module.scope.extra or _UNPARSED


def _constraint(source: ParsedFile) -> Constraint:
    return platforms.constraint(_facts(source).constraint, source.path)


def _below(path: str, outer: str) -> str:
    """Return the rest of a path that is within another."""
    return path[len(outer) :].lstrip("/")
