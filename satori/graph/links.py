"""Which repositories of one snapshot use each other's packages.

Code refers only to its own repository and to those that it depends on. So two services that both have a class `User`
are resolved as each would be alone.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from satori.graph.linking import Linking, Offer
from satori.graph.resolving.memo import Memo

if TYPE_CHECKING:
    from satori.graph.file_index import FileIndex
    from satori.graph.files import ParsedFile

T = TypeVar("T")

_FIRST_STEP_DOWN = re.compile(rb"\.\./([\w@][\w.@-]*+)")
_RELATIVE_PATH = re.compile(rb"\.\.[/\\][\w.@/\\-]*+")
_LOADS = re.compile(rb"(?i)import|require|include|from|path|source|load|project")


class _Needs(NamedTuple):
    """What one repository takes directly from the others."""

    taken: dict[str, Offer]  # By name.
    sure: set[str]  # The repositories that it certainly uses.
    rivals: dict[str, set[str]]  # For one that was picked among several with the same package, the others.


class Sight(NamedTuple):
    """The repositories that one can refer to, directly or not."""

    tops: frozenset[str]  # With itself.
    doubtful: frozenset[str]  # Those that it may not use at all: rivals, and what only they lead to.
    rivals: dict[str, set[str]]  # As in `_Needs`. Only the one that was picked is among the `tops`.


class Links:
    """The dependencies between repositories, for one family of languages. A repository is named by its top."""

    def __init__(self, repositories: dict[str, FileIndex], family: str, linking: type[Linking]) -> None:
        self._repositories = repositories
        self._family = family
        self._linking = linking
        self.lists_tests = linking.lists_tests
        self._folder_names = {name for top in repositories for name in top.split("/")}  # A path to one has such a step.
        self._offers: dict[str, list[Offer]] = {}
        self._named: dict[str, list[Offer]] = {}
        self._needs: dict[str, _Needs] = {}
        self._sights: dict[str, Sight] = {}

    def taken_by(self, top: str) -> dict[str, Offer]:
        """Return the packages that a repository takes from others, by name."""
        return self._needs_of(top).taken

    def named_by(self, top: str) -> list[Offer]:
        """Return the others' packages whose names a repository uses, and takes from nowhere."""
        if top not in self._named:
            taken = self.taken_by(top)
            offered = [offer for offer in (*self._offered_to(top), *self._unoffered) if offer.name not in taken]
            self._named[top] = self._ask(top, lambda linking: list(linking.names(offered))) if offered else []
        return self._named[top]

    def sight_of(self, top: str) -> Sight:
        if top not in self._sights:
            sure = self._reached(top, lambda needs: needs.sure)
            tops = self._reached(top, lambda needs: {*needs.sure, *needs.rivals})
            rivals = {one: others for each in tops for one, others in self._needs_of(each).rivals.items()}
            doubtful = {*tops, *(other for others in rivals.values() for other in others)}.difference(sure)
            self._sights[top] = Sight(frozenset(tops), frozenset(doubtful), rivals)
        return self._sights[top]

    def _reached(self, top: str, step: Callable[[_Needs], set[str]]) -> list[str]:
        reached = [each for each in self._repositories if each.startswith(top)]  # Its folder may hold others.
        for each in reached:
            reached += sorted(step(self._needs_of(each)).difference(reached))
        return reached

    def _needs_of(self, top: str) -> _Needs:
        if top not in self._needs:
            self._needs[top] = self._find_needs(top)
        return self._needs[top]

    def _find_needs(self, top: str) -> _Needs:
        """Of several repositories with one package, take the one that is used anyway. Else none is certain."""
        files = self._repositories[top]
        by_path = {*self._reached_by_path(files), *self._hosts_of(top)}
        by_name = self._wanted(top, by_path)
        sole = {next(iter(offers)) for offers in by_name.values() if len(offers) == 1}
        needs = _Needs({}, by_path | sole, {})
        for name, offers in by_name.items():
            choices = sorted(by_path.intersection(offers) or sole.intersection(offers) or offers)
            needs.taken[name] = offers[choices[0]]
            if len(choices) > 1:
                needs.rivals.setdefault(choices[0], set()).update(choices[1:])
        return needs

    def _wanted(self, top: str, by_path: set[str]) -> dict[str, dict[str, Offer]]:
        """Return the offers that a repository would take, by name and then by repository."""
        top_of = self._repositories[top].top_of
        offered = [
            offer._replace(is_reached_by_path=True) if by_path and top_of(f"{offer.path}/") in by_path else offer
            for offer in self._offered_to(top)
        ]
        found: dict[str, dict[str, Offer]] = defaultdict(dict)
        for offer in self._ask(top, lambda linking: list(linking.takes(offered))) if offered else ():
            found[offer.name].setdefault(top_of(f"{offer.path}/"), offer)
        return found

    def _offered_to(self, top: str) -> list[Offer]:
        """A package that a repository has itself is never taken from another, such as its own second clone."""
        if not self._offers:
            self._offers = {each: self._ask(each, lambda own: list(own.offers())) for each in self._repositories}
        own = {offer.name for offer in self._offers[top]}
        return [offer for offers in self._offers.values() for offer in offers if offer.name not in own]

    @cached_property
    def _unoffered(self) -> list[Offer]:
        return [each for top in self._repositories for each in self._ask(top, lambda own: list(own.unoffered()))]

    def _hosts_of(self, top: str) -> list[str]:
        """Return the projects in whose folders a clone lies. A plugin uses its host without declaring that."""
        return [each for each in self._repositories if each != top and top.startswith(each) and self._is_project(each)]

    def _is_project(self, top: str) -> bool:
        """Tell whether code or a build file of this family lies directly in a repository's folder."""
        files = self._repositories[top]
        sources = filter(None, map(files.at, files.paths_in(top[:-1])))
        return any(each.family == self._family or each.path.endswith(self._linking.manifests) for each in sources)

    def _ask(self, top: str, question: Callable[[Linking], T]) -> T:
        memo = Memo()
        try:
            return question(self._linking(self._repositories[top], memo))
        finally:
            memo.clear()  # It refers to the project model, and a cycle would keep the segments pinned.

    def _reached_by_path(self, files: FileIndex) -> Iterator[str]:
        """Yield the repositories into which the code or a build file leads by a relative path."""
        for source in self._with_relative_paths(files):
            text = source.indexed_text
            if not source.path.endswith(self._linking.manifests):  # Code may name a sibling's data, too.
                text = b"\n".join(line for line in text.splitlines() if b"../" in line and _LOADS.search(line))
            for written in set(_RELATIVE_PATH.findall(text)):
                path = posixpath.normpath(posixpath.join(source.folder, written.decode().replace("\\", "/")))
                if not path.startswith(".."):
                    yield files.top_of(f"{path}/")

    def _with_relative_paths(self, files: FileIndex) -> set[ParsedFile]:
        manifests = (files.at(path) for suffix in self._linking.manifests for path in files.paths_with_suffix(suffix))
        found = set(filter(None, manifests))
        for step in files.captured(_FIRST_STEP_DOWN, self._family) & self._folder_names:
            found.update(files.capturing(_FIRST_STEP_DOWN, self._family, step))
        return found
