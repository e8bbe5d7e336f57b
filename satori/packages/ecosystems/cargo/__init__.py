"""Finds Rust's crates. Files are named by the crate's name in code, as in `serde_json/src/de.rs`."""

import os
import re
from collections.abc import Iterator

from satori.core.errors import Ambiguous
from satori.core.wording import first_few
from satori.packages.ecosystems.cargo import copies, standard
from satori.packages.ecosystems.cargo.workspaces import ECOSYSTEM, Crate, Need, Workspace, workspaces_of
from satori.packages.records import Dependency, Found, Installed, Project, Unavailable, with_remark

NAME = ECOSYSTEM

_NAME = re.compile(r"(?:::)?(?P<name>[\w-]+)(?:::.*)?")
_VERSIONED = r"(?P<name>[\w-]+?)-(?P<version>\d+\.\d+\.\d+[^/]*)"
# A panic in a dependency names the registry's folder, which may be cut down to `host-hash/` or left out.
_HOLDER = r"/registry|/registry/src/[^/]+|-[0-9a-f]{16}|\bvendor|/deps"
_RELEASED_FILE = re.compile(rf"(?:^|(?:{_HOLDER})/){_VERSIONED}/(?P<file>.+)")
_VENDORED_FILE = re.compile(r"\bvendor/(?P<name>[\w-]+)/(?P<file>.+)")
_CHECKED_OUT_FILE = re.compile(r"/git/checkouts/(?P<name>[^/]+)-[0-9a-f]{16}/(?P<commit>[0-9a-f]{7,})/(?P<file>.+)")


def dependencies(project: Project) -> list[Dependency]:
    found: dict[Dependency, None] = {}
    for workspace in workspaces_of(project):
        for need in {(need.package, need.requirement, need.folder): need for need in workspace.needs}.values():
            if need.folder not in workspace.members.values():
                try:
                    found[copies.copy_of(project, workspace, _chosen(project, workspace, need)).dependency] = None
                except Unavailable:
                    found[Dependency(need.package, "", NAME)] = None
    return list(found)


def named(project: Project, name: str) -> Found | None:
    """Find a crate by its name, or by its name in this project's code."""
    written = _NAME.fullmatch(name)
    workspaces = workspaces_of(project) if written else []
    if not written or not workspaces:
        return None
    name = written["name"]
    for workspace, crate in _locked(workspaces, name) if project.version else ():
        if project.accepts(crate.version):
            return copies.copy_of(project, workspace, crate)
    if name in standard.CRATES and not _needs_called(workspaces, name):
        return standard.crate(project, workspaces[0].folder, name)
    return _direct(project, workspaces, name) or _indirect(project, workspaces, name)


def imported(project: Project, written: str) -> Found | None:
    found = named(project, written)
    if isinstance(found, Installed) or found is None:
        return found
    is_member = any(found.folder in workspace.members.values() for workspace in workspaces_of(project))
    return None if is_member else found


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    workspaces = workspaces_of(project) if path.endswith(".rs") else []
    if not workspaces:
        return None
    path = path.replace("\\", "/")
    if held := standard.holding(project, workspaces[0].folder, path):
        return held
    if written := _CHECKED_OUT_FILE.search(path):
        return _holding_checked_out(project, workspaces, written["name"], written["commit"], written["file"])
    if written := _RELEASED_FILE.search(path):
        found = _at_version(project, workspaces, written["name"], written["version"])
    elif written := _VENDORED_FILE.search(path):
        found = _unversioned_in_vendor(project, workspaces, written["name"])
    else:
        return None
    return (found, found.parts[0].prefix + written["file"]) if isinstance(found, Installed) else None


def _direct(project: Project, workspaces: list[Workspace], name: str) -> Found | None:
    needs = _needs_called(workspaces, name)
    if not needs:
        return _by_library_name(project, workspaces, name)
    workspace, need = needs[0]
    crate = _chosen(project, workspace, need)
    versions = {each.version for holder, other in needs for each in holder.locked_for(other)} - {crate.version}
    others = first_few([f"{crate.name}@{version}" for version in sorted(versions)])
    remark = f"This is the version of {need.member}. The project also uses {others}." if others else ""
    return with_remark(copies.copy_of(project, workspace, crate), remark)


