"""`get_context` with a query. `test_map.py` has it without one."""

import json

import pytest
from harness import codes, write

from satori.graph.graph import graph_of
from satori.languages import load_language
from satori.store.disk import locked

CART = '''\
from shop.tax import levy


# Rounds to cents.
def total_price(items):
    """Sum the basket, with tax."""
    return levy(sum(items))
'''
FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/tax.py": "def levy(amount):\n    return amount * 1.2\n",
    "shop/views.py": "from shop.cart import total_price as price\nfrom shop import cart\n\n\n"
    "def checkout(order):\n    return cart.total_price(order)\n",
    "tests/test_cart.py": "from shop.cart import total_price\n\n\ndef test_empty():\n    assert not total_price([])\n",
    "docs/guide.md": "# Guide\n\n## Paying\n\nCall `total_price` last.\n\nMore text.\n",
    "CHANGELOG.md": "# 1.0\n\nAdded `total_price`, `total_price` and `total_price`.\n",
}
STEPS = "".join(f"    step_{n} = advance(state, {n})\n" for n in range(300))
LONG = f"def migrate(state):\n{STEPS}    quarantine(corrupted_ledger)\n{STEPS}"
MANY = {
    f"app/part{n}.py": "".join(
        f"def ship_parcel_{n}_{m}(crate):\n{STEPS[: 31 * 9 * m]}\n    pass\n\n\n" for m in range(4)
    )
    for n in range(12)
}


def context(client, query, **arguments):
    reply = client.call("get_context", query=query, **arguments)
    assert reply["status"] == "ok", reply
    return reply


def assert_sound(root, reply):
    """Every quoted line is the file's own, and nothing is there twice."""
    lines = [(i["file"], n) for i in reply["items"] for n in range(i["startLine"], i["endLine"] + 1)]
    assert len(set(lines)) == len(lines)
    for item in reply["items"]:
        assert item["why"]
        if not item.get("abridged"):
            own = (root / item["file"]).read_text().split("\n")
            assert item["text"].split("\n") == own[item["startLine"] - 1 : item["endLine"]]


def test_one_call_has_the_owner_and_all_around_it(host, repository):
    client = host.client(root := repository(FILES))
    reply = context(client, "sum the basket")
    assert [(item["part"], item["symbolId"], item["why"]) for item in reply["items"]] == [
        ("match", "shop/cart.py::total_price", "best match"),
        ("caller", "shop/views.py::checkout", "calls total_price on line 6"),
        ("callee", "shop/tax.py::levy", "called by total_price"),
        ("test", "tests/test_cart.py::test_empty", "tests total_price on line 5"),
        ("doc", "docs/guide.md::Guide.Paying", "names total_price"),
    ]
    assert_sound(root, reply)
    text = client.text("get_context", query="sum the basket")
    assert text.startswith("shop/cart.py::total_price (4-7) best match\n4\t# Rounds to cents.\n5\tdef total_price")
    assert "  shop/tax.py::levy (1) called by total_price: def levy(amount)\n" in text
    assert "Not shown" not in text and reply["tokens"] == len(text) // 4 + 1


def test_a_neighbour_that_also_matches_is_there_once_with_both_reasons(host, repository):
    reply = context(host.client(root := repository(FILES)), "total_price")
    assert_sound(root, reply)
    (checkout,) = [item for item in reply["items"] if item["symbolId"] == "shop/views.py::checkout"]
    assert checkout["part"] == "match" and checkout["why"].endswith("; calls total_price on line 6")


@pytest.mark.parametrize("query", ["ship a parcel", "ship_parcel_3_3", "app/part2.py", "must:advance", "zebra", ""])
def test_no_budget_is_exceeded(host, repository, query):
    escapes = {"app/odd.py": "def ship_parcel():\n" + "    '\x1b\x07\u202e parcel'\n" * 80}
    client = host.client(root := repository(FILES | MANY | escapes), SATORI_EMBEDDING_PROVIDER="potion")
    for tokens in (*range(50, 400, 29), 1000, 2000, 5000):
        reply = context(client, query, maxTokens=tokens)
        assert reply["tokens"] <= tokens
        assert_sound(root, reply)
        text = client.text("get_context", query=query, maxTokens=tokens)
        assert len(text) < 4 * tokens and "\x1b" not in text
        assert not reply["omittedCount"] or "maxTokens" in text.rpartition("\n")[2]


