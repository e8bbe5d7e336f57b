"""Finds the standard library of the release of Go that would build the project."""

import os
import posixpath
import re
from typing import NamedTuple

from msgspec.structs import replace

from satori.core.paths import is_inside
from satori.packages.ecosystems.go.builds import Build, release_order
from satori.packages.ecosystems.go.settings import ECOSYSTEM, Settings, assignments
from satori.packages.manifests import names_in, text_of
from satori.packages.paths import below, program, real_folder
from satori.packages.records import Dependency, Installed, Tree, Unavailable

WHOLE = "std"
_USUAL_ROOTS = ("/usr/local/go", "/usr/lib/go", "/usr/lib/golang", "/opt/homebrew/opt/go/libexec", "/snap/go/current")
_SWITCHES_TOOLCHAINS = (1, 21)
# The folders that installers give a GOROOT, such as `go`, `go-1.19`, `go/1.21.5/x64` and `toolchain@v0.0.1-go1.22.5`.
_FILE = re.compile(
    r"""(?:(?:^|/|toolchain@v0\.0\.1-)(?:go|golang)(?:[-@/]?(?P<release>1\.\d+(?:\.\d+|rc\d+)?)[^/]*)?
    (?:/(?:x64|arm64|libexec|go|current|share/go))?|^\$GOROOT)/src/(?P<file>.+)""",
    re.VERBOSE | re.IGNORECASE,
)


class _Root(NamedTuple):
    folder: str
    source: str
    release: str


def package(settings: Settings, builds: list[Build], path: str) -> Installed | None:
    """Find one package of the standard library, without the packages in the folders below it, or all of `std`."""
    local = _local_root(settings)
    wanted = _wanted_release(settings, builds, local)
    root = _downloaded_root(settings, wanted) if wanted else local
    known = root or local
    if known is None:
        if path == WHOLE:
            raise Unavailable("Go's standard library was not found. Install Go, or set GOROOT to `go env GOROOT`.")
        return None
    files = _files_of(known, path)
    if not files and path != WHOLE:
        return None
    if root is None:
        raise Unavailable(
            f"This project is built with Go {wanted}, but only Go {known.release} is installed. "
            "Run `go version` in the project, which downloads it."
        )
    dependency = Dependency(path, root.release, ECOSYSTEM)
    if path == WHOLE:
        return Installed(dependency, (Tree(root.source, without=("cmd",)),))
    remark = f"This is one package of Go's standard library. Pass another's path as package, or {WHOLE} for them all."
    return Installed(dependency, (Tree(root.source, only=("go.mod", *files)),), remark)


def holding(settings: Settings, builds: list[Build], path: str) -> tuple[Installed, str] | None:
    written = _FILE.search(path)
    local = _local_root(settings)
    roots = (f"{local.source}/", f"{local.folder}/src/") if local else ()
    is_local = path.startswith(roots)
    if is_local:
        file = next(path.removeprefix(root) for root in roots if path.startswith(root))
    else:
        file = written["file"] if written else path  # With `-trimpath`, it begins with the import path.
    folder = posixpath.dirname(file)
    found = package(settings, builds, folder) if folder != WHOLE else None
    if found is None or not any(isinstance(part, Tree) and file in (part.only or ()) for part in found.parts):
        return None
    release = local.release if local and is_local else written["release"] if written else None
    has = found.dependency.version
    if release and not f"{has}.".startswith(f"{release}."):
        raise Unavailable(
            f"That file is of Go {release}, but this project is built with Go {has} here, so its lines may differ. "
            f"Pass package {folder} to read this release."
        )
    if not release:
        found = replace(found, remark=f"The path does not name its release of Go, so lines may differ. {found.remark}")
    return found, file


def _files_of(root: _Root, path: str) -> list[str]:
    folder = below(root.source, path)
    names = names_in(folder) if folder else []
    if not any(name.endswith(".go") for name in names):
        return []
    return [f"{path}/{name}" for name in names if "." in name]


def _local_root(settings: Settings) -> _Root | None:
    """Find the Go that the user installed. A shim on PATH hides which one that is, and then none is guessed."""
    if os.path.isabs(settings.get("GOROOT")):
        folder = settings.get("GOROOT")  # The user chose it, so it needs no proof.
        source = real_folder(f"{folder}/src")
        return _Root(folder, source, _release_at(folder) or "unknown") if source else None
    go = program("go", settings.project.variables.get("PATH", ""))
    if go is None or go.endswith("/snap"):
        return next(filter(None, map(_root_at, _USUAL_ROOTS)), None)
    root = _root_at(os.path.dirname(os.path.dirname(go)))
    return None if root and is_inside(root.source, settings.project.root) else root


def _wanted_release(settings: Settings, builds: list[Build], local: _Root | None) -> str:
    """Return the release to which the go command would switch, or the empty string if it runs itself."""
    if local and release_order(local.release) < _SWITCHES_TOOLCHAINS:
        return ""
    defaults = assignments(text_of(os.path.realpath(f"{local.folder}/go.env"))) if local else {}
    setting = settings.get("GOTOOLCHAIN") or defaults.get("GOTOOLCHAIN") or "auto"
    installed = local.release if local else ""
    least = setting.partition("+")[0]
    wanted = least.removeprefix("go") if least.startswith("go") else installed
    if builds and setting.endswith("auto"):
        wanted = max(wanted, builds[0].release, key=release_order)
    if wanted == installed or not re.fullmatch(r"1\.\d+(?:\.\d+|rc\d+)?", wanted):
        return ""
    return f"{wanted}.0" if re.fullmatch(r"1\.\d+", wanted) else wanted


def _downloaded_root(settings: Settings, release: str) -> _Root | None:
    folder = f"{settings.module_cache}/golang.org"
    names = (name for name in names_in(folder) if name.startswith(f"toolchain@v0.0.1-go{release}."))
    return next(filter(None, (_root_at(f"{folder}/{name}") for name in names)), None)


def _root_at(folder: str) -> _Root | None:
    source = os.path.realpath(f"{folder}/src")  # Debian's is a link.
    release = _release_at(folder)
    return (
        _Root(folder, source, release) if release and text_of(f"{source}/go.mod").startswith("module std\n") else None
    )


def _release_at(folder: str) -> str:
    release = re.match(r"go(\d[\w.]*)", text_of(os.path.realpath(f"{folder}/VERSION")))
    return release[1] if release else ""
