import json
import shutil

import lancedb
import numpy as np
import pytest
from harness import codes, ids, until, write
from tiny_model import DIMENSION
from xxhash import xxh3_64_hexdigest

from satori.store.generations import Generations
from satori.store.snapshot import Snapshot
from satori.store.vectors import pending_record

FILES = {"a.py": "def fly():\n    purchase(automobile)\n", "b.py": "def walk():\n    feed(hound)\n"}


def index_of(world, root):
    (label,) = (p for p in world.state.glob("repos/*/index.json") if json.loads(p.read_text())["root"] == str(root))
    return label.parent


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_generation_is_sealed_and_later_ones_leave_it_alone(world, dense):
    root = world.repository(FILES)
    client = world.client(root, **dense)
    client.call("manage_index", action="create")
    folder = index_of(world, root)
    held = Generations(folder).current()
    before = contents(held.folder)
    manifest = json.loads(before.pop(held.folder / "manifest.json"))
    sealed = {str(path.relative_to(held.folder)): [len(data), xxh3_64_hexdigest(data)] for path, data in before.items()}
    assert manifest["files"] == sealed

    def edit(n):
        write(root, {"a.py": f"def fly_{n}(): pass\n"})
        assert ids(client.search("fly")) == [f"a.py::fly_{n}"]

    for n in range(4):
        edit(n)
    assert (
        Snapshot(held).chunk_text(0) == FILES["a.py"].encode()
    )  # A reader's generation is neither changed nor removed.
    del held
    edit(9)
    assert len(list(folder.glob("generations/*"))) == 2 and not list(folder.glob("drafts/*"))


def test_lancedb_holds_each_vector_of_the_base_once_also_after_a_merge(world, dense):
    root = world.repository(FILES | {"c.py": "def gone():\n    send(bill)\n"})
    client = world.client(root, **dense)
    client.call("manage_index", action="create")
    (root / "c.py").unlink()
    write(root, {"a.py": FILES["a.py"] + "".join(f"def f{n}(): dog\n" for n in range(1100))})
    assert client.call("manage_index", action="sync")["warnings"] == []

    generation = Generations(index_of(world, root)).current()
    (base,) = Snapshot(generation).segments
    assert not any(name.endswith("pending.bin") for name in generation.manifest.files)
    table = lancedb.connect(generation.folder / "segments" / base.info.id / "lance").open_table("vectors").to_arrow()
    stored = dict(zip(table["key"].to_pylist(), table["vector"].to_numpy(), strict=True))
    assert len(table) == len(stored) == 1102
    exact = np.array([stored[key] for key in base.vectors.keys.tolist()], np.float32)
    assert np.allclose(base.vectors.codes * base.vectors.scales[:, None], exact, atol=0.005)
    assert np.allclose(np.linalg.norm(exact, axis=1), 1, atol=0.01)


def test_damage_is_found_before_loading_and_the_index_is_rebuilt(own_world, dense):
    names = ["CURRENT", "manifest.json", "*.idx", "meta.json", "symbols.arrow", "text.bin", "codes.bin"]
    roots = {name: own_world.repository(FILES) for name in names}
    client = own_world.client(own_world.folder, **dense)
    for root in roots.values():
        client.once("manage_index", action="create", path=str(root), waitMs=0)
        client.search("fly", path=str(root))
    own_world.run("terminate")
    for name, root in roots.items():
        folder = index_of(own_world, root)
        flip(next((folder if name == "CURRENT" else Generations(folder).current().folder).rglob(name)))
    for root in roots.values():
        assert ids(client.search("buy a car", path=str(root))) == ["a.py::fly"]
        Generations(index_of(own_world, root)).current().verify()


