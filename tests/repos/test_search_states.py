"""A search over several repositories, of which one is unfinished, damaged, without consent or out of reach."""

import shutil
import threading
import weakref

import pytest
from harness import NO_MODEL, TIMEOUT, codes, git, until, write
from stored import flip

from satori.frontends.session import person_session
from satori.index import catalog
from satori.index.progress import Progress
from satori.store.vector_stores import approximate

ONE = {"one.py": "def fetch_thing():\n    return bill\n", "also.py": "def fetch_thing():\n    return car\n"}
TWO = {"two.py": "def fetch_thing():\n    return secret_dog\n"}
WEB = 'from flask import Flask\n\napp = Flask(__name__)\n\n\n@app.get("/things/<id>")\ndef thing(id):\n    pass\n'


def roots(reply):
    assert reply["status"] == "ok", reply
    return {each["root"] for each in reply["results"]}


def warned(reply, code):
    return " ".join(each["message"] for each in reply["warnings"] if each["code"] == code)


def hold(monkeypatch, workers, name):
    """Keep the workers from this task until the event is set."""
    opened, task = threading.Event(), getattr(workers, name)

    def held(*arguments, **options):
        opened.wait(TIMEOUT)
        yield from task(*arguments, **options)

    monkeypatch.setattr(workers, name, held)
    return opened


@pytest.fixture
def pair(repository):
    return str(repository(ONE | {"web.py": WEB, "README.md": "# One\n\nIt serves what a customer asks for.\n"})), str(
        repository(TWO)
    )


@pytest.mark.parametrize("is_damaged", [False, True])
def test_one_that_is_being_built_or_mended_is_named_and_the_other_answers(host, workers, pair, monkeypatch, is_damaged):
    one, two = pair
    host.client(one, **NO_MODEL).settle()
    if is_damaged:
        client = host.client(two, **NO_MODEL)
        client.settle()
        base = client.repository.snapshot.segments[0].folder
        host.stop()
        flip(base / "chunks.arrow")
    client = host.client(one, **NO_MODEL)
    client.settle()
    opened = hold(monkeypatch, workers, "extract")
    try:
        client.waits(first_build_seconds=0.02, sync_seconds=0.02, indexing_seconds=0.02)
        client.once("index_codebase", path=two)
        for path, other in (pair, pair[::-1]):
            reply = client.once("search_codebase", query="fetch thing", path=path, repos=[other])
            assert roots(reply) == {one} and two in warned(reply, "REPO_UNAVAILABLE")
        for query in ("fetch thing", ""):
            reply = client.once("get_context", query=query, repos=[two])
            assert {each["root"] for each in reply["items"]} == {one} and two in warned(reply, "REPO_UNAVAILABLE")
    finally:
        opened.set()
    client.waits()
    assert roots(client.search("fetch thing", repos=[two])) == {one, two}


def test_one_that_lacks_references_is_searched_and_left_out_only_for_a_url(host, workers, pair, monkeypatch):
    one, two = pair
    client = host.client(one, **NO_MODEL)
    client.settle()
    monkeypatch.setattr("satori.index.writer._MIN_DEFERRING_BYTES", 0)
    opened = hold(monkeypatch, workers, "uses")
    try:
        other = host.client(two, **NO_MODEL)
        other.search("fetch")
        assert other.repository.snapshot.lacks_references
        assert roots(client.search("fetch thing", repos=[two])) == {one, two}
        client.waits(first_build_seconds=0.02)
        reply = client.search("GET /things/7", repos=[two])
        assert reply["results"][0]["kind"] == "route" and two in warned(reply, "REPO_UNAVAILABLE")
    finally:
        opened.set()


@pytest.mark.parametrize("task", ["extract", "uses"])
def test_a_build_that_is_far_from_done_is_not_waited_for(host, workers, pair, monkeypatch, task):
    one, two = pair
    client = host.client(one, **NO_MODEL)
    client.settle()
    monkeypatch.setattr("satori.index.writer._MIN_DEFERRING_BYTES", 0)
    monkeypatch.setattr(Progress, "remaining_seconds", lambda _: 100 * TIMEOUT)
    opened = hold(monkeypatch, workers, task)
    try:
        other = host.client(two, **NO_MODEL)
        if task == "uses":
            other.search("fetch")
        else:
            other.waits(indexing_seconds=0.02)
            other.once("index_codebase")
        client.waits(first_build_seconds=2 * TIMEOUT, sync_seconds=2 * TIMEOUT)  # A wait would outlast the hold.
        reply = client.once("get_context", query="fetch thing", repos=[two])
        assert {each["root"] for each in reply["items"]} == {one}
        assert warned(reply, "REPO_UNAVAILABLE").startswith(f"{two} is not in this answer (not_ready). Its index is ")
    finally:
        opened.set()


def test_a_cleared_index_is_let_go_once_its_join_is_idle(host, pair, monkeypatch):
    one, two = pair
    other = host.client(two, **NO_MODEL)
    other.settle()
    offsets = weakref.ref(other.repository.snapshot.segments[0].offsets)  # Its mounted form shares them.
    client = host.client(one, **NO_MODEL)
    for query in ("fetch thing", "GET /things/7", "must:fetch_thing"):
        client.search(query, repos=[two])
        client.call("get_context", query=query, repos=[two])
    other.call("manage_index", action="clear")
    monkeypatch.setattr("satori.api.joins.IDLE_SECONDS", 0)
    until(lambda: host.tick() or offsets() is None)


