"""A child that is stuck in its work ends with its host."""

import sys

import msgspec
import pytest
from harness import TIMEOUT

from satori.launcher.socket_child import SocketChild
from satori.models.lateon_files import ModelFiles
from satori.models.vector_config import Credentials
from satori.search.rerank import wire
from satori.store import milvus_link

# The poll is as on macOS, where it watches only a descriptor that is registered for reading or writing.
PROGRAM = """
import os, select, threading
from satori.launcher.frames import frame
import {module} as child

class Poll:
    def __init__(self, real=select.poll):
        self.real = real()
        self.poll = self.real.poll

    def register(self, descriptor, events):
        if events & (select.POLLIN | select.POLLOUT):
            self.real.register(descriptor, events)

def hang(*_):
    os.write(0, frame(b"stuck"))
    threading.Event().wait()

select.poll = Poll
child.{work} = hang
child.main()
"""
RERANK = wire.Request(files=ModelFiles("model", ()), threads=1, query="car", packets=[])


@pytest.mark.parametrize(
    ("module", "work", "message"),
    [
        ("satori.search.rerank.child", "_answer", RERANK),
        ("satori.store.milvus_child", "_connected", milvus_link.Request("ping", "unused.db", Credentials())),
    ],
)
def test_a_stuck_child_ends_when_the_hosts_socket_closes(module, work, message):
    child = SocketChild([sys.executable, "-c", PROGRAM.format(module=module, work=work)], TIMEOUT)
    try:
        child.send(msgspec.msgpack.encode(message))
        assert child.receive() == b"stuck"
        child.send(b"a message that it never gets to")
        child.replies.close()
        child.socket.close()
        assert child.process.wait(TIMEOUT) == 0
    finally:
        child.end()
