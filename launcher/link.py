"""An MCP session's connection, which outlives any one host."""

import _socket
import json
import threading
from collections.abc import Callable
from contextlib import suppress

from satori.launcher import rpc
from satori.launcher.protocol import (
    MAX_ATTEMPTS,
    TERMINATED,
    Message,
    hello,
    keeps_dying,
    last_termination,
    read_goodbye,
)
from satori.launcher.rpc import Respond, encode
from satori.launcher.sockets import NoHost, connect_or_start, read_lines


class Pending:
    """A client's request that a host has yet to answer."""

    def __init__(self, message: Message, respond: Respond) -> None:
        self.message = message
        self.respond = respond
        self.attempts = 0


class Link:
    """Sends a client's requests to a host, and sends them again to a new one if that host dies.

    `deliver` is called, from any thread, with the host's own notifications and requests.
    """

    def __init__(self, deliver: Callable[[bytes], None]) -> None:
        self._opening: Message | None = None
        self._deliver = deliver
        self._hello = encode(hello())
        self._lock = threading.RLock()
        self._socket: _socket.socket | None = None
        self._told: Message | None = None  # The opening that the present host has been sent.
        self._pending: dict[object, Pending] = {}  # By id.
        self._connections = 0  # It is part of the id of a host's request, since each host counts from one.
        # Replies never wait for `_lock`: its holder may be sending to a host that waits for them to be read.
        self._pending_lock = threading.Lock()

    @property
    def waiting(self) -> bool:
        return bool(self._pending)

    def open_with(self, opening: Message) -> None:
        """Set the message that each host gets before the next request."""
        self._opening = opening  # Without the lock, which `warm_up` holds while a host starts.

    def warm_up(self) -> None:
        """Have a host load while the client is still shaking hands. A failure shows at the first call."""
        with self._lock, suppress(NoHost, OSError):
            self._connect()

    def request(self, pending: Pending) -> None:
        message = pending.message
        with self._lock:
            pending.attempts += 1
            with self._pending_lock:
                earlier = self._pending.get(message["id"], pending)
                self._pending[message["id"]] = pending
            if earlier is not pending:  # The client has used the id again.
                earlier.respond(None)
            try:
                connection = self._connect()
                opening = self._opening
                messages = [message] if opening is self._told else [opening, message]
                self._told = opening
                connection.sendall(b"".join(encode(each) + b"\n" for each in messages))
            except NoHost as error:
                self._fail(pending, "failed", str(error))
            except OSError:
                pass  # The reader sees the same end, and sends it again.

    def cancel(self, notification: Message) -> None:
        """Pass on a cancellation, unless its call has ended: some clients cancel those too."""
        request_id = rpc.params_of(notification).get("requestId")
        with self._lock, suppress(OSError):
            pending = self._pending.pop(request_id, None) if isinstance(request_id, int | str) else None
            if pending is None:
                return
            pending.respond(None)
            if self._socket:
                self._socket.sendall(encode(notification) + b"\n")

    def pass_response(self, response: Message) -> None:
        """Give the host the client's answer to its request. An answer to an earlier host's is dropped."""
        with self._lock, suppress(OSError):
            prefix, _, number = str(response.get("id")).rpartition("/")
            if self._socket and prefix == self._id_prefix() and number.isascii() and number.isdecimal():
                self._socket.sendall(encode(response | {"id": int(number[:18])}) + b"\n")

    def _id_prefix(self) -> str:
        return f"satori/{self._connections}"

    def _for_client(self, message: Message) -> Message:
        """Give the host's request, or its cancellation of one, the id by which the client knows that request."""
        if "id" in message:
            message["id"] = f"{self._id_prefix()}/{message['id']}"
        elif message["method"] == "notifications/cancelled":
            message["params"]["requestId"] = f"{self._id_prefix()}/{message['params']['requestId']}"
        return message

    def _connect(self) -> _socket.socket:
        if self._socket is None:
            before = last_termination()
            self._socket = connect_or_start()
            self._told = None
            self._connections += 1
            threading.Thread(target=self._read, args=(self._socket, before), daemon=True).start()
            self._socket.sendall(self._hello + b"\n")
        return self._socket

    def _read(self, connection: _socket.socket, termination_before: int) -> None:
        """Pass on what a host says. When it has gone, fail the pending requests or send them again."""
        refusal = None
        for line in read_lines(connection):
            if refusal := read_goodbye(line):
                break
            message = json.loads(line)
            if "method" in message:
                self._deliver(encode(self._for_client(message)))
            elif pending := self._pending.get(message.get("id")):
                self._finish(pending, line)
        if not refusal and last_termination() > termination_before:
            refusal = TERMINATED
        with self._lock:
            connection.close()
            self._socket = None
            for pending in list(self._pending.values()):
                if refusal:
                    self._fail(pending, *refusal)
                elif pending.attempts == MAX_ATTEMPTS:
                    self._fail(pending, *keeps_dying())
                else:
                    self.request(pending)

    def _finish(self, pending: Pending, reply: bytes) -> None:
        pending.respond(reply)  # First, so that `waiting` holds until the client has it.
        request_id = pending.message["id"]
        with self._pending_lock:
            if self._pending.get(request_id) is pending:  # The client may already have used the id again.
                self._pending.pop(request_id, None)

    def _fail(self, pending: Pending, status: str, why: str) -> None:
        self._finish(pending, rpc.refusal(pending.message, status, why))
