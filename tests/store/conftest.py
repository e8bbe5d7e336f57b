from types import SimpleNamespace

import pytest
from forks import ForkServer
from stored import Host, make_sample

from satori.core import child
from satori.index.workers import Workers
from satori.models.static import Embedder


@pytest.fixture(scope="session")
def fork_server():
    server = ForkServer()
    yield server
    server.close()


@pytest.fixture
def host(dense, fork_server, workers, monkeypatch):
    monkeypatch.setattr(child, "_spawn", fork_server.spawning(child._spawn))
    host = Host(dense, workers)
    yield host
    host.stop()


@pytest.fixture
def sample(host, tmp_path):
    return make_sample(host, tmp_path / "sample")


@pytest.fixture
def redone(monkeypatch):
    """The paths that `host` parses and the texts that it embeds. Clear them before the part that counts."""
    done = SimpleNamespace(parsed=[], embedded=[])
    done.clear = lambda: (done.parsed.clear(), done.embedded.clear())
    extract, embed = Workers.extract, Embedder.embed

    def counted_extract(self, root, files, *rest):
        done.parsed += [file.path for file in files]
        return extract(self, root, files, *rest)

    def counted_embed(self, texts):
        done.embedded += [text for text in texts if "\n" in text]  # A query has no heading.
        return embed(self, texts)

    monkeypatch.setattr(Workers, "extract", counted_extract)
    monkeypatch.setattr(Embedder, "embed", counted_embed)
    return done


@pytest.fixture(scope="session")
def _milvus(tmp_path_factory):
    from strict_milvus import StrictMilvus  # It takes seconds, which only these tests should pay.

    server = StrictMilvus(tmp_path_factory.mktemp("milvus"))
    yield server
    server.close()


@pytest.fixture
def milvus(_milvus):
    """An empty server, which must not have had to refuse anything by the end."""
    _milvus.reset()
    yield _milvus
    assert _milvus.refused == []


@pytest.fixture
def milvus_children(fork_server, monkeypatch):
    """Those that this process has started."""
    from milvus_forks import MAINS

    monkeypatch.setattr(child, "_spawn", fork_server.spawning(child._spawn, MAINS, started := []))
    return started


@pytest.fixture
def host_with(host, dense, workers):
    """Makes hosts with more variables."""
    hosts = []

    def make(**variables):
        hosts.append(Host(dense | variables, workers))
        return hosts[-1]

    yield make
    for each in hosts:
        each.stop()


@pytest.fixture
def milvus_host(milvus, milvus_children, host_with):
    from strict_milvus import TOKEN

    return host_with(SATORI_VECTOR_STORE_PROVIDER="milvus", MILVUS_ADDRESS=milvus.address, MILVUS_TOKEN=TOKEN)
