"""Finds the file that a Python import names from project files and the repository's layout, without `sys.path`."""

import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from satori.graph.file_index import FileIndex, Governed
from satori.graph.files import ParsedFile
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.project import ProjectModel, is_within, join, upwards
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Module, Package, Values
from satori.languages.python.layouts import PARSERS, Layout, Root

SOURCE_FOLDERS = ("src", "lib", "python")
_NOT_INSTALLED = frozenset(("test", "tests", "testdata", "fixtures", "example", "examples", "samples", "docs"))
_SEEN_FROM = "\0"


class PythonProject(ProjectModel):
    """The path of a module has no suffix. A `Package` is a folder without `__init__.py`, and is named by its path.

    One in a declared root may have portions in several. It is named by its dotted name and the importer's folder.
    """

    def __init__(self, files: FileIndex, memo: Memo) -> None:
        super().__init__(files.at_home(), memo)
        self._taken = files.taken_in(self.root)
        # The namespace packages of which other repositories have a part.
        self._shared = {above for name in self._taken for above in upwards(name, ".") if above != name}

    def find_module(self, written: str, importer: ParsedFile) -> Values:
        name = written.lstrip(".")
        folder = importer.folder
        if dots := len(written) - len(name):
            for _ in range(dots - 1):
                folder = dirname(folder)
            return self.submodule(folder, name.replace(".", "/"))
        return self.kept(self._absolute, name, folder)

    def top_of(self, package: Package) -> str:
        """Return the repository whose project must look up the members of a namespace package."""
        return self.files.top_of(f"{package.name.rpartition(_SEEN_FROM)[2]}/")

    def member_of(self, package: Package, name: str) -> Values:
        """Return a module or a package in a namespace package."""
        dotted, is_declared, folder = package.name.partition(_SEEN_FROM)
        return self.kept(self._absolute, f"{dotted}.{name}", folder) if is_declared else self.submodule(dotted, name)

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        if not is_package(source):
            return super().import_names(source)
        renamed = (root.package for root in self.kept(self._all_roots) if root.package and root.folder == source.folder)
        return basename(source.folder) or self.files.root_name, ".", *(name.rpartition(".")[2] for name in renamed)

    def submodule(self, folder: str, name: str) -> Values:
        """Return the module or package at a path below a folder, and nothing if there is none."""
        return self.kept(self._module_at, _join(folder, name))

    def ordinary_homes(self) -> list[str]:
        """Return the folders with project files, without test data and examples."""
        return [home for home, is_ordinary in self.kept(self._homes).items() if is_ordinary]

    def layouts(self, home: str) -> list[Layout]:
        return self.kept(self._layouts, home)

    def roots(self, home: str) -> list[Root]:
        return self.kept(self._roots, home)

    def _module_at(self, path: str) -> Values:
        for file in (_join(path, "__init__.py"), f"{path}.py", _join(path, "__init__.pyi"), f"{path}.pyi"):
            if source := self.files.at(file):
                return (Module(source.module),)
        if self.files.at(f"{path}.pyx"):
            return NOT_KNOWN
        return (Package(path),) if path == self.root or self._is_folder(path) else ()

    def _absolute(self, name: str, folder: str) -> Values:
        """Find a module by its whole name, in the repository or else in one that it depends on."""
        found = self._at_home(name, folder)
        if name in self._shared:
            return (Package(name + _SEEN_FROM + folder),)
        if not self.files.tops or any(isinstance(each, Module) for each in found):
            return found
        offer = next(filter(None, map(self._taken.get, upwards(name, "."))), None)
        if offer is None:
            return self._in_host(name) or found
        return self.submodule(offer.path, name[len(offer.name) + 1 :].replace(".", "/"))

    def _in_host(self, name: str) -> Values:
        """Look in the folders above a clone, whose modules can be reached only if it lies within a project."""
        if self.root and name.partition(".")[0] not in sys.stdlib_module_names:
            for folder in upwards(dirname(self.root)):
                found = () if self._has_init(folder) else self.submodule(folder, name.replace(".", "/"))
                if any(isinstance(each, Module) for each in found):
                    return found
        return ()

    def _at_home(self, name: str, folder: str) -> Values:
        """Look in the repository. Of the importer's folders and the roots declared there, the nearest wins."""
        top, _, rest = name.partition(".")
        beside = self.kept(self._beside, top, folder)
        declared: Values = ()
        if top not in sys.stdlib_module_names:
            declared = self._in_roots(name, folder, self.kept(self._roots_for, folder, beside))
        if declared and isinstance(declared[0], Module):
            return declared
        home = self._guessed_home(top, folder) if beside is None else _join(beside, top)
        found = () if home is None else self.submodule(home, rest.replace(".", "/"))
        if declared and not any(isinstance(each, Module) for each in found):
            return declared
        return (Foreign(name.rpartition(".")[2]),) if home is None else found

    def _in_roots(self, name: str, folder: str, roots: list[Root]) -> Values:
        """Return the first module of a name. Only if there is none, folders of that name make a namespace package."""
        is_namespace = False
        for root in roots:
            path = root.path_of(name)
            found = () if path is None else self.submodule(path, "")
            if found and isinstance(found[0], Module):
                return found
            is_namespace |= bool(found) or root.package.startswith(f"{name}.")
        return (Package(name + _SEEN_FROM + folder),) if is_namespace else ()

    def _roots_for(self, folder: str, beside: str | None) -> list[Root]:
        """List the roots of the projects around a folder, of those that they depend on, and of all others.

        If a folder above has the module `beside` the importer, only those that are declared as near can come first.
        """
        homes = [home for home in self.folders_above(folder) if home in self.kept(self._homes)]
        if beside is not None:
            return [root for home in homes if is_within(home, beside) for root in self.roots(home)]
        return self.kept(self._roots_in_reach, tuple(homes))

    def _roots_in_reach(self, homes: tuple[str, ...]) -> list[Root]:
        everyone = self.kept(self._homes)
        reached = list(homes)
        for home in reached:
            for layout in self.layouts(home):
                linked = [join(home, path) for path in layout.paths]
                linked += [each for each in everyone if _is_member(each, home, layout)] if layout.members else []
                reached += [each for each in dict.fromkeys(linked) if each in everyone and each not in reached]
        reached += [home for home, is_ordinary in everyone.items() if is_ordinary and home not in reached]
        return [root for home in reached for root in self.roots(home) if root.is_installed or home in homes]

    def _homes(self) -> dict[str, bool]:
        """Return the folders with project files, the shallowest first. Test data and examples are not ordinary."""
        paths = {dirname(path) for name in PARSERS for path in self.files.paths_called(name)}
        ordered = sorted(paths, key=lambda path: (self.local(path).count("/"), path))
        return {path: _NOT_INSTALLED.isdisjoint(self.local(path).split("/")) for path in ordered}

    def _layouts(self, home: str) -> list[Layout]:
        governed = Governed("python", f"{home}/" if home else "")
        sources = ((self.files.at(join(home, name)), parser) for name, parser in PARSERS.items())
        return [found for source, parser in sources if source and (found := self.parse(source, parser, governed))]

    def _roots(self, home: str) -> list[Root]:
        roots = (root for layout in self.layouts(home) for root in layout.roots)
        return [root._replace(folder=join(home, root.folder)) for root in roots]

    def _all_roots(self) -> list[Root]:
        return [root for home in self.kept(self._homes) for root in self.roots(home)]

    def _beside(self, top: str, folder: str) -> str | None:
        """Return the nearest folder that is no package and has a module of this name, from the importer's upwards."""
        roots = self.kept(self._plain_folders, folder)
        for root in roots[:1] if top in sys.stdlib_module_names else roots:
            if any(isinstance(found, Module) for found in self.submodule(root, top)):
                return root
        return None

    def _plain_folders(self, folder: str) -> list[str]:
        return [root for root in self.folders_above(folder) if not self._has_init(root)]

    def _guessed_home(self, top: str, folder: str) -> str | None:
        """Return the path of a top-level module or package that no project file speaks of."""
        if top in sys.stdlib_module_names:
            return None
        if top == self.files.root_name and self._has_init(self.root):
            return self.root
        namespaces = filter(self._is_namespace, (_join(root, top) for root in self.kept(self._plain_folders, folder)))
        return self.kept(self._elsewhere, top) or next(namespaces, None)

    def _elsewhere(self, top: str) -> str | None:
        """Look in `src` layouts and in the repository's other projects. Test data and examples do not count."""
        modules = [path.removesuffix(".py") for path in self.files.paths_called(f"{top}.py")]
        usable = []
        for path in (*modules, *self.kept(self.files.folders_called, top)):
            if self._has_init(dirname(path)):
                continue
            in_sources = basename(dirname(self.local(path))) in SOURCE_FOLDERS
            init = self.files.at(f"{path}/__init__.py")
            if (init and init.role == 0) or (in_sources and (init or path in modules or self._is_namespace(path))):
                usable.append(path)
        return min(usable, key=lambda path: (path.count("/"), path), default=None)

    def _is_namespace(self, folder: str) -> bool:
        """Tell whether a folder has Python files, or packages."""
        if not self._is_folder(folder):
            return False
        if any(path.endswith(".py") for path in self.files.paths_in(folder)):
            return True
        return any(path.startswith(f"{folder}/") for path in self.kept(self.files.paths_called, "__init__.py"))

    def _is_folder(self, path: str) -> bool:
        if not path.startswith(self.files.top):  # It is in a package of another repository.
            return self.files.has_folder(path)
        return path in self.kept(self.files.folders_called, basename(path))

    def _has_init(self, folder: str) -> bool:
        return self.files.at(_join(folder, "__init__.py")) is not None


def is_package(source: ParsedFile) -> bool:
    return basename(source.path).startswith("__init__.")


def _is_member(folder: str, home: str, workspace: Layout) -> bool:
    """Tell whether a project belongs to a workspace. A `*` stands for one folder, and `**` for any number."""

    def is_matched(patterns: tuple[str, ...]) -> bool:
        paths = (join(home, pattern) for pattern in patterns)
        return any(fnmatchcase(folder, p) and ("**" in p or p.count("/") == folder.count("/")) for p in paths)

    return is_matched(workspace.members) and not is_matched(workspace.excluded)


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name
