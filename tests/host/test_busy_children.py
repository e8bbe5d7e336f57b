"""A child that is stuck in its work ends with its host."""

import sys

import pytest
from harness import TIMEOUT

from satori.core import child as core_child
from satori.models.lateon_files import ModelFiles
from satori.models.vector_config import Credentials
from satori.search.rerank import wire
from satori.store.vector_stores.milvus.store import MilvusRequest

# The poll is as on macOS, where it watches only a descriptor that is registered for reading or writing.
PROGRAM = """
import os, select, threading
from satori.core.parent import frame
import {module} as child

class Poll:
    def __init__(self, real=select.poll):
        self.real = real()
        self.poll = self.real.poll

    def register(self, descriptor, events):
        if events & (select.POLLIN | select.POLLOUT):
            self.real.register(descriptor, events)

def hang(*_):
    os.write(0, frame("stuck"))
    threading.Event().wait()

select.poll = Poll
child.{work} = hang
child.main()
"""
RERANK = wire.ScoreRequest(files=ModelFiles("model", ()), threads=1, query="car", packets=[])


@pytest.mark.parametrize(
    ("module", "work", "message"),
    [
        ("satori.search.rerank.child", "_answer", RERANK),
        ("satori.store.vector_stores.milvus.child", "_connected", MilvusRequest("ping", "unused.db", Credentials())),
    ],
)
def test_a_stuck_child_ends_when_the_hosts_socket_closes(module, work, message, monkeypatch):
    spawn = core_child._spawn
    command = [sys.executable, "-c", PROGRAM.format(module=module, work=work)]
    monkeypatch.setattr(core_child, "_spawn", lambda _, *rest: spawn(command, *rest))
    with core_child.Child(module, str, TIMEOUT) as child:
        assert child.ask(message) == "stuck"
        child.send("a message that it never gets to")
        child._socket.close()
        assert child._process.wait(TIMEOUT) == 0
