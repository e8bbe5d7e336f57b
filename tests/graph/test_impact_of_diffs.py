"""`change_impact` from a git revision."""

import os
import re
import shutil

import pytest
from harness import git, write

from satori.index import past

LIB = """\
import os

LIMIT = 1


def parse(text):
    return text.split()


class Store:
    def save(self):
        return 1

    def load(self):
        return 2
"""
APP = """\
from lib import LIMIT, Store, parse


def run():
    return parse("a")


def keep():
    return Store().save() + LIMIT
"""
FILES = {"lib.py": LIB, "app.py": APP, "test_app.py": "from app import run\n\ndef test_run():\n    run()\n"}


def commit(root):
    git(root, "add", "--force", ".")
    git(root, "commit", "-m", "a commit")
    return root


@pytest.fixture
def root(repository):
    return commit(repository(FILES))


@pytest.fixture
def impact(host, root):
    client = host.client(root)
    return lambda **arguments: client.call("change_impact", **arguments)


def changes(reply):
    assert reply["status"] == "ok", reply
    return {entry["symbolId"]: entry.get("oldSymbolId", entry["change"]) for entry in reply["changed"]}


def dangling(reply):
    return {(entry["symbolId"], entry["line"]) for entry in reply["affected"] if entry["use"] == "dangling"}


def ids(entries):
    return [entry["symbolId"] for entry in entries]


def test_staged_unstaged_untracked_and_committed_changes(root, impact):
    assert changes(impact()) == {}
    write(root, {"lib.py": LIB.replace("return 1", "return 3")})
    git(root, "add", ".")
    write(root, {"app.py": APP.replace('"a"', '"b"'), "new.py": "def fresh(): pass\n", "conf.yaml": "a: 1\n"})
    expected = {"lib.py::Store.save": "modified", "app.py::run": "modified"}
    expected |= dict.fromkeys(("new.py", "new.py::fresh", "conf.yaml"), "added")
    reply = impact()
    assert changes(reply) == expected
    assert (ids(reply["affected"]), ids(reply["tests"])) == (["app.py::keep"], ["test_app.py::test_run"])
    assert [entry["symbolId"] for entry in reply["changed"] if not entry["graph"]] == ["conf.yaml"]
    commit(root)
    assert changes(impact()) == {} and changes(impact(base="HEAD~1")) == expected
    assert changes(impact(base="HEAD~1", path="app.py")) == {"app.py::run": "modified"}


def test_line_ends_and_shifts_are_no_change(root, impact):
    write(root, {"lib.py": "\n\n" + LIB.replace("    def load", "\n    def load"), "app.py": APP.replace("\n", "\r\n")})
    assert changes(impact()) == {}


def test_a_top_level_change_reaches_importers_unless_it_only_adds_imports(root, impact):
    write(root, {"lib.py": LIB.replace("import os", "import os, re")})
    assert changes(reply := impact()) == {"lib.py": "modified"} and not reply["affected"]
    write(root, {"lib.py": LIB + "os.chdir('..')\n"})
    assert (ids((reply := impact())["affected"]), ids(reply["tests"])) == (["app.py"], ["test_app.py"])


def test_the_users_of_deleted_symbols(root, impact):
    write(root, {"lib.py": "import os\n" + LIB[LIB.index("class") :]})
    reply = impact()
    assert changes(reply) == {"lib.py::parse": "deleted", "lib.py::LIMIT": "deleted"}
    assert dangling(reply) == {("app.py", 1), ("app.py::run", 5), ("app.py::keep", 9)}
    assert ["test_app.py::test_run", "app.py::run", "lib.py::parse"] in [test["via"] for test in reply["tests"]]


def test_a_rename_that_is_half_done(root, impact):
    late = "\n\ndef late():\n    return lib.parse('')\n"
    write(root, {"lib.py": LIB.replace("parse", "split"), "app.py": "import lib\n" + APP.replace(", parse", "") + late})
    reply = impact()
    assert changes(reply)["lib.py::split"] == "lib.py::parse"
    assert dangling(reply) == {("app.py::run", 6), ("app.py::late", 14)}
    for finished in (APP.replace("parse", "split"), "from ast import parse\n" + APP.replace(", parse", "")):
        write(root, {"app.py": finished})
        assert dangling(impact()) == set()


def test_a_renamed_class_takes_its_members_along(root, impact):
    write(root, {"lib.py": LIB.replace("Store", "Shelf").replace("return 2", "return 4")})
    members = {f"lib.py::Shelf{member}": f"lib.py::Store{member}" for member in ("", ".save", ".load")}
    assert changes(reply := impact()) == members
    assert dangling(reply) == {("app.py", 1), ("app.py::keep", 9)}


