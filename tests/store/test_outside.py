"""What holds for Milvus and for LANCEDB_PATH alike: a base is one table of ours there, for as long as it is needed."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import lancedb
import pytest
from harness import codes, commit_all, git, write
from stored import EDIT, contents, flip, load, manifest_of, new_repository

from satori.index import catalog
from satori.models.vector_config import Credentials
from satori.store.vector_stores import claims, outside
from satori.store.vector_stores.records import read_record, record_name


@pytest.fixture(params=["milvus", "lancedb"])
def store(request, host_with, tmp_path):
    if request.param == "milvus":
        server = request.getfixturevalue("milvus")
        host, names = request.getfixturevalue("milvus_host"), server.tables

        def add(name):
            server.copy_schema(server.names()[-1], name)
    else:
        folder = tmp_path / "tables"
        host = host_with(LANCEDB_PATH=str(folder))

        def names():
            return sorted(path.stem for path in folder.iterdir())

        def add(name):
            shutil.copytree(folder / f"{names()[-1]}.lance", folder / f"{name}.lance")

    def create(root):
        reply = host.call(root, "manage_index", action="create", confirm=True)
        assert (reply["status"], reply["warnings"]) == ("ok", []), reply
        return name_of(root)

    def name_of(root):
        return record_name(manifest_of(host.folder(root)).segments[0])

    def sweep():
        """Clearing any folder, even one without an index, drops whatever nothing needs."""
        return host.call(tmp_path, "manage_index", action="clear")["warnings"]

    root = new_repository(tmp_path / "repo")
    return SimpleNamespace(host=host, root=root, names=names, add=add, create=create, name_of=name_of, sweep=sweep)


def test_a_base_is_one_table_and_only_ours_are_ever_dropped(store):
    host, root = store.host, store.root
    first = store.create(root)
    base = load(host.folder(root)).segments[0]
    assert store.names() == [first] and first.startswith(claims.prefix())
    assert read_record(base.folder).rows == len(base.chunks) and not (base.folder / "lance").exists()
    others = ["invoices", f"{first}_copy", claims.prefix() + "0" * 16, f"satori_{'0' * 16}_{first[-16:]}"]
    for name in others:
        store.add(name)

    assert host.manage(write(root, EDIT), "reindex")["warnings"] == store.sweep() == []
    assert store.names() == sorted([first, store.name_of(root), *others])  # `base` is a reader that pins the first.
    del base
    host.manage(root, "sync")
    assert store.sweep() == [] and store.names() == sorted([store.name_of(root), *others])
    assert host.search(root, "dog")["results"][0]["symbolId"] == "b.py::stroll"
    assert host.manage(root, "clear")["warnings"] == []
    assert store.names() == sorted(others) and claims.claimed() == {}


def test_worktrees_share_a_table_until_the_last_is_cleared(store, tmp_path):
    commit_all(store.root)
    name = store.create(store.root)
    git(store.root, "worktree", "add", "-q", branch := tmp_path / "branch")
    assert store.create(branch) == name
    store.host.manage(store.root, "clear")
    assert store.names() == [name]
    store.host.manage(branch, "clear")
    assert store.names() == []


def test_a_copied_state_root_writes_its_own_and_leaves_the_originals(store, tmp_path, monkeypatch):
    host, original = store.host, store.create(store.root)
    host.stop()
    monkeypatch.setenv("SATORI_HOME", str(shutil.copytree(os.environ["SATORI_HOME"], tmp_path / "copy")))
    catalog.index_folder.cache_clear()
    assert host.manage(store.root, "sync")["warnings"] == store.sweep() == []
    assert store.names() == sorted({original, store.name_of(store.root)}) != [original]
    host.stop()
    (left,) = outside.drop_all(host.env)
    assert original[:-16] in left and store.names() == [original]


def test_damaged_codes_come_back_without_embedding(store, redone):
    host, name = store.host, store.create(store.root)
    host.stop()
    before = contents(load(folder := host.folder(store.root)))
    flip(next(folder.glob("segments/*/codes.bin")))
    redone.clear()
    assert codes(host.manage(store.root, "repair")) == ["INDEX_DAMAGED"]
    assert (contents(load(folder)), redone.embedded, store.name_of(store.root)) == (before, [], name)


@pytest.mark.parametrize("harm", [flip, Path.unlink])
def test_a_damaged_table_in_the_users_folder_is_written_again(host_with, tmp_path, redone, harm):
    host, root = host_with(LANCEDB_PATH=str(folder := tmp_path / "tables")), new_repository(tmp_path / "repo")
    host.manage(root, "create")
    harm(next(folder.glob("*/data/*")))
    redone.clear()
    assert codes(host.manage(root, "repair")) == ["INDEX_DAMAGED"] and redone.embedded == []
    (base,) = load(host.folder(root)).segments
    assert lancedb.connect(folder).open_table(record_name(base.info)).count_rows() == len(base.chunks)


def test_a_folder_within_the_repository_is_neither_indexed_nor_committed(host_with, tmp_path):
    commit_all(root := new_repository(tmp_path / "repo"))
    host = host_with(LANCEDB_PATH=str(root / "vectors"))
    assert host.manage(root, "create")["files"] == host.manage(root, "sync")["files"] == 5
    assert any(root.glob("vectors/*/data/*")) and git(root, "status", "--porcelain") == ""


def test_a_folder_that_cannot_be_used_is_named_and_search_goes_on(host_with, tmp_path):
    (file := tmp_path / "file").touch()
    host, root = host_with(LANCEDB_PATH=str(file / "tables")), new_repository(tmp_path / "repo")
    (warning,) = host.manage(root, "create")["warnings"]
    problem = outside.check(host.vector_config, Credentials())
    assert "Not a directory" in problem and "LANCEDB_PATH" in problem and problem in warning["message"]
    assert host.search(root, "dog")["results"][0]["symbolId"] == "b.py::walk"
    file.unlink()
    assert outside.check(host.vector_config, Credentials()) == "" and not file.exists()
    assert host.manage(root, "sync")["warnings"] == [] and len(list(file.glob("tables/*.lance"))) == 1
