import json
import re

import pytest
from harness import codes, write

CART = "import os\n\n\nclass Cart:\n    def total(self):\n        return 1\n\n\ndef total():\n    return 2\n"
FILES = {
    "shop/cart.py": CART,
    "lib/sum.c": "int add(int a);\n\nint add(int a) { return a; }\n",
    "lib/sum.h": "int add(int a);\n",
    "README.md": "# Notes\n\n## Version 1.2\n\nText.\n",
    "Till.java": "/** Takes money. */\nclass Till {\n  Till() {}\n}\n",
    "Cart": b"\x7fELF\0\0\0",
    "empty.py": "",
    ".gitignore": "hidden.py\n",
    "hidden.py": "x = 1\n",
    ".env": "A=1\n",
}
BIG = "".join(f"def step_{n}():\n    return '{'x' * 40}'\n" for n in range(1400))


@pytest.fixture
def root(world):
    return world.repository(FILES)


@pytest.fixture
def client(world, root):
    return world.client(root)


def test_an_outline(client, root):
    symbols = client.call("file_outline", file="shop/cart.py")["symbols"]
    assert [symbol["symbolId"].partition("::")[2] for symbol in symbols] == ["Cart", "Cart.total", "total"]
    assert symbols[1] == {
        "symbolId": "shop/cart.py::Cart.total",
        "name": "total",
        "kind": "method",
        "signature": "def total(self)",
        "startLine": 5,
        "endLine": 6,
        "parent": "shop/cart.py::Cart",
    }
    client.search("cart")  # From here on it comes from the index.
    assert client.call("file_outline", path=str(root / "shop/cart.py"))["symbols"] == symbols
    assert client.call("file_outline", file="shop/cart.py", startLine=6, endLine=7)["symbols"] == symbols[:2]
    assert client.text("file_outline", file="shop/cart.py").splitlines() == [
        "shop/cart.py (python, 10 lines)",
        "4-6 class Cart",
        "  5-6 def total(self)",
        "9-10 def total()",
    ]


@pytest.mark.parametrize(
    ("arguments", "file", "lines"),
    [
        ({"symbol": "shop/cart.py::Cart.total"}, "shop/cart.py", (5, 6)),
        ({"symbol": "shop/cart.py::total"}, "shop/cart.py", (9, 10)),
        ({"symbol": "Cart.total"}, "shop/cart.py", (5, 6)),
        ({"symbol": "Cart::total"}, "shop/cart.py", (5, 6)),
        ({"symbol": "Cart"}, "shop/cart.py", (4, 6)),
        ({"symbol": "shop/cart.py:6"}, "shop/cart.py", (5, 6)),
        ({"symbol": "shop/cart.py"}, "shop/cart.py", (1, 10)),
        ({"symbol": "shop/cart.py:4-5"}, "shop/cart.py", (4, 5)),
        ({"symbol": "Cart#total"}, "shop/cart.py", (5, 6)),
        ({"symbol": "shop.cart.Cart.total"}, "shop/cart.py", (5, 6)),
        ({"symbol": "Till"}, "Till.java", (2, 4)),
        ({"symbol": "Till.java:1"}, "Till.java", (1, 4)),
        ({"symbol": "add"}, "lib/sum.c", (3, 3)),
        ({"symbol": "lib/sum.c::add#2"}, "lib/sum.c", (1, 1)),
        ({"symbol": "add", "file": "lib/sum.h"}, "lib/sum.h", (1, 1)),
        ({"symbol": "Version 1.2"}, "README.md", (3, 5)),
        ({"file": "shop/cart.py", "startLine": 9, "endLine": 99}, "shop/cart.py", (9, 10)),
        ({"path": "shop/cart.py", "endLine": 1}, "shop/cart.py", (1, 1)),
        ({"file": "empty.py"}, "empty.py", (1, 0)),
    ],
)
def test_reading(client, arguments, file, lines):
    reply = client.call("read_file", **arguments)
    assert (reply["file"], reply["startLine"], reply["endLine"], reply["truncated"]) == (file, *lines, False)
    assert reply["text"] == "\n".join(FILES[file].splitlines()[lines[0] - 1 : lines[1]])


