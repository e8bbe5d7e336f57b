import pytest
from harness import ids

# In each file `inner` is on lines 2 to 4 and `outer` on 5 to 7, unless the language needs more.
BRACES = "{head}\n{word} inner() {{\n  fail();\n}}\n{word} outer() {{\n  inner();\n}}\n{tail}"
FILES = {
    "shop/cart.py": "\ndef inner():\n    fail()\n\ndef outer():\n    inner()\n",
    "other/cart.py": "\ndef inner():\n    fail()\n\ndef outer():\n    inner()\n",
    "shop/pay.py": 'def charge(card):\n    raise Declined(f"the card {card} was refused by its bank")\n',
    "src/cart.ts": BRACES.format(head="", word="function", tail=""),
    "cart/cart.go": BRACES.format(head="package cart", word="func", tail=""),
    "src/cart.rs": BRACES.format(head="", word="fn", tail=""),
    "src/cart.c": BRACES.format(head="", word="void", tail=""),
    "src/cart.php": BRACES.format(head="<?php", word="function", tail=""),
    "a/Cart.java": BRACES.format(head="package com.acme; class Cart {", word="void", tail="}"),
    "b/Cart.java": BRACES.format(head="package org.else; class Cart {", word="void", tail="}"),
    "Main.kt": "package com.acme\nfun main() {\n  go()\n}\n",
    "Shop/Cart.cs": BRACES.format(head="namespace Shop; class Cart {", word="void", tail="}"),
    "lib/cart.rb": "\ndef inner\n  fail\nend\ndef outer\n  inner\nend\n",
    "lib/cart.lua": "\nfunction inner()\n  fail()\nend\nfunction outer()\n  inner()\nend\n",
    "lib/cart.ex": "defmodule Cart do\ndef inner do\n  fail()\nend\ndef outer do\n  inner()\nend\nend\n",
}
PYTHON = """Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 6, in outer
    inner()
  File "/srv/app/shop/cart.py", line 3, in inner
    fail()
  File "/srv/app/.venv/lib/python3.12/site-packages/other/cart.py", line 6, in fail
    go()
KeyError: 'x'"""
TRACEBACKS = [
    ("shop/cart.py", PYTHON),
    ("shop/cart.py", "shop/cart.py:6: in outer\n    inner()\nshop/cart.py:3: in inner\n    fail()\nE   KeyError: 1"),
    ("src/cart.ts", "Error: no\n    at inner (file:///app/src/cart.ts:3:3)\n    at async outer (/app/src/cart.ts:6:3)"),
    (
        "cart/cart.go",
        "panic: no\n\ngoroutine 1 [running]:\nexample.com/shop/cart.inner(...)\n\t/build/cart/cart.go:3\n"
        "example.com/shop/cart.outer()\n\t/build/cart/cart.go:6 +0x1d",
    ),
    (
        "src/cart.rs",
        "stack backtrace:\n   0: shop::cart::inner\n             at ./src/cart.rs:3:3\n"
        "   1: shop::cart::outer\n             at ./src/cart.rs:6:3",
    ),
    ("src/cart.c", "#0  inner () at ../src/cart.c:3\n#1  0x0000555555555149 in outer () at ../src/cart.c:6"),
    ("src/cart.php", "Uncaught Error: no in /www/src/cart.php:3\nStack trace:\n#0 /www/src/cart.php(6): inner()"),
    (
        "a/Cart.java",
        "java.lang.RuntimeException: wrapped\n\tat com.acme.Cart.outer(Cart.java:6)\n"
        "Caused by: java.io.IOException\n\tat org.lib.Cart.outer(Cart.java:6)\n\tat com.acme.Cart.inner(Cart.java:3)",
    ),
    (
        "Shop/Cart.cs",
        "System.Exception: no\n   at Shop.Cart.inner() in D:\\a\\Shop\\Cart.cs:line 3\n"
        "   at Shop.Cart.outer() in D:\\a\\Shop\\Cart.cs:line 6",
    ),
    ("lib/cart.rb", "/app/lib/cart.rb:3:in 'inner': no (RuntimeError)\n\tfrom /app/lib/cart.rb:6:in 'outer'"),
    (
        "lib/cart.lua",
        "stack traceback:\n\t./lib/cart.lua:3: in function 'inner'\n\t./lib/cart.lua:6: in function 'outer'",
    ),
    (
        "lib/cart.ex",
        "** (KeyError)\n    (shop 0.1.0) lib/cart.ex:3: Cart.inner/0\n    (shop 0.1.0) lib/cart.ex:6: Cart.outer/0",
    ),
]


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(FILES)


@pytest.fixture
def client(world, root):
    return world.client(root)


@pytest.mark.parametrize(("file", "text"), TRACEBACKS, ids=[file for file, _ in TRACEBACKS])
def test_frames_come_first_from_the_innermost_and_show_their_lines(client, file, text):
    shown = [(r["file"], r["name"], r["preview"].splitlines()[-1][:2]) for r in client.search(text)["results"]]
    assert shown[:2] == [(file, "inner", "3:"), (file, "outer", "6:")]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('  File "/srv/app/shop/cart.py", line 6, in inner', "shop/cart.py::inner"),
        ("Error: no\n    at outer (/app/dist/cart.js:912:3)", "src/cart.ts::outer"),
        ("System.Exception: no\n   at Shop.Cart.outer()\n   at System.Linq.Cart.inner()", "Shop/Cart.cs::Cart.outer"),
        ("\tat com.acme.Cart$1.run(Cart.java:3)\n\tat com.acme.MainKt.main(Main.kt:3)", "a/Cart.java::Cart.inner"),
        ("src/cart.c:6:3: error: too few arguments", "src/cart.c::outer"),
        ("src/cart.ts(6,3): error TS2554: Expected 1 arguments", "src/cart.ts::outer"),
    ],
    ids=["moved", "compiled", "no file", "lambda", "cc", "tsc"],
)
def test_other_frames(client, text, first):
    assert ids(client.search(text))[0] == first


def test_a_librarys_frame_is_not_taken_for_a_file_of_the_same_name(client):
    results = client.search(PYTHON, debug=True)["results"]
    assert [result["file"] for result in results if result["signals"]["exact"] >= 2] == ["shop/cart.py"] * 2


def test_with_no_frame_of_ours_the_message_is_looked_for(client):
    text = '  File "/usr/lib/python3.12/json/cart.py", line 3, in go\nDeclined: the card 41 was refused by its bank'
    assert ids(client.search(text))[0] == "shop/pay.py::charge"
