"""Tests doctor with the real providers and stores, which are too slow to start for the default run."""

import json
import sys

import pytest
from harness import write
from stored import flip
from strict_milvus import TOKEN, StrictMilvus

pytestmark = pytest.mark.real


@pytest.fixture
def doctor(own_world):
    """Return a function that runs doctor, and gives its exit status and its text on one line."""
    write(own_world.home, {".claude.json": json.dumps({"mcpServers": {"satori": {"command": sys.executable}}})})

    def run(**env):
        done = own_world.run("doctor", **env)
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return run


def test_ollama_is_asked_for_the_model_and_its_dimension(doctor, ollama):
    env = {"SATORI_EMBEDDING_PROVIDER": "ollama", "OLLAMA_HOST": ollama.address}
    status, text = doctor(**env, SATORI_EMBEDDING_MODEL="minilm")
    assert status == 0 and "dimension 384 default" in text, text
    status, text = doctor(**env, SATORI_EMBEDDING_MODEL="absent")
    assert status == 1 and "Run `ollama pull absent`." in text, text


def test_milvus_is_pinged(doctor, dense, tmp_path):
    server = StrictMilvus(tmp_path / "milvus")
    env = dense | {
        "SATORI_VECTOR_STORE_PROVIDER": "milvus",
        "MILVUS_ADDRESS": server.address,
        "MILVUS_TOKEN": TOKEN,
    }
    try:
        status, text = doctor(**env)
        assert status == 0 and "ok store Milvus at" in text and "milvus token set environment" in text, text
        status, text = doctor(**env | {"MILVUS_TOKEN": "a-guess"})
        assert status == 1 and "refused the token" in text and "a-guess" not in text, text
        server.stop()
        status, text = doctor(**env)
        assert status == 1 and "FAILURE store" in text and TOKEN not in text, text
    finally:
        server.close()


def test_a_table_under_lancedb_path_is_held_to_its_digests(doctor, own_world, dense):
    env = dense | {"LANCEDB_PATH": str(own_world.folder / "tables")}
    root = own_world.repository({"garage.py": "def park(automobile): pass\n"})
    assert own_world.run("index", root, **env).returncode == 0
    assert doctor(**env)[0] == 0
    flip(next(own_world.folder.glob("tables/*/data/*")))
    status, text = doctor(**env)
    assert status == 1 and f"Run `satori repair {root}`" in text, text
    assert own_world.run("repair", root, **env).returncode == 0
    assert doctor(**env)[0] == 0
