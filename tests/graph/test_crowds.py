"""A name with too many uses to resolve at once is resolved a page at a time."""

import pytest
from harness import codes, write

from satori.api import graph as graph_api
from satori.graph import crowds
from satori.graph import graph as graphs
from satori.graph.references.occurrences import OccurrenceReader

FREE = "core/memory.py::free"
USER = "from core.memory import free\n\ndef one():\n    free()\n\ndef two(unknown):\n    free()\n    unknown.free()\n"
FILES = {
    "core/memory.py": "def free(): pass\n\ndef unused(): pass\n\ndef reset():\n    free()\n",
    "core/pool.py": USER,
    **{f"apps/app{n}.py": USER for n in range(6)},
    "apps/aliased.py": "from core.memory import free as drop\n\ndef run():\n    drop()\n",
    "apps/commented.py": f"# It will free all.\n{USER}",
    "apps/local.py": "def run():\n    from core.memory import free as drop\n    drop()\n",
    "apps/main.py": "from apps.app0 import one\nfrom core.pool import two\n\ndef main():\n    one()\n    two(0)\n",
    "apps/namesake.py": "def free(): pass\ndef unused(): pass\nfree()\nunused()\n",
    "apps/other.js": "function run() { free() }\n",
    "api/test_memory.py": USER,
}


@pytest.fixture
def root(repository):
    return repository(FILES)


@pytest.fixture
def client(host, root):
    return host.client(root)


@pytest.fixture
def make_crowded(monkeypatch, root):
    def make_crowded():
        monkeypatch.setattr(crowds, "MAX_WHOLE_FILES", 0)
        write(root, {"notes.txt": "A new snapshot has resolved nothing.\n"})

    return make_crowded


@pytest.fixture
def resolved(monkeypatch):
    """Give the paths of the files in which a reference has been resolved, or an occurrence read."""
    paths, resolve, read = set(), graphs.Graph.resolve, OccurrenceReader.read
    monkeypatch.setattr(OccurrenceReader, "read", lambda self, file, *of: paths.add(file.path) or read(self, file, *of))
    monkeypatch.setattr(graphs.Graph, "resolve", lambda self, site: paths.add(site.source.path) or resolve(self, site))
    return paths


def pages(client, tool, **arguments):
    """Yield a reply, and those of the calls for further pages that it leads to."""
    while True:
        yield (reply := client.call(tool, **arguments))
        arguments = (reply.get("recommendedNextAction") or {}).get("args", {})
        if "offset" not in arguments:
            return


def places(edges):
    return [(edge["file"], edge["line"], edge["from"], edge["to"], edge["confidence"], edge["depth"]) for edge in edges]


def test_a_first_page_resolves_only_the_nearest_files_and_says_so(client, make_crowded, resolved):
    make_crowded()
    arguments = {"symbol": FREE, "direction": "callers", "limit": 3}
    reply = client.call("call_graph", **arguments)
    assert [edge["from"] for edge in reply["edges"]] == [
        "core/memory.py::reset",
        "core/pool.py::one",
        "core/pool.py::two",
    ]
    assert resolved == {"core/memory.py", "core/pool.py", "apps/aliased.py"}
    assert (codes(reply), reply["omittedEdgeCount"], reply["unresolvedCount"]) == (["GRAPH_PARTIAL"], 1, 26)
    text = client.text("call_graph", **arguments)
    assert "At least 4 callers:" in text and "1 more edge, and 26 references not resolved yet: call_graph" in text
    assert "26 more references are not resolved" in client.text("call_graph", **arguments, draw="dot")


