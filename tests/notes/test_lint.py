from harness import write


def test_each_check_finds_its_note_and_no_sound_one(project):
    links = "[a](../../docs/why.md#why) [b](shop/cart.py:3) [c](https://example.com/x) `[d](no.md)` [[late]] [e](#top)"
    project.by_hand("sound", links, sources="[shop/cart.py:3, example.com/a.html, 3f78685, v1.2]", due="2999-01-01")
    project.by_hand("link", "See [the plan](docs/plan.md).")
    project.by_hand("wiki", "Compare [[nothing]].")
    project.by_hand("source", "From there.", sources="shop/old.py:3")
    project.by_hand("orphan", "Replaces one.", supersedes="n0")
    project.by_hand("lost", "Anchored.", anchors="shop/cart.py::Cart.refund")
    project.by_hand("loose", "Typed.", anchors="shop/cart.py::checkout")
    project.by_hand("big", "long " * 2000)
    project.by_hand("late", "Ship it.", due="2001-01-01")
    project.by_hand("open", "Still to do.", kind="task", created="2001-01-01")
    project.by_hand("settled", "Long ago.", kind="decision", created="2001-01-01")
    project.by_hand("undated", "Soon.", due="next week")
    project.by_hand("bare", "Hearsay.", sources=None)
    project.by_hand("leak", "<private>token = q7Zk2LmP9xWv4RtB8nYc</private>", status="retracted")
    project.by_hand("history", "See [it](gone.md).", status="superseded", anchors="gone.py")
    same = "Prices are stored as integer cents because floats lose precision in long sums of many items."
    project.by_hand("first", same, title="Cents")
    project.by_hand("second", same.upper() + " Really.", title="Cents")
    write(project.folder, {".draft-0123456789ab": "half", "mangled.md": "---\n: [\n---\n"})
    project.person("trust")
    project.person("review", "--approve", id := project.add("Stale", "Mail.", anchors=["send"]))
    write(project.root, {"shop/mail.py": "def send(to):\n    return None\n"})
    found = {(f["id"] or f["file"].rpartition("/")[2], f["check"]) for f in project.json("lint", status=1)["findings"]}
    assert found == {
        *((name, "dead-link") for name in ("link", "wiki", "source", "orphan")),
        *((name, "overdue") for name in ("late", "open")),
        *((name, "broken") for name in ("undated", "mangled.md")),
        ("lost", "dead-anchor"),
        ("loose", "unpinned-anchor"),
        (id, "changed-anchor"),
        ("big", "oversized"),
        ("bare", "unsourced"),
        ("leak", "secret"),
        ("second", "duplicate"),
        (".draft-0123456789ab", "leftover"),
    }
    run = project.world.run("notes", "lint", cwd=project.root, **project.env)
    assert "leak.md: secret" in run.stdout and "q7Zk" not in run.stdout + run.stderr
