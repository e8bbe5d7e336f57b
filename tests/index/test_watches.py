"""Which folders are watched, and what happens when inotify cannot keep up."""

import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from harness import SATORI, Client, ids, inodes, outlast_a_clock_tick, watched_inodes, write

FLY = "def fly(): pass\n"


def freshness(client):
    return client.call("manage_index", action="status")["freshness"]


def test_watches_are_on_exactly_the_folders_that_are_indexed(own_world):
    files = {"src/deep/a.py": FLY, "env/pyvenv.cfg": "", "env/lib/b.py": FLY, "gen/c.py": FLY}
    root = own_world.repository(files | {".gitignore": "node_modules\n/gen\n"})
    for n in range(5000):
        (root / f"node_modules/p{n // 50}/d{n}").mkdir(parents=True)
    client = own_world.client(root)

    def check(results, *folders):
        assert sorted(ids(client.search("fly"))) == [f"{path}::fly" for path in results]
        (host,) = own_world.processes("satori.host")
        assert watched_inodes(host.pid) == inodes(root, ".", *folders)
        assert freshness(client) == {"method": "watching", "watchedFolders": len(folders) + 1, "checkedFiles": 0}

    check(["src/deep/a.py"], "src", "src/deep")
    (root / "src").rename(root / "lib")
    check(["lib/deep/a.py"], "lib", "lib/deep")
    write(root, {"lib/deep/d.py": FLY})
    check(["lib/deep/a.py", "lib/deep/d.py"], "lib", "lib/deep")
    write(root, {".gitignore": "node_modules\ndeep\n"})
    check(["gen/c.py"], "lib", "gen")
    (root / "gen").rename(root / "node_modules/gen")
    check([], "lib")
    (root / "env/pyvenv.cfg").unlink()
    check(["env/lib/b.py"], "lib", "env", "env/lib")
    write(root, {"env/pyvenv.cfg": ""})
    (root / "lib").rename(own_world.folder / "lib")
    check([])


def limited(name, value):
    """A prefix for a command. The limit is that of a new user namespace, so the machine's own stays as it is."""
    script = f'echo {value} > /proc/sys/user/{name} && exec "$@"'
    prefix = ["unshare", "--user", "--map-root-user", "sh", "-c", script, "sh"]
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"needs `unshare`, and the right to make a user namespace: {getattr(error, 'stderr', error)}")
    return prefix


def check_fresh_by_scanning(client, root, setting):
    for n in range(3):
        times = (root / "a.py").stat()
        write(root, {"a.py": f"def fly_{n}(): pass\n", f"new{n}/deep/b.py": FLY})
        os.utime(root / "a.py", ns=(times.st_atime_ns, times.st_mtime_ns))
        (root / f"new{n - 1}/deep/b.py").unlink(missing_ok=True)
        outlast_a_clock_tick()
        assert sorted(ids(client.search("fly"))) == [f"a.py::fly_{n}", f"new{n}/deep/b.py::fly"]
    assert freshness(client)["method"] == "scanning" and setting in freshness(client)["reason"]
    text = client.text("manage_index", action="status")
    assert "kept fresh by scanning" in text and setting in text


def test_watches_run_out_at_the_start_or_later(own_world):
    folders = {f"d{n}/notes.md": "text\n" for n in range(30)}
    large, growing = own_world.repository({"a.py": FLY} | folders), own_world.repository({"a.py": FLY})
    command = [*limited("max_inotify_watches", 20), *SATORI]
    with closing(Client(large, own_world.env, command=command)) as client:
        assert ids(client.search("fly")) == ["a.py::fly"]
        check_fresh_by_scanning(client, large, "max_user_watches")
    with closing(Client(growing, own_world.env, command=command)) as client:
        client.search("fly")
        assert freshness(client)["method"] == "watching"  # The first gave back those that it got.
        write(growing, folders)
        check_fresh_by_scanning(client, growing, "max_user_watches")
        assert client.call("manage_index", action="status")["files"] == 32
    (host,) = own_world.processes("satori.host")
    assert watched_inodes(host.pid) == []


def test_instances_run_out(own_world):
    root = own_world.repository({"a.py": FLY})
    with closing(Client(root, own_world.env, command=[*limited("max_inotify_instances", 0), *SATORI])) as client:
        assert ids(client.search("fly")) == ["a.py::fly"]
        check_fresh_by_scanning(client, root, "max_user_instances")


def test_a_file_system_that_may_miss_edits_is_scanned(host, repository, monkeypatch):
    monkeypatch.setattr("satori.source.watcher._file_system", lambda _: 0x6969)  # NFS.
    root = repository({"a.py": FLY})
    client = host.client(root)
    client.search("fly")
    check_fresh_by_scanning(client, root, "network mount")


@pytest.mark.parametrize("ticked", [False, True])
def test_edits_whose_events_were_lost_to_a_full_queue(host, repository, ticked):
    if (capacity := int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())) > 200_000:
        pytest.skip(f"the queue holds {capacity} events here")
    root = repository({"0.log": "", "1.log": "", "sub/a.py": "def fly_a(): pass\n", "old/b.py": FLY, "c.py": FLY})
    client = host.client(root)
    outlast_a_clock_tick()
    client.search("fly")
    for n in range(capacity + 1):  # Of two files, since the kernel joins equal events in a row.
        os.utime(f"{root}/{n % 2}.log")
    write(root, {"sub/a.py": "def fly_b(): pass\n"})
    (root / "old").rename(root / "new")
    (root / "c.py").unlink()
    if ticked:
        host.indexer.tick()
    assert sorted(ids(client.search("fly"))) == ["new/b.py::fly", "sub/a.py::fly_b"]
    write(root, {"new/b.py": ""})
    assert ids(client.search("fly")) == ["sub/a.py::fly_b"]
    assert freshness(client)["watchedFolders"] == 3
