"""One repository's loop: the only thread that changes its state or publishes a snapshot.

Each turn takes the queued events, syncs if a call waits for that, starts the jobs that are due, and answers. A sync
runs on the loop itself, so nothing else changes the snapshot under it. Jobs run beside it, and come back as events.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from satori.core.backoff import Backoff
from satori.core.errors import SatoriError
from satori.core.system import release_memory
from satori.index import upkeep
from satori.index.events import (
    CallEvent,
    Completion,
    DamageFound,
    DamageReported,
    Event,
    JobEnded,
    JobFailed,
    JobMetDamage,
    RebuildEnded,
    RebuildReported,
    RebuildWanted,
    ReferencesWanted,
    Rewritten,
    SearchComing,
    SettleWanted,
    Slot,
    SyncWanted,
    TablesLost,
    Tick,
)
from satori.index.failures import explain
from satori.index.progress import SCANNING, Progress, ProviderLeft, Stopped
from satori.index.services import Services
from satori.index.writer import SyncResult, Writer
from satori.store.manifest import Damaged
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

RETRY_SECONDS = 60  # For a sync that no call asks for, and for a long job.
SHORT_RETRY_SECONDS = 3  # For a merge or a commit.
JOIN_SECONDS = 60  # A repeated request joins a rebuild that ended this recently, if nobody has heard of its end.
REST_SECONDS = 2  # An index is at rest after this long without an edit.
_LONG_SYNC_SECONDS = 1
_DOWNLOAD_POLL_SECONDS = 0.2


class State(Enum):
    NEW = auto()  # Nothing is loaded. The first call starts a sync.
    SYNCING = auto()
    READY = auto()  # The snapshot is in step with the last scan.
    FAILED = auto()  # The last sync failed. The older snapshot, if there is one, answers as stale.
    SUSPECT = auto()  # A stored file is damaged. The next tick or call starts a sync that verifies and mends.
    BROKEN = auto()  # The base is lost. Mending takes a whole build, so only a call starts that sync.
    REBUILT = auto()  # A new base waits for the sync that catches it up and publishes it.
    CLOSED = auto()


_SYNCS_UNASKED = (State.SUSPECT, State.REBUILT)


class _Runner:
    """Holds the job that runs in one slot, and the last failure there."""

    def __init__(self, retry_seconds: float) -> None:
        self.thread: threading.Thread | None = None
        self.job: upkeep.Job | None = None  # None for a commit or a rebuild.
        self.failure: SatoriError | None = None
        self.backoff = Backoff(retry_seconds)

    @property
    def may_start(self) -> bool:
        return self.thread is None and not self.backoff.is_waiting

    def fail(self, failure: SatoriError) -> None:
        self.failure = failure
        self.backoff.fail()

    def forget_failure(self) -> None:
        self.failure = None
        self.backoff.reset()


class Loop:
    """Other threads post events and read the public attributes. The private methods run on the loop's thread."""

    def __init__(self, writer: Writer, services: Services) -> None:
        self.state = State.NEW
        self.has_long_job = False  # It stays true between two jobs that follow each other.
        self.edited_at = 0.0  # When a sync last changed the content.
        self.rebuild_failure: SatoriError | None = None
        self._writer = writer
        self._services = services

        self._changed = threading.Condition()  # It guards the queue, and the changes of `state` that calls rely on.
        self._queue: deque[Event] = deque()
        self._is_idle = True
        self._stop = threading.Event()

        self._awaiting_sync: list[Completion] = []
        self._awaiting_references: list[Completion] = []
        self._awaiting_jobs: list[Completion] = []  # These calls move on to `_awaiting_commit` when no job is left.
        self._awaiting_commit: list[Completion] = []

        self._sync_progress = Progress(self._stop)
        self._sync_backoff = Backoff(RETRY_SECONDS)
        self._job_progress = Progress(self._stop, lambda: services.is_left and not writer.lacks_references)
        self._long = _Runner(RETRY_SECONDS)
        self._merge = _Runner(SHORT_RETRY_SECONDS)
        self._commit = _Runner(SHORT_RETRY_SECONDS)
        self._runners = {Slot.LONG: self._long, Slot.MERGE: self._merge, Slot.COMMIT: self._commit}

        self._is_rebuild_due = False
        self._rebuild_joinable_until = 0.0  # It is infinite from the request to the end of the rebuild.
        self._new_base: Segment | None = None  # In the state REBUILT.

        self._thread = threading.Thread(target=self._run, name="index", daemon=True)
        self._thread.start()

    # For other threads.

    def post(self, *events: Event) -> None:
        with self._changed:
            self._queue.extend(events)
            self._changed.notify_all()
            if self.state is State.CLOSED:
                self._refuse_queued()

    def post_and_wait(self, event: Event) -> None:
        """Post an event and wait until it has taken effect, unless a sync is in its way."""

        def is_done() -> bool:
            return (self._is_idle and not self._queue) or self.state in (State.SYNCING, State.CLOSED)

        with self._changed:
            self.post(event)
            self._changed.wait_for(is_done)

    def result_if_current(self) -> SyncResult | None:
        """Return the last sync's result if another sync would change nothing. This is the path of most calls."""
        with self._changed:  # A sync that began meanwhile would take the watcher's events, and leave it looking quiet.
            if self.state is not State.READY or self._awaiting_sync:
                return None
            if self._queue and any(isinstance(event, CallEvent) for event in self._queue):
                return None
            return self._writer.last_sync() if self._writer.is_in_step() else None

    def close(self) -> None:
        """Stop the sync and the jobs, and wait for them. What is not committed is lost."""
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
        self._thread.join()

    @property
    def busy(self) -> bool:
        """Say whether work would be lost if the host left now. Work that has failed keeps no host alive."""
        with self._changed:
            if not self._is_idle or self._queue or any(runner.thread for runner in self._runners.values()):
                return True
            if self._sync_backoff.failures:
                return False
            return self.state in _SYNCS_UNASKED or not (self._writer.is_committed or self.job_failure)

    @property
    def is_indexing(self) -> bool:
        """Say whether a sync is past its scan, and is reading files or mending."""
        return self._sync_progress.operation != SCANNING

    @property
    def has_unreported_rebuild(self) -> bool:
        return 0 < self._rebuild_joinable_until < math.inf

    @property
    def job_failure(self) -> SatoriError | None:
        return self._long.failure or self._merge.failure or self._commit.failure

    @property
    def progress(self) -> Progress:
        """Return the progress of the work that a waiting call most likely waits for."""
        waits_for_download = self._awaiting_jobs and self.state is not State.SYNCING
        if not self.is_indexing and (self.has_long_job or waits_for_download):
            return self._job_progress
        return self._sync_progress

    def sync_may_end_within(self, seconds: float) -> bool:
        """Go by the sync alone: a job runs beside it, and so cannot hold it up."""
        return self._sync_progress.may_end_within(seconds)

    # The loop.

    def _run(self) -> None:
        while self._wait_for_events():
            try:
                self._turn()
            except BaseException as error:  # The loop outlives even a bug, or calls would wait for ever.
                self._answer_all(self._explain(error))
        self._shut_down()

    def _wait_for_events(self) -> bool:
        """Return False once the repository is to be closed."""
        with self._changed:
            self._is_idle = True
            self._changed.notify_all()
            timeout = _DOWNLOAD_POLL_SECONDS if self._awaiting_jobs else None  # The end of a download is no event.
            self._changed.wait_for(lambda: self._queue or self._stop.is_set(), timeout)
            self._is_idle = False
            return not self._stop.is_set()

    def _turn(self) -> None:
        with self._changed:
            while self._queue:
                self._handle(self._queue.popleft())
        self._awaiting_jobs = [reply for reply in self._awaiting_jobs if not reply.cancelled()]
        if self._is_rebuild_due and not self._long.thread:
            self._start(Slot.LONG, self._rebuild)
            self._is_rebuild_due = False
        if self._awaiting_jobs and self.state is not State.READY:
            self._order_sync()
        if self._awaiting_sync and (failure := self._sync()):
            _answer(self._awaiting_sync, failure)
            _answer(self._awaiting_jobs, failure)
        try:
            self._start_due_jobs()
        finally:
            self.has_long_job = self._long.thread is not None
        _answer(self._awaiting_sync, None)  # Only now, so that those calls see which jobs follow their edit.
        if not (self._writer.lacks_references and self._long.thread):
            _answer(self._awaiting_references, self._long.failure if self._writer.lacks_references else None)

    def _handle(self, event: Event) -> None:
        match event:
            case SyncWanted(reply):
                self._awaiting_sync.append(reply)
            case SearchComing():
                self._writer.is_search_waiting = True
            case ReferencesWanted(reply):
                self._awaiting_references.append(reply)
                self._long.forget_failure()
            case SettleWanted(reply):
                self._awaiting_jobs.append(reply)
                self._forget_failures()
            case RebuildWanted() if time.monotonic() > self._rebuild_joinable_until:
                self._is_rebuild_due = True
                self._rebuild_joinable_until = math.inf
            case RebuildReported() if self.has_unreported_rebuild:
                self.rebuild_failure = None
                self._rebuild_joinable_until = 0
            case DamageFound(files, needs_rebuild=True) if self.state is not State.REBUILT:
                self._writer.note_damage(files)
                self.state = State.BROKEN
            case DamageFound():
                self._suspect()
            case TablesLost(names):
                self._writer.unreported_damage = names
            case DamageReported(files) if files is self._writer.unreported_damage:
                self._writer.unreported_damage = self._writer.damage
            case Tick(flood_is_over):
                self._on_tick(flood_is_over)
            case JobEnded():
                self._on_job_ended(event)

    def _on_tick(self, flood_is_over: bool) -> None:
        if (flood_is_over or self.state in _SYNCS_UNASKED) and not self._sync_backoff.is_waiting:
            self._order_sync()
        if self._usable_snapshot() and self._writer.is_commit_due and self._commit.may_start:
            self._start(Slot.COMMIT, self._save)

    def _on_job_ended(self, event: JobEnded) -> None:
        runner = self._runners[event.slot]
        assert runner.thread
        runner.thread.join()  # Until then its frames pin segments that the next sweep is to remove.
        job = runner.job
        runner.thread = runner.job = None
        runner.forget_failure()
        match event:
            case Rewritten(segment=segment):
                assert job
                self._publish_rewrite(event.slot, job, segment)
            case RebuildEnded(outcome=outcome):
                self._on_rebuild_ended(outcome)
            case JobFailed(failure=failure):
                runner.fail(failure)
            case JobMetDamage():
                if runner is self._commit:
                    self._awaiting_jobs += self._awaiting_commit
                    self._awaiting_commit.clear()
                self._suspect()
        if runner is self._commit:
            _answer(self._awaiting_commit, None)  # A failure to commit is in their status, as a warning.
        elif runner is self._long and job and job.embedder and self._awaiting_jobs:
            self._order_sync()  # What was edited during the job is to get its vectors too.

    def _publish_rewrite(self, slot: Slot, job: upkeep.Job, segment: Segment) -> None:
        # A long job may have begun on a merge's segments. The merge gives way, since it is the cheaper to lose.
        if slot is Slot.MERGE and not self._claimed().isdisjoint(old.info.id for old in job.segments):
            self._writer.note_garbage()
            return
        try:
            self._writer.replace(job.segments, segment)
        except OSError as error:
            self._runners[slot].fail(self._explain(error))
            return
        if slot is Slot.LONG:  # Its work was costly, so it is saved before the next long job begins.
            self._start(Slot.LONG, partial(self._save, embedded_by=job.embedder.fingerprint if job.embedder else ""))

    def _on_rebuild_ended(self, outcome: Segment | SatoriError) -> None:
        self._rebuild_joinable_until = time.monotonic() + JOIN_SECONDS
        if isinstance(outcome, SatoriError):
            self.rebuild_failure = outcome
            return
        self._new_base = outcome
        self.state = State.REBUILT
        self._order_sync()

    def _suspect(self) -> None:
        if self.state not in (State.BROKEN, State.REBUILT):  # Those lead to a new base anyway.
            self.state = State.SUSPECT

    def _forget_failures(self) -> None:
        """Have what has failed tried again at once, since someone waits for it."""
        for runner in self._runners.values():
            runner.forget_failure()
        self._services.retry()
        self._writer.store.retry()

    def _shut_down(self) -> None:
        for runner in self._runners.values():
            if runner.thread:
                runner.thread.join()
            runner.thread = runner.job = None
        self._new_base = None
        self._writer.close()
        with self._changed:
            self.state = State.CLOSED
            self.has_long_job = False
            self._is_idle = True
            self._answer_all(self._explain(Stopped()))
            self._refuse_queued()
            self._changed.notify_all()

    def _refuse_queued(self) -> None:
        while self._queue:
            event = self._queue.popleft()
            if isinstance(event, SyncWanted | ReferencesWanted | SettleWanted):
                _answer([event.reply], self._explain(Stopped()))

    def _answer_all(self, failure: SatoriError) -> None:
        for replies in (self._awaiting_sync, self._awaiting_references, self._awaiting_jobs, self._awaiting_commit):
            _answer(replies, failure)

    def _explain(self, error: BaseException) -> SatoriError:
        return explain(error, self._writer.root, self._writer.generations.folder)

    # Syncing.

    def _order_sync(self) -> None:
        """Have this turn sync, although no call has asked for that."""
        self._awaiting_sync.append(Completion())

    def _sync(self) -> SatoriError | None:
        """Bring the snapshot in step with the source, and return why that failed, if it did."""
        with self._changed:
            before = self.state
            self.state = State.SYNCING
            self._changed.notify_all()
        start = time.monotonic()
        failure = None
        try:
            after = self._catch_up(verify=before in (State.SUSPECT, State.BROKEN))
        except BaseException as error:  # A panic in Rust is no Exception.
            failure = self._explain(error)
            is_still_due = before in (State.SUSPECT, State.BROKEN) or self._new_base is not None
            after = before if is_still_due else State.FAILED
        self._writer.is_search_waiting = False
        self._sync_progress.begin(SCANNING, 0)
        if failure:
            self._sync_backoff.fail()
        else:
            self._sync_backoff.reset()
        self.state = after
        if time.monotonic() - start > _LONG_SYNC_SECONDS:
            release_memory()
        return failure

    def _catch_up(self, verify: bool) -> State:
        writer = self._writer
        content = writer.content
        self._sync_progress.advance(0)
        listing = writer.scan()
        new_base = self._new_base
        # A failed scan keeps it. Any later failure drops it, since it may be what fills the disk.
        self._new_base = None
        if self._awaiting_jobs:  # Those calls want this host's work on disk.
            writer.take_over()
            writer.is_search_waiting = False  # One pass is the quickest way to all of it.
        is_costly = writer.sync(listing, self._sync_progress, verify, new_base)
        if writer.content is not content:
            self.edited_at = time.monotonic()
        if is_costly:
            try:
                writer.commit()
            except Damaged:
                return State.SUSPECT
        return State.READY

    # Jobs.

    def _usable_snapshot(self) -> Snapshot | None:
        """Return the snapshot if jobs may work on it: it is neither under suspicion nor about to be replaced."""
        return self._writer.snapshot if self.state in (State.READY, State.FAILED) else None

    def _claimed(self) -> set[str]:
        """Return the ids of the segments that the long job is replacing."""
        return {segment.info.id for segment in self._long.job.segments} if self._long.job else set()

    def _start_due_jobs(self) -> None:
        snapshot = self._usable_snapshot()
        if snapshot is None or self._stop.is_set():
            return
        # Asked before the jobs are chosen, so that a model which arrives in between is not missed.
        is_downloading = bool(self._awaiting_jobs) and self._services.fetch_model()
        if not self._long.thread:
            self._start_if_due(Slot.LONG, self._next_long_job(snapshot))
        if not self._merge.thread:
            self._start_if_due(Slot.MERGE, upkeep.next_merge(snapshot, self._claimed()))
        if self._commit.failure and self._writer.is_committed:
            self._commit.forget_failure()
        if self._long.thread:
            return
        self._writer.store.rest()  # It may have a child waiting for a job that did not come.
        if is_downloading:
            self._job_progress.begin("connecting" if self._services.is_served else "downloading", 1)
        elif self._awaiting_jobs and not self._merge.thread and not self._commit.thread:
            self._start(Slot.COMMIT, self._save)
            self._awaiting_commit += self._awaiting_jobs
            self._awaiting_jobs.clear()

    def _next_long_job(self, snapshot: Snapshot) -> upkeep.Job | None:
        services = self._services
        if self._writer.lacks_references:
            embedder = None if self._awaiting_references or services.breaker.is_open else services.static_model()
            return upkeep.first_build_job(snapshot.segments[0], embedder)
        if services.is_left:
            return None
        # A provider is sent only what the rules admit, and after a failed sync that is not known.
        model = services.model() if self.state is State.READY or not services.is_served else None
        at_rest = bool(self._awaiting_jobs) or time.monotonic() >= self.edited_at + REST_SECONDS
        return upkeep.next_long_job(snapshot, model, self._writer.store, at_rest)

    def _start_if_due(self, slot: Slot, job: upkeep.Job | None) -> None:
        runner = self._runners[slot]
        if job is None:
            runner.forget_failure()
        elif runner.may_start:
            self._start(slot, partial(self._rewrite, job))
            runner.job = job

    def _start(self, slot: Slot, work: Callable[[Slot], JobEnded]) -> None:
        thread = threading.Thread(target=self._run_job, args=(slot, work), name=slot.value, daemon=True)
        thread.start()
        self._runners[slot].thread = thread
        if slot is Slot.LONG:
            self.has_long_job = True

    # These run on a job's thread.

    def _run_job(self, slot: Slot, work: Callable[[Slot], JobEnded]) -> None:
        try:
            ended = work(slot)
        except Damaged:
            ended = JobMetDamage(slot)
        except ProviderLeft:  # The job goes on if a session comes back to that provider.
            ended = JobEnded(slot)
        except BaseException as error:  # A panic in Rust is no Exception.
            ended = JobFailed(slot, self._explain(error))
        if slot is Slot.LONG:
            release_memory()
        self.post(ended)

    def _rewrite(self, job: upkeep.Job, slot: Slot) -> JobEnded:
        progress = self._job_progress if slot is Slot.LONG else Progress(self._stop)
        segment = self._writer.rewrite(job, progress)
        return Rewritten(slot, segment) if segment else JobEnded(slot)

    def _rebuild(self, slot: Slot) -> JobEnded:
        try:
            return RebuildEnded(slot, self._writer.rebuild(self._job_progress))
        except BaseException as error:
            return RebuildEnded(slot, self._explain(error))

    def _save(self, slot: Slot, embedded_by: str = "") -> JobEnded:
        self._writer.commit()
        if embedded_by:
            self._writer.drop_spools(embedded_by)
        return JobEnded(slot)


def _answer(replies: list[Completion], failure: SatoriError | None) -> None:
    for reply in replies:
        if reply.set_running_or_notify_cancel():
            reply.set_result(failure)
    replies.clear()
