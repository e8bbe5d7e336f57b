import json

import numpy as np
import pytest
import safetensors.numpy
from harness import codes, ids, until, write

from satori.install.models import fetch_models
from satori.models.variables import Variables

pytestmark = pytest.mark.real

FILES = {
    "garage.py": "def drive_car(engine, wheels):\n    return engine.start()\n",
    "kennel.py": "def feed_dog(bowl):\n    return bowl.fill()\n",
    "odd.py": f"def odd():\n    return '{'漢😀∮ﷺ㍿' * 450}'\n",  # Too long, in a way that Ollama cannot cut by itself.
}


@pytest.fixture
def session(own_world, ollama):
    root = own_world.repository(FILES)
    env = {"SATORI_EMBEDDING_PROVIDER": "ollama", "SATORI_EMBEDDING_MODEL": "minilm", "OLLAMA_HOST": ollama.address}
    return lambda **more: (root, own_world.client(root, **env | more))


def test_install_says_whether_ollama_has_the_model(ollama):
    env = {"SATORI_EMBEDDING_PROVIDER": "ollama", "OLLAMA_HOST": ollama.address}
    assert fetch_models(Variables(env | {"SATORI_EMBEDDING_MODEL": "minilm"}, {}), print) == []
    assert "Run `ollama pull typo`" in fetch_models(Variables(env | {"SATORI_EMBEDDING_MODEL": "typo"}, {}), print)[0]


def synced(client):
    status = client.call("manage_index", action="sync")
    assert status["warnings"] == [] and status["vectors"]["embedded"] == status["chunks"]
    return status


def best(client, query):
    return ids(client.search(query))[:1]


@pytest.mark.parametrize("dimension", ["", "256"])
def test_first_use_builds_vectors_that_find_a_paraphrase(session, dimension):
    _, client = session(SATORI_EMBEDDING_OUTPUT_DIMENSION=dimension)
    until(lambda: best(client, "automobile motor vehicle") == ["garage.py::drive_car"])
    assert synced(client)["runtime"]["dimension"] == int(dimension or 384)
    assert best(client, "give the puppy its food") == ["kennel.py::feed_dog"]
    assert not [code for code in codes(client.search("漢😀∮ﷺ㍿ " * 600)) if code.startswith("DENSE")]


@pytest.mark.parametrize(
    ("env", "remedy"),
    [
        ({"SATORI_EMBEDDING_MODEL": "absent"}, "ollama pull absent"),
        ({"SATORI_EMBEDDING_OUTPUT_DIMENSION": "1024"}, "has 384 dimensions"),
    ],
)
def test_a_model_that_cannot_be_used_is_named(session, env, remedy):
    _, client = session(**env)
    assert remedy in client.call("manage_index", action="sync")["warnings"][0]["message"]
    assert best(client, "feed_dog") == ["kennel.py::feed_dog"]


def test_edits_are_found_while_it_is_down_and_get_vectors_when_it_is_back(session, ollama):
    root, client = session()
    synced(client)
    ollama.stop()
    try:
        write(root, {"shop.py": "def purchase_goods(money):\n    return money.pay()\n"})
        reply = client.search("purchase goods")
        assert ids(reply)[0] == "shop.py::purchase_goods" and "ollama serve" in reply["warnings"][0]["message"]
    finally:
        ollama.start()
    until(lambda: best(client, "buy merchandise with cash") == ["shop.py::purchase_goods"])


def test_other_weights_under_the_same_name_are_never_compared_with_the_old(own_world, session, ollama, minilm_files):
    def models():
        (current,) = own_world.state.glob("repos/*/CURRENT")
        return {segment["model"] for segment in json.loads(current.read_text())["manifest"]["segments"]}

    ollama.create("changing", minilm_files)
    root, client = session(SATORI_EMBEDDING_MODEL="changing")
    synced(client)
    old = models()
    weights = bytearray(minilm_files["model.safetensors"])
    weights[len(weights) // 8 * 4 + 3] ^= 0x80
    ollama.create("changing", minilm_files | {"model.safetensors": bytes(weights)})
    write(root, {"later.py": "def later():\n    pass\n"})
    synced(client)
    assert len(models()) == 1 and models() != old
    assert best(client, "automobile motor vehicle") == ["garage.py::drive_car"]


def test_a_word_that_the_model_turns_into_nan_costs_only_its_chunk(session, ollama, minilm_files):
    tensors = {name: each.copy() for name, each in safetensors.numpy.load(minilm_files["model.safetensors"]).items()}
    token = json.loads(minilm_files["tokenizer.json"])["model"]["vocab"]["bowl"]
    tensors["embeddings.word_embeddings.weight"][token] = np.nan
    ollama.create("spoiled", minilm_files | {"model.safetensors": safetensors.numpy.save(tensors)})
    _, client = session(SATORI_EMBEDDING_MODEL="spoiled")
    assert client.call("manage_index", action="sync")["warnings"] == []
    reply = client.search("bowl")
    assert ids(reply) == ["kennel.py::feed_dog"] and "no usable vector" in reply["warnings"][0]["message"]
    assert best(client, "automobile motor vehicle") == ["garage.py::drive_car"]
