"""Runs work that can crash or hang in another process. `satori.core.parent` is that process's side.

A job that gets a process of its own looks like this:

    with Child("satori.index.compactor", bool, silence_seconds=180) as compactor:
        compactor.ask(task, progress.advance)
"""

import logging
import select
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping
from types import UnionType
from typing import Generic, Self, TypeVar

import msgspec

from satori.core.parent import HEADER_BYTES, ChildReport, frame
from satori.launcher.build import module_command

log = logging.getLogger(__name__)

Request = TypeVar("Request")
Reply = TypeVar("Reply")

Advance = Callable[[int], None]  # Hears how much more work is done. It may raise to stop the wait.

_POLL_SECONDS = 0.1  # How often `Advance` is called while nothing happens.
_BUFFER_BYTES = 1 << 17  # A request of this size is sent without waiting for the child to read it.


class ChildLost(Exception):
    """The process crashed, hit a bug or was silent for too long, and has been ended."""

    def __init__(self, message: str, status: int, stalled: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.stalled = stalled


class Child(Generic[Request, Reply]):
    """A process that runs one of Satori's modules, takes requests and sends replies. One thread uses it at a time.

    The first request starts the process, and so does the first after it has been lost or ended.
    """

    def __init__(
        self,
        module: str,
        reply_type: type[Reply] | UnionType,
        silence_seconds: float,
        env: Mapping[str, str] | None = None,
        python: str = "",
    ) -> None:
        """`env` replaces this process's environment, and `python` is another interpreter that has Satori."""
        self._module = module
        self._decode_reply: Callable[[bytearray], Reply] = msgspec.msgpack.Decoder(reply_type).decode
        self._silence_seconds = silence_seconds
        self._env = env
        self._python = python
        self._process: subprocess.Popen[bytes] | None = None
        self._unread = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    @property
    def is_started(self) -> bool:
        """Say whether there is a process. It may have died unnoticed."""
        return self._process is not None

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Start the process unless there is one, so that it loads before it is needed. Raises OSError."""
        if self._process is not None:
            return
        own_python, *arguments = module_command(self._module)
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = _spawn([self._python or own_python, *arguments], theirs, self._env)
            except OSError:
                ours.close()
                raise
        ours.settimeout(self._silence_seconds)
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self._socket = ours

    def ask(self, request: Request, advance: Advance | None = None) -> Reply:
        self.send(request)
        return self.receive(advance)

    def send(self, request: Request) -> None:
        """Raises ChildLost, or OSError if no process can be started."""
        self.start()
        try:
            self._socket.sendall(frame(request))
        except OSError as error:
            raise self._lost(stalled=isinstance(error, TimeoutError)) from None

    def has_spoken(self, seconds: float = 0) -> bool:
        """Wait at most that long for the process to say something or to die. `receive` then tells which."""
        return bool(self._unread) or self._is_readable(seconds)

    def receive(self, advance: Advance | None = None) -> Reply:
        """Wait for the next reply, passing the progress that comes before it to `advance`. Raises ChildLost."""
        while True:
            length = int.from_bytes(self._read(HEADER_BYTES, advance), "little", signed=True)
            data = self._read(abs(length), advance)
            try:
                if length >= 0:
                    return self._decode_reply(data)
                notice = msgspec.msgpack.decode(data, type=ChildReport)
            except msgspec.DecodeError:
                raise self._lost() from None
            if notice.fault:
                log.error("%s: %s", self._module, notice.fault)
                raise ChildLost(notice.fault.partition("\n")[0], self.end())
            if advance:
                advance(notice.count)

    def end(self, wait: bool = True) -> int:
        """Kill the process, and return its exit status. That is 0 if there is none, or without `wait`."""
        process = self._process
        if process is None:
            return 0
        self._process = None
        self._unread.clear()
        process.kill()
        self._socket.close()
        if wait:
            return process.wait()
        threading.Thread(target=process.wait, daemon=True).start()
        return 0

    def _read(self, size: int, advance: Advance | None) -> bytearray:
        while len(self._unread) < size:
            if advance:
                self._wait_for_data(advance)
            try:
                data = self._socket.recv(_BUFFER_BYTES)
            except OSError as error:
                raise self._lost(stalled=isinstance(error, TimeoutError)) from None
            if not data:
                raise self._lost()
            self._unread += data
        taken = self._unread[:size]
        del self._unread[:size]
        return taken

    def _wait_for_data(self, advance: Advance) -> None:
        """Count the polls, not the clock, so that being suspended together with the child is not taken for a stall."""
        silence = 0.0
        while not self._is_readable(_POLL_SECONDS):
            advance(0)
            silence += _POLL_SECONDS
            if silence > self._silence_seconds:
                raise self._lost(stalled=True)

    def _is_readable(self, seconds: float) -> bool:
        waiting = select.poll()
        waiting.register(self._socket, select.POLLIN)
        return bool(waiting.poll(1000 * seconds))

    def _lost(self, stalled: bool = False) -> ChildLost:
        status = self.end()
        return ChildLost(
            "its process stalled" if stalled else f"its process ended with status {status}", status, stalled
        )


def _spawn(command: list[str], connection: socket.socket, env: Mapping[str, str] | None) -> subprocess.Popen[bytes]:
    null = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=connection.fileno(), stdout=null, stderr=null, env=env)
