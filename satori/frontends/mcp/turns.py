"""Lets a session's threads take turns at reading, so that each call runs on the thread that has read it.

Handing a call to another thread, and its reply back, would take a fifth as long as a search does.
"""

import logging
import threading
from collections import deque
from collections.abc import Callable

from satori.core.faults import log_fault

log = logging.getLogger(__name__)

MAX_SESSION_CALLS = 64  # At once; further ones queue. So no one session can take all of the host's.
_KEPT_THREADS = 3  # One reads, one takes over from it, and one may still be finishing after the last reply.

Task = Callable[[], None]


class Turns:
    def __init__(self, next_task: Callable[[], Task | None]) -> None:
        """`next_task` reads until it has a task, or returns None at the end. Only one thread is in it at a time."""
        self._next_task = next_task
        self._reading = threading.Lock()
        self._ended = threading.Event()
        self._counting = threading.Lock()
        self._free = 1  # The threads that read, or wait for their turn. Until the end there is always one.
        self._running = 0
        self._queued: deque[Task] = deque()

    def run(self) -> None:
        """Serve until the end of the input. Tasks may still be running then, so this thread takes none."""
        threading.Thread(target=self._take_turns, daemon=True).start()
        self._ended.wait()

    def _take_turns(self) -> None:
        while task := self._read():
            self._run_all(task)
            with self._counting:
                if self._free >= _KEPT_THREADS:
                    return
                self._free += 1

    def _read(self) -> Task | None:
        """Wait for this thread's turn, and read until a task may start."""
        with self._reading:
            try:
                while not self._ended.is_set() and (task := self._next_task()):
                    if self._start_or_queue(task):
                        return task
            except Exception as error:
                log_fault(log, error)
            self._ended.set()
        return None

    def _start_or_queue(self, task: Task) -> bool:
        """Tell whether this thread is to run the task. If so, another is left to read."""
        with self._counting:
            if self._running == MAX_SESSION_CALLS:
                self._queued.append(task)
                return False
            self._running += 1
            if self._free > 1:
                self._free -= 1
                return True
        threading.Thread(target=self._take_turns, daemon=True).start()  # It is free in this one's place.
        return True

    def _run_all(self, task: Task) -> None:
        """Run a task, and then those that are queued."""
        while True:
            try:
                task()
            except Exception as error:  # The session's other calls go on.
                log_fault(log, error)
            with self._counting:
                if not self._queued:
                    self._running -= 1
                    return
                task = self._queued.popleft()
