"""Says which module a Swift file is in, and what it sees of the others."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from satori.extract.expressions import Import
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.file_index import Governed
from satori.graph.files import ParsedFile, Vertex
from satori.graph.resolving.project import ProjectModel, join
from satori.graph.resolving.values import EXTERNAL, Package, Values
from satori.languages.swift import library, manifests
from satori.languages.swift.manifests import Target
from satori.languages.swift.terms import PRIVATE, PUBLIC, REEXPORT, TESTABLE

_MANIFEST = re.compile(r"Package(?:@swift-[\d.]+)?\.swift")
_HOLDS_MODULES = frozenset(("Sources", "Tests", "Plugins"))


class Module(NamedTuple):
    name: str
    home: str  # The folder of its manifest.
    is_declared: bool = True  # Else its name is only that of a folder, and it may be part of any other such module.
    dependencies: tuple[tuple[str, str], ...] = ()


class Sight(IntEnum):
    """How a file sees a declaration. The nearer hides the farther."""

    OWN_MODULE = 0
    IMPORTED = 1
    INDIRECT = 2  # Its module is imported by another. Only members are seen so.
    NONE = 3


class SwiftProject(ProjectModel):
    def module_of(self, source: ParsedFile) -> Module:
        return self.kept(self._module_of, source.path)

    def _module_of(self, path: str) -> Module:
        folder, _, name = path.rpartition("/")
        if _MANIFEST.fullmatch(name):
            return Module(path, folder)
        for home in self.folders_above(folder):
            for targets in self.kept(self._manifests, home):
                if target := manifests.target_of(path, targets):
                    return Module(target.name, home, True, target.dependencies)
        root = self.files.top_of(path)[:-1]
        module = _by_convention(self.local(folder), root.rpartition("/")[2] or self.files.root_name)
        return module._replace(home=join(root, module.home))

    def targets_in(self, folder: str) -> list[Target]:
        """Return the modules that the manifests in a folder declare."""
        return [target for targets in self.kept(self._manifests, folder) for target in targets]

    def _manifests(self, folder: str) -> tuple[list[Target], list[Target]]:
        """Return the targets of a folder's package, and then its pods."""
        package: list[Target] = []
        pods = []
        for path in self.files.paths_in(folder):
            name = path.rpartition("/")[2]
            if _MANIFEST.fullmatch(name) and (source := self.files.at(path)):
                parser = partial(manifests.package_targets, home=folder)
                package += self.parse(source, parser, Governed("swift", folder)) or ()
            elif name.endswith(".podspec") and (source := self.files.at(path)):
                pods.append(manifests.pod_target(source.text, name.removesuffix(".podspec"), folder))
        return package, pods

    def sight(self, viewer: ParsedFile, holder: ParsedFile, marks: int) -> Sight:
        """Say how one file sees a declaration in another, given the marks of its binding."""
        if viewer is holder:
            return Sight.OWN_MODULE
        if marks & PRIVATE:
            return Sight.NONE
        return self.kept(self._sight, self.kept(self._view, viewer), self.kept(self._place, holder), marks & PUBLIC)

    def _place(self, source: ParsedFile) -> tuple[Module, bool]:
        return self.module_of(source), Vertex(source).is_test

    def _view(self, source: ParsedFile) -> "_View":
        written = [each.module for each in source.module.scope.wildcards if isinstance(each, Import)]
        testable = {name.removeprefix(TESTABLE) for name in written if name.startswith(TESTABLE)}
        imported = self._with_reexports(name.removeprefix(TESTABLE) for name in written)
        own = self.module_of(source)
        imported |= self._with_reexports(self.kept(self._reexports).get(own.name, ()))
        return _View(own, Vertex(source).is_test, frozenset(imported), frozenset(testable))

    def _sight(self, view: "_View", place: tuple[Module, bool], is_public: int) -> Sight:
        own = view.module
        other, is_test = place
        if own == other:
            return Sight.OWN_MODULE
        if not other.is_declared:
            if other.name not in view.imported and not self._share_repository(own, other):
                return Sight.NONE
            if is_test and not view.is_test:
                return Sight.NONE
            if other.name in view.imported:
                return Sight.IMPORTED
            # An app's module may have any name, and its tests may be in a package.
            return Sight.IMPORTED if not own.is_declared or view.testable - self._declared_names() else Sight.NONE
        if not is_public and other.name not in view.testable:
            return Sight.NONE
        if other.name in view.imported:
            return Sight.IMPORTED if self._may_import(own, other) else Sight.NONE
        return Sight.INDIRECT if other.name in self.kept(self._reached, own, view.imported) else Sight.NONE

    def _may_import(self, own: Module, other: Module) -> bool:
        """Tell whether an import of a name means this module, and not another package's module of that name."""
        if own.home == other.home or not own.is_declared:
            return True
        if any(target.name == other.name for target in self.kept(self._manifests, own.home)[0]):
            return False
        if not self._share_repository(own, other):  # Its folder need not have the name of its package.
            return True
        package = dict(own.dependencies).get(other.name, "").lower()
        return not package or not self.local(other.home) or package == other.home.rpartition("/")[2].lower()

    def _share_repository(self, own: Module, other: Module) -> bool:
        return self.files.top_of(f"{own.home}/") == self.files.top_of(f"{other.home}/")

    def _reached(self, own: Module, imported: frozenset[str]) -> set[str]:
        """Return the modules that a module depends on, at any distance."""
        dependencies = self.kept(self._dependencies)
        return _closure((*imported, *(name for name, _ in own.dependencies)), dependencies)

    def _dependencies(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for manifest in self.files_called("Package.swift"):
            for target in self.kept(self._manifests, manifest.folder)[0]:
                found.setdefault(target.name, []).extend(name for name, _ in target.dependencies)
        return found

    def _declared_names(self) -> set[str]:
        return set(self.kept(self._dependencies))

    def _reexports(self) -> dict[str, list[str]]:
        """Return what each module imports with `@_exported`."""
        found: dict[str, list[str]] = {}
        for site in self.files.sites_named(REEXPORT, Use.IMPORT):
            if isinstance(site.expression, Import):
                found.setdefault(self.module_of(site.source).name, []).append(site.expression.module)
        return found

    def _with_reexports(self, modules: Iterable[str]) -> set[str]:
        return _closure(modules, self.kept(self._reexports))

    def is_module_in_sight(self, name: str, viewer: ParsedFile) -> bool:
        """Tell whether a name is that of a file's own module, or of one in the repository that it imports."""
        view = self.kept(self._view, viewer)
        if name in view.imported:
            return name not in library.MODULES and name in self.kept(self._modules)
        return name == view.module.name and view.module.is_declared

    # Imports

    def find_module(self, written: str, importer: ParsedFile) -> Values:
        return (Package(written),) if self.files_in(written, importer) else EXTERNAL

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        name = self.module_of(source).name
        return name, *(each for each in self.kept(self._reexports) if name in self._with_reexports([each]))

    def files_in(self, module: str, importer: ParsedFile) -> list[ParsedFile]:
        """Return the files of the module that an import names."""
        own = self.module_of(importer)
        named = self.kept(self._modules).get(module, {})
        return [
            file for other, files in named.items() if other != own and self._may_import(own, other) for file in files
        ]

    def imported_files(self, module: str, importer: ParsedFile) -> list[ParsedFile]:
        """Return the files of a module whose names the importer uses, or all of them if it uses none."""
        files = [file for name in sorted(self._with_reexports([module])) for file in self.files_in(name, importer)]
        used = [file for file in files if not importer.names.isdisjoint(self.kept(_outer_names, file))]
        return used or self.files_in(module, importer)

    def _modules(self) -> dict[str, dict[Module, list[ParsedFile]]]:
        found: dict[str, dict[Module, list[ParsedFile]]] = {}
        for source in filter(None, map(self.files.at, self.files.paths_with_suffix(".swift"))):
            module = self.module_of(source)
            found.setdefault(module.name, {}).setdefault(module, []).append(source)
        return found


class _View(NamedTuple):
    """All that decides what a file sees. Many files have the same."""

    module: Module
    is_test: bool
    imported: frozenset[str]
    testable: frozenset[str]


def _by_convention(folder: str, root_name: str) -> Module:
    """Name a module after its folder in `Sources` or `Tests`, or else after its folder at the root, as Xcode does."""
    parts = folder.split("/")
    depth = next((at + 1 for at, part in enumerate(parts[:-1]) if part in _HOLDS_MODULES), 0)
    return Module(manifests.module_name(parts[depth] or root_name), "/".join(parts[:depth]), is_declared=False)


def _closure(names: Iterable[str], leads_to: dict[str, list[str]]) -> set[str]:
    waiting = list(names)
    found = set()
    for name in waiting:
        if name not in found:
            found.add(name)
            waiting += leads_to.get(name, ())
    return found


def _outer_names(source: ParsedFile) -> set[str]:
    """Return the names that a file declares at its top level, or adds to another file's types."""
    return {source.name_of(symbol) for symbol in _outer_symbols(source)} - {"init"}


def _outer_symbols(source: ParsedFile) -> Iterator[int]:
    return (symbol for symbol in range(source.symbol_count) if source.parent_of(symbol) == NO_SYMBOL)
