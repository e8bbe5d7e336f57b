"""The host's side of the compactor."""

import logging
import select
import subprocess
from contextlib import suppress

import msgspec

from satori.index.compactor import Step, Task
from satori.index.progress import Progress
from satori.index.workers import SILENCE_SECONDS
from satori.launcher.children import module_command

log = logging.getLogger(__name__)

_POLL_MS = 200


class CompactorFailed(Exception):
    pass


class Compactors:
    def __init__(self) -> None:
        self._early: list[subprocess.Popen[bytes]] = []

    def expect_storing(self) -> None:
        """LanceDB needs seconds to load."""
        if not self._early:
            self._early.append(_start("--store"))

    def run(self, task: Task, progress: Progress) -> None:
        child = self._take_early() if task.action == "store" else None
        child = child or _start()
        assert child.stdin and child.stdout
        try:
            with suppress(BrokenPipeError):
                child.stdin.write(msgspec.json.encode(task) + b"\n")
                child.stdin.flush()
            waiting, unread, silence = select.poll(), b"", 0.0
            waiting.register(child.stdout, select.POLLIN)
            while True:
                progress.advance(0)
                if (silence := silence + _POLL_MS / 1000) > SILENCE_SECONDS:
                    raise CompactorFailed("its process stalled")
                if waiting.poll(_POLL_MS):
                    silence = 0
                    if not (data := child.stdout.read1()):  # type: ignore[attr-defined]
                        break
                    *lines, unread = (unread + data).split(b"\n")
                    for line in lines:
                        _hear(line, progress)
            if child.wait():
                raise CompactorFailed(f"its process ended with status {child.returncode}")
        finally:
            _end(child)

    def rest(self) -> None:
        if child := self._take_early():
            _end(child)

    def _take_early(self) -> subprocess.Popen[bytes] | None:
        with suppress(IndexError):
            if (child := self._early.pop()).poll() is None:
                return child
            _end(child)
        return None


def _hear(line: bytes, progress: Progress) -> None:
    with suppress(msgspec.DecodeError):  # A native library may print too.
        step = msgspec.json.decode(line, type=Step)
        progress.advance(step.count)
        if step.fault:
            log.error("compactor: %s", step.fault)
            raise CompactorFailed(step.fault.partition("\n")[0])


def _start(*arguments: str) -> subprocess.Popen[bytes]:
    command, pipe = module_command("satori.index.compactor", *arguments), subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()