def test_a_link_in_repos_is_followed_anew_at_each_call(host, pair, repository, tmp_path):
    one, two = pair
    three = str(repository(TWO))
    client = host.client(one, **NO_MODEL)
    link = tmp_path / "current"
    for target in (two, three):
        host.client(write(target, {"sub/more.py": "fetch_thing = 1\n"}), **NO_MODEL).settle()
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        for written in (link, link / "sub", link / "sub/.."):
            assert roots(client.search("fetch thing", repos=[str(written)])) == {one, target}


def test_a_folder_of_one_that_did_not_answer_is_not_said_to_be_searched(host, pair):
    one, two = pair
    write(two, {"sub/more.py": "fetch_thing = 1\n"})
    text = host.client(one, **NO_MODEL).text("search_codebase", query="fetch thing", repos=[f"{two}/sub"])
    assert f"{two} is not in this answer (not_indexed). It is not indexed yet." in text and "In sub" not in text


def test_nothing_of_one_without_consent_is_sent_and_it_is_still_found(host, pair, voyage):
    one, two = pair
    env = voyage.env | {"SATORI_RUNTIME_PROFILE": "connected", "SATORI_RERANKER_PROVIDER": "voyage"}
    client = host.client(one, **env)
    client.index_with_consent()
    host.client(two, **env).search("fetch")
    reply = client.search("fetch thing hound", repos=[two], debug=True)
    assert roots(reply) == {one, two} and reply["debug"]["dense"] == "exact"
    for code in ("DENSE_UNAVAILABLE", "RERANKER_FAILED"):
        assert warned(reply, code).startswith(f"{two}: ")
    client.call("get_context", query="fetch thing hound", repos=[two])
    assert "secret_dog" not in str(voyage.requests)

    host.client(two, **env).index_with_consent()
    reply = client.search("fetch thing hound", repos=[two], debug=True)
    assert [each["root"] for each in reply["results"] if each["signals"]["modelRank"] == 1] == [two]
    assert "two.py (source)" in str(voyage.requests) and "/two.py" not in str(voyage.requests)


def test_a_vector_store_and_an_edit_serve_in_the_last_repository(host, repository, monkeypatch):
    monkeypatch.setattr(approximate, "MIN_ROWS", 500)
    small = str(repository({"kennel.py": "def kennel(): dog\n"}))
    many = "".join(f"def f{n}(): {'car + buy + send + bill'[: 3 + n % 20]}x\n" for n in range(600))
    large = str(repository({"many.py": many, "pet.py": "def pet(): dog\n"}))
    client = host.client(small)
    client.call("index_codebase", path=large)

    def hounds():
        reply = client.search("hound", repos=[large], debug=True)
        return reply["debug"]["dense"], {(each["root"], each["name"]) for each in reply["results"][:3]}

    until(lambda: hounds()[0] == "approximate")
    write(large, {"new.py": "def new(): dog\n"})
    assert hounds() == ("approximate", {(small, "kennel"), (large, "pet"), (large, "new")})


def test_a_later_page_is_denied_once_any_of_its_roots_is_out_of_reach(host, pair):
    one, two = pair
    shutil.rmtree(f"{two}/.git")
    host.client(two, person_session, **NO_MODEL).settle()
    client = host.client(one, **NO_MODEL)
    reply = client.search("fetch thing", repos=[two])
    assert roots(reply) == {one, two}
    catalog.unmark(two)
    assert client.call("continue_search", handle=reply["continuation"]["handle"], offset=0)["status"] == "denied"
    reply = client.search("fetch thing", repos=[two])
    assert roots(reply) == {one} and codes(reply) == ["REPO_UNAVAILABLE"]


def test_a_repository_within_another_is_searched_once_and_by_its_own_rules(host, pair):
    one, two = pair
    inner = write(f"{one}/inner", TWO | {"yarn.lock": "fetch_thing\n"})
    git(inner, "init", "-q")
    host.client(inner, **NO_MODEL).settle()
    host.client(one, **NO_MODEL).settle()
    client = host.client(two, **NO_MODEL)
    indexed = [(one, "also.py"), (one, "one.py"), (str(inner), "two.py"), (two, "two.py")]
    reply = client.search("must:fetch_thing", repos=[one, str(inner)])
    assert sorted((each["root"], each["file"]) for each in reply["results"]) == indexed
    assert [each["root"] for each in reply["unindexed"]["matches"]] == [str(inner)]
    assert client.search("must:fetch_thing", repos=[one, str(inner)], groupBy="line")["matchCount"] == 5


def test_one_whose_settings_are_broken_is_named(host, pair):
    one, two = pair
    host.client(two, **NO_MODEL).settle()
    write(two, {"satori.toml": "[index"})
    reply = host.client(one, **NO_MODEL).search("fetch thing", repos=[two])
    assert roots(reply) == {one} and f"{two}/satori.toml" in warned(reply, "REPO_UNAVAILABLE")
