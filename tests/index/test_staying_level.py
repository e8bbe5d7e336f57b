"""Disk, descriptors and memory do not grow with use."""

import gc
import os
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from harness import files_under, ids, inodes, sizes_by_inode, until, watched_inodes, write

from satori.index.events import Slot
from satori.launcher.state import state_root


def module(file, functions, version=0):
    body = "".join(f"def step_{file}_{n}(order):\n    return order.total * {n}\n\n\n" for n in range(functions))
    return f"{body}def edited_{version}(): pass\n"


def disk_use(client):
    return sum(sizes_by_inode(files_under(client.repository.folder)).values())


def open_files():
    paths = []
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            paths.append(os.readlink(descriptor))
    return [path for path in paths if path.startswith(state_root()) or "inotify" in path]


def maps():
    return [line for line in Path("/proc/self/maps").read_text().splitlines() if state_root() in line]


@pytest.mark.parametrize(("files", "functions"), [(3, 5), (100, 30)], ids=["small", "modest"])
def test_disk_at_rest_after_300_edits(host, repository, monkeypatch, files, functions):
    root = repository({f"m{file}.py": module(file, functions) for file in range(files)})
    client = host.client(root)
    client.search("edited")
    for n in range(1, 301):
        write(root, {f"m{n % files}.py": module(n % files, functions, n)})
        assert ids(client.search(f"edited_{n}", limit=1)) == [f"m{n % files}.py::edited_{n}"]
        if n % 25 == 0:
            host.indexer.tick()
    monkeypatch.setattr("satori.index.loop.REST_SECONDS", 0)
    host.rest()
    fresh = host.client(repository({path.name: path.read_text() for path in root.glob("*.py")}))
    fresh.call("manage_index", action="create")
    assert disk_use(client) <= 2 * disk_use(fresh)


def test_20_rebuilds_leave_nothing_behind(host, repository):
    root = repository({f"m{file}.py": module(file, 150) for file in range(10)})  # Large enough to be mapped.
    client = host.client(root)
    client.search("edited")

    def rebuild(times):
        for n in range(times):
            write(root, {"m0.py": module(0, 150, n)})
            assert client.call("manage_index", action="reindex")["status"] == "ok"
            assert ids(client.search(f"edited_{n} path:m0.py", limit=1)) == [f"m0.py::edited_{n}"]
        host.rest()

    def held():
        kinds = [type(value).__name__ for value in gc.get_objects()]
        counts = {
            name: kinds.count(name) for name in ("Snapshot", "Segment", "Scanner", "ChangeTracker", "Pin", "Draft")
        }
        return counts | {"files": len(open_files()), "maps": len(maps()), "disk": disk_use(client) // 100_000}

    gc.collect()
    gc.disable()  # A host collects rarely, so nothing large may wait for that.
    try:
        rebuild(2)
        before, process = held(), psutil.Process()
        threads, descriptors = process.num_threads(), process.num_fds()
        rebuild(20)
        assert held() == before and before["maps"]
    finally:
        gc.enable()
    assert not [name for name in (*maps(), *open_files()) if name.endswith("(deleted)")]
    assert process.num_fds() <= descriptors
    until(lambda: process.num_threads() <= threads)
    assert not {thread.name for thread in threading.enumerate()} & {slot.value for slot in Slot}


@pytest.mark.parametrize("why", ["idle", "gone"])
def test_an_unused_repository_is_unloaded_and_comes_back_fresh(host, repository, monkeypatch, why):
    root = repository({"sub/a.py": "def fly_a(): pass\n", "large.py": module(0, 1500)})
    client = host.client(root)
    client.settle()
    write(root, {"sub/b.py": "def fly_b(): pass\n"})
    generation, folders = client.search("fly")["generation"], set(inodes(root, ".", "sub"))
    assert folders <= set(watched_inodes()) and maps()
    others = open_files().count("anon_inode:inotify") - 1
    host.rest()
    assert client.repository
    with monkeypatch.context() as patch:
        if why == "idle":
            patch.setattr("satori.index.indexer.UNLOAD_SECONDS", 0)
        else:
            root.rename(root.with_name("away"))
        until(lambda: host.indexer.tick() or not client.repository)
    assert (open_files(), maps(), folders & set(watched_inodes())) == (["anon_inode:inotify"] * others, [], set())
    if why == "gone":
        root.with_name("away").rename(root)
    write(root, {"sub/a.py": "def fly_c(): pass\n"})
    reply = client.search("fly")
    assert (sorted(ids(reply)), reply["generation"]) == (["sub/a.py::fly_c", "sub/b.py::fly_b"], generation + 1)
