# mypy: ignore-errors
"""Finds the folder that a Go import path names."""

import posixpath
import re
from collections.abc import Iterator

from satori.graph.files import ParsedFile
from satori.languages.go.declarations import usual_name
from satori.legacy.resolver import Resolver

_MODULE = re.compile(r'^[ \t]*+module[ \t]++"?([^\s"]++)', re.MULTILINE)
_LOCAL_REPLACEMENT = re.compile(
    r'^[ \t]*+(?:replace[ \t]++)?"?([^\s"]++)"?(?:[ \t]++v\S++)?[ \t]++=>[ \t]++"?(\.[^\s"]*+)', re.MULTILINE
)
_STANDARD_LIBRARY = "std"  # Its packages are imported without the module's path.


class Modules(Resolver):
    def folder_of(self, path: str, importer: ParsedFile) -> str | None:
        """None if it is outside the repository."""
        if path.startswith("."):
            return _join(importer.folder, path)
        options = self.kept(self._in_modules, path)
        if nearest := max(
            options, key=lambda option: (_is_within(importer.folder, option[0]), option[1]), default=None
        ):
            return nearest[2]
        above = list(_upwards(importer.folder))
        vendored = (_join(folder, f"{holder}/{path}") for folder in above for holder in ("vendor", "src"))
        if found := next(filter(self.go_files, vendored), None):
            return found
        if "." not in path.partition("/")[0] or any(self.files.at(_join(folder, "go.mod")) for folder in above):
            return None
        return self._without_module(path, importer)

    def import_names(self, source: ParsedFile) -> Iterator[str]:
        yield usual_name(source.folder or self.files.root_name)
        yield package_name(source)
        for path, folder, _ in self.kept(self._modules):
            if _is_within(source.folder, folder):
                yield usual_name(_join(path, source.folder[len(folder) :].lstrip("/")))

    def go_files(self, folder: str) -> list[ParsedFile]:
        return self.kept(self._go_files, folder)

    def _go_files(self, folder: str) -> list[ParsedFile]:
        found = (self.files.at(path) for path in self.files.paths_in(folder) if path.endswith(".go"))
        return [source for source in found if source and package_name(source)]

    def _modules(self) -> list[tuple[str, str, str]]:
        """Each module's path, its folder, and the folder of the file that says so."""
        found = []
        for path in (*self.files.paths_called("go.mod"), *self.files.paths_called("go.work")):
            if source := self.files.at(path):
                text, home = source.text.decode(errors="replace"), source.folder
                found += [(name, home, home) for name in _MODULE.findall(text)]
                found += [(name, _join(home, local), home) for name, local in _LOCAL_REPLACEMENT.findall(text)]
        return found

    def _in_modules(self, path: str) -> list[tuple[str, int, str]]:
        """For each module that has the package: where that is said, the length of its path, and the folder."""
        found = []
        for module, folder, home in self.kept(self._modules):
            prefix = "" if module == _STANDARD_LIBRARY else module
            if _is_within(path, prefix) and self.go_files(own := _join(folder, path[len(prefix) :].lstrip("/"))):
                found.append((home, len(prefix), own))
        return found

    def _without_module(self, path: str, importer: ParsedFile) -> str | None:
        """The root's own import path is not known, so it takes some evidence that a path begins with it."""
        words = path.split("/")
        root_names = {usual_name(self.files.root_name), *map(package_name, self.go_files("")[:1])}
        for cut in range(1, len(words) + 1):
            prefix, folder = "/".join(words[:cut]), "/".join(words[cut:])
            if not self.go_files(folder):
                continue
            others = (other for other in importer.module.scope.extra[1] if other != path)
            siblings = (other[len(prefix) + 1 :] for other in others if other.startswith(f"{prefix}/"))
            if usual_name(prefix) in root_names or "/" in folder or (folder and any(map(self.go_files, siblings))):
                return folder
        return None


def package_name(source: ParsedFile) -> str:
    extra = source.module.scope.extra
    return str(extra[0]) if extra else ""


def _join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _is_within(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith(f"{outer}/")


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
