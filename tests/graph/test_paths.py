"""`call_graph` with `to`, and the callers that are only possible."""

import random
from itertools import pairwise

import pytest
from harness import codes, write

from satori.api import paths

APP = """\
from store import Base, Disk


def main(store: Base):
    short(store)
    around(store)


def around(store: Base):
    short(store)


def short(store: Base):
    store.save()


def schedule():
    print(short)


def make():
    Disk()


def blind(anything):
    anything.save()
"""
STORE = """\
LIMIT = 3


class Base:
    def save(self):
        pass


class Disk(Base):
    def __init__(self):
        connect()

    def save(self):
        flush()


class Fast(Disk):
    def warm(self):
        pass


def connect():
    connect()


def flush():
    pass


def guess(thing):
    thing.warm()
"""
FILES = {
    "app.py": APP,
    "store.py": STORE,
    "cli.py": "import app\n",
    "a.lua": "function take_off()\n  fly()\nend\n",
    "b.lua": "function fly()\n  land()\nend\n\nfunction land()\nend\n",
    "c.lua": "function stop()\n  land()\nend\n",
}


@pytest.fixture
def root(repository):
    return repository(FILES)


@pytest.fixture
def client(host, root):
    return host.client(root)


def routes(reply):
    """Spell each path by its symbols, and check that its edges are joined."""
    for path in reply["paths"]:
        assert all(one["to"] == other["from"] for one, other in pairwise(path))
    ends = ([path[0]["from"], *(edge["to"] for edge in path)] for path in reply["paths"])
    return [" ".join(end.rpartition("::")[2] for end in path) for path in ends]


def test_paths_of_every_kind(client):
    def between(symbol, to, **more):
        return routes(client.call("call_graph", symbol=symbol, to=to, **more))

    assert between("main", "flush") == ["main short Disk.save flush", "main around short Disk.save flush"]
    assert between("main", "flush", limit=1) == ["main short Disk.save flush"]
    assert between("schedule", "flush") == ["schedule short Disk.save flush"]
    assert between("make", "connect") == ["make Disk.__init__ connect"]
    assert between("make", "flush") == []  # To make an instance is not to call its methods.
    assert between("Disk", "flush") == ["Disk.save flush"]
    assert between("around", "Base") == ["around short Base.save"]
    assert len(between("make", "Disk")) == 1
    assert between("app.py", "connect") == ["make Disk.__init__ connect"]
    assert between("connect", "connect") == ["connect connect"]
    assert between("cli.py", "store.py", relation="imports") == ["cli.py app.py store.py"]
    assert between("Fast", "Base", relation="inherits") == ["Fast Disk Base"]
    assert between("take_off", "land") == ["take_off fly land"]
    assert between("take_off", "land", minConfidence="likely") == []
    drawing = client.text("call_graph", symbol="main", to="flush", draw="mermaid")
    assert drawing.startswith("flowchart") and drawing.count("->") == 5
    assert "as `to`" in client.call("call_graph", symbol="main", to="save")["message"]


@pytest.mark.parametrize(
    "asked",
    [
        {"symbol": "flush", "to": "main"},
        {"symbol": "blind", "to": "flush"},
        {"symbol": "main", "to": "flush", "minConfidence": "exact"},
        {"symbol": "Fast", "to": "Base"},
    ],
)
def test_without_a_path_what_is_offered_has_one(client, asked):
    reply = client.call("call_graph", **asked)
    assert reply["paths"] == [] and reply["searched"]["complete"]
    assert client.call("call_graph", **reply["recommendedNextAction"]["args"])["paths"]


def test_nothing_is_offered_in_vain_and_a_search_that_was_cut_says_so(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(paths, "SEARCH_SECONDS", -1)
        reply = client.call("call_graph", symbol="main", to="flush")
        assert (codes(reply), reply["searched"]["complete"]) == (["GRAPH_PARTIAL"], False)
    assert "recommendedNextAction" not in client.call("call_graph", symbol="flush", to="connect")


def test_the_first_path_is_as_short_as_a_plain_search_finds(client, root):
    chance = random.Random(1)
    calls = {
        n: {(n + 1) % 120, max(0, n - chance.randrange(30)), min(n + chance.randrange(4), 119)} for n in range(120)
    }
    text = "".join(f"def f{n}():\n" + "".join(f"    f{m}()\n" for m in called) for n, called in calls.items())
    write(root, {"maze.py": text})
    for start, goal in [(0, 119), *(chance.sample(range(120), 2) for _ in range(15))]:
        reached, steps = {start}, 0
        while goal not in reached:
            reached, steps = reached.union(*(calls[n] for n in reached)), steps + 1
        lengths = list(map(len, client.call("call_graph", symbol=f"f{start}", to=f"f{goal}")["paths"]))
        assert lengths[0] == steps and lengths == sorted(lengths) and len(lengths) <= 5


def test_possible_callers_are_shown_where_there_are_no_better(client):
    def callers(symbol, **more):
        edges = client.call("call_graph", symbol=symbol, direction="callers", **more)["edges"]
        return [(edge["from"], edge["confidence"]) for edge in edges]

    assert callers("warm") == [("store.py::guess", "possible")]
    assert callers("land") == [("b.lua::fly", "exact"), ("c.lua::stop", "possible")]
    assert callers("warm", minConfidence="likely") == []
    assert "1 possible caller:" in client.text("call_graph", symbol="fly")
    assert "No callers found" not in client.text("call_graph", symbol="warm", minConfidence="likely")
    items = client.call("get_context", query="fly")["items"]
    assert [item["symbolId"] for item in items if "possibly calls fly" in item["why"]] == ["a.lua::take_off"]


@pytest.mark.parametrize("symbol", ["LIMIT", "schedule"])
def test_what_nothing_calls_leads_to_its_references(client, symbol):
    assert client.call("call_graph", symbol=symbol)["recommendedNextAction"]["tool"] == "find_references"
