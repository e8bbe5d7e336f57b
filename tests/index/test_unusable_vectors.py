"""A text for which a provider's model gives NaN, or nothing, costs only its own vector."""

import base64

import numpy as np
import pytest
from harness import codes, ids, write
from mock_ollama import DIMENSION, REFUSAL, MockOllama
from mock_voyage import KEY, Failure, vector_of
from proxies import serving

from satori.index import upkeep
from satori.models.ollama import Ollama
from satori.models.served import ServedModel
from satori.models.variables import Variables
from satori.models.vector_config import Credentials, VectorConfig, credentials_from
from satori.models.voyage import Voyage

FILES = {f"f{n}.py": f"def f{n}():\n    return {n}\n" for n in range(20)}
FILES |= {"garage.py": "def car():\n    return 1\n", "f10_odd.py": "def odd():\n    return cursed\n"}
BAD_ROWS = [None, [], *([number] + [0.0] * (DIMENSION - 1) for number in (np.nan, np.inf, None, 0.0, 1e300))]


@pytest.fixture(autouse=True)
def no_lancedb(monkeypatch):
    next_long_job = upkeep.next_long_job
    monkeypatch.setattr(
        upkeep, "next_long_job", lambda *a: job if (job := next_long_job(*a)) and job.action != "storing" else None
    )


@pytest.fixture
def server():
    with serving(MockOllama()) as server:
        yield server


def embed(provider, texts):
    def pause(seconds, why):
        assert seconds == 0, why

    return np.concatenate(list(ServedModel(provider, "It").embed_chunks(iter(texts), pause)))


@pytest.mark.parametrize("bad", [REFUSAL, *BAD_ROWS])
def test_only_the_texts_at_fault_go_without_vectors(server, bad):
    server.bad = bad
    texts = [f"cursed {n}" if n in (0, 7, 8, 39) else f"car {n}" for n in range(40)]
    vectors = embed(Ollama(VectorConfig("ollama", "tiny"), credentials_from(Variables(server.env), "ollama")), texts)
    expected = [vector_of(text, DIMENSION) * ("cursed" not in text) for text in texts]
    np.testing.assert_allclose(vectors, expected, atol=1e-6)


@pytest.mark.parametrize("bad", [None, base64.b64encode(np.full(256, np.nan, "<f4")).decode(), [1e300] * 256])
def test_so_it_is_with_voyage(voyage, bad):
    good = vector_of("car", 256)
    voyage.fail(Failure(200, data=[{"index": 0, "embedding": bad}, {"index": 1, "embedding": good.tolist()}]))
    vectors = embed(Voyage(VectorConfig("voyage", "voyage-4", 256), Credentials(voyage.url, KEY)), ["odd", "car"])
    np.testing.assert_allclose(vectors, [np.zeros(256), good], atol=1e-6)


def test_the_chunk_is_found_by_words_and_asked_for_again_only_by_reindex(host, repository, server):
    client = host.client(root := repository(FILES), **server.env)
    status = client.call("manage_index", action="create")
    assert (status["warnings"], status["vectors"]) == ([], {"embedded": 21, "total": 22, "unembeddable": 1})
    assert ids(client.search("automobile")) == ["garage.py::car"]
    assert ids(client.search("odd"))[0] == "f10_odd.py::odd"

    server.batches.clear()
    write(root, {"f10_odd.py": FILES["f10_odd.py"] + "def bill():\n    return 3\n"})
    assert client.call("manage_index", action="sync")["warnings"] == []
    assert "bill" in str(server.batches) and "cursed" not in str(server.batches)

    server.batches.clear()
    client.call("manage_index", action="reindex")
    assert [text for batch in server.batches for text in batch if "def " in text and "cursed" not in text] == []
    assert "cursed" in str(server.batches)


@pytest.mark.parametrize("bad", [REFUSAL, None])
def test_such_a_query_is_answered_by_words_and_the_next_by_meaning(host, repository, server, bad):
    server.bad = bad
    client = host.client(repository(FILES), **server.env)
    client.call("manage_index", action="create")
    reply = client.search("cursed")
    assert ids(reply) == ["f10_odd.py::odd"] and "no usable vector for this query" in reply["warnings"][0]["message"]
    reply = client.search("automobile")
    assert ids(reply) == ["garage.py::car"] and "DENSE_UNAVAILABLE" not in codes(reply)


def test_a_model_that_fails_on_everything_is_named_and_spoils_nothing(host, repository, server):
    server.cursed = ""
    client = host.client(repository(FILES), **server.env)
    (warning,) = client.call("manage_index", action="create")["warnings"]
    assert "even for a plain word" in warning["message"] and len(server.batches) < len(FILES)
    server.cursed = "in no text"
    assert client.call("manage_index", action="sync")["vectors"] == {"embedded": 22, "total": 22}
    assert ids(client.search("automobile")) == ["garage.py::car"]
