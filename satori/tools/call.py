"""One tool call: finding its repository, getting a snapshot, and collecting what every reply carries."""

import math
import os
import sys
import threading
import time
from contextlib import suppress

from satori.errors import NotFound, NotIndexed, NotReady, RequiresReindex, SatoriError
from satori.indexing import catalog
from satori.indexing.failures import WriteFailed
from satori.indexing.repository import Report, Repository, latest_number
from satori.indexing.roots import admits, check_root, is_inside, is_root, root_of
from satori.source.reading import is_unchanged
from satori.store.snapshot import Snapshot
from satori.tools.session import Session
from satori.tools.text import MAX_REPLY_CHARS, spell_call

FIRST_BUILD_SECONDS = 10  # The call that starts a first build waits this long: most repositories are done by then.
SYNC_SECONDS = 2
_MAX_FLAWS = 5


class Call:
    def __init__(self, session: Session, report: Report, abandoned: threading.Event | None = None) -> None:
        self.session = session
        self.report = report
        self.abandoned = abandoned or threading.Event()  # Set when its client no longer waits.
        self.root = ""
        self.within = ""  # What `path` names, from the root.
        self.generation = 0
        self.opened: Repository | None = None
        self.answered_from: Snapshot | None = None
        self.stale = False
        self.freshness_ms = 0.0
        self.warnings: list[dict[str, str]] = []
        self.next_action: dict[str, object] | None = None
        self._is_sessions = False

    @property
    def place(self) -> dict[str, str]:
        """The arguments that a further call needs to reach the same root."""
        return {"path": self.root} if self.root and not self._is_sessions else {}

    @property
    def max_listing_chars(self) -> int:
        """A person can scroll."""
        return sys.maxsize if self.session.command_line else MAX_REPLY_CHARS

    def warn(self, code: str, message: str) -> None:
        self.warnings.append({"code": code, "message": message})

    def warn_of_flaws(self, flaws: list[str]) -> None:
        for flaw in flaws[:_MAX_FLAWS]:
            self.warn("IGNORE_FILE_INVALID", flaw)

    def recommend(self, tool: str, /, **args: object) -> str:
        """Set the next step, and return it as text. A step in another root than the session's gets its `path`."""
        if "path" not in args and "handle" not in args:
            args |= self.place
        self.next_action = {"tool": tool, "args": args}
        return self.spell(tool, **args)

    def spell(self, tool: str, /, **args: object) -> str:
        return spell_call(tool, args, self.session.command_line)

    def locate(self, path: str, nearest: bool = False, exactly: bool = False) -> None:
        """Find the root for `path`: the session's if that admits it, unless the `nearest` or `exactly` it is wanted."""
        session = self.session
        target = session.resolve(path)
        if not os.path.exists(target):
            if not (nearest and catalog.index_folder(target, session.runtime).exists()):  # That can still be cleared.
                what = "does not exist, or has a name that is not UTF-8" if "?" in target else "does not exist"
                raise NotFound(f"{target} {what}. Give `path` as an existing folder or file.")
            exactly = True
        folder = target if os.path.isdir(target) or not os.path.exists(target) else os.path.dirname(target)
        own = session.root = root_of(here) if (here := session.folder()) else ""
        if exactly:
            root = folder
        elif folder == here or (not nearest and self._serves(own, folder)):
            root = own
        else:
            root = root_of(folder)
        check_root(root)
        self._is_sessions = root == own
        self.root, self.within = root, target[len(root) + 1 :]

    def is_indexed(self) -> bool:
        return catalog.index_folder(self.root, self.session.runtime).exists()

    def last_generation(self) -> int:
        """For a reply that used none. It is 0 only if there has never been one, so that the numbers do not go back."""
        with suppress(SatoriError, OSError):
            runtime = self.session.runtime
            return latest_number(
                catalog.index_folder(self.root, runtime), self.session.library.loaded(self.root, runtime)
            )
        return 0

    def repository(self, asked: bool = False) -> Repository:
        """Raises NotIndexed or RequiresReindex, unless it has an index or may be given one without being `asked`."""
        session, root = self.session, self.root
        if session.destinations and not asked and not self.is_indexed() and any(catalog.indexes(root)):
            step = self.recommend("manage_index", action="create", path=root)
            raise RequiresReindex(
                f"{root} is indexed for another provider, model, dimension or store, and that index is kept. This "
                f"session uses {' and '.join(session.destinations)}, and needs its own. See what that sends: {step}"
            )
        if not self.is_indexed() and not catalog.is_explicit(root):
            if not (session.command_line or (self._is_sessions and is_root(root))):
                step = self.recommend("manage_index", action="create", path=root)
                raise NotIndexed(f"{root} is not indexed yet. Index it with {step}")
            if not is_root(root):
                catalog.set_explicit(root, True)
        self.opened = session.library.open(root, session.supply, session.access)
        return self.opened

    def snapshot(self, for_query: bool = False) -> Snapshot:
        """It holds every edit finished before this call, or the reply is marked STALE."""
        self.answered_from = snapshot = self.fresh(self.repository(), for_query)
        self.generation = snapshot.number
        return snapshot

    def fresh(self, repository: Repository, for_query: bool) -> Snapshot:
        has_fallback = repository.writer.snapshot is not None
        seconds = SYNC_SECONDS if has_fallback or repository.building else FIRST_BUILD_SECONDS
        start = time.perf_counter()
        try:
            view = repository.fresh(math.inf if self.session.command_line else seconds, self.report, has_fallback)
            snapshot = repository.with_vectors(view.snapshot) if for_query else view.snapshot
            self.warn_of_flaws(view.listing.flaws)
        except (NotReady, WriteFailed) as error:
            if (last := repository.writer.snapshot) is None:
                raise
            snapshot, self.stale = last, True
            self.warn("STALE", f"This answer is from before the latest edits. {error}")
        self.freshness_ms = 1000 * (time.perf_counter() - start)
        return snapshot

    def is_current(self, snapshot: Snapshot, file: int) -> bool:
        """Whether a file is still as it was indexed. Only a stale snapshot has to look."""
        files = snapshot.files
        return not self.stale or is_unchanged(
            self.root, snapshot.path(file), files.string("language", file), files.item("digest", file)
        )

    @staticmethod
    def _serves(own: str, folder: str) -> bool:
        return bool(own) and is_inside(folder, own) and is_root(own) and admits(own, folder)
