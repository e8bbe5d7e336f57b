"""The benchmark made from Debian's patches must name the right lines, and must not give its answers away."""

import difflib
import shutil

import pytest

from benchmarks.ranking.patches.descriptions import describe
from benchmarks.ranking.patches.series import apply_series

SOURCE = "def first():\n    one()\n\n\ndef second():\n    two()\n"
GIT_HEADER = """\
From: A Person <person@example.org>
Date: Mon, 1 Jan 2024 00:00:00 +0000
Subject: [PATCH 1/2] Reject a negative length
 in a chunk's header (CVE-2024-0001)

A negative length made the reader wait for more data until the client closed the connection.

* src/reader.c (read_chunk): Check the length.

Signed-off-by: A Person <person@example.org>
Bug-Debian-Security: https://example.org/1
---
 src/reader.c | 2 +-
"""


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_lines_are_those_of_the_unpatched_tree(tmp_path):
    steps = {
        "adds a function": ("def first", "def added():\n    new()\n\n\ndef first", []),
        "edits moved lines": ("two()", "two(2)", [("a.py", 5, 6)]),
        "edits what was added": ("new()", "new(1)", []),
        "adds a comment": ("    one()\n", "    # Why.\n    one()\n", []),
        "appends to a function": ("    one()\n", "    one()\n    more()\n", [("a.py", 1, 2)]),
    }
    original, patched = tmp_path / "original", tmp_path / "patched"
    original.mkdir()
    (original / "a.py").write_text(SOURCE)
    shutil.copytree(original, patched)
    folder = patched / "debian" / "patches"
    folder.mkdir(parents=True)
    before = SOURCE
    for number, (old, new, _) in enumerate(steps.values()):
        after = before.replace(old, new)
        diff = difflib.unified_diff(before.splitlines(True), after.splitlines(True), "a/a.py", "b/a.py")
        (folder / str(number)).write_text("".join(diff))
        before = after
    (folder / "series").write_text("\n".join(map(str, range(len(steps)))))

    assert [patch.functions for patch in apply_series(patched, original)] == [step[2] for step in steps.values()]


def test_a_description_keeps_only_its_prose():
    subject = "Reject a negative length in a chunk's header"
    body = "A negative length made the reader wait for more data until the client closed the connection."
    assert describe(GIT_HEADER) == (subject, f"{subject}\n\n{body}")


def test_a_packaging_patch_has_no_description():
    assert describe("Description: Change where the templates are found\nForwarded: not-needed\n") == ("", "")
