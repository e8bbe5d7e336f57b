"""Every id that is printed can be given back, whatever its file and its symbol are called."""

import json
import random

import pytest
from harness import commit_all, ids, write

from satori.source.ids import split_id

PIECES = ["::", "::", ":", ":12", ":1-2", "#2", "@", " @", " ", "  ", "\u3000", ".py", ".md", "a", "b", "Cart"]
CODE = "class Cart:\n    def go(self):\n        return {0}\n\n    def go(self):\n        return -{0}\n"


@pytest.fixture
def client_of(host):
    return lambda root: host.client(root, SATORI_MEMORY="1")


def odd_name(dice):
    return "".join(dice.choices(PIECES, k=dice.randint(1, 4)))


def odd_files(seed):
    """Each has its own number, so that no text can stand in for another."""
    dice, files = random.Random(seed), {}
    for number in range(1, 10):
        folder = f"{odd_name(dice)}{number}{odd_name(dice)}/" * dice.randint(0, 1)
        path = f"{folder}{odd_name(dice)}{number}"
        if number % 3 == 0:
            files[f"{path}.py"] = CODE.format(number)
        elif number % 3 == 1:
            headings = [f"Part{odd_name(dice)}" for _ in range(2)] + ["Step", "Step", "Step#2"]
            files[f"{path}.md"] = "".join(f"# {name}\n\nText {number}.{at}\n\n" for at, name in enumerate(headings))
        else:
            script = f"{path}{odd_name(dice)}{dice.choice(PIECES[:7])}".replace(".", "")  # It has no extension.
            files[script] = f"#!/usr/bin/env python\n{CODE.format(number)}"
    return files


def ok(reply):
    assert reply["status"] == "ok", reply
    return reply


@pytest.mark.parametrize("seed", range(4))
def test_any_printed_id_is_taken_back(client_of, repository, seed):
    files = odd_files(seed)
    client = client_of(repository(files))
    for file in files:
        symbols = ok(client.call("file_outline", file=file))["symbols"]
        lines = {symbol["symbolId"]: symbol["startLine"] for symbol in symbols}
        assert len(lines) == len(symbols) >= 3
        for id, line in (lines | {file: 1}).items():
            read = ok(client.call("read_file", symbol=id))
            assert (read["file"], read["startLine"], read.get("symbolId", file)) == (file, line, id)
            assert ok(client.call("change_impact", symbol=id))["changed"][0]["symbolId"] == id
            found = ok(client.call("search_codebase", query=id if id == id.strip() else f'"{id}"'))
            assert found["results"][0]["file"] == file and id in (file, ids(found)[0]), id
            lease = ok(client.call("work_lease", action="acquire", scope=[id], holder="one"))
            assert lease["leases"][0]["scope"] == [id]
            assert not client.call("work_lease", action="acquire", scope=[file], holder="two")["granted"]
            client.call("work_lease", action="release", leaseId=lease["leaseId"])
        assert ok(client.call("read_file", symbol=f"{file}:2-3"))["startLine"] == 2
        assert ok(client.call("read_file", symbol=f"{file}:{symbols[-1]['startLine']}"))["symbolId"] == [*lines][-1]
        note = ok(client.call("write_memory", title="A note", text="It holds.", anchors=[*lines, file]))
        anchors = ok(client.call("search_memory", id=note["id"]))["notes"][0]["anchors"]
        assert anchors == [{"symbolId": id, "state": "current"} for id in (*lines, file)]


@pytest.mark.parametrize(
    ("path", "qualified"),
    [("a::b.py", "f"), ("a::b.py", ""), ("a::b/c.md", "std::vec.rs"), ("bin/run", "main"), ("a.md", ":b")],
)
def test_the_id_of_a_file_that_is_gone(path, qualified):
    assert split_id(f"{path}::{qualified}" if qualified else path) == (path, qualified)


LIB = {"a": "plain text\n", "a::b.py": "def low(): pass\n\ndef high():\n    low()\n\ndef top():\n    high()\n"}


def test_the_graph_and_a_diff_name_the_symbol_alone(client_of, repository):
    commit_all(root := repository(LIB))
    client = client_of(root)
    assert "7 top -> high " in client.text("call_graph", symbol="a::b.py::low", direction="callers", depth=2)
    assert r'label="low\na::b.py"' in client.text("call_graph", symbol="a::b.py::low", draw="dot")
    write(root, {"a::b.py": LIB["a::b.py"].replace("pass", "return 1")})
    assert "top calls high > low" in client.text("change_impact")


def test_leases_on_names_that_start_alike(client_of, repository):
    client = client_of(repository(LIB | {"a::c/d.py": "x = 1\n"}))
    scopes = {"a": True, "a::b.py::low": True, "a::c": True, "a::b.py": False, "a::c/d.py::x": False, "a::c/*": False}
    for scope, granted in scopes.items():
        assert client.call("work_lease", action="acquire", scope=[scope], holder="one")["granted"] == granted, scope


@pytest.mark.parametrize("file", ["a::b.py", "tool"])
def test_an_anchor_follows_a_move(client_of, repository, file):
    root = repository({file: f"#!/usr/bin/env python\n{CODE.format(1)}"})
    client = client_of(root)
    note = client.call("write_memory", title="A note", text="It holds.", anchors=[f"{file}::Cart.go", file])
    (root / file).rename(root / "moved.py")
    anchors = client.call("search_memory", id=note["id"])["notes"][0]["anchors"]
    assert [anchor["symbolId"] for anchor in anchors] == ["moved.py::Cart.go", "moved.py"]


def test_the_command_line(world):
    root = world.repository(LIB | {"log:1-2": "#!/bin/sh\ntwo\nthree\n"})
    for target, wanted in {
        "a::b.py::high": ("a::b.py", 3, 4),
        "a::b.py:3-": ("a::b.py", 3, 7),
        "log:1-2": ("log:1-2", 1, 3),
        "log:1-2:2-2": ("log:1-2", 2, 2),
    }.items():
        reply = json.loads(world.run("read", target, "--json", cwd=root).stdout)
        assert (reply["file"], reply["startLine"], reply["endLine"]) == wanted
