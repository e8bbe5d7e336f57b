"""What `call_graph` replies, whatever the language. The fixtures test what each language resolves."""

import json
import re

import pytest
from edges import edges_of, spell
from harness import codes, write

from satori.api import graph as graph_api
from satori.graph import graph

FILES = {
    "shop/__init__.py": "",
    "shop/store.py": """\
class Store:
    def save(self):
        return self.flush()

    def flush(self):
        pass


class Cache:
    def save(self):
        pass


def unused():
    pass
""",
    "shop/views.py": """\
from shop.store import Store


def create():
    Store().save()


def update(anything):
    anything.save()
    anything.save()


def route():
    create()
""",
    "a_test.py": "from shop.store import Store\n\n\ndef test_save():\n    Store().save()\n",
}
SAVE = "shop/store.py::Store.save"


@pytest.fixture
def root(repository):
    return repository(FILES)


@pytest.fixture
def client(host, root):
    return host.client(root)


def follow(client, reply):
    step = reply["recommendedNextAction"]
    return client.call(step["tool"], **step["args"])


def test_an_edge_has_its_line_and_text_and_production_code_comes_first(client):
    reply = client.call("call_graph", symbol="Store.save")
    fields = ("from", "to", "file", "line", "text", "confidence")
    assert [tuple(map(edge.get, fields)) for edge in reply["edges"]] == [
        ("shop/views.py::create", SAVE, "shop/views.py", 5, "Store().save()", "exact"),
        ("a_test.py::test_save", SAVE, "a_test.py", 5, "Store().save()", "exact"),
        (SAVE, "shop/store.py::Store.flush", "shop/store.py", 3, "return self.flush()", "exact"),
    ]


def test_calls_on_unknown_receivers_are_counted_with_the_call_that_lists_them(client):
    reply = client.call("call_graph", symbol=SAVE, direction="callers")
    assert (reply["omittedEdgeCount"], reply["weakerEdgeCount"]) == (0, 2)
    possible = [edge["line"] for edge in follow(client, reply)["edges"] if edge["confidence"] == "possible"]
    assert possible == [9, 10]
    text = client.text("call_graph", symbol=SAVE, direction="callers")
    assert "2 callers (1 in tests)" in text and "2 more calls of `save(` on unknown receivers" in text


def test_no_callers_is_not_offered_as_proof(client):
    assert "no proof" in client.text("call_graph", symbol="unused")


def test_pages_give_every_edge_once_and_text_stays_short(client, root):
    calls = "".join(f"def caller_{n}():\n    unused()  # {'x' * 300}\n" for n in range(150))
    write(root, {"many.py": f"from shop.store import unused\n{calls}"})
    first = client.call("call_graph", symbol="unused")
    assert (len(first["edges"]), first["omittedEdgeCount"]) == (50, 100)
    assert len({edge["from"] for edge in first["edges"] + follow(client, first)["edges"]}) == 150
    listed, arguments = [], {"symbol": "unused", "limit": 5000}
    while arguments:
        text = client.text("call_graph", **arguments)
        listed += re.findall(r"caller_(\d+)", text)
        arguments = (more := re.search(r"more edges?: call_graph (.*)", text)) and json.loads(more[1])
        assert len(text) < 9900
    assert listed == [str(n) for n in range(150)]


def test_depth_follows_only_edges_that_are_sure_enough(client):
    edges = client.call("call_graph", symbol="flush", direction="callers", depth=3)["edges"]
    callers = [(edge["depth"], edge["from"].partition("::")[2]) for edge in edges]
    assert callers == [(1, "Store.save"), (2, "create"), (2, "test_save"), (3, "route")]
    cut = client.call("call_graph", symbol="flush", direction="callers", depth=3, limit=1)
    assert (len(cut["edges"]), cut["unfollowedCount"]) == (1, 1)


def test_a_constructor_is_called_by_constructing_its_class_or_an_heir(client, root):
    text = "class A:\n    def __init__(self): pass\nclass B(A): pass\nclass C(A):\n    def __init__(self): pass\n"
    write(root, {"made.py": f"{text}A()\nB()\nC()\n"})
    assert [edge["line"] for edge in edges_of(client, "A.__init__", "callers")] == [6, 7]


def test_imports_both_ways_with_exports(client):
    reply = client.call("call_graph", symbol="shop/store.py", relation="imports")
    assert [edge["from"] for edge in reply["edges"]] == ["shop/views.py", "a_test.py"]
    assert [export["name"] for export in reply["exports"]] == ["Store", "Cache", "unused"]
    assert edges_of(client, "Cache", "callers", "imports") == []
    assert len(edges_of(client, "Store", "callers", "imports")) == 2


CYCLES = {
    "py": ("from b import *\nfrom b import B, lost\nclass A(B):\n  def f(self): self.g(); self.no(); lost()\n",
           "from a import *\nfrom a import A, lost\nclass B(A):\n  def g(self): self.f()\n"),
    "ts": ("import {B,lost} from './b'\nexport * from './b'\nexport class A extends B { f() { this.g(); lost() } }\n",
           "import {A} from './a'\nexport * from './a'\nexport class B extends A { g() { this.f() } }\n"),
}  # fmt: skip


@pytest.mark.parametrize("suffix", CYCLES)
def test_cycles_of_imports_bases_and_calls_end(host, repository, suffix):
    a, b = f"a.{suffix}", f"b.{suffix}"
    client = host.client(repository(dict(zip((a, b), CYCLES[suffix], strict=True))))
    for relation, one, other in (("calls", "::A.f", "::B.g"), ("inherits", "::A", "::B"), ("imports", "", "")):
        edges = edges_of(client, a + one, "both", relation, depth=5)
        assert {(edge["from"], edge["to"]) for edge in edges} == {(a + one, b + other), (b + other, a + one)}


