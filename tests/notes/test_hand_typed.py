"""Front matter as people type it, where YAML alone would lose a part."""

import pytest
from harness import write

from satori.extract.notes.front_matter import FrontMatter

READINGS = [
    ("title: Fix for bug #42", ["Fix for bug #42"]),
    ("title: Fix #42: a crash, and #43  # why", ["Fix #42: a crash, and #43"]),
    ("title: Fix for bug # 42", ["Fix for bug # 42"]),
    ("title: #42 is fixed", ["#42 is fixed"]),
    ("title: Ask in #général  ", ["Ask in #général"]),
    ("title: Lines that start with #", ["Lines that start with #"]),
    ("title: Two\n  lines #42", ["Two lines #42"]),
    ("title: null #42", ["null #42"]),
    ("title: !important is banned", ["!important is banned"]),
    ("title: !important", ["!important"]),
    ("title: ! means not", ["! means not"]),
    ("title: &mut self is needed #7", ["&mut self is needed #7"]),
    ("author: team #2", ["team #2"]),
    ("sources: PR #42", ["PR #42"]),
    ("sources: !42", ["!42"]),
    ("sources:\n  - PR #42\n  - #43 # why\n  - x", ["PR #42", "#43", "x"]),
    ("sources: [PR #42, #43, 'a #b', it's #1] # why", ["PR #42", "#43", "a #b", "it's #1"]),
    ("sources:\n  -a\n  -b #2", ["a", "b #2"]),
    ("sources:\n  - a\n    - b\n  - c", ["a", "b", "c"]),
    (r'sources: "C:\new\table"', [r"C:\new\table"]),
    ("sources:\n\xa0\xa0-\xa0a\n\xa0\xa0- b\xa0c", ["a", "b\xa0c"]),
    ("title:\xa0Pasted #42", ["Pasted #42"]),
    ("tags: [#a, #b]", ["#a", "#b"]),
    ("tags: #a #b", ["#a #b"]),
    ("anchors: [a.py::f#2, a.py::g]", ["a.py::f#2", "a.py::g"]),
    ("anchors:\n  - a.py::f#2 # why\n  - a.md::Bug #42", ["a.py::f#2", "a.md::Bug #42"]),
    # These are YAML, and meant so.
    ("title: Café # short", ["Café"]),
    ("title: # none yet", []),
    ("title: 'Quoted' #why", ["Quoted"]),
    ("title: !!str 42", ["42"]),
    ("title: &name Shared\nother: *name", ["Shared"]),
    ("title: |\n  tags: [#a] #b", ["tags: [#a] #b"]),
    ("due: 2030-01-31 #soon", ["2030-01-31"]),
    ("sources: #why\n  - a\n  #- b", ["a"]),
    ("sources:\n  - one long\n    line", ["one long line"]),
    ("anchors: a.py::f @789074cc0560dde6.36a1664f.0.0.f #why", ["a.py::f @789074cc0560dde6.36a1664f.0.0.f"]),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("typed", "wanted"), READINGS)
def test_a_value_is_read_whole_and_outlasts_an_edit(typed, wanted, newline):
    key, typed = typed.partition(":")[0], typed.replace("\n", newline)
    front = FrontMatter(f"---{newline}{typed}{newline}status: candidate{newline}---{newline}")
    assert front.many(key) == wanted
    edited = front.with_values({"status": "active"})
    assert typed in edited and FrontMatter(edited).many(key) == wanted
    if wanted and "*name" not in typed:
        replaced = ["new", *wanted[1:]]
        assert FrontMatter(front.with_values({key: replaced})).many(key) == replaced


def test_approval_keeps_what_was_typed(make_project):
    project = make_project({"a.py": "def f():\n    return 1\n\n\ndef f():\n    return 2\n"})
    typed = (
        "title: Fix for bug #42\ntags: [#bug, ui]\nsources:\n  - PR #7 # merged\nanchors:\n  - a.py::f#2 # the last\n"
    )
    write(project.folder, {"fix.md": f"---\n{typed}---\nWords.\n"})
    project.person("review", "--approve", "fix")
    (note,) = project.notes()
    assert (note["title"], note["sources"]) == ("Fix for bug #42", ["PR #7"])
    assert note["anchors"] == [{"symbolId": "a.py::f#2", "state": "current"}]
    saved = project.files()["fix.md"].decode()
    assert typed.partition("anchors")[0] in saved and " # the last\n" in saved


def test_lint_names_a_title_that_may_go_on_in_a_comment(project):
    for name, title in {"cut": "Use # for comments", "apart": "One  # why", "quoted": "'Two' # why"}.items():
        project.by_hand(name, f"About {name}.", title=title)
    findings = project.json("lint", status=1)["findings"]
    assert [(finding["id"], finding["check"]) for finding in findings] == [("cut", "cut-title")]
