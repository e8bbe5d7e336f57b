"""The lines that `change_impact` gives for each change."""

import random

from harness import git, write

from satori.graph.impact.hunks import hunks_between

LIB = """\
import os

LIMIT = 1


def parse(text):
    words = text.split()
    words.sort()
    words.reverse()
    return words


class Store:
    \"\"\"Keeps things.\"\"\"

    def save(self):
        first = 1
        second = 2
        return first

    def load(self):
        return 2


def gone():
    return os.sep


print("done")
"""


def hunks(reply):
    return {each["symbolId"]: [(at["startLine"], at["endLine"]) for at in each["hunks"]] for each in reply["changed"]}


def test_hunks(host, repository):
    crlf = "def a():\r\n    x = 1\r\n    return x\r\n"
    moved = "def b():\n    return 1\n\n\ndef c():\n    return 2\n"
    root = repository({"lib.py": LIB, "crlf.py": crlf, "old.py": moved, "notes.md": "a\nb\nc\n", "dead.py": "A = 1\n"})
    git(root, "add", ".")
    git(root, "commit", "-m", "a commit")
    lib = LIB.replace("text.split()", "text.split(',')\n    words.pop()").replace("return words", "return words[1:]")
    lib = lib.replace("        second = 2\n", "").replace("def load", "def fetch")
    lib = lib.replace("def gone():\n    return os.sep\n\n\n", "# New.\ndef new(a):\n    return a\n").replace(
        "done", "end"
    )
    (root / "old.py").unlink()
    (root / "dead.py").unlink()
    write(root, {"lib.py": lib, "crlf.py": crlf.replace("x = 1", "x = 2"), "new.py": moved.replace("2", "3")})
    write(root, {"notes.md": "a\nB\nc\nd\n", "added.md": "a\nb\n", "added.py": "\ndef d():\n    pass\n"})
    client = host.client(root)
    assert hunks(client.call("change_impact")) == {
        "lib.py": [(28, 28)],
        "lib.py::parse": [(7, 8), (11, 11)],
        "lib.py::Store.save": [(18, 18)],
        "lib.py::Store.fetch": [(21, 21)],
        "lib.py::new": [(25, 27)],
        "lib.py::gone": [(25, 26)],
        "crlf.py::a": [(2, 2)],
        "new.py": [],
        "new.py::b": [],
        "new.py::c": [(6, 6)],
        "dead.py": [(1, 1)],
        "dead.py::A": [(1, 1)],
        "added.py": [(1, 3)],
        "added.py::d": [(2, 3)],
        "notes.md": [(2, 2), (4, 4)],
        "added.md": [(1, 2)],
    }
    text = client.text("change_impact")
    assert "6 parse  modified at 7-8, 11" in text
    assert "notes.md  modified at 2, 4 (no graph)" in text


def test_every_line_outside_the_hunks_is_an_old_one_in_its_order():
    chance = random.Random(1)
    for _ in range(300):
        old = [b"%d" % chance.randrange(chance.choice((3, 100))) for _ in range(chance.randrange(1, 40))]
        new = list(old)
        for _ in range(chance.randrange(4)):
            at = chance.randrange(len(new))
            new[at + 1 : at + chance.randrange(1, 4)] = [b"new"] * chance.randrange(3)
        found = hunks_between(old, new)
        marked = {number for hunk in found for number in range(hunk.start, hunk.end + 1)}
        assert bool(found) == (old != new)
        assert marked <= set(range(1, len(new) + 1))
        remaining = iter(old)
        assert all(line in remaining for number, line in enumerate(new, 1) if number not in marked)
