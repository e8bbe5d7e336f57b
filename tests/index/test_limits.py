import os
import shutil

import pytest
from harness import ids, outlast_a_clock_tick, write

FLY = "def fly(): pass\n"


def folder(name, count):
    return {f"{name}/d{n % 3}/m{n}.py": FLY for n in range(count)}


@pytest.fixture(params=["files", "bytes"])
def limit(request, monkeypatch):
    """Room for ten files. Returns the words that name it."""
    value = 10 if request.param == "files" else 10 * len(FLY)
    monkeypatch.setattr(f"satori.source.tree.MAX_{request.param.upper()}", value)
    return f"more than {value} {request.param}"


@pytest.fixture(params=["watching", "scanning"])
def either_method(request, monkeypatch):
    if request.param == "scanning":
        monkeypatch.setattr("satori.source.watcher._file_system", lambda _: 0)


pytestmark = pytest.mark.usefixtures("either_method")


def count(client):
    return len(ids(client.search("fly", disclosureLimit=20)))


def test_past_a_limit_calls_are_refused_without_a_walk_until_there_is_room(host, repository, limit, monkeypatch):
    root = repository(folder("a", 30) | folder("b", 30) | folder("c", 9))
    client, listed, scandir = host.client(root), [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path=".": listed.append(str(path)) or scandir(path))

    def is_refused():
        reply = client.search("fly")
        return reply["status"] == "denied" and limit in reply["message"] and "`exclude`" in reply["message"]

    def is_refused_without_a_walk():
        listed.clear()
        return is_refused() and not [path for path in listed if path.startswith(str(root))]

    outlast_a_clock_tick()
    assert is_refused()
    assert any(is_refused_without_a_walk() or outlast_a_clock_tick() for _ in range(100))  # Coarse times settle late.
    write(root, {"satori.toml": '[index]\nexclude = ["/a", "/b", "*.toml"]\n'})
    assert count(client) == 9
    write(root, {"tenth.py": FLY})
    assert count(client) == 10
    write(root, {"eleventh.py": FLY})
    assert is_refused()
    shutil.rmtree(root / "c/d0")
    assert count(client) == 8


@pytest.mark.usefixtures("limit")
def test_a_folder_that_moves_is_not_counted_twice(host, repository):
    root = repository(folder("a/inner", 9))
    (root / "b").mkdir()
    client = host.client(root)
    assert count(client) == 9
    for old, new in ("ab", "ba"):
        (root / old / "inner").rename(root / new / "inner")
        outlast_a_clock_tick()
        assert count(client) == 9