def _needs_called(workspaces: list[Workspace], name: str) -> list[tuple[Workspace, Need]]:
    """Return the direct dependencies with a name, first those that code knows by it."""
    name = _in_code(name)
    needs = [(workspace, need) for workspace in workspaces for need in workspace.needs]
    by_key = [each for each in needs if _in_code(each[1].key) == name]
    return by_key + [each for each in needs if _in_code(each[1].package) == name and each not in by_key]


def _by_library_name(project: Project, workspaces: list[Workspace], name: str) -> Found | None:
    """Find a crate whose library has a name of its own, as `md5` of `md-5` and `xml` of `xml-rs`."""
    for workspace in workspaces:
        for need in workspace.needs:
            if name.replace("_", "") in re.sub("[-_]", "", need.package):
                try:
                    found = copies.copy_of(project, workspace, _chosen(project, workspace, need))
                except Unavailable:
                    continue
                if isinstance(found, Installed) and found.parts[0].prefix == f"{name}/":
                    return found
    return None


def _indirect(project: Project, workspaces: list[Workspace], name: str) -> Found | None:
    for workspace in workspaces:
        crates = [crate for _, crate in _locked([workspace], name)]
        if len({crate.version for crate in crates}) > 1:
            choices = first_few([f"{crate.name}@{crate.version}" for crate in crates], 10)
            raise Ambiguous(f"The project's dependencies use several versions. Pass one as package: {choices}.")
        if crates:
            return copies.copy_of(project, workspace, crates[0])
    return None


def _at_version(project: Project, workspaces: list[Workspace], name: str, version: str) -> Found | None:
    locked = list(_locked(workspaces, name))
    if not locked:  # There may be no lock file.
        locked = [(holder, _chosen(project, holder, need)) for holder, need in _needs_called(workspaces, name)]
    for workspace, crate in locked:
        if crate.version == version:
            return copies.copy_of(project, workspace, crate)
    if not locked:
        return None
    has = first_few(sorted({crate.version for _, crate in locked}))
    raise Unavailable(
        f"That is {name} {version}, but this project has {has}, whose lines may differ. "
        f"Check out the commit that was built, or pass package {name} to read this project's version."
    )


def _unversioned_in_vendor(project: Project, workspaces: list[Workspace], name: str) -> Found | None:
    """Of several versions, `cargo vendor` gives the plain name to the newest. A lock file lists that one last."""
    locked = list(_locked(workspaces[:1], name))
    return copies.copy_of(project, *locked[-1]) if locked else None


def _holding_checked_out(
    project: Project, workspaces: list[Workspace], repository: str, commit: str, file: str
) -> tuple[Installed, str] | None:
    crates = [(each, crate) for each in workspaces for crate in each.crates if crate.repository == repository.lower()]
    if crates and not any(crate.commit.startswith(commit) for _, crate in crates):
        raise Unavailable(
            f"That file is of {repository} at {commit}, but this project has {crates[0][1].commit[:7]}, "
            "whose lines may differ. Check out the commit that was built."
        )
    held = []
    for workspace, crate in crates:
        if crate.commit.startswith(commit):
            found = copies.copy_of(project, workspace, crate)
            folder = copies.folder_in_checkout(project, crate)
            if isinstance(found, Installed) and folder is not None and file.startswith(folder):
                held.append((found, found.parts[0].prefix + file.removeprefix(folder), len(folder)))
    return max(held, key=lambda each: each[2])[:2] if held else None


def _locked(workspaces: list[Workspace], name: str) -> Iterator[tuple[Workspace, Crate]]:
    name = _in_code(name)
    return ((each, crate) for each in workspaces for crate in each.crates if _in_code(crate.name) == name)


def _chosen(project: Project, workspace: Workspace, need: Need) -> Crate:
    """Return the crate that cargo builds for a dependency."""
    if need.folder:
        return Crate(need.package, "local", folder=need.folder)
    if locked := workspace.locked_for(need):
        return locked[-1]
    is_locked = os.path.lexists(f"{workspace.folder}/Cargo.lock")
    if need.is_released and not is_locked and (newest := copies.newest_at_hand(project, workspace, need)):
        return newest
    cause = "Cargo.lock is behind Cargo.toml" if is_locked else "There is no Cargo.lock"
    raise Unavailable(f"{cause}, so no version of {need.package} is chosen yet. {copies.fetch(project, workspace)}")


def _in_code(name: str) -> str:
    return name.replace("-", "_")
