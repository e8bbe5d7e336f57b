import pytest
from harness import codes, ids, until
from safetensors.numpy import save_file
from tiny_model import make_model

FILES = {"garage.py": "def car():\n    return 1\n"}
POTION = "minishlab/potion-code-16M-v2"


def with_model(world, model, **env):
    return world.client(
        world.repository(FILES), SATORI_EMBEDDING_PROVIDER="potion", SATORI_EMBEDDING_MODEL=model, **env
    )


def unavailable(client):
    reply = client.search("car")
    assert (ids(reply), codes(reply)) == (["garage.py::car"], ["DENSE_UNAVAILABLE"])
    return reply["warnings"][0]["message"]


def found_by_meaning(client):
    reply = client.search("automobile")
    return codes(reply) == ["WEAK_MATCH"] and ids(reply) == ["garage.py::car"]


def test_a_model_folder_that_appears_changes_breaks_and_is_mended(world, tmp_path):
    folder = tmp_path / "model"
    client = with_model(world, str(folder))
    assert "has no config.json" in unavailable(client)
    make_model(folder)
    until(lambda: found_by_meaning(client))
    generation = client.call("manage_index", action="sync")["generation"]

    make_model(folder, seed=1)
    assert client.call("manage_index", action="sync")["generation"] > generation
    assert found_by_meaning(client)

    weights = (folder / "model.safetensors").read_bytes()
    (folder / "model.safetensors").write_bytes(weights[: len(weights) // 2])
    assert "not a Model2Vec model" in unavailable(client)
    (folder / "model.safetensors").write_bytes(weights)
    until(lambda: found_by_meaning(client))


@pytest.mark.parametrize("flaw", ["config.json", "tokenizer.json", "short table"])
def test_a_corrupt_model_costs_only_the_vectors(world, tmp_path, flaw):
    table = make_model(tmp_path)
    if flaw == "short table":
        save_file({"embeddings": table[:2]}, tmp_path / "model.safetensors")
    else:
        (tmp_path / flaw).write_text("{ not json")
    assert "SATORI_EMBEDDING_MODEL" in unavailable(with_model(world, str(tmp_path)))


@pytest.mark.parametrize("model", ["/", "no such model", "garage.py", "a" * 300])
def test_a_name_that_is_no_model(world, model):
    assert "cannot be used" in unavailable(with_model(world, model))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SATORI_EMBEDDING_PROVIDER", "openai"),
        ("SATORI_VECTOR_STORE_PROVIDER", "faiss"),
        ("SATORI_RUNTIME_PROFILE", "online"),
        ("SATORI_EMBEDDING_OUTPUT_DIMENSION", "0"),
        ("SATORI_EMBEDDING_OUTPUT_DIMENSION", "wide"),
        ("SATORI_IDLE_SECONDS", "-1"),
        ("SATORI_WAIT_SECONDS", "long"),
    ],
)
def test_a_bad_setting_is_named(world, dense, name, value):
    reply = world.client(world.repository(FILES), **dense | {name: value}).search("car")
    assert reply["status"] == "invalid" and f"{name} is {value!r}" in reply["message"]


def test_aliases_count_only_with_a_runtime_profile(world, dense):
    root, model = world.repository(FILES), dense["SATORI_EMBEDDING_MODEL"]
    aliases = {"EMBEDDING_PROVIDER": "potion", "EMBEDDING_MODEL": model, "EMBEDDING_OUTPUT_DIMENSION": "8"}

    def vector_config(**env):
        client = world.client(root, **{"SATORI_EMBEDDING_PROVIDER": ""} | aliases | env)
        found = client.once("manage_index", action="status")["runtime"]
        return found["provider"], found["model"], found["dimension"]

    assert vector_config(EMBEDDING_PROVIDER="openai", VECTOR_STORE_PROVIDER="faiss") == ("potion", POTION, 0)
    assert vector_config(SATORI_RUNTIME_PROFILE="offline") == ("potion", model, 8)
    assert vector_config(SATORI_RUNTIME_PROFILE="offline", SATORI_EMBEDDING_PROVIDER="none") == ("none", "", 0)


def test_a_repository_cannot_plant_the_default_model(world):
    root = world.repository(FILES | {".gitignore": "*.json"})
    make_model(root / POTION)
    assert "HF_HUB_OFFLINE" in unavailable(world.client(root, SATORI_EMBEDDING_PROVIDER="potion"))
