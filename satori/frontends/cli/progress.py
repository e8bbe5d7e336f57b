"""Draws a progress bar on the terminal while a command waits for an index."""

import threading
from typing import Any

from tqdm import tqdm

# tqdm's own lock is a semaphore for several processes, which Python 3.14 and later report as leaked at our quick exit.
tqdm.set_lock(threading.RLock())


class ProgressBar:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._operation = ""

    def show(self, operation: str, done: int, total: int) -> None:
        if self._bar is None or operation != self._operation:
            self.close()
            layout = None if total > 1 else "{desc} [{elapsed}]"
            self._bar = tqdm(desc=operation, total=total, initial=done, unit="", leave=False, bar_format=layout)
            self._operation = operation
        self._bar.n = done
        self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
