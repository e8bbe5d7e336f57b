import json

from harness import TIMEOUT, codes, files_under, ids, until

from satori import profiles

FILES = {"garage.py": "def car():\n    return 1\n"}


def settled_warning(client):
    """`sync` waits for a download that is under way."""
    (warning,) = client.call("manage_index", action="sync")["warnings"]
    assert warning["code"] == "DENSE_UNAVAILABLE"
    return warning["message"]


def has_vectors(client):
    vectors = client.call("manage_index", action="sync")["vectors"]
    return vectors["embedded"] == vectors["total"] > 0


def model_folders(world):
    return [path.name for path in (world.state / "models").iterdir() if path.is_dir()]


def test_searches_go_on_during_the_download_and_vectors_come_by_themselves(own_world, hub):
    hub.open.clear()
    client = own_world.client(own_world.repository(FILES), **hub.env)
    client.search("car")
    assert hub.reached.wait(TIMEOUT)
    reply = client.search("car")
    assert (ids(reply), codes(reply)) == (["garage.py::car"], ["DENSE_UNAVAILABLE"])
    assert "being downloaded" in reply["warnings"][0]["message"]

    hub.open.set()
    until(lambda: any(".lance/" in str(path) for path in files_under(own_world.state / "repos")))
    assert ids(client.search("automobile")) == ["garage.py::car"]

    hub.requests.clear()
    own_world.run("terminate")
    assert has_vectors(client) and ids(client.search("automobile")) == ["garage.py::car"]
    too_wide = own_world.client(own_world.repository(FILES), SATORI_EMBEDDING_OUTPUT_DIMENSION="999", **hub.env)
    assert "SATORI_EMBEDDING_OUTPUT_DIMENSION" in settled_warning(too_wide)
    assert hub.requests == []
    assert model_folders(own_world) == ["test--tiny"]


def test_wrong_bytes_for_the_pinned_model_are_refused(own_world, hub):
    client = own_world.client(own_world.repository(FILES), **hub.env | {"SATORI_EMBEDDING_MODEL": ""})
    assert "expected sha256" in settled_warning(client)
    models = profiles.load("models")
    prefix = f"/{models['default']}/resolve/{models['pins'][models['default']]['revision']}/"
    assert ("GET", f"{prefix}model.safetensors") in hub.requests
    assert model_folders(own_world) == []


def test_a_refusing_hub_is_left_alone_until_the_wait_is_over(own_world, hub):
    hub.status = 403
    root = own_world.repository(FILES)
    client = own_world.client(root, **hub.env)
    assert "the hub answered 403" in settled_warning(client)
    hub.status = 200
    hub.requests.clear()
    for _ in range(3):
        assert codes(client.search("car")) == ["DENSE_UNAVAILABLE"]
    own_world.run("terminate")
    assert "the hub answered 403" in settled_warning(client)
    assert hub.requests == []

    own_world.run("terminate")
    (record,) = own_world.state.glob("models/*.failed")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"at": 1}))
    assert has_vectors(client) and not record.exists()


def test_network_settings_are_the_sessions_and_new_ones_are_tried_at_once(own_world, hub):
    root = own_world.repository(FILES)
    starter = own_world.client(root, **hub.env | {"HF_HUB_OFFLINE": "1", "HF_TOKEN": "the-starters"})
    assert "HF_HUB_OFFLINE" in settled_warning(starter)
    assert hub.requests == []
    del own_world.env["HF_HUB_OFFLINE"], hub.env["HF_HUB_OFFLINE"]
    hub.is_private = True
    assert "401" in settled_warning(own_world.client(root, **hub.env))
    assert hub.tokens == {None}
    assert has_vectors(own_world.client(root, HF_TOKEN="its-own", **hub.env))
    assert hub.tokens == {None, "Bearer its-own"}


def test_an_interrupted_or_damaged_download_is_replaced_and_leaves_nothing(own_world, hub):
    hub.open.clear()
    client = own_world.client(own_world.repository(FILES), **hub.env)
    client.search("car")
    assert hub.reached.wait(TIMEOUT)
    own_world.run("terminate")
    until(lambda: not own_world.processes())
    hub.open.set()
    assert has_vectors(client)
    assert model_folders(own_world) == ["test--tiny"]

    own_world.run("terminate")
    weights = own_world.state / "models/test--tiny/model.safetensors"
    sound = weights.read_bytes()
    weights.write_bytes(sound[:-2] + b"!!")
    assert has_vectors(client) and weights.read_bytes() == sound
