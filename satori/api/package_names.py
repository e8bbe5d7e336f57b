"""Finds the package and the symbol that a name means as importing code writes it, such as `httpx.Client.send`."""

import difflib
from typing import NamedTuple

from msgspec.structs import replace

from satori.api.access import locate
from satori.api.actor import Actor
from satori.api.outside import project_importing
from satori.api.packages import enter_package, project_of
from satori.api.replies import Header, Place
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous, NotFound
from satori.core.ids import SymbolId
from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Vertex
from satori.graph.graph import graph_of
from satori.graph.imported_names import (
    Followed,
    ImportedName,
    as_imported,
    as_qualified,
    follow,
    is_only_imported,
    spellings_in,
)
from satori.graph.resolving.tracing import RESULT
from satori.languages import load_language
from satori.packages import finding
from satori.packages.records import Found, Project, Unavailable

_MAX_PACKAGES = 5  # That one name passes through, as when a framework exports what it takes from a library.
_MAX_SIMILAR = 5


class Lead(NamedTuple):
    package: str  # As a request gives it.
    target: str  # The symbol or the file, as that package names it.
    overloads: tuple[SymbolId, ...] = ()  # The others of its name.


class NameLeads:
    """Follows one name. If that leads into a package but to no definition, `failure` says how far."""

    def __init__(self, workspace: Workspace, actor: Actor, header: Header, path: str) -> None:
        assert header.place
        self.failure: NotFound | None = None
        self._workspace = workspace
        self._actor = actor
        self._header = header
        self._place = header.place
        self._path = path

    def is_imported(self, written: str) -> bool:
        """Tell whether the project's files mean something from outside by the name's first word, and nothing else."""
        repo = self._workspace.view_one(self._actor, self._place, self._header)
        with graph_of(repo.snapshot, repo.name, load_language, wait=False) as graph:
            return is_only_imported(graph, written)

    def from_project(self, written: str) -> Lead | None:
        """Return None if no package is meant, and raise the `failure` if one is and has no such thing to read."""
        repo = self._workspace.view_one(self._actor, self._place, self._header)
        with graph_of(repo.snapshot, repo.name, load_language, wait=False) as graph:
            imported = as_imported(graph, written)
            qualified = as_qualified(graph, written)
        spellings = list(dict.fromkeys(each.spelling for each in imported))
        if len(spellings) > 1 and written not in spellings:
            message = f"The project's imports give {written} several meanings. Repeat the call with one of these."
            raise Ambiguous(message, candidates=spellings)
        imported.sort(key=lambda each: each.spelling != written)
        for name in dict.fromkeys([*imported, *qualified]):
            # The request's own folder decides among several versions, if it names one.
            place = replace(self._place, within=self._place.within or name.folder)
            if lead := self._into(project_of(self._actor, place), name, _MAX_PACKAGES):
                return lead
        if self.failure:
            raise self.failure
        return None

    def within_package(self, written: str) -> Lead | None:
        """Follow a name that starts with an import of the request's own package."""
        package = self._place.package
        assert package
        project = project_of(self._actor, self._place)
        for name in spellings_in(load_language(finding.ECOSYSTEMS[package.ecosystem][0]), written):
            found = self._provider(project, name)
            if found and found.dependency.name == package.name:
                return self._within(self._place, name, _MAX_PACKAGES)
        self.failure = None
        return None

    def _provider(self, project: Project, name: ImportedName) -> Found | None:
        language = finding.ECOSYSTEMS.get(name.tracing.ecosystem, ("",))[0]
        try:
            return finding.imported(project, name.tracing.imported_name(name.origin), language) if language else None
        except Unavailable as error:
            self.failure = self.failure or error
            return None

    def _into(self, project: Project, name: ImportedName, hops: int) -> Lead | None:
        found = self._provider(project, name) if hops else None
        if found is None:
            return None
        own = locate(self._actor, self._path)
        header = Header(own)
        asking = project_of(self._actor, own)
        try:
            place = enter_package(self._actor, header, self._path, found, finding.spelling(asking, found.dependency))
        except Unavailable as error:
            self.failure = self.failure or error
            return None
        return self._within(place, name, hops)

    def _within(self, place: Place, name: ImportedName, hops: int) -> Lead | None:
        assert place.package
        repo = self._workspace.view_one(self._actor, place, Header(place))
        with graph_of(repo.snapshot, repo.name, load_language, wait=False) as graph:
            ways = follow(graph, name)
        for way in ways:
            if way.onward:
                project = project_importing(self._actor, place, way.importer)
                if lead := self._into(project, name._replace(origin=way.onward), hops - 1):
                    return lead
            elif not way.rest:
                first, *others = (vertex.id for vertex in way.found)
                return Lead(place.package.written, str(first), tuple(others))
        nearest = next((way for way in ways if way.found), None)
        if nearest and self._is_nearest(nearest):
            self.failure = _not_defined(place, name, nearest)
        return None

    def _is_nearest(self, way: Followed) -> bool:
        """A further package says more if it is absent or has what this one exports, but not if it has only a base."""
        if self.failure is None:
            return True
        return way.found[0].symbol != NO_SYMBOL and not isinstance(self.failure, Unavailable)


def _not_defined(place: Place, name: ImportedName, way: Followed) -> NotFound:
    assert place.package
    holder = way.found[0]
    missing = next((each for each in way.rest if each != RESULT), RESULT)
    if holder.symbol == NO_SYMBOL:
        call = place.call("file_outline", file=holder.source.path)
    else:
        call = place.call("read_file", symbol=holder.id)
    members = (Vertex(holder.source, symbol) for symbol in holder.source.members_of(holder.symbol))
    by_name = {member.name: member.id for member in members}
    similar = [by_name[each] for each in difflib.get_close_matches(missing, by_name, _MAX_SIMILAR)]
    message = (
        f"In {place.package.name} {place.package.version}, {name.spelling} leads as far as {holder.id}, and no source "
        f"was found for its `{missing}`. If there is one, it is compiled or made at run time. Go on with {call}"
    )
    choices = ["Similar names:", *map(str, similar)] if similar else []
    return NotFound(message, call, candidates=similar, choices=choices)
