"""An anchor notices a changed directive, and the anchors and readers of format 1 go on working."""

import re

from harness import write

GO = "package a\n\n//go:embed a.txt\nvar page string\n\nfunc plain() int { return 1 }\n"
CSS = "a .b { color: red }\n"
FILES = {"a.go": GO, "a.css": CSS}
TARGETS = ["page", "plain", "a.go", "a.css"]

# As format 1 wrote them for these files, and as it reads one.
OLD_ANCHORS = [
    "a.go::page @b56ce71364b11e65.b445a185.0.0",
    "a.go::plain @5b1fb9597ecfda49.3713d6d0.0.0.f",
    "a.go @1b5f4beca7ca818b.f0298c8b.0.0.7906d8bbb1a2e201",
    "a.css @30fda7d244ed0191.1fa65eea.0.0",
]
OLD_PIN = r"(.+) @([0-9a-f]{16})\.([0-9a-f]{8})\.(\d{1,9})\.(\d{1,9})(?:\.([0-7][0-9a-f]{15}|f))?"
# As format 2 writes them.
NEW_ANCHORS = [
    "a.go::page @b56ce71364b11e65.b445a185.00.0-707fc989",
    "a.go::plain @5b1fb9597ecfda49.3713d6d0.00.0.f",
    "a.go @1b5f4beca7ca818b.f0298c8b.00.0.7906d8bbb1a2e201-707fc989",
    "a.css @30fda7d244ed0191.1fa65eea.00.0-1fd35387",
]


def changed(project, id):
    states = [anchor["state"] for anchor in project.note(id)["anchors"]]
    assert set(states) <= {"current", "changed"}
    return [target for target, state in zip(TARGETS, states, strict=True) if state == "changed"]


def test_a_directive_that_is_edited_removed_or_added_is_a_change(make_project):
    project = make_project(FILES)
    id = project.add("Page", anchors=TARGETS)
    for files, wanted in [
        ({"a.go": GO.replace("a.txt", "b.txt")}, ["page", "a.go"]),
        ({"a.go": GO.replace("//go:embed a.txt\n", "")}, ["page", "a.go"]),
        ({"a.go": GO.replace("func", "//go:noinline\nfunc")}, ["plain", "a.go"]),
        ({"a.go": GO.replace("//go:", "// Why.\n//go:").replace("{ r", "{\n\tr")}, []),
        ({"a.css": CSS.replace("a .b", "a.b")}, ["a.css"]),
        ({"a.css": CSS.replace(" ", "\n  ")}, []),
    ]:
        write(project.root, FILES | files)
        assert changed(project, id) == wanted, files


def test_an_anchor_of_format_1_keeps_its_verdict_until_it_is_confirmed(make_project):
    project = make_project(FILES)
    path = project.by_hand("old", format=1, anchors=f"[{', '.join(OLD_ANCHORS)}]")
    project.person("review", "--approve", "old")
    assert changed(project, "old") == [] and "format: 1\n" in path.read_text()
    write(project.root, {"a.go": GO.replace(" string", "  string"), "a.css": CSS.replace(" {", "{")})
    assert changed(project, "old") == []
    assert [finding["check"] for finding in project.json("lint", status=1)["findings"]] == ["unpinned-anchor"] * 3
    project.person("confirm", "old")
    assert "format: 2\n" in path.read_text() and project.json("lint")["findings"] == []
    write(project.root, {"a.go": GO.replace("a.txt", "b.txt")})
    assert changed(project, "old") == ["page", "a.go"] and project.titles() == ["old"]


def test_only_a_note_on_code_with_directives_needs_format_2(make_project):
    project = make_project(FILES)
    plain, page = (project.root / project.note(project.add(name, anchors=[name]))["file"] for name in ("plain", "page"))
    assert "format: 1\n" in plain.read_text() and "format: 2\n" in page.read_text()
    pin = re.search(f"  - {OLD_PIN}\n", plain.read_text())
    assert (pin[2], pin[3], int(pin[4])) == ("5b1fb9597ecfda49", "3713d6d0", 0)


def test_an_anchor_of_format_2_keeps_its_verdict(make_project):
    project = make_project(FILES)
    project.by_hand("new", format=2, anchors=f"[{', '.join(NEW_ANCHORS)}]")
    assert changed(project, "new") == []
