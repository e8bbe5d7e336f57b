"""Finds Go's modules and standard library. Files are named by import path, as in `net/http/server.go`."""

import os
import re

from satori.core.errors import Ambiguous
from satori.core.paths import is_inside
from satori.core.wording import first_few
from satori.graph.resolving.project import upwards
from satori.languages.go.terms import usual_name
from satori.packages.ecosystems.go import copies, debian, standard
from satori.packages.ecosystems.go.builds import Build, Requirement, builds_of
from satori.packages.ecosystems.go.settings import ECOSYSTEM, Settings
from satori.packages.projects import has_files
from satori.packages.records import Dependency, Found, Installed, Project, Unavailable, with_remark

NAME = ECOSYSTEM

_CACHED_FILE = re.compile(r"(?:.*/pkg/mod/)?(?P<module>[^@]+)@(?P<version>v\d[^/]*)/(?P<file>.+)")
_COPIED_FILE = re.compile(rf"(?:(?:.*/)?vendor|{debian.SOURCES})/(.+)")


def dependencies(project: Project) -> list[Dependency]:
    settings = Settings(project)
    found: dict[Dependency, None] = {}
    for build in builds_of(settings):
        for requirement in build.requirements.values():
            if requirement.is_direct:
                try:
                    found[copies.copy_of(settings, build, requirement).dependency] = None
                except Unavailable:
                    found[Dependency(requirement.path, "", NAME)] = None
    return list(found)


def named(project: Project, name: str) -> Found | None:
    settings = Settings(project)
    builds = builds_of(settings)
    if found := _by_path(settings, builds, name):
        return found
    path = standard.WHOLE if name in ("go", "stdlib") else _path_called(project, builds, name)
    if path is None:
        return None
    return _by_path(settings, builds, path)


def imported(project: Project, written: str) -> Found | None:
    settings = Settings(project)
    return _by_path(settings, builds_of(settings), written)


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    if not path.endswith((".go", ".s")):
        return None
    settings = Settings(project)
    builds = builds_of(settings)
    path = path.replace("\\", "/")
    if _is_go(project, builds) and (held := standard.holding(settings, builds, path)):
        return held
    if cached := _CACHED_FILE.fullmatch(path):
        return _holding_cached(settings, builds, copies.unescaped(cached["module"]), cached["version"], cached["file"])
    copied = _COPIED_FILE.fullmatch(path)
    found = _module(settings, builds, copied[1]) if copied else None
    return (found, copied[1]) if copied and isinstance(found, Installed) else None


def _holding_cached(
    settings: Settings, builds: list[Build], folder: str, version: str, file: str
) -> tuple[Installed, str] | None:
    """Find a file of a module cache, which may lie anywhere, so that the module's path only ends `folder`."""
    matching = [
        (build, requirement)
        for build in builds
        for requirement in build.requirements.values()
        if f"/{folder}".endswith(f"/{requirement.source}")
    ]
    for build, requirement in matching:
        if requirement.version == version and not requirement.folder:
            found = copies.copy_of(settings, build, requirement)
            return (found, f"{requirement.path}/{file}") if isinstance(found, Installed) else None
    for _, requirement in matching:
        has = "replaces it by a folder" if requirement.folder else f"has {requirement.version}"
        raise Unavailable(
            f"That file is of {requirement.path} {version}, but this project {has}, so its lines may differ. "
            f"Check out the commit that was built, or pass package {requirement.path} to read this project's version."
        )
    return None


def _by_path(settings: Settings, builds: list[Build], path: str) -> Found | None:
    if found := _module(settings, builds, path):
        return found
    if "." in path.partition("/")[0] or not _is_go(settings.project, builds):
        return None
    return standard.package(settings, builds, path)


def _module(settings: Settings, builds: list[Build], path: str) -> Found | None:
    """Find the module that holds an import path. Of several builds, the likeliest that has it decides."""
    owners = [(build, build.requirements[owner]) for build in builds if (owner := _owner(build, path))]
    if not owners:
        is_own = any(build.module and is_inside(path, build.module) for build in builds)
        is_possible = not is_own and "." in path.partition("/")[0] and _is_go(settings.project, builds)
        return debian.module_holding(path) if is_possible else None
    build, requirement = max(owners, key=lambda each: (len(each[1].path), settings.project.accepts(each[1].version)))
    found = copies.copy_of(settings, build, requirement)
    return with_remark(found, _other_versions(settings.project, requirement, owners))


def _owner(build: Build, path: str) -> str | None:
    """Return the required module that an import path is in. The main module's own packages are in none."""
    owner = next((module for module in upwards(path) if module in build.requirements or module == build.module), None)
    return None if owner == build.module else owner


def _other_versions(project: Project, chosen: Requirement, owners: list[tuple[Build, Requirement]]) -> str:
    others = [
        f"{os.path.relpath(build.folder, project.root)} has {other.version}"
        for build, other in owners
        if other.path == chosen.path and other.version not in ("", chosen.version)
    ]
    return f"Other modules of this project differ: {first_few(others)}." if others else ""


def _path_called(project: Project, builds: list[Build], name: str) -> str | None:
    """Find the module that a short name means, such as `gin` or `go-isatty`. Direct dependencies come first."""
    matching = [
        requirement
        for build in builds
        for requirement in build.requirements.values()
        if name in requirement.path and _is_called(requirement.path, name)
    ]
    direct = [requirement for requirement in matching if requirement.is_direct]
    paths = sorted({requirement.path for requirement in direct or matching})
    if not builds and _is_go(project, builds):
        paths = [path for path in debian.usual_paths() if _is_called(path, name)]
    if len(paths) > 1:
        raise Ambiguous(f"Several Go modules are called {name}. Pass one as package: {first_few(paths, 10)}.")
    return paths[0] if paths else None


def _is_called(path: str, name: str) -> bool:
    unversioned = re.sub(r"[/.]v\d+$", "", path)
    return name == usual_name(path) or path.endswith(f"/{name}") or unversioned.endswith(f"/{name}")


def _is_go(project: Project, builds: list[Build]) -> bool:
    """Tell whether the project has Go code, so that `os` or `time` may mean Go's."""
    return bool(builds) or has_files(project, ".go")
