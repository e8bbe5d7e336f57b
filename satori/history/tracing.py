"""Follows a symbol or a range back through the commits, and lists those that touched it.

Git says which commits changed the file. Each step then finds the lines in the parent, so the walk goes on where
`git log -L` ends: at a move within the file, or from another one.
"""

import heapq
import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from satori.history import origins
from satori.history.commits import Commit, Edit, blob_at, changes_of, edits_of, edits_with_renames, read_commits
from satori.history.matching import is_own_work
from satori.history.origins import Located, Spot
from satori.history.versions import MissingContent, Version, Versions
from satori.source import revisions
from satori.source.git import GitFailed

MAX_SECONDS = 15
_FIRST_BATCH = 8  # Git stops as soon as it has so many commits, so a short history is cheap to ask for.
_MAX_BATCH = 256
_READ_AHEAD = 16  # Versions of the file that are read at once.

# Why older commits may be missing.
Gap = Literal["shallow", "missing_content", "withheld", "time"]


class Trace(Struct):
    commits: list[Commit] = []  # The newest first.
    has_more: bool = False  # The walk ended because it had enough.
    is_new: bool = False  # No commit has these lines.
    is_edited: bool = False  # The work tree has changed them.
    gaps: set[Gap] = set()


class _Change(NamedTuple):
    """A commit that changed a file."""

    commit: Commit
    edit: Edit


