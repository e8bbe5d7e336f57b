"""Finds out what changed in a root: from the watcher's events, or by `stat` where there is no watcher."""

import os
import threading
import time
from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from satori.core.errors import Denied, NotFound
from satori.source.admission import Admission
from satori.source.notes import admission_of
from satori.source.reasons import Skip, unreadable
from satori.source.tree import DirtyPaths, Seen, TooLarge, Tree
from satori.source.watcher import Overflow, Watches

_MAX_DIRTY_FOLDERS = 20_000  # Past this, while no call comes, a walk is cheaper than remembering them.


class Listing(Struct):
    """What a scan reports besides the files."""

    skipped: Counter[str]
    flaws: list[str]
    profile: str
    watched: int  # Folders.
    unwatched: int  # Files that are checked at each call although their folder is watched.
    why_scanning: str
    left_out: Mapping[str, Skip]  # What is skipped and may hold text, by path. A folder's ends in a slash.
    tops: tuple[str, ...] = ()  # The prefixes of the clones within the root.


class Scanner:
    def __init__(self, root: str, watch: bool = True) -> None:
        self._root = root
        self._watch = watch
        self._lock = threading.Lock()
        self._watches = Watches(False)
        self._tree = Tree(root, self._watches)
        self._admission: Admission | None = None  # None until a scan has ended well.
        self._dirty = DirtyPaths()
        self._overflowed = False  # Changes were missed, so the next scan has to look at everything.
        self._refusal = ""  # Why the last scan found the root too large.

    @property
    def files(self) -> dict[str, Seen]:
        """Return the admitted files by path. Only the thread that scans may use them."""
        return self._tree.files

    @property
    def epoch(self) -> object | None:
        """Return a token that stays the same until an event in a watched folder is read, or None with no watcher."""
        watches = self._watches
        return watches.epoch if watches.trusted else None

    def is_quiet(self) -> bool:
        """Say whether nothing has changed since the last scan, in a few system calls. It takes a watcher to say yes."""
        with self._lock:
            if not (self._admission and self._watches.trusted):
                return False
            self._collect_changes(time.time_ns())
            return not (self._dirty or self._overflowed) and self._admission.is_unchanged()

    def scan(self) -> tuple[Listing, set[str] | None]:
        """Bring `files` up to date. Return the listing and the paths that may have changed (None for all)."""
        with self._lock:
            now = time.time_ns()
            admission = self._admission
            if admission:
                self._collect_changes(now)
                self._mark_dirty(admission.tracking_changes())
                if self._refusal and not (self._dirty or self._overflowed) and admission.is_unchanged():
                    raise TooLarge(self._refusal)

            from_scratch = admission is None or bool(self._refusal)
            self._admission = None  # A scan that fails halfway leaves nothing to build on.
            self._refusal = ""
            if from_scratch:
                self._watches.close()
                self._watches = Watches(self._watch)
                self._tree = Tree(self._root, self._watches)
            if admission is None or from_scratch or self._overflowed or not admission.read_set.is_unchanged():
                admission = admission_of(self._root, self._watches.add)
                self._refresh(admission, now, everything=True)
            elif self._dirty:
                self._refresh(admission, now)

            tree = self._tree
            if tree.has_new_link and not from_scratch:  # Its other name may be here too, and got no event.
                self._mark_dirty(list(tree.differing(now)))
                self._refresh(admission, now)
            touched = tree.take_touched()
            tree.has_new_link = False
            self._admission = admission
            return self._listing(admission), None if from_scratch else touched

    def backlog(self) -> int:
        """Empty the kernel's queue before it overflows, and return how many entries wait for a scan."""
        if not self._lock.acquire(blocking=False):
            return 0
        try:
            self._drain()
            return _MAX_DIRTY_FOLDERS if self._overflowed else sum(map(len, self._dirty.values()))
        finally:
            self._lock.release()

    def audit(self) -> None:
        """Look for what inotify cannot see, without holding up a call: open memory maps, new mounts and links."""
        if self._admission and self._watches.trusted:
            paths = list(self._tree.differing(time.time_ns()))
            with self._lock:
                self._mark_dirty(paths)
                self._watches.epoch = object()  # The files that are left out are then looked at too.

    def close(self) -> None:
        with self._lock:
            self._watches.close()
            self._admission = None
            self._watch = False

    def _collect_changes(self, now: int) -> None:
        tree = self._tree
        if not self._watches.trusted:
            self._mark_dirty(list(tree.differing(now)))
            return
        self._drain()
        self._mark_dirty(tree.differing_unwatched(now))
        try:  # No event tells that a folder above the root was renamed.
            status = os.stat(self._root)
            self._overflowed |= (status.st_dev, status.st_ino) != tree.top.identity
        except OSError:
            self._overflowed = True

    def _drain(self) -> None:
        try:
            self._mark_dirty(list(self._watches.drain()))
        except Overflow:
            self._overflowed = True
        if len(self._dirty) > _MAX_DIRTY_FOLDERS:
            self._dirty = DirtyPaths()
            self._overflowed = True

    def _mark_dirty(self, paths: list[str]) -> None:
        for path in paths:
            self._dirty.add(path)

    def _refresh(self, admission: Admission, now: int, everything: bool = False) -> None:
        dirty, self._dirty = self._dirty, DirtyPaths()
        self._overflowed = False
        try:
            self._tree.refresh(admission, dirty, everything, now)
        except TooLarge as error:  # It stands until something changes in the part that was walked.
            self._admission = admission
            self._refusal = str(error)
            raise
        except OSError as error:
            failure = Denied if isinstance(error, PermissionError) else NotFound
            cause = unreadable(error).rule
            raise failure(f"{self._root} cannot be listed: {cause}. Check the path and its permissions.") from None
        finally:
            self._watches.tidy()

    def _listing(self, admission: Admission) -> Listing:
        tree = self._tree
        watches = self._watches
        skipped = +tree.skipped  # A copy, without the reasons whose count has fallen to zero.
        skipped.pop("version_control", None)
        flaws = list(dict.fromkeys(flaw for prefix in sorted(tree.flaws) for flaw in tree.flaws[prefix]))
        flaws += admission.git_flaws()
        unwatched = sum(path in tree.files for path in tree.unwatched)
        profile = admission.config.profile
        tops = tuple(sorted(tree.tops))
        return Listing(skipped, flaws, profile, len(watches), unwatched, watches.problem, tree.left_out(), tops)