def test_a_name_with_several_matches_or_none(client):
    reply = client.call("read_file", symbol="total")
    assert (reply["status"], reply["candidates"]) == ("ambiguous", ["shop/cart.py::Cart.total", "shop/cart.py::total"])
    reply = client.call("read_file", symbol="shop/cart.py::Cart.totl")
    assert (reply["status"], reply["candidates"][0]) == ("not_found", "shop/cart.py::Cart.total")
    reply = client.call("read_file", symbol="nothing")
    assert (reply["status"], reply["recommendedNextAction"]["tool"]) == ("not_found", "search_codebase")


def test_reads_and_outlines_use_the_file_as_it_is(client, root):
    client.search("cart")
    write(root, {"shop/cart.py": "\n\n" + CART + "def broken(:\n"})
    assert client.call("read_file", symbol="shop/cart.py::Cart.total")["startLine"] == 7
    outline = client.call("file_outline", file="shop/cart.py")
    assert outline["symbols"][0]["startLine"] == 6 and codes(outline) == ["PARSE_INCOMPLETE"]


@pytest.mark.parametrize("tool", ["read_file", "file_outline"])
def test_only_admitted_files_inside_the_root_are_served(client, root, tool):
    outside = write(root.parent, {"outside.py": "TOP_SECRET = 1\n"}) / "outside.py"
    (root / "out.py").symlink_to(outside)
    (root / "in.py").symlink_to(".env")
    for file in ("hidden.py", ".env", ".git/config", "../outside.py", str(outside), "out.py", "in.py", "shop/../.env"):
        reply = client.call(tool, file=file)
        assert reply["status"] == "denied" and "text" not in reply, file
    assert "shop/cart.py" in client.call(tool, file="shop/cart.py")["file"]
    client.search("cart")
    missing = client.call(tool, file="cart.py")
    assert missing["status"] == "not_found" and "Did you mean shop/cart.py?" in missing["message"]


def follow(client, tool, **arguments):
    """Every text reply, following each one's last line."""
    while True:
        text = client.text(tool, **arguments)
        assert len(text) < 10_000
        yield text
        if not (step := re.search(rf"{tool} (\{{.*\}})$", text)):
            return
        arguments = json.loads(step[1])


def test_a_range_too_long_gives_its_outline_and_the_next_call(world):
    client = world.client(world.repository({"big.py": BIG}))
    pages = list(follow(client, "read_file", file="big.py"))
    assert "Outline of the rest" in pages[0] and re.search(r"^\d+-\d+ def step_\d+\(\)$", pages[0], re.M)
    assert [line for page in pages for line in re.findall(r"^\d+\t(.*)", page, re.M)] == BIG.splitlines()

    first = client.call("read_file", file="big.py")
    second = client.call("read_file", **first["recommendedNextAction"]["args"])
    assert first["truncated"] and len(first["symbols"]) == 1400
    assert f"{first['text']}\n{second['text']}\n" == BIG


def test_a_long_outline_comes_in_parts(world):
    client = world.client(world.repository({"big.py": BIG}))
    names = re.findall(r"def (\w+)", "\n".join(follow(client, "file_outline", file="big.py")))
    assert names == [f"step_{n}" for n in range(1400)]


def test_an_outline_too_long_starts_with_a_map_of_the_whole_file(world):
    source = "".join(f"class C{n}:\n" + "".join(f"    def m{m}(self): pass\n" for m in range(40)) for n in range(30))
    first, *parts = follow(world.client(world.repository({"a.py": source})), "file_outline", file="a.py")
    assert first.count("class C") == 30 and "def m" not in first and "".join(parts).count("def m") == 1200


def test_one_overlong_line(world):
    client = world.client(world.repository({"a.json": '"' + "x" * 80_000 + '"\n'}))
    cut, whole = client.text("read_file", file="a.json"), client.call("read_file", file="a.json")
    assert len(cut) < 10_000 and '"format": "json"' in cut.splitlines()[-1]
    assert len(whole["text"]) == 80_002