class Tracer:
    def __init__(
        self, versions: Versions, read_now: Callable[[str], Version | None], check: Callable[[], None]
    ) -> None:
        """`read_now` reads a file of the work tree, by its path from the top level. `check` may raise to stop."""
        self._versions = versions
        self._checkout = versions.checkout
        self._read_now = read_now
        self._check = check
        self._trace = Trace()
        self._batch = _FIRST_BATCH
        self._latest: dict[tuple[str, str], str] = {}  # By a commit and a path: the last commit that changed that.
        self._changes: dict[tuple[str, str], _Change] = {}
        self._unread: dict[str, list[str]] = {}  # By path: the blobs that the walk will come to, in order.
        self._queue: list[tuple[int, int, str, Spot]] = []
        self._arrivals = itertools.count()
        self._queued: set[tuple[str, Spot]] = set()
        self._visited: dict[str, Commit] = {}
        self._earlier: dict[str, list[str]] = defaultdict(list)
        self._touching: set[str] = set()

    def trace(self, now: Located, count: int) -> Trace:
        """List the latest commits that touched some lines of the work tree."""
        trace = self._trace
        self._batch = max(_FIRST_BATCH, 2 * count)
        try:
            start = self._at_head(now)
            trace.is_new = start is None and not trace.gaps
            if start:
                trace.is_edited = start.text != now.text
                self._enqueue(self._checkout.head, start.spot)
                self._walk(count)
        except MissingContent:
            trace.gaps.add("missing_content")
        except GitFailed as error:
            trace.gaps.add("time" if error.timed_out else "missing_content")
        trace.commits = self._in_order()[:count]
        trace.has_more = len(trace.commits) == count and (len(self._touching) > count or bool(self._queue))
        return trace

    def _at_head(self, now: Located) -> Located | None:
        checkout = self._checkout
        path = now.spot.path
        old = self._read(path, blob_at(checkout, checkout.head, path))
        if found := old and origins.in_version(now, path, old):
            return found
        changed = revisions.possibly_changed(checkout.top, checkout.head)
        edits = [Edit(other, "", other, (blob,)) for other, blob in changed.items()]
        return origins.in_other_files(now, edits, self._versions, lambda some: [self._read_now(it.path) for it in some])

    def _walk(self, count: int) -> None:
        deadline = time.monotonic() + MAX_SECONDS
        while self._queue and not self._has_enough(count):
            self._check()
            if time.monotonic() > deadline:
                self._trace.gaps.add("time")
                return
            _, _, id, spot = heapq.heappop(self._queue)
            self._visit(self._changes[id, spot.path], spot)

    def _has_enough(self, count: int) -> bool:
        """A branch that is still to be followed may have a commit of the same second that comes first."""
        if len(self._touching) < count:
            return False
        if all(len(commit.parents) < 2 for commit in self._visited.values()):
            return True
        times = sorted((self._visited[id].time for id in self._touching), reverse=True)
        return -self._queue[0][0] < times[count - 1]

    def _visit(self, change: _Change, spot: Spot) -> None:
        commit, edit = change
        self._visited[commit.id] = commit
        if commit.id in self._checkout.boundary:
            self._trace.gaps.add("shallow")
            return
        version = self._read(spot.path, edit.blob)
        if version is None:
            return
        now = Located(spot, version)
        sources = []
        for parent, blob in zip(commit.parents, edit.old_blobs, strict=False):
            if found := self._in_parent(now, commit, parent, blob):
                sources.append((parent, *found))
        unchanged = [(parent, before, has_moved) for parent, before, has_moved in sources if before.text == now.text]
        if unchanged:  # As git does, follow only the side that a merge took.
            sources = unchanged[:1]
            is_touched = unchanged[0][2] and len(commit.parents) == 1
        else:
            is_touched = is_own_work(now.text, [before.text for _, before, _ in sources])
        if is_touched:
            self._touching.add(commit.id)
        for parent, before, _ in sources:
            if earlier := self._enqueue(parent, before.spot):
                self._earlier[commit.id].append(earlier)

    def _in_parent(self, now: Located, commit: Commit, parent: str, blob: str) -> tuple[Located, bool] | None:
        """Find the lines in a parent, and say whether they came from another file."""
        path = now.spot.path
        edits = None
        if not blob:
            edits = edits_with_renames(self._checkout, commit.id, parent)
            path, blob = next(((it.old_path, it.old_blobs[0]) for it in edits if it.path == path), (path, ""))
        old = self._read(path, blob)
        if found := old and origins.in_version(now, path, old):
            return found, False
        if edits is None:
            edits = edits_with_renames(self._checkout, commit.id, parent)
        found = origins.in_other_files(now, edits, self._versions, self._read_after)
        return (found, True) if found else None

    def _read_after(self, edits: list[Edit]) -> list[Version | None]:
        return self._versions.many([(edit.path, edit.blob) for edit in edits])

    def _read(self, path: str, blob: str) -> Version | None:
        unread = self._unread.get(path, [])
        if blob in unread:
            at = unread.index(blob)
            ahead = unread[at : at + _READ_AHEAD]
            del unread[at : at + _READ_AHEAD]
            try:
                self._versions.many([(path, each) for each in ahead])
            except MissingContent:  # That matters only once the walk comes to the one that is missing.
                unread.clear()
        version = self._versions.at(path, blob)
        if blob and version is None:
            self._trace.gaps.add("withheld")
        return version

    def _enqueue(self, start: str, spot: Spot) -> str | None:
        """Queue the last commit up to `start` that changed the file, and return it."""
        if (start, spot.path) not in self._latest:
            self._list_changes(start, spot.path)
        id = self._latest.get((start, spot.path))
        if id and (id, spot.path) not in self._changes:
            self._list_changes(id, spot.path)
        if id is None or (id, spot.path) not in self._changes:
            return None
        if (id, spot) not in self._queued:
            self._queued.add((id, spot))
            heapq.heappush(self._queue, (-self._changes[id, spot.path].commit.time, next(self._arrivals), id, spot))
        return id

    def _list_changes(self, start: str, path: str) -> None:
        earlier = changes_of(self._checkout, start, path, self._batch)
        self._batch = min(4 * self._batch, _MAX_BATCH)
        if not earlier:
            return
        self._latest[start, path] = next(iter(earlier))
        edits = edits_of(self._checkout, earlier, [path])
        blobs: list[str] = []
        for commit in read_commits(self._checkout, earlier):
            if len(earlier[commit.id]) == len(commit.parents):  # Else git has left out a side that adds nothing.
                self._latest.update(zip(((it, path) for it in commit.parents), earlier[commit.id], strict=True))
            for edit in edits.get(commit.id, []):
                if edit.path == path:
                    self._changes[commit.id, path] = _Change(commit, edit)
                    blobs += edit.blob, *edit.old_blobs
        self._unread[path] = list(dict.fromkeys(filter(None, blobs)))

    def _in_order(self) -> list[Commit]:
        """Sort what was found by time, but never a commit before one that came after it: clocks can be wrong."""
        visited = self._visited
        waiting = Counter(earlier for id in visited for earlier in self._earlier[id])
        arrival = {id: at for at, id in enumerate(visited)}
        ready = sorted((-commit.time, arrival[id], id) for id, commit in visited.items() if not waiting[id])
        ordered = []
        while ready:
            _, _, id = heapq.heappop(ready)
            if id in self._touching:
                ordered.append(visited[id])
            for earlier in self._earlier[id]:
                waiting[earlier] -= 1
                if not waiting[earlier] and earlier in visited:
                    heapq.heappush(ready, (-visited[earlier].time, arrival[earlier], earlier))
        return ordered
