"""A model's quality is measured once, and reaches ranking with each query's vector."""

import numpy as np
import pytest
from mock_ollama import DIMENSION, MockOllama
from mock_voyage import PROBES
from proxies import serving

from satori import profiles
from satori.models.ollama import Ollama
from satori.models.quality import measure_quality
from satori.models.served import ServedModel
from satori.models.variables import Variables
from satori.models.vector_config import VectorConfig, credentials_from
from satori.notes.search import plain_query
from satori.search.retrieval.dense import query_vector_of

PAIR_OF = {text: at for at, pair in enumerate(profiles.load("probes").items()) for text in pair}


class Knowing(MockOllama):
    """Gives a description and its code the same vector."""

    def embed(self, texts):
        self.batches.append(texts)
        rows = [np.random.default_rng(PAIR_OF.get(text, len(PAIR_OF))).normal(size=DIMENSION) for text in texts]
        return 200, {"embeddings": [row.tolist() for row in rows]}

    def probes_sent(self):
        return sum(text in PROBES for batch in self.batches for text in batch)

    def model(self):
        credentials = credentials_from(Variables(self.env), "ollama")
        return ServedModel(Ollama(VectorConfig("ollama", "tiny"), credentials), "Ollama")


@pytest.fixture
def server():
    with serving(Knowing()) as server:
        yield server


def test_quality_rises_from_chance_as_noise_falls():
    random = np.random.default_rng(0)
    meanings = random.normal(size=(len(PAIR_OF), 64))

    def quality(signal):
        def embed(texts):
            return signal * meanings[[PAIR_OF[text] for text in texts]] + random.normal(size=(len(texts), 64))

        return measure_quality(embed, embed)

    assert quality(0) < 0.05 and 0.1 < quality(0.5) < 0.9 and quality(10) == 1


@pytest.mark.parametrize("number", [0, 1])
def test_a_model_that_gives_every_text_one_vector_has_none(number):
    def embed(texts):
        return np.full((len(texts), 8), number, np.float32)

    assert measure_quality(embed, embed) == 0


def test_indexing_measures_a_served_model_once_and_a_search_never_does(host, repository, server):
    assert query_vector_of(server.model(), plain_query("a car")).quality == 0
    assert server.probes_sent() == 0
    client = host.client(repository({"garage.py": "def car():\n    return 1\n"}), **server.env)
    client.call("manage_index", action="create")
    client.call("manage_index", action="reindex")
    assert query_vector_of(server.model(), plain_query("a car")).quality == 1
    assert server.probes_sent() == len(PROBES)


@pytest.mark.parametrize("damage", ["", "nan", "7", "{"])
def test_a_damaged_record_is_measured_again(server, damage, tmp_path, monkeypatch):
    monkeypatch.setenv("SATORI_HOME", str(tmp_path))
    server.model().ensure_quality(pytest.fail)
    (record,) = tmp_path.glob("models/*.quality")
    record.write_text(damage)
    model = server.model()
    assert model.quality == 0
    model.ensure_quality(pytest.fail)
    assert model.quality == server.model().quality == 1
