"""Milvus as the store: on Milvus Lite, with a server's limits."""

import os
import random
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from harness import codes, contents_under, ids, until, write
from stored import EDIT, FILES, case, contents, flip, load, manifest_of, new_repository

from satori.index import orphans
from satori.index.progress import Progress
from satori.models.vector_config import Credentials
from satori.store.manifest import SegmentInfo
from satori.store.vector_stores import approximate, claims, outside
from satori.store.vector_stores.protocol import StoreFailed
from satori.store.vector_stores.records import read_record, record_name
from satori.store.vector_stores.registry import store_for
from satori.store.vectors import VectorWriter, quantize


@pytest.fixture
def root(tmp_path):
    return new_repository(tmp_path / "repo")


def create(host, root):
    reply = host.call(root, "manage_index", action="create", confirm=True)
    assert reply["status"] == "ok", reply
    return reply


def name_of(host, root):
    return record_name(manifest_of(host.folder(root)).segments[0])


def collection_of(host, root):
    return claims.collections()[name_of(host, root)]


def problem_in(reply):
    (message,) = (warning["message"] for warning in reply["warnings"] if warning["code"] == "STORE_UNAVAILABLE")
    return message


def credentials_of(host):
    return Credentials(milvus_token=host.env["MILVUS_TOKEN"])


@contextmanager
def down(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def test_the_strict_layer_refuses_what_a_server_would(milvus):
    rows = [{"row": 1, "vector": [1.0, 0.0]}]
    with milvus.connect() as client:
        client.create_collection("c", 2, primary_field_name="row")
        client.insert("c", rows)
        client.insert("c", rows)
        counts = [client.query("c", "", ["count(*)"], consistency_level=it)[0] for it in ("Strong", "Bounded")]
        assert [each["count(*)"] for each in counts] == [2, 0]
        attempts = {
            "invalid collection name": lambda: client.create_collection("x-y", 2),
            "invalid dimension": lambda: client.create_collection("wide", 32_769),
            "beyond the result window": lambda: client.query("c", "row > 0", limit=1000, offset=25),
            "duplicate primary keys in one batch": lambda: client.upsert("c", rows * 2),
            "the request is too large": lambda: client.query("c", "row > 0" + " " * (64 << 20)),
            "exceeded the limit number of collections": lambda: [
                client.create_collection(f"c{n}", 2) for n in range(5)
            ],
            "collection not loaded": lambda: (client.release_collection("c"), client.search("c", [[1.0, 0.0]])),
        }
        for reason, attempt in attempts.items():
            with pytest.raises(Exception, match=reason):
                attempt()
    assert milvus.refused == list(attempts)
    milvus.refused.clear()


def test_nothing_is_sent_before_consent_and_then_only_vectors(milvus, milvus_host, root):
    host = milvus_host
    assert host.manage(root, "create")["status"] == "denied"
    assert ids(host.search(root, "feed")) == ["b.py::walk"] and milvus.requests == []
    write(root, {".gitignore": "d.py\n"})
    chunks = create(host, root)["chunks"]
    assert sum(request.num_rows for method, request in milvus.requests if method == "Upsert") == chunks
    sent = b"".join(request.SerializeToString() for _, request in milvus.requests)
    assert not any(word.encode() in sent for word in (*FILES, "automobile", "Ledger", root.parent.name))


def test_edits_go_on_while_it_is_down_and_it_catches_up(milvus, milvus_host, root):
    host = milvus_host
    with down(milvus):
        assert f"{milvus.address} does not answer. Start it" in problem_in(create(host, root))
        assert ids(host.search(write(root, EDIT), "dog")) == ["b.py::stroll"]
        assert problem_in(host.manage(root, "status")) and claims.claimed() == {}
    assert host.manage(root, "sync")["warnings"] == [] and milvus.tables() == [name := name_of(host, root)]
    with down(milvus):
        assert "does not answer" in problem_in(host.manage(root, "clear"))
        (left,) = outside.drop_all(host.env)
        assert milvus.names()[0] in left and "does not answer" in left
    host.stop()
    assert milvus.tables() == [name]
    (later := orphans.Orphans()).learn(host.vector_config, credentials_of(host))
    later.tick()
    until(lambda: not later.busy)
    assert milvus.tables() == [] and claims.claimed() == {}


def test_the_token_is_asked_for_and_never_shown(milvus, milvus_host, host_with, root, caplog):
    import grpc

    token, vector_config = milvus_host.env["MILVUS_TOKEN"], milvus_host.vector_config
    assert "wants a token" in outside.check(vector_config, Credentials())
    assert outside.check(vector_config, credentials_of(milvus_host)) == ""
    host = host_with(**milvus_host.env | {"MILVUS_TOKEN": "keeper:guess"})
    assert "refused the token. Set MILVUS_TOKEN" in (said := problem_in(create(host, root))) and "guess" not in said
    host.env["MILVUS_TOKEN"] = token

    def echo(method, context):
        if method == "CreateCollection":
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"too many collections for {token}\x1b[2J")

    milvus.after = echo
    assert "too many collections for ***\\u001b" in problem_in(host.manage(root, "sync"))
    milvus.after = lambda *_: None
    assert host.manage(root, "sync")["warnings"] == []
    stored = contents_under(os.environ["SATORI_HOME"]).values()
    assert not any(b"s3cret" in data for data in (*stored, caplog.text.encode()))
    # A token that is set for another server is not offered to this one.
    assert "wants a token" in outside.drop_all(host.env | {"MILVUS_ADDRESS": str(root / "other.db")})[0]
    assert outside.drop_all(host.env) == milvus.tables() == []


