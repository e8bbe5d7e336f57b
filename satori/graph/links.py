"""Which repositories of one snapshot use each other's packages.

Code refers only to its own repository and to those that it depends on. So two services that both have a class `User`
are resolved as each would be alone.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from satori.graph.file_index import FileIndex


class Linking(Protocol):
    """What a family of languages says of one repository. The index that it is given lists only that one's files."""

    def provided(self, files: FileIndex) -> Collection[str]:
        """Return the names of the packages that others can take from the repository."""

    def used(self, files: FileIndex, offered: Collection[str]) -> Collection[str]:
        """Return those of the offered packages that the repository depends on."""


class Links:
    """The dependencies between repositories, for one family of languages. A repository is named by its top."""

    def __init__(self, repositories: dict[str, FileIndex], linking: Linking | None) -> None:
        self._repositories = repositories
        self._linking = linking
        self._provided: dict[str, Collection[str]] = {}
        self._direct: dict[str, list[str]] = {}
        self._in_sight: dict[str, frozenset[str]] = {}

    def in_sight_of(self, top: str) -> frozenset[str]:
        """Return a repository and all that it depends on, directly or not."""
        if top not in self._in_sight:
            reached = [top]
            for each in reached:
                reached += [other for other in self._providers_of(each) if other not in reached]
            self._in_sight[top] = frozenset(reached)
        return self._in_sight[top]

    def _providers_of(self, top: str) -> list[str]:
        if top not in self._direct:
            self._direct[top] = self._find_providers(top)
        return self._direct[top]

    def _find_providers(self, top: str) -> list[str]:
        """A package that the repository has itself is never taken from another, such as its own second clone."""
        if self._linking is None:
            return []
        if not self._provided:
            self._provided = {each: self._linking.provided(files) for each, files in self._repositories.items()}
        offered = {name for names in self._provided.values() for name in names}.difference(self._provided[top])
        used = set(self._linking.used(self._repositories[top], offered)) if offered else set()
        return [other for other, names in self._provided.items() if not used.isdisjoint(names)]
