"""The host's socket and the lock that makes it the only host. It imports nothing heavy."""

import fcntl
import os
import socket
from contextlib import suppress

from satori.launcher.endings import TERMINATED_GOODBYE
from satori.launcher.sockets import at_address, lock_path

TERMINATED = "terminated"  # The one reason for ending after which sessions must not start another host by themselves.


class Listener:
    def __init__(self, path: str) -> None:
        """Raises BlockingIOError if another host holds the lock. The lock lasts as long as this process."""
        lock = os.open(lock_path(path), os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.fstat(lock).st_nlink:  # Its last holder removed it on leaving, and another may hold a new one.
            raise BlockingIOError
        with suppress(FileNotFoundError):
            os.unlink(path)
        self.socket = socket.socket(socket.AF_UNIX)
        at_address(path, self.socket.bind)
        os.chmod(path, 0o600)
        self._path, self._inode = path, os.stat(path).st_ino

    def listen(self) -> None:
        """The process that calls this is the peer that clients see."""
        self.socket.listen(socket.SOMAXCONN)

    def is_ours(self) -> bool:
        try:
            return os.stat(self._path).st_ino == self._inode
        except OSError:
            return False

    def close(self, reason: str) -> None:
        with suppress(OSError):
            if self.is_ours():
                os.unlink(self._path)
                os.unlink(lock_path(self._path))  # Each build has its own, so they would pile up.
            self.socket.setblocking(False)
            while reason == TERMINATED:  # Until no client is left in the queue.
                with self.socket.accept()[0] as queued, suppress(OSError):
                    queued.send(TERMINATED_GOODBYE + b"\n")
