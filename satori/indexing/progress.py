"""What a repository's background thread is doing, and the way to stop it."""

import threading

SCANNING = "scanning"


class Stopped(Exception):
    """The repository is being closed."""


class Progress:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self.begin(SCANNING, 0)

    def begin(self, operation: str, total: int) -> None:
        self.operation, self.done, self.total = operation, 0, total

    def advance(self, count: int) -> None:
        self.done += count
        if self._stop.is_set():
            raise Stopped

    def report(self) -> dict[str, object]:
        return {"operation": self.operation, "done": min(self.done, self.total), "total": self.total}
