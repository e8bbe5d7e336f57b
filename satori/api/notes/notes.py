"""One call's access to a repository's notes, and to the code that they are anchored to."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from satori.api.access import locate
from satori.api.actor import Actor, Permission
from satori.api.files import Files
from satori.api.ranker import Ranker
from satori.api.replies import Header, Place
from satori.api.symbols import find_symbol
from satori.api.targets import parse_range
from satori.api.view import RepoView
from satori.api.workspace import Workspace, view_of
from satori.core.errors import Invalid, NotReady, SatoriError
from satori.core.wording import count
from satori.index.failures import WriteFailed
from satori.index.repository import Repository
from satori.notes.cache import note_cache_of
from satori.notes.checker import AnchorChecks, CheckReport
from satori.notes.code import CodeTracker
from satori.notes.folder import has_notes_folder
from satori.notes.notebook import path_of
from satori.search.query.parsing import Query
from satori.store.snapshot import Snapshot
from satori.store.vectors import QueryVector

ASIDE_SECONDS = 2  # For notes that are only mentioned beside an answer about code.
_MAX_NAMED_FLAWS = 3


def locate_notes(actor: Actor, permission: Permission, path: str) -> Place:
    """Check that the actor may do this with notes, and find the root whose notes they are."""
    actor.require_memory()
    actor.require(permission)
    return replace(locate(actor, path), within="")


class Notes:
    def __init__(
        self,
        workspace: Workspace,
        actor: Actor,
        place: Place,
        header: Header,
        with_vectors: bool = False,
        is_aside: bool = False,
        code: RepoView | None = None,
    ) -> None:
        """Wait for the notes' index. `code` is the view that the call has answered from, if it has one."""
        self.place = place
        self._workspace = workspace
        self._actor = actor
        self._header = header
        self._is_aside = is_aside
        self._pins: dict[str, str] = {}
        self._seconds = ASIDE_SECONDS if is_aside else actor.role.notes_seconds
        self._code_repository = workspace.repository(actor, place)
        self._code_snapshot = code.snapshot if code and not code.is_stale else None
        self._snapshot = self._wait_for_notes(with_vectors)  # The notebook does not keep it alive.
        cache = note_cache_of(self._code_repository, workspace.indexer.workers)
        self.notebook = cache.notebook(self._snapshot)
        self.checker = cache.checker

    def query_vector(self, query: Query, is_for_reading: bool) -> QueryVector | None:
        if self._snapshot is None:
            return None
        return Ranker(self._workspace, self._actor, self.place, self._header, is_for_reading).query_vector(
            self._snapshot, query
        )

    def warn_of_flaws(self) -> None:
        flawed = self.notebook.flawed
        for note in flawed[:_MAX_NAMED_FLAWS]:
            self._header.warn("NOTE_INVALID", f"{path_of(note)} {note.flaw}. It is left as it is, and not used.")
        if len(flawed) > _MAX_NAMED_FLAWS:
            self._header.warn("NOTE_INVALID", f"`satori notes lint` names {len(flawed) - _MAX_NAMED_FLAWS:,} more.")

    def check(self, anchors: list[str]) -> AnchorChecks:
        return self._check(self.checker.check, anchors).checks

    def check_active(self) -> CheckReport:
        return self._check(self.checker.check_all, self.notebook.anchored)

    @contextmanager
    def code(self) -> Iterator[CodeTracker]:
        """Lock the checker on a snapshot of the code that is not stale."""
        if self._code_snapshot is None:
            repository = self._code_repository
            repository.expect_search()  # Anchors need no references, and a session often starts with its brief.
            fresh = repository.fresh(self._patience(repository), self._actor.report, impatient=True)
            self._code_snapshot = fresh.snapshot
            self._header.generation = self._header.generation or fresh.snapshot.number
        with self.checker.locked_on(self._code_snapshot, self._seconds) as code:
            yield code

    def files(self) -> Files:
        """Open the code's files. Their warnings are dropped, since the reply shows none of them."""
        return Files(self._workspace, self._actor, self.place, Header())

    def pin(self, target: str) -> str:
        """Make the anchor for a symbol or a file, written as any tool takes it."""
        if target not in self._pins:  # Many notes of one decision may share it.
            self._pins[target] = self._pin(target)
        return self._pins[target]

    def _pin(self, target: str) -> str:
        files = self.files()
        try:
            symbol_id = find_symbol(files, target).id
        except (NotReady, WriteFailed):
            raise
        except SatoriError as error:
            cause = str(error).replace("as `symbol`", "in its place")
            if parse_range(target, files.is_file):
                cause = "It cannot be a range of lines. Name the symbol, or one line in it."
            message = f"Nothing was saved, because of an anchor. {cause}"
            raise type(error)(message, error.next_call, **error.fields) from None
        with self.code() as code:
            unit = code.unit(symbol_id.file, symbol_id.qualified)
            if unit is None:
                raise Invalid(f"Nothing was saved: {symbol_id.file} has just changed. Repeat the call.")
            return str(self.checker.pin(unit))

    def _wait_for_notes(self, with_vectors: bool) -> Snapshot | None:
        """Return None if there is no notes folder. Raise Denied if a link or a file has its place."""
        if not has_notes_folder(self.place.root):
            return None
        repository = self._workspace.notes_repository(self._actor, self.place)
        if self._is_aside:
            return repository.fresh(self._patience(repository), self._actor.report).snapshot
        notes = view_of(self._actor, self.place, repository, with_vectors, time.monotonic())
        self._header.warnings += notes.warnings
        return notes.snapshot

    def _patience(self, repository: Repository) -> float:
        return 0 if self._is_aside and repository.building else self._seconds

    def _check(self, decide: Callable[[Collection[str], float], CheckReport], anchors: Collection[str]) -> CheckReport:
        """An anchor that is not checked in time is UNKNOWN, with a warning."""
        report = CheckReport(AnchorChecks(), len(anchors))
        remedy = "Repeat the call in a moment."
        try:
            if anchors:
                with self.code():
                    report = decide(anchors, time.monotonic() + self._seconds)
        except (NotReady, WriteFailed) as error:
            remedy = str(error)
        if report.unknown:
            unchecked = count(report.unknown, "anchor")
            self._header.warn("ANCHORS_UNCHECKED", f"The code of {unchecked} is not checked yet. {remedy}")
        return report
