"""Finds the copy of a required module: in a folder, in `vendor`, in the module cache or among Debian's sources."""

import os
import re

from satori.core.paths import is_inside
from satori.packages.ecosystems.go import debian
from satori.packages.ecosystems.go.builds import Build, Requirement
from satori.packages.ecosystems.go.settings import ECOSYSTEM, Settings
from satori.packages.manifests import Reads, remembered
from satori.packages.paths import below
from satori.packages.records import Archive, Dependency, Editable, Found, Installed, Tree, Unavailable, with_remark

_MODULE = re.compile(r"\w[\w.~-]*+(?:/[\w~-][\w.~+-]*+)*+", re.ASCII)
_VERSION = re.compile(r"v\d[\w.+-]*", re.ASCII)


def copy_of(settings: Settings, build: Build, requirement: Requirement) -> Found:
    """Return the copy that the go command would compile, or raise Unavailable."""
    is_valid = all(map(_MODULE.fullmatch, (requirement.path, requirement.source)))
    if not is_valid or not (requirement.folder or _VERSION.fullmatch(requirement.version)):
        raise Unavailable("go.mod gives this module a path or a version that is not valid. Run `go mod tidy`.")
    if requirement.folder:
        return _in_folder(requirement)
    dependency = Dependency(requirement.path, requirement.version, ECOSYSTEM)
    remark = "" if requirement.source == requirement.path else f"go.mod replaces it by {requirement.source}."
    if vendored := _vendored(settings, build, requirement):
        only_used = "This is the copy in vendor, which has only the packages that the project uses."
        return with_remark(Installed(dependency, (vendored,), remark), only_used)
    if cached := _cached(settings, requirement):
        return Installed(dependency, (cached,), remark)
    packaged = debian.module_at(requirement.path) if not remark else None
    if packaged and packaged.dependency == dependency:
        return packaged
    other = f" Debian's copy is {packaged.dependency.version}, so it is not used." if packaged else ""
    remedy = settings.project.command_in(build.folder, f"go mod download {requirement.path}")
    raise Unavailable(f"{requirement.source} {requirement.version} is not in Go's module cache.{other} {remedy}")


def _in_folder(requirement: Requirement) -> Found:
    if requirement.folder == os.path.realpath(f"{debian.SOURCES}/{requirement.path}"):
        if packaged := debian.module_at(requirement.path):
            return packaged
    elif os.path.isfile(f"{requirement.folder}/go.mod"):
        return Editable(Dependency(requirement.path, "local", ECOSYSTEM), requirement.folder)
    raise Unavailable(f"{requirement.path} is replaced by a folder that holds no go.mod. Check out that folder.")


def _vendored(settings: Settings, build: Build, requirement: Requirement) -> Tree | None:
    listing = below(build.top, "vendor/modules.txt")
    if listing is None or re.search(r"-mod=(?:mod|readonly)\b", settings.get("GOFLAGS")):
        return None
    path = requirement.path
    sources = _vendored_sources(listing)
    folder = below(build.top, f"vendor/{path}")
    if folder is None or sources.get(path) != (requirement.source, requirement.version):
        return None
    nested = tuple(other[len(path) + 1 :] for other in sources if other != path and is_inside(other, path))
    return Tree(folder, f"{path}/", without=nested)


@remembered
def _vendored_sources(reads: Reads, listing: str) -> dict[str, tuple[str, ...]]:
    """Return the module and version that were copied for each path. A replacement ends its line."""
    lines = (line.split() for line in reads.text(listing).splitlines() if line.startswith("# "))
    return {words[1]: tuple(words[-2:]) for words in lines if len(words) > 2 and words[2] != "=>"}


def _cached(settings: Settings, requirement: Requirement) -> Tree | Archive | None:
    cache = settings.module_cache
    module, version = escaped(requirement.source), escaped(requirement.version)
    download = f"cache/download/{module}/@v/{version}"
    prefix = f"{requirement.path}/"
    folder = below(cache, f"{module}@{version}")
    if folder and not os.path.lexists(f"{cache}/{download}.partial"):
        return Tree(folder, prefix)
    archive = below(cache, f"{download}.zip")
    return Archive(archive, prefix, folder=f"{requirement.source}@{requirement.version}/") if archive else None


def escaped(path: str) -> str:
    """Spell a path as the module cache does, for file systems that ignore case."""
    return re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", path)


def unescaped(path: str) -> str:
    return re.sub("!([a-z])", lambda letter: letter[1].upper(), path)
