"""Milvus as a hosted service: its token on the network, its few collections, and its short results."""

import json
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import commit_all, git, write
from proxies import ELSEWHERE, Proxy, self_signed, serving
from stored import EDIT, new_repository

from satori.core import child as core_child
from satori.index.progress import Progress
from satori.models.vector_config import Credentials, VectorConfig
from satori.store.manifest import SegmentInfo
from satori.store.vector_stores import claims, outside
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.milvus import store as milvus_store
from satori.store.vector_stores.protocol import Near, StoreFailed
from satori.store.vector_stores.records import digest_of_codes, read_record
from satori.store.vector_stores.registry import store_at, store_for
from satori.store.vectors import Vectors, VectorWriter, quantize


def create(host, root):
    return host.call(root, "manage_index", action="create", confirm=True)


def credentials_of(host):
    return Credentials(milvus_token=host.env["MILVUS_TOKEN"])


def codes_in(folder, rows, dimension=8):
    folder.mkdir(parents=True)
    vectors = np.random.default_rng(rows).normal(size=(rows, dimension)).astype("f")
    writer = VectorWriter(folder)
    writer.append(np.arange(rows), *quantize(vectors))
    writer.finish()
    stored = Vectors(folder, dimension)
    return stored.codes * stored.scales[:, None]


def store(host, folder, rows, dimension=8):
    vectors = codes_in(folder, rows, dimension)
    info, progress = SegmentInfo("base", "m", dimension), Progress(threading.Event())
    store_for(host.vector_config).write(folder, info, False, credentials_of(host), progress)
    return vectors


def nearest(host, folder, query, count):
    record = read_record(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(milvus_store, "SEARCH_SECONDS", 60)
        child = store_at(record.place).start_searcher(folder, record.rows, record.dimension, credentials_of(host))
    with child:
        child.receive().raise_for_problem()
        return set(np.frombuffer(child.ask(Near(query.tobytes(), count)).rows, np.int64))


def test_a_token_is_never_sent_beyond_loopback_without_tls(milvus, milvus_host, milvus_children, host_with, tmp_path):
    address, credentials = milvus.address.replace("127.0.0.1", ELSEWHERE), credentials_of(milvus_host)
    host = host_with(**milvus_host.env | {"MILVUS_ADDRESS": address.removeprefix("http://")})
    name = claims.claim(place := StoreAddress("milvus", address), tmp_path)
    with pytest.raises(StoreFailed) as dropping:
        store_at(place).drop([name], credentials)
    session = json.dumps(create(host, new_repository(tmp_path / "repo")))
    for said in (
        session,
        outside.check(host.vector_config, credentials),
        str(dropping.value),
        *outside.drop_all(host.env),
    ):
        assert "in the clear" in said and "https://" in said and "s3cret" not in said
    assert milvus_children == milvus.requests == [] and list(claims.claimed()) == [name]
    assert "wants a token" in outside.check(host.vector_config, Credentials())  # With none, there is nothing to refuse.


@pytest.mark.parametrize(
    "command", [["doctor"], ["install", "--vector-store", "milvus", "--client", "codex", "--dry-run"]]
)
def test_commands_refuse_it_too(milvus, own_world, command):
    env = {"SATORI_VECTOR_STORE_PROVIDER": "milvus", "SATORI_EMBEDDING_PROVIDER": "potion", "MILVUS_TOKEN": "s3cret"}
    done = own_world.run(*command, **env, MILVUS_ADDRESS=milvus.address.replace("127.0.0.1", ELSEWHERE))
    assert done.returncode == 1 and "in the clear" in " ".join((done.stdout + done.stderr).split())
    assert milvus.requests == []


def test_a_token_for_this_machine_never_goes_through_a_proxy(milvus, milvus_host):
    with serving(Proxy("http", milvus.port)) as proxy:
        network = tuple((name, f"http://{proxy.address}") for name in ("grpc_proxy", "http_proxy", "https_proxy"))
        assert (
            outside.check(
                milvus_host.vector_config, Credentials(milvus_token=milvus_host.env["MILVUS_TOKEN"], network=network)
            )
            == ""
        )
    assert proxy.connections == 0


def test_with_tls_the_token_is_sent_and_a_bad_certificate_or_proxy_is_named(milvus, milvus_host, tmp_path):
    _, certificate = self_signed(tmp_path)

    def check(port, **network):
        credentials = Credentials(milvus_token=milvus_host.env["MILVUS_TOKEN"], network=tuple(network.items()))
        return outside.check(VectorConfig("potion", store="milvus", address=f"https://{ELSEWHERE}:{port}"), credentials)

    with milvus.with_tls(tmp_path) as port, serving(Proxy("http", port)) as proxy:
        assert "is not trusted" in check(port) and milvus.requests == []
        trusting = {"SSL_CERT_FILE": certificate, "HTTPS_PROXY": f"http://{proxy.address}"}
        assert check(port, **trusting) == "" and proxy.connections
        proxy.refusal = 407
        assert "proxy in https_proxy refuses" in check(port, **trusting)
    assert "does not speak TLS" in check(milvus.port)


def test_repositories_worktrees_and_rebuilds_share_one_collection(milvus, milvus_host, tmp_path):
    host, roots = milvus_host, [new_repository(tmp_path / f"repo{n}") for n in range(6)]
    commit_all(roots[0])
    git(roots[0], "worktree", "add", "-q", tmp_path / "branch")
    for root in (*roots, tmp_path / "branch"):
        assert create(host, root)["warnings"] == []
    assert host.manage(write(tmp_path / "branch", EDIT), "reindex")["warnings"] == []
    assert len(milvus.names()) == 1 and len(milvus.tables()) == 7
    for root in roots:
        assert host.manage(root, "clear")["warnings"] == []
    assert len(milvus.tables()) == 1 and host.manage(tmp_path / "branch", "repair")["warnings"] == []
    assert host.manage(tmp_path / "branch", "clear")["warnings"] == milvus.names() == []


def test_first_writes_at_once_make_one_collection(milvus, milvus_host, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: store(milvus_host, tmp_path / str(n), 5 + n), range(3)))
    assert len(milvus.names()) == 1 and len(milvus.tables()) == 3


