"""Absolute paths in `include` and `exclude`."""

import json

from harness import commit_all, git, outlast_a_clock_tick, write

from satori.source.scan import Scanner

FILES = dict.fromkeys(["a.py", "gen/a.py", "gen/keep.py", "src/gen/a.py", "out/a.py"], "") | {".gitignore": "out/\n"}


def indexed(root, scanner=None, **index):
    if index:
        write(root, {"satori.toml": "[index]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in index.items())})
    scanner = scanner or Scanner(str(root), watch=False)
    scanner.scan()
    return {path for path in scanner.files if path.endswith(".py")}


def test_every_spelling_of_a_folder_excludes_it(tmp_path, monkeypatch):
    root = write(tmp_path / "my [repo]", FILES)
    (tmp_path / "link").symlink_to(root)
    monkeypatch.setenv("HOME", str(tmp_path))
    for pattern in ("/gen", f"{root}/gen", f"{root}/gen/", f"{root}/g*/*.py", f"{tmp_path}/link/gen", "~/link/gen"):
        assert indexed(root, exclude=[pattern]) == {"a.py", "src/gen/a.py"}, pattern


def test_include_and_negation(tmp_path):
    root = write(tmp_path, FILES)
    found = indexed(root, include=[f"{root}/out/"], exclude=[f"{root}/gen/*", f"!{root}/gen/keep.py"])
    assert found == {"a.py", "gen/keep.py", "src/gen/a.py", "out/a.py"}


def test_the_anchored_reading_wins_while_it_names_something(tmp_path):
    root, inner = write(tmp_path, FILES), f"{str(tmp_path)[1:]}/gen/a.py"
    scanner = Scanner(str(root), watch=False)
    indexed(root, scanner, exclude=[f"{root}/gen"])
    outlast_a_clock_tick()
    assert "gen/a.py" not in indexed(root, scanner)
    write(root, {inner: ""})
    assert {"gen/a.py", inner} & indexed(root, scanner) == {"gen/a.py"}


def test_a_path_in_the_main_checkout_holds_in_its_worktrees(repository):
    root = repository(FILES)
    expected = indexed(root, exclude=[f"{root}/gen"])
    commit_all(root)
    git(root, "worktree", "add", "-q", "trees/fix")
    assert indexed(root / "trees/fix") == expected == {"a.py", "src/gen/a.py"}
    assert indexed(root / "trees/fix", exclude=[f"{root}/trees/fix/gen"]) == expected
