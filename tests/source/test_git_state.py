"""Git's `core.ignoreCase`, and repositories that git will not list."""

import os
import shutil
import subprocess

import pytest
from harness import git, outlast_a_clock_tick, write

from satori.source.git_index import BadIndex, tracked_paths
from satori.source.scan import Scanner

FILES = {".gitignore": "gen/\n", "a.py": "", "gen/kept.py": "", "gen/scratch.py": ""}


def scanned(scanner):
    listing, _ = scanner.scan()
    return {path for path in scanner.files if path.endswith(".py")}, listing.flaws


def listed_by_git(root):
    paths = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    return {path for path in paths if path.endswith(".py")}


def test_ignore_case_is_followed_as_it_changes(repository):
    paths = ["Gen/a.py", "B.TMP.py", "sub/Deep/c.py", "É.py", "Keep.tmp.py", "x1.py", "D.py"]
    root = repository(
        dict.fromkeys(paths, "") | {".gitignore": "gen/\n*.tmp.py\n/SUB/deep\né.py\n!keep.*\n[X-Z]1.py\n"}
    )
    scanner, seen = Scanner(str(root)), []
    for value in ("false", "true"):
        git(root, "config", "core.ignoreCase", value)
        seen.append(scanned(scanner)[0])
        assert seen[-1] == listed_by_git(root)
    scanner.close()
    assert seen[0] != seen[1] == {"É.py", "Keep.tmp.py", "D.py"}


def test_a_file_is_tracked_under_another_case(repository):
    root = repository(FILES)
    git(root, "config", "core.ignoreCase", "true")
    git(root, "add", "-f", "gen/kept.py", "gen/scratch.py")
    (root / "gen").rename(root / "Gen")
    outlast_a_clock_tick()
    scanner = Scanner(str(root))
    assert scanned(scanner)[0] == {"a.py", "Gen/kept.py", "Gen/scratch.py"}
    git(root, "update-index", "--force-remove", "gen/scratch.py")
    assert scanned(scanner)[0] == {"a.py", "Gen/kept.py"}
    scanner.close()


@pytest.fixture
def refusing_git(tmp_path, monkeypatch):
    """The real git, under its own switch for testing what it does with another user's repository."""

    def refuse(root):
        script = f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec "{shutil.which("git")}" "$@"\n'
        write(tmp_path, {"bin/git": script})
        (tmp_path / "bin/git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
        assert "safe.directory" in subprocess.run(["git", "status"], cwd=root, capture_output=True, text=True).stderr

    return refuse


def test_a_refused_repository_keeps_its_tracked_files_and_runs_nothing(repository, refusing_git, tmp_path):
    root = repository(FILES | {"GEN/b.py": "", "hook": f"#!/bin/sh\ntouch {tmp_path}/ran\n", "ignored": "a.py\n"})
    (root / "hook").chmod(0o755)
    git(root, "add", "-f", "gen/kept.py")
    for key, value in {"fsmonitor": root / "hook", "excludesFile": root / "ignored", "ignoreCase": "true"}.items():
        git(root, "config", f"core.{key}", value)
    refusing_git(root)
    assert scanned(Scanner(str(root), watch=False)) == ({"a.py", "gen/kept.py"}, [])
    assert not (tmp_path / "ran").exists()


def test_an_index_that_nothing_can_read_is_reported(repository, refusing_git):
    root = repository(FILES)
    git(root, "add", "-f", "gen/kept.py")
    git(root, "update-index", "--split-index")
    refusing_git(root)
    files, (flaw,) = scanned(Scanner(str(root), watch=False))
    assert files == {"a.py"} and "split index" in flaw and f"`git status` work in {root}" in flaw


def test_a_strangers_git_folder_lifts_no_ignore_rule(repository, refusing_git, monkeypatch):
    root = repository(FILES)
    git(root, "add", "-f", "gen/kept.py")
    refusing_git(root)
    real_lstat = os.lstat

    def lstat(path, **options):  # Only root could really give the folder away.
        status = real_lstat(path, **options)
        return os.stat_result((*status[:4], status.st_uid + 1, *status[5:])) if path == f"{root}/.git" else status

    monkeypatch.setattr(os, "lstat", lstat)
    files, (flaw,) = scanned(Scanner(str(root), watch=False))
    assert files == {"a.py"} and "belongs neither to you" in flaw


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
@pytest.mark.parametrize("version", [2, 3, 4])
def test_the_index_reads_as_git_lists_it(tmp_path, version, object_format):
    paths = [*("a" * length for length in range(1, 10)), "d/é x.py", f"d/{'long' * 50}/a", "e"]
    git(write(tmp_path, dict.fromkeys([*paths, "later"], "")), "init", "-q", f"--object-format={object_format}")
    git(tmp_path, "add", *paths)
    if version > 2:
        git(tmp_path, "add", "--intent-to-add", "later")
    git(tmp_path, "update-index", f"--index-version={version}")
    index = (tmp_path / ".git/index").read_bytes()
    assert index[7] == version
    assert tracked_paths(f"{tmp_path}/.git") == git(tmp_path, "ls-files", "-z").encode().split(b"\0")[:-1]
    for length in range(0, len(index), 37):
        write(tmp_path, {".git/index": index[:length]})
        with pytest.raises(BadIndex):
            tracked_paths(f"{tmp_path}/.git")
