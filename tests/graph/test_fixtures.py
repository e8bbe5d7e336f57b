"""Each folder fixtures/LANGUAGE/CASE is a repository, with its expected graph beside it as CASE.edges.

UPDATE_EDGES=1 rewrites the expected files; read the diff before committing it.
"""

import os
import shutil
from pathlib import Path

import pytest
from edges import whole_graph

from satori.languages import folders, load_language

CASES = sorted(path for path in Path(__file__).with_name("fixtures").glob("*/*") if path.is_dir())


def describe(client, files, graph):
    for relation, edges in graph.items():
        yield from [f"# {relation}", *edges] if edges else []
    yield "# exports"
    for file in files:
        reply = client.call("call_graph", symbol=file, relation="imports", direction="callees")
        own = [(e["name"], e["symbolId"].removeprefix(f"{file}::")) for e in reply.get("exports", ())]
        if own:
            yield f"{file}: {', '.join(name if name == meant else f'{name} = {meant}' for name, meant in own)}"


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_edges(case, host, tmp_path):
    root = shutil.copytree(case, tmp_path / case.name)
    files = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    outward, inward = (whole_graph(client, files, direction) for direction in ("callees", "callers"))
    found, expected = "\n".join(describe(client, files, outward)) + "\n", case.with_name(f"{case.name}.edges")
    if os.environ.get("UPDATE_EDGES"):
        expected.write_text(found)
    assert found == expected.read_text()
    for relation, edges in outward.items():
        assert [edge for edge in edges if edge not in inward[relation]] == [], "callers lack what callees have"
    # Callers have more: those of a constructor, a prototype or an alias, for which another target stands among callees.
    places = {edge.partition(" -> ")[0] for edge in outward["calls"]}
    assert [edge for edge in inward["calls"] if edge.partition(" -> ")[0] not in places] == []


def test_every_language_with_references_has_a_case():
    suffixes = {path.suffix for case in CASES for path in case.rglob("*")}
    named = {case.parent.name for case in CASES} | {suffix[1:] for suffix in suffixes}
    assert {name for name in folders() if load_language(name).has_references} <= named | (
        {"typescript"} if ".ts" in suffixes else set()
    )
