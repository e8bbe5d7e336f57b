"""`change_impact` from a symbol: what is followed, and how the reply says it."""

import json

import pytest
from harness import codes, git, write

from satori.api import impact

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": """\
RATE = 2


def price(item):
    return item * RATE


def unused():
    # RATE is not read here
    return "RATE"
""",
    "shop/cart.py": """\
from shop import prices
from shop.prices import RATE as FACTOR, price


class Cart:
    size = 0

    def total(self):
        return price(self.size)

    @property
    def empty(self):
        return True

    def __len__(self):
        return 0


class GiftCart(Cart):
    def total(self):
        return 0


def scaled(x):
    return f"{x * prices.RATE}"


def aliased():
    return FACTOR


def shadowed(FACTOR):
    return dict(price=FACTOR)


HANDLERS = {"price": price}
""",
    "shop/checkout.py": """\
from shop.cart import Cart


def pay(cart: Cart):
    return cart.total()


def guess(thing):
    return thing.total(), thing.size


def check():
    return Cart().empty
""",
    "tests/test_pay.py": "from shop.checkout import pay\n\n\ndef test_pay():\n    assert pay(None)\n",
    "README.md": "# Shop\n",
}


@pytest.fixture
def client(host, repository):
    return host.client(repository(SHOP))


def names(entries):
    return {entry["symbolId"].rpartition("::")[2] for entry in entries}


def test_each_dependent_has_its_path_line_and_confidence(client):
    reply = client.call("change_impact", symbol="price")
    assert [entry["symbolId"] for entry in reply["changed"]] == ["shop/prices.py::price"]
    found = [(e["symbolId"], e["line"], e["depth"], e["confidence"]) for e in reply["affected"]]
    assert found == [
        ("shop/cart.py::Cart.total", 9, 1, "exact"),
        ("shop/cart.py::HANDLERS", 36, 1, "likely"),
        ("shop/checkout.py::pay", 5, 2, "exact"),
    ]
    (test,) = reply["tests"]
    path = ["tests/test_pay.py::test_pay", "shop/checkout.py::pay", "shop/cart.py::Cart.total", "shop/prices.py::price"]
    assert (test["via"], test["line"]) == (path, 5)
    assert "5 test_pay calls pay > Cart.total > price" in client.text("change_impact", symbol="price")


@pytest.mark.parametrize(
    ("symbol", "direct"),
    [
        ("RATE", {"price", "scaled", "aliased"}),
        ("Cart.size", {"Cart.total"}),
        ("Cart.empty", {"check"}),
        ("Cart.total", {"GiftCart.total", "pay"}),
        ("Cart.__len__", {"Cart"}),
        ("Cart", {"GiftCart", "GiftCart.total", "pay", "check"}),
        ("shop/prices.py", {"shop/cart.py", "Cart.total", "HANDLERS", "scaled", "aliased"}),
    ],
)
def test_direct_dependents(client, symbol, direct):
    reply = client.call("change_impact", symbol=symbol, depth=1)
    assert names(reply["affected"]) == direct
    assert {entry["via"][-1] for entry in reply["affected"]} == {reply["changed"][0]["symbolId"]}


def test_a_path_is_as_sure_as_its_weakest_edge(client):
    (test,) = client.call("change_impact", symbol="GiftCart.total")["tests"]
    assert test["confidence"] == "likely"


def test_matches_by_name_are_counted_and_not_followed(client):
    reply = client.call("change_impact", symbol="Cart.total")
    assert reply["nameOnly"][0]["count"] == 1 and "guess" not in names(reply["affected"])
    step = reply["recommendedNextAction"]
    assert "shop/checkout.py::guess" in [edge["from"] for edge in client.call(step["tool"], **step["args"])["edges"]]
    assert client.call("change_impact", symbol="Cart.size", depth=1)["nameOnlyCount"] == 1


def test_finding_nothing_is_no_proof(client):
    assert "no proof" in client.text("change_impact", symbol="unused")
    assert '"depth": 2' in client.text("change_impact", symbol="price", depth=1)
    assert codes(client.call("change_impact", symbol="README.md")) == ["GRAPH_UNSUPPORTED"]
    assert client.call("change_impact", symbol="Cart.totl")["status"] == "not_found"


def test_running_out_of_time_is_said(client, monkeypatch):
    monkeypatch.setattr(impact, "TOTAL_SECONDS", -1)
    assert "Stopped at the limit of size or time" in client.text("change_impact", symbol="price")


def test_cycles_end(host, repository):
    client = host.client(repository({"a.py": "def a():\n    b()\n    a()\n\ndef b():\n    a()\n"}))
    assert names(client.call("change_impact", symbol="a.py::a", depth=10)["affected"]) == {"b"}


def test_a_search_that_stops_early_names_the_call_that_goes_on(host, repository):
    chain = "def f0():\n    pass\n" + "".join(f"def f{n + 1}():\n    f{n}()\n" for n in range(5))
    client = host.client(repository({"a.py": chain}))

    def followed(tool, words, **arguments):
        (line,) = (line for line in client.text(tool, symbol="f0", **arguments).splitlines() if words in line)
        return client.call(tool, **json.loads(line.rpartition(f"{tool} ")[2]))

    assert len(followed("change_impact", "not followed", limit=1)["affected"]) == 3
    assert len(followed("change_impact", "More may be affected")["affected"]) == 5
    assert len(followed("call_graph", "not followed", direction="callers", depth=3, limit=1)["edges"]) == 3
    call = client.call("change_impact", symbol="f0", limit=1)["recommendedNextAction"]
    assert len(client.call(call["tool"], **call["args"])["affected"]) == 3


def test_a_long_reply_is_cut_and_names_the_call_for_the_rest(host, repository):
    users = "from core import core\n" + "".join(f"def user_number_{n}():\n    core()\n" for n in range(700))
    tests = {f"tests/test_{n}.py": "from core import core\ndef test():\n    core()\n" for n in range(3)}
    client = host.client(repository({"core.py": "def core():\n    pass\n", "users.py": users} | tests))
    reply = client.call("change_impact", symbol="core.py::core")
    assert (len(reply["affected"]), reply["omitted"]["affected"], reply["unfollowedCount"]) == (300, 400, 700)
    text = client.text("change_impact", symbol="core.py::core")
    assert len(text) < 10_000 and "tests/test_2.py" in text and "not followed further" in text
    arguments = json.loads(text.rpartition("change_impact ")[2])
    assert len(client.call("change_impact", **arguments)["affected"]) == 700


def test_the_command(world):
    root = world.repository(SHOP)
    git(root, "add", ".")
    git(root, "commit", "-m", "first")
    write(root, {"shop/prices.py": SHOP["shop/prices.py"].replace("item *", "item +")})
    for arguments in ([], ["price"], ["--base", "HEAD"]):
        done = world.run("impact", *arguments, cwd=root / "tests")
        assert done.returncode == 0 and "test_pay calls pay > Cart.total > price" in done.stdout
    done = world.run("impact", "--base", "nope", cwd=root)
    assert done.returncode == 1 and "no revision `nope`" in done.stderr


def test_a_pointer_to_a_function_is_no_use_of_its_namesake(host, repository):
    text = """\
int add(int a, int b) { return a + b; }
void declared(int (*add)(int, int));
void defined(int (*add)(int, int)) {}
struct table { int (*add)(int, int); };
int calls(void) { return (*add)(1, 2); }
"""
    affected = host.client(repository({"a.c": text})).call("change_impact", symbol="a.c::add")["affected"]
    assert [entry["symbolId"] for entry in affected] == ["a.c::calls"]
