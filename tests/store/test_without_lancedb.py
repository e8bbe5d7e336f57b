"""LanceDB is not built for every system."""

import sys
from pathlib import Path

from harness import codes, ids

from satori.launcher.state import state_root
from satori.models.vector_config import Credentials, VectorConfig
from satori.store.vector_stores import outside


def test_an_index_has_its_vectors_and_no_table(start_host, repository, monkeypatch):
    monkeypatch.setitem(sys.modules, "lancedb", None)
    host = start_host()
    client = host.client(repository({"cart.py": "def total():\n    return 1\n"}))
    client.search("total")
    host.rest()
    reply = client.search("total")
    assert ids(reply) == ["cart.py::total"] and not codes(reply)
    assert list(Path(state_root()).rglob("codes.bin")) and not list(Path(state_root()).rglob("*.lance"))


def test_a_folder_for_its_tables_is_refused_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lancedb", None)
    problem = outside.check(VectorConfig("potion", address=str(tmp_path)), Credentials())
    assert problem == "LANCEDB_PATH is set, but LanceDB is not installed on this system. Unset it."
