"""A reply that may lack edges says where, however often it is asked, and no other reply does."""

import pytest
from harness import codes, git, write

from satori.extract.uses import Use
from satori.graph.resolving.resolver import Resolver
from satori.languages.python.policy import PythonPolicy
from tests.extracting import extract

FILES = {
    "store.py": "def persist():\n    pass\n\n\ndef other():\n    pass\n",
    "views.py": "from store import other, persist\n\n\ndef create():\n    persist()\n\n\ndef fine():\n    other()\n",
}
QUESTIONS = {
    "callers": ("call_graph", {"symbol": "persist", "direction": "callers"}),
    "callees": ("call_graph", {"symbol": "create", "direction": "callees"}),
    "impact": ("change_impact", {"symbol": "persist"}),
    "context": ("get_context", {"query": "persist"}),
}


def lost(client, tool, **arguments):
    """What it warns of, which must be the same when the answer comes from a cache."""
    first, second = (client.call(tool, **arguments) for _ in range(2))
    assert first["status"] == "ok" and first["warnings"] == second["warnings"]
    return " ".join(warning["message"] for warning in first["warnings"] if warning["code"] == "GRAPH_PARTIAL")


def fail_on_persist(monkeypatch, error=KeyError):
    resolve = Resolver.resolve

    def failing(self, site):
        if site.expression == "persist":
            raise error("persist")
        return resolve(self, site)

    monkeypatch.setattr(Resolver, "resolve", failing)


@pytest.mark.parametrize("error", [KeyError, RecursionError])
def test_a_resolver_that_raises_is_reported_by_every_tool(host, repository, monkeypatch, caplog, error):
    fail_on_persist(monkeypatch, error)
    client = host.client(repository(FILES))
    client.settle()  # A new generation would have a new graph, and log the fault again.
    for tool, arguments in QUESTIONS.values():
        assert "failed to resolve a name at views.py:5" in lost(client, tool, **arguments)
    assert not lost(client, "call_graph", symbol="other")
    assert caplog.text.count("KeyError") == (error is KeyError)
    assert "persist" not in caplog.text and "views.py" not in caplog.text


@pytest.mark.parametrize(
    ("hook", "arguments"),
    [
        ("inheritance", {"symbol": "Base", "relation": "inherits"}),
        ("imported", {"symbol": "base.py", "relation": "imports"}),
        ("overrides", {"symbol": "Base.save", "relation": "inherits"}),
    ],
)
def test_a_file_on_which_a_policy_fails_costs_only_its_own_edges(host, repository, monkeypatch, hook, arguments):
    works = getattr(PythonPolicy, hook)

    def failing(self, place, *more):
        if place.source.path == "odd.py":
            raise KeyError(hook)
        return works(self, place, *more)

    monkeypatch.setattr(PythonPolicy, hook, failing)
    heir = "from base import Base\n\n\nclass Heir(Base):\n    def save(self):\n        pass\n"
    base = "class Base:\n    def save(self):\n        pass\n"
    client = host.client(repository({"base.py": base, "odd.py": heir, "plain.py": heir}))
    assert "failed to resolve a name at odd.py:" in lost(client, "call_graph", direction="callers", **arguments)
    assert [edge["file"] for edge in client.call("call_graph", direction="callers", **arguments)["edges"]] == [
        "plain.py"
    ]


def test_a_map_reports_it_too(host, repository, monkeypatch):
    fail_on_persist(monkeypatch)
    client = host.client(repository({"a.py": "def persist():\n    pass\n\n\ndef create():\n    persist()\n"}))
    assert "a.py:6" in lost(client, "get_context")


def test_a_failure_in_the_graph_before_a_change_is_reported(host, repository, monkeypatch):
    root = repository(FILES)
    git(root, "add", ".")
    git(root, "commit", "--allow-empty", "-m", "Start")
    write(root, {"store.py": "def other():\n    pass\n", "views.py": "def fine():\n    pass\n"})
    fail_on_persist(monkeypatch)
    assert "views.py:5" in lost(host.client(root), "change_impact")


