"""Finds the file that a Python import names from the repository's layout, without knowing `sys.path`."""

import sys
from collections.abc import Iterable
from posixpath import basename, dirname

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel, upwards
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Module, Package, Values

_SOURCE_FOLDERS = ("src", "lib", "python")


class PythonProject(ProjectModel):
    """The path of a module has no suffix. A `Package` is a folder without `__init__.py`, and is named by its path."""

    def find_module(self, written: str, importer: ParsedFile) -> Values:
        name = written.lstrip(".")
        folder = importer.folder
        if dots := len(written) - len(name):
            for _ in range(dots - 1):
                folder = dirname(folder)
            return self.submodule(folder, name.replace(".", "/"))
        top, _, rest = name.partition(".")
        home = self.kept(self._home, top, folder)
        if home is None:
            return (Foreign(name.rpartition(".")[2]),)
        return self.submodule(home, rest.replace(".", "/"))

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        if not is_package(source):
            return super().import_names(source)
        return basename(source.folder) or self.files.root_name, "."

    def submodule(self, folder: str, name: str) -> Values:
        """Return the module or package at a path below a folder, and nothing if there is none."""
        return self.kept(self._module_at, _join(folder, name))

    def _module_at(self, path: str) -> Values:
        for file in (_join(path, "__init__.py"), f"{path}.py", _join(path, "__init__.pyi"), f"{path}.pyi"):
            if source := self.files.at(file):
                return (Module(source.module),)
        if self.files.at(f"{path}.pyx"):
            return NOT_KNOWN
        return (Package(path),) if not path or self._is_folder(path) else ()

    def _home(self, top: str, folder: str) -> str | None:
        """Return the path of the top-level module or package of this name, for a file in that folder."""
        roots = [root for root in upwards(folder) if not self._has_init(root)]
        is_standard = top in sys.stdlib_module_names
        for root in roots[:1] if is_standard else roots:
            if any(isinstance(found, Module) for found in self.submodule(root, top)):
                return _join(root, top)
        if is_standard:
            return None
        if top == self.files.root_name and self._has_init(""):
            return ""
        namespaces = filter(self._is_namespace, (_join(root, top) for root in roots))
        return self.kept(self._elsewhere, top) or next(namespaces, None)

    def _elsewhere(self, top: str) -> str | None:
        """Look in `src` layouts and in the repository's other projects. Test data and examples do not count."""
        modules = [path.removesuffix(".py") for path in self.files.paths_called(f"{top}.py")]
        usable = []
        for path in (*modules, *self.kept(self.files.folders_called, top)):
            if self._has_init(dirname(path)):
                continue
            in_sources = basename(dirname(path)) in _SOURCE_FOLDERS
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
        return path in self.kept(self.files.folders_called, basename(path))

    def _has_init(self, folder: str) -> bool:
        return self.files.at(_join(folder, "__init__.py")) is not None


def is_package(source: ParsedFile) -> bool:
    return basename(source.path).startswith("__init__.")


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name
