"""The reranker, with a real child. Its model knows that an automobile is a car, which the first stage does not."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import harness
import psutil
import pytest
from harness import NO_MODEL, ids, until, write
from tiny_lateon import FOREVER, POISON

from satori.frontends.dispatch import dispatch
from satori.graph.graph import graph_of
from satori.languages import load_language
from satori.models.variables import Variables
from satori.search.query.parsing import Options, parse_query
from satori.search.ranking.ranking import Ranked, Ranking, rank
from satori.search.rerank import stage, worker
from satori.search.rerank.fusion import fuse, movable
from satori.search.rerank.packets import packet_of
from satori.search.rerank.settings import Bounds, settings_from

CHILD = "satori.search.rerank.child"
COUNT, WANTED = 40, "f05.py::work"
# They have one length, so that the first stage ties them.
FILES = {f"f{n:02}.py": f"def work():\n    ledger({'automobile' if n == 5 else 'thing':10})\n" for n in range(COUNT)}
QUESTION = "ledger of a car"


def codes(reply):
    """The questions have words that no file has, which is beside the point here."""
    return [code for code in harness.codes(reply) if code != "WEAK_MATCH"]


def children():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * (CHILD in child.cmdline())
    return found


class Rig:
    """A host in this process, with a plain session and any that rerank."""

    def __init__(self, host, root, model):
        self.host, self.root = host, root
        # The embedding model knows the same synonyms, and would leave the reranker nothing to lift.
        self.plain = host.client(root, **NO_MODEL)
        self.env = NO_MODEL | {"SATORI_RERANKER_PROVIDER": "lateon", "SATORI_LATEON_MODEL_PATH": str(model)}
        self.env["SATORI_LATEON_PROFILE"] = "d32"
        self.client = self.session()
        self.reranker = self.client.session.workspace.reranker
        self.plain.search(QUESTION)

    def session(self, **bounds):
        return self.host.client(self.root, **self.env | {f"SATORI_LATEON_{k}": str(v) for k, v in bounds.items()})

    def ask(self, question=QUESTION, client=None, **arguments):
        arguments |= {"query": question, "debug": True, "disclosureLimit": 200}
        return (client or self.client).once("search_codebase", **arguments)

    def reranked(self, question=QUESTION, client=None, **arguments):
        """It waits out a back-off, and a start that a slow machine makes late."""

        def answer():
            reply = self.ask(question, client, **arguments)
            return account(reply)["outcome"] not in ("deadline", "back_off") and reply

        reply = until(answer)
        assert not codes(reply), reply["warnings"]
        return reply

    def child(self):
        """A loaded one."""
        self.reranked("ledger of a dog")
        (child,) = children()
        return child

    def assert_baseline(self, reply, outcome, question=QUESTION, code="RERANKER_FAILED"):
        baseline = self.ask(question, self.plain)
        assert (codes(reply), account(reply)["outcome"]) == ([code], outcome)
        assert len(reply["results"]) == 20
        for field in ("results", "omittedBeyondLimitGroupCount"):
            assert reply[field] == baseline[field]


def account(reply):
    return reply["debug"]["rerank"]


@pytest.fixture
def rig(host, repository, lateon_folder, monkeypatch):
    monkeypatch.setattr(worker, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(stage, "PACKETS_SECONDS", 60)
    yield Rig(host, repository(FILES), lateon_folder)
    for child in children():
        child.kill()
    until(lambda: not children())


def test_the_model_lifts_what_it_prefers_and_its_work_is_kept(rig):
    before, reply = rig.ask(client=rig.plain), rig.reranked()
    assert "rerank" not in before["debug"]
    assert ids(reply)[0] == WANTED != ids(before)[0]
    signals = reply["results"][ids(reply).index(WANTED)]["signals"]
    assert (signals["firstRank"], signals["modelRank"]) == (ids(before).index(WANTED) + 1, 1)
    assert [result["score"] for result in reply["results"]] == [result["score"] for result in before["results"]]
    assert reply["omittedBeyondLimitGroupCount"] == COUNT - 20
    assert (account(reply)["attempts"], account(reply)["candidates"]) == (1, 32)
    assert account(reply)["elapsedMs"] > 0 and account(reply)["deadlineMs"] in (5000, 6000)

    again = rig.ask(client=rig.session())
    assert (again["results"], account(again)["outcome"]) == (reply["results"], "repeated")
    short = rig.reranked(limit=5)
    assert (ids(short), account(short)["encoded"]) == (ids(reply)[:5], 0)
    assert ids(rig.reranked(limit=COUNT))[32:] == ids(rig.ask(client=rig.plain, limit=COUNT))[32:]
    assert account(rig.reranked(client=rig.session(PROFILE="d16")))["candidates"] == 16
    assert account(rig.reranked(client=rig.session(PROFILE=""), limit=7))["candidates"] == 16

    write(rig.root, {"f05.py": FILES["f04.py"]})
    rig.plain.search(QUESTION)
    edited = rig.reranked()
    assert (ids(edited), account(edited)["encoded"]) == (ids(rig.ask(client=rig.plain)), 1)
    assert len(children()) == 1


def test_a_bundle_has_the_reranked_order_and_its_warning(rig):
    def bundle(client):
        reply = client.once("get_context", query=QUESTION)
        return codes(reply), [item["symbolId"] for item in reply["items"]][:5]

    assert bundle(rig.plain) != ([], ids(rig.reranked())[:5]) == bundle(rig.client)
    assert bundle(rig.session(MODEL_PATH=rig.root)) == (["RERANKER_FAILED"], bundle(rig.plain)[1])


@pytest.mark.parametrize("question", ["work", "f05.py", "ledger(automobile)", "must:ledger", "ledger_work"])
def test_an_exact_query_skips_it(rig, question):
    reply, plain = rig.ask(question), rig.ask(question, rig.plain)
    assert (reply["results"], reply["warnings"]) == (plain["results"], plain["warnings"])
    assert (account(reply)["outcome"], account(reply)["attempts"], children()) == ("exact", 0, [])


def test_exact_results_and_those_without_a_score_keep_their_places():
    results = [Ranked(at, at, at, 30.0 - at, False, at < 2) for at in range(12)]
    ranking = Ranking(None, results)
    assert movable(ranking, 10) == range(2, 10)
    order = [result.file for result in fuse(ranking, {at: at % 2 for at in range(2, 10) if at != 5}, 12).results]
    assert [order[at] for at in (0, 1, 5, 10, 11)] == [0, 1, 5, 10, 11]
    assert sorted(order) == list(range(12)) != order
    assert fuse(ranking, dict.fromkeys(range(2, 10), 1.0), 12).results == results


@pytest.mark.parametrize(("second", "order"), [(2.9, [1, 0, 2]), (2.0, [0, 1, 2])])
def test_the_model_overturns_only_a_narrow_lead(second, order):
    ranking = Ranking(None, [Ranked(at, at, at, score, False, False) for at, score in enumerate((3.0, second, 1.0))])
    assert [result.file for result in fuse(ranking, {0: 1.0, 1: 900.0, 2: 2.0}, 3).results] == order


def test_a_packet_is_short_and_names_the_neighbours(host, repository):
    files = {
        "shop/cart.py": "def tax(n):\n    return n\n\n\ndef total(items):\n    return tax(sum(items))\n",
        "shop/pay.py": "from shop.cart import total\n\n\ndef pay():\n    total([])\n",
        "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_empty():\n    total([])\n",
        "big.py": f"def big():\n    return '{'é ' * 5000}'\n",
    }
    client = host.client(repository(files))
    client.search("total")
    snapshot = client.repository.snapshot

    def packet(name):
        with graph_of(snapshot, "repo", load_language) as graph:
            return packet_of(graph, snapshot, rank(snapshot, parse_query(name), Options(), None).results[0])

    assert packet("total").split("\n") == [
        "shop/cart.py (source) function total",
        "def total(items): return tax(sum(items))",
        "called by: pay",
        "calls: tax",
        "tests: test_empty",
    ]
    assert len(packet("big").encode()) < 1000


def test_a_killed_child_is_replaced_with_a_growing_back_off(rig, monkeypatch):
    child = rig.child()
    child.suspend()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(rig.ask)
        until(lambda: rig.reranker._worker._asked.query == QUESTION)
        child.kill()
    rig.assert_baseline(asking.result(), "crash")
    assert "in 0.01 s" in asking.result()["warnings"][0]["message"]

    def poisoned():
        reply = rig.ask(f"ledger of {POISON}")
        return account(reply)["outcome"] not in ("back_off", "deadline") and reply

    reply = until(poisoned)
    rig.assert_baseline(reply, "invalid_scores", f"ledger of {POISON}")
    assert "in 0.02 s" in reply["warnings"][0]["message"]

    assert ids(rig.reranked()) != ids(rig.ask(client=rig.plain))
    monkeypatch.setattr(worker, "FIRST_RETRY_SECONDS", 100)
    (child,) = children()
    child.kill()
    until(lambda: rig.reranker.tick() or not child.is_running())
    reply = rig.ask("ledger of a hound")
    rig.assert_baseline(reply, "back_off", "ledger of a hound")
    assert "failed once" in reply["warnings"][0]["message"] and not children()


def test_a_deadline_costs_no_worker_but_a_hang_does(rig, monkeypatch):
    child = rig.child()
    monkeypatch.setattr(worker, "PACKET_SECONDS", 60)
    child.suspend()
    for bound in ("REQUEST_DEADLINE_MS", "RERANKER_STAGE_DEADLINE_MS"):
        reply = rig.ask(client=rig.session(**{bound: 100}))
        rig.assert_baseline(reply, "deadline")
        assert account(reply)["elapsedMs"] >= account(reply)["deadlineMs"] == 100
    child.resume()
    # The late answer, which is to the other question, is not taken for this one's.
    after, undisturbed = (rig.reranked("ledger to buy", limit=limit)["results"][:19] for limit in (20, 19))
    assert after == undisturbed
    assert children() == [child]

    monkeypatch.setattr(worker, "PACKET_SECONDS", 0.2)
    child.suspend()
    rig.assert_baseline(rig.ask(), "hang")
    until(lambda: not child.is_running())
    monkeypatch.setattr(worker, "PACKET_SECONDS", 60)
    assert ids(rig.reranked()) != ids(rig.ask(client=rig.plain))


def test_the_queue_is_bounded_and_a_cancelled_call_leaves_it(rig, monkeypatch):
    child = rig.child()
    monkeypatch.setattr(worker, "PACKET_SECONDS", 60)
    child.suspend()
    cancel, line = threading.Event(), rig.reranker._turns
    arguments = {"query": QUESTION, "debug": True, "disclosureLimit": 200, "format": "json"}
    with ThreadPoolExecutor() as pool:
        first = pool.submit(dispatch, rig.client.session, "search_codebase", arguments, print, cancel)
        until(lambda: len(line) == 1)
        refused = [
            rig.ask(client=rig.session(**bound)) for bound in ({"MAX_QUEUE_WAIT_MS": 20}, {"MAX_QUEUED_RERANKS": 0})
        ]
        late = rig.ask(client=rig.session(REQUEST_DEADLINE_MS=20))  # Time in the queue counts.
        waiting = [pool.submit(rig.ask) for _ in range(4)]
        until(lambda: len(line) == 5)
        refused.append(rig.ask(client=rig.session(MAX_QUEUED_RERANKS=99)))
        cancel.set()
        cancelled = json.loads(first.result().text)
        child.resume()
    rig.assert_baseline(cancelled, "cancelled")
    rig.assert_baseline(late, "deadline")
    for reply, cause in zip(refused, ("busy for 20 ms", "queue is full", "queue is full"), strict=True):
        rig.assert_baseline(reply, "overload")
        assert cause in reply["warnings"][0]["message"] and account(reply)["attempts"] == 0
    assert [ids(each.result()) for each in waiting] == [ids(rig.reranked())] * 4
    assert children() == [child]


def test_candidates_without_packets_keep_their_places(rig, monkeypatch):
    rig.child()
    with monkeypatch.context() as patch:
        patch.setattr(stage, "PACKETS_SECONDS", 0)
        rig.assert_baseline(rig.ask(), "no_input", code="RERANKER_SKIPPED_INPUT")
    with graph_of(rig.plain.repository.snapshot, "repo", load_language):  # As a long walk holds it.
        assert account(rig.reranked(limit=18))["packets"] == 32

    # An edit that cannot be indexed yet, to the file whose place the model's favourite would take.
    before, lifted = ids(rig.ask(client=rig.plain)), ids(rig.reranked(limit=19)).index(WANTED)
    parsers = [child for child in psutil.Process().children() if child not in children()]
    rig.client.waits(sync_seconds=0.05)
    for parser in parsers:
        parser.suspend()
    try:
        write(rig.root, {before[lifted].partition("::")[0]: "def other():\n    pass\n"})
        reply = rig.ask()
        write(rig.root, dict.fromkeys(FILES, "def other():\n    pass\n"))
        without_any = rig.ask()
    finally:
        for parser in parsers:
            parser.resume()
    assert codes(reply) == ["STALE", "RERANKER_INPUT_DEGRADED"] and "1 of 32" in reply["warnings"][1]["message"]
    assert ids(reply)[lifted] == before[lifted] and ids(reply).index(WANTED) < before.index(WANTED)
    assert (codes(without_any), ids(without_any)) == (["STALE", "RERANKER_SKIPPED_INPUT"], before)


def test_a_model_that_is_missing_then_broken_then_mended(rig, lateon_folder, tmp_path):
    folder = tmp_path / "model"
    client = rig.session(MODEL_PATH=folder)
    rig.assert_baseline(rig.ask(client=client), "no_model")
    told = [rig.session(MODEL_PATH=folder)] * 2
    first, second = (each.text("search_codebase", query=QUESTION) for each in told)
    assert "has no model.onnx. Check SATORI_LATEON_MODEL_PATH" in first
    assert "RERANKER_FAILED" in second and "model.onnx" not in second and not children()

    shutil.copytree(lateon_folder, folder)
    (folder / "model.onnx").write_text("not a network")
    reply = until(lambda: account(reply := rig.ask(client=client))["outcome"] != "deadline" and reply)
    rig.assert_baseline(reply, "no_model")
    assert "not an ONNX encoder" in reply["warnings"][0]["message"]
    assert account(rig.ask(client=client))["attempts"] == 0
    shutil.copy(lateon_folder / "model.onnx", folder)
    assert ids(rig.reranked(client=client)) != ids(rig.ask(client=rig.plain))


def test_bounds_can_only_be_lowered():
    def bounds(value):
        env = {f"SATORI_LATEON_{field.upper()}": value for field in Bounds.__struct_fields__}
        return settings_from(Variables(env | {"SATORI_RERANKER_PROVIDER": "lateon"}), "/").bounds

    assert (bounds("999999"), bounds("1")) == (Bounds(), Bounds(1, 1, 1, 1, 1, 1))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SATORI_RERANKER_PROVIDER", "cohere"),
        ("SATORI_LATEON_PROFILE", "d64"),
        ("SATORI_LATEON_REQUEST_DEADLINE_MS", "0"),
        ("SATORI_LATEON_MAX_QUEUED_RERANKS", "-1"),
        ("SATORI_LATEON_INTRA_OP_THREADS", "two"),
    ],
)
def test_a_bad_setting_is_named(host, repository, name, value):
    client = host.client(repository({"a.py": ""}), **{"SATORI_RERANKER_PROVIDER": "lateon", name: value})
    reply = client.search(QUESTION)
    assert reply["status"] == "invalid" and f"{name} is {value!r}" in reply["message"]


def test_sessions_share_one_child_that_dies_with_the_host_in_mid_inference(own_world, lateon_folder):
    root = own_world.repository(FILES)
    env = NO_MODEL | {"SATORI_RERANKER_PROVIDER": "lateon", "SATORI_LATEON_MODEL_PATH": str(lateon_folder)}
    plain = own_world.client(root, **NO_MODEL).search(QUESTION)
    assert not own_world.processes(CHILD)
    first, second = (own_world.client(root, **env) for _ in range(2))
    until(lambda: ids(first.search(QUESTION)) != ids(plain))
    assert account(second.search("ledger of a dog", debug=True))["encoded"] == 0
    (host,), (child,) = own_world.processes("satori.host"), own_world.processes(CHILD)
    mapped = [any("onnxruntime" in area.path for area in each.memory_maps()) for each in (host, child)]
    assert mapped == [False, True]

    hasty = own_world.client(root, SATORI_LATEON_REQUEST_DEADLINE_MS="300", **env)
    spent = child.cpu_times().user
    assert codes(hasty.search(f"ledger {FOREVER} more")) == ["RERANKER_FAILED"]
    until(lambda: child.cpu_times().user > spent + 0.1)
    own_world.close_clients()
    host.kill()
    until(lambda: not own_world.processes(CHILD))
