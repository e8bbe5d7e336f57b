import json
import os
import random
import shutil
import signal

from harness import codes, git, ids, until, write


def test_every_answer_has_the_edits_before_it(world):
    root = world.repository({"a.py": "def name_000(): pass\n"})
    client = world.client(root)
    times = os.stat(root / "a.py")
    for n in range(1, 25):  # The same size and time each round, and enough rounds for deltas to be merged.
        write(root, {"a.py": f"def name_{n:03}(): pass\n"})
        os.utime(root / "a.py", ns=(times.st_atime_ns, times.st_mtime_ns))
        assert ids(client.search("name")) == [f"a.py::name_{n:03}"]
    write(root, {"new/deep/b.py": "def name_b(): pass\n", "a.tmp": "def name_c(): pass\n"})
    (root / "a.tmp").rename(root / "a.py")
    assert set(ids(client.search("name"))) == {"a.py::name_c", "new/deep/b.py::name_b"}
    (root / "new").rename(root / "moved")
    (root / "a.py").unlink()
    assert ids(client.search("name")) == ["moved/deep/b.py::name_b"]


def test_an_unchanged_repository_gets_no_new_generation(world):
    root = world.repository({"a.py": "def fly(): pass\n"})
    client = world.client(root)
    generation = client.settle()["generation"]
    (root / "a.py").touch()
    git(root, "add", "-A")
    assert client.search("fly")["generation"] == generation
    write(root, {"a.py": "def fly(high): pass\n"})
    assert client.search("fly")["generation"] > generation


def test_edits_made_while_no_host_ran(own_world):
    root = own_world.repository({"a.py": "def fly(): pass\n", "same.py": "def fly_too(): pass\n"})
    generation = json.loads(own_world.run("index", "--json", cwd=root).stdout)["generation"]
    own_world.run("terminate")
    (root / "a.py").rename(root / "b.py")
    reply = own_world.client(root).search("fly")
    assert (ids(reply), reply["generation"]) == (["b.py::fly", "same.py::fly_too"], generation + 1)


def test_any_series_of_edits_equals_a_fresh_build(world):
    chance = random.Random(7)
    words = ["car", "dog", "bill", "send", "buy"]

    def source():
        count = chance.choice([0, 1, 3, 400])  # The large ones bring about new bases.
        return "".join(f"def f{n}():\n    {chance.choice(words)}({chance.randrange(3)})\n" for n in range(count))

    def everything(client):
        status = client.call("manage_index", action="sync")
        assert not status["warnings"] and status["vectors"]["embedded"] == status["chunks"]
        found = [
            client.search(f'must:"{word}(1)" path:m{n}.py', limit=200, disclosureLimit=200)["results"]
            for word in words[:2]
            for n in range(6)
        ]
        similar = client.search("hound", limit=1, debug=True)["results"][0]
        places = [sorted((r["symbolId"], r["startLine"], r["preview"]) for r in results) for results in found]
        return places, [status[key] for key in ("files", "chunks", "symbols")], similar["signals"]["dense"]

    root = world.repository({f"m{n}.py": source() for n in range(4)})
    client = world.client(root)
    for _ in range(30):
        name = f"m{chance.randrange(6)}.py"
        if chance.random() < 0.25:
            (root / name).unlink(missing_ok=True)
        else:
            write(root, {name: source()})
        client.search("dog")
    copy = world.repository({})
    shutil.copytree(root, copy, dirs_exist_ok=True)
    assert everything(client) == everything(world.client(copy))


def test_a_long_build_blocks_no_other_call(own_world):
    many = {f"pkg/m{n}.py": f"def fly_{n}(): pass\n" * 30 for n in range(1500)}
    small, root = own_world.repository({"a.py": "def walk(): pass\n"}), own_world.repository({"a.py": "def fly(): 0\n"})
    client = own_world.client(root)
    client.settle()
    (host,) = own_world.processes("satori.host")
    (worker,) = host.children()
    worker.send_signal(signal.SIGSTOP)  # The build cannot end before it goes on.
    write(root, many | {"a.py": "def fly(high): 0\n"})

    waiting = client.once("manage_index", action="sync", waitMs=0)
    assert waiting["status"] == "not_ready" and waiting["retryAfterMs"] > 0
    assert (waiting["progress"]["operation"], waiting["progress"]["total"]) == ("indexing", 1501)
    client = own_world.client(root, SATORI_WAIT_SECONDS="0.1")
    stale = client.once("search_codebase", query="fly")
    assert codes(stale) == ["STALE"] and (stale["results"][0]["stale"], stale["results"][0]["preview"]) == (True, "")
    again = client.once("continue_search", handle=stale["continuation"]["handle"], offset=0)
    assert (codes(again), again["results"]) == (["STALE"], stale["results"])
    assert client.once("manage_index", action="repair", waitMs=0)["status"] == "not_ready"
    assert client.once("manage_index", action="status")["state"] == "indexing"
    assert client.once("read_file", symbol="a.py::fly")["text"] == "def fly(high): 0"
    assert ids(own_world.client(small).search("walk")) == ["a.py::walk"]

    worker.kill()  # Through no fault of any file, so none loses its outline.
    done = until(lambda: (reply := client.once("manage_index", action="sync", waitMs=0))["status"] == "ok" and reply)
    assert (done["files"], done["symbols"], done["warnings"]) == (1501, 45_001, [])
