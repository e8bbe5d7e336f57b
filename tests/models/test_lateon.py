"""LateOn's contract, against vectors worked out here from the ids that its network must be given."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import codes, until
from tiny_lateon import CONTEXT, DOCUMENT, FIRST, IDS, LAST, PUNCTUATION, QUERY, ROWS, make_lateon, make_table

import satori
from satori import profiles
from satori.models.files import ModelError, model_folder, pin_of

pytest.importorskip("onnxruntime")

from satori.models.lateon import LateOn, max_sim

NAME = profiles.load("models")["reranker"]
CAR, DOG = IDS["car"], IDS["dog"]


@pytest.fixture(scope="module")
def model(lateon_folder):
    return LateOn(str(lateon_folder), 1)


def vectors_of(*ids):
    rows = make_table()[np.array(ids) % ROWS]
    rows = rows + CONTEXT * rows.mean(axis=0)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def assert_same(got, expected):
    assert got.dtype == np.float32
    np.testing.assert_allclose(got, expected, atol=1e-5)


def test_a_query_is_lowered_and_marked_and_keeps_its_punctuation(model):
    assert_same(model.query("CAR, Dog"), vectors_of(FIRST, QUERY, CAR, IDS[","], DOG, LAST))


def test_a_documents_punctuation_is_dropped_only_after_inference(model):
    seen = vectors_of(FIRST, DOCUMENT, CAR, *PUNCTUATION, DOG, LAST)
    assert_same(model.document("Car " + "".join(list(IDS)[:32]) + " dog"), seen[[0, 1, 2, -2, -1]])


def test_text_cannot_spell_a_marker(model):
    unknown = vectors_of(FIRST, QUERY, IDS["["], IDS["[UNK]"], IDS["]"], CAR, LAST)
    assert_same(model.query("[D] car"), unknown)


@pytest.mark.parametrize(("kind", "marker"), [("query", QUERY), ("document", DOCUMENT)])
def test_long_text_is_cut_on_the_right(model, kind, marker):
    length = 128
    expected = vectors_of(FIRST, marker, *[CAR] * (length - 3), LAST)
    assert_same(getattr(model, kind)("car " * (length - 3) + "dog " * 50), expected)


def test_the_score_sums_each_query_tokens_best_match():
    query, document = np.array([[1, 0], [0, 1]]), np.array([[0.6, 0.8], [-1, 0], [0.8, -0.6]])
    assert max_sim(query, document) == pytest.approx(0.8 + 0.8)


def test_a_plain_encoder_gets_no_markers(tmp_path):
    make_lateon(tmp_path, {name: at for name, at in IDS.items() if at < QUERY})
    (tmp_path / "onnx").mkdir()
    (tmp_path / "model.onnx").rename(tmp_path / "onnx/model.onnx")
    assert_same(LateOn(str(tmp_path), 1).query("car"), vectors_of(FIRST, CAR, LAST))


def test_a_folders_own_configuration_is_followed(lateon_folder, tmp_path):
    folder = shutil.copytree(lateon_folder, tmp_path / "model")
    (folder / "onnx_config.json").write_text(json.dumps({"query_length": 4, "model_type": "ColBERT"}))
    assert_same(LateOn(str(folder), 1).query("car dog"), vectors_of(FIRST, QUERY, CAR, LAST))
    (folder / "onnx_config.json").write_text(json.dumps({"do_query_expansion": True}))
    with pytest.raises(ModelError, match="query expansion"):
        LateOn(str(folder), 1)


@pytest.mark.parametrize(
    ("flaw", "message"),
    [({"ids": IDS | {"[Q] ": DOCUMENT, "[D] ": QUERY}}, "prefix"), ({"width": 32}, "expected size")],
)
def test_the_pinned_contract_is_asserted_at_load(monkeypatch, flaw, message):
    make_lateon(model_folder(NAME), **flaw)
    monkeypatch.setattr("satori.models.lateon.verify", lambda *_: None)
    with pytest.raises(ModelError, match=message):
        LateOn(NAME, 1)


def pin_to(files, folder):
    """A path for Python on which Satori pins these files as its reranker, with the real revision and contract."""
    (folder / "satori").mkdir(parents=True)
    for entry in Path(satori.__file__).parent.iterdir():
        if entry.name == "profiles":
            shutil.copytree(entry, folder / "satori/profiles")
        else:
            (folder / "satori" / entry.name).symlink_to(entry)
    pins = folder / "satori/profiles/models.toml"
    for name, digest in pin_of(NAME)["sha256"].items():
        pins.write_text(pins.read_text().replace(digest, hashlib.sha256((files / name).read_bytes()).hexdigest()))
    return str(folder)


def test_the_pinned_model_is_fetched_verified_and_replaced_when_damaged(own_world, hub, lateon_folder, tmp_path):
    for name in pin_of(NAME)["sha256"]:
        (hub.folder / name).write_text("{}")
    shutil.copytree(lateon_folder, hub.folder, dirs_exist_ok=True)
    own_world.env["PYTHONPATH"] = pin_to(hub.folder, tmp_path / "pinned")
    root = own_world.repository({"a.py": "def buy():\n    return car\n", "b.py": "def wash():\n    return car\n"})
    env = hub.env | {"SATORI_EMBEDDING_PROVIDER": "none", "SATORI_RERANKER_PROVIDER": "lateon"}
    client = own_world.client(root, **env)
    (warning,) = client.search("buy a car")["warnings"]
    assert warning["code"] == "RERANKER_FAILED" and "being downloaded" in warning["message"]
    until(lambda: not codes(client.search("buy a car")))
    assert ("GET", f"/{NAME}/resolve/{pin_of(NAME)['revision']}/model.onnx") in hub.requests

    network = own_world.state / "models" / NAME.replace("/", "--") / "model.onnx"
    sound = network.read_bytes()
    network.write_bytes(sound.replace(b"lateon", b"LATEON"))  # It would still run.
    offline = own_world.client(root, **env | {"HF_HUB_OFFLINE": "1"})
    (warning,) = until(lambda: [w for w in offline.search("buy a car")["warnings"] if "deadline" not in w["message"]])
    assert "model.onnx does not have the expected sha256" in warning["message"]
    own_world.run("terminate")
    until(lambda: not codes(client.search("buy a car")))
    assert network.read_bytes() == sound
