"""Spaces out the tries at something that keeps failing."""

import time


class Backoff:
    """A wait that starts at `first` seconds and doubles with each failure in a row, up to `longest`.

    It never sleeps. Either ask `is_waiting` before a try, or wait for the seconds that `fail` returns.
    Without `longest`, every wait is the same.
    """

    def __init__(self, first: float, longest: float | None = None) -> None:
        self._first = first
        self._longest = first if longest is None else longest
        self.reset()

    def reset(self) -> None:
        """Forget the failures, so that the next try may be made at once."""
        self.failures = 0
        self._wait = 0.0
        self._retry_at = 0.0

    def fail(self, at_least: float = 0) -> float:
        """Record a failure, and return the seconds until the next try. `at_least` lengthens this one wait."""
        self.failures += 1
        self._wait = self.wait_after(self._wait)
        seconds = max(self._wait, at_least)
        self._retry_at = time.monotonic() + seconds
        return seconds

    def wait_after(self, previous: float) -> float:
        """Return the wait that follows one of `previous` seconds, for a caller that keeps its last wait on disk."""
        return min(max(self._first, 2 * previous), self._longest)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._retry_at - time.monotonic())

    @property
    def is_waiting(self) -> bool:
        return time.monotonic() < self._retry_at

    @property
    def is_due(self) -> bool:
        """Say whether the last try failed and its wait is over."""
        return self.failures > 0 and not self.is_waiting