def test_repair_and_reindex(world):
    root = world.repository(FILES)
    client = world.client(root)
    assert client.call("manage_index", action="create")["generation"] == 1
    assert client.call("manage_index", action="repair")["generation"] == 1
    flip(next(index_of(world, root).rglob("text.bin")))
    repaired = client.call("manage_index", action="repair")
    assert (repaired["generation"], codes(repaired)) == (2, ["INDEX_DAMAGED"])
    assert client.once("manage_index", action="reindex", waitMs=80_000)["generation"] == 3
    assert "purchase(automobile)" in client.search("automobile")["results"][0]["preview"]


def test_a_repeated_reindex_joins_the_one_that_it_started(own_world):
    client = own_world.client(own_world.repository(FILES))
    client.search("fly")
    (worker,) = own_world.processes("satori.indexing.worker")
    worker.suspend()
    assert client.once("manage_index", action="reindex", waitMs=0)["status"] == "not_ready"
    assert client.search("fly")["generation"] == 1
    worker.resume()
    until(lambda: client.search("fly")["generation"] == 2)
    assert client.call("manage_index", action="reindex")["generation"] == 2
    assert client.call("manage_index", action="reindex")["generation"] == 3


def test_damage_under_a_running_host_is_healed_by_the_next_edit(world):
    root = world.repository(FILES)
    client = world.client(root)
    client.search("fly")
    next(index_of(world, root).rglob("meta.json")).write_text("{")
    write(root, {"c.py": "def fly_too(): pass\n"})
    assert ids(client.search("fly")) == ["a.py::fly", "c.py::fly_too"]
    assert codes(client.call("manage_index", action="status")) == ["INDEX_DAMAGED"]


def test_merged_deltas_keep_only_the_vectors_in_use(world, dense):
    root = world.repository(FILES)
    client = world.client(root, **dense)
    for n in range(40):
        write(root, {"c.py": f"def version_{n}(): dog\n"})
        client.call("manage_index", action="sync")
    generation = Generations(index_of(world, root)).current()
    pending = sum(sealed.size for name, sealed in generation.manifest.files.items() if name.endswith("pending.bin"))
    assert pending <= len(generation.manifest.segments) * pending_record(DIMENSION).itemsize


@pytest.mark.parametrize("part", [".", "generations"])
def test_an_index_deleted_under_the_host_comes_back(world, part):
    root = world.repository(FILES)
    client = world.client(root)
    client.search("fly")
    shutil.rmtree(index_of(world, root) / part)
    write(root, {"c.py": "def fly_too(): pass\n"})
    assert ids(client.search("fly")) == ["a.py::fly", "c.py::fly_too"]


def test_a_newer_format_is_refused_untouched(world):
    root = world.repository(FILES)
    client = world.client(root)
    client.search("fly")
    folder = index_of(world, root)
    (folder / "CURRENT").write_text('{"format": 99, "something": "else"}')
    before = contents(folder)
    replies = [client.call("manage_index", action=action) for action in ("sync", "reindex", "repair", "status")]
    for reply in (client.search("fly"), *replies):
        assert reply["status"] == "failed" and "Upgrade Satori" in reply["message"]
    assert contents(folder) == before


def test_facts_of_an_older_extraction_are_rebuilt_with_their_vectors(world, dense):
    root = world.repository(FILES)
    client = world.client(root, **dense)
    client.call("manage_index", action="create")
    folder = index_of(world, root)
    path = Generations(folder).current().folder / "manifest.json"
    manifest = json.loads(path.read_text()) | {"extraction": 0}
    path.write_text(json.dumps(manifest))
    current = {"format": 1, "generation": manifest["generation"], "digest": xxh3_64_hexdigest(path.read_bytes())}
    (folder / "CURRENT").write_text(json.dumps(current))

    status = client.call("manage_index", action="sync")
    assert (status["warnings"], status["vectors"]["embedded"]) == ([], 2)
    assert Generations(folder).current().manifest.extraction > 0
    (pending,) = folder.glob(f"generations/{manifest['generation'] + 1}/segments/*/pending.bin")
    assert pending.stat().st_size == 0  # Nothing was embedded again.
