"""Milvus's child, forked from a server that has imported pymilvus."""

import os
import socket

import milvus_lite.adapter.grpc.server  # noqa: F401 - the fork server imports it once

from satori.launcher.socket_child import SocketChild
from satori.store import milvus, milvus_child


def _main():
    os.dup2(3, 0)
    milvus.CONNECT_SECONDS, milvus_child.LOCK_SECONDS = 1, 0
    milvus_child.main()


def forked_children(fork_server, started):
    """A stand-in for SocketChild, which adds each to `started`."""

    class Forked(SocketChild):
        def __init__(self, _command, seconds, _env):
            self.socket, theirs = socket.socketpair()
            with theirs:
                self.process = fork_server.start(_main, descriptors=[theirs.fileno()])
            self.socket.settimeout(seconds)
            self.replies = self.socket.makefile("rb")
            started.append(self)

        def end(self):
            with self.process:
                return super().end()

    return Forked
