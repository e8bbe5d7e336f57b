from types import SimpleNamespace

import pytest
from forks import ForkServer
from stored import Host, make_sample

from satori.indexing import compactors
from satori.indexing.workers import Workers
from satori.models.static import Embedder


@pytest.fixture(scope="session")
def fork_server():
    server = ForkServer()
    yield server
    server.close()


@pytest.fixture
def host(dense, fork_server, workers, monkeypatch):
    monkeypatch.setattr(compactors, "_start", fork_server.start_compactor)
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
