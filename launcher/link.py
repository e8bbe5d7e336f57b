"""An MCP session's connection, which outlives any one host."""

import _socket
import json
import threading
from collections.abc import Callable
from contextlib import suppress

from satori.launcher import rpc
from satori.launcher.endings import MAX_ATTEMPTS, TERMINATED, keeps_dying, last_termination, read_goodbye
from satori.launcher.hello import hello
from satori.launcher.jsonline import Message, encode
from satori.launcher.sockets import NoHost, connect_or_start, read_lines


class Link:
    def __init__(self, deliver: Callable[[bytes], None]) -> None:
        """`deliver` gets each line for the client, from any thread."""
        self._opening: list[Message] = []
        self._deliver = deliver
        self._hello = encode(hello(command_line=False))
        self._lock = threading.RLock()
        self._socket: _socket.socket | None = None
        self._opened = False
        self._pending: dict[object, tuple[Message, int]] = {}  # By id: the request, and how often it was sent.
        # Replies never wait for `_lock`: its holder may be sending to a host that waits for them to be read.
        self._pending_lock = threading.Lock()

    @property
    def waiting(self) -> bool:
        return bool(self._pending)

    def open_with(self, opening: list[Message]) -> None:
        """Each host gets these before the first request."""
        self._opening = opening  # Without the lock, which `warm_up` holds while a host starts.
        if self._opened:  # A connection's first request fixes its protocol, so take a new one.
            with self._lock, suppress(OSError):
                if self._socket:
                    self._socket.shutdown(_socket.SHUT_RDWR)

    def warm_up(self) -> None:
        """Have a host load while the client is still shaking hands. A failure shows at the first call."""
        with self._lock, suppress(NoHost, OSError):
            self._connect()

    def request(self, message: Message, attempt: int = 1) -> None:
        with self._lock:
            with self._pending_lock:
                self._pending[message["id"]] = message, attempt
            try:
                connection = self._connect()
                messages, self._opened = [message] if self._opened else [*self._opening, message], True
                connection.sendall(b"".join(encode(each) + b"\n" for each in messages))
            except NoHost as error:
                self._fail(message, "failed", str(error))
            except OSError:
                pass  # The reader sees the same end, and sends it again.

    def cancel(self, notification: Message) -> None:
        """Some clients cancel calls that have ended; those go no further."""
        request_id = rpc.params_of(notification).get("requestId")
        with self._lock, suppress(OSError):
            entry = self._pending.pop(request_id, None) if isinstance(request_id, int | str) else None
            if entry and self._socket:
                self._socket.sendall(encode(notification) + b"\n")

    def _connect(self) -> _socket.socket:
        if self._socket is None:
            before = last_termination()
            self._socket, self._opened = connect_or_start(), False
            threading.Thread(target=self._read, args=(self._socket, before), daemon=True).start()
            self._socket.sendall(self._hello + b"\n")
        return self._socket

    def _read(self, connection: _socket.socket, termination_before: int) -> None:
        refusal = None
        for line in read_lines(connection):
            if refusal := read_goodbye(line):
                break
            message = json.loads(line)
            if "method" in message:
                self._deliver(line)
            elif (entry := self._pending.get(request_id := message.get("id"))) is not None:
                self._finish(request_id, entry, line)
        if not refusal and last_termination() > termination_before:
            refusal = TERMINATED
        with self._lock:
            connection.close()
            self._socket = None
            for message, attempt in list(self._pending.values()):
                if refusal or attempt == MAX_ATTEMPTS:
                    self._fail(message, *(refusal or keeps_dying()))
                else:
                    self.request(message, attempt + 1)

    def _finish(self, request_id: object, entry: tuple[Message, int], reply: bytes) -> None:
        self._deliver(reply)  # First, so that `waiting` holds until the client has it.
        with self._pending_lock:
            if self._pending.get(request_id) is entry:  # The client may already have used the id again.
                self._pending.pop(request_id, None)

    def _fail(self, message: Message, status: str, why: str) -> None:
        self._deliver(rpc.refusal(message, status, why))
        self._pending.pop(message["id"], None)
