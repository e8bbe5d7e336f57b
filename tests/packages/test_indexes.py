"""A package's index is shared by content, follows the installed copy, and is disposable."""

import json
import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import NO_MODEL, codes, ids, until, write
from installed_shop import CLIENT, SHOP, SITE, WIRE, python_package

from satori.index import package_indexes, package_shelf

SEND = "wire/_client.py::Client.send"


def best(client, query="follow redirects"):
    return ids(client.search(query, package="wire"))[0]


def segments():
    return [segment for folder in package_shelf.folders() for segment in folder.iterdir() if segment.is_dir()]


@pytest.fixture
def held_build(monkeypatch):
    """Make each build wait until the event is set."""
    may_go_on = threading.Event()
    build = package_indexes.build
    monkeypatch.setattr(package_indexes, "build", lambda *args, **more: may_go_on.wait() and build(*args, **more))
    yield may_go_on
    may_go_on.set()


def test_projects_and_hosts_share_one_index(host, repository):
    reply = host.client(repository(SHOP)).search("follow redirects", package="wire", debug=True)
    assert ids(reply)[0] == SEND and not codes(reply)
    (segment,) = segments()
    assert (segment / "codes.bin").exists()
    host.stop()
    assert best(host.client(repository(SHOP))) == SEND
    assert segments() == [segment]


def test_a_patch_and_an_upgrade_show_in_the_next_call(host, repository):
    root = repository(SHOP)
    client = host.client(root, **NO_MODEL)
    first = client.search("request", package="wire", disclosureLimit=1)
    file = root / SITE / "wire/_client.py"
    before = file.stat()
    for name in ("sent", "sand", "sung"):
        file.write_text(CLIENT.replace("send", name))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert best(client) == f"wire/_client.py::Client.{name}"
    page = client.once("continue_search", handle=first["continuation"]["handle"], offset=0)["results"]
    assert {each["file"] for each in page if each.get("stale")} == {"wire/_client.py"}

    shutil.rmtree(root / SITE)
    write(root, python_package("wire", "2.0.0", WIRE | {"wire/retry.py": "def back_off():\n    pass\n"}))
    reply = client.search("back_off", package="wire")
    assert (reply["package"]["version"], ids(reply)[0]) == ("2.0.0", "wire/retry.py::back_off")


@pytest.mark.parametrize("name", ["text.bin", "../CURRENT", "../.."])
def test_a_damaged_index_is_rebuilt(host, repository, name):
    root = repository(SHOP)
    best(host.client(root, **NO_MODEL))
    path = (segments()[0] / name).resolve()
    if path.is_dir():
        shutil.rmtree(path)
    else:
        with path.open("r+b") as file:
            file.write(b"damage" * 20)
    for _ in range(2):
        assert "Follow redirects" in host.client(root, **NO_MODEL).text("get_context", query="send", package="wire")
        host.stop()


def test_an_agent_is_told_of_a_long_build_and_can_read_meanwhile(host, repository, held_build):
    client = host.client(repository(SHOP), **NO_MODEL)
    client.waits(first_build_seconds=0)
    reply = client.once("search_codebase", query="send", package="wire")
    assert reply["status"] == "not_ready" and "progress" in reply and host.packages.busy
    assert reply["recommendedNextAction"]["args"]["package"] == "wire"
    assert client.call("read_file", symbol=SEND, package="wire")["status"] == "ok"
    held_build.set()
    until(lambda: not host.packages.busy)
    assert best(client) == SEND


def test_a_first_search_does_not_wait_for_references_and_all_that_needs_them_does(host, repository, monkeypatch):
    may_go_on = threading.Event()
    add_references = package_indexes.add_references
    monkeypatch.setattr(package_indexes, "_TWO_PASSES_FROM_BYTES", 0)
    monkeypatch.setattr(package_indexes, "add_references", lambda *args: may_go_on.wait() and add_references(*args))
    root = repository(SHOP)
    client, hasty = host.client(root, **NO_MODEL), host.client(root, **NO_MODEL)
    hasty.waits(first_build_seconds=0)
    try:
        assert best(client) == client.call("read_file", symbol="send", package="wire")["symbolId"] == SEND
        for tool in ("call_graph", "find_references", "change_impact"):
            assert hasty.once(tool, symbol=SEND, package="wire")["status"] == "not_ready"
        assert package_shelf.load(package_shelf.folders()[0]) is None
    finally:
        may_go_on.set()
    assert len(client.call("call_graph", symbol=SEND, package="wire")["edges"]) == 2
    assert not package_shelf.load(package_shelf.folders()[0]).info.lacks_references


def test_what_changes_during_a_build_is_not_stored_as_what_was_there(host, repository, held_build):
    root = repository(SHOP)
    client = host.client(root, **NO_MODEL)
    client.waits(first_build_seconds=0)
    client.once("search_codebase", query="send", package="wire")
    write(root, {f"{SITE}/wire/_client.py": CLIENT.replace("send", "poisoned")})
    held_build.set()
    until(lambda: not host.packages.busy)
    assert best(host.client(repository(SHOP), **NO_MODEL)) == SEND


def test_two_hosts_build_at_once(start_host, repository, held_build):
    root = repository(SHOP)
    clients = [host.client(root, **NO_MODEL) for host in (start_host(), start_host()) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(best, clients)
        until(lambda: len(segments()) == 2)
        package_shelf.sweep()
        held_build.set()
        assert list(answers) == [SEND] * 4
    assert len(segments()) == 2 and package_shelf.load(package_shelf.folders()[0])


def test_an_idle_index_is_closed_and_an_unused_one_dropped(host, repository, monkeypatch):
    best(host.client(repository(SHOP), **NO_MODEL))
    (segment,) = segments()
    write(segment.parent, {"0123456789ab/text.bin": "of a build that was killed"})
    monkeypatch.setattr(package_indexes, "IDLE_SECONDS", 0)
    host.tick()
    package_shelf.sweep()
    assert segments() == [segment]

    def is_dropped():
        os.utime(segment.parent, (0, time.time() - 31 * 86_400))
        host.tick()
        package_shelf.sweep()
        return not package_shelf.folders()

    until(is_dropped)


def test_a_provider_is_sent_no_package_even_with_the_projects_consent(host, repository, voyage):
    remote = voyage.env | {"SATORI_RERANKER_PROVIDER": "voyage"}
    client = host.client(repository(SHOP), **remote)
    client.index_with_consent()
    sent = len(voyage.requests)
    reply = client.search("follow redirects", package="wire")
    assert sent and len(voyage.requests) == sent
    assert ids(reply)[0] == SEND and "DENSE_UNAVAILABLE" in codes(reply)


def test_doctor_counts_them_and_a_purge_deletes_them(own_world):
    root = own_world.repository(SHOP)
    own_world.env |= NO_MODEL
    assert not own_world.run("search", "send", "--package", "wire", cwd=root).returncode
    assert not own_world.run("group", "set", "mine", root).returncode
    assert "1 package, " in json.dumps(own_world.run("doctor").stdout)
    purge = own_world.run("uninstall", "--purge")
    assert not own_world.state.exists(), purge
