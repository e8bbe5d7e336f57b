import threading

import pytest
from harness import codes, ids
from mock_voyage import Failure
from msgspec.structs import replace

from satori.search.rerank.settings import Bounds

# The first stage sees three equals. Only the provider knows that a hound is a dog.
FILES = {f"{name}.py": f"def fetch_thing():\n    return {name}\n" for name in ("bill", "car", "dog")}
QUESTION = "fetch thing hound"


@pytest.fixture
def client(host, repository, voyage):
    env = {"SATORI_EMBEDDING_PROVIDER": "none", "SATORI_RUNTIME_PROFILE": "connected"}
    client = host.client(repository(FILES), **voyage.env | env, SATORI_RERANKER_PROVIDER="voyage")
    client.index_with_consent()
    return client


def test_its_scores_order_the_results_and_are_paid_for_once(client, voyage):
    voyage.fail(Failure(503))
    first, again = (client.search(QUESTION, debug=True) for _ in range(2))
    places = [(each["file"], each["signals"]["firstRank"], each["signals"]["modelRank"]) for each in first["results"]]
    assert ("dog.py", 3, 1) in places[:2] and ids(again) == ids(first)
    assert "RERANKER_FAILED" not in codes(first) and first["debug"]["rerank"]["attempts"] == len(voyage.requests) == 2


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (Failure(401), "refused the key"),
        (Failure(429, headers={"Retry-After": 30}), "rate limit"),
        (Failure(200, data=[{"index": 7, "relevance_score": 1}]), "did not answer as its API does"),
    ],
)
def test_after_a_failure_the_first_order_stands_and_it_is_left_alone(client, voyage, failure, said):
    voyage.fail(failure)
    for _ in range(2):
        reply = client.search(QUESTION)
        assert ids(reply)[0] == "bill.py::fetch_thing" and said in str(reply["warnings"])
        assert "RERANKER_FAILED" in codes(reply) and len(voyage.requests) == 1


def test_a_server_that_hangs_is_given_up(client, voyage):
    settings = client.session.settings
    settings.reranking = replace(settings.reranking, bounds=Bounds(reranker_stage_deadline_ms=600))
    release = threading.Event()
    voyage.before = lambda _: release.wait()
    try:
        reply = client.search(QUESTION)
    finally:
        release.set()
    assert len(ids(reply)) == 3 and "RERANKER_FAILED" in codes(reply)
