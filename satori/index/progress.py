"""Tells what a sync or a job is doing and how long that will take, and stops it when it is no longer wanted."""

import threading
import time
from collections.abc import Callable

SCANNING = "scanning"
EMBEDDING = "embedding"

_SAMPLE_SECONDS = 0.5  # An estimate from less than this would mostly be of starting the workers.
STALL_SECONDS = 20  # Work has stalled after this long without a step. Parsing the largest file is one step.
_RELIABLE_SECONDS = 5  # From then on an estimate is seldom more than `_OVERESTIMATE` times too high.
_OVERESTIMATE = 2


class Stopped(Exception):
    """The repository is being closed."""


class ProviderLeft(Stopped):
    """The user's settings no longer choose the remote provider or store that the work sends to."""


class Progress:
    def __init__(self, stop: threading.Event, is_left: Callable[[], bool] = lambda: False) -> None:
        self._stop = stop
        self._is_left = is_left
        self.begin(SCANNING, 0)

    def begin(self, operation: str, total: int, work: int | None = None) -> None:
        """Start an operation. `work` is a better measure of its time than `total` is, such as bytes beside files."""
        self._start = self._advanced_at = time.monotonic()
        self._work = total if work is None else work
        self._work_done = 0
        self.total = total
        self.done = 0
        self.operation = operation

    def advance(self, count: int, work: int | None = None) -> None:
        """Count what is done. Raises Stopped if the work is to end."""
        self._advanced_at = time.monotonic()
        self.done += count
        self._work_done += count if work is None else work
        self._check()

    def pause(self, seconds: float) -> None:
        self._stop.wait(seconds)
        self._check()

    def _check(self) -> None:
        if self._stop.is_set():
            raise Stopped
        if self._is_left():
            raise ProviderLeft

    def remaining_seconds(self) -> float | None:
        """Estimate how long this operation will still take, or return None if it is too early to tell."""
        elapsed = time.monotonic() - self._start
        done = self._work_done
        return elapsed * max(0, self._work - done) / done if done and elapsed > _SAMPLE_SECONDS else None

    def may_end_within(self, seconds: float) -> bool:
        """Say whether the work is moving, and is not plainly too much for that time."""
        now = time.monotonic()
        if now - self._advanced_at > STALL_SECONDS:
            return False
        estimate = self.remaining_seconds() if now - self._start > _RELIABLE_SECONDS else None
        return (estimate or 0) < _OVERESTIMATE * seconds

    def report(self) -> dict[str, object]:
        report = {"operation": self.operation, "done": min(self.done, self.total), "total": self.total}
        if (left := self.remaining_seconds()) is not None:
            report["remainingMs"] = round(1000 * left)
        return report


def in_words(report: dict[str, object]) -> str:
    words = f"{report['operation']}: {report['done']} of {report['total']}"
    left_ms = report.get("remainingMs")
    if not isinstance(left_ms, int):
        return words
    left = f"{round(left_ms / 60_000)} min" if left_ms > 100_000 else f"{left_ms // 1000 + 1} s"
    return f"{words}, about {left} left"
