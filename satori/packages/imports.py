"""Finds the packages that many imports lead to, and keeps what a Python environment has answered."""

import functools
from typing import TYPE_CHECKING

from satori.packages import finding
from satori.packages.manifests import Reads, remembered
from satori.packages.records import Found, Installed, Project, Tree

if TYPE_CHECKING:
    from satori.packages.ecosystems.python.choosing import Chooser

_UNSURE_VERSIONS = ("", "unknown")  # As while an installer is at work.


class Imports:
    """Serves one call, in one folder. The environment is chosen anew for each call, but only once."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def find(self, written: str, language: str) -> Found | None:
        """Answer as `finding.imported` does. Only Python's look-ups are slow enough to keep."""
        if language != "python":
            return finding.imported(self.project, written, language)
        from satori.packages.ecosystems import python  # Other languages never need it.

        sites, kept = self._environment
        if written in kept:
            return kept[written]
        found = python.imported(self.project, written, self._chooser)
        if isinstance(found, Installed) and _is_settled_in(found, sites):
            kept[written] = found
        return found

    @functools.cached_property
    def _chooser(self) -> "Chooser":
        from satori.packages.ecosystems.python.choosing import Chooser

        return Chooser(self.project)

    @functools.cached_property
    def _environment(self) -> tuple[tuple[str, ...], dict[str, Installed]]:
        """A borrowed environment answers only for what the manifests ask, so nothing is kept of it."""
        environment = self._chooser.environment_for(self.project.folders[0])
        sites = environment.sites if environment and not environment.is_borrowed else ()
        return sites, _found_in(sites)


def _is_settled_in(package: Installed, sites: tuple[str, ...]) -> bool:
    is_in_sites = all(isinstance(part, Tree) and part.folder in sites for part in package.parts)
    return is_in_sites and package.dependency.version not in _UNSURE_VERSIONS


@remembered
def _found_in(reads: Reads, sites: tuple[str, ...]) -> dict[str, Installed]:
    """Start anew after an install, an upgrade or a removal. Each adds or removes a folder of metadata in a site."""
    for site in sites:
        reads.record(site)
    return {}
