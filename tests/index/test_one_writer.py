"""Hosts of different builds share a state root. One of them writes an index, and all of them answer."""

import pytest
from harness import codes, ids, until, write
from msgspec.structs import replace
from stored import contents, identities, leftovers, load, manifest_of

from satori.extract.facts import EXTRACTION_VERSION
from satori.store.generations import Generations
from satori.store.manifest import encode


@pytest.fixture
def root(repository):
    return repository({"a.py": "def fly_a(): pass\n"})


def edit_and_find(client, name):
    write(client.repository.root, {"a.py": f"def {name}(): pass\n"})
    reply = client.search("fly")
    assert (ids(reply), codes(reply)) == ([f"a.py::{name}"], [])
    return reply["generation"]


def commit_edits(host):
    """Unlike `rest`, this does not wait for segments that another host pins to be removed."""
    host.indexer.tick()
    until(lambda: not host.indexer.busy)


def stored_name(client):
    symbols, _ = contents(load(client.repository.folder))["a.py"]
    return symbols[0].name


def test_the_host_that_opens_an_index_later_takes_it_over(start_host, root):
    old_host, new_host = start_host(), start_host()
    old, new = old_host.client(root), new_host.client(root)
    old.settle()
    new.search("fly")
    edit_and_find(new, "fly_new")
    commit_edits(new_host)
    edit_and_find(old, "fly_old")
    commit_edits(old_host)
    assert stored_name(new) == "fly_new"

    new_host.close()
    edit_and_find(old, "fly_again")
    old_host.rest()
    assert stored_name(old) == "fly_again" and leftovers(old.repository.folder) == []


def test_a_sync_stores_the_index_whichever_host_it_asks(start_host, root):
    old, new = start_host().client(root), start_host().client(root)
    old.settle()
    new.search("fly")
    for client, name in ((old, "fly_old"), (new, "fly_new"), (old, "fly_back")):
        edit_and_find(client, name)
        status = client.call("manage_index", action="sync")
        assert status["warnings"] == []
        assert (stored_name(client), manifest_of(client.repository.folder).generation) == (name, status["generation"])


def test_two_hosts_that_are_asked_in_turns_come_to_rest(start_host, root):
    hosts = [start_host(), start_host()]
    clients = [host.client(root) for host in hosts]

    def ask_both():
        for host, client in zip(hosts, clients, strict=True):
            assert ids(client.search("fly")) == ["a.py::fly_a"]
            commit_edits(host)
        return identities(clients[0].repository.folder)

    ask_both()
    assert ask_both() == ask_both()


def test_a_commit_of_a_release_that_knows_no_lock_is_not_followed(host, root):
    client = host.client(root)
    client.settle()
    folder = client.repository.folder
    outdated = manifest_of(folder)
    number = edit_and_find(client, "fly_b")
    host.rest()
    foreign = encode(
        replace(outdated, extraction=EXTRACTION_VERSION - 1, generation=Generations(folder).next_number(0))
    )
    write(folder, {"CURRENT": foreign, "PREVIOUS": foreign})

    reply = client.search("fly")
    assert (ids(reply), codes(reply)) == (["a.py::fly_b"], [])
    stored = manifest_of(folder)
    assert (stored.extraction, stored.generation) == (EXTRACTION_VERSION, number + 2)
    assert stored_name(client) == "fly_b"


def test_an_older_extraction_never_takes_an_index_from_a_running_host(host, root):
    client = host.client(root)
    client.settle()
    folder = client.repository.folder
    before = manifest_of(folder)
    older = Generations(folder)
    older.take_over(EXTRACTION_VERSION - 1)
    older.commit(replace(before, extraction=EXTRACTION_VERSION - 1, generation=9))
    assert not older.is_writer() and manifest_of(folder) == before

    host.close()  # Now it may: that is a downgrade.
    older.commit(replace(before, extraction=EXTRACTION_VERSION - 1, generation=9))
    assert older.is_writer() and manifest_of(folder).generation == 9

    newer = Generations(folder)
    newer.commit(replace(before, generation=10))
    assert not older.is_writer() and manifest_of(folder).extraction == EXTRACTION_VERSION


def test_what_one_host_has_paid_for_the_other_does_not_send_again(start_host, root, voyage):
    first, second = (start_host().client(root, **voyage.env) for _ in range(2))
    for client in (first, second):
        assert client.call("manage_index", action="create")["status"] == "denied"
    assert first.index_with_consent()["vectors"]["embedded"] == 1
    assert second.call("manage_index", action="sync")["vectors"]["embedded"] == 1
    assert len(voyage.paid) == 1