def test_callers_remain_when_only_a_docstring_changes(client, root):
    before = list(map(spell, edges_of(client, SAVE, "callers")))
    write(root, {"shop/store.py": '"""Keeps\nthings."""\n' + FILES["shop/store.py"]})
    assert list(map(spell, edges_of(client, SAVE, "callers"))) == before


def test_a_new_definition_resolves_an_old_call(client, root):
    write(root, {"early.py": "from shop.late import work\n\n\ndef start():\n    work()\n"})
    assert edges_of(client, "start", "callees") == []
    write(root, {"shop/late.py": "def work():\n    pass\n"})
    assert list(map(spell, edges_of(client, "start", "callees"))) == ["early.py:5 start -> shop/late.py::work exact"]
    (root / "shop/late.py").unlink()
    assert edges_of(client, "start", "callees") == []


@pytest.mark.parametrize("slip", ["flsuh", "Store.flus", "FLUSH", "lush"])
def test_an_unknown_symbol_gets_near_matches(client, slip):
    reply = client.call("call_graph", symbol=slip)
    assert (reply["status"], reply["candidates"][0]) == ("not_found", "shop/store.py::Store.flush")


def test_an_ambiguous_one_gets_its_candidates(client):
    assert client.call("call_graph", symbol="save")["candidates"] == [SAVE, "shop/store.py::Cache.save"]


def test_status_and_replies_say_how_far_a_language_is_resolved(client, root):
    write(root, {"a.lua": "function fly()\nend\n", "a.md": "# Title\n"})
    assert [codes(client.call("call_graph", symbol=name)) for name in ("unused", "fly", "a.md")] == [
        [],
        ["GRAPH_UNSUPPORTED"],
        ["GRAPH_UNSUPPORTED"],
    ]
    languages = client.call("manage_index", action="status")["languages"]
    assert {name: (facts["graph"], facts["edges"]) for name, facts in languages.items()} == {
        "python": (True, "resolved"),
        "lua": (False, "same_file"),
        "markdown": (False, "none"),
    }


def test_chains_and_nesting_of_any_length_answer(client, root):
    chain = "Store()" + ".again()" * 3000
    aliases = "".join(f"a{n + 1} = a{n}\n" for n in range(3000))
    store = "class Store:\n    def again(self):\n        return self\ndef a0(): pass\n"
    write(root, {"long.py": f"{store}{aliases}def run():\n    {chain}\n    a3000()\n    a0({'[' * 400}{']' * 400})\n"})
    heads = {edge["to"] for edge in edges_of(client, "long.py::run", "callees")}
    assert {"long.py::Store", "long.py::Store.again", "long.py::a0"} <= heads


def test_an_answer_that_ran_out_of_time_says_so_and_is_not_kept(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(graph_api, "RESOLVE_SECONDS", -1)
        assert codes(client.call("call_graph", symbol=SAVE)) == ["GRAPH_PARTIAL"]
    reply = client.call("call_graph", symbol=SAVE)
    assert (codes(reply), len(reply["edges"])) == ([], 3)


def test_no_answer_depends_on_earlier_questions(host, repository):
    text = "class A:\n    def n(self): return self\n    def save(self): pass\ndef f():\n    x = A()\n"
    first, second = (host.client(repository({"a.py": text + "    x = x.n()\n" * 40 + "    x.save()\n"})) for _ in "12")
    edges_of(second, "A.n", "callers")
    assert edges_of(first, "A.save", "callers") == edges_of(second, "A.save", "callers") != []


def test_a_method_inherits_from_what_it_overrides(client, root):
    write(root, {"sub.py": "from shop.store import Store\nclass Sub(Store):\n    def save(self): pass\n"})
    expected = [f"sub.py:3 Sub.save -> {SAVE} exact"]
    assert list(map(spell, edges_of(client, "Sub.save", "both", "inherits"))) == expected
    assert list(map(spell, edges_of(client, SAVE, "both", "inherits"))) == expected


def test_a_long_line_is_shown_around_the_call(client, root):
    write(root, {"wide.py": f"from shop.store import unused\nx = unused(1), '{'é' * 400}', unused(2), '{'é' * 400}'\n"})
    assert ["unused(2)" in edge["text"] for edge in edges_of(client, "unused", "callers")] == [False, True]


def test_an_idle_graph_is_let_go_and_made_again(client, host, monkeypatch):
    before = edges_of(client, SAVE, "both")
    assert not graph.release_idle_graphs()
    monkeypatch.setattr(graph, "IDLE_SECONDS", 0)
    assert graph.release_idle_graphs()
    assert edges_of(client, SAVE, "both") == before


def test_the_command_draws_and_names_stay_text(world):
    root = world.repository({'a"]\\<b>.py': "def f():\n    g()\n    g()\n    map(f, [])\n\n\ndef g():\n    pass\n"})
    mermaid, dot = (
        world.run("graph", "f", "--draw", form, cwd=root).stdout.splitlines() for form in ("mermaid", "dot")
    )
    assert mermaid[:2] == ["flowchart LR", '  n0["f<br>a#34;#93;#92;#60;b#62;.py"]']
    assert mermaid[3:5] == ["  n0 -.-> n0", "  n0 --> n1"]
    assert dot[2] == r'  n0 [label="f\na\"]\\<b>.py"];' and dot[4:] == [
        "  n0 -> n0 [style=dashed];",
        "  n0 -> n1;",
        "}",
    ]
