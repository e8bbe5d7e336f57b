"""Finds which crate a name means, from the repository's Cargo.toml files. Any value in them may have the wrong type."""

import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.graph.resolving.tables import Table, table_at, text_at

_STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")
_DEPENDENCY_TABLES = (
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
)
_TARGET_TABLES = ("bin", "example", "test", "bench")

Crates = dict[str, ParsedFile | None]  # The root of each library by name, or None if it is outside the repository.


class Manifest(NamedTuple):
    folder: str
    package: str
    library: str  # The name by which source refers to the package's library.
    library_path: str
    dependencies: Table
    edition: str  # Empty if it is the workspace's.
    roots: frozenset[str]  # The files that it names as the roots of crates.
    workspace: Table | None  # If it is the root of one.
    workspace_folder: str | None  # If it names the root of its own.
    patches: Table
    is_published: bool  # It may be on crates.io.


class Dependency(NamedTuple):
    key: str
    package: str
    folder: str | None  # If it has a path.
    is_renamed: bool
    names_source: bool  # It says where the package comes from, which is then not crates.io.


class Cargo:
    def __init__(self, files: FileIndex, manifests: list[Manifest]) -> None:
        self._files = files
        self._manifests = {manifest.folder: manifest for manifest in manifests}
        self._by_package = {(self._top_of(each), each.package): each for each in reversed(manifests)}

    def around(self, folder: str) -> list[Manifest]:
        """Return the manifests in a folder and above it, nearest first."""
        return [self._manifests[each] for each in upwards(folder) if each in self._manifests]

    def crates(self, folder: str) -> Crates:
        """Return the libraries that code in a folder can name. Outside any package, it can name them all."""
        found: Crates = dict.fromkeys(_STANDARD_CRATES)
        around = self.around(folder)
        if not around:
            own_last = sorted(self._manifests.values(), key=lambda each: self._top_of(each) == self._files.top)
            return found | {manifest.library: self._root(manifest) for manifest in own_last}
        own = around[0]
        for dependency in self._dependencies(own):
            manifest = self._provider(dependency, own)
            name = dependency.key.replace("-", "_")
            if manifest and manifest.library and not dependency.is_renamed:
                name = manifest.library
            found[name] = self._root(manifest) if manifest else None
        found[own.library] = self._root(own)
        return found

    def libraries(self) -> list[Manifest]:
        """Return the packages that have a library, the shallowest first."""
        found = (each for each in self._manifests.values() if each.package and self._root(each))
        return sorted(found, key=lambda each: each.folder.count("/"))

    def needed_from_outside(self) -> Iterator[Dependency]:
        """Yield the dependencies that no package here stands for."""
        for own in self._manifests.values():
            yield from (each for each in self._dependencies(own) if self._provider(each, own) is None)

    def _dependencies(self, own: Manifest) -> Iterator[Dependency]:
        root = self._workspace_root(own)
        for key in own.dependencies:
            entry = table_at(own.dependencies, key)
            holder = own
            if entry.get("workspace"):
                holder = root
                entry = table_at(table_at(root.workspace or {}, "dependencies"), key) | entry
            package = text_at(entry, "package") or key
            folder = join(holder.folder, text_at(entry, "path")) if "path" in entry else None
            names_source = package in root.patches or not entry.keys().isdisjoint(("path", "git", "registry"))
            yield Dependency(key, package, folder, "package" in entry, names_source)

    def _provider(self, dependency: Dependency, user: Manifest) -> Manifest | None:
        """Find a dependency in the user's repository or by its path, and else in another repository by its name."""
        if dependency.folder is None:
            found = self._stand_in(dependency.package, self._workspace_root(user))
        else:
            found = self._manifests.get(dependency.folder)
        offer = self._files.taken_in(user.folder).get(dependency.package)
        return self._manifests.get(offer.path) if offer and not found else found

    def names_of(self, library: ParsedFile) -> list[str]:
        """Return each name that some package has for the library with this root."""
        names = {name for folder in self._manifests for name, root in self.crates(folder).items() if root is library}
        return sorted(names)

    def is_edition_2015(self, manifest: Manifest) -> bool:
        shared = table_at(self._workspace_root(manifest).workspace or {}, "package")
        return bool(manifest.package) and (manifest.edition or text_at(shared, "edition")) == "2015"

    def _workspace_root(self, member: Manifest) -> Manifest:
        """Return the manifest that a package inherits from. Outside a workspace that is its own."""
        folder = member.folder if member.workspace_folder is None else member.workspace_folder
        return next((outer for outer in self.around(folder) if outer.workspace is not None), member)

    def _stand_in(self, package: str, root: Manifest) -> Manifest | None:
        """Find a dependency that has no path in the repository, where it may be patched in or vendored."""
        if path := text_at(table_at(root.patches, package), "path"):
            return self._manifests.get(join(root.folder, path))
        return self._by_package.get((self._top_of(root), package))

    def _top_of(self, manifest: Manifest) -> str:
        return self._files.top_of(f"{manifest.folder}/")

    def _root(self, manifest: Manifest) -> ParsedFile | None:
        return self._files.at(manifest.library_path)


def parse_toml(text: bytes) -> Table:
    return tomllib.loads(bytes(text).decode(errors="replace"))


def manifest_of(folder: str, toml: Table) -> Manifest:
    package = table_at(toml, "package")
    library = table_at(toml, "lib")
    targets = table_at(toml, "target")
    patches = table_at(toml, "patch")
    holders = [toml, *(table_at(targets, target) for target in targets)]
    tables = [table_at(holder, name) for holder in holders for name in _DEPENDENCY_TABLES]
    return Manifest(
        folder,
        package=text_at(package, "name"),
        library=(text_at(library, "name") or text_at(package, "name")).replace("-", "_"),
        library_path=join(folder, text_at(library, "path") or "src/lib.rs"),
        dependencies={key: entry for table in reversed(tables) for key, entry in table.items()},
        edition="" if table_at(package, "edition") else text_at(package, "edition") or "2015",
        roots=frozenset(join(folder, path) for path in _named_roots(toml) if path),
        workspace=table_at(toml, "workspace") if "workspace" in toml else None,
        workspace_folder=join(folder, text_at(package, "workspace")) if "workspace" in package else None,
        patches={key: entry for source in patches for key, entry in table_at(patches, source).items()},
        is_published=package.get("publish") not in (False, []),
    )


def _named_roots(toml: Table) -> list[str]:
    lists = [listed for name in _TARGET_TABLES if isinstance(listed := toml.get(name), list)]
    targets = [table_at(toml, "lib"), *(target for listed in lists for target in listed if isinstance(target, dict))]
    return [text_at(table_at(toml, "package"), "build"), *(text_at(target, "path") for target in targets)]
