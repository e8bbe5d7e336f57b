"""`read_file` with `history`."""

import random

import pytest
from committing import commit, function, subjects
from harness import NO_MODEL, codes, git, write

from satori.core.ids import Lines
from satori.history.line_diff import earlier_lines


@pytest.fixture
def client_of(host):
    return lambda root: host.client(root, **NO_MODEL)


def history(client, symbol, count=20, **arguments):
    return client.call("read_file", symbol=symbol, history=count, **arguments)


def renamed(text):
    return text.replace("def total(", "def grand_total(")


def test_a_symbol_is_followed_through_renames_moves_and_uncommitted_edits(repository, client_of):
    root = repository({})
    total, edited = function("total"), function("total", 1)
    first = commit(root, "Add", {"cart.py": total + function("tax")})
    commit(root, "Edit tax", {"cart.py": total + function("tax", 1)})
    commit(root, "Edit total", {"cart.py": edited + function("tax", 1)})
    commit(root, "Swap them", {"cart.py": function("tax", 1) + edited})
    commit(root, "Rename the file", {"shop/basket.py": function("tax", 1) + edited}, ["cart.py"])
    commit(root, "Rename total", {"shop/basket.py": function("tax", 1) + renamed(edited)})
    sums = function("mean") + renamed(edited)
    commit(root, "Move total", {"shop/basket.py": function("tax", 1), "sums.py": sums})
    client = client_of(root)
    expected = ["Move total", "Rename total", "Edit total", "Add"]

    reply = history(client, "grand_total")
    assert subjects(reply) == expected
    assert reply["commits"][-1] == {"id": first, "date": "2024-03-01", "author": "Ada", "subject": "Add"}
    assert (reply["hasMoreCommits"], reply["uncommitted"], reply["warnings"]) == (False, False, [])
    assert reply["text"].startswith("def grand_total")
    assert subjects(history(client, "tax")) == ["Edit tax", "Add"]
    assert subjects(history(client, "mean")) == ["Move total"]
    assert subjects(history(client, "shop/basket.py:4-4")) == ["Edit tax"]
    assert subjects(history(client, "sums.py:8-11")) == ["Move total", "Edit total", "Add"]
    assert len(subjects(history(client, "shop/basket.py"))) == 6
    latest = history(client, "grand_total", 2)
    assert subjects(latest) == expected[:2] and latest["hasMoreCommits"]
    assert "commits" not in client.call("read_file", symbol="tax")
    assert f'{first[:10]} 2024-03-01 Ada: "Add"' in client.text("read_file", symbol="tax", history=5)

    write(root, {"sums.py": function("fresh") + sums})
    assert subjects(history(client, "sums.py:14-17")) == ["Move total", "Edit total", "Add"]
    assert not history(client, "grand_total")["uncommitted"]
    new = history(client, "fresh")
    assert subjects(new) == [] and new["uncommitted"]
    (root / "sums.py").unlink()
    write(root, {"untracked.py": function("mean") + renamed(function("total", 1, 2)), "other.py": function("other")})
    moved = history(client, "grand_total")
    assert subjects(moved) == expected and moved["uncommitted"]
    assert "new or edited in the work tree" in client.text("read_file", file="other.py", history=3)


def test_the_edges_of_a_symbol_count_and_a_replacement_is_no_rename(repository, client_of):
    root = repository({})
    body = "def run():\n    start()\n"
    commit(root, "Add", {"a.py": f"@cached\n{body}    stop()\n\n\n{function('old')}"})
    commit(root, "Drop the last line", {"a.py": f"@cached\n{body}\n\n{function('old')}"})
    commit(root, "Drop the decorator", {"a.py": f"{body}\n\n{function('old')}"})
    commit(root, "Replace", {"a.py": f"{body}\n\n{function('new')}"})
    commit(root, "Break the file", {"a.py": f"x = (((\n{body}\n\n{function('new')}"})
    commit(root, "Mend it as CRLF", {"a.py": f"{body}\n\n{function('new')}".replace("\n", "\r\n")})
    client = client_of(root)
    assert subjects(history(client, "run")) == ["Drop the decorator", "Drop the last line", "Add"]
    assert subjects(history(client, "new")) == ["Replace"]


def test_a_rename_with_edits_is_recognised_by_the_words_of_the_name(repository, client_of):
    root = repository({})
    before = "def rule(files, path):\n    for file in files:\n        return file.match(path), file.name\n"
    after = (
        "def first_rule(files, path, base):\n    for file in files:\n        return Found(file.match(base + path))\n"
    )
    commit(root, "Add", {"a.py": before})
    commit(root, "Rework", {"a.py": after})
    assert subjects(history(client_of(root), "first_rule")) == ["Rework", "Add"]