def test_a_larger_budget_lifts_the_bound_on_replies_and_a_small_one_is_spread_over_files(host, repository):
    client = host.client(repository(MANY))
    small = context(client, "ship a parcel")
    assert len({item["file"] for item in small["items"]}) >= 7
    assert len(client.text("get_context", query="ship a parcel", maxTokens=20_000)) > 20_000


def test_a_long_symbol_is_cut_around_the_match_and_says_how_to_get_the_rest(host, repository):
    client = host.client(root := repository({"a.py": LONG}))
    reply = context(client, "quarantine a corrupted ledger", maxTokens=300)
    (item,) = reply["items"]
    assert_sound(root, reply)
    assert "quarantine(" in item["text"] and item["cutFrom"] == [1, 602] and item["signature"] == "def migrate(state)"
    step = reply["recommendedNextAction"]
    assert client.call(step["tool"], **step["args"])["endLine"] == 602
    last = client.text("get_context", query="quarantine a corrupted ledger", maxTokens=300).rpartition("\n")[2]
    assert last == 'Not shown: the rest of 1 excerpt. Raise maxTokens, or read_file {"symbol": "a.py::migrate"}'


def test_a_match_below_a_long_decorator_or_within_a_long_line_is_shown(host, repository):
    options = "".join(f"    option_{n}=1,\n" for n in range(300))
    files = {"a.py": f"@route(\n    walrus=1,\n{options})\ndef view():\n    pass\n"}
    files["b.py"] = f"def table():\n    return [{'1, ' * 900}narwhal, {'2, ' * 900}]\n"
    client = host.client(repository(files))
    assert "walrus=1" in context(client, "walrus", maxTokens=200)["items"][0]["text"]
    (item,) = context(client, "narwhal", maxTokens=300)["items"]
    assert "narwhal" in item["text"] and item["cutFrom"] == [1, 2]


def test_a_cut_class_lists_its_other_members(host, repository):
    methods = "".join(f"    def method_{n}(self):\n        return {n}\n\n" for n in range(100))
    client = host.client(repository({"a.py": f"class Big:\n{methods}"}))
    reply = context(client, "Big", maxTokens=400)
    item, step = reply["items"][0], reply["recommendedNextAction"]
    assert client.call(step["tool"], **step["args"])["symbols"][-1]["name"] == "method_99"
    assert "def method_0(" in item["text"] and "method_0," not in item["members"] and item["members"].endswith("more")


def test_without_a_graph_a_test_is_found_by_name_and_says_so(host, repository):
    files = {
        "lib/a.lua": "function parse_header(x)\n  split(x)\nend\n",
        "test/a_test.lua": "function test_it()\n  parse_header(1)\nend\n",
    }
    items = context(host.client(repository(files)), "split path:lib")["items"]
    assert [item["why"] for item in items] == ["best match", "may test parse_header, named on line 2"]


def test_a_later_match_says_which_words_it_has_and_a_copy_is_only_named(host, repository):
    copy = "def levy(amount):\n    rounded = round(amount * 1.2, 2)\n    return max(rounded, 0)\n"
    files = {"a.py": copy, "b.py": copy, "c.py": "def fee(amounts):\n    pass\n"}
    items = context(host.client(repository(files)), "rounding the amount")["items"]
    assert [(item["why"], bool(item["text"])) for item in items] == [
        ("best match", True),
        ("match 2 for rounding, amount, with the same text as a.py::levy", False),
        ("match 3 for amount", True),
    ]


