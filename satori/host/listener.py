"""The host's socket and the lock that makes it the only host. It imports nothing heavy."""

import fcntl
import os
import socket
from contextlib import suppress

from satori.launcher import protocol
from satori.launcher.sockets import at_address, lock_path

TERMINATED = "terminated"  # The one reason for ending after which sessions must not start another host by themselves.
TERMINATED_GOODBYE = protocol.goodbye(*protocol.TERMINATED)


class Listener:
    def __init__(self, path: str) -> None:
        """Take the lock for the life of this process, and bind. Raise BlockingIOError if another host has the lock."""
        lock = os.open(lock_path(path), os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.fstat(lock).st_nlink:  # Its last holder removed it on leaving, and another may hold a new one.
            raise BlockingIOError
        with suppress(FileNotFoundError):
            os.unlink(path)
        self.socket = socket.socket(socket.AF_UNIX)
        at_address(path, self.socket.bind)
        os.chmod(path, 0o600)
        self._path = path
        self._inode = os.stat(path).st_ino

    def listen(self) -> None:
        """Start to queue clients. They see the process that calls this as their peer."""
        self.socket.listen(socket.SOMAXCONN)

    def is_ours(self) -> bool:
        """Tell whether the path still leads to this socket."""
        try:
            return os.stat(self._path).st_ino == self._inode
        except OSError:
            return False

    def close(self, reason: str) -> None:
        """Remove the socket and the lock. After a termination, tell the clients that are still in the queue."""
        with suppress(OSError):
            if self.is_ours():
                os.unlink(self._path)
                os.unlink(lock_path(self._path))  # Each build has its own, so they would pile up.
            self.socket.setblocking(False)
            while reason == TERMINATED:  # Until no client is left in the queue.
                with self.socket.accept()[0] as queued, suppress(OSError):
                    queued.send(TERMINATED_GOODBYE + b"\n")
