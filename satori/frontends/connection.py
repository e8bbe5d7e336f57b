"""Lines over a session's socket."""

import socket
import threading
from contextlib import suppress

from satori.launcher.protocol import MAX_MESSAGE_BYTES

_MAX_LINE_BYTES = 4 * MAX_MESSAGE_BYTES


class Connection:
    """One thread at a time may receive. Any may send, and each line goes out whole."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._lines = connected.makefile("rb")
        self._sending = threading.Lock()

    def receive(self) -> bytes | None:
        """Return the next line, or None once the client has gone.

        An overlong line counts as that: the launcher refuses those, so the client is no launcher.
        """
        try:
            line = self._lines.readline(_MAX_LINE_BYTES)
        except (OSError, ValueError):  # The second says that it has been closed.
            return None
        return line if line.endswith(b"\n") else None

    def send(self, line: bytes) -> None:
        """Wait until the client has room for the line. If it has gone, `receive` will say so."""
        with self._sending, suppress(OSError):
            self._socket.sendall(line + b"\n")

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # This wakes the threads that are sending or receiving.
        with self._sending:  # Otherwise a send could reach the next connection that gets the same descriptor.
            self._lines.close()
            self._socket.close()