def test_a_full_cluster_is_named_and_used_once_it_has_room(milvus, milvus_host, tmp_path):
    with milvus.connect() as client:
        for n in range(5):
            client.create_collection(f"theirs{n}", 2)
        (warning,) = create(milvus_host, root := new_repository(tmp_path / "repo"))["warnings"]
        assert "no room for another collection" in warning["message"] and "Drop one" in warning["message"]
        milvus.refused.clear()
        client.drop_collection("theirs0")
    assert milvus_host.manage(root, "sync")["warnings"] == []


def test_a_collection_that_cannot_be_dropped_does_not_keep_the_others(milvus, milvus_host, tmp_path):
    for dimension in (2, 3):
        store(milvus_host, tmp_path / str(dimension), 1, dimension)
    with milvus.connect() as client:
        client.create_alias(aliased := milvus.names()[0], "mine")
        (left,) = outside.drop_all(milvus_host.env)
        assert aliased in left and "has an alias" in left and milvus.names() == [aliased] and milvus.refused.pop()
        client.drop_alias("mine")
    assert outside.drop_all(milvus_host.env) == milvus.names() == []


def test_a_search_for_more_than_a_page_loses_nothing_and_keeps_to_its_table(milvus, milvus_host, tmp_path):
    store(milvus_host, tmp_path / "other", 300)
    vectors = store(milvus_host, tmp_path / "own", 2500)
    best_first = np.argsort(-(vectors @ vectors[0]))
    assert nearest(milvus_host, tmp_path / "own", vectors[0], 2100) == set(best_first[:2100])
    assert nearest(milvus_host, tmp_path / "own", vectors[0], 20_000) == set()  # So the host scans.


def store_at_format_1(milvus, folder):
    """Makes what format 1 had: a collection for the one base, its record, and its claim."""
    from pymilvus import DataType

    vectors, name = codes_in(folder, 20), claims.prefix() + os.urandom(8).hex()
    scales = Vectors(folder, 8).scales.tolist()
    with milvus.connect() as client:
        schema = client.create_schema(auto_id=False).add_field("row", DataType.INT64, is_primary=True)
        schema.add_field("key", DataType.INT64).add_field("scale", DataType.FLOAT)
        client.create_collection(name, schema=schema.add_field("vector", DataType.FLOAT_VECTOR, dim=8))
        client.upsert(
            name, [{"row": n, "key": n, "scale": scales[n], "vector": vectors[n].tolist()} for n in range(20)]
        )
        index = client.prepare_index_params()
        index.add_index("vector", index_type="AUTOINDEX", metric_type="IP")
        client.create_index(name, index)
    claim = {"format": 1, "place": {"store": "milvus", "address": milvus.address}}
    record = claim | {"name": name, "rows": 20, "model": "m", "dimension": 8, "digest": digest_of_codes(folder)}
    write(folder, {f"outside/{name}": json.dumps(record | {"files": {}})})
    write(Path(os.environ["SATORI_HOME"]), {f"claims/{name}": json.dumps(claim)})
    return vectors


def test_a_collection_of_format_1_is_read_and_dropped_when_nothing_needs_it(milvus, milvus_host, tmp_path):
    folder, place = Path(os.environ["SATORI_HOME"], "repos/index/segments/base"), StoreAddress("milvus", milvus.address)
    vectors, credentials = store_at_format_1(milvus, folder), credentials_of(milvus_host)
    assert nearest(milvus_host, folder, vectors[0], 5) == set(np.argsort(-(vectors @ vectors[0]))[:5])
    written = (folder / "codes.bin").read_bytes()
    (folder / "codes.bin").unlink()
    store_at(place).restore(folder, 8, credentials, lambda _: None)
    assert (folder / "codes.bin").read_bytes() == written and claims.orphans(place) == []

    store(milvus_host, later := folder.with_name("later"), 3)
    shutil.rmtree(folder)
    store_at(place).drop(claims.orphans(place), credentials)
    assert milvus.names() == [read_record(later).collection] and list(claims.claimed()) == [read_record(later).name]


def test_an_interpreter_that_lacks_the_child_gives_way_to_this_one(milvus, milvus_host, monkeypatch):
    spawn, tried = core_child._spawn, []

    def lacking(command, *rest):
        tried.append(command[0])
        return spawn([sys.executable, "-m", "satori.no_such_child"] if command[0] == "older" else command, *rest)

    monkeypatch.setattr(core_child, "_spawn", lacking)
    assert outside.check(milvus_host.vector_config, credentials_of(milvus_host), "older") == ""
    assert tried == ["older", sys.executable] and milvus.requests
