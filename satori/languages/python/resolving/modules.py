"""Finds the file that a Python import names, without knowing `sys.path`."""

import re
import sys
from collections.abc import Iterable

from satori.extract.uses import END, IMPORT, MEMBER, VALUE
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import Foreign, Mark, Module, Package, Value, Values, is_known

_ALL = re.compile(rb"^__all__[^=\n]*=\s*[(\[]([^])]*)[])][ \t\r]*$", re.MULTILINE)
_SOURCE_FOLDERS = ("src", "lib", "python")


class Modules(Resolver):
    def import_module(self, written: str, where: Definition) -> Values:
        name, folder = written.lstrip("."), where.source.folder
        if dots := len(written) - len(name):
            for _ in range(dots - 1):
                folder = folder.rpartition("/")[0]
            return self._at(_join(folder, name.replace(".", "/")))
        top, _, rest = name.partition(".")
        home = self.kept(self._home, top, folder)
        if home is None:
            return (Foreign(name.rpartition(".")[2]),)
        return self._at(_join(home, rest.replace(".", "/")))

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        found = self.in_scope(module, name, END - 1, space) or ()
        if not is_known(found) and _is_package(module.source):
            return self._at(_join(module.source.folder, name)) or found
        return found

    def package_member(self, package: Package, name: str, space: int) -> Values:
        return self._at(_join(package.name, name))

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        if not _is_package(source):
            return super().import_names(source)
        return source.folder.rpartition("/")[2] or self.files.root_name, "."

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """A package also hands on what it imports with `*`."""
        found: dict[str, Vertex] = {}
        waiting = [source]
        for each in waiting:
            for name, vertex in super().exports(each):
                found.setdefault(name, vertex)
            for written in reversed(each.module.scope.wildcards) if _is_package(each) else ():
                modules = self.evaluate(written, each.module, 0, VALUE)
                waiting += [m.of.source for m in modules if isinstance(m, Module) and m.of.source not in waiting]
        return found.items()

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        """Without an `__all__`, what a plain module only imports is not its own."""
        if listed := self.kept(_listed_names, source):
            return name in listed
        value = source.module.scope.names[name][-1].value
        while isinstance(value, list) and value[0] == MEMBER:
            value = value[1]
        imports = isinstance(value, list) and value[0] == IMPORT
        return not name.startswith("_") and (not imports or _is_package(source))

    def _at(self, path: str) -> Values:
        return self.kept(self._module_at, path)

    def _module_at(self, path: str) -> tuple[Value, ...]:
        for file in (_join(path, "__init__.py"), f"{path}.py", _join(path, "__init__.pyi"), f"{path}.pyi"):
            if source := self.files.at(file):
                return (Module(source.module),)
        if self.files.at(f"{path}.pyx"):
            return (Mark.UNKNOWN,)
        return (Package(path),) if not path or path in self._folders(path.rpartition("/")[2]) else ()

    def _folders(self, name: str) -> list[str]:
        return self.kept(self.files.folders_called, name)

    def _has_init(self, folder: str) -> bool:
        return self.files.at(_join(folder, "__init__.py")) is not None

    def _home(self, top: str, folder: str) -> str | None:
        """The path of the top-level module or package of this name, for a file in that folder."""
        roots = [root for root in _upwards(folder) if not self._has_init(root)]
        is_standard = top in sys.stdlib_module_names
        for root in roots[:1] if is_standard else roots:
            if any(isinstance(found, Module) for found in self._at(_join(root, top))):
                return _join(root, top)
        if is_standard:
            return None
        if top == self.files.root_name and self._has_init(""):
            return ""
        return self.kept(self._elsewhere, top) or next(
            (path for root in roots if self._is_namespace(path := _join(root, top))), None
        )

    def _elsewhere(self, top: str) -> str | None:
        """In a `src` layout, or another project of the repository. Test data and examples do not count."""
        files = [path[:-3] for path in self.files.paths_called(f"{top}.py")]
        found = [path for path in (*files, *self._folders(top)) if not self._has_init(path.rpartition("/")[0])]
        usable = []
        for path in found:
            in_sources = path.rpartition("/")[0].rpartition("/")[2] in _SOURCE_FOLDERS
            init = self.files.at(f"{path}/__init__.py")
            if (init and init.role == 0) or (in_sources and (init or path in files or self._is_namespace(path))):
                usable.append(path)
        return min(usable, key=lambda path: (path.count("/"), path), default=None)

    def _is_namespace(self, folder: str) -> bool:
        """It has Python files, or packages."""
        if folder not in self._folders(folder.rpartition("/")[2]):
            return False
        inits = self.kept(self.files.paths_called, "__init__.py")
        own = any(path.endswith(".py") for path in self.files.paths_in(folder))
        return own or any(path.startswith(f"{folder}/") for path in inits)


def _listed_names(source: ParsedFile) -> frozenset[str]:
    """Those in `__all__`, if it is written out once."""
    found = _ALL.findall(source.text) if "__all__" in source.module.scope.names else []
    is_plain = len(found) == 1 == source.text.count(b"__all__")
    return frozenset(re.findall(r"[\"'](\w+)[\"']", found[0].decode())) if is_plain else frozenset()


def _is_package(source: ParsedFile) -> bool:
    return source.path.rpartition("/")[2].startswith("__init__.")


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def _upwards(folder: str) -> Iterable[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