def test_an_overload_keeps_its_history_when_another_is_put_before_it(repository, client_of):
    root = repository({})
    by_id = "  int find(int id) {\n    return rows.get(id);\n  }\n"
    by_name = "  int find(String name) {\n    return names.lookup(name);\n  }\n"
    commit(root, "By id", {"A.java": f"class A {{\n{by_id}}}\n"})
    commit(root, "By name", {"A.java": f"class A {{\n{by_name}{by_id}}}\n"})
    client = client_of(root)
    assert subjects(history(client, "A.java::A.find")) == ["By name"]
    assert subjects(history(client, "A.java::A.find#2")) == ["By id"]


def test_both_sides_of_a_merge_are_followed_and_only_a_merge_with_its_own_edit_is_listed(repository, client_of):
    root = repository({})

    def text(left, right):
        return function("total", left, *range(5), right) + function("tax")

    commit(root, "Add", {"a.py": text("l", "r")})
    git(root, "checkout", "-qb", "side")
    commit(root, "Side 1", {"a.py": text("l", "r1")})
    commit(root, "Side 2", {"a.py": text("l", "r2")})
    git(root, "checkout", "-q", "-")
    commit(root, "Main", {"b.py": text("l1", "r")}, ["a.py"], time="2020-01-01T00:00:00Z")  # Its clock was wrong.
    git(root, "merge", "-q", "side", "-m", "Clean merge")
    client = client_of(root)
    found = subjects(history(client, "total"))
    assert found == ["Side 2", "Side 1", "Main", "Add"]
    assert subjects(history(client, "tax")) == ["Add"]
    merge = client.search("clean merge", scope="history")["commits"][0]
    assert merge["isMerge"] and "b.py::total" not in merge["symbolIds"]

    write(root, {"b.py": text("both", "r2")})
    git(root, "commit", "-qa", "--amend", "-m", "Edited merge")
    assert subjects(history(client, "total")) == ["Edited merge", *found]
    assert "b.py::total" in client.search("edited merge", scope="history")["commits"][0]["symbolIds"]


def test_subfolders_worktrees_and_submodules_have_their_own_commits(repository, client_of):
    inner, root = repository({}), repository({})
    commit(inner, "Inner work", {"lib.py": function("inner")})
    commit(root, "Outside work", {"top.py": function("top")})
    commit(root, "App work", {"app/a.py": function("total")})
    git(root, "submodule", "-q", "add", inner, "sub")
    commit(root, "Add the submodule")
    client = client_of(root)
    assert subjects(history(client, "sub/lib.py::inner")) == ["Inner work"]
    assert client.search("work", scope="history", path="sub")["commits"][0]["symbolIds"] == ["sub/lib.py::inner"]

    linked = root.parent / "linked"
    git(root, "worktree", "add", "-q", linked)
    commit(linked, "Linked work", {"app/a.py": function("total", 1)})
    assert subjects(history(client_of(linked), "total")) == ["Linked work", "App work"]
    assert subjects(history(client, "total")) == ["App work"]

    app = client_of(root / "app")
    app.call("index_codebase", path=str(root / "app"))
    assert subjects(history(app, "a.py::total", path=str(root / "app"))) == ["App work"]
    found = app.search("work", scope="history", path=str(root / "app"))
    assert [(each["subject"], each["symbolIds"]) for each in found["commits"]] == [("App work", ["a.py::total"])]


def test_where_there_is_no_history_the_reply_says_why(repository, client_of, monkeypatch):
    files = {"a.py": function("total")}
    unborn, plain = client_of(repository(files)), client_of(repository(files, use_git=False))
    plain.call("index_codebase")
    for client, why in (unborn, "no commit yet"), (plain, "not under git"):
        reply = history(client, "a.py::total")
        assert reply["commits"] == [] and reply["text"] and why in reply["warnings"][0]["message"]
    assert codes(unborn.search("total", scope="history")) == ["NO_HISTORY"]
    assert plain.search("total", scope="history")["status"] == "invalid"
    monkeypatch.setenv("PATH", "")
    assert "cannot be run" in history(unborn, "a.py::total")["warnings"][0]["message"]


