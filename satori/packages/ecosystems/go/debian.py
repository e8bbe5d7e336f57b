"""Finds the Go sources that Debian's `golang-*-dev` packages install, and their versions in dpkg's records."""

import os
import re

from satori.core.paths import is_inside
from satori.graph.resolving.project import upwards
from satori.packages.ecosystems.go.settings import ECOSYSTEM
from satori.packages.manifests import Reads, names_in, remembered, text_of
from satori.packages.paths import resolved
from satori.packages.records import Dependency, Installed, Tree

SOURCES = "/usr/share/gocode/src"
_DPKG = "/var/lib/dpkg"


def module_holding(path: str) -> Installed | None:
    """Find the module of an import path: the nearest folder with a `go.mod`, or else the outermost with code."""
    paths = [above for above in upwards(path) if above and _folder(above)]
    modules = [above for above in paths if os.path.isfile(f"{SOURCES}/{above}/go.mod")]
    return next(filter(None, map(module_at, modules or reversed(paths))), None)


def module_at(path: str) -> Installed | None:
    folder = _folder(path)
    names = names_in(folder) if folder else []
    file = next((name for name in names if name == "go.mod" or name.endswith(".go")), None)
    owner = _owner(f"{folder}/{file}") if file else None
    if folder is None or owner is None:
        return None
    package, version = owner
    upstream = re.sub(r"^\d+:|(?:[+~](?:dfsg|ds|repack).*|-[^-]*)$", "", version)
    later = tuple(name for name in names if re.fullmatch(r"v\d+", name) and os.path.isfile(f"{folder}/{name}/go.mod"))
    remark = f"This is Debian's copy ({package} {version}), which may be patched."
    return Installed(Dependency(path, f"v{upstream}", ECOSYSTEM), (Tree(folder, f"{path}/", without=later),), remark)


@remembered
def usual_paths(reads: Reads) -> list[str]:
    """Return the outermost folders that hold code, without the links that stand for older paths."""
    found = []
    waiting = reads.names(SOURCES)
    while waiting:
        path = waiting.pop()
        names = [] if os.path.islink(f"{SOURCES}/{path}") else reads.names(f"{SOURCES}/{path}")
        if any(name == "go.mod" or name.endswith(".go") for name in names):
            found.append(path)
        else:
            waiting += (f"{path}/{name}" for name in names)
    return sorted(found)


def _folder(path: str) -> str | None:
    """Follow Debian's links between old and new import paths, but not out of its sources."""
    folder = resolved(SOURCES, path)
    is_plain = os.path.normpath(path) == path and not path.startswith((".", "/"))
    return folder if is_plain and is_inside(folder, SOURCES) and os.path.isdir(folder) else None


@remembered
def _owner(reads: Reads, file: str) -> tuple[str, str] | None:
    """Return the name and version of the package that installed a file."""
    status = reads.text(f"{_DPKG}/status")
    for listing in names_in(f"{_DPKG}/info"):
        is_candidate = listing.startswith("golang-") and listing.endswith("-dev.list")
        if is_candidate and f"\n{file}\n" in text_of(f"{_DPKG}/info/{listing}"):
            package = listing.removesuffix(".list")
            version = re.search(rf"Package: {re.escape(package)}\n(?:.+\n)*?Version: (.+)", status)
            return (package, version[1]) if version else None
    return None
