"""Gives a contender a scratch home, and finds the processes that run under it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.2
_BLOCK_BYTES = 512  # The unit of st_blocks.
_MARK = "BENCHMARK_SANDBOX"  # Inherited by daemons, which leave the process tree.


class Sandbox:
    def __init__(self, home: Path, **env: str) -> None:
        home.mkdir(parents=True)
        self.home = home
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), _MARK: str(home), **env}

    def processes(self) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK) == str(self.home):
                    found.append(process)
        return found

    def megabytes(self) -> float:
        """Return the sum of its processes' proportional set sizes."""
        total = 0
        for process in self.processes():
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 1e6

    def stored_megabytes(self) -> float:
        """Return the disk space that the home folder takes. Hard links count once."""
        blocks = {}
        for folder, _, names in os.walk(self.home):
            for name in (os.curdir, *names):
                with suppress(FileNotFoundError):
                    status = Path(folder, name).lstat()
                    blocks[status.st_ino] = status.st_blocks
        return sum(blocks.values()) * _BLOCK_BYTES / 1e6

    @contextmanager
    def sampling(self, seconds: float = _SAMPLE_SECONDS) -> Iterator[list[float]]:
        samples: list[float] = []
        done = threading.Event()

        def sample() -> None:
            while not done.wait(seconds):
                samples.append(self.megabytes())

        thread = threading.Thread(target=sample)
        thread.start()
        try:
            yield samples
        finally:
            done.set()
            thread.join()

    def stop(self) -> None:
        for signal in ("terminate", "kill"):
            processes = self.processes()
            for process in processes:
                with suppress(psutil.Error):
                    getattr(process, signal)()
            psutil.wait_procs(processes, 3)
