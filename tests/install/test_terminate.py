import json
import subprocess
import sys

import psutil
import pytest
from harness import NO_MODEL, World, until, write

from satori.frontends.cli import terminate
from satori.install.processes import stop_all

# It listens, and then neither answers nor heeds SIGTERM. It takes the place of the host's first heavy import.
HUNG = """import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
open(os.environ["READY"], "w")
time.sleep(600)
"""
SLEEP = "import time; time.sleep(600)"
LIST = {"id": "list", "method": "tools/call", "params": {"name": "list_codebases", "arguments": {"format": "json"}}}


def session_of_a_hung_host(world):
    stall = write(world.folder / "stall", {"tantivy.py": HUNG})
    client = world.client(world.folder, PYTHONPATH=str(stall), READY=str(stall / "ready"))
    until((stall / "ready").exists)
    return client


@pytest.fixture
def start():
    started = []

    def start(*words, env, cwd="/"):
        started.append(subprocess.Popen([sys.executable, *words], env=env, cwd=cwd, stdin=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def other_world(tmp_path):
    (tmp_path / "other").mkdir()
    world = World(tmp_path / "other", **NO_MODEL)
    yield world
    world.close()


def test_a_hung_host_without_its_socket_is_killed_and_a_waiting_call_starts_no_other(own_world):
    client = session_of_a_hung_host(own_world)
    client.send(LIST)
    client.request("ping")
    for path in own_world.state.glob("run/host-*"):
        path.unlink()
    assert stop_all(str(own_world.state), grace_seconds=0.1).hosts == 1
    assert "terminated" in json.loads(client.receive()["result"]["content"][0]["text"])["message"]
    assert not own_world.processes()


def test_an_orphaned_worker_goes_and_bystanders_stay(own_world, other_world, start, monkeypatch, capsys):
    session_of_a_hung_host(other_world)
    theirs = write(own_world.folder / "theirs", {"satori/__init__.py": "", "satori/server.py": SLEEP})
    without_root = {name: value for name, value in own_world.env.items() if name != "SATORI_HOME"}
    bystanders = [
        start("-c", SLEEP, "-P", "-m", "satori.host.main", "--detach", env=own_world.env),
        start("-P", "-m", "satori.server", env=without_root | {"PYTHONPATH": str(theirs)}),
        start("-P", "-m", "satori.server", env=own_world.env | {"PYTHONPATH": str(theirs)}, cwd=theirs),
        start("-P", "-m", "satori.index.compactor", env=other_world.env),
    ]
    orphan = start("-P", "-m", "satori.index.compactor", env=own_world.env)
    for process in (orphan, bystanders[-1]):
        psutil.Process(process.pid).suspend()
    write(own_world.state, {"run/host-0.0.1.lock": str(bystanders[0].pid), "run/host-0.0.1.sock": ""})
    monkeypatch.setenv("SATORI_HOME", str(own_world.state))
    assert terminate.run(None) == 0 and capsys.readouterr().out == "Stopped 1 orphaned worker.\n"
    assert orphan.wait() == -9 and [each.poll() for each in bystanders] == [None] * 4
    assert other_world.processes("satori.host")


def test_one_that_cannot_be_stopped_does_not_spare_the_others(own_world, start, monkeypatch, capsys):
    first, second = (start("-P", "-m", "satori.index.compactor", env=own_world.env) for _ in range(2))
    for process in (first, second):
        psutil.Process(process.pid).suspend()
    send = psutil.Process.send_signal

    def refuse_the_first(process, number):
        if process.pid == first.pid:
            raise psutil.AccessDenied
        send(process, number)

    monkeypatch.setattr(psutil.Process, "send_signal", refuse_the_first)
    monkeypatch.setenv("SATORI_HOME", str(own_world.state))
    assert terminate.run(None) == 1 and f"Process {first.pid} may not be signalled" in capsys.readouterr().err
    assert (first.poll(), second.wait()) == (None, -9)
