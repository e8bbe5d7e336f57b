import shutil

from harness import git, ids, write

FLY = "def fly(): pass\n"


def listed(client, root):
    return [entry for entry in client.call("list_codebases")["codebases"] if entry["root"] == str(root)]


def test_only_the_sessions_own_work_tree_is_indexed_unasked(world):
    own, other = world.repository({"sub/a.py": FLY, "b.py": FLY}), world.repository({"c.py": FLY})
    client = world.client(own / "sub")
    assert client.call("manage_index", action="status")["state"] == "missing"
    reply = client.search("fly")
    assert (reply["root"], ids(reply)) == (str(own), ["sub/a.py::fly"])
    assert len(ids(client.search("fly", path=".."))) == 2

    refused = client.search("fly", path=str(other))
    assert refused["status"] == "not_indexed" and not listed(client, other)
    assert client.call("read_file", path=str(other / "c.py"))["status"] == "not_indexed"
    step = refused["recommendedNextAction"]
    created = client.call(step["tool"], **step["args"])
    assert created["state"] == "ready"
    assert ids(client.search("fly", path=str(other))) == ["c.py::fly"]
    (entry,) = listed(client, other)
    assert (entry["state"], entry["files"], entry["generation"]) == ("ready", 1, created["generation"])
    assert entry["bytes"] > 0


def test_create_makes_exactly_that_folder_a_root_until_it_is_cleared(world):
    top = world.repository({"sub/a.py": FLY, "sub/skip.py": FLY, "b.py": FLY, ".gitignore": "skip.py\n"})
    client = world.client(top)
    assert client.call("manage_index", action="create", path="sub")["files"] == 1
    assert ids(world.client(top / "sub").search("fly")) == ["a.py::fly"]
    assert ids(client.search("fly", path="sub")) == ["sub/a.py::fly"]  # The session's root serves what it admits.
    assert client.call("manage_index", action="clear", path="sub")["state"] == "missing"
    assert listed(client, top) and not listed(client, top / "sub")
    assert world.client(top / "sub").search("fly")["root"] == str(top)


def test_a_folder_that_its_repository_leaves_out_is_its_own_root(world):
    top = world.repository({"a.py": FLY, "node_modules/pad/index.js": "function pad() {}\n"})
    client = world.client(top)
    reply = client.search("pad", path="node_modules/pad")
    assert (reply["status"], reply["root"]) == ("not_indexed", str(top / "node_modules/pad"))
    client.call("manage_index", action="create", path="node_modules/pad")
    assert ids(client.search("pad", path="node_modules/pad")) == ["index.js::pad"]


def test_some_folders_are_never_roots(own_world):
    git(write(own_world.home, {"notes/a.py": FLY, ".gitignore": "*\n", ".ssh/config": "x\n"}), "init", "-q")
    client = own_world.client(own_world.home / "notes")
    assert client.search("fly")["status"] == "not_indexed"
    for path in ("/", own_world.home, own_world.state, own_world.state / "run", own_world.home / ".ssh"):
        assert client.call("manage_index", action="create", path=str(path))["status"] == "denied"
    assert client.call("manage_index", action="create")["files"] == 1


def test_the_index_of_a_deleted_folder_is_listed_and_can_be_cleared(world):
    root = world.repository({"a.py": FLY})
    client = world.client(world.folder)
    created = client.call("manage_index", action="create", path=str(root))
    shutil.rmtree(root)
    assert listed(client, root)[0]["state"] == "stale"
    gone = client.call("manage_index", action="status", path=str(root))
    assert (gone["status"], gone["generation"]) == ("not_found", created["generation"])
    assert client.call("manage_index", **gone["recommendedNextAction"]["args"])["status"] == "ok"
    assert not listed(client, root)


def test_a_session_outlasts_the_subfolder_that_it_started_in(world):
    root = world.repository({"old/a.py": FLY})
    (client := world.client(root / "old")).search("fly")
    (root / "old").rename(root / "new")
    assert [result["file"] for result in client.search("fly")["results"]] == ["new/a.py"]


def test_a_refusal_shows_no_earlier_generation(world):
    root = world.repository({"a.py": FLY})
    generation = (client := world.client(root)).settle()["generation"]
    (root / "satori.toml").write_text("[index")
    assert [client.search("fly")[key] for key in ("status", "generation")] == ["invalid", generation]


def test_nothing_is_written_into_the_repository(world):
    root = world.repository({"a.py": FLY})
    git(root, "add", "-A")

    def state():
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    before = state()
    assert world.client(root).call("manage_index", action="create")["vectors"] == {"embedded": 1, "total": 1}
    assert state() == before