def test_a_name_gets_the_page_with_its_heading_and_no_release_notes(host, repository):
    page = {"docs/api.md": "# API\n\n## `total_price`\n\nGives what is due for a basket, after any tax or discount.\n"}
    client = host.client(repository(FILES | page))
    (doc,) = [item for item in context(client, "sum path:shop")["items"] if item["part"] == "doc"]
    assert doc["file"] == "docs/api.md" and "what is due" in doc["text"]
    assert "CHANGELOG.md" not in [item["file"] for item in context(client, "total_price", maxTokens=9000)["items"]]


def test_a_weak_match_says_so_and_spends_little(host, repository):
    reply = context(host.client(repository(FILES | MANY)), "ship_parcel_abroad")
    assert "WEAK_MATCH" in codes(reply)
    assert [item["why"] for item in reply["items"]] == ["only similar"] * 3


def test_it_has_the_latest_edit(host, repository):
    client = host.client(root := repository(FILES))
    context(client, "sum the basket")
    write(root, {"shop/cart.py": "\n\n" + CART.replace("sum(", "max("), "shop/views.py": ""})
    reply = context(client, "sum the basket")
    assert_sound(root, reply)
    assert "max(items)" in reply["items"][0]["text"] and "caller" not in [item["part"] for item in reply["items"]]


def test_a_stale_answer_quotes_no_changed_file(host, repository):
    client = host.client(root := repository(FILES | {"README.md": "Sells things to people.\n"}))
    context(client, "")
    client.waits(sync_seconds=0.05)
    with locked(client.repository.folder / "SERVED"):  # No generation gets its number meanwhile.
        write(root, {"shop/cart.py": "", "shop/tax.py": "", "README.md": ""})
        reply, the_map = client.once("get_context", query="sum the basket"), client.once("get_context")
    assert "STALE" in codes(reply) and "STALE" in codes(the_map)
    for item in reply["items"] + the_map["items"]:
        changed = item["file"] in ("shop/cart.py", "shop/tax.py", "README.md")
        assert item.get("stale", False) == changed and not (changed and item["text"])
    assert reply["items"][0]["stale"] and the_map["items"][0]["stale"]


def test_it_does_not_wait_for_a_call_that_has_the_graph(host, repository):
    client = host.client(root := repository(FILES))
    before = context(client, "sum the basket")["items"]
    with graph_of(client.repository.snapshot, root.name, load_language):
        assert json.loads(client.text("get_context", query="sum the basket", format="json"))["items"] == before


def test_a_budget_out_of_bounds_is_refused(host, repository):
    client = host.client(repository(FILES))
    for tokens, bound in ((0, "50"), (10**6, "100")):
        reply = client.call("get_context", maxTokens=tokens)
        assert reply["status"] == "invalid" and "maxTokens" in reply["message"] and bound in reply["message"]


def test_the_command(world):
    root = world.repository(FILES)
    run = world.run("context", "sum", "the", "basket", "--max-tokens", "500", "-path:docs", cwd=root)
    assert run.returncode == 0 and run.stdout.startswith("shop/cart.py::total_price (4-7) best match\n")
    assert world.run("context", "--path", "shop", cwd=root).stdout.startswith("Map of shop: 4 indexed files\n")


def test_a_place_is_shown_and_a_long_comment_gives_way_to_the_code(host, repository):
    comment = "// Send posts a letter. " + "// More words about it.\n" * 200
    client = host.client(repository({"a.py": LONG, "b.go": f"package b\n\n{comment}func Send() {{}}\n"}))
    item = context(client, "a.py:500", maxTokens=200)["items"][0]
    assert item["startLine"] <= 500 <= item["endLine"]
    item = context(client, "Send", maxTokens=200)["items"][0]
    assert (item["text"], item["comment"]) == ("func Send() {}", "Send posts a letter.")


def test_a_larger_budget_never_shows_less_of_the_only_match(host, repository):
    client = host.client(repository({"a.py": LONG}))
    texts = [context(client, "quarantine", maxTokens=tokens)["items"][0]["text"] for tokens in range(50, 1500, 25)]
    counts = [text.count("\n") for text in texts]
    assert all("quarantine" in text for text in texts) and counts == sorted(counts) and counts[-1] > 100
