"""A repository has the same edges whatever it is joined with, and wherever it lies."""

import shutil
from pathlib import Path

import pytest

from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.losses import Cause
from satori.graph.relations import RELATIONS
from satori.languages import load_language
from satori.store.joined import JoinedSnapshot, Mount

TESTS = Path(__file__).parent.parent
CASES = sorted(path for path in (*TESTS.glob("graph/fixtures/*/*"), *TESTS.glob("routes/fixtures/*")) if path.is_dir())
# Each of these names means something to some language's layout.
ODD_PLACE = "lib/app/helpers/models/include/win32/js/Sources/src/test/tests/examples/mocks/testdata/"


def edges_of(snapshot, name, top, paths):
    """Return the edges out of each file and symbol of a repository, and those into each file."""
    graph = Graph(snapshot, name, load_language)
    found = set()
    for source in (graph.files.at(top + path) for path in paths):
        if source and source.spec.has_references:
            vertices = [Vertex(source), *(Vertex(source, symbol) for symbol in range(source.symbol_count))]
            edges = [edge for inward, _ in RELATIONS.values() for edge in inward(graph, vertices[0])]
            edges += [edge for vertex in vertices for edge in RELATIONS["calls"][1](graph, vertex)]
            edges += [edge for _, outward in RELATIONS.values() for edge in outward(graph, vertices[0])]
            # An HTTP call needs no link, so it may well go to the copy's route.
            for edge in (each for each in edges if each.kind != "request"):
                tail, head = (str(end.id).removeprefix(top) for end in (edge.tail, edge.head))
                found.add((tail, edge.at, head, edge.kind, edge.confidence.name))
    # A broken build file of the copy is named too, since it may hide a link.
    own = (loss for loss in graph.losses.found if loss.path.startswith(top))
    return found, {loss._replace(path=loss.path.removeprefix(top)) for loss in own}


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_copy_beside_it_changes_nothing(case, host, tmp_path):
    root = shutil.copytree(case, tmp_path / case.name)
    paths = [str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()]
    client = host.client(root, SATORI_EMBEDDING_PROVIDER="none")
    assert client.call("manage_index", action="create")["status"] == "ok"
    snapshot = client.repository._writer.snapshot
    top = f"{ODD_PLACE}{case.name}/"
    joined = JoinedSnapshot([Mount(f"{case.name}/", snapshot), Mount(top, snapshot)])
    edges, losses = edges_of(snapshot, case.name, "", paths)
    assert edges and not any(loss.cause is Cause.RESOLVER_FAILED for loss in losses)
    joined_edges, joined_losses = edges_of(joined, case.name, top, paths)
    assert joined_edges == edges
    assert joined_losses == losses
