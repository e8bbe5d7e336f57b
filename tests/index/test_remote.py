"""An index whose vectors come from Voyage: consent, what is paid for, and a provider that fails."""

import threading

import pytest
from harness import codes, contents_under, ids, until, write
from mock_voyage import KEY, Failure
from stored import identities

from satori.index import catalog, upkeep
from satori.models import batching, served
from satori.models.service import CircuitBreaker
from satori.models.voyage import Voyage

FILES = {"garage.py": "def car():\n    return 1\n", "kennel.py": "def dog():\n    return 2\n"}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """For hosts in this process: short pauses, and no seconds spent on loading LanceDB."""
    next_long_job = upkeep.next_long_job
    monkeypatch.setattr(
        upkeep, "next_long_job", lambda *a: job if (job := next_long_job(*a)) and job.action != "storing" else None
    )
    monkeypatch.setattr(batching, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(CircuitBreaker, "_FIRST_SECONDS", 0.01)


@pytest.fixture
def client(host, repository, voyage):
    client = host.client(repository(FILES), **voyage.env)
    assert client.index_with_consent()["vectors"] == {"embedded": 2, "total": 2}
    return client


def functions(count):
    return "".join(f"def f{n}():\n    return {n}\n\n\n" for n in range(count))


def test_nothing_is_sent_before_the_estimate_is_confirmed(host, repository, voyage):
    root = repository(FILES | {"private/a.py": "def hush():\n    pass\n"})
    client = host.client(root, **voyage.env, SATORI_RERANKER_PROVIDER="voyage")
    reply = client.search("return number")
    assert len(ids(reply)) > 1 and "until the user agrees" in reply["warnings"][0]["message"]
    assert client.call("manage_index", action="sync")["vectors"] == {"embedded": 0, "total": 3}
    assert client.call("manage_index", action="reindex")["status"] == "denied"
    denied = client.call("manage_index", action="create")
    assert denied["status"] == "denied" and denied["estimate"]["chunks"] == 3
    host.rest()
    assert voyage.requests == []

    write(root, {".satoriignore": "private/\n"})  # The estimate has made its user think again.
    done = client.index_with_consent()
    assert done["warnings"] == [] and done["vectors"]["embedded"] == done["chunks"]
    assert "hush" not in str(voyage.requests)
    assert 0.5 < denied["estimate"]["tokens"] / voyage.tokens(*voyage.paid) < 4
    assert ids(client.search("automobile")) == ["garage.py::car"]


def test_consent_is_for_one_address_and_goes_with_the_index(host, client, voyage):
    root, elsewhere = client.session.folders.main, voyage.url.replace("127.0.0.1", "localhost")
    voyage.requests.clear()
    assert "DENSE_UNAVAILABLE" in codes(
        host.client(root, **voyage.env | {"SATORI_VOYAGE_URL": elsewhere}).search("car")
    )
    client.call("manage_index", action="clear")
    assert client.call("manage_index", action="create")["status"] == "denied"
    assert voyage.requests == []


def test_an_edit_and_a_rebuild_pay_only_for_new_text(host, start_host, client, voyage):
    root = client.session.folders.main
    write(root, {"garage.py": FILES["garage.py"] + "def bill():\n    return 3\n"})
    until(lambda: ids(client.search("invoice")) == ["garage.py::bill"])
    assert client.call("manage_index", action="reindex")["vectors"] == {"embedded": 3, "total": 3}

    folder = catalog.index_folder(root, client.session.settings.vector_config)
    host.rest()
    host.close()
    for text in folder.glob("segments/*/text.bin"):
        text.write_bytes(b"damaged")
    assert start_host().client(root, **voyage.env).call("manage_index", action="sync")["vectors"]["embedded"] == 3
    assert len(voyage.paid) == 3 and not list(folder.glob("spool/*"))


def test_edits_are_found_as_text_while_the_provider_is_down(host, client, voyage):
    root = client.session.folders.main
    for n in range(4):
        write(root, {f"early{n}.py": f"def early{n}():\n    pass\n"})
        client.call("manage_index", action="sync")
    voyage.fail(*[Failure(503, "Down")] * 10_000)
    for n in range(10):  # Enough for deltas to be merged.
        write(root, {f"late{n}.py": f"def bill{n}():\n    pass\n"})
        reply = client.search(f"bill{n}")
        assert ids(reply)[0] == f"late{n}.py::bill{n}"
        assert codes(reply) == ["DENSE_UNAVAILABLE"] and "answered 503 (Down)" in reply["warnings"][0]["message"]
    status = client.call("manage_index", action="sync")
    assert (codes(status), status["vectors"]) == (["DENSE_PARTIAL"], {"embedded": 6, "total": 16})

    voyage.fail()
    until(lambda: host.indexer.tick() or client.call("manage_index", action="status")["vectors"]["embedded"] == 16)
    assert len(voyage.paid) == 16


def test_a_provider_that_hangs_delays_one_search(client, voyage, monkeypatch):
    monkeypatch.setattr(served, "QUERY_SECONDS", 0.05)
    release = threading.Event()
    voyage.requests.clear()
    voyage.before = lambda _: release.wait()
    try:
        for query, found in (("car", "garage.py::car"), ("dog", "kennel.py::dog")):
            reply = client.search(query)
            assert ids(reply) == [found] and "took over" in reply["warnings"][0]["message"]
        assert until(lambda: len(voyage.requests)) == 1
    finally:
        release.set()
    until(lambda: ids(client.search("hound")) == ["kennel.py::dog"])


def test_each_session_asks_with_its_own_key(host, client, voyage):
    def search(key, query):
        voyage.requests.clear()
        reply = host.client(client.session.folders.main, **voyage.env | {"VOYAGEAI_API_KEY": key}).search(query)
        return ids(reply), " ".join(each["message"] for each in reply["warnings"]), [key for key, _ in voyage.requests]

    found, said, keys = search("pa-wrong", "car")
    assert (found, keys) == (["garage.py::car"], ["pa-wrong"]) and "refused the key" in said and "pa-wrong" not in said
    for unset in ("", "${VOYAGEAI_API_KEY}"):
        assert search(unset, "car")[2] == [] and "there is no key" in search(unset, "car")[1]
    assert search(f"{KEY}2", "hound")[::2] == (["kennel.py::dog"], [f"{KEY}2"])


def test_another_runtimes_index_is_neither_used_nor_touched(host, client, voyage, dense):
    root = client.session.folders.main
    host.rest()
    before = identities(folder := catalog.index_folder(root, client.session.settings.vector_config))
    for change in ({"SATORI_EMBEDDING_MODEL": "voyage-4"}, {"SATORI_EMBEDDING_OUTPUT_DIMENSION": "256"}):
        other = host.client(root, **voyage.env | change)
        reply = other.search("car")
        assert reply["status"] == "requires_reindex"
        step = reply["recommendedNextAction"]
        assert other.call(step["tool"], **step["args"])["status"] == "denied"
        voyage.paid.clear()
        other.index_with_consent()
        assert ids(other.search("automobile")) == ["garage.py::car"] and len(voyage.paid) == 2
    assert ids(host.client(root, **dense).search("automobile")) == ["garage.py::car"]
    assert identities(folder) == before and len(list(catalog.indexes(root))) == 4


def test_a_damaged_spool_costs_only_its_damaged_records(host, repository, voyage, monkeypatch):
    monkeypatch.setattr(Voyage, "max_texts", 5)
    client = host.client(repository({"a.py": functions(12)}), **voyage.env)

    def out_of_credit(_):
        if len(voyage.paid) == 10:
            raise Failure(403)

    voyage.before = out_of_credit
    assert codes(client.index_with_consent()) == ["DENSE_UNAVAILABLE"]
    (spool,) = catalog.index_folder(client.session.folders.main, client.session.settings.vector_config).glob("spool/*")
    data = bytearray(spool.read_bytes()[:-1])
    data[100] ^= 1
    spool.write_bytes(data)
    voyage.fail()
    assert client.call("manage_index", action="sync")["vectors"] == {"embedded": 12, "total": 12}
    assert voyage.paid[10:12] == [voyage.paid[0], voyage.paid[9]] and len(voyage.paid) == 14


def test_a_killed_index_resumes_without_paying_twice_and_the_key_is_kept_nowhere(own_world, voyage):
    root, stuck, release = own_world.repository(FILES | {"a.py": functions(1200)}), threading.Event(), threading.Event()

    def lose_the_second_request(_):
        if voyage.paid and not stuck.is_set():
            stuck.set()
            release.wait()
            raise Failure(0)

    voyage.before = lose_the_second_request
    try:
        denied = own_world.run("index", cwd=root, **voyage.env)
        assert denied.returncode == 1 and denied.stderr.endswith(f"satori index {root} --yes\n")
        own_world.run("index", "--yes", "--wait-ms", "0", cwd=root, **voyage.env)
        until(stuck.is_set)
        assert len(voyage.paid) == 1000
        (killed,) = own_world.processes("satori.host")
        assert KEY not in str(killed.environ())
        killed.kill()
        until(lambda: not own_world.processes("satori.host"))
    finally:
        release.set()
    done = own_world.run("index", cwd=root, **voyage.env)
    assert (done.returncode, done.stderr) == (0, "") and "vectors: 1,202 of 1,202" in done.stdout
    assert len(voyage.paid) == len(set(voyage.paid)) == 1202
    assert not any(KEY.encode() in content for content in contents_under(own_world.state).values())
