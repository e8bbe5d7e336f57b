"""The host's two sockets, and the lock that makes it the only host. It imports nothing heavy.

Agents are on one socket, and a person's commands on the other. So no message can turn an agent into a person.
"""

import fcntl
import os
import socket
from contextlib import suppress

from satori.launcher import protocol
from satori.launcher.sockets import at_address, lock_path, shell_path

TERMINATED = "terminated"  # The one reason for ending after which sessions must not start another host by themselves.
TERMINATED_GOODBYE = protocol.goodbye(*protocol.TERMINATED)


class Listener:
    def __init__(self, path: str) -> None:
        """Take the lock for the life of this process, and bind. Raise BlockingIOError if another host has the lock."""
        lock = os.open(lock_path(path), os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.fstat(lock).st_nlink:  # Its last holder removed it on leaving, and another may hold a new one.
            raise BlockingIOError
        self._lock_path = lock_path(path)
        self.agents = _bind(path)
        self.shell = _bind(shell_path(path))
        self._inodes = {each: os.stat(each).st_ino for each in (path, shell_path(path))}

    def listen(self) -> None:
        """Start to queue clients. They see the process that calls this as their peer."""
        self.agents.listen(socket.SOMAXCONN)
        self.shell.listen(socket.SOMAXCONN)

    def is_ours(self) -> bool:
        """Tell whether the paths still lead to these sockets."""
        return all(map(self._owns, self._inodes))

    def close(self, reason: str) -> None:
        """Remove the sockets and the lock. After a termination, tell the clients that are still in the queues."""
        with suppress(OSError):
            owned = list(filter(self._owns, self._inodes))
            for path in owned:
                os.unlink(path)
            if owned:
                os.unlink(self._lock_path)  # Each build has its own, so they would pile up.
        if reason == TERMINATED:
            _say_goodbye(self.agents)
            _say_goodbye(self.shell)

    def _owns(self, path: str) -> bool:
        try:
            return os.stat(path).st_ino == self._inodes[path]
        except OSError:
            return False


def _bind(path: str) -> socket.socket:
    with suppress(FileNotFoundError):
        os.unlink(path)
    bound = socket.socket(socket.AF_UNIX)
    at_address(path, bound.bind)
    os.chmod(path, 0o600)
    return bound


def _say_goodbye(listening: socket.socket) -> None:
    with suppress(OSError):
        listening.setblocking(False)
        while True:  # Until no client is left in the queue.
            with listening.accept()[0] as queued, suppress(OSError):
                queued.send(TERMINATED_GOODBYE + b"\n")