def test_a_deleted_override_leaves_its_callers_affected_but_whole(root, impact):
    base = "class Base:\n    def save(self):\n        return 0\n"
    write(root, {"lib.py": (text := base + LIB.replace("Store:", "Store(Base):"))})
    commit(root)
    write(root, {"lib.py": text.replace("    def save(self):\n        return 1\n", "")})
    assert ids((reply := impact())["affected"]) == ["app.py::keep"] and not dangling(reply)


def test_renamed_and_deleted_files(root, impact):
    git(root, "mv", "lib.py", "core.py")
    write(root, {"core.py": LIB.replace("return 2", "return 4")})
    reply = impact()
    assert changes(reply).items() >= {"core.py": "lib.py", "core.py::Store.load": "lib.py::Store.load"}.items()
    assert dangling(reply) == {("app.py", 1), ("app.py::run", 5), ("app.py::keep", 9)}
    (root / "core.py").unlink()
    write(root, {"app.py": "\n" + APP})
    assert set(changes(reply := impact()).values()) == {"deleted"}
    assert dangling(reply) == {("app.py", 2), ("app.py::run", 6), ("app.py::keep", 10)}


def test_a_moved_file_still_has_its_own_values(host, repository):
    text = "TABLE = {}\nHOOK = make()\n\ndef dispatch(k):\n    HOOK()\n    return TABLE[k](1)\n"
    root = commit(repository({"app.py": text}))
    git(root, "mv", "app.py", "main.py")
    reply = host.client(root).call("change_impact")
    assert changes(reply)["main.py::TABLE"] == "app.py::TABLE" and not dangling(reply)
    write(root, {"main.py": text.replace("TABLE = {}", "")})
    assert dangling(host.client(root).call("change_impact")) == {("main.py::dispatch", 6)}


def test_changed_and_new_tests_are_to_be_run(host, root, impact):
    new = {"test_new.py": "def test_new():\n    print()\n", "a.test.js": 'test("a", () => {});\n'}
    write(root, new | {"test_app.py": FILES["test_app.py"].replace("  run()", "  assert run()")})
    reply, tests = impact(), ["a.test.js::a", "test_app.py::test_run", "test_new.py::test_new"]
    assert [(test["via"], test["depth"]) for test in reply["tests"]] == [([test], 0) for test in tests]
    assert reply["testFiles"] == ["a.test.js", "test_app.py", "test_new.py"]
    assert "test_run is itself changed" in host.client(root).text("change_impact")


def test_a_root_below_the_top_level(host, repository):
    top = commit(repository({f"inner/{name}": text for name, text in FILES.items()} | {"outer.py": "A = 1\n"}))
    write(top, {"outer.py": "A = 2\n", "inner/lib.py": LIB.replace("= 1", "= 2"), "inner/new.py": ""})
    client = host.client(top / "inner")
    client.call("manage_index", action="create")
    assert changes(client.call("change_impact")) == {"lib.py::LIMIT": "modified", "new.py": "added"}


def test_before_the_first_commit_all_is_added(host, repository, monkeypatch):
    client = host.client(repository(FILES))
    assert set(changes(client.call("change_impact")).values()) == {"added"}
    monkeypatch.setattr(past, "MAX_FILES", 2)
    assert "Not examined: 1 more changed file" in client.text("change_impact")


def test_what_the_rules_leave_out_is_not_shown(host, repository):
    hidden = [".env", "node_modules/a/index.js", "private/keys.py", "gone/.ssh/config.py"]
    files = dict.fromkeys([*hidden, "gone/a.py"], "TOKEN = 1\n") | {".satoriignore": "private/\n"}
    root = commit(repository(files))
    write(root, {".env": "TOKEN = 2\n", os.fsdecode(b"\xff.py"): ""})
    for folder in ("node_modules", "private", "gone"):
        shutil.rmtree(root / folder)
    reply = host.client(root).call("change_impact")
    assert changes(reply) == {"gone/a.py": "deleted", "gone/a.py::TOKEN": "deleted"}
    assert reply["unindexedFileCount"] == 5


def test_nothing_is_run_or_left_behind(host, root, tmp_path):
    client, mark = host.client(root), tmp_path / "ran"
    for key in ("filter.own.clean", "filter.own.process", "diff.external", "diff.own.textconv", "core.fsmonitor"):
        git(root, "config", key, f"touch {mark}; cat")
    git(root, "config", "filter.own.required", "true")
    write(root, {".git/info/attributes": "* filter=own diff=own\n", "lib.py": LIB.replace("= 1", "= 2")})
    os.utime(root / ".git/index", (1, 1))  # Git now trusts no file's metadata, and looks at the content.
    client.call("manage_index", action="sync")
    segments = client.repository.folder / "segments"
    before = set(segments.iterdir())
    assert changes(client.call("change_impact")) == {"lib.py::LIMIT": "modified"}
    assert not mark.exists() and set(segments.iterdir()) <= before


