"""A first build that a search starts reads the references behind it, and no call answers without those it needs."""

import errno
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import TIMEOUT, codes, commit_all, ids, until, write
from stored import flip, leftovers, load, manifest_of

from satori.index import workers as pool
from satori.index.wire import UsesRequest
from satori.store.manifest import SKETCHES, Part

FILES = {
    "shop/__init__.py": "from shop.cart import total as cart_total\n",
    "shop/cart.py": "def total(items):\n    return sum(items)\n",
    "shop/till.py": "from shop.cart import total\n\n\ndef checkout(items):\n    return total(items)\n",
    "shop/web.py": (
        "from flask import Flask\nfrom shop.till import checkout\n\napp = Flask(__name__)\n\n\n"
        '@app.post("/orders/<id>")\ndef order(id):\n    return checkout([id])\n'
    ),
    "shop/urls.py": (
        "from django.urls import path\nfrom zone import close_day\n\n"
        'urlpatterns = [path("refunds/", lambda request: close_day())]\n'
    ),
    "zone.py": "from shop.till import checkout\n\n\ndef close_day():\n    checkout([])\n",
}
TOTAL = "shop/cart.py::total"
NEED_REFERENCES = [
    ("call_graph", {"symbol": TOTAL}),
    ("find_references", {"symbol": TOTAL}),
    ("change_impact", {}),
    ("get_context", {"query": "total of the items"}),
    ("get_context", {}),
    ("search_codebase", {"query": "POST /orders/7"}),
    ("search_codebase", {"query": "shop.cart_total"}),
]


@pytest.fixture(autouse=True)
def any_size_defers(monkeypatch):
    monkeypatch.setattr("satori.index.writer._MIN_DEFERRING_BYTES", 0)


@pytest.fixture
def gate(host, workers, monkeypatch):
    """Hold the reading of references until the event is set."""
    opened, uses = threading.Event(), workers.uses

    def held(batches):
        opened.wait(TIMEOUT)
        yield from uses(batches)

    monkeypatch.setattr(workers, "uses", held)
    yield opened
    opened.set()


def callers(client):
    reply = client.call("call_graph", symbol=TOTAL, direction="callers", depth=1)
    return sorted(edge["from"] for edge in reply["edges"])


def test_a_search_is_answered_first_and_other_calls_wait(host, repository, gate):
    root = repository(FILES)
    commit_all(root)
    client = host.client(root)
    early = client.search("how is a car bought with the items", debug=True)
    assert early["debug"]["dense"] == "exact"
    assert "ROUTES_PARTIAL" in codes(client.search("refunds"))
    assert client.call("manage_index", action="status")["state"] == "indexing"
    assert codes(client.call("file_outline", file="shop/web.py")) == ["ROUTES_PARTIAL"]

    client.waits(first_build_seconds=0.02, indexing_seconds=0.02)
    write(root, {"shop/cart.py": "def total(items):\n    return sum(items) + 0\n"})
    for tool, arguments in [*NEED_REFERENCES, ("manage_index", {"action": "create"})]:
        reply = client.once(tool, **arguments)
        assert reply["status"] == "not_ready" and reply["progress"], (tool, arguments, reply)

    client.waits()
    write(root, {"new.py": "from shop.cart import total\n\n\ndef refund():\n    total([])\n"})
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(callers, client)
        until(lambda: waiting.done() or client.repository._loop._awaiting_references)
        assert not waiting.done()
        gate.set()
    assert waiting.result() == ["new.py::refund", "shop/till.py::checkout"]

    assert {client.call(tool, **arguments)["status"] for tool, arguments in NEED_REFERENCES} == {"ok"}
    assert "ROUTES_PARTIAL" not in codes(client.search("refunds"))


