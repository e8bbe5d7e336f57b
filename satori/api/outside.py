"""Names the package of each callee that is outside the repository, and the call that opens it. It indexes none."""

import functools
import posixpath
import re
from typing import NamedTuple

from msgspec.structs import replace

from satori.api.actor import Actor
from satori.api.lead_records import OutsideCallee
from satori.api.packages import project_of
from satori.api.replies import Place
from satori.api.view import RepoView
from satori.graph.outside import OutsideCall
from satori.index.roots import is_inside
from satori.packages import finding
from satori.packages.records import Dependency, Project, Unavailable
from satori.store.snapshot import Snapshot

_NODE_PACKAGE = re.compile(r".*/node_modules/(?:@[^/]+/)?[^/]+")


class _Provider(NamedTuple):
    """What an import leads to."""

    package: Dependency | None
    problem: str = ""  # Why it cannot be read.


def outside_callees(actor: Actor, repo: RepoView, calls: list[OutsideCall]) -> list[OutsideCallee]:
    """Packages are looked for anew, so that an install is noticed. The finders keep what they have read."""
    project_at = functools.cache(functools.partial(project_of, actor))
    providers: dict[tuple[str, str], _Provider] = {}
    found = []
    for call in calls:
        callee = OutsideCallee(call.tracing.spell(call.origin), repo.address(call.file), call.line)
        found.append(callee)
        if call.tracing.is_standard(call.origin.module):
            callee.standard = True
            continue
        place = _place_of(repo, call.file)
        key = call.tracing.imported_name(call.origin), call.file
        if key not in providers:
            project = project_importing(actor, place, call.file) if place.package else project_at(place)
            providers[key] = _provider(project, call)
        callee.package, callee.problem = providers[key]
        if callee.package and not callee.problem:
            package = _spelling(repo, project_at(replace(place, within="")), callee.package)
            callee.call = place.call("read_file", symbol=callee.name, package=package)
    return found


def project_importing(actor: Actor, place: Place, file: str) -> Project:
    """Describe the project for the imports in a package's file. In `node_modules`, each package has its own."""
    project = project_of(actor, place)
    member = place.installed.members.get(file) if place.installed else None
    own = _NODE_PACKAGE.match(member.path) if member else None
    if own is None or not is_inside(own[0], project.root):
        return project
    return replace(project, folders=(own[0], *project.folders))


def _place_of(repo: RepoView, path: str) -> Place:
    """Return the folder of a file in its repository. That decides among several versions of a package."""
    holders = (part for part in repo.parts if path.startswith(repo.prefix_of(part)))
    part = max(holders, key=lambda part: len(part.place.root), default=repo)
    return replace(part.place, within=posixpath.dirname(path.removeprefix(repo.prefix_of(part))))


def _provider(project: Project, call: OutsideCall) -> _Provider:
    try:
        found = finding.imported(project, call.tracing.imported_name(call.origin), call.language)
    except Unavailable as error:
        return _Provider(_declared(project, call, str(error)), str(error))
    if found is None:
        return _Provider(None, "No manifest of this project names it, and no installed package has it.")
    return _Provider(found.dependency)


def _spelling(repo: RepoView, project: Project, package: Dependency) -> str:
    """Finding it asks every ecosystem, so it is kept until the next edit. Only a manifest's could change it."""
    kept = repo.snapshot.derived(_spellings)
    key = project.root, package
    if key not in kept:
        kept[key] = finding.spelling(project, package)
    return kept[key]


def _spellings(_: Snapshot) -> dict[tuple[str, Dependency], str]:
    return {}


def _declared(project: Project, call: OutsideCall, problem: str) -> Dependency:
    """Name a package that cannot be read: as its manifest does if the problem is about that one, or by its import."""
    declared = (each for each in finding.dependencies(project) if each.ecosystem == call.tracing.ecosystem)
    named = (each for each in declared if problem.startswith(f"{each.name} "))
    return next(named, Dependency(call.origin.module, "", call.tracing.ecosystem))
