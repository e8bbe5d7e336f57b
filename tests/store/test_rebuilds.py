"""Rebuilding on request, and the loss of a host or of one of its children on the way."""

from harness import NO_MODEL, codes, ids, until, write
from stored import FILES, QUERIES, contents, fresh_contents, index_of, leftovers, load, manifest_of

from satori.core import child

MANY = {f"m{n}.py": f"def member_{n}(): pass\n" for n in range(20)}


def hold_the_worker(world):
    (worker,) = world.processes("satori.index.worker")
    worker.suspend()
    return worker


def test_a_repeated_reindex_joins_the_one_that_it_started(own_world):
    client = own_world.client(own_world.repository(FILES), **NO_MODEL)  # So that a build is one generation.
    client.search("fly")
    worker = hold_the_worker(own_world)
    assert client.once("manage_index", action="reindex", waitMs=0)["status"] == "not_ready"
    assert client.search("fly")["generation"] == 1
    worker.resume()
    until(lambda: client.search("fly")["generation"] == 2)
    assert client.call("manage_index", action="reindex")["generation"] == 2
    assert client.call("manage_index", action="reindex")["generation"] == 3


def test_after_a_rebuild_is_killed_halfway_the_old_generation_answers(own_world):
    root = own_world.repository(FILES)
    client = own_world.client(root, **NO_MODEL)
    client.call("manage_index", action="create")
    folder, worker = index_of(own_world.state, root), hold_the_worker(own_world)
    assert client.once("manage_index", action="reindex", waitMs=0)["status"] == "not_ready"
    until(lambda: len(list(folder.glob("segments/*/text.bin"))) == 2)
    assert "BUILD_INTERRUPTED" not in codes(client.once("manage_index", action="status"))
    for process in (*own_world.processes("satori.host"), worker):
        process.kill()

    reply = client.search("fly")
    assert (ids(reply), reply["generation"], codes(reply)) == (["a.py::fly"], 1, [])
    status = client.call("manage_index", action="status")
    assert (status["state"], codes(status)) == ("ready", ["BUILD_INTERRUPTED"])
    until(lambda: leftovers(folder) == ["BUILDING"])
    assert client.call("manage_index", action="reindex")["generation"] == 2
    assert codes(client.call("manage_index", action="status")) == leftovers(folder) == []


def test_a_parse_worker_killed_during_a_build_costs_nothing(own_world):
    root = own_world.repository(FILES | MANY)
    client = own_world.client(root)
    client.call("manage_index", action="create")
    folder, worker = index_of(own_world.state, root), hold_the_worker(own_world)
    before = contents(load(folder))
    assert client.once("manage_index", action="reindex", waitMs=0)["status"] == "not_ready"
    until(lambda: client.once("manage_index", action="status")["progress"]["operation"] == "indexing")
    worker.kill()
    status = client.call("manage_index", action="sync")
    # Each build is two generations: the base, and the base with its table.
    assert (status["generation"], status["warnings"]) == (4, []) and contents(load(folder)) == before


def test_a_killed_compactor_is_reported_and_its_job_is_done_again(host, sample, monkeypatch):
    spawn = child._spawn

    def doomed(command, *rest):
        process = spawn(command, *rest)
        if "satori.index.compactor" in command:
            process.kill()
        return process

    folder = host.folder(sample)
    write(sample, {"many.py": "".join(f"def f{n}(): pass\n" for n in range(1100))})
    fresh = fresh_contents(host, sample)
    with monkeypatch.context() as patch:
        patch.setattr(child, "_spawn", doomed)
        (warning,) = host.manage(sample, "sync")["warnings"]
        assert warning["code"] == "UPKEEP_FAILED" and "status -9" in warning["message"]
        assert host.answers(sample) == QUERIES and contents(load(folder)) == fresh and leftovers(folder) == []
    assert host.manage(sample, "sync")["warnings"] == []
    assert len(manifest_of(folder).segments) == 1 and contents(load(folder)) == fresh
