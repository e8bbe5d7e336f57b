"""A child's side of `satori.core.child`: it calls `serve`, and answers through the `Parent` that it is handed.

The two speak MessagePack over a socket that is the child's stdin, so a library that prints cannot garble a message.
Each message follows its length in four bytes. A negative length marks a `ChildReport`.
"""

import os
import queue
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, NoReturn, TypeVar

import msgspec

Reply = TypeVar("Reply")

HEADER_BYTES = 4
_NICENESS = 5
_PULSE_SECONDS = 5
_PULSE_CPU_SECONDS = 0.1


class ChildReport(msgspec.Struct):
    """What any child may say between its replies."""

    count: int = 0  # The units of work done since the last report. Zero only shows that the child is alive.
    fault: str = ""  # The type and frames of the exception that ends the child.


def frame(message: object) -> bytes:
    data = msgspec.msgpack.encode(message)
    length = -len(data) if isinstance(message, ChildReport) else len(data)
    return length.to_bytes(HEADER_BYTES, "little", signed=True) + data


class Parent(Generic[Reply]):
    """The process that started this one."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def reply(self, reply: Reply) -> None:
        self._send(reply)

    def advance(self, count: int) -> None:
        """Report that this much more work is done."""
        self._send(ChildReport(count))

    def yield_priority(self) -> None:
        """Let searches go first, for the rest of this process's life."""
        os.nice(_NICENESS)

    def pulse_while_busy(self) -> None:
        """Keep the parent waiting as long as this process uses the CPU, for work that reports no progress."""
        threading.Thread(target=self._pulse, daemon=True).start()

    def _pulse(self) -> None:
        used = time.process_time()
        while True:
            time.sleep(_PULSE_SECONDS)
            if time.process_time() - used > _PULSE_CPU_SECONDS:
                used = time.process_time()
                self.advance(0)

    def _send(self, message: object) -> None:
        try:
            with self._sending:
                self._connection.sendall(frame(message))
        except ConnectionError:
            os._exit(0)


def serve(request_type: Any, handle: Callable[[Any, Parent[Reply]], None], can_hang: bool = True) -> NoReturn:
    """Pass each request to `handle`, in order, until the parent hangs up or `handle` raises.

    A thread ends the process at once when the parent hangs up, even in the middle of work that never finishes. A child
    that limits its own time sets `can_hang` to False and goes without, since a second thread makes `malloc` take locks.
    The interpreter's shutdown is skipped, since unloading a large library can take longer than the work did.
    """
    connection = socket.socket(fileno=0)
    parent: Parent[Reply] = Parent(connection)
    requests = _requests(connection)
    try:
        decode = msgspec.msgpack.Decoder(request_type).decode
        for request in _read_ahead(requests) if can_hang else requests:
            handle(decode(request), parent)
        os._exit(0)
    except BaseException as error:  # A panic in Rust is no Exception.
        from satori.core.faults import describe_fault  # It loads `logging`, which a parse worker never needs.

        parent._send(ChildReport(fault=describe_fault(error)))
    finally:
        os._exit(1)


def _requests(connection: socket.socket) -> Iterator[bytes]:
    with suppress(ConnectionError), connection.makefile("rb") as stream:
        while length := int.from_bytes(stream.read(HEADER_BYTES), "little"):
            data = stream.read(length)
            if len(data) < length:
                return
            yield data


def _read_ahead(requests: Iterator[bytes]) -> Iterator[bytes]:
    """Read on another thread, and end the process at the end of the input.

    That is the one sign of a hang-up that every system gives. On macOS, a poll for POLLHUP alone never returns.
    """
    received: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        try:
            for request in requests:
                received.put(request)
        finally:
            os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    while True:
        yield received.get()
