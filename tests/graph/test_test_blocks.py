"""Test blocks as the tools show them."""

from harness import NO_MODEL, git, write

CART = "export class Cart {\n  add() {}\n}\nexport function total() {}\n"
TITLES = ["adds a.b", "A::b", "fixes #2", 'says "hi"', "ends at a.ts:3", "lines a.ts:1-2", "total()", "twice", "twice"]
TESTS = (
    "import { Cart, total } from './cart'\n\ndescribe('Cart', () => {\n  function make() { return new Cart() }\n"
    + "".join(f"  it('{title}', () => {{\n    total({at})\n  }})\n" for at, title in enumerate(TITLES))
    + "})\ndescribe('total', () => {\n  it('is free', () => {})\n})\n"
)
FILES = {"cart.ts": CART, "cart.test.ts": TESTS}


def test_ids_work_and_titles_yield_to_names(host, repository):
    client = host.client(repository(FILES), **NO_MODEL)
    callers = client.call("call_graph", symbol="total", direction="callers")
    assert callers["symbolId"] == "cart.ts::total"
    ids = [f"cart.test.ts::Cart.{title}" for title in (*TITLES[:-1], "twice#2")]
    assert sorted(edge["from"] for edge in callers["edges"]) == sorted(ids)
    for at, symbol_id in enumerate(ids):
        assert f"total({at})" in client.text("read_file", symbol=symbol_id)
        assert client.call("call_graph", symbol=symbol_id)["symbolId"] == symbol_id
    assert client.call("call_graph", symbol="adds a.b")["symbolId"] == ids[0]
    assert client.call("call_graph", symbol="Cart")["symbolId"] == "cart.ts::Cart"
    assert client.call("search_codebase", query="Cart")["results"][0]["symbolId"] == "cart.ts::Cart"
    found = client.call("search_codebase", query="kind:test is free")["results"]
    assert (found[0]["symbolId"], found[0]["kind"]) == ("cart.test.ts::total.is free", "test")


def test_a_title_that_changes_breaks_nothing(host, repository):
    root = repository(FILES)
    git(root, "add", ".")
    git(root, "commit", "-m", "a commit")
    tests = TESTS.replace("fixes #2", "fixes #3").partition("describe('total'")[0]
    write(root, {"cart.test.ts": tests.replace("{ Cart, total }", "{ Cart }")})
    reply = host.client(root, **NO_MODEL).call("change_impact")
    changed = {entry["symbolId"].partition("::")[2]: entry["change"] for entry in reply["changed"]}
    assert changed == {"": "modified", "Cart.fixes #3": "renamed", "total": "deleted", "total.is free": "deleted"}
    assert not [test for test in reply["tests"] if test["via"][-1] == "cart.test.ts::total"]
