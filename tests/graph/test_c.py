"""Definitions that a file's own macros make."""

from pathlib import Path

import pytest
from harness import git, write

from tests.extracting import extract

MADE = {path.name: path.read_text() for path in (Path(__file__).parent / "fixtures/c/made").iterdir()}
HARD = {
    "doubling": "#define M0(x) int x(void) {}\n"
    + "".join(f"#define M{n + 1}(x) " + f"M{n}(x x x x) " * 40 + "\n" for n in range(7))
    + "M7(a)\n",
    "one line": "#define A(x) x " * 50_000 + "\n",
    "cycle": "#define A(x) int x(void) {} B(x)\n#define B(x) A(x)\nA(a)\n",
    "unbalanced": "#define OPEN(x) int x(void) {\nOPEN(a)\n}\n",
    "no declaration": "#define PAIR(x) ) = { x ( ,\nPAIR(a);\n",
    "arguments": "#define ONE(x) int x(void) {}\nONE(a, b);\nONE(\n",
}


@pytest.mark.parametrize("name", HARD)
def test_a_hard_macro_costs_no_neighbour(name):
    names = [symbol.name for symbol in extract(f"int before(void) {{}}\n{HARD[name]}".encode(), "c", ".c").symbols]
    assert names[0] == "before"
    assert len(names) < 20


def test_calls_after_an_expansion_keep_their_lines_and_text(host, repository):
    client = host.client(repository(MADE))
    edges = client.call("call_graph", symbol="stop_all", direction="callees")["edges"]
    assert [(edge["line"], edge["text"]) for edge in edges] == [(13, "idle_stop();"), (14, "timer_stop();")]
    (edge,) = client.call("call_graph", symbol="watch.c::timer_start", direction="callees")["edges"]
    assert (edge["to"], edge["line"], edge["text"]) == ("watch.c::WATCHER", 10, "WATCHER(timer)")


def test_an_edit_of_the_macro_reaches_the_callers_of_what_it_makes(host, repository):
    root = repository(MADE)
    git(root, "add", ".")
    git(root, "commit", "-m", "a commit")
    write(root, {"watch.c": MADE["watch.c"].replace("arm(delay);", "arm(delay + 1);")})
    reply = host.client(root).call("change_impact")
    assert [change["symbolId"] for change in reply["changed"]] == ["watch.c::WATCHER"]
    assert "main.c::main" in [dependent["symbolId"] for dependent in reply["affected"]]
