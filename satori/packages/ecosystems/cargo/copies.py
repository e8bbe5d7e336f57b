"""Finds the copy of a locked crate: in a vendored folder, in cargo's registry, in a checkout or among Debian's."""

import hashlib
import os
import re
from typing import NamedTuple

from satori.core.paths import is_inside
from satori.graph.resolving.tables import Table, table_at, text_at
from satori.languages.rust.cargo import manifest_of
from satori.packages.ecosystems.cargo.requirements import meets, numbers_of
from satori.packages.ecosystems.cargo.workspaces import ECOSYSTEM, Crate, Manifests, Need, Workspace
from satori.packages.manifests import Reads, names_in, remembered
from satori.packages.paths import ancestors, below, resolved
from satori.packages.records import Dependency, Editable, Found, Installed, Project, Tree, Unavailable
from satori.source.reading import read_bytes

DEBIAN = "/usr/share/cargo/registry"

_UNLOCKED = "unlocked"  # The source of a crate that no lock file chose.
_RELEASE = re.compile(r"\w[\w-]*+ \w[\w.+-]*+", re.ASCII)


class _Identity(NamedTuple):
    name: str
    version: str
    library: str


def copy_of(project: Project, workspace: Workspace, crate: Crate) -> Found:
    """Return the copy that cargo would compile, or raise Unavailable."""
    if not _RELEASE.fullmatch(f"{crate.name} {crate.version}"):
        raise Unavailable("Cargo.lock gives this crate a name or a version that is not valid. Run `cargo update`.")
    dependency = Dependency(crate.name, crate.version, ECOSYSTEM)
    if not crate.source:
        if crate.folder and _identity(crate.folder).name == crate.name:
            return Editable(dependency, crate.folder)
        raise Unavailable(f"{crate.name} is a path dependency, whose folder was not found. Check out that folder.")
    folder = _configured(project, workspace, crate) or _downloaded(project, crate) or _spare(workspace, crate)
    if folder is None:
        raise Unavailable(_why_absent(project, workspace, crate))
    # Any folder of a repository can be made to look vendored, so only `vendor` is exempt from the repository's rules.
    is_own = is_inside(folder, project.root) and not is_inside(folder, os.path.realpath(_home(project)))
    if is_own and os.path.basename(os.path.dirname(folder)) != "vendor":
        return Editable(dependency, folder)
    remark = "This is Debian's copy, which may be patched." if is_inside(folder, DEBIAN) else ""
    if crate.source == _UNLOCKED:
        remark = f"{remark} There is no Cargo.lock, so this is the newest at hand that Cargo.toml allows.".strip()
    prefix = re.sub(r"\W", "_", _identity(folder).library or crate.name)
    return Installed(dependency, (Tree(folder, f"{prefix}/", without=(".git", "target")),), remark)


def newest_at_hand(project: Project, workspace: Workspace, need: Need) -> Crate | None:
    """Choose as `cargo --offline` would with no lock file."""
    sources = f"{_home(project)}/registry/src"
    replacing = _directories(workspace.folder, _home(project))
    # The repository may have chosen any other folder, so that is not listed.
    holders = [each for each in replacing if each in (DEBIAN, below(workspace.folder, "vendor"))]
    holders += [] if replacing else [f"{sources}/{registry}" for registry in names_in(sources)]
    named = (below(holder, name) for holder in holders for name in names_in(holder) if name.startswith(need.package))
    held = (each.version for each in map(_identity, filter(None, named)) if each.name == need.package)
    released = (each for each in held if "-" not in each.partition("+")[0] or each in need.requirement)
    versions = [each for each in released if meets(each, need.requirement)]
    return Crate(need.package, max(versions, key=numbers_of), _UNLOCKED) if versions else None


def folder_in_checkout(project: Project, crate: Crate) -> str | None:
    """Return the path from a checkout's top to a crate, which is empty or ends in a slash."""
    checkout = _checkout(project, crate)
    folder = _packages_in(checkout).get(crate.name) if checkout else None
    return f"{folder}/".removeprefix(f"{checkout}/") if folder else None


def fetch(project: Project, workspace: Workspace) -> str:
    return project.command_in(workspace.folder, "cargo fetch")


