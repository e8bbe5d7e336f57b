"""Which commit `change_impact` compares with."""

import subprocess

import pytest
from harness import codes, git, write

OWN = {"own.py::own": "modified"}
AGAINST_THE_TIP = OWN | {"later.py": "deleted", "later.py::later": "deleted"}


def commit(root, files, message="a commit"):
    git(write(root, files), "add", ".")
    git(root, "commit", "-m", message)


def id_of(root, revision):
    return subprocess.check_output(["git", "-C", root, "rev-parse", revision], text=True).strip()


def changes(reply):
    assert reply["status"] == "ok", reply
    return {entry["symbolId"]: entry["change"] for entry in reply["changed"]}


@pytest.fixture
def root(repository):
    """The branch `topic` is checked out. Both it and `main` have one commit since the tag `fork`."""
    root = repository({"own.py": "def own(): return 1\n"})
    git(root, "checkout", "-B", "main")
    commit(root, {}, "wait... first")
    git(root, "tag", "fork")
    commit(root, {"later.py": "def later(): pass\n"})
    git(root, "checkout", "-b", "topic", "fork")
    commit(root, {"own.py": "def own(): return 2\n"})
    return root


@pytest.fixture
def impact(host, root):
    client = host.client(root)
    return lambda base: client.call("change_impact", base=base)


def test_what_main_added_later_is_no_change_of_the_branch(host, root, impact):
    fork = id_of(root, "fork")
    for base in ("main", "main...", "main...HEAD", "main...@", "main...topic", "fork..HEAD", "HEAD^{/wait...}"):
        reply = impact(base)
        assert (changes(reply), reply["baseCommit"], codes(reply)) == (OWN, fork, codes(impact("HEAD"))), base
    client = host.client(root)
    assert f"since the merge base with main ({fork[:10]})" in client.text("change_impact", base="main")
    assert f"No changes since HEAD ({id_of(root, 'HEAD')[:10]})" in client.text("change_impact")


def test_two_dots_compare_with_the_tip_and_say_so(root, impact):
    for base in ("main..HEAD", "main.."):
        reply = impact(base)
        assert (changes(reply), reply["baseCommit"]) == (AGAINST_THE_TIP, id_of(root, "main"))
        assert "BASE_DIVERGED" in codes(reply)


def test_a_range_must_end_at_the_work_tree(impact):
    for base in ("fork...main", "fork..main", "...main"):
        reply = impact(base)
        assert reply["status"] == "invalid" and "Check that out" in reply["message"]


def test_no_part_of_a_range_is_an_option(impact, tmp_path):
    option = f"--output={tmp_path}/written"
    for base in (option, f"{option}...HEAD", f"main...{option}", "--all..", "main..--all", "--octopus", "main....HEAD"):
        assert impact(base)["status"] == "not_found", base
    assert not (tmp_path / "written").exists()


def test_an_unborn_branch_and_unrelated_histories(root, impact):
    git(root, "checkout", "--orphan", "apart")
    for base in ("HEAD", "@", "HEAD...HEAD"):
        reply = impact(base)
        assert (changes(reply), reply["baseCommit"]) == ({"own.py": "added", "own.py::own": "added"}, None)
    assert "no commit yet" in impact("main")["message"]
    assert changes(impact("main..HEAD")) == AGAINST_THE_TIP
    commit(root, {})
    message = impact("main")["message"]
    assert "unrelated histories" in message and "`main..HEAD`" in message
    assert changes(impact("main..HEAD")) == AGAINST_THE_TIP


def test_a_shallow_clone(host, root, tmp_path):
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", f"file://{root}", "shallow")
    client = host.client(tmp_path / "shallow")
    assert "git fetch --unshallow" in client.call("change_impact", base="origin/main")["message"]
    assert "shallow" in client.call("change_impact", base="HEAD~1")["message"]
    git(tmp_path / "shallow", "fetch", "--unshallow")
    assert changes(client.call("change_impact", base="origin/main")) == OWN


def test_what_a_merge_in_progress_brings_is_no_change_of_the_branch(root, impact):
    git(root, "checkout", "-b", "side", "fork")
    commit(root, {"side.txt": "aside\n"})
    git(root, "checkout", "topic")
    git(root, "merge", "--no-commit", "side", "main")
    reply = impact("main")
    assert (changes(reply), reply["baseCommit"]) == (OWN | {"side.txt": "added"}, id_of(root, "main"))
    assert "later.py" in changes(impact("HEAD"))


def test_a_conflict_in_a_linked_worktree(host, root, tmp_path):
    git(root, "checkout", "main")
    commit(root, {"own.py": "def own(): return 3\n"})
    git(root, "worktree", "add", linked := tmp_path / "linked", "topic")
    with pytest.raises(subprocess.CalledProcessError):
        git(linked, "merge", "main")
    write(linked, {"own.py": "def own(): return 5\n"})
    assert changes(host.client(linked).call("change_impact", base="main")) == OWN


def test_several_merge_bases_are_reported(root, impact):
    git(root, "merge", "--no-edit", "main")
    git(root, "checkout", "main")
    git(root, "merge", "--no-edit", "topic~1")
    git(root, "checkout", "topic")
    assert "BASE_DIVERGED" in codes(impact("main"))
