"""Reads what a project's crates ask for in `Cargo.toml`, and what `Cargo.lock` has chosen."""

import fnmatch
import os
from collections.abc import Iterator
from typing import NamedTuple

from satori.core.paths import is_inside
from satori.graph.resolving.tables import Table, table_at, text_at
from satori.languages.rust.cargo import Manifest, manifest_of
from satori.packages.ecosystems.cargo.requirements import meets
from satori.packages.manifests import Reads, listed, remembered, texts_at
from satori.packages.paths import ancestors, below, resolved
from satori.packages.records import Project

ECOSYSTEM = "cargo"


class Crate(NamedTuple):
    """An entry of `Cargo.lock`."""

    name: str
    version: str
    source: str = ""  # Such as `git+https://host/owner/repository?branch=main#commit`.
    checksum: str = ""
    uses: tuple[str, ...] = ()  # Each is a name, and then the version and the source if it takes those to tell.
    folder: str = ""  # If it has no source, and a manifest gives its path.

    @property
    def repository(self) -> str:
        """Return the name that cargo gives the checkouts of a crate from git, or else the empty string."""
        if not self.source.startswith("git+"):
            return ""
        address = self.source.partition("#")[0].partition("?")[0]
        return address.rstrip("/").rpartition("/")[2].removesuffix(".git").lower()

    @property
    def commit(self) -> str:
        return self.source.partition("#")[2]


class Need(NamedTuple):
    """A dependency as a member of the workspace writes it."""

    member: str
    key: str  # The name that the member gives it.
    package: str
    requirement: str
    folder: str  # If it has a path.
    is_released: bool  # It comes from a registry, and not from git or a patch.


class Workspace(NamedTuple):
    """A workspace, or a package that is in none."""

    folder: str
    members: dict[str, str]  # The folder of each.
    needs: list[Need]  # Those of the likeliest member come first.
    crates: list[Crate]

    def locked_for(self, need: Need) -> list[Crate]:
        """Return the crates of the lock file that the member uses and that meet its requirement."""
        named = [each for each in self.crates if each.name == need.package and meets(each.version, need.requirement)]
        if len(named) < 2:
            return named
        uses = {use for each in self.crates if each.name == need.member and not each.source for use in each.uses}
        spellings = ("{0.name} {0.version}", "{0.name} {0.version} ({1})")
        return [
            crate
            for crate in named
            if any(spelling.format(crate, crate.source.partition("#")[0]) in uses for spelling in spellings)
        ]


def workspaces_of(project: Project) -> list[Workspace]:
    """Return the project's workspaces, the likeliest first."""
    return _workspaces(project.folders)


@remembered
def _workspaces(reads: Reads, folders: tuple[str, ...]) -> list[Workspace]:
    manifests = Manifests(reads)
    by_root: dict[str, tuple[Manifest, list[Manifest]]] = {}
    for manifest in filter(None, map(manifests.at, folders)):
        root = manifests.root_of(manifest)
        by_root.setdefault(root.folder, (root, []))[1].append(manifest)
    return [_workspace(reads, root, [*first, *manifests.members(root)]) for root, first in by_root.values()]


class Manifests:
    """Reads each `Cargo.toml` once."""

    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self._read: dict[str, Manifest | None] = {}

    def at(self, folder: str) -> Manifest | None:
        if folder not in self._read:
            toml = self._reads.toml(f"{folder}/Cargo.toml")
            self._read[folder] = manifest_of(folder, toml) if toml else None
        return self._read[folder]

    def root_of(self, member: Manifest) -> Manifest:
        """Return the workspace above a package, unless that excludes it."""
        for outer in filter(None, map(self.at, ancestors(member.folder))):
            if outer.workspace is not None:
                excluded = (resolved(outer.folder, path) for path in texts_at(outer.workspace, "exclude"))
                if outer is member or not any(is_inside(member.folder, path) for path in excluded):
                    return outer
        return member

    def members(self, root: Manifest) -> list[Manifest]:
        """Return the root and the members that it lists below itself."""
        patterns = texts_at(root.workspace or {}, "members")
        return [root, *(member for pattern in patterns for member in self.matching(root.folder, pattern))]

    def matching(self, top: str, pattern: str) -> list[Manifest]:
        folders = [top]
        for part in os.path.normpath(pattern).split("/"):
            folders = [found for folder in folders for found in self._children(folder, part)]
        return list(filter(None, map(self.at, folders)))

    def _children(self, folder: str, pattern: str) -> Iterator[str]:
        paths = (below(folder, name) for name in fnmatch.filter(self._reads.names(folder), pattern))
        return (path for path in paths if path and os.path.isdir(path))


def _workspace(reads: Reads, root: Manifest, manifests: list[Manifest]) -> Workspace:
    members = {member.folder: member for member in manifests if member.package}
    needs = [_need(root, member, key) for member in members.values() for key in member.dependencies]
    folders = {member.package: member.folder for member in members.values()}
    patched = (_need(root, root._replace(dependencies=root.patches), key) for key in root.patches)
    paths = {need.package: need.folder for need in (*patched, *needs) if need.folder} | folders
    entries = listed(reads.toml(f"{root.folder}/Cargo.lock").get("package"))
    crates = [_crate(entry, paths) for entry in entries if isinstance(entry, dict)]
    return Workspace(root.folder, folders, needs, crates)


def _need(root: Manifest, member: Manifest, key: str) -> Need:
    holder, table = member, member.dependencies
    if table_at(table, key).get("workspace"):
        holder, table = root, table_at(root.workspace or {}, "dependencies")
    entry = table_at(table, key)
    folder = resolved(holder.folder, text_at(entry, "path")) if "path" in entry else ""
    requirement = text_at(table, key) or text_at(entry, "version")
    is_released = "git" not in entry and key not in root.patches
    return Need(member.package, key, text_at(entry, "package") or key, requirement, folder, is_released)


def _crate(entry: Table, paths: dict[str, str]) -> Crate:
    name, version, source, checksum = (text_at(entry, key) for key in ("name", "version", "source", "checksum"))
    folder = "" if source else paths.get(name, "")
    return Crate(name, version, source, checksum, tuple(texts_at(entry, "dependencies")), folder)