def test_a_partial_clone_is_not_made_to_fetch(host, root, tmp_path):
    commit(write(root, {"lib.py": LIB.replace("= 1", "= 2")}))
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", f"file://{root}", "partial")
    client = host.client(clone := tmp_path / "partial")
    assert "Run `git diff`" in client.call("change_impact", base="HEAD~1")["message"]
    git(clone, "diff", "HEAD~1")
    assert changes(client.call("change_impact", base="HEAD~1")) == {"lib.py::LIMIT": "modified"}


def test_a_prototype_that_stays_does_not_hide_a_lost_body(host, repository):
    user = '#include "a.h"\nint main(void) { return f(); }\n'
    root = commit(repository({"a.h": "int f(void);\n", "a.c": "int f(void) { return 1; }\n", "main.c": user}))
    write(root, {"a.c": "int g(void) { return 1; }\n"})
    assert dangling(host.client(root).call("change_impact")) == {("main.c::main", 2)}


@pytest.mark.parametrize(
    "base", ["nope", "HEAD~9", "--all", "nope..HEAD", "HEAD:lib.py", "HEAD:", "^HEAD", "a\0b", "@{u}"]
)
def test_a_bad_revision(impact, base):
    reply = impact(base=base)
    assert reply["status"] == "not_found" and "Give `base`" in reply["message"]


def test_errors_name_the_remedy(host, repository, impact, monkeypatch):
    assert impact(symbol="parse", base="HEAD")["status"] == "invalid"
    client = host.client(repository(FILES, use_git=False))
    client.call("manage_index", action="create")
    assert "not under git" in client.call("change_impact")["message"]
    assert client.call("change_impact", symbol="parse")["tests"]
    monkeypatch.setenv("PATH", "")
    assert "cannot be run" in impact()["message"] and impact(symbol="parse")["tests"]


# A library whose second line is a constant, third a type with a field, and fourth a function; and one user of each.
LANGUAGES = {
    "typescript": {
        "lib.ts": "\nexport const MAX = 1;\nexport class Box { size = 1; }\nexport function gone() {}\n",
        "app.ts": """import { MAX, Box, gone } from "./lib";
function limit() { return `${MAX}`; }
function sized(box: Box) { return box.size; }
function calls() { gone(); }
function quiet() { return "MAX"; /* MAX */ }
""",
    },
    "go": {
        "lib.go": "package p\nconst Max = 1\ntype Box struct{ size [1]int }\nfunc gone() {}\n",
        "app.go": """package p
func limit() int { return Max }
func sized(box *Box) any { return box.size }
func calls() { gone() }
func quiet(Max int) int { return Max }
""",
    },
    "java": {
        "Lib.java": "class Lib {\nstatic final int MAX = 1;\nint size = 1;\nstatic void gone() {}\n}\n",
        "App.java": """class App extends Lib {
int limit() { return Lib.MAX; }
int sized(Lib box) { return box.size; }
void calls() { gone(); }
int quiet(int MAX, int size) { return MAX + size; }
}
""",
    },
    "csharp": {
        "Lib.cs": "class Lib {\npublic const int Max = 1;\npublic int Size => 1;\npublic static void Gone() {}\n}\n",
        "App.cs": """class App {
int limit() { return Lib.Max; }
int sized(Lib box) { return box.Size; }
void calls() { Lib.Gone(); }
int quiet(int Max) { return Max; }
}
""",
    },
    "rust": {
        "src/parts.rs": "\npub const MAX: u8 = 1;\npub struct Pack { pub size: [u8; 1] }\npub fn gone() {}\n",
        "src/lib.rs": """mod parts;
fn limit() -> u8 { crate::parts::MAX }
fn sized(pack: &parts::Pack) -> usize { pack.size.len() }
fn calls() { parts::gone(); }
fn quiet<'a>() -> &'a str { "MAX" }
""",
        "Cargo.toml": '[package]\nname = "p"\n',
    },
    "c": {
        "lib.h": "\n#define MAX 1\nstruct box { int size[1]; };\nstatic void gone(void) {}\n",
        "app.c": """#include "lib.h"
int limit(void) { return MAX; }
int sized(struct box *b) { return b->size[0]; }
void calls(void) { gone(); }
int quiet(void) { return 0; /* MAX */ }
""",
    },
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_constants_types_and_deletions_in_each_language(host, repository, language):
    root = commit(repository(files := LANGUAGES[language]))
    library, text = next(iter(files.items()))
    lines = text.replace("1", "2").splitlines(keepends=True)
    write(root, {library: "".join(lines[:3] + lines[4:])})
    affected = host.client(root).call("change_impact", depth=1)["affected"]
    uses = {re.split("[.:]", entry["symbolId"])[-1]: entry["use"] for entry in affected if entry["kind"] != "file"}
    assert uses == {"limit": "mention", "sized": "mention", "calls": "dangling"}
