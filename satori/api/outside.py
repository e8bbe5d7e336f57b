"""Names the package of each callee that is outside the repository, and the call that opens it. It indexes none."""

import posixpath
import re
from typing import NamedTuple

from msgspec.structs import replace

from satori.api.actor import Actor
from satori.api.lead_records import OutsideCallee
from satori.api.packages import project_of
from satori.api.replies import Place
from satori.api.view import RepoView
from satori.core.paths import is_inside
from satori.graph.outside import OutsideCall
from satori.packages import finding
from satori.packages.imports import Imports
from satori.packages.records import Dependency, Project, Unavailable
from satori.store.snapshot import Snapshot

_NODE_PACKAGE = re.compile(r".*/node_modules/(?:@[^/]+/)?[^/]+")


class _Provider(NamedTuple):
    """What an import leads to."""

    package: Dependency | None
    problem: str = ""  # Why it cannot be read.


def outside_callees(actor: Actor, repo: RepoView, calls: list[OutsideCall]) -> list[OutsideCallee]:
    """Each call checks what is installed, so that it names no stale version."""
    importers: dict[str, _Importer] = {}
    found = []
    for call in calls:
        callee = OutsideCallee(call.tracing.spell(call.origin), repo.address(call.file), call.line)
        found.append(callee)
        if call.tracing.is_standard(call.origin.module):
            callee.standard = True
            continue
        importer = importers[call.file] = importers.get(call.file) or _Importer(actor, repo, call.file)
        callee.package, callee.problem = importer.provider(call)
        if callee.package and not callee.problem:
            package = importer.spelling(callee.package)
            callee.call = importer.place.call("read_file", symbol=callee.name, package=package)
    return found


def project_importing(actor: Actor, place: Place, file: str) -> Project:
    """Describe the project for the imports in a package's file. In `node_modules`, each package has its own."""
    project = project_of(actor, place)
    member = place.installed.members.get(file) if place.installed else None
    own = _NODE_PACKAGE.match(member.path) if member else None
    if own is None or not is_inside(own[0], project.root):
        return project
    return replace(project, folders=(own[0], *project.folders))


class _Importer:
    """Finds the packages that one file imports. Its folder decides among several versions."""

    def __init__(self, actor: Actor, repo: RepoView, file: str) -> None:
        holders = (part for part in repo.parts if file.startswith(repo.prefix_of(part)))
        part = max(holders, key=lambda part: len(part.place.root), default=repo)
        place = self.place = replace(part.place, within=posixpath.dirname(file.removeprefix(repo.prefix_of(part))))
        project = project_importing(actor, place, file) if place.package else project_of(actor, place, part.snapshot)
        self._actor = actor
        self._snapshot = None if place.package else part.snapshot
        self._imports = Imports(project)
        self._providers: dict[str, _Provider] = {}
        self._spellings = part.snapshot.derived(_spellings)
        self._unreadable = part.snapshot.derived(_unreadable)

    def provider(self, call: OutsideCall) -> _Provider:
        written = call.tracing.imported_name(call.origin)
        if written not in self._providers:
            self._providers[written] = self._find(written, call)
        return self._providers[written]

    def spelling(self, package: Dependency) -> str:
        """Finding it asks every ecosystem, so it is kept until the next edit. Only a manifest's could change it."""
        key = self.place.root, package
        if key not in self._spellings:
            project = project_of(self._actor, replace(self.place, within=""), self._snapshot)
            self._spellings[key] = finding.spelling(project, package)
        return self._spellings[key]

    def _find(self, written: str, call: OutsideCall) -> _Provider:
        try:
            found = self._imports.find(written, call.language)
        except Unavailable as error:
            problem = str(error)
            key = self.place.root, written, problem
            if key not in self._unreadable:
                self._unreadable[key] = _declared(self._imports.project, call, problem)
            return _Provider(self._unreadable[key], problem)
        if found is None:
            return _Provider(None, "No installed package has this import.")
        return _Provider(found.dependency)


def _spellings(_: Snapshot) -> dict[tuple[str, Dependency], str]:
    return {}


def _unreadable(_: Snapshot) -> dict[tuple[str, str, str], Dependency]:
    """Naming one reads every manifest. Its problem is in the key: that names the folder, and an install changes it."""
    return {}


def _declared(project: Project, call: OutsideCall, problem: str) -> Dependency:
    """Name a package that cannot be read: as its manifest does if the problem is about that one, or by its import."""
    declared = finding.dependencies(project, call.tracing.ecosystem)
    named = (each for each in declared if problem.startswith(f"{each.name} "))
    return next(named, Dependency(call.origin.module, "", call.tracing.ecosystem))
