"""One open repository, as its callers see it. A call waits for the loop only if something has changed."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from satori.core.errors import NotReady, RequiresReindex, SatoriError
from satori.index.events import (
    Completion,
    DamageFound,
    DamageReported,
    RebuildReported,
    RebuildWanted,
    ReferencesWanted,
    SearchComing,
    SettleWanted,
    SyncWanted,
    TablesLost,
    Tick,
)
from satori.index.loop import Loop, State
from satori.index.progress import in_words
from satori.index.services import Selection, Services
from satori.index.workers import BATCH_FILES, Workers
from satori.index.writer import SyncResult, Writer
from satori.store.draft import Draft
from satori.store.generations import Generations
from satori.store.snapshot import Snapshot

SCAN_SECONDS = 20  # A scan is part of every answer, so it is waited for even by a call that will not wait for a build.
VECTORS_SECONDS = 1  # A query waits for a provider's vectors until this long after the edit.
AUDIT_SECONDS = 30
_MAX_AWAITED_CHUNKS = 200
_AUDIT_SHARE = 0.005  # Audits take at most this share of one core.
_REPORT_SECONDS = 0.2
_HOPELESS = 3  # An impatient call does not wait for a sync whose estimate is this many times its patience.

Report = Callable[[dict[str, object]], None]  # It is told the progress while a call waits, and may raise to end that.


class Health(Struct, frozen=True):
    """What a user is to know of an index besides its content."""

    state: State
    progress: dict[str, object] | None  # None unless the index is being built.
    damage: list[str]  # The stored files that are damaged, or have been mended since a user last heard.
    is_damaged: bool  # They are not mended yet.
    rebuild_was_interrupted: bool
    job_failure: SatoriError | None  # The job will be tried again.
    store_problem: str


class Repository:
    def __init__(self, root: str, folder: Path, workers: Workers, services: Services) -> None:
        self.root = root
        self.folder = folder
        self.last_used = time.monotonic()
        self._workers = workers
        self._services = services
        self._writer = Writer(root, folder, workers, services)
        self._loop = Loop(self._writer, services)
        self._backlog = 0
        self._audited_at = 0.0
        self._next_audit_at = self.last_used + AUDIT_SECONDS

    # Snapshots.

    @property
    def snapshot(self) -> Snapshot | None:
        """Return the last snapshot, which may lack the latest edits."""
        return self._writer.snapshot

    @property
    def watch_epoch(self) -> object | None:
        """Return the scanner's `epoch`. After `fresh`, it reflects every edit finished before that call."""
        return self._writer.tracker.scanner.epoch

    def last_sync(self) -> SyncResult | None:
        """Return the last snapshot with its listing, or None until a sync has ended well."""
        return self._writer.last_sync()

    def expect_search(self) -> None:
        """Have a first build, if the next sync is one, publish what a search needs before it reads references."""
        if self.snapshot is None:
            self._loop.post(SearchComing())

    def start_sync(self) -> None:
        """Start a sync without waiting for it."""
        self._loop.post(SyncWanted(Completion()))

    def current_or_start_sync(self) -> SyncResult | None:
        """Return what `fresh` would, if nothing has changed. Otherwise start a sync without waiting for it."""
        result = self._loop.result_if_current()
        if result is None:
            self.start_sync()
        return result

    def fresh(self, seconds: float, report: Report, impatient: bool = False, catch_up_seconds: float = 0) -> SyncResult:
        """Return a snapshot with every edit finished before this call.

        Raises NotReady after `seconds`, while the work goes on. An `impatient` call gives up as soon as it is plain
        that those will not be enough. While a sync that updates a snapshot may still end within `catch_up_seconds`,
        the call waits for it all the same.
        """
        start = time.monotonic()

        def deadline() -> float:
            if self._may_catch_up_by(start + catch_up_seconds):
                return math.inf
            return start + self._patience_for_sync(seconds, impatient)

        result = self._loop.result_if_current()
        while result is None:
            synced = Completion()
            self._loop.post(SyncWanted(synced))
            self._wait(synced, deadline, report)
            result = self.last_sync()  # It is None if a later sync has found damage.
        return result

    def settled(self, seconds: float, report: Report) -> SyncResult:
        """Return a fresh snapshot once every vector that can be had is in and stored, and all of it is on disk."""
        start = time.monotonic()

        def deadline() -> float:
            is_slow = self.building or self._services.loader.fetching
            return start + (seconds if is_slow else max(seconds, SCAN_SECONDS))

        synced, settled = Completion(), Completion()
        self._loop.post(SyncWanted(synced), SettleWanted(settled))
        try:
            self._wait(synced, lambda: start + self._patience_for_sync(seconds, impatient=False), report)
            self._wait(settled, deadline, report)
        finally:
            settled.cancel()  # The jobs go on, but later edits are not sent to a provider for a call that has gone.
        return self.fresh(start + seconds - time.monotonic(), report)

    def await_references(self, seconds: float, report: Report, impatient: bool = False) -> None:
        """Wait for the references that a first build has left for later. Raises NotReady after `seconds`."""
        if (seconds <= 0 or (impatient and self._is_hopeless(seconds))) and self._writer.lacks_references:
            raise self._not_ready(self.progress())
        deadline = time.monotonic() + seconds
        read = Completion()
        self._loop.post(ReferencesWanted(read))
        self._wait(read, lambda: deadline, report)

    def with_vectors(self, snapshot: Snapshot) -> Snapshot:
        """Return that snapshot or a later one, after waiting a moment for the vectors that a provider owes an edit."""
        while self._services.is_served and time.monotonic() < self._loop.edited_at + VECTORS_SECONDS:
            are_coming = self._loop.has_long_job
            snapshot = self.snapshot or snapshot
            lacking = sum(len(segment.chunks) for segment in snapshot.segments if not segment.vectors)
            if not (are_coming and 0 < lacking <= _MAX_AWAITED_CHUNKS):
                break
            time.sleep(0.005)
        return snapshot

    def draft(self) -> Draft:
        """Return a folder for a segment that is never published. If the host is killed, a sweep removes it."""
        return self._writer.generations.draft()

    # Status.

    @property
    def busy(self) -> bool:
        return self._loop.busy

    @property
    def building(self) -> bool:
        """Say whether work is under way that takes longer than a scan."""
        return self._loop.is_indexing or self._loop.has_long_job

    @property
    def is_damaged(self) -> bool:
        return bool(self._writer.damage)

    @property
    def embedding_problem(self) -> str:
        """Return why the last try to embed this index's chunks failed, or an empty string."""
        return self._services.breaker.problem

    def progress(self) -> dict[str, object]:
        return self._loop.progress.report()

    def health(self) -> Health:
        """Return the index's condition for a user to see. A problem that is over is returned only once."""
        writer = self._writer
        snapshot = self.snapshot
        health = Health(
            state=self._loop.state,
            progress=self.progress() if self.building else None,
            damage=writer.unreported_damage,
            is_damaged=self.is_damaged,
            rebuild_was_interrupted=snapshot is not None and writer.generations.was_interrupted(),
            job_failure=self._loop.job_failure,
            store_problem=writer.store.problem(snapshot.segments[0]) if snapshot else "",
        )
        if health.damage:
            self._loop.post_and_wait(DamageReported(health.damage))
        return health

    def forget_interrupted_rebuild(self) -> None:
        self._writer.generations.was_interrupted(forget=True)

    # Rebuilding and repairing. Call `settled` afterwards to wait for the work.

    def rebuild(self) -> None:
        """Have the index built again from the source. A repeat joins the build that is under way, or is due anyway."""
        if not self._is_at_first_build() and self._loop.state is not State.BROKEN:
            self._loop.post_and_wait(RebuildWanted())

    def take_rebuild_failure(self) -> SatoriError | None:
        """Return why the last rebuild failed, once. After this call a `rebuild` no longer joins one that has ended."""
        if self._loop.has_long_job or not self._loop.has_unreported_rebuild:
            return None
        failure = self._loop.rebuild_failure
        self._loop.post_and_wait(RebuildReported())
        return failure

    def verify(self) -> bool:
        """Check every stored byte, and return whether anything is to be mended or built.

        Raises RequiresReindex if mending would take a whole build.
        """
        if self._is_at_first_build():
            return True
        writer = self._writer
        pinned, damage = writer.verify()
        if damage:
            needs_rebuild = pinned is None or pinned.has_lost_its_base
            self._loop.post_and_wait(DamageFound(damage, needs_rebuild))
            if needs_rebuild:
                raise RequiresReindex(
                    f"The stored file {damage[0]} is damaged, and the rest of the index cannot make up for it."
                )
            return True
        if pinned is None:
            return True
        base = pinned.manifest.segments[0]
        if lost := writer.store.verify(writer.generations.folder_of(base), base):
            self._loop.post_and_wait(TablesLost(lost))
        return bool(lost) or writer.store.is_behind or not writer.generations.stored_number()

    # Consent.

    def without_consent(self, destinations: list[str]) -> list[str]:
        """Return those of the destinations to which the user has not agreed to send this repository."""
        return self._services.consent.missing(destinations)

    def give_consent(self, destinations: list[str]) -> None:
        self._services.consent.give(destinations)

    # For the indexer.

    def note_use(self, selection: Selection) -> None:
        """Note a call. Background work goes on with the model and the credentials of the session that made it."""
        self._services.adopt(selection)
        self.last_used = time.monotonic()

    def tick(self) -> None:
        """Commit edits, retry what has failed, and start the jobs that have become due. Call it about once a second."""
        before = self._backlog
        self._backlog = self._writer.tracker.scanner.backlog()
        if self._backlog > before:
            self._workers.warm()
        # Once a branch switch or a formatter has ended, do not leave all its work to the next call.
        # A remote index waits for that call, which alone shows that someone still wants the edits sent.
        flood_is_over = before == self._backlog > BATCH_FILES and not self._services.is_remote
        self._loop.post_and_wait(Tick(flood_is_over))
        self._audit_if_due()

    def close(self) -> None:
        self._loop.close()

    def _audit_if_due(self) -> None:
        """Look for the edits that the watcher cannot see, if the repository has been used since the last look."""
        start = time.monotonic()
        if start < self._next_audit_at or self.last_used <= self._audited_at or self._loop.state is State.SYNCING:
            return
        self._writer.tracker.scanner.audit()
        self._audited_at = start
        self._next_audit_at = start + max(AUDIT_SECONDS, (time.monotonic() - start) / _AUDIT_SHARE)

    def _is_at_first_build(self) -> bool:
        return self.building and self.snapshot is None

    def _may_catch_up_by(self, moment: float) -> bool:
        return self.snapshot is not None and self._loop.sync_may_end_within(moment - time.monotonic())

    def _patience_for_sync(self, seconds: float, impatient: bool) -> float:
        if not self._loop.is_indexing:
            return max(seconds, SCAN_SECONDS)
        return 0 if impatient and self._is_hopeless(seconds) else seconds

    def _is_hopeless(self, seconds: float) -> bool:
        return (self._loop.progress.remaining_seconds() or 0) > _HOPELESS * seconds

    def _wait(self, reply: Completion, deadline: Callable[[], float], report: Report) -> None:
        """Wait for the loop's reply, and raise the failure that it names."""
        while True:
            with suppress(TimeoutError):
                failure = reply.result(min(_REPORT_SECONDS, max(0, deadline() - time.monotonic())))
                break
            progress = self.progress()
            if time.monotonic() >= deadline():
                raise self._not_ready(progress)
            report(progress)
        if failure:  # Several calls share it, and raising it would hang their frames on it.
            raise type(failure)(str(failure), **failure.fields)

    def _not_ready(self, progress: dict[str, object]) -> NotReady:
        if damage := self._writer.damage:
            doing = f"rebuilt, since {damage[0]} was damaged"
        else:
            doing = "built" if self.snapshot is None or self._writer.lacks_references else "updated"
        return NotReady(
            f"The index of {self.root} is being {doing} ({in_words(progress)}). "
            "Repeat the call in a moment; the work goes on.",
            retryAfterMs=1000,
            progress=progress,
        )


def latest_number(folder: Path, repository: Repository | None) -> int:
    """Return the highest generation number that a client may have seen of the index in this folder."""
    # Until a sync has ended, the snapshot is the stored one, and a killed host may have served later numbers.
    if repository and (result := repository.last_sync()):
        return result.snapshot.number
    generations = Generations(folder)
    return max(generations.stored_number(), generations.last_number())
