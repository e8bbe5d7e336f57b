"""Changes that come with no ordinary write to a watched file."""

import mmap
import os
import shutil
from pathlib import Path

import pytest
from harness import commit_all, git, ids, outlast_a_clock_tick, write


def define(name):
    return f"def fly_{name}(): pass\n"


def found(client):
    """From an index at rest, so that the next change has to be noticed for what it is."""
    first = sorted(ids(client.search("fly")))
    outlast_a_clock_tick()
    assert sorted(ids(client.search("fly"))) == first
    return first


def two_branches(root):
    commit_all(root)
    git(root, "branch", "-M", "first")
    git(root, "checkout", "-qb", "second")
    git(root, "rm", "-q", "a.py")
    commit_all(write(root, {"b.py": define("b"), "both.py": define("new"), "sub/c.py": define("c")}))
    git(root, "checkout", "-q", "first")
    return root


BASE = {"a.py": define("a"), "both.py": define("old")}
FIRST, SECOND = ["a.py::fly_a", "both.py::fly_old"], ["b.py::fly_b", "both.py::fly_new", "sub/c.py::fly_c"]


def test_a_fast_forward_while_no_host_runs(own_world):
    root = two_branches(own_world.repository(BASE))
    outlast_a_clock_tick()
    assert own_world.run("search", "fly", cwd=root).returncode == 0
    own_world.run("terminate")
    git(root, "merge", "-q", "--ff-only", "second")
    assert git(root, "status", "--porcelain") == ""
    outlast_a_clock_tick()
    assert found(own_world.client(root)) == SECOND


def test_a_branch_is_checked_out_and_at_once_the_first_again(world):
    root = two_branches(world.repository(BASE))
    client = world.client(root)
    assert found(client) == FIRST
    generation = client.settle()["generation"]
    git(root, "checkout", "-q", "second")
    git(root, "checkout", "-q", "first")
    assert (found(client), client.search("fly")["generation"]) == (FIRST, generation)
    search = {"name": "search_codebase", "arguments": {"query": "fly"}}
    for _ in range(5):  # Now with a sync under way while the files change back.
        git(root, "checkout", "-q", "second")
        client.send({"id": "race", "method": "tools/call", "params": search})
        git(root, "checkout", "-q", "first")
        client.receive()
        assert found(client) == FIRST
    git(root, "checkout", "-q", "second")
    assert found(client) == SECOND


def test_a_write_through_a_map_shows_once_the_map_is_closed(world):
    root = world.repository({"a.py": define("a")})
    client = world.client(root)
    with (root / "a.py").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[8:9] = b"b"
        found(client)
        mapped[8:9] = b"c"  # The page is already dirty, so not even the file's times change.
    assert found(client) == ["a.py::fly_c"]


def test_the_audit_finds_what_causes_no_event(host, repository, monkeypatch):
    monkeypatch.setattr("satori.index.repository.AUDIT_SECONDS", 0)
    root = repository({"mapped.py": define("a"), "linked.py": define("a")})
    client = host.client(root)
    found(client)
    os.link(root / "linked.py", root.with_name("elsewhere"))
    root.with_name("elsewhere").write_text(define("b"))
    with (root / "mapped.py").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[8:9] = b"b"
        host.indexer.tick()
        assert found(client) == ["linked.py::fly_b", "mapped.py::fly_b"]


def test_a_file_is_written_under_another_of_its_names(world, tmp_path):
    root = world.repository({"a.py": define("a"), "c.py": define("c"), "e.py": define("e")})
    os.link(root / "a.py", tmp_path / "outside")
    client = world.client(root)
    found(client)
    assert client.call("manage_index", action="status")["freshness"]["checkedFiles"] == 1
    (tmp_path / "outside").write_text(define("b"))
    assert found(client) == ["a.py::fly_b", "c.py::fly_c", "e.py::fly_e"]

    os.link(root / "c.py", root / "d.py")
    write(root, {"d.py": define("d")})
    assert found(client) == ["a.py::fly_b", "c.py::fly_d", "d.py::fly_d", "e.py::fly_e"]

    (root / "d.py").unlink()  # One link takes the place of another.
    os.link(root / "e.py", root / "d.py")
    write(root, {"d.py": define("f")})
    assert found(client) == ["a.py::fly_b", "c.py::fly_d", "d.py::fly_f", "e.py::fly_f"]


@pytest.mark.parametrize("how", ["deleted", "renamed", "its parent renamed"])
@pytest.mark.parametrize("asked_meanwhile", [False, True])
def test_the_root_is_replaced(world, tmp_path, how, asked_meanwhile):
    root = write(tmp_path / "parent/root", {"a.py": define("a"), "sub/b.py": define("b")})
    git(root, "init", "-q")
    client = world.client(root)
    found(client)
    if how == "deleted":
        shutil.rmtree(root)
    else:
        (root if how == "renamed" else root.parent).rename(tmp_path / "old")
    if asked_meanwhile:
        assert client.search("fly")["status"] == "not_found"
    git(write(root, {"a.py": define("c"), "sub/d.py": define("d")}), "init", "-q")
    assert found(client) == ["a.py::fly_c", "sub/d.py::fly_d"]
    write(root, {"sub/d.py": define("e")})
    assert found(client) == ["a.py::fly_c", "sub/d.py::fly_e"]


def test_the_root_is_renamed_edited_and_renamed_back(world):
    root = world.repository({"sub/a.py": define("a")})
    client = world.client(root)
    found(client)
    moved = write(root.rename(root.with_name(f"{root.name}-moved")), {"sub/a.py": define("b")})
    assert found(world.client(moved)) == ["sub/a.py::fly_b"]
    moved.rename(root)
    assert found(client) == ["sub/a.py::fly_b"]


@pytest.mark.parametrize("restart", [False, True])
def test_rules_change_where_no_folder_is_watched(start_host, repository, tmp_path, restart):
    names = ["a.py", "b.py", "c.py", "d.sh"]
    root, home = repository(dict.fromkeys(names, "# fly\n")), Path.home()
    (root / "satori.toml").symlink_to(write(tmp_path, {"settings": ""}) / "settings")
    host = start_host()
    client = host.client(root)
    assert found(client) == names
    for folder, files, left_out in [
        (home, {".config/git/ignore": "a.py\n"}, "a.py"),
        (home, {".config/git/ignore": "b.py\n"}, "b.py"),
        (home, {".gitconfig": "[core]\nexcludesFile = ~/other\n"}, ""),
        (home, {"other": "c.py\n"}, "c.py"),
        (root, {".git/info/exclude": "!c.py\na.py\n"}, "a.py"),
        (root, {".git/info/exclude": "!c.py\n"}, ""),
        (tmp_path, {"settings": '[index]\nprofile = "minimal"\n'}, "d.sh"),
        (tmp_path, {"settings": '[index]\nprofile = "default"\n'}, ""),
    ]:
        if restart:
            client.call("manage_index", action="sync")
            host.close()
            client = (host := start_host()).client(root)
        write(folder, files)
        assert found(client) == [name for name in names if name != left_out], files
