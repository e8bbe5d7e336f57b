"""The one place where a repository's snapshot changes. A generation is served at once, and committed soon after."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from satori.index.upkeep import Job
from satori.store.generations import Generations
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

UNPUBLISHED = 0  # The number of a snapshot that is only a step towards the next generation.


class Publisher:
    def __init__(self, generations: Generations) -> None:
        self.snapshot: Snapshot | None = None  # The last whole generation.
        self.claimed: frozenset[str] = frozenset()  # The segments that a long job is replacing.
        self._generations = generations
        self._lock, self._commit_lock = threading.Lock(), threading.Lock()
        self._committed = self._highest = 0  # Numbers. SERVED is lost if someone deletes the index.
        self._swept = False

    @property
    def is_committed(self) -> bool:
        return (snapshot := self.snapshot) is None or snapshot.number == self._committed

    @property
    def is_tidy(self) -> bool:
        return self.is_committed and (self._swept or self.snapshot is None)

    def publish(self, parent: Snapshot, delta: Segment | None = None) -> Snapshot:
        """`parent` with `delta`. Upkeep may have laid out the parent's content anew meanwhile, and that is kept."""
        with self._lock:
            if self.snapshot and self.snapshot.content is parent.content:
                parent = self.snapshot
            elif not delta and parent.number > self._highest:  # It was read from disk.
                self.snapshot, self._swept = parent, False
                self._committed = self._highest = parent.number
            self._highest = max(self._highest, parent.number)
            if delta:
                return self._next([*parent.segments, delta], None)
            return parent if parent is self.snapshot else self._next(parent.segments, parent.content)

    def withdraw(self) -> None:
        with self._lock:
            self.snapshot = None

    @contextmanager
    def claiming(self, job: Job) -> Iterator[bool]:
        """Keeps quick merges off its segments. False if one has just replaced some."""
        with self._lock:
            self.claimed = frozenset(segment.info.id for segment in job.segments)
            still_there = self._place_of(job.segments) is not None
        try:
            yield still_there
        finally:
            self.claimed = frozenset()

    def replace(self, job: Job, new: Segment) -> None:
        with self._lock:
            at = self._place_of(job.segments)
            yields = job.action == "merging" and any(segment.info.id in self.claimed for segment in job.segments)
            if self.snapshot and at is not None and not yields:
                old = self.snapshot.segments
                self._next([*old[:at], new, *old[at + len(job.segments) :]], self.snapshot.content)
            self._swept = False

    def commit(self) -> None:
        """Make the snapshot outlast a crash, and clear away what nothing needs. Raises Damaged."""
        with self._commit_lock:
            if (snapshot := self.snapshot) and snapshot.number != self._committed:
                self._generations.commit(snapshot.manifest)
                self._committed = snapshot.number
            if snapshot:
                self._swept = self._generations.sweep()

    def _place_of(self, run: list[Segment]) -> int | None:
        segments = self.snapshot.segments if self.snapshot else []
        at = segments.index(run[0]) if run[0] in segments else None
        return at if at is not None and segments[at : at + len(run)] == run else None

    def _next(self, segments: list[Segment], content: object) -> Snapshot:
        stored = 0 if self.snapshot else self._generations.stored_number()
        self._highest = self._generations.next_number(max(stored, self._highest))
        self.snapshot = Snapshot(segments, self._highest, content)
        return self.snapshot
