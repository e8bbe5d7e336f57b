"""A note follows its function to a new name, and never to code that only looks like it."""

import re

from harness import commit_all, write

WALK = "def walk(node, seen):\n    seen.add(node)\n    return [walk(each, seen) for each in node.children]\n"
FETCH = "def fetch(session, url):\n    return session.get(url, timeout=30).json()\n"
TWIN = "def {}(rows):\n    return sorted(row.name for row in rows if row.is_shown)\n"
GO = "package a\n\ntype Box struct{ n int }\n\nfunc (b *Box) Grow(by int) *Box { return &Box{b.n + by} }\n"
CRATE = GO.replace("Box", "Crate")
STUB = "def {}():\n    pass\n"


def where(project, id):
    (anchor,) = project.note(id)["anchors"]
    return anchor["symbolId"] if anchor["state"] == "current" else anchor["state"]


def as_an_earlier_release_wrote_them(project):
    for file in project.folder.glob("*.md"):
        text, changes = re.subn(r"\.0{2,3}\.f", ".0.f", file.read_text())
        assert changes == 1
        file.write_text(text)


def test_renames_of_every_kind(project):
    twins = TWIN.format("users") + TWIN.format("groups")
    write(project.root, {"a.py": WALK + FETCH + STUB.format("stub"), "a.go": GO, "twins.py": twins})
    names = ("walk", "fetch", "stub", "Box.Grow", "users")
    notes = {name: project.add(f"On {name}", anchors=[name]) for name in names}
    visit = WALK.replace("walk", "visit")
    for files, name, wanted in [
        ({"a.py": visit}, "walk", "a.py::visit"),
        ({"a.py": visit.replace("(node, seen)", "(\n    node,\n    seen,\n)") + FETCH}, "walk", "a.py::visit"),
        ({"a.py": "", "b.py": visit}, "walk", "b.py::visit"),
        ({"c.py": WALK.replace("walk", "tour")}, "walk", "gone"),
        ({"b.py": visit.replace("add", "discard"), "c.py": ""}, "walk", "gone"),
        ({"b.py": FETCH.replace("fetch", "get")}, "fetch", "b.py::get"),
        ({"b.py": STUB.format("other")}, "stub", "gone"),
        ({"a.go": GO.replace("Box", "Crate")}, "Box.Grow", "a.go::Crate.Grow"),
        ({"a.go": GO.replace("Box", "Crate").replace("Grow", "Add")}, "Box.Grow", "a.go::Crate.Add"),
        ({"twins.py": TWIN.format("groups")}, "users", "gone"),
    ]:
        write(project.root, files)
        assert where(project, notes[name]) == wanted, files


def test_an_anchor_of_an_earlier_release_is_followed_with_the_help_of_git(project):
    write(project.root, {"a.py": WALK + TWIN.format("users") + TWIN.format("groups") + FETCH, "a.go": GO})
    notes = {name: project.add(f"On {name}", anchors=[name]) for name in ("walk", "users", "Box.Grow")}
    as_an_earlier_release_wrote_them(project)
    commit_all(project.root)
    write(project.root, {"a.py": WALK.replace("walk", "visit") + TWIN.format("groups"), "a.go": CRATE})
    commit_all(project.root)
    assert where(project, notes["Box.Grow"]) == "a.go::Crate.Grow"
    assert (where(project, notes["walk"]), where(project, notes["users"])) == ("a.py::visit", "gone")


def test_an_anchor_of_an_earlier_release_is_not_followed_where_git_knows_nothing(project):
    write(project.root, {"a.py": TWIN.format("users") + TWIN.format("groups"), "a.go": GO, "b.go": CRATE})
    notes = [project.add(f"On {name}", anchors=[name]) for name in ("users", "Box.Grow")]
    as_an_earlier_release_wrote_them(project)
    write(project.root, {"a.py": TWIN.format("groups"), "a.go": "package a\n"})
    assert [where(project, id) for id in notes] == ["gone", "gone"]


def test_a_renamed_function_keeps_its_mentions_and_confirm_writes_the_new_name(project):
    id = project.activate("Tax is a fraction", anchors=["Cart.total"])
    write(project.root, {"shop/cart.py": project.CART.replace("total", "price")})
    calls = [
        ("call_graph", {"symbol": "Cart.price"}),
        ("call_graph", {"symbol": "checkout", "to": "Cart.price", "minConfidence": "possible"}),
        ("get_context", {"query": "Cart.price"}),
    ]
    for tool, arguments in calls:
        (note,) = project.agent.call(tool, **arguments)["notes"]
        assert (note["id"], note["symbolId"], note["anchorState"]) == (id, "shop/cart.py::Cart.price", "current")
        assert id in project.agent.text(tool, **arguments)
    for tokens in (50, 100, 150, 200):
        text = project.agent.text("get_context", query="Cart.price", maxTokens=tokens)
        assert len(text) < 4 * tokens and "Cart.price" in text
    assert "anchor" not in project.person("lint")
    project.person("confirm", id)
    assert "Cart.price @" in next(project.folder.glob("*.md")).read_text()
