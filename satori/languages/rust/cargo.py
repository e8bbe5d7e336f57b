"""Finds which crate a name means, from the repository's Cargo.toml files. Any value in them may have the wrong type."""

import tomllib
from typing import Any, NamedTuple

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards

_STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")

Table = dict[str, Any]
Crates = dict[str, ParsedFile | None]  # The root of each library by name, or None if it is outside the repository.


class Manifest(NamedTuple):
    folder: str
    package: str
    library: str  # The name by which source refers to the package's library.
    library_path: str
    dependencies: Table
    workspace_dependencies: Table
    is_edition_2015: bool


class Cargo:
    def __init__(self, files: FileIndex, manifests: list[Manifest]) -> None:
        self._files = files
        self._manifests = {manifest.folder: manifest for manifest in manifests}

    def around(self, folder: str) -> list[Manifest]:
        """Return the manifests in a folder and above it, nearest first."""
        return [self._manifests[each] for each in upwards(folder) if each in self._manifests]

    def crates(self, folder: str) -> Crates:
        """Return the libraries that code in a folder can name. Outside any package, it can name them all."""
        found: Crates = dict.fromkeys(_STANDARD_CRATES)
        around = self.around(folder)
        if not around:
            return found | {manifest.library: self._root(manifest) for manifest in self._manifests.values()}
        own = around[0]
        for key in own.dependencies:
            entry = _table(own.dependencies, key)
            holder = own
            if entry.get("workspace"):
                holder = next((outer for outer in around if key in outer.workspace_dependencies), own)
            entry = _table(holder.workspace_dependencies, key) | entry
            manifest = self._dependency(_text(entry, "package") or key, _text(entry, "path"), holder.folder)
            name = key.replace("-", "_")
            if manifest and manifest.library and "package" not in entry:  # With `package`, the key renames it.
                name = manifest.library
            found[name] = self._root(manifest) if manifest else None
        found[own.library] = self._root(own)
        return found

    def names_of(self, library: ParsedFile) -> list[str]:
        """Return each name that some package has for the library with this root."""
        names = {name for folder in self._manifests for name, root in self.crates(folder).items() if root is library}
        return sorted(names)

    def _dependency(self, package: str, path: str, folder: str) -> Manifest | None:
        """Find a dependency in the repository. One without a path may still be there, patched in or vendored."""
        if path:
            return self._manifests.get(join(folder, path))
        return next((manifest for manifest in self._manifests.values() if manifest.package == package), None)

    def _root(self, manifest: Manifest) -> ParsedFile | None:
        return self._files.at(manifest.library_path)


def parse_toml(text: bytes) -> Table:
    return tomllib.loads(bytes(text).decode(errors="replace"))


def manifest_of(folder: str, toml: Table) -> Manifest:
    package = _table(toml, "package")
    library = _table(toml, "lib")
    targets = _table(toml, "target")
    holders = [toml, *(_table(targets, target) for target in targets)]
    tables = [_table(holder, name) for holder in holders for name in _DEPENDENCY_TABLES]
    return Manifest(
        folder,
        package=_text(package, "name"),
        library=(_text(library, "name") or _text(package, "name")).replace("-", "_"),
        library_path=join(folder, _text(library, "path") or "src/lib.rs"),
        dependencies={key: entry for table in tables for key, entry in table.items()},
        workspace_dependencies=_table(_table(toml, "workspace"), "dependencies"),
        is_edition_2015=bool(package) and package.get("edition", "2015") == "2015",
    )


def _table(table: Table, key: str) -> Table:
    found = table.get(key)
    return found if isinstance(found, dict) else {}


def _text(table: Table, key: str) -> str:
    found = table.get(key)
    return found if isinstance(found, str) else ""