@pytest.mark.parametrize("loss", ["missing", "short"])
def test_repair_writes_a_lost_table_again(milvus, milvus_host, root, redone, loss):
    create(host := milvus_host, root)
    with milvus.connect() as client:
        old = name_of(host, root)
        collection = collection_of(host, root)
        client.drop_collection(collection) if loss == "missing" else client.delete(collection, ids=[f"{old}_1"])
    redone.clear()
    (warning,) = host.manage(root, "repair")["warnings"]
    assert warning["code"] == "INDEX_DAMAGED" and old in warning["message"] and redone.embedded == []
    assert host.manage(root, "repair")["warnings"] == [] and name_of(host, root) in set(milvus.tables()) - {old}


@pytest.mark.parametrize("altered", [False, True])
def test_lost_codes_wait_for_the_server_and_are_proven(milvus, milvus_host, root, redone, altered):
    create(host := milvus_host, root)
    host.stop()
    before = contents(load(folder := host.folder(root)))
    flip(next(folder.glob("segments/*/codes.bin")))
    redone.clear()
    if altered:
        with milvus.connect() as client:
            row = {"id": f"{name_of(host, root)}_0", "owner": name_of(host, root), "row": 0, "key": 0, "scale": 1.0}
            client.upsert(collection_of(host, root), [row | {"vector": [1.0] * 32}])
    else:
        with down(milvus):
            assert "does not answer" in problem_in(host.manage(root, "sync"))
            assert ids(host.search(root, "feed")) == ["b.py::walk"]
        host.stop()
    assert "STORE_UNAVAILABLE" not in codes(host.manage(root, "sync"))
    assert contents(load(folder)) == before and bool(redone.embedded) == altered


def test_a_write_that_is_killed_at_any_request_leaves_a_whole_index(milvus, milvus_host, milvus_children, root):
    host = milvus_host
    for step in ("CreateCollection", "Upsert", "CreateIndex", "Query"):
        with case(step):
            milvus.after = lambda method, _, step=step: method == step and os.kill(milvus_children[-1].pid, 9)
            assert "ended or stalled" in problem_in(create(host, root))
            assert load(host.folder(root)).segments[0].vectors and name_of(host, root) == ""
    milvus.after = lambda *_: None
    assert host.manage(root, "sync")["warnings"] == [] and len(milvus.tables()) == 4 and len(claims.claimed()) == 5
    assert host.manage(root.parent, "clear")["warnings"] == []
    assert milvus.tables() == list(claims.claimed()) == [name_of(host, root)]


@pytest.mark.parametrize(("rows", "dimension"), [(1100, 1), (2, 32_768), (1, 32_769)])
def test_any_shape_comes_back_the_same_though_a_reply_is_lost(milvus, milvus_host, tmp_path, rows, dimension):
    import grpc

    writer, upserts = VectorWriter(tmp_path), count()
    writer.append(
        np.arange(rows) - 2**62, *quantize(np.random.default_rng(0).normal(size=(rows, dimension)).astype("f"))
    )
    writer.finish()
    store, credentials = store_for(milvus_host.vector_config), credentials_of(milvus_host)
    progress = Progress(threading.Event())
    writing = (tmp_path, SegmentInfo("base", "m", dimension), False, credentials, progress)
    if dimension > 32_768:
        with pytest.raises(StoreFailed, match="at most 32,768 dimensions"):
            store.write(*writing)
        return
    milvus.after = lambda it, context: (
        it == "Upsert" and not next(upserts) and context.abort(grpc.StatusCode.ABORTED, "")
    )
    store.write(*writing)
    assert sum(it.num_rows for method, it in milvus.requests if method == "Upsert") > read_record(tmp_path).rows == rows
    written = (tmp_path / "codes.bin").read_bytes()
    (tmp_path / "codes.bin").unlink()
    store.restore(tmp_path, dimension, credentials, progress.advance)
    assert (tmp_path / "codes.bin").read_bytes() == written


