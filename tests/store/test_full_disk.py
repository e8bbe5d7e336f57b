"""A real host whose state root has no room: on a small tmpfs, and under a limit on the size of files."""

import errno
import os
import resource
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from harness import SATORI, Client, codes, ids, until, write
from stored import FILES, index_of, leftovers, manifest_of, verified

from satori.store.disk import locked

LARGE = {"many.py": "".join(f"def f{n}(): pass\n" for n in range(1100))}  # Enough for a new base.


class SmallDisk:
    """Mounted in a namespace that only this session and its host are in."""

    cause = os.strerror(errno.ENOSPC)

    def __init__(self, world):
        world.state.mkdir()
        mount = 'mount -t tmpfs -o size=8m,mode=700 tmpfs "$0" && exec "$@"'
        prefix = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, str(world.state)]
        tried = subprocess.run([*prefix, "true"], capture_output=True, text=True)
        assert tried.returncode == 0, f"a small disk cannot be mounted here: {tried.stderr}"
        self.command, self._world = [*prefix, *SATORI], world

    def attach(self, client):
        self.state = Path(f"/proc/{client.process.pid}/root{self._world.state}")

    def fill(self):
        with suppress(OSError), open(self.state / "ballast", "ab", buffering=0) as ballast:
            while ballast.write(bytes(1 << 16)):
                pass

    def free(self):
        (self.state / "ballast").unlink()


class SizeLimit:
    cause, command = os.strerror(errno.EFBIG), SATORI

    def __init__(self, world):
        self._world, self.state = world, world.state

    def attach(self, client):
        self._relay = psutil.Process(client.process.pid)  # A host that it starts inherits its limit.

    def fill(self):
        self._limit(0)

    def free(self):
        self._limit(resource.getrlimit(resource.RLIMIT_FSIZE)[0])

    def _limit(self, size):
        for process in (self._relay, *self._world.processes("satori.host"), *self._world.processes("satori.index")):
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


@pytest.fixture(params=[SmallDisk, SizeLimit])
def disk(request, own_world):
    return request.param(own_world)


@pytest.fixture
def root(own_world):
    return own_world.repository(FILES)


@pytest.fixture
def gate(tmp_path):
    """While this file is locked, a compactor waits at its start."""
    (tmp_path / "sitecustomize.py").write_text(
        "import fcntl, sys\n"
        "if 'satori.index.compactor' in sys.orig_argv:\n"
        "    with open(__file__) as gate: fcntl.flock(gate, fcntl.LOCK_SH)\n"
    )
    return tmp_path / "sitecustomize.py"


@pytest.fixture
def client(own_world, disk, root, gate):
    env = own_world.env | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(gate.parent)}
    client = Client(root, env, command=disk.command)
    client.call("list_codebases")
    disk.attach(client)
    yield client
    client.close()


def kill_the_host(world):
    hosts = world.processes("satori.host")
    for process in hosts:
        process.kill()
    until(lambda: not any(map(has_files_open, hosts)))  # The space of a deleted log comes back only then.


def has_files_open(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False


def refusal(client, query):
    """The reply once the host has given up on the work; a slow machine says first that it is under way."""

    def given_up():
        reply = client.once("search_codebase", query=query)
        return "the work goes on" not in str(reply) and reply

    return until(given_up)


def assert_recovered(client, disk, root):
    status = client.call("manage_index", action="sync")
    assert (status["state"], status["warnings"]) == ("ready", [])
    folder = index_of(disk.state, root)
    assert verified(folder).generation == status["generation"]
    until(lambda: leftovers(folder) == [])


@pytest.mark.parametrize("moment", ["first start", "first build"])
def test_with_no_index_yet(own_world, disk, root, client, moment):
    if moment == "first build":  # Its label stays, so that it is the build that finds no room.
        client.call("manage_index", action="create")
    kill_the_host(own_world)
    for path in list(disk.state.glob("*" if moment == "first start" else "repos/*/*")):
        if path.name != "index.json":
            (shutil.rmtree if path.is_dir() else os.unlink)(path)
    disk.fill()
    reply = refusal(client, "fly")
    assert reply["status"] == "failed" and disk.cause in reply["message"]
    assert not list(disk.state.glob("repos/*/segments/*"))
    disk.free()
    assert ids(client.search("fly")) == ["a.py::fly"]
    assert_recovered(client, disk, root)


def test_during_an_edit_and_at_the_start_of_the_next_host(own_world, disk, root, client):
    client.call("manage_index", action="create")
    disk.fill()
    write(root, {"e.py": "def fly_too(): pass\n"})
    for restart in (False, True):
        if restart:
            kill_the_host(own_world)
        reply = refusal(client, "fly")
        assert (ids(reply), codes(reply)) == (["a.py::fly"], ["STALE"])
        assert disk.cause in reply["warnings"][0]["message"]
        assert client.once("manage_index", action="status")["state"] == "stale"
    disk.free()
    assert ids(client.once("search_codebase", query="walk")) == ["b.py::walk"]
    assert ids(client.search("fly")) == ["a.py::fly", "e.py::fly_too"]
    assert_recovered(client, disk, root)


def test_during_a_compaction(own_world, disk, root, client, gate):
    client.call("manage_index", action="create")
    folder = index_of(disk.state, root)
    with locked(gate):
        write(root, LARGE)
        assert ids(client.search("f1099"))[0] == "many.py::f1099"
        until(lambda: len(manifest_of(folder).segments) == 2 and own_world.processes("satori.index.compactor"))
        disk.fill()
    status = client.call("manage_index", action="sync")
    assert codes(status) == ["UPKEEP_FAILED"] and disk.cause in status["warnings"][0]["message"]
    reply = client.once("search_codebase", query="f1099")
    assert (ids(reply)[0], codes(reply)) == ("many.py::f1099", []) and verified(folder)
    disk.free()
    assert_recovered(client, disk, root)
    assert len(verified(folder).segments) == 1
