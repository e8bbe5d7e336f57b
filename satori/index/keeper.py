"""Runs a repository's background work, in two lanes: a long job must not hold up merging and committing edits."""

import math
import threading
import time
from collections.abc import Callable

from satori.core.errors import SatoriError
from satori.core.system import release_memory
from satori.index import upkeep
from satori.index.lane import Lane
from satori.index.progress import Progress, ProviderLeft
from satori.index.writer import Writer

RETRY_SECONDS = 60
_SHORT_RETRY_SECONDS = 3
JOIN_SECONDS = 60
REST_SECONDS = 2


class Keeper:
    def __init__(
        self,
        writer: Writer,
        changed: threading.Condition,
        stop: threading.Event,
        explain: Callable[[BaseException], SatoriError],
    ) -> None:
        self.progress = Progress(stop, lambda: writer.services.is_left)
        self.long, self._short = Lane("upkeep", changed), Lane("tidy", changed)
        self._writer, self._changed, self._stop, self._explain = writer, changed, stop, explain
        self._errors: dict[Lane, tuple[SatoriError, float]] = {}  # With when to try again.
        self._commit_due = self._rebuild_due = False
        self._rebuild_error: SatoriError | None = None
        self._joinable_until = 0.0
        self._content: object = None
        self._rests_at = self.edited_at = 0.0

    @property
    def running(self) -> bool:
        return self.long.running or self._short.running

    @property
    def error(self) -> SatoriError | None:
        return next((error for error, _ in list(self._errors.values())), None)

    def keep_up(self, commit: bool) -> None:
        """Start whatever the current snapshot needs."""
        snapshot, publisher = self._writer.snapshot, self._writer.publisher
        if snapshot is None or self._writer.wants_sync or self._stop.is_set():
            return
        if snapshot.content is not self._content:
            self.edited_at = time.monotonic()
            self._content, self._rests_at = snapshot.content, self.edited_at + REST_SECONDS
        self._commit_due |= commit and not publisher.is_tidy
        self._start(self._short, self._tidy, self._commit_due or bool(upkeep.quick_merge(snapshot, publisher.claimed)))
        if not self.long.running:
            self._start(self.long, self._upkeep, bool(self._next_job()))

    def hurry(self) -> None:
        """Someone waits for all of it: try again what has failed, and do now what would wait for a pause in edits."""
        self._errors.clear()
        self._content, self._rests_at = (snapshot := self._writer.snapshot) and snapshot.content, 0
        self.keep_up(commit=False)

    def finish(self) -> None:
        """Commit on the caller's thread."""
        try:
            self._writer.commit()
        except OSError as error:
            self._errors[self._short] = self._explain(error), 0

    def order_rebuild(self) -> None:
        """A repeat joins it, also just after its end if nobody has heard of that."""
        with self._changed:
            if time.monotonic() > self._joinable_until:
                self._joinable_until, self._rebuild_due = math.inf, True
                self.long.start(self._upkeep)

    def collect(self) -> SatoriError | None:
        """Take note that the ordered rebuild has ended. Returns why it failed, once."""
        with self._changed:
            if self.long.running:
                return None
            error, self._rebuild_error, self._joinable_until = self._rebuild_error, None, 0
            return error

    def _start(self, lane: Lane, work: Callable[[], None], due: bool) -> None:
        if not due:
            if lane is self.long or self._writer.publisher.is_committed:
                self._errors.pop(lane, None)
        elif time.monotonic() >= self._errors.get(lane, (None, 0))[1]:
            lane.start(work)

    def _next_job(self) -> upkeep.Job | None:
        snapshot = self._writer.snapshot
        if snapshot is None or self._writer.wants_sync or self._writer.services.is_left:
            return None
        at_rest = snapshot.content is self._content and time.monotonic() >= self._rests_at
        return upkeep.next_job(snapshot, self._writer.model(), self._writer.store, at_rest)

    def _upkeep(self) -> None:
        if self._rebuild_due:
            self._rebuild_due = False
            try:
                self._writer.rebuild(self.progress)
            except BaseException as error:  # A panic in Rust is no Exception.
                self._rebuild_error = self._explain(error)
            self._joinable_until = time.monotonic() + JOIN_SECONDS
        try:
            while not self._rebuild_due and self._long_job():
                self._writer.commit()
            self._errors.pop(self.long, None)
        except ProviderLeft:
            pass  # The job goes on if a session comes back to it.
        except BaseException as error:
            self._errors[self.long] = self._explain(error), time.monotonic() + RETRY_SECONDS
        if not self._writer.wants_sync:
            self._writer.store.rest()
        release_memory()

    def _long_job(self) -> bool:
        self.progress.advance(0)
        if (job := self._next_job()) is None:
            return False
        with self._writer.publisher.claiming(job) as claimed:
            if claimed:
                self._writer.do(job, self.progress)
        return True

    def _tidy(self) -> None:
        try:
            self._merge()
            if self._commit_due:
                self._commit_due = False
                self._writer.commit()
            self._errors.pop(self._short, None)
        except BaseException as error:
            self._errors[self._short] = self._explain(error), time.monotonic() + _SHORT_RETRY_SECONDS

    def _merge(self) -> None:
        snapshot = self._writer.snapshot
        if snapshot and (job := upkeep.quick_merge(snapshot, self._writer.publisher.claimed)):
            self._writer.do(job, Progress(self._stop))
