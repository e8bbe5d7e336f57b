"""A child that the host keeps, and speaks with in frames over a socket that is the child's stdin."""

import os
import socket
import subprocess

from satori.launcher.frames import frame, read_frame


class SocketChild:
    def __init__(self, command: list[str], timeout_seconds: float, env: dict[str, str] | None = None) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs:
            null, env = subprocess.DEVNULL, env and os.environ | env
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), stdout=null, stderr=null, env=env)
        self.socket.settimeout(timeout_seconds)
        self.replies = self.socket.makefile("rb")

    def send(self, data: bytes) -> None:
        self.socket.sendall(frame(data))

    def receive(self) -> bytes:
        return read_frame(self.replies)

    def end(self) -> int:
        self.replies.close()
        self.socket.close()
        self.process.kill()
        return self.process.wait()
