"""One open repository. A call asks it for a fresh snapshot, and waits for the sync thread only if something changed."""

import functools
import threading
import time
from collections.abc import Callable
from pathlib import Path

from satori.core.errors import NotReady, SatoriError
from satori.core.system import release_memory
from satori.index.failures import explain
from satori.index.keeper import RETRY_SECONDS, Keeper
from satori.index.lane import Lane
from satori.index.progress import SCANNING, Progress, in_words
from satori.index.services import Services
from satori.index.workers import BATCH_FILES, Workers
from satori.index.writer import View, Writer
from satori.store.generations import Generations
from satori.store.snapshot import Snapshot

SCAN_SECONDS = 20  # A scan is part of every answer, so it is waited for even by a call that will not wait for a build.
VECTORS_SECONDS, _MAX_AWAITED_CHUNKS = 1, 200
AUDIT_SECONDS = 30
_AUDIT_SHARE = 0.005  # Of one core, at most.
_REPORT_SECONDS = 0.2
_HOPELESS = 3  # A call does not wait for a sync whose estimate is this many times its patience.

Report = Callable[[dict[str, object]], None]  # Told the progress while a call waits; it may raise to end the wait.


class Repository:
    def __init__(self, root: str, folder: Path, workers: Workers, services: Services) -> None:
        self.root, self.services, self._workers = root, services, workers
        self.writer = Writer(root, folder, workers, services)
        self.provision = services
        self.last_used = time.monotonic()
        self._stop, self._changed = threading.Event(), threading.Condition()
        self._explain = functools.partial(explain, root=root, folder=folder)
        self.keeper = Keeper(self.writer, self._changed, self._stop, self._explain)
        self._lane, self._progress = Lane("sync", self._changed), Progress(self._stop)
        self._asked = self._answered = 0  # A sync answers every call that asked before it began.
        self._failure: SatoriError | None = None
        self._retry_at = self._audited_at = 0.0
        self._audit_at = self.last_used + AUDIT_SECONDS
        self._backlog = 0

    @property
    def busy(self) -> bool:
        unsaved = self.writer.wants_sync or not (self.writer.publisher.is_committed or self.keeper.error)
        return self._lane.running or self.keeper.running or (unsaved and not self._failure)

    @property
    def building(self) -> bool:
        return (self._lane.running and self._progress.operation != SCANNING) or self.keeper.long.running

    def progress(self) -> dict[str, object]:
        syncing = self._lane.running and not (self.keeper.long.running and self._progress.operation == SCANNING)
        return (self._progress if syncing else self.keeper.progress).report()

    def ask(self) -> int:
        """Start a sync, or have the running one followed by another."""
        with self._changed:
            self._asked += 1
            if not self._lane.running:
                self._progress.begin(SCANNING, 0)
            self._lane.start(self._sync)
            return self._asked

    def fresh(self, seconds: float, report: Report, impatient: bool = False) -> View:
        """A view with every edit finished before this call. NotReady after `seconds`, while the work goes on.

        An `impatient` call gives up as soon as it is plain that those will not be enough.
        """
        start = time.monotonic()

        def deadline() -> float:
            if self._progress.operation == SCANNING:
                return start + max(seconds, SCAN_SECONDS)
            hopeless = impatient and (self._progress.remaining_seconds() or 0) > _HOPELESS * seconds
            return start if hopeless else start + seconds

        while True:
            with self._changed:
                if self._answered == self._asked and self.writer.is_in_step() and (view := self.writer.view()):
                    return view
                ticket = self.ask()
            self._wait(lambda: self._answered >= ticket, deadline, report)  # noqa: B023 - it is called here
            if failure := self._failure:
                raise type(failure)(str(failure), **failure.fields)
            if view := self.writer.view():  # Else a later sync has found damage.
                return view

    def with_vectors(self, snapshot: Snapshot) -> Snapshot:
        """That one, or a later one. A provider's vectors follow an edit's text, and are waited for a moment."""
        while self.services.is_served and time.monotonic() < self.keeper.edited_at + VECTORS_SECONDS:
            is_coming, snapshot = self.keeper.long.running, self.writer.snapshot or snapshot
            lacking = sum(len(segment.chunks) for segment in snapshot.segments if not segment.vectors)
            if not (is_coming and 0 < lacking <= _MAX_AWAITED_CHUNKS):
                break
            time.sleep(0.005)
        return snapshot

    def settled(self, seconds: float, report: Report) -> View:
        """A fresh view, once every vector that can be had is in and stored, and all of it is on disk."""
        deadline, keeper, services = time.monotonic() + seconds, self.keeper, self.services
        services.retry()
        self.writer.store.retry()
        while True:
            self.fresh(deadline - time.monotonic(), report)
            services.model()  # It starts a download that is due.
            if (downloading := services.loader.fetching) and not keeper.long.running:
                keeper.progress.begin("connecting" if services.is_served else "downloading", 1)
            answered = self._answered
            keeper.hurry()
            was_long = keeper.long.running or (services.is_served and self._asked != answered)  # A sync held it back.
            self._wait(lambda: not keeper.long.running and not services.loader.fetching, lambda: deadline, report)
            if not downloading and not self.writer.wants_sync and (not was_long or keeper.error):
                keeper.finish()
                if not self.writer.wants_sync:
                    return self.fresh(deadline - time.monotonic(), report)

    def tick(self) -> None:
        """Called every second or so. It is how edits get committed, and how vectors come once their model has."""
        now, scanner = time.monotonic(), self.writer.tracker.scanner
        before, self._backlog = self._backlog, scanner.backlog()
        # Once a branch switch or a formatter has ended, do not leave all its work to the next call.
        # A remote index waits for that call, which alone shows that someone still wants the edits sent.
        flood_is_over = before == self._backlog > BATCH_FILES and not self.services.is_remote
        if (flood_is_over or self.writer.wants_sync) and not self._lane.running and now >= self._retry_at:
            self.ask()
        elif self._backlog > before:
            self._workers.warm()
        self.keeper.keep_up(commit=True)
        if now >= self._audit_at and self.last_used > self._audited_at and not self._lane.running:
            scanner.audit()
            self._audited_at, self._audit_at = now, now + max(AUDIT_SECONDS, (time.monotonic() - now) / _AUDIT_SHARE)

    def close(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.wait_for(lambda: not self._lane.running and not self.keeper.running)
        self.writer.tracker.scanner.close()
        self.writer.store.rest()
        self.writer.publisher.withdraw()

    def _wait(self, done: Callable[[], bool], deadline: Callable[[], float], report: Report) -> None:
        while True:
            with self._changed:
                if self._changed.wait_for(done, min(_REPORT_SECONDS, max(0, deadline() - time.monotonic()))):
                    return
            progress = self.progress()
            if time.monotonic() >= deadline():
                doing = "built" if self.writer.snapshot is None else "updated"
                doing = f"rebuilt, since {damage[0]} was damaged" if (damage := self.writer.damage) else doing
                raise NotReady(
                    f"The index of {self.root} is being {doing} ({in_words(progress)}). "
                    "Repeat the call in a moment; the work goes on.",
                    retryAfterMs=1000,
                    progress=progress,
                )
            report(progress)

    def _sync(self) -> None:
        ticket, failure, start = self._asked, None, time.monotonic()
        if ticket == self._answered:  # The last round began late enough for these too, and calls no longer expect one.
            return
        try:
            self._progress.advance(0)
            self.writer.sync(self._progress)
            self.keeper.keep_up(commit=False)
        except BaseException as error:  # A panic in Rust is no Exception.
            failure = self._explain(error)
        self._retry_at = time.monotonic() + RETRY_SECONDS if failure else 0
        if time.monotonic() - start > 1 and not self.keeper.long.running:
            self.writer.store.rest()
            release_memory()
        with self._changed:
            self._failure, self._answered = failure, ticket


def latest_number(folder: Path, repository: Repository | None) -> int:
    """Until a sync has ended, the snapshot is the stored one, and a killed host may have served later numbers."""
    if repository and (view := repository.writer.view()):
        return view.snapshot.number
    generations = Generations(folder)
    return max(generations.stored_number(), generations.last_number())
