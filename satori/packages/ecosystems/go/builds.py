"""Reads which version of each module a build uses, from `go.mod`, `go.work` and `go.sum`."""

import os
import re
from typing import NamedTuple

from satori.languages.go.modules import directives
from satori.packages.ecosystems.go.settings import Settings
from satori.packages.manifests import Reads, remembered
from satori.packages.paths import ancestors, resolved
from satori.packages.withheld import may_read

_SUMMED = re.compile(r"^(\S++) (v[^\s/]++) h1:", re.MULTILINE)
_LISTS_EVERY_MODULE = (1, 17)  # Before this release, `go.mod` leaves out what other modules require.


class Requirement(NamedTuple):
    path: str  # As it is imported.
    source: str  # The module that is downloaded for it, which `replace` may change.
    version: str  # Of the source. It is empty for a folder.
    is_direct: bool
    folder: str = ""  # If a folder stands in for it.


class Build(NamedTuple):
    """What the go command sees in the folder of one `go.mod`."""

    folder: str
    top: str  # Where `vendor` would be: the workspace's folder, or its own.
    module: str
    requirements: dict[str, Requirement]
    release: str  # The least release of Go that it asks for, such as `1.22.3`.


class _Manifest(NamedTuple):
    folder: str
    module: str
    required: dict[str, str]
    indirect: set[str]
    replaced: dict[tuple[str, str], list[str]]  # By path and version, which is empty if any is meant.
    used: list[str]
    release: str


def builds_of(settings: Settings) -> list[Build]:
    """Return the project's builds, the likeliest first."""
    return _builds(settings.project.root, settings.project.folders, settings.get("GOWORK"))


@remembered
def _builds(reads: Reads, root: str, folders: tuple[str, ...], work_file: str) -> list[Build]:
    manifests: dict[str, _Manifest | None] = {}

    def manifest_at(path: str) -> _Manifest | None:
        if path not in manifests:
            manifests[path] = _manifest(os.path.dirname(path), reads.text(path))
        return manifests[path]

    found: dict[str, Build] = {}
    for folder in folders:
        if not reads.exists(f"{folder}/go.mod") and not reads.exists(f"{folder}/go.work"):
            continue
        files = [work_file] if work_file not in ("", "auto") else [f"{above}/go.work" for above in ancestors(folder)]
        work = next(filter(None, map(manifest_at, filter(os.path.isabs, files))), None)
        members = [member for used in (work.used if work else ()) if (member := manifest_at(f"{used}/go.mod"))]
        own = manifest_at(f"{folder}/go.mod")
        if work and (own is None or own in members):
            if work.folder not in found:  # Its members share one choice of versions.
                found[work.folder] = _build(
                    reads, own or work, work, members, _own_among(reads, root, folders, members)
                )
        elif own:
            found.setdefault(f"{folder}/go.mod", _build(reads, own, own, [own], [own]))
    return list(found.values())


def _own_among(reads: Reads, root: str, folders: tuple[str, ...], members: list[_Manifest]) -> list[_Manifest]:
    """Return the members that are the project's. What another project requires must not be listed as this one's."""
    return [each for each in members if each.folder in folders or may_read(reads, root, f"{each.folder}/go.mod")]


def _build(reads: Reads, own: _Manifest, top: _Manifest, members: list[_Manifest], listed: list[_Manifest]) -> Build:
    versions: dict[str, str] = {}
    direct = {path for member in listed for path in member.required.keys() - member.indirect}
    for member in members:
        for path, version in member.required.items():
            versions[path] = max(versions.get(path, version), version, key=_precedence)
    for member in members:
        if release_order(member.release) < _LISTS_EVERY_MODULE:
            versions = _summed(reads.text(f"{member.folder}/go.sum")) | versions
    requirements = {
        path: _replaced(Requirement(path, path, version, path in direct), [top, *members])
        for path, version in versions.items()
    }
    for member in members:
        if member.module and top is not member:
            requirements[member.module] = Requirement(member.module, member.module, "", False, member.folder)
    return Build(own.folder, top.folder, own.module, requirements, top.release)


def _replaced(requirement: Requirement, manifests: list[_Manifest]) -> Requirement:
    for manifest in manifests:
        replaced = manifest.replaced
        match replaced.get((requirement.path, requirement.version)) or replaced.get((requirement.path, "")):
            case [folder]:
                return requirement._replace(version="", folder=resolved(manifest.folder, folder))
            case [source, version]:
                return requirement._replace(source=source, version=version)
    return requirement


def _summed(text: str) -> dict[str, str]:
    """Return the modules of a `go.sum` that have the source of only one version, which is then the one in use."""
    versions: dict[str, set[str]] = {}
    for path, version in _SUMMED.findall(text):
        versions.setdefault(path, set()).add(version)
    return {path: each.pop() for path, each in versions.items() if len(each) == 1}


def _manifest(folder: str, text: str) -> _Manifest | None:
    if not text:
        return None
    module = ""
    required: dict[str, str] = {}
    replaced: dict[tuple[str, str], list[str]] = {}
    used = []
    releases = [""]
    for directive in directives(text):
        match directive:
            case ["module", path]:
                module = path
            case ["require", path, version]:
                required[path] = max(required.get(path, version), version, key=_precedence)
            case ["replace", path, "=>", *replacement]:
                replaced[path, ""] = replacement
            case ["replace", path, version, "=>", *replacement]:
                replaced[path, version] = replacement
            case ["use", local]:
                used.append(resolved(folder, local))
            case ["go" | "toolchain", release]:
                releases.append(release.removeprefix("go"))
    commented = (line.replace('"', "").partition("//") for line in text.splitlines())
    marked = (code for code, _, comment in commented if comment.strip().startswith("indirect"))
    indirect = {word for code in marked for word in code.split()}
    return _Manifest(folder, module, required, indirect, replaced, used, max(releases, key=release_order))


def release_order(release: str) -> tuple[int, ...]:
    """Order Go's releases: `1.21` comes before `1.21rc2`, and that before `1.21.0`."""
    found = re.match(r"(\d{1,4})\.(\d{1,4})(?:(\.|rc)(\d{1,4}))?", release)
    if found is None:
        return ()
    stage = (None, "rc", ".").index(found[3])
    return int(found[1]), int(found[2]), stage, int(found[4] or 0)


def _precedence(version: str) -> tuple[list[str], bool, list[str]]:
    """Order semantic versions. A pseudo-version is a pre-release, whose time orders it."""
    numbers, _, early = version.partition("+")[0].removeprefix("v").partition("-")
    padded = [part.zfill(20) if part.isdigit() else part for part in early.split(".")]
    return [number.zfill(20) for number in numbers.split(".")], not early, padded
