"""The one place that finds out what changed: from the watcher's events, or by `stat` where there is no watcher."""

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
from satori.source.tree import Marks, Seen, TooLarge, Tree
from satori.source.watcher import Overflow
from satori.source.watches import Watches

_MAX_MARKED_FOLDERS = 20_000  # Past this, while no call comes, a walk is cheaper than remembering them.


class Listing(Struct):
    """What a scan has to say besides the files."""

    skipped: Counter[str]
    flaws: list[str]
    profile: str
    watched: int  # Folders.
    unwatched: int  # Files that are checked at each call although their folder is watched.
    why_scanning: str
    left_out: Mapping[str, Skip]  # What is skipped and may hold text, by path. A folder's ends in a slash.


class Scanner:
    def __init__(self, root: str, watch: bool = True) -> None:
        self._root, self._watch = root, watch
        self._lock = threading.Lock()
        self._watches = Watches(False)
        self._tree = Tree(root, self._watches)
        self._admission: Admission | None = None  # None until a scan has ended well.
        self._marks, self._overflowed = Marks(), False
        self._refusal = ""

    @property
    def files(self) -> dict[str, Seen]:
        """By path. Only for the thread that scans."""
        return self._tree.files

    def is_quiet(self) -> bool:
        """Nothing has changed since the last scan. It costs a few system calls, and is never true without a watcher."""
        with self._lock:
            if not (self._admission and self._watches.trusted):
                return False
            self._gather(time.time_ns())
            return not (self._marks or self._overflowed) and self._admission.is_unchanged()

    def scan(self) -> tuple[Listing, set[str] | None]:
        """Also the files that may have changed since the last scan; None if any may have."""
        with self._lock:
            now, admission = time.time_ns(), self._admission
            if admission:
                self._gather(now)
                self._mark(admission.newly_tracked_or_not())
                if self._refusal and not (self._marks or self._overflowed) and admission.is_unchanged():
                    raise TooLarge(self._refusal)
            anew = admission is None or bool(self._refusal)
            self._admission, self._refusal = None, ""  # A scan that fails halfway leaves nothing to build on.
            if anew:
                self._watches.close()
                self._watches = Watches(self._watch)
                self._tree = Tree(self._root, self._watches)
            if admission is None or anew or self._overflowed or not admission.read_set.is_unchanged():
                admission = admission_of(self._root, self._watches.add)
                self._refresh(admission, now, everything=True)
            elif self._marks:
                self._refresh(admission, now)
            tree = self._tree
            if tree.has_new_link and not anew:  # Its other name may be here too, and got no event.
                self._mark(list(tree.differing(now)))
                self._refresh(admission, now)
            touched, tree.touched, tree.has_new_link, self._admission = tree.touched, set(), False, admission
            return self._listing(admission), None if anew else touched

    def backlog(self) -> int:
        """Empty the kernel's queue before it overflows. Returns how many entries wait for a scan."""
        if not self._lock.acquire(blocking=False):
            return 0
        try:
            self._drain()
            return _MAX_MARKED_FOLDERS if self._overflowed else sum(map(len, self._marks.values()))
        finally:
            self._lock.release()

    def audit(self) -> None:
        """Look for what inotify cannot see, without holding up a call: open memory maps, new mounts and links."""
        if self._admission and self._watches.trusted:
            paths = list(self._tree.differing(time.time_ns()))
            with self._lock:
                self._mark(paths)

    def close(self) -> None:
        with self._lock:
            self._watches.close()
            self._admission, self._watch = None, False

    def _gather(self, now: int) -> None:
        tree = self._tree
        if not self._watches.trusted:
            self._mark(list(tree.differing(now)))
            return
        self._drain()
        self._mark(tree.differing_unwatched(now))
        try:  # No event tells that a folder above the root was renamed.
            status = os.stat(self._root)
            self._overflowed |= (status.st_dev, status.st_ino) != tree.top.identity
        except OSError:
            self._overflowed = True

    def _drain(self) -> None:
        try:
            self._mark(list(self._watches.drain()))
        except Overflow:
            self._overflowed = True
        if len(self._marks) > _MAX_MARKED_FOLDERS:
            self._marks, self._overflowed = Marks(), True

    def _mark(self, paths: list[str]) -> None:
        for path in paths:
            self._marks.add(path)

    def _refresh(self, admission: Admission, now: int, everything: bool = False) -> None:
        marks, self._marks, self._overflowed = self._marks, Marks(), False
        try:
            self._tree.refresh(admission, marks, everything, now)
        except TooLarge as error:  # It stands until something changes in the part that was walked.
            self._admission, self._refusal = admission, str(error)
            raise
        except OSError as error:
            failure, cause = Denied if isinstance(error, PermissionError) else NotFound, unreadable(error).rule
            raise failure(f"{self._root} cannot be listed: {cause}. Check the path and its permissions.") from None
        finally:
            self._watches.tidy()

    def _listing(self, admission: Admission) -> Listing:
        tree, watches = self._tree, self._watches
        skipped = +tree.skipped
        skipped.pop("version_control", None)
        flaws = list(dict.fromkeys(flaw for prefix in sorted(tree.flaws) for flaw in tree.flaws[prefix]))
        flaws += admission.git_flaws()
        unwatched = sum(path in tree.files for path in tree.unwatched)
        profile = admission.config.profile
        return Listing(skipped, flaws, profile, len(watches), unwatched, watches.problem, tree.left_out())