@pytest.mark.parametrize(
    "arguments",
    [{"symbol": FREE}, {"symbol": FREE, "minConfidence": "possible"}, {"symbol": "core/memory.py"}],
    ids=["symbol", "possible", "file"],
)
def test_the_pages_have_every_caller_once(client, make_crowded, monkeypatch, arguments):
    whole = client.call("call_graph", direction="callers", **arguments)
    assert not codes(whole) and "unresolvedCount" not in whole
    make_crowded()
    client.settle()  # A new generation would have a new graph.
    monkeypatch.setattr(graphs, "_MAX_REMEMBERED", 0)
    replies = [
        client.call("call_graph", direction="callers", limit=3, offset=at, **arguments) for at in range(0, 30, 3)
    ]
    edges = [edge for reply in replies for edge in reply["edges"]]
    assert sorted(places(edges)) == sorted(places(whole["edges"])) and edges[-1]["file"] == "api/test_memory.py"
    assert not codes(replies[-1]) and replies[-1]["weakerEdgeCount"] == whole["weakerEdgeCount"]
    for at, reply in enumerate(replies, 1):
        assert bool(reply["omittedEdgeCount"]) == (3 * at < len(edges))
    followed = pages(client, "call_graph", direction="callers", limit=3, **arguments)
    assert [edge for reply in followed for edge in reply["edges"]] == edges


@pytest.mark.parametrize("limit", [2, 20, 21])
def test_further_levels_follow_the_whole_of_the_first(client, make_crowded, limit):
    make_crowded()
    replies = pages(client, "call_graph", symbol=FREE, direction="callers", depth=2, limit=limit)
    found = places(edge for reply in replies for edge in reply["edges"])
    depths = [place[-1] for place in found]
    assert len(set(found)) == len(found) and depths == sorted(depths) and depths.count(1) == 21


@pytest.mark.parametrize("tool", ["call_graph", "find_references"])
def test_a_late_page_does_not_resolve_the_earlier_ones_again(client, root, make_crowded, monkeypatch, resolved, tool):
    write(root, {"apps/ahead.py": "from core.memory import free\nfree()\n"})
    make_crowded()
    client.settle()  # A new generation would have a new graph.
    monkeypatch.setattr(graphs, "_MAX_REMEMBERED", 0)
    arguments = {"symbol": FREE} | ({"direction": "callers"} if tool == "call_graph" else {})
    client.call(tool, limit=12, **arguments)
    assert "apps/ahead.py" in resolved
    resolved.clear()
    client.call(tool, limit=3, offset=12, **arguments)
    assert resolved and "apps/ahead.py" not in resolved


def test_no_callers_are_denied_before_all_is_resolved(client, make_crowded, monkeypatch):
    make_crowded()
    arguments = {"symbol": "core/memory.py::unused", "direction": "callers"}
    with monkeypatch.context() as patch:
        patch.setattr(graph_api, "RESOLVE_SECONDS", -1)
        text = client.text("call_graph", **arguments)
    assert "No callers found" not in text and "1 reference not resolved yet: call_graph" in text
    assert "No callers found" in client.text("call_graph", **arguments)


def test_the_pages_of_references_are_those_of_the_whole_list(client, make_crowded, resolved):
    whole = client.call("find_references", symbol=FREE, includeOthers=True)
    make_crowded()
    resolved.clear()
    first = client.call("find_references", symbol=FREE, limit=3)
    assert "core/pool.py" in resolved and "apps/app3.py" not in resolved and codes(first) == ["GRAPH_PARTIAL"]
    assert 3 + first["omittedCount"] + first["otherCount"] == sum(first["counts"].values()) == len(whole["references"])
    text = client.text("find_references", symbol=FREE, limit=3)
    assert "\nUp to " in text and f"exact, {first['unresolvedCount']} not resolved yet." in text
    offsets = range(0, len(whole["references"]), 3)
    replies = [client.call("find_references", symbol=FREE, includeOthers=True, limit=3, offset=at) for at in offsets]
    assert [each for reply in replies for each in reply["references"]] == whole["references"]
    assert (replies[-1]["counts"], codes(replies[-1])) == (whole["counts"], [])
    followed = pages(client, "find_references", symbol=FREE, includeOthers=True, limit=3)
    assert [each for reply in followed for each in reply["references"]] == whole["references"]
