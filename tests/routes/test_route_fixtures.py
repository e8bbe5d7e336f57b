"""Each folder fixtures/CASE is a repository, with its expected routes and their handlers beside it as CASE.routes.

UPDATE_ROUTES=1 rewrites the expected files; read the diff before committing it.
"""

import os
import shutil
from pathlib import Path

import pytest

CASES = sorted(path for path in Path(__file__).with_name("fixtures").iterdir() if path.is_dir())


def describe(client, file):
    for symbol in client.call("file_outline", file=file)["symbols"]:
        if symbol["kind"] != "route":
            continue
        route = symbol["symbolId"]
        edges = client.call("call_graph", symbol=route, direction="callees")["edges"]
        for edge in edges:
            callers = client.call("call_graph", symbol=edge["to"], direction="callers", limit=1000)["edges"]
            assert route in [caller["from"] for caller in callers], f"the callers of {edge['to']} lack {route}"
        targets = [edge["to"] if edge["kind"] == "route" else f"{edge['to']} ({edge['kind']})" for edge in edges]
        mark = " (not mounted)" if "no mount" in symbol["signature"] else ""
        yield f"{file}:{symbol['startLine']} {symbol['name']}{mark} -> {', '.join(targets) or 'nothing'}\n"


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_routes(case, host, tmp_path):
    root = shutil.copytree(case, tmp_path / case.name)
    files = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    found = "".join(line for file in files for line in describe(client, file))
    expected = case.with_name(f"{case.name}.routes")
    if os.environ.get("UPDATE_ROUTES"):
        expected.write_text(found)
    assert found == expected.read_text()
