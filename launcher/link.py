"""A session's connection, which outlives any one host."""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from satori.launcher import rpc
from satori.launcher.hello import GOODBYE, hello
from satori.launcher.sockets import NoHost, connect_or_start
from satori.launcher.state import log_path

MAX_ATTEMPTS = 3  # Every tool is safe to repeat; but a call that kills the host must not do so for ever.


class Link:
    def __init__(self, deliver: Callable[[bytes], None], command_line: bool = False) -> None:
        """`deliver` gets each line for the client, from any thread."""
        self._opening: list[rpc.Message] = []
        self._deliver = deliver
        self._hello = rpc.encode(hello(command_line))
        self._lock = threading.RLock()
        self._socket: socket.socket | None = None
        self._opened = False
        self._pending: dict[object, tuple[rpc.Message, int]] = {}  # By id: the request, and how often it was sent.
        # Replies never wait for `_lock`: its holder may be sending to a host that waits for them to be read.
        self._pending_lock = threading.Lock()

    @property
    def waiting(self) -> bool:
        return bool(self._pending)

    def open_with(self, opening: list[rpc.Message]) -> None:
        """Each host gets these before the first request."""
        self._opening = opening  # Without the lock, which `warm_up` holds while a host starts.
        if self._opened:  # A connection's first request fixes its protocol, so take a new one.
            with self._lock, suppress(OSError):
                if self._socket:
                    self._socket.shutdown(socket.SHUT_RDWR)

    def warm_up(self) -> None:
        """Have a host load while the client is still shaking hands. A failure shows at the first call."""
        with self._lock, suppress(NoHost, OSError):
            self._connect()

    def request(self, message: rpc.Message, attempt: int = 1) -> None:
        with self._lock:
            with self._pending_lock:
                self._pending[message["id"]] = message, attempt
            try:
                connection = self._connect()
                messages, self._opened = [message] if self._opened else [*self._opening, message], True
                connection.sendall(b"".join(rpc.encode(each) + b"\n" for each in messages))
            except NoHost as error:
                self._fail(message, str(error))
            except OSError:
                pass  # The reader sees the same end, and sends it again.

    def cancel(self, notification: rpc.Message) -> None:
        """Some clients cancel calls that have ended; those go no further."""
        request_id = rpc.params_of(notification).get("requestId")
        with self._lock, suppress(OSError):
            entry = self._pending.pop(request_id, None) if isinstance(request_id, int | str) else None
            if entry and self._socket:
                self._socket.sendall(rpc.encode(notification) + b"\n")

    def _connect(self) -> socket.socket:
        if self._socket is None:
            self._socket, self._opened = connect_or_start(), False
            threading.Thread(target=self._read, args=(self._socket,), daemon=True).start()
            self._socket.sendall(self._hello + b"\n")
        return self._socket

    def _read(self, connection: socket.socket) -> None:
        told_to_stop = False
        with suppress(OSError), connection.makefile("rb") as lines:
            for line in lines:
                if not line.endswith(b"\n") or (told_to_stop := line[:-1] == GOODBYE):
                    break
                message = json.loads(line)
                if "method" in message:
                    self._deliver(line[:-1])
                elif (entry := self._pending.get(request_id := message.get("id"))) is not None:
                    self._finish(request_id, entry, line[:-1])
        with self._lock:
            connection.close()
            self._socket = None
            for message, attempt in list(self._pending.values()):
                if told_to_stop:
                    self._fail(message, "The host was terminated during this call. Repeat it to start a new one.")
                elif attempt == MAX_ATTEMPTS:
                    self._fail(message, f"The host keeps dying during this call. See {log_path()}.")
                else:
                    self.request(message, attempt + 1)

    def _finish(self, request_id: object, entry: tuple[rpc.Message, int], reply: bytes) -> None:
        self._deliver(reply)  # First, so that `waiting` holds until the client has it.
        with self._pending_lock:
            if self._pending.get(request_id) is entry:  # The client may already have used the id again.
                self._pending.pop(request_id, None)

    def _fail(self, message: rpc.Message, why: str) -> None:
        self._deliver(rpc.refusal(message, "failed", why))
        self._pending.pop(message["id"], None)
