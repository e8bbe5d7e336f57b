"""`search_codebase` with `scope: "history"`."""

import json
import re
import subprocess

import pytest
from committing import commit, function, subjects
from harness import NO_MODEL, codes, git, until, write

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def client_of(host):
    return lambda root: host.client(root, **NO_MODEL)


def find(client, query, **arguments):
    return client.search(query, scope="history", **arguments)


def test_commits_are_found_by_words_ids_and_operators(repository, client_of):
    root = repository({})
    first = commit(root, "Add the cart", {"shop/cart.py": function("total")})
    commit(root, "Fix rounding\n\nThe parseAmount call lost cents.\nCloses #7", {"shop/cart.py": function("total", 1)})
    commit(root, "Describe the cart and its rounding in a guide", {"docs/guide.md": "# Guide\n"})
    commit(root, "Draw a logo", {"docs/logo.png": b"\x89PNG\0"})
    client = client_of(root)
    add, fix, describe = "Add the cart", "Fix rounding", "Describe the cart and its rounding in a guide"
    for query, expected in {
        "cart rounded": [describe, add, fix],
        "parse amounts": [fix],
        "#7": [fix],
        first[:7]: [add],
        f"see {first.upper()}": [add],
        "must:cart": [describe, add],
        "add must:cart": [add, describe],
        "cart exclude:guide": [add],
        r'regex:"^Closes #\d+$"': [fix],
        "regex:^(Add|Fix)": [fix, add],
        "rounding path:shop": [fix],
        "rounding -path:shop": [describe],
        "rounding lang:markdown": [describe],
        "path:shop/*.py": [fix, add],
        "path:*.png": ["Draw a logo"],
        "--all --output=x": [],
    }.items():
        assert subjects(find(client, query)) == expected, query
    assert subjects(find(client, "cart", path="shop")) == [add]
    assert find(client, "cents")["commits"][0]["excerpt"] == "The parseAmount call lost cents."
    assert find(client, r"regex:#\d")["commits"][0]["excerpt"] == "Closes #7"
    assert codes(find(client, "cart author:Test")) == ["UNKNOWN_OPERATOR"]
    cut = find(client, "cart", limit=1)
    assert (
        cut["hasMore"] and len(client.call("search_codebase", **cut["recommendedNextAction"]["args"])["commits"]) == 2
    )
    assert client.text("search_codebase", query="absent", scope="history") == "No matches in 4 commits."
    assert "earlier name" in client.text("search_codebase", query="logo path:shop", scope="history")
    for refused in find(client, "cart kind:class"), find(client, "regex:("), find(client, "cart", groupBy="line"):
        assert refused["status"] == "invalid"


def test_symbols_are_the_innermost_and_have_the_ids_of_today(repository, client_of):
    root = repository({})

    def text(step, name="total"):
        methods = function("total", step).replace("def total", f"def {name}") + function("tax")
        return "class Cart:\n" + "".join(f"    {line}".rstrip() + "\n" for line in methods.splitlines())

    kept = function("kept", *range(20))
    commit(root, "Add", {"a.py": text(0) + kept + function("mover", 0) + function("doomed", 0)})
    commit(root, "Alpha", {"a.py": text(1) + kept + function("mover", 1) + function("doomed", 1)})
    commit(root, "Beta", {"a.py": "import os\n" + text(1, "sum") + kept, "c.py": function("mover", 1)})
    git(root, "mv", "a.py", "b.py")
    commit(root, "Gamma")
    git(root, "mv", "b.py", "d.py")
    commit(root, "Delta")
    client = client_of(root)
    (alpha,), (beta,), (gamma,) = (find(client, word)["commits"] for word in ("alpha", "beta", "gamma"))
    assert alpha["symbolIds"] == ["d.py::Cart.sum", "c.py::mover", "a.py::doomed"]
    assert alpha["goneSymbolIds"] == ["a.py::doomed"]
    assert set(beta["symbolIds"]) == {"d.py", "d.py::Cart.sum", "c.py::mover", "a.py::doomed"}
    assert gamma["symbolIds"] == ["d.py"]
    assert client.call("read_file", symbol=alpha["symbolIds"][0])["status"] == "ok"
    assert "a.py::doomed (gone)" in client.text("search_codebase", query="alpha", scope="history")

    many = {"tests/test_e.py": function("test_wide"), "e.py": "".join(map(function, [*"abcdefg", "wide"]))}
    wide = commit(root, "Go wide", many)
    lines = client.text("search_codebase", query="wide", scope="history").splitlines()
    assert (lines[1].strip(), lines[-2].strip()) == ("e.py::wide", "(3 more)")
    assert find(client, "wide path:tests")["commits"][0]["symbolIds"][0] == "tests/test_e.py::test_wide"
    commit(root, f"Undo {wide}")
    commit(root, " ".join(re.findall(r"\d+|\D+", wide)))
    assert subjects(find(client, wide[:12])) == ["Go wide", f"Undo {wide}"]
    assert "test_wide" in client.text("search_codebase", query=wide, scope="history")


def test_a_revision_finds_its_commit(repository, client_of):
    root = repository({})
    commit(root, "Start")
    git(root, "tag", "-a", "-m", "The first", "v1.2")
    git(root, "branch", "release")
    commit(root, "Release what follows v1.2")
    commit(root, "Take 1 or 2")
    commit(root, "Undone")
    git(root, "tag", "v2.0")
    git(root, "reset", "-q", "--hard", "HEAD~")
    client = client_of(root)
    for query, expected in {
        "HEAD": ["Take 1 or 2"],
        "HEAD~2": ["Start"],
        "HEAD^ must:Release": ["Release what follows v1.2"],
        "v1.2": ["Start", "Release what follows v1.2"],
        "release": ["Release what follows v1.2", "Start"],
    }.items():
        reply = find(client, query)
        assert (subjects(reply), codes(reply)) == (expected, []), query
    aside = find(client, "v2.0")
    assert (subjects(aside), codes(aside)) == ([], ["NOT_SEARCHED"])


