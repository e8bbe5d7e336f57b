"""Things that go wrong for a moment, or at just the wrong one."""

import errno
import os
import shutil
import threading

import psutil
import pytest
from harness import TIMEOUT, codes, git, ids, outlast_a_clock_tick, until, write

from satori.core import child as core_child
from satori.source import admission, ignore_files
from satori.store.generations import Generations
from satori.store.vector_stores.lance import store as lance_store


@pytest.mark.parametrize(
    ("code", "state", "skipped"), [(errno.EIO, "ready", {"unreadable": 1}), (errno.EMFILE, "stale", {})]
)
def test_a_folder_that_could_not_be_listed_once_comes_back(host, repository, monkeypatch, code, state, skipped):
    root = repository({"d/a.py": "def one(): pass\n", "d/b.py": "def keep(): pass\n"})
    outlast_a_clock_tick()
    (client := host.client(root)).settle()
    scandir = os.scandir

    def failing(path):
        if path == f"{root}/d":
            raise OSError(code, os.strerror(code))
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", failing)
        write(root, {"d/a.py": "def two(): pass\n"})
        status = client.once("manage_index", action="status")
        assert (status["state"], status["skipped"]) == (state, skipped)
    assert ids(client.search("keep")) == ["d/b.py::keep"]


def test_a_folder_that_is_swapped_out_while_it_is_read_and_then_back(host, repository, workers, monkeypatch):
    root = repository({"d/a.py": "def real(): pass\n"})
    outlast_a_clock_tick()
    extract = workers.extract

    def swapped(*arguments):
        monkeypatch.setattr(workers, "extract", extract)
        (root / "d").rename(root / "aside")
        write(root, {"d/a.py": "def fake(): pass\n"})
        yield from extract(*arguments)
        shutil.rmtree(root / "d")
        (root / "aside").rename(root / "d")

    monkeypatch.setattr(workers, "extract", swapped)
    (client := host.client(root)).search("real")
    assert ids(client.search("real")) == ["d/a.py::real"]


def test_a_failure_of_git_is_not_remembered(host, repository):
    root = repository({"made.py": "def tracked(): pass\n"})
    git(root, "add", "-A")
    write(root, {".gitignore": "made.py\n", "scratch.py": "def untracked(): pass\n"})
    write(os.environ["HOME"], {".gitconfig": "[broken\n", "ignored": "scratch.py\n"})
    outlast_a_clock_tick()
    client = host.client(root)
    assert sorted(ids(client.search("must:tracked"))) == ["made.py::tracked", "scratch.py::untracked"]
    write(os.environ["HOME"], {".gitconfig": "[core]\nexcludesFile = ~/ignored\n"})
    assert ids(client.search("must:tracked")) == ["made.py::tracked"]


def test_an_edit_lists_only_the_folders_on_its_way(host, repository, monkeypatch):
    root = repository({".gitignore": "*.log\n", "a/b/c.py": "", "other/d.py": ""})
    outlast_a_clock_tick()
    (client := host.client(root)).search("fly")
    ignore_files._parse.cache_clear()  # As in a tree with very many ignore files.
    listed, list_folder = [], admission.Admission._list
    monkeypatch.setattr(admission.Admission, "_list", lambda self, path: listed.append(path) or list_folder(self, path))
    write(root, {"a/b/c.py": "def fly(): pass\n"})
    assert ids(client.search("fly")) == ["a/b/c.py::fly"]
    assert listed == [str(root), f"{root}/a", f"{root}/a/b"]


def test_an_index_that_is_deleted_is_stored_again_under_a_later_number(host, repository):
    client = host.client(repository({"a.py": "def fly(): pass\n"}))
    before = client.settle()["generation"]
    shutil.rmtree(client.repository.folder)
    served = client.search("fly")["generation"]
    # The generation that adds the vector store may have followed.
    assert Generations(client.repository.folder).stored_number() >= served > before


def test_reading_after_a_kill_shows_no_earlier_generation(start_host, repository, workers, monkeypatch):
    root, killed = repository({"a.py": "def fly(): pass\n"}), start_host()
    (client := killed.client(root)).settle()
    write(root, {"a.py": "def fly(high): pass\n"})
    served = client.search("fly")["generation"]
    killed.close()
    client, extract, go_on = start_host().client(root), workers.extract, threading.Event()

    def held(*arguments):
        """The stored generation is open, and the lost edit is not yet done again."""
        go_on.wait(TIMEOUT)
        yield from extract(*arguments)

    def numbers():
        (listed,) = client.once("list_codebases")["codebases"]
        return [listed["generation"], client.once("read_file", file="a.py")["generation"]]

    monkeypatch.setattr(workers, "extract", held)
    try:
        assert numbers() == [served, served]
        assert until(lambda: client.repository.snapshot).number < served
        assert numbers() == [served, served]
        assert client.once("manage_index", action="status", waitMs=0)["generation"] == served
    finally:
        go_on.set()
    assert client.search("fly")["generation"] > served


def test_a_host_is_not_idle_until_its_reindex_is_stored(host, repository):
    client = host.client(repository({"a.py": "def fly(): pass\n"}))
    before = client.settle()["generation"]
    client.repository.rebuild()
    until(lambda: not host.indexer.busy)
    # One generation has the new base, and the next adds its vector store.
    assert Generations(client.repository.folder).stored_number() == before + 2


def test_a_stalled_child_is_ended(host, repository, monkeypatch):
    start, children = core_child._spawn, []

    def stalling(command, *rest):
        child = start(command, *rest)
        if "satori.store.vector_stores.lance.child" in command:
            children.append(psutil.Process(child.pid))
            children[-1].suspend()
        return child

    client = host.client(repository({"a.py": "def fly(): pass\n"}))
    with monkeypatch.context() as patch:
        patch.setattr(core_child, "_spawn", stalling)
        patch.setattr(lance_store, "SILENCE_SECONDS", 0.5)
        reply = client.call("manage_index", action="create")
    assert codes(reply) == ["UPKEEP_FAILED"] and "stalled" in reply["warnings"][0]["message"]
    assert children and not any(child.is_running() for child in children)
    assert codes(client.call("manage_index", action="sync")) == []
