"""One open repository: calls ask it for a fresh snapshot, and two background threads provide it."""

import logging
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from satori.errors import NotIndexed, NotReady, SatoriError
from satori.indexing.progress import SCANNING, Progress, Stopped
from satori.indexing.upkeep import next_job
from satori.indexing.workers import Workers
from satori.indexing.writer import Writer
from satori.launcher.faults import log_fault
from satori.launcher.state import log_path
from satori.models.supply import ModelSupply
from satori.source.scan import Listing
from satori.store.manifest import Damaged
from satori.store.snapshot import Snapshot

log = logging.getLogger(__name__)

SCAN_SECONDS = 20  # A scan is part of every answer, so it is waited for even by a call that will not wait for a build.
UPKEEP_RETRY_SECONDS = 60
JOIN_SECONDS = 60
_REPORT_SECONDS = 0.2

Report = Callable[[dict[str, object]], None]  # Told the progress while a call waits; it may raise to end the wait.


class View(Struct, frozen=True):
    snapshot: Snapshot
    listing: Listing


class WriteFailed(SatoriError):
    """The source could be read but the index could not be updated. An older generation can still answer."""


class Repository:
    def __init__(self, root: str, folder: Path, workers: Workers, supply: ModelSupply) -> None:
        self.root = root
        self.supply = supply
        self.writer = Writer(root, folder, workers, supply)
        self.upkeep_error: SatoriError | None = None
        self._stop = threading.Event()
        self._sync_progress, self._upkeep_progress = Progress(self._stop), Progress(self._stop)
        self._changed = threading.Condition()
        self._asked = self._answered = 0  # A sync answers every call that asked before it began.
        self._outcome: View | SatoriError | None = None
        self._syncing = self._keeping_up = self._upkeep_due = False
        self._orders: list[str] = []
        self._joinable_until: dict[str, float] = {}
        self._order_error: SatoriError | None = None
        self.last_asked = time.monotonic()
        self._retry_upkeep_at = 0.0

    @property
    def busy(self) -> bool:
        return self._syncing or self._keeping_up

    @property
    def building(self) -> bool:
        return (self._syncing and self._sync_progress.operation != SCANNING) or self._keeping_up

    def progress(self) -> dict[str, object]:
        syncing = self._syncing and not (self._keeping_up and self._sync_progress.operation == SCANNING)
        return (self._sync_progress if syncing else self._upkeep_progress).report()

    def ask(self) -> int:
        """Start a sync, or have the running one followed by another."""
        with self._changed:
            self.last_asked = time.monotonic()
            ticket = self._asked = self._asked + 1
            if not self._syncing:
                self._syncing = True
                self._sync_progress.begin(SCANNING, 0)
                threading.Thread(target=self._sync, name="sync", daemon=True).start()
        return ticket

    def fresh(self, seconds: float, report: Report) -> View:
        """A view with every edit finished before this call. NotReady after `seconds`, while the work goes on."""
        start = time.monotonic()
        ticket = self.ask()

        def deadline() -> float:
            return start + (max(seconds, SCAN_SECONDS) if self._sync_progress.operation == SCANNING else seconds)

        self._wait(lambda: self._answered >= ticket, deadline, report)
        outcome = self._outcome
        if isinstance(outcome, SatoriError):
            raise type(outcome)(str(outcome), **outcome.fields)
        assert outcome is not None
        return outcome

    def settled(self, seconds: float, report: Report) -> View:
        """A fresh view, once every vector that can be had is in and stored."""
        deadline = time.monotonic() + seconds
        self._retry_upkeep_at = 0
        while True:
            view = self.fresh(deadline - time.monotonic(), report)
            downloading = self.supply.fetching
            if not self._keeping_up and not downloading and view.snapshot is self.writer.snapshot:
                return view
            if downloading and not self._keeping_up:
                self._upkeep_progress.begin("downloading", 1)
            self._wait(lambda: not self._keeping_up and not self.supply.fetching, lambda: deadline, report)

    def order(self, action: Literal["rebuild", "check"]) -> None:
        """Have it done in the background. A repeat joins it, also just after its end if nobody has heard of that."""
        with self._changed:
            if time.monotonic() > self._joinable_until.get(action, 0):
                self._joinable_until[action] = math.inf
                self._orders.append(action)
                self._start_upkeep()

    def collect(self) -> SatoriError | None:
        """Take note that the ordered work has ended. Returns why it failed, once."""
        with self._changed:
            if self._keeping_up:
                return None
            self._joinable_until.clear()
            error, self._order_error = self._order_error, None
            return error

    def keep_up(self) -> None:
        """Start whatever background work the current snapshot needs."""
        snapshot = self.writer.snapshot
        if snapshot is None or next_job(snapshot, self.supply.get()) is None:
            self.upkeep_error = None
        elif time.monotonic() >= self._retry_upkeep_at:
            with self._changed:
                self._start_upkeep()

    def close(self) -> None:
        self._stop.set()
        with self._changed:
            self._changed.wait_for(lambda: not self.busy)

    def _wait(self, done: Callable[[], bool], deadline: Callable[[], float], report: Report) -> None:
        while True:
            with self._changed:
                if self._changed.wait_for(done, min(_REPORT_SECONDS, max(0, deadline() - time.monotonic()))):
                    return
            progress = self.progress()
            if time.monotonic() >= deadline():
                raise NotReady(
                    f"The index of {self.root} is being built ({progress['operation']}: {progress['done']} of "
                    f"{progress['total']}). Repeat the call in a moment; the work goes on.",
                    retryAfterMs=1000,
                    progress=progress,
                )
            report(progress)

    def _sync(self) -> None:
        while True:
            ticket = self._asked
            outcome: View | SatoriError
            try:
                self._sync_progress.advance(0)
                outcome = View(*self.writer.sync(self._sync_progress))
                self.keep_up()
            except BaseException as error:  # A panic in Rust is no Exception.
                outcome = self._explain(error)
            if self._sync_progress.operation != SCANNING and not self._keeping_up:
                self.writer.rest()
            with self._changed:
                self._outcome, self._answered = outcome, ticket
                self._syncing = self._asked > ticket
                self._changed.notify_all()
                if not self._syncing:
                    return

    def _start_upkeep(self) -> None:
        self._upkeep_due = True
        if not self._keeping_up:
            self._keeping_up = True
            threading.Thread(target=self._upkeep, name="upkeep", daemon=True).start()

    def _upkeep(self) -> None:
        while True:
            self._upkeep_due = False
            try:
                while self._upkeep_step():
                    pass
                self.upkeep_error = None
            except BaseException as error:
                self.upkeep_error = self._explain(error)
                self._retry_upkeep_at = time.monotonic() + UPKEEP_RETRY_SECONDS
            self.writer.rest()
            with self._changed:
                if not self._orders and (not self._upkeep_due or self.upkeep_error):
                    self._keeping_up = False
                    self._joinable_until = {
                        action: min(until, time.monotonic() + JOIN_SECONDS)
                        for action, until in self._joinable_until.items()
                    }
                    self._changed.notify_all()
                    return

    def _upkeep_step(self) -> bool:
        if self._orders:
            action = self._orders.pop(0)
            try:
                if action == "rebuild":
                    self.writer.rebuild(self._upkeep_progress)
                else:
                    self._upkeep_progress.begin("verifying", 1)
                    self.writer.check()
            except BaseException as error:
                self._order_error = self._explain(error)
            return True
        self._upkeep_progress.advance(0)
        snapshot = self.writer.snapshot
        job = next_job(snapshot, self.supply.get()) if snapshot else None
        if snapshot is None or job is None:
            return False
        try:
            self.writer.do(snapshot, job, self._upkeep_progress)
        except Damaged as error:  # In the exact vectors, which searches do not read: the old index can still serve.
            log.warning("an index is damaged and will be rebuilt: %s", error)
            self.writer.rebuild(self._upkeep_progress)
        return True

    def _explain(self, error: BaseException) -> SatoriError:
        if isinstance(error, SatoriError):
            return error.with_traceback(None)
        if isinstance(error, Stopped):
            return NotIndexed(f"The index of {self.root} was cleared while this call waited. Repeat the call.")
        log_fault(log, error)
        cause = getattr(error, "strerror", None) or type(error).__name__
        return WriteFailed(
            f"The index of {self.root} could not be updated: {cause}. Check the space and permissions of "
            f"{self.writer.generations.folder}, then repeat the call. Details are in {log_path()}."
        )