def test_shallow_and_partial_clones_say_what_they_lack_and_never_fetch(repository, client_of):
    origin = repository({})
    for step in range(4):
        commit(origin, f"Step number{step}", {"a.py": function("total", step) + function("tax")})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin.parent, "clone", "-q", "--depth=2", f"file://{origin}", "shallow")
    client = client_of(origin.parent / "shallow")
    reply = history(client, "total")
    assert subjects(reply) == ["Step number3"] and "git fetch --unshallow" in reply["warnings"][0]["message"]
    assert subjects(history(client, "tax")) == []
    found = client.search("step", scope="history")
    assert [each["symbolIds"] for each in found["commits"]] == [["a.py::total"], []]
    assert codes(found) == ["SHALLOW_CLONE"] and found["commits"][1]["isShallowBoundary"]
    assert subjects(client.search("step path:a.py", scope="history")) == ["Step number3"]
    git(origin.parent / "shallow", "fetch", "-q", "--unshallow")
    found = client.search("step", scope="history")
    assert len(found["commits"]) == 4 and not found["warnings"]

    for name, lacking, symbols in ("blobless", "blob:none", ["a.py"]), ("treeless", "tree:0", []):
        git(origin.parent, "clone", "-q", f"--filter={lacking}", f"file://{origin}", name)
        partial = origin.parent / name
        git(partial, "config", "protocol.file.allow", "always")
        objects = git(partial, "count-objects", "-v")
        client = client_of(partial)
        assert codes(history(client, "total")) == ["HISTORY_PARTIAL"]
        found = client.search("step", scope="history")
        assert codes(found) == ["HISTORY_PARTIAL"] and [each["symbolIds"] for each in found["commits"]] == [symbols] * 4
        assert git(partial, "count-objects", "-v") == objects


def test_each_function_has_exactly_its_commits_after_any_edits_moves_and_renames(repository, client_of):
    chance = random.Random(2)
    root = repository({})
    files = {"a.py": [0, 1, 2], "b.py": [3, 4, 5]}
    names = {number: f"f{number}" for number in range(6)}
    changes = {number: [] for number in names}
    expected = {number: ["0"] for number in names}

    def text(number):
        return function(f"body{number}", *changes[number]).replace(f"def body{number}", f"def {names[number]}")

    for step in range(40):
        number = chance.choice(list(names))
        home = next(file for file in files if number in files[file])
        action = chance.choice(["edit", "rename", "move", "shuffle", "rename file"]) if step else ""
        if action == "edit":
            changes[number].append(step)
        elif action == "rename":
            names[number] = f"g{step}"
        elif action == "move":
            files[home].remove(number)
            next(files[file] for file in files if file != home).append(number)
        elif action == "shuffle":
            chance.shuffle(files[home])
        elif action == "rename file":
            files[f"file{step}.py"] = files.pop(home)
        if action in ("edit", "rename", "move"):
            expected[number].insert(0, str(step))
        texts = {file: "".join(map(text, numbers)) for file, numbers in files.items()}
        commit(root, str(step), texts, [] if home in files else [home])
    client = client_of(root)
    assert {number: subjects(history(client, name, 50)) for number, name in names.items()} == expected


def test_lines_are_found_again_after_any_edits_around_them():
    chance = random.Random(1)
    for _ in range(300):
        old = [b"line %d" % at if chance.random() < 0.7 else b"}" for at in range(30)]
        start = chance.randrange(25)
        old[start], old[start + 4] = b"first", b"last"
        before, after = ([it for it in side if chance.random() < 0.8] for side in (old[:start], old[start + 5 :]))
        for side in before, after:
            side.insert(chance.randint(0, len(side)), chance.choice([b"new", b"}"]))
        new = [*before, *old[start : start + 2], b"inserted", *old[start + 2 : start + 5], *after]
        assert earlier_lines(new, old, Lines(len(before) + 1, len(before) + 6)) == (start + 1, start + 5)
        assert earlier_lines(new, old, Lines(len(before) + 3, len(before) + 3)) is None


def test_an_empty_file_has_its_commits(repository, client_of):
    root = repository({})
    commit(root, "Add", {"shop/__init__.py": "", "cart.py": function("total")})
    commit(root, "Empty the cart", {"cart.py": ""})
    write(root, {"fresh.py": ""})
    client = client_of(root)
    added, emptied, fresh = (history(client, path) for path in ("shop/__init__.py", "cart.py", "fresh.py"))
    assert (subjects(added), added["uncommitted"], added["warnings"]) == (["Add"], False, [])
    assert subjects(emptied) == ["Empty the cart", "Add"]
    assert (subjects(fresh), fresh["uncommitted"]) == ([], True)
