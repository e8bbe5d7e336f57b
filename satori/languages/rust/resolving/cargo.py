# mypy: ignore-errors
"""Which crate a name means, by the repository's Cargo.toml files. Any of them may be broken."""

import posixpath
import tomllib
from typing import Any, NamedTuple

from satori.graph.file_index import FileIndex, Governed
from satori.graph.files import ParsedFile

STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")

Table = dict[str, Any]


class Manifest(NamedTuple):
    folder: str
    package: str
    library: str  # Its name in source.
    library_path: str
    dependencies: Table
    shared: Table  # A workspace's dependencies.
    edition_2015: bool


class Cargo:
    def __init__(self, sources: FileIndex) -> None:
        self._sources = sources
        files = filter(None, map(sources.at, sources.paths_called("Cargo.toml")))
        self._manifests = {file.folder: _read(file, sources) for file in files}

    def around(self, folder: str) -> list[Manifest]:
        """Nearest first."""
        folders = [folder]
        while folders[-1]:
            folders.append(folders[-1].rpartition("/")[0])
        return [self._manifests[each] for each in folders if each in self._manifests]

    def crates(self, folder: str) -> dict[str, ParsedFile | None]:
        """The root of each library that code there can name; None for one from outside the repository."""
        if not (around := self.around(folder)):
            return dict.fromkeys(STANDARD_CRATES) | dict(map(self._library, self._manifests.values()))
        found: dict[str, ParsedFile | None] = dict.fromkeys(STANDARD_CRATES)
        for key in around[0].dependencies:
            holder = around[0]
            if _table(holder.dependencies, key).get("workspace"):
                holder = next((outer for outer in around if key in outer.shared), holder)
            entry = _table(holder.shared, key) | _table(around[0].dependencies, key)
            manifest = self._depended_on(_text(entry, "package") or key, _text(entry, "path"), holder.folder)
            name, root = self._library(manifest) if manifest else ("", None)
            found[name if name and "package" not in entry else key.replace("-", "_")] = root
        return found | dict([self._library(around[0])])

    def names_of(self, library: ParsedFile) -> list[str]:
        """Each name that some package has for it."""
        return sorted(
            {name for folder in self._manifests for name, root in self.crates(folder).items() if root is library}
        )

    def _depended_on(self, package: str, path: str, folder: str) -> Manifest | None:
        """One without a path may still be here, patched in or vendored."""
        if path:
            return self._manifests.get(joined(folder, path))
        return next((manifest for manifest in self._manifests.values() if manifest.package == package), None)

    def _library(self, manifest: Manifest) -> tuple[str, ParsedFile | None]:
        return manifest.library, self._sources.at(manifest.library_path)


def joined(*parts: str) -> str:
    """The root is the empty string."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _read(file: ParsedFile, sources: FileIndex) -> Manifest:
    try:
        toml = tomllib.loads(bytes(file.text).decode(errors="replace"))
    except (ValueError, RecursionError):
        toml = {}
        sources.broken_project_files[file.path] = Governed("rust", file.path.removesuffix("Cargo.toml"))
    package, library, targets = _table(toml, "package"), _table(toml, "lib"), _table(toml, "target")
    holders = [toml, *(_table(targets, target) for target in targets)]
    tables = [_table(holder, name) for holder in holders for name in _DEPENDENCY_TABLES]
    return Manifest(
        file.folder,
        _text(package, "name"),
        (_text(library, "name") or _text(package, "name")).replace("-", "_"),
        joined(file.folder, _text(library, "path") or "src/lib.rs"),
        {key: entry for table in tables for key, entry in table.items()},
        _table(_table(toml, "workspace"), "dependencies"),
        bool(package) and package.get("edition", "2015") == "2015",
    )


def _table(table: Table, key: str) -> Table:
    return found if isinstance(found := table.get(key), dict) else {}


def _text(table: Table, key: str) -> str:
    return found if isinstance(found := table.get(key), str) else ""
