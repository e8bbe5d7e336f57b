"""A child's end of the socket that `SocketChild` gives it as stdin."""

import os
import queue
import socket
import threading

from satori.launcher.frames import frame, read_frame


class HostSocket:
    """Ends this process when the host closes its end, even in the middle of work that never finishes.

    A thread reads ahead, since reading to the end of input is the one sign of a hang-up that every system gives. On
    macOS, a poll for POLLHUP alone never returns.
    """

    def __init__(self) -> None:
        self._socket = socket.socket(fileno=0)
        self._received: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read_until_closed, daemon=True).start()

    def receive(self) -> bytes:
        return self._received.get()

    def send(self, data: bytes) -> None:
        try:
            self._socket.sendall(frame(data))
        except ConnectionError:
            os._exit(0)

    def _read_until_closed(self) -> None:
        stream = self._socket.makefile("rb")
        try:
            while True:
                self._received.put(read_frame(stream))
        finally:
            os._exit(0)