@pytest.mark.parametrize("dimension", [1, 256, 4096, 32_768])
def test_no_batch_of_a_large_base_passes_a_servers_limits(dimension):
    """Sending that much to Milvus Lite would take minutes."""
    from strict_milvus import REQUEST_BYTES, WINDOW

    from satori.store.vector_stores.milvus.client import _batches

    sizes = [end - first for first, end in _batches(SimpleNamespace(rows=100_001, dimension=dimension))]
    assert sum(sizes) == 100_001 and max(sizes) <= min(WINDOW, REQUEST_BYTES // (4 * dimension + 64))


def test_a_large_base_is_searched_there_and_scanned_when_it_fails(milvus, milvus_host, root, monkeypatch):
    monkeypatch.setattr(approximate, "MIN_ROWS", 300)
    monkeypatch.setattr(approximate, "_PROPOSED_ROWS", 2000)  # More than a server gives at once.
    monkeypatch.setattr(approximate, "_RETRY_SECONDS", 0)
    chance, words = random.Random(0), ["car", "buy", "send", "bill"]
    write(root, {"many.py": "".join(f"def f{n}(): {' + '.join(chance.choices(words, k=9))}\n" for n in range(600))})
    create(host := milvus_host, root)

    def method():
        reply = host.call(root, "search_codebase", query="dog", debug=True)
        assert ids(reply) == ["b.py::walk"]
        return reply["debug"]["dense"]

    assert method() == "exact"
    until(lambda: method() == "approximate")
    with down(milvus):
        assert method() == "exact" and milvus.address in problem_in(host.manage(root, "status"))
    until(lambda: method() == "approximate")
    assert host.manage(root, "status")["warnings"] == []
    with milvus.connect() as client:
        old = name_of(host, root)
        client.drop_collection(collection_of(host, root))
    until(lambda: host.tick() or (method() == "approximate" and name_of(host, root) != old))


def test_a_db_address_is_opened_by_one_process_at_a_time(milvus_children, host_with, root, tmp_path):
    from milvus_lite.db import MilvusLite

    host = host_with(SATORI_VECTOR_STORE_PROVIDER="milvus", MILVUS_ADDRESS=(path := str(tmp_path / "new" / "x.db")))
    assert outside.check(host.vector_config, Credentials()) == "" and not (tmp_path / "new").exists()
    assert create(host, root)["warnings"] == host.manage(root, "repair")["warnings"] == []
    with MilvusLite(path) as other:
        assert other.list_collections() == [collection_of(host, root)]
        assert "only one process" in problem_in(host.manage(root, "clear"))
    assert outside.drop_all({}) == []
    with MilvusLite(path) as other:
        assert other.list_collections() == []


def test_without_pymilvus_the_remedy_is_named_and_search_works(milvus, host_with, root, tmp_path, monkeypatch):
    write(tmp_path / "site", {"sitecustomize.py": "import sys\nsys.modules['pymilvus'] = None\n"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    host = host_with(SATORI_VECTOR_STORE_PROVIDER="milvus", MILVUS_ADDRESS=milvus.address)
    assert "satori-codemap[milvus]" in problem_in(create(host, root))
    assert ids(host.search(root, "dog")) == ["b.py::walk"]


def test_the_host_loads_neither_pymilvus_nor_its_pandas(own_world, dense):
    root = own_world.repository(FILES)
    client = own_world.client(root, **dense)
    assert client.call("manage_index", action="create")["warnings"] == []
    write(root, EDIT)
    assert ids(client.search("dog")) == ["b.py::stroll"]
    (host,) = own_world.processes("satori.host")
    folders = {part for mapped in host.memory_maps() for part in Path(mapped.path).parts}
    assert "numpy" in folders and not folders & {"pandas", "grpc", "lancedb"}
