"""A session that asks for LateOn where its libraries are not installed."""

import sys

from harness import codes, ids


def test_the_reply_is_complete_and_names_the_remedy(host, repository, lateon_folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    root = repository({"a.py": "def park_car():\n    pass\n", "b.py": "def wash_car():\n    pass\n"})
    client = host.client(root, SATORI_RERANKER_PROVIDER="lateon", SATORI_LATEON_MODEL_PATH=str(lateon_folder))
    reply = client.search("where is a car handled")
    assert sorted(ids(reply)) == ["a.py::park_car", "b.py::wash_car"] and "RERANKER_FAILED" in codes(reply)
    assert "lacks the extra `reranker`. `satori install --reranker` adds it" in str(reply["warnings"])