def test_text_compares_only_the_likeliest_files_and_says_so(repository, client_of):
    root = repository({})
    names = [*(f"a{number}" for number in range(29)), "refunds"]
    id = commit(root, "Handle refunds", {f"{name}.py": function("run") for name in names})
    client = client_of(root)
    lines = client.text("search_codebase", query="refunds", scope="history").splitlines()
    assert (lines[1].strip(), lines[-2].strip()) == ("refunds.py::run", "(10 more; 14 files not compared)")
    (whole,) = find(client, "refunds")["commits"]
    assert len(whole["symbolIds"]) == 30 and "unexaminedFileCount" not in whole
    for query in id, "HEAD":
        assert client.text("search_codebase", query=query, scope="history").count("::run") == 30


def test_a_search_sees_head_as_it_is(repository, client_of):
    root = repository({})
    first = commit(root, "Work one")
    client = client_of(root)

    def seen():
        return subjects(find(client, "must:Work"))

    assert seen() == ["Work one"]
    second = commit(root, "Work two")
    assert seen() == ["Work two", "Work one"]
    git(root, "commit", "-q", "--amend", "--allow-empty", "-m", "Work amended")
    assert seen() == ["Work amended", "Work one"]
    assert subjects(find(client, second)) == []
    git(root, "reset", "-q", "--hard", first)
    assert seen() == ["Work one"]
    git(root, "checkout", "-q", second)
    assert seen() == ["Work two", "Work one"]
    git(root, "replace", "--graft", second)
    assert seen() == ["Work two"]


def test_withheld_files_and_secrets_stay_out_and_no_configured_program_runs(repository, client_of):
    root = repository({})
    hidden = {".env": "KEY=1\n", "private/plan.py": function("plan"), "local.py": function("local")}
    commit(root, f"Configure with {TOKEN} \x1b[2J", hidden | {"a.py": function("total")})
    git(root, "rm", "-q", "--cached", "local.py")
    rules = {".gitignore": "local.py\n", ".satoriignore": "private/\n", ".gitattributes": "* diff=own filter=own\n"}
    commit(root, "Publish", rules | {"public.py": function("plan")}, ["private/plan.py"])
    program = write(root.parent, {"program": f"#!/bin/sh\ntouch {root.parent}/ran\n"}) / "program"
    program.chmod(0o755)
    for key in "diff.external", "diff.own.textconv", "filter.own.clean", "core.fsmonitor", "gpg.program":
        git(root, "config", key, program)
    git(root, "config", "log.showSignature", "true")
    write(root, {"a.py": function("total") + function("fresh")})
    client = client_of(root)

    found = find(client, "configure publish")
    text = client.text("search_codebase", query="configure publish", scope="history")
    read = client.text("read_file", symbol="total", history=5)
    for shown in json.dumps(found), text, read:
        assert "Configure" in shown
        assert not any(word in shown for word in (TOKEN, ".env", "private", "local", "\x1b"))
    assert "SECRET_MASKED" in codes(found)
    for query in f"must:{TOKEN[:12]}", "path:.env", "path:private", "path:local.py":
        assert subjects(find(client, query)) == []
    assert codes(find(client, "path:private")) == ["NOT_SEARCHED"] and not codes(find(client, "path:absent"))
    published = client.call("read_file", symbol="plan", history=5)
    assert subjects(published) == ["Publish"] and codes(published) == ["HISTORY_PARTIAL"]
    assert subjects(client.call("read_file", symbol="fresh", history=5)) == []
    assert not (root.parent / "ran").exists()


def test_a_repeated_search_follows_todays_rules_and_names(repository, client_of):
    root = repository({})
    commit(root, "Add", {"a.py": function("total", *range(5)), "b.py": function("tax")})
    client = client_of(root)

    def symbols():
        return sorted(find(client, "add")["commits"][0]["symbolIds"])

    assert symbols() == symbols() == ["a.py::total", "b.py::tax"]
    write(root, {".satoriignore": "b.py\n"})
    assert symbols() == ["a.py::total"]
    git(root, "mv", "a.py", "c.py")
    commit(root, "Move")
    assert symbols() == ["c.py::total"]


def test_a_long_history_is_read_behind_the_answers_and_again_after_a_kill(own_world):
    root = own_world.repository({})
    head = git(root, "symbolic-ref", "HEAD").strip()
    messages = ["The oldest", *(f"Step {number}" for number in range(3000))]
    stream = "".join(
        f"commit {head}\ncommitter A <a@example.invalid> {1_700_000_000 + at} +0000\ndata {len(message)}\n{message}\n"
        for at, message in enumerate(messages)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream, text=True, check=True)
    hasty = own_world.client(root, **NO_MODEL, SATORI_WAIT_SECONDS="0")
    first = hasty.once("search_codebase", query="oldest", scope="history")
    assert subjects(first) == [] and 0 < first["searchedCommitCount"] < 3001
    assert f"latest {first['searchedCommitCount']:,} commits" in first["warnings"][0]["message"]
    assert codes(first) == ["HISTORY_PARTIAL"]
    until(lambda: subjects(hasty.once("search_codebase", query="oldest", scope="history")))

    (child,) = own_world.processes("satori.history.child")
    child.kill()
    done = own_world.run("search", "oldest", "--scope", "history", cwd=root, **NO_MODEL)
    assert '"The oldest"' in done.stdout and not done.stderr
    own_world.close_clients()
    (host,) = own_world.processes("satori.host")
    host.kill()
    until(lambda: not own_world.processes("satori.history.child"))
