"""Finds Python distributions in a project's environment, and the standard library of its interpreter."""

import os
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from satori.core.paths import is_inside
from satori.packages.ecosystems.python import requirements, stdlib
from satori.packages.ecosystems.python.choosing import Chooser
from satori.packages.ecosystems.python.distributions import Site, module_of
from satori.packages.ecosystems.python.requirements import normalised
from satori.packages.ecosystems.python.scope import Scope
from satori.packages.paths import is_plain_path
from satori.packages.projects import has_files
from satori.packages.records import Dependency, Found, Installed, Project, Tree, Unavailable, with_other_versions

NAME = "python"

_NAME = re.compile(r"\w[\w.-]{0,300}")
_IN_SITE = re.compile(r"(?:.*/)?(?:site|dist)-packages/(.+)|.*/archive-v\d+/[^/]+/(.+)")
_IN_LIBRARY = re.compile(r".*/(?:lib(?:64)?/(?:python|pypy)(\d\.\d+)t?|Lib)/(.+)")
_FROZEN = re.compile(r"<frozen ([\w.]+)>")


def dependencies(project: Project) -> list[Dependency]:
    found: dict[Dependency, None] = {}
    for scope in _scopes(project):
        for key, (name, _) in scope.wanted.items():
            found[Dependency(name, scope.version_of(key), NAME)] = None
    return list({(normalised(each.name), each.version): each for each in found}.values())


def named(project: Project, name: str) -> Found | None:
    found = _find(project, name, lambda scope: scope.named(name))
    is_open = len(project.folders) > 1 and not project.version
    return _with_others(project, found) if isinstance(found, Installed) and is_open else found


def imported(project: Project, written: str, chooser: Chooser | None = None) -> Found | None:
    """Several look-ups of one call may share a `chooser`."""
    return _find(project, written, lambda scope: scope.imported(written), chooser)


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    path = path.replace("\\", "/")
    if frozen := _FROZEN.fullmatch(path):
        path = f"/Lib/{frozen[1].replace('.', '/')}.py"
    in_site, in_library = _IN_SITE.fullmatch(path), _IN_LIBRARY.fullmatch(path)
    match = in_site or in_library
    file = match[match.lastindex or 0] if match else ""
    if not is_plain_path(file):
        return None
    scopes = list(_scopes(project))
    own = [scope for scope in scopes if scope.is_own or scope.has(path)]
    for scope in sorted(own or scopes[:1], key=lambda scope: not scope.has(path)):
        found = scope.in_sites(file) if in_site else scope.standard(file.partition("/")[0].removesuffix(".py"))
        if isinstance(found, Installed) and _has_file(found, file):
            if not in_site and in_library and not f"{found.dependency.version}.".startswith(f"{in_library[1] or 3}."):
                raise Unavailable(
                    f"{file} ran on Python {in_library[1]}, and this project has {found.dependency.version}."
                )
            return found, file
    return None


def _has_file(package: Installed, file: str) -> bool:
    return any(isinstance(part, Tree) and os.path.isfile(f"{part.folder}/{file}") for part in package.parts)


def _find(
    project: Project, name: str, look: Callable[[Scope], Found | None], chooser: Chooser | None = None
) -> Found | None:
    """Look in the project's own environments, and only then in a borrowed one."""
    if not _NAME.fullmatch(name):
        return None
    scopes: list[Scope] = []
    tried = set()
    for scope in _scopes(project, chooser):
        is_meant = not scopes and scope.folder != project.root and is_inside(project.folders[0], scope.folder)
        scopes.append(scope)
        if scope.environment not in tried and (scope.is_own or (is_meant and scope.asks_for(name))):
            tried.add(scope.environment)
            if found := look(scope):
                return found
            if is_meant:  # Another folder's environment may have it, but not at this one's version.
                scope.explain_absence(name)
    has_own = any(scope.is_own for scope in scopes)
    for scope in scopes:
        may_borrow = not scope.is_own and (scope.asks_for(name) or (scope is scopes[0] and not has_own))
        if may_borrow and (found := look(scope)):
            return found
        scope.explain_absence(name)
    if scopes:
        stdlib.explain_absence(min(scopes, key=lambda scope: not scope.is_own).environment, module_of(name))
    return None


def _with_others(project: Project, found: Installed) -> Found:
    """Name the other versions that the project's folders have."""
    key = normalised(found.dependency.name)
    asking = tuple(folder for folder in project.folders if key in requirements.wanted_by(folder, project.root))
    scopes = _scopes(replace(project, folders=asking)) if asking else ()
    return with_other_versions(
        project, found, {scope.folder: scope.version_of(key) for scope in scopes if scope.is_own}
    )


def _scopes(project: Project, chooser: Chooser | None = None) -> Iterator[Scope]:
    """Yield the project's folders that have Python in them, the likeliest first."""
    chooser = chooser or Chooser(project)
    sites: dict[str, Site] = {}
    has_any = False
    for folder in project.folders:
        is_likeliest = is_inside(project.folders[0], folder)
        if requirements.has_manifest(folder) or (is_likeliest and chooser.tied_to(folder)):
            has_any = True
            yield Scope(project, folder, chooser.environment_for(folder), sites)
    # The system's Python must not answer for a project in another language.
    if not has_any and has_files(project, ".py", ".ipynb"):
        folder = next(iter(project.folders), project.root)
        yield Scope(project, folder, chooser.environment_for(folder), sites)
