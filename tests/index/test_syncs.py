"""What a sync costs, and what the calls get that arrive during one."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from harness import TIMEOUT, codes, commit_all, git, ids, until, write

from satori.api.actor import AGENT
from satori.index import progress as pace
from satori.index.loop import Loop
from satori.index.workers import BATCH_FILES
from satori.models.static import Embedder


class Gate:
    """Holds a sync once it has parsed `after` batches."""

    def __init__(self, extract, after):
        self.reached, self.opened, self.parsed = threading.Event(), threading.Event(), []
        self._extract, self._after = extract, after

    def extract(self, root, files, *rest, **named):
        self.parsed += [file.path for file in files]
        for at, batch in enumerate(self._extract(root, files, *rest, **named)):
            if at == self._after:
                self.reached.set()
                self.opened.wait(TIMEOUT)
            yield batch


@pytest.fixture
def hold(host, workers, monkeypatch):
    gates = []

    def hold(after=0):
        gates.append(Gate(workers.extract, after))
        monkeypatch.setattr(workers, "extract", gates[-1].extract)
        return gates[-1]

    yield hold
    for gate in gates:
        gate.opened.set()


def test_calls_during_a_short_sync_join_it(host, repository, hold, monkeypatch):
    root = repository({"a.py": "def fly_a(): pass\n", "b.py": "def fly_b(): pass\n", "same.py": "x = 1\n"})
    client = host.client(root)
    generation = client.settle()["generation"]
    gate, posted, post = hold(), [], Loop.post
    monkeypatch.setattr(Loop, "post", lambda self, *events: post(self, *events) or posted.extend(events))
    with ThreadPoolExecutor(4) as threads:
        write(root, {"a.py": "def fly_c(): pass\n"})
        first = threads.submit(client.once, "search_codebase", query="fly")
        assert gate.reached.wait(TIMEOUT)
        write(root, {"b.py": "def fly_d(): pass\n"})  # The sync under way has not seen this.
        later = [threads.submit(host.client(root).once, "search_codebase", query="fly") for _ in range(3)]
        until(lambda: len(posted) == 4)
        gate.opened.set()
    assert "a.py::fly_c" in ids(first.result())
    for reply in (call.result() for call in later):
        assert (sorted(ids(reply)), reply["generation"]) == (["a.py::fly_c", "b.py::fly_d"], generation + 2)
        assert "STALE" not in codes(reply)
    assert gate.parsed == ["a.py", "b.py"]


MANY = {f"m{n}.py": f"def walk_{n}(): pass\n" for n in range(2 * BATCH_FILES)}


def test_calls_during_a_long_sync_are_stale_and_get_an_estimate(host, repository, hold):
    root = repository({"a.py": "def fly(): pass\n"})
    client = host.client(root)
    generation = client.settle()["generation"]
    client.waits(sync_seconds=0.05)
    gate = hold(after=1)
    write(root, MANY | {"a.py": "def fly_high(): pass\n"})

    def estimate():
        progress = client.once("manage_index", action="sync", waitMs=0)["progress"]
        return gate.reached.is_set() and progress["done"] and "remainingMs" in progress and progress

    progress = until(estimate)
    assert (progress["done"], progress["total"]) == (BATCH_FILES, len(MANY) + 1) and progress["remainingMs"] > 0
    stale = client.once("search_codebase", query="fly")
    assert (ids(stale), codes(stale), stale["generation"]) == (["a.py::fly"], ["STALE"], generation)
    assert " left" in stale["warnings"][0]["message"]
    assert "remainingMs" in client.once("manage_index", action="status")["progress"]
    gate.opened.set()
    assert ids(host.client(root).search("fly")) == ["a.py::fly_high"]


@pytest.fixture
def held_checkout(host, repository, hold):
    """Return an agent with no patience but for progress, and the gate that holds the sync of many changed files."""
    root = repository({"a.py": "def fly(): pass\n"})
    client = host.client(root)
    client.settle()
    client.waits(sync_seconds=0, catch_up_seconds=TIMEOUT)
    gate = hold(after=1)
    write(root, MANY | {"a.py": "def fly_high(): pass\n"})
    return client, gate


def test_a_call_waits_for_a_sync_that_makes_progress(held_checkout, monkeypatch):
    client, gate = held_checkout
    assert AGENT.sync_seconds < pace.STALL_SECONDS < AGENT.catch_up_seconds < 60
    monkeypatch.setattr(pace, "STALL_SECONDS", TIMEOUT)
    monkeypatch.setattr(pace, "_RELIABLE_SECONDS", TIMEOUT)
    reports, report = [], pace.Progress.report
    monkeypatch.setattr(pace.Progress, "report", lambda self: reports.append(gate.reached.is_set()) or report(self))
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(client.once, "search_codebase", query="fly")
        until(lambda: call.done() or sum(reports) > 2)
        gate.opened.set()
    assert (ids(call.result()), codes(call.result())) == (["a.py::fly_high"], [])


@pytest.mark.parametrize("cause", ["stalled", "hopeless", "out of time"])
def test_a_call_does_not_wait_for_a_sync_that_is(cause, held_checkout, monkeypatch):
    client, gate = held_checkout
    client.waits(sync_seconds=0, catch_up_seconds=0.05 if cause == "out of time" else 2 * TIMEOUT)
    monkeypatch.setattr(pace, "STALL_SECONDS", 0.05 if cause == "stalled" else 2 * TIMEOUT)
    if cause == "hopeless":
        monkeypatch.setattr(pace, "_RELIABLE_SECONDS", 0)
        monkeypatch.setattr(pace.Progress, "remaining_seconds", lambda _: 100 * TIMEOUT)
    stale = client.once("search_codebase", query="fly")
    gate.opened.set()
    assert (ids(stale), codes(stale)) == (["a.py::fly"], ["STALE"])


def test_calls_during_a_first_build_are_not_ready(host, repository, hold):
    gate = hold()
    root = repository({"a.py": "def fly(): pass\n"})
    client = host.client(root)
    client.waits(first_build_seconds=0)
    reply = client.once("search_codebase", query="fly")
    assert reply["status"] == "not_ready" and reply["retryAfterMs"] > 0 and reply["progress"]["total"] == 1
    gate.opened.set()
    assert ids(host.client(root).search("fly")) == ["a.py::fly"]


def test_an_outline_during_a_first_build_says_that_routes_lack_prefixes(host, repository, hold):
    gate = hold()
    files = {
        "main.py": "import fastapi, shop\napp = fastapi.FastAPI()\napp.include_router(shop.router, prefix='/api')\n",
        "shop.py": "import fastapi\nrouter = fastapi.APIRouter()\n@router.get('/cart')\ndef cart(): pass\n",
    }
    root = repository(files)
    client = host.client(root)
    client.waits(first_build_seconds=0, sync_seconds=0)
    early = client.call("file_outline", file="shop.py")
    assert "ROUTES_PARTIAL" in codes(early) and "GET /cart" in [each["name"] for each in early["symbols"]]
    gate.opened.set()
    later = host.client(root).call("file_outline", file="shop.py")
    assert "ROUTES_PARTIAL" not in codes(later) and "GET /api/cart" in [each["name"] for each in later["symbols"]]


def test_only_changed_chunks_are_embedded(host, repository, monkeypatch):
    def source(name, changed=None):
        body = "    send(dog, bill)\n" * 12
        return "".join(f"def {name}_{n}():\n{body}    return {n == changed}\n\n\n" for n in range(10))

    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch))
    root = repository({"a.py": source("a"), "b.py": source("b")})
    commit_all(root)
    client = host.client(root)

    def embedded():
        client.search("hound")
        status = client.call("manage_index", action="status")
        assert status["vectors"]["embedded"] == status["chunks"]
        names = [text.partition("def ")[2].partition("(")[0] for text in texts if "def " in text]
        texts.clear()
        return names

    assert len(embedded()) == 20
    git(root, "checkout", "-qb", "other")
    write(root, {"a.py": source("a", changed=3)})
    assert embedded() == ["a_3"]
    write(root, {"a.py": source("new")[: source("new").index("def new_1")] + source("a", changed=3)})
    assert embedded() == ["new_0"]  # The others have only moved down.
    (root / "b.py").unlink()
    commit_all(root)
    assert embedded() == []
    for _ in range(2):
        git(root, "checkout", "-q", "-")
        assert embedded() == []


def test_a_reindex_ends_while_a_file_keeps_changing(world):
    root = world.repository({f"m{number}.py": f"def f{number}():\n    return 1\n" for number in range(60)})
    client = world.client(root)
    client.settle()
    with ThreadPoolExecutor(1) as thread:
        reindex = thread.submit(client.once, "manage_index", action="reindex")
        edits = 0
        while not wait([reindex], 0.02).done:
            edits += 1
            write(root, {"busy.py": f"def edit{edits}():\n    pass\n"})
    assert reindex.result()["status"] == "ok"