def test_the_order_and_the_stored_facts_are_those_of_one_pass(host, repository, gate):
    root = repository(FILES)
    for fixtures in ("extract", "routes"):
        shutil.copytree(Path(__file__).parents[1] / fixtures / "fixtures", root / fixtures)
    client = host.client(root)
    questions = ["how are the items added up -kind:route", "parse a request -kind:route", "area -kind:route"]
    early = [client.search(question)["results"] for question in questions]
    assert client.repository.snapshot.lacks_references
    gate.set()
    client.settle()
    assert [client.search(question)["results"] for question in questions] == early
    folder = client.repository.folder
    (two_passes,) = load(folder).segments

    client.call("manage_index", action="reindex")
    (one_pass,) = load(folder).segments
    assert one_pass.info.id != two_passes.info.id
    for name in set(one_pass.info.names(Part.FACTS, Part.CODES)) - {"files.arrow"}:
        assert two_passes.info.files[name] == one_pass.info.files[name], name
    for name in set(one_pass.files.schema) - {"stamp"}:
        assert two_passes.files[name].to_pylist() == one_pass.files[name].to_pylist(), name


def test_late_vectors_come_before_the_references(host, repository, gate, monkeypatch):
    monkeypatch.setattr("satori.index.building.MAX_CHUNKS_EMBEDDED_AT_ONCE", 0)
    client = host.client(repository(FILES))
    until(lambda: client.search("buy a car for the items", debug=True)["debug"]["dense"] == "exact")
    assert client.repository.snapshot.lacks_references
    gate.set()
    status = client.settle()
    assert status["vectors"]["embedded"] == status["chunks"]
    assert callers(client) == ["shop/till.py::checkout"]


def test_a_slow_job_does_not_end_the_wait_for_an_edit(host, repository, gate, monkeypatch):
    root = repository(FILES)
    client = host.client(root)
    client.search("total")
    until(lambda: client.repository.progress()["operation"] == "reading references")
    monkeypatch.setattr(client.repository._loop._job_progress, "may_end_within", lambda _: False)
    monkeypatch.setattr("satori.index.repository.SCAN_SECONDS", 0)  # As after a long sync that was ahead of the call.
    monkeypatch.setattr("satori.index.progress.STALL_SECONDS", TIMEOUT)
    client.waits(sync_seconds=0, catch_up_seconds=TIMEOUT)
    write(root, {"new.py": "def refund(): pass\n"})
    assert ids(client.search("refund"))[0] == "new.py::refund"


def test_references_need_no_provider(host, repository, voyage):
    client = host.client(repository(FILES), **voyage.env)
    assert ids(client.search("total"))[0] == TOTAL
    assert callers(client) == ["shop/till.py::checkout"]
    assert client.repository.snapshot.number > 1 and not voyage.requests


def test_create_builds_in_one_pass(host, repository, workers, monkeypatch):
    monkeypatch.setattr(workers, "uses", None)
    client = host.client(repository(FILES))
    assert codes(client.call("manage_index", action="create")) == []
    assert callers(client) == ["shop/till.py::checkout"]


@pytest.mark.parametrize("is_damaged", [False, True])
def test_the_next_host_finishes_what_a_failed_one_left(is_damaged, host, repository, workers, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    root = repository(FILES)
    with monkeypatch.context() as patch:
        patch.setattr(workers, "uses", full_disk)
        client = host.client(root)
        assert ids(client.search("total"))[0] == TOTAL
        failed = client.once("call_graph", symbol=TOTAL)
        assert failed["status"] == "failed" and "space" in failed["message"]
        client.repository._writer.commit()
        folder = client.repository.folder
        host.stop()
    (base,) = manifest_of(folder).segments
    assert base.lacks_references
    if is_damaged:
        flip(folder / "segments" / base.id / SKETCHES)

    client = host.client(root)
    assert callers(client) == ["shop/till.py::checkout"]
    client.settle()
    host.rest()
    assert not manifest_of(folder).segments[0].lacks_references and leftovers(folder) == []


def test_a_file_that_ends_its_worker_counts_as_unread(host, repository, monkeypatch):
    extract = pool._extract

    def stalling(worker, request, done):
        if isinstance(request, UsesRequest) and not request.problem:
            while request.files and request.files[0].path != "shop/till.py":
                extract(worker, UsesRequest([request.files.pop(0)]), done)
            return "grammar_stalled" if request.files else ""
        return extract(worker, request, done)

    monkeypatch.setattr(pool, "_extract", stalling)
    client = host.client(repository(FILES))
    assert ids(client.search("checkout"))[0] == "shop/till.py::checkout"
    reply = client.call("call_graph", symbol=TOTAL, direction="callers")
    assert "GRAPH_PARTIAL" in codes(reply) and "shop/till.py" in str(reply["warnings"])
