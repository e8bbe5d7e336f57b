"""Every call that a reply offers works, over MCP and in a shell, and a reply offers few."""

import json
import re
import shlex

import pytest
from harness import NO_MODEL, commit_all, write

ENV = {"SATORI_MEMORY": "1"} | NO_MODEL
MOST_OFFERS = 3
MANY = "".join(f"def caller_{n}(cart):\n    audit('{'x' * 120}')\n    return cart.total()\n" for n in range(120))
FILES = {
    "shop/cart.py": "RATE = 2\nclass Cart:\n    def total(self):\n        return audit(RATE)\n"
    "def audit(what):\n    return what\ndef pay():\n    Cart().total()\ndef unused():\n    pass\n",
    "shop/many.py": f"from shop.cart import audit\n{MANY}",
    "shop/wide.py": "".join(f"def a_function_with_a_long_name_{n}(first, second): pass\n" for n in range(300)),
    "-odd name.py": "def first():\n    last()\n" + "    pass\n" * 2500 + "def last():\n    pass\n",
    "data.json": "{}\n",
    "test_cart.py": "from shop.cart import pay\ndef test_pay():\n    pay()\n",
}
# A call, and a text that the first call which it offers must give.
CASES = [
    ("search_codebase", {"query": "audit cart total"}, "shop/"),
    ("search_codebase", {"query": "caller_1\\d+"}, "caller_10"),
    ("search_codebase", {"query": "must:audit", "groupBy": "line", "limit": 5}, "audit"),
    ("get_context", {"query": "first", "maxTokens": 500}, "def first"),
    ("file_outline", {"file": "shop/wide.py"}, "long_name_2"),
    ("read_file", {"symbol": "first"}, "pass"),
    ("read_file", {"symbol": "shop/cart.py::absent"}, "unused"),
    ("read_file", {"symbol": "caller"}, "caller_"),
    ("call_graph", {"symbol": "audit", "direction": "callers"}, "caller_"),
    ("call_graph", {"symbol": "Cart.total", "direction": "callers"}, "possible"),
    ("call_graph", {"symbol": "RATE"}, "audit(RATE)"),
    ("call_graph", {"symbol": "unused"}, "def unused"),
    ("call_graph", {"symbol": "last", "to": "first"}, "last()"),
    ("call_graph", {"symbol": "caller_1", "to": "Cart.total"}, "cart.total()"),
    ("change_impact", {"symbol": "Cart.total"}, "caller_"),
    ("find_references", {"symbol": "audit", "limit": 5}, "audit"),
    ("search_memory", {"query": "cents"}, "Prices are in cents"),
]
COMMANDS = [
    (["graph", "last", "--to", "first"], "last()"),
    (["graph", "RATE"], "audit(RATE)"),
    (["graph", "audit", "--direction", "callers"], "caller_"),
    (["read", "shop/cart.py::absent"], "unused"),
    (["search", "audit cart total"], "shop/"),
    (["context", "first", "--max-tokens", "500"], "def first"),
    (["refs", "audit", "--limit", "5"], "audit"),
    (["notes", "search", "cents"], "Prices are in cents"),
]


@pytest.fixture
def roots(world):
    """Give the repository, and another to ask from, so that an offered call needs its `path`."""
    root = world.repository(FILES)
    commit_all(root)
    world.run("index", root, **ENV)
    world.run("notes", "add", "Prices are in cents", "--text", "Always.", cwd=root, **ENV)
    return root, write(world.repository({}), {"other.py": "pass\n"})


def offers_in(text):
    calls = re.finditer(r'\b([a-z]+_[a-z]+) (?=\{")', text)
    return [(call[1], json.JSONDecoder().raw_decode(text, call.end())[0]) for call in calls]


def test_each_call_that_an_agent_is_offered_works(world, roots):
    root, elsewhere = roots
    client = world.client(elsewhere, **ENV)
    for tool, arguments, promised in CASES:
        asked = arguments | {"path": str(root)}
        offers = offers_in(client.text(tool, **asked))
        assert 1 <= len(offers) <= MOST_OFFERS, (tool, arguments, offers)
        assert promised in client.text(offers[0][0], **offers[0][1]), (tool, arguments, offers)
        if step := client.call(tool, **asked).get("recommendedNextAction"):
            offers.append((step["tool"], step["args"]))
        for other, args in offers:
            assert (other, args) != (tool, asked)
            assert client.call(other, **args)["status"] == "ok", (tool, arguments, other, args)


def test_each_command_that_a_person_is_offered_works(world, roots):
    root, elsewhere = roots
    for words, promised in COMMANDS:
        first = world.run(*words, "--path", root, cwd=elsewhere, **ENV)
        offers = re.findall(r"\bsatori ([a-z]+ .*)$", first.stdout + first.stderr, re.MULTILINE)
        assert 1 <= len(offers) <= MOST_OFFERS, (words, first.stdout, first.stderr)
        runs = [world.run(*shlex.split(offer), cwd=elsewhere, **ENV) for offer in offers]
        assert [run.returncode for run in runs] == [0] * len(runs), (offers, runs[0].stderr)
        assert promised in runs[0].stdout, offers
