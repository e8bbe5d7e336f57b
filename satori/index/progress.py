"""What a repository's background thread is doing, how long that will take, and the way to stop it."""

import threading
import time
from collections.abc import Callable

SCANNING, EMBEDDING = "scanning", "embedding"

_SAMPLE_SECONDS = 0.5  # An estimate from less than this would mostly be of starting the workers.


class Stopped(Exception):
    """The repository is being closed."""


class ProviderLeft(Stopped):
    """The user's settings no longer choose the remote provider or store that the work sends to."""


class Progress:
    def __init__(self, stop: threading.Event, is_left: Callable[[], bool] = lambda: False) -> None:
        self._stop, self._is_left = stop, is_left
        self.begin(SCANNING, 0)

    def begin(self, operation: str, total: int, work: int | None = None) -> None:
        """`work` is a better measure of the time than `total` is, such as bytes beside files."""
        self._start, self._work_done, self._work = time.monotonic(), 0, total if work is None else work
        self.operation, self.done, self.total = operation, 0, total

    def advance(self, count: int, work: int | None = None) -> None:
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
        """Of this operation."""
        elapsed, done = time.monotonic() - self._start, self._work_done
        return elapsed * max(0, self._work - done) / done if done and elapsed > _SAMPLE_SECONDS else None

    def report(self) -> dict[str, object]:
        report = {"operation": self.operation, "done": min(self.done, self.total), "total": self.total}
        return report if (left := self.remaining_seconds()) is None else report | {"remainingMs": round(1000 * left)}


def in_words(report: dict[str, object]) -> str:
    words = f"{report['operation']}: {report['done']} of {report['total']}"
    if not isinstance(left := report.get("remainingMs"), int):
        return words
    return f"{words}, about {f'{round(left / 60_000)} min' if left > 100_000 else f'{left // 1000 + 1} s'} left"
