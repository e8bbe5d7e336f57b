"""What each format stored. Every later version must read it, so these stay as they are."""

import json
import sqlite3
from contextlib import closing

from harness import write

from satori.source.identity import repository_key

NOTE = """\
---
format: 1
id: n5996bff1d
title: One
kind: task
status: active
author: agent
created: 2026-12-29T16:24:37Z
updated: 2026-12-29T16:24:37Z
sources:
  - a review
anchors:
  - a.py::f @789074cc0560dde6.36a1664f.0.0.f
  - a.py @3f0487f780806980.c676a6a6.0.0.19e0aac84ff9dd4d
---

Words.
"""
TRUST = '{"format":1,"trusted":false,"approved":["n5996bff1d"]}'
LEASES = """
PRAGMA user_version = 1;
CREATE TABLE leases (
    id TEXT PRIMARY KEY, repository TEXT NOT NULL, holder TEXT NOT NULL, scope TEXT NOT NULL, worktree TEXT NOT NULL,
    expires REAL NOT NULL
);
INSERT INTO leases VALUES ('0123456789ab', 'REPOSITORY', 'one', '["a.py::f"]', '/repository', 32e9);
"""


def test_a_note_its_approval_and_a_lease_of_format_1_open_whole(make_project, own_world):
    project = make_project({"b.py": "def f():\n    return (1)\n", ".satori/notes/one.md": NOTE}, own_world)
    write(own_world.state, {f"memory/trust-{(key := repository_key(str(project.root)))}.json": TRUST})
    with closing(sqlite3.connect(own_world.state / "memory/leases.sqlite")) as database:
        database.executescript(LEASES.replace("REPOSITORY", key))
    brief = project.agent.call("workspace_brief")
    (note,), (lease,) = brief["notes"], brief["leases"]
    assert (note["title"], note["text"], note["anchorState"], lease["scope"]) == (
        "One",
        "Words.",
        "current",
        ["a.py::f"],
    )
    assert [anchor["symbolId"] for anchor in note["anchors"]] == ["b.py::f", "b.py"]


def test_an_approval_of_format_2_opens_whole(make_project, own_world):
    project = make_project({".satori/notes/one.md": NOTE}, own_world)
    approvals = {
        "n5996bff1d": {
            "digests": ["076b53668a7c649b4b10996d9aeab042f63635d7553d9a9bf9efbab6aec16a96"],
            "text": "Words.",
        }
    }
    record = {"format": 2, "trusted": False, "approvals": approvals, "carried_ids": [], "upgraded_ns": 0}
    write(own_world.state, {f"memory/trust-{repository_key(str(project.root))}.json": json.dumps(record)})
    assert project.titles() == ["One"]