def _why_absent(project: Project, workspace: Workspace, crate: Crate) -> str:
    release = f"{crate.name} {crate.version}"
    cache = f"{_home(project)}/registry/cache"
    if any(below(cache, f"{registry}/{crate.name}-{crate.version}.crate") for registry in names_in(cache)):
        return f"{release} is downloaded, but not unpacked. {project.command_in(workspace.folder, 'cargo check')}"
    return f"{release} is not downloaded. {fetch(project, workspace)}"


def _home(project: Project) -> str:
    home = project.variables.get("CARGO_HOME", "")
    return home if os.path.isabs(home) else f"{project.home}/.cargo"


def _configured(project: Project, workspace: Workspace, crate: Crate) -> str | None:
    directories = _directories(workspace.folder, _home(project))
    return next(filter(None, (_in_directory(directory, crate) for directory in directories)), None)


def _spare(workspace: Workspace, crate: Crate) -> str | None:
    """Look for the very version where a build may be told to, by options or by a configuration that is not seen."""
    directories = (below(workspace.folder, "vendor"), None if crate.repository else DEBIAN)
    return next(filter(None, (_in_directory(directory, crate) for directory in directories if directory)), None)


def _in_directory(directory: str, crate: Crate) -> str | None:
    for name in (f"{crate.name}-{crate.version}", crate.name):
        if below(directory, f"{name}/.cargo-checksum.json"):
            folder = below(directory, name)
            if folder and _identity(folder)[:2] == (crate.name, crate.version):
                return folder
    return None


@remembered
def _directories(reads: Reads, folder: str, home: str) -> list[str]:
    """Return the folders of crates that replace a source, by the configuration that holds in a folder."""
    sources: dict[str, Table] = {}
    for holder in (home, *(f"{above}/.cargo" for above in reversed(list(ancestors(folder))))):
        for name in ("config.toml", "config"):
            reads.record(f"{holder}/{name}")
            listed = table_at(reads.toml(os.path.realpath(f"{holder}/{name}")), "source")
            for key in listed:
                source = table_at(listed, key)
                if directory := text_at(source, "directory"):
                    source = source | {"directory": resolved(os.path.dirname(holder), directory)}
                sources[key] = sources.get(key, {}) | source
    replacing = (sources.get(text_at(source, "replace-with"), {}) for source in sources.values())
    return list(dict.fromkeys(filter(None, (text_at(source, "directory") for source in replacing))))


def _downloaded(project: Project, crate: Crate) -> str | None:
    if crate.repository:
        checkout = _checkout(project, crate)
        return _packages_in(checkout).get(crate.name) if checkout else None
    home = _home(project)
    for registry in reversed(names_in(f"{home}/registry/src")):
        path = f"{registry}/{crate.name}-{crate.version}"
        folder = below(f"{home}/registry/src", path)
        # Another registry may have another crate of the same name and version.
        checksum = _checksum(f"{home}/registry/cache/{path}.crate") if folder and crate.checksum else ""
        if folder and checksum in ("", crate.checksum):
            return folder
    return None


def _checkout(project: Project, crate: Crate) -> str | None:
    checkouts = f"{_home(project)}/git/checkouts"
    for name in names_in(checkouts):
        if name.rpartition("-")[0].lower() == crate.repository:
            for commit in names_in(f"{checkouts}/{name}"):
                if crate.commit.startswith(commit):
                    return below(checkouts, f"{name}/{commit}")
    return None


@remembered
def _packages_in(reads: Reads, checkout: str) -> dict[str, str]:
    """Return the folder of each package in a checkout. Of two with one name, the workspace's member counts."""
    manifests = Manifests(reads)
    root = manifests.at(checkout)
    found = manifests.members(root) if root else []
    found += [each for pattern in ("*", "*/*", "*/*/*") for each in manifests.matching(checkout, pattern)]
    return {manifest.package: manifest.folder for manifest in reversed(found)}


@remembered
def _identity(reads: Reads, folder: str) -> _Identity:
    toml = reads.toml(f"{folder}/Cargo.toml")
    manifest = manifest_of(folder, toml)
    return _Identity(manifest.package, text_at(table_at(toml, "package"), "version"), manifest.library)


@remembered
def _checksum(reads: Reads, file: str) -> str:
    reads.record(file)
    try:
        return hashlib.sha256(read_bytes(file)).hexdigest()
    except OSError:
        return ""
