"""The states of a repository's loop, and the calls that go around it."""

import threading

import pytest
from harness import TIMEOUT, ids, until, write
from stored import flip

from satori.core.errors import NotIndexed, RequiresReindex
from satori.index import upkeep
from satori.index.loop import Loop, State


@pytest.fixture
def client(host, repository):
    client = host.client(repository({"a.py": "def fly(): pass\n"}))
    client.call("manage_index", action="create")
    return client


def state(client):
    return client.repository.health().state


def test_a_call_that_finds_nothing_changed_posts_no_event(client, monkeypatch):
    posted, post = [], Loop.post
    monkeypatch.setattr(Loop, "post", lambda self, *events: posted.extend(events) or post(self, *events))
    assert ids(client.search("fly")) == ["a.py::fly"]
    assert (posted, state(client)) == ([], State.READY)


def test_a_failed_sync_is_tried_again_by_the_next_call(client):
    write(client.repository.root, {"satori.toml": "[broken\n"})
    assert client.search("fly")["status"] == "invalid"
    until(lambda: not client.repository.busy)  # The loop answers a call just before it ends its turn.
    assert state(client) is State.FAILED and not client.repository.busy
    write(client.repository.root, {"satori.toml": ""})
    assert ids(client.search("fly")) == ["a.py::fly"]
    assert state(client) is State.READY


def test_damage_that_can_be_mended_needs_no_call(host, client):
    flip(next(client.repository.folder.glob("segments/*/names.arrow")))
    assert client.repository.verify()
    assert state(client) is State.SUSPECT and client.repository.busy
    until(lambda: host.indexer.tick() or not client.repository.busy)
    assert state(client) is State.READY and not client.repository.verify()


def test_a_lost_base_waits_for_a_call(host, client):
    flip(next(client.repository.folder.glob("segments/*/text.bin")))
    with pytest.raises(RequiresReindex):
        client.repository.verify()
    host.indexer.tick()
    assert (state(client), client.repository.snapshot, client.repository.busy) == (State.BROKEN, None, False)
    assert ids(client.search("fly")) == ["a.py::fly"]
    assert state(client) is State.READY


def test_the_loop_outlives_a_bug(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "next_long_job", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in client.once("manage_index", action="sync")["message"]
    assert client.call("manage_index", action="sync")["warnings"] == []


def test_a_closed_repository_refuses_calls(client):
    repository = client.repository
    repository.close()
    assert repository.health().state is State.CLOSED
    for wait in (repository.fresh, repository.settled):
        with pytest.raises(NotIndexed):
            wait(TIMEOUT, lambda _: None)


def test_a_call_that_has_stopped_waiting_gets_no_later_edit_sent(host, repository, voyage):
    root, sending, edited = repository({"a.py": "def fly(): pass\n"}), threading.Event(), threading.Event()
    client = host.client(root, **voyage.env)
    assert client.call("manage_index", action="create")["status"] == "denied"

    def hold(_):
        sending.set()
        edited.wait(TIMEOUT)

    voyage.before = hold
    client.user_agrees = True
    try:
        assert client.once("manage_index", action="create", waitMs=0)["status"] == "not_ready"
        until(lambda: host.indexer.tick() or sending.is_set())
        write(root, {"b.py": "def later(): pass\n"})
    finally:
        edited.set()
    until(lambda: voyage.paid and not host.indexer.busy)
    assert len(voyage.paid) == 1
