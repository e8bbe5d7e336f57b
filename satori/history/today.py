"""Gives the symbols of old commits the ids that they have today, after renames and moves."""

import time
from collections.abc import Callable
from contextlib import suppress

from satori.core.ids import SymbolId
from satori.history.commits import Commit, blob_at, deletions_of, renames_in
from satori.history.comparisons import Touch
from satori.history.matching import Definition, counterpart, is_same, only_in
from satori.history.touched import Touched
from satori.history.versions import MissingContent, Version, Versions
from satori.source.git import GitFailed

_MAX_HOMES = 5  # Files that define a symbol of the same name, and are compared with it.


class Today:
    """Paths are from the top level."""

    def __init__(
        self,
        versions: Versions,
        read_now: Callable[[str], Version | None],
        files_defining: Callable[[str, str], list[str] | None],
        deadline: float,
    ) -> None:
        """`files_defining` takes a name and a qualified name, and gives None while the index is not ready.

        From then on, and after the `deadline`, a symbol is found only in its own file.
        """
        self.has_given_up = False  # On looking in other files.
        self._versions = versions
        self._checkout = versions.checkout
        self._read_now = read_now
        self._files_defining = files_defining
        self._deadline = deadline
        self._removals: dict[str, list[Commit]] = {}  # By path, the oldest first.
        self._renames: dict[str, dict[str, str]] = {}  # By commit: the new paths by the old.
        self._blobs: dict[tuple[str, str], str] = {}
        self._old_texts: dict[tuple[str, str], Version | None] = {}  # By path and blob.

    def prepare(self, found: list[Touched]) -> None:
        """Learn where the files that are gone went. One walk of the history serves all of them."""
        self._read_old_texts(found)
        since = min((each.commit.time for each in found), default=0)
        paths = {touch.path for each in found for touch in each.touches}
        while gone := {path for path in paths if path not in self._removals and not self._read_now(path)}:
            if not self._has_time():
                return
            self._removals.update((path, []) for path in gone)
            paths = set()
            try:
                deletions = deletions_of(self._checkout, frozenset(gone), since)
            except GitFailed:
                self.has_given_up = True
                return
            for commit, removed in deletions:
                for path in gone.intersection(removed):
                    self._removals[path].append(commit)
                    paths.add(self._renamed(commit).get(path, path))

    def id_of(self, commit: Commit, touch: Touch) -> SymbolId | None:
        """Return None if the symbol is gone."""
        now = self._read_now(self._path_now(commit, touch.path))
        then = self._old_texts.get(touch.source) if touch.source else None
        if then is None or touch.symbol is None:
            return SymbolId(now.file.path) if now else None
        known = Definition(then, touch.symbol)
        found = (now and counterpart(known, now)) or self._elsewhere(commit, known, now)
        return SymbolId(found.version.file.path, found.symbol.qualified) if found else None

    def _read_old_texts(self, found: list[Touched]) -> None:
        sources = list({touch.source for each in found for touch in each.touches if touch.source and touch.symbol})
        try:
            self._old_texts = dict(zip(sources, self._versions.many(sources), strict=True))
        except MissingContent:
            raise GitFailed("files that it had a moment ago are gone") from None
        self._versions.parse(self._old_texts.values())

    def _path_now(self, commit: Commit, path: str) -> str:
        since = commit.time
        passed = set()
        while not self._read_now(path):
            removals = (it for it in self._removals.get(path, []) if it.time >= since and it.id not in passed)
            removal = next(removals, None)
            if removal is None:
                break
            passed.add(removal.id)
            since = removal.time
            path = self._renamed(removal).get(path, path)
        return path

    def _renamed(self, commit: Commit) -> dict[str, str]:
        if commit.id not in self._renames and self._has_time():
            edits = renames_in(self._checkout, commit.id, commit.parents[0])
            self._renames[commit.id] = {edit.old_path: edit.path for edit in edits}
        return self._renames.get(commit.id, {})

    def _elsewhere(self, commit: Commit, known: Definition, own: Version | None) -> Definition | None:
        """Find a symbol of the same name and much the same text, in a file that did not have it before the commit."""
        if not self._has_time():
            return None
        name = known.symbol.name
        homes = self._files_defining(name, known.symbol.qualified)
        self.has_given_up = homes is None
        if not homes or (known.is_short and len(homes) > 1):  # Such as a logger, which many files have.
            return None
        for path in homes[:_MAX_HOMES]:
            home = self._read_now(path)
            if home is None or home is own:
                continue
            namesakes = (Definition(home, symbol) for symbol in home.symbols if symbol.name == name)
            found = next((each for each in namesakes if is_same(known, each)), None)
            with suppress(MissingContent, GitFailed):
                if found and found in only_in(home, self._before(commit, path)):
                    return found
        return None

    def _before(self, commit: Commit, path: str) -> Version | None:
        key = commit.parents[0] if commit.parents else commit.id, path
        if key not in self._blobs:
            self._blobs[key] = blob_at(self._checkout, *key)
        return self._versions.at(path, self._blobs[key])

    def _has_time(self) -> bool:
        self.has_given_up = self.has_given_up or time.monotonic() > self._deadline
        return not self.has_given_up
