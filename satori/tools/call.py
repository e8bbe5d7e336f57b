"""One tool call: finding its repository, getting a snapshot, and collecting what every reply carries."""

import math
import os
import sys
import threading
import time
from contextlib import suppress

from msgspec import Struct

from satori.core.errors import Denied, NotFound, NotIndexed, NotReady, RequiresReindex, SatoriError
from satori.index import catalog
from satori.index.failures import WriteFailed
from satori.index.reach import is_in_open_work_tree, is_in_workspace, may_reach
from satori.index.repository import Report, Repository, latest_number
from satori.index.roots import admits, check_root, holds_home, is_inside, is_root, root_of
from satori.source.reading import is_unchanged
from satori.store.snapshot import Snapshot
from satori.tools.session import Session
from satori.tools.text import MAX_REPLY_CHARS, spell_call

FIRST_BUILD_SECONDS = 10  # The call that starts a first build waits this long: most repositories are done by then.
SYNC_SECONDS = 2
_MAX_FLAWS = 5


class Question(Struct, frozen=True):
    """What only the client's user can decide."""

    subject: str  # Tells it from other questions, so that an answer is never taken for another's.
    message: str


class Decision(Struct, frozen=True):
    """The user's answer to a question. It comes from the client itself, and never from a call's arguments."""

    subject: str
    agrees: bool


class Call:
    def __init__(
        self,
        session: Session,
        report: Report,
        abandoned: threading.Event | None = None,
        decision: Decision | None = None,
    ) -> None:
        self.session = session
        self.report = report
        self.abandoned = abandoned or threading.Event()  # Set when its client no longer waits.
        self.decision = decision
        self.question: Question | None = None
        self.named_file = ""  # The `file` or `symbol` argument. An absolute one can stand in for `path`.
        self.root = ""
        self.within = ""  # What `path` names, from the root.
        self.generation = 0
        self.opened: Repository | None = None
        self.answered_from: Snapshot | None = None
        self.stale = False
        self.freshness_ms = 0.0
        self.warnings: list[dict[str, str]] = []
        self.guessed_encodings: dict[str, str] = {}  # By file, for those that it has read from disk.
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

    def recommend_indexing(self) -> str:
        if self.session.command_line:
            return self.recommend("manage_index", action="create", path=self.root)
        return self.recommend("index_codebase", path=self.root)

    def spell_indexing(self) -> str:
        if self.session.command_line:
            return self.spell("manage_index", action="create", path=self.root)
        return self.spell("index_codebase", path=self.root)

    def locate(self, path: str, nearest: bool = False, exactly: bool = False) -> None:
        """Find the root for `path`: the session's if that admits it, unless the `nearest` or `exactly` it is wanted."""
        session = self.session
        target = session.resolve(path)
        if not os.path.exists(target):
            if not (
                nearest and catalog.index_folder(target, session.vector_config).exists()
            ):  # That can still be cleared.
                what = "does not exist, or has a name that is not UTF-8" if "?" in target else "does not exist"
                raise NotFound(f"{target} {what}. Give `path` as an existing folder or file.")
            exactly = True
        folder = target if os.path.isdir(target) or not os.path.exists(target) else os.path.dirname(target)
        here = session.workspace.here()
        own = session.workspace.root = root_of(here) if here else ""
        if exactly:
            root = folder
        elif path == "." and (other := self._root_of_named_file(own)):
            root = target = other
        elif folder == here or (not nearest and self._serves(own, folder)):
            root = own
        else:
            root = root_of(folder)
        check_root(root)
        if not self.may_reach(root):
            command = spell_call("manage_index", {"action": "create", "path": root}, as_command=True)
            raise Denied(
                f"{root} is outside this session's workspace, or hidden by its rules. Only the user can open it to "
                f"agents. If it is needed, ask them to run this in their own terminal: {command}"
            )
        self._is_sessions = root == own
        self.root, self.within = root, target[len(root) + 1 :]

    def may_reach(self, root: str) -> bool:
        """A folder that is gone has nothing to show, and its index can be cleared."""
        workspace = self.session.workspace
        if self.session.command_line:
            return True
        return may_reach(root, workspace.open_folders, workspace.root) or not os.path.exists(root)

    def is_indexed(self) -> bool:
        return catalog.index_folder(self.root, self.session.vector_config).exists()

    def last_generation(self) -> int:
        """For a reply that used none. It is 0 only if there has never been one, so that the numbers do not go back."""
        with suppress(SatoriError, OSError):
            vector_config = self.session.vector_config
            return latest_number(
                catalog.index_folder(self.root, vector_config), self.session.library.loaded(self.root, vector_config)
            )
        return 0

    def repository(self, asked: bool = False) -> Repository:
        """Raises NotIndexed or RequiresReindex, unless it has an index or may be given one without being `asked`."""
        session, root = self.session, self.root
        destinations, is_new = session.settings.destinations, not self.is_indexed()
        if destinations and not asked and is_new and any(catalog.indexes(root)):
            step = self.recommend_indexing()
            raise RequiresReindex(
                f"{root} is indexed for another provider, model, dimension or store, and that index is kept. This "
                f"session uses {' and '.join(destinations)}, and needs its own. See what that sends: {step}"
            )
        if session.command_line:
            if (is_new or asked) and not (is_root(root) and is_in_open_work_tree(root)):
                catalog.mark(root, "person")
        elif is_new and not catalog.is_explicit(root) and not self._is_indexed_unasked():
            raise NotIndexed(f"{root} is not indexed yet. Index it with {self.recommend_indexing()}")
        self.opened = session.open_index(root)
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

    def _is_indexed_unasked(self) -> bool:
        """That holds for the work trees that the client has open, and for any if it has said nothing of where it is."""
        workspace = self.session.workspace
        if not is_root(self.root):
            return False
        if self._is_sessions or not workspace.folder or holds_home(workspace.folder):
            return True
        return is_in_workspace(self.root, workspace.open_folders)

    def _root_of_named_file(self, own: str) -> str:
        """Returns the root of an absolute file, if that lies in another root than the session's own."""
        if not os.path.isabs(self.named_file):
            return ""
        folder = os.path.dirname(self.named_file)
        while not os.path.isdir(folder):  # An id's name can hold slashes, and a missing file deserves its own error.
            folder = os.path.dirname(folder)
        folder = os.path.realpath(folder)
        if self._serves(own, folder):
            return ""
        while not is_root(folder) and folder != "/":
            folder = os.path.dirname(folder)
        return folder if folder != own and is_root(folder) else ""

    @staticmethod
    def _serves(own: str, folder: str) -> bool:
        return bool(own) and is_inside(folder, own) and is_root(own) and admits(own, folder)
