"""A thread that exists only while it has work."""

import threading
from collections.abc import Callable


class Lane:
    def __init__(self, name: str, changed: threading.Condition) -> None:
        """`changed` guards `running`, and is notified after each round of work."""
        self.running = False
        self._name, self._changed = name, changed
        self._due = False

    def start(self, work: Callable[[], None]) -> None:
        """`work` begins after this call: now, or when the round under way has ended. It must not raise."""
        with self._changed:
            self._due = True
            if not self.running:
                threading.Thread(target=self._run, args=(work,), name=self._name, daemon=True).start()
                self.running = True

    def _run(self, work: Callable[[], None]) -> None:
        while True:
            with self._changed:
                self.running, self._due = self._due, False
                self._changed.notify_all()
                if not self.running:
                    return
            work()