def test_the_warning_fits_in_the_budget_of_a_bundle(host, repository, monkeypatch):
    fail_on_persist(monkeypatch)
    client = host.client(repository(FILES | {"store.py": "def persist():\n" + "    x = 1\n" * 200}))
    text = client.text("get_context", query="persist", maxTokens=150)
    assert "GRAPH_PARTIAL" in text and "def persist" in text and len(text) <= 600


def test_a_bundle_that_runs_out_of_time_says_so(host, repository, monkeypatch):
    client = host.client(repository(FILES))
    with monkeypatch.context() as patch:
        patch.setattr("satori.api.context.RESOLVE_SECONDS", -1)
        assert "out of time" in lost(client, "get_context", query="persist")
    assert not lost(client, "get_context", query="persist")


@pytest.mark.parametrize("question", QUESTIONS)
def test_code_that_could_not_be_read_is_reported_where_it_matters(host, repository, question):
    files = {
        "store.js": "export function persist() {}\nexport function other() {}\n",
        "views.js": "import {persist} from './store';\nfunction create() {\n  let a = 1 persist ) ) ;\n}\n",
    }
    client = host.client(repository(files))
    tool, arguments = QUESTIONS[question]
    assert "views.js:3 could not be parsed" in lost(client, tool, **arguments)
    assert not lost(client, "call_graph", symbol="other")


def test_an_expression_too_deep_to_read_is_reported(host, repository):
    deep = f"fn persist() {{}}\nfn create() {{\n    let x = {'(' * 2000}persist{')' * 2000};\n}}\n"
    assert "lib.rs:3" in lost(host.client(repository({"lib.rs": deep})), "call_graph", symbol="persist")


def test_a_file_whose_references_cannot_be_stored_keeps_its_names(monkeypatch):
    def too_deep(self):
        raise RecursionError

    monkeypatch.setattr("satori.languages.c.reader.CReader.finish", too_deep)
    uses = extract(b"int create(void) { return persist(); }\n", "c").uses
    assert set(uses.kinds) == {Use.SCOPE, Use.UNREAD} and b"persist" in uses.bodies


def test_a_file_with_no_outline_is_reported_if_it_holds_the_name(host, repository):
    root = repository(FILES | {"old.py": "from store import persist\rdef legacy():\r    persist()\r"})
    write(root, {"new.py": "from old import legacy\n\n\ndef modern():\n    legacy()\n"})
    client = host.client(root)
    assert "old.py could not be parsed at all" in lost(client, "call_graph", symbol="persist")
    assert "old.py could not be parsed at all" in lost(client, "call_graph", symbol="modern")
    assert not lost(client, "call_graph", symbol="other")


def test_a_bad_expansion_costs_only_its_own_definitions(host, repository):
    source = """\
#define GOOD(name) int get_##name(void) { return 1; }
#define BAD(name) int set_##name(int a b c, = ) { return 1; }
GOOD(width);
BAD(width);
GOOD(height);
int reads(void) { return get_width() + get_height(); }
int writes(void) { return set_width(); }
"""
    client = host.client(repository({"a.c": source}))
    reply = client.call("call_graph", symbol="reads", direction="callees")
    assert [edge["to"] for edge in reply["edges"]] == ["a.c::get_width", "a.c::get_height"] and not codes(reply)
    assert "the macro at a.c:4" in lost(client, "call_graph", symbol="writes")


@pytest.mark.parametrize(
    ("broken", "files"),
    [
        (
            "tsconfig.json",
            {
                "lib/store.ts": "export function persist() {}\n",
                "views.ts": "import {persist} from '#lib/store';\nfunction create() { persist(); }\n",
            },
        ),
        (
            "store/Cargo.toml",
            {
                "store/src/lib.rs": "pub fn persist() {}\n",
                "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nstore = "1"\n',
                "app/src/main.rs": "fn create() { store::persist(); }\n",
            },
        ),
    ],
)
def test_a_broken_project_file_is_reported(host, repository, broken, files):
    client = host.client(repository(files | {broken: "<<<<<<< HEAD\n"}))
    for tool, arguments in QUESTIONS.values():
        assert f"{broken} could not be parsed" in lost(client, tool, **arguments)
