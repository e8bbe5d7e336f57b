"""What git, the file system and odd names do to the set of indexed files."""

import os
import shutil

import pytest
from harness import codes, contents_under, git, ids, write

CODE = "def marker():\n    pass\n"


def commit(root):
    git(root, "add", "-f", ".")
    git(root, "commit", "-qm", "All")
    return root


def code(paths):
    return dict.fromkeys(paths, CODE)


def test_an_ignore_file_rules_only_its_own_folder(world, verdicts):
    expected = {"site/gen/a.js": "gitignore", "tools/gen/b.js": "admitted", "site/deep/gen/c.js": "admitted"}
    client = world.client(world.repository(code(expected) | {"site/.gitignore": "/gen\n"}))
    assert verdicts(client, expected) == expected
    detail = client.call("manage_index", action="status", file="site/gen/a.js")["detail"]
    assert "`/gen` in site/.gitignore:1" in detail


def test_exclude_files_outside_the_tree_count_in_gits_order(own_world, verdicts):
    expected = {"local.py": "gitignore", "global.py": "gitignore", "back.py": "admitted", "named.py": "admitted"}
    rules = {".git/info/exclude": "local.py\nback.py\n", ".gitignore": "!back.py\n"}
    write(own_world.home, {".config/git/ignore": "global.py\n"})
    client = own_world.client(own_world.repository(code(expected) | rules))
    assert verdicts(client, expected) == expected
    write(own_world.home, {".gitconfig": "[core]\nexcludesFile = ~/ignored\n", "ignored": "named.py\n"})
    assert verdicts(client, expected) == expected | {"global.py": "admitted", "named.py": "gitignore"}


def test_a_negation_holds_in_a_first_index_and_in_a_sync(world, verdicts):
    first = {"addons/ours/a.py": "admitted", "addons/theirs/b.py": "gitignore", "addons/c.py": "gitignore"}
    later = {"addons/ours/deep/d.py": "admitted", "addons/new/e.py": "gitignore"}
    root = world.repository(code(first) | {".gitignore": "addons/*\n!addons/ours\n"})
    client = world.client(root)
    assert verdicts(client, first) == first
    write(root, code(later))
    assert verdicts(client, first | later) == first | later


def test_source_in_folders_named_like_output_is_in_and_dependencies_are_out(world, verdicts):
    source = ["src/env/a.py", "src/build/a.py", "src/target/a.py", ".scripts/a.py", "build/a.py"]
    source += ["src/third_party/a.c", "shop/vendor/a.py", "api.pb.go", "api_pb2.py"]
    dependencies = ["node_modules/pad/a.js", "node_modules/other/a.js", "vendor/lib/a.go", "vendor/modules.txt"]
    root = commit(world.repository(code(source + dependencies) | {"package.json": "{}", ".gitignore": "build/\n"}))
    untracked = {"env/bin/a.py": "dependency", "dist/a.js": "generated", "build/new.py": "gitignore"}
    untracked |= {"src/out/a.py": "admitted", "cmake-debug/a.c": "generated"}
    write(root, code(untracked) | {"env/pyvenv.cfg": "home = /usr/bin\n", "cmake-debug/CMakeCache.txt": ""})
    expected = dict.fromkeys(source, "admitted") | dict.fromkeys(dependencies, "dependency") | untracked
    client = world.client(root)
    assert verdicts(client, expected) == expected
    write(root, {"satori.toml": '[index]\ninclude = ["/vendor/", "node_modules/pad/", "env/bin/a.py"]\n'})
    back = dict.fromkeys(["vendor/lib/a.go", "vendor/modules.txt", "node_modules/pad/a.js", "env/bin/a.py"], "included")
    assert verdicts(client, expected) == expected | back


def test_a_submodule_is_indexed_under_its_path_by_its_own_rules(world, verdicts):
    library = commit(world.repository({"lib.py": CODE, ".gitignore": "scratch.py\n"}))
    origin = world.repository({".gitignore": "notes.py\n"})
    git(origin, "submodule", "add", library, "libs/one")
    commit(origin)
    root = origin.with_name(f"{origin.name}-clone")
    git(origin, "clone", "-q", origin, root)
    client = world.client(root)
    empty = client.search("marker")
    assert ids(empty) == [] and set(codes(empty)) <= {"WEAK_MATCH"}
    git(root, "submodule", "update", "--init")
    assert ids(client.search("marker")) == ["libs/one/lib.py::marker"]
    assert world.client(root / "libs/one").search("marker")["root"] == str(root)
    expected = {"libs/one/scratch.py": "gitignore", "libs/one/notes.py": "admitted"}
    write(root, code(expected))
    assert verdicts(client, expected) == expected


@pytest.mark.parametrize("moved", [False, True])
def test_worktrees_inside_the_checkout_are_not_part_of_it(world, moved):
    root = commit(world.repository({"a.py": CODE}))
    git(root, "worktree", "add", "-q", "feature")
    git(root, "worktree", "add", "-q", ".trees/fix")
    if moved:
        root = root.rename(root.with_name(f"{root.name}-moved"))
    else:
        assert world.client(root / "feature").search("marker")["root"] == str(root / "feature")
    client = world.client(root)
    assert ids(client.search("marker")) == ["a.py::marker"]
    assert client.call("manage_index", action="status")["skipped"] == {"worktree": 2}


def test_links_and_special_files_are_neither_indexed_nor_read(world):
    outside = world.repository({"private.py": "def outsider(): pass\n"}, use_git=False)
    root = world.repository({"a.py": CODE, "sub/b.txt": "b"})
    links = {"link.py": outside / "private.py", "away": outside, "loop.py": "loop.py", "up": ".", "gone.py": "none"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    for name in ("x.py", "script", "sub/.gitignore"):
        os.mkfifo(root / name)
    client = world.client(root)
    assert ids(client.search("outsider")) == []
    assert ids(client.search("marker")) == ["a.py::marker"]
    assert client.call("manage_index", action="status")["skipped"] == {"symlink": 5, "special_file": 3}
    for tool in ("read_file", "file_outline"):
        for file in ("link.py", "away/private.py", "loop.py", "x.py"):
            assert client.call(tool, file=file)["status"] == "denied", (tool, file)


def test_secrets_reach_no_reply_and_no_stored_file(world, verdicts):
    canary = "zqcanaryzq"
    names = [".env", "id_rsa", "server.pem", ".npmrc", "app/.env.production", "app/PROD.ENV", ".env-local", ".env~"]
    names += ["server.pem.bak", ".ssh/config", ".kube/config", "deploy/secrets.yaml", "terraform.tfstate"]
    secrets = dict.fromkeys(names, f"TOKEN={canary}\n")
    config = '[index]\nprofile = "all-text"\ninclude = ["*", ".env", ".ssh/config"]\n'
    root = commit(world.repository(secrets | {"satori.toml": config, ".satoriignore": "!.env\n", "a.py": CODE}))
    (root / "innocent.txt").symlink_to(".env")
    client = world.client(root)
    assert verdicts(client, secrets) == dict.fromkeys(secrets, "secret")
    assert ids(client.search(canary)) == []
    for file in (*secrets, "innocent.txt", ".git/config"):
        assert client.call("file_outline", file=file)["status"] == "denied", file
    stored = b"".join(contents_under(world.state).values())
    assert CODE.encode() in stored and canary.encode() not in stored


def test_files_that_only_sound_secret_are_ordinary(world, verdicts):
    names = ["secrets.py", ".env.example", ".env.local.example", ".env_sample", "example.env", "keys.py", "env.ts"]
    files = code(names) | {"pem.md": f"A key starts with -----BEGIN {'PRIVATE'} KEY----- on its own line.\n"}
    assert verdicts(world.client(world.repository(files)), files) == dict.fromkeys(files, "admitted")


@pytest.mark.parametrize("name", [".gitignore", ".satoriignore"])
def test_a_garbled_ignore_file_warns_and_keeps_its_other_rules(world, verdicts, name):
    expected = {"sub/a.py": "admitted", "sub/out.py": name[1:], "sub/z.py": name[1:]}
    rules = b"nul\0here\n\xff\xfe\n[open\nout.py\n[\xffz].py\n"
    client = world.client(world.repository(code(expected) | {f"sub/{name}": rules}))
    assert verdicts(client, expected) == expected
    (warning,) = client.search("marker")["warnings"]
    assert warning["code"] == "IGNORE_FILE_INVALID"
    assert f"sub/{name}" in warning["message"] and "line 1, 2, 3, 5" in warning["message"]


def test_an_ignore_file_with_only_carriage_returns_warns(world):
    client = world.client(world.repository({"a.py": CODE, ".gitignore": "# Output\ra.py\r"}))
    (warning,) = client.search("marker")["warnings"]
    assert ".gitignore" in warning["message"] and "CR" in warning["message"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ignore_files_as_windows_saves_them(world, encoding):
    rules = {".gitignore": "données/\r\nb.py".encode(encoding), ".satoriignore": "c.py \r\n".encode(encoding)}
    client = world.client(world.repository(code(["a.py", "données/a.py", "b.py", "c.py"]) | rules))
    reply = client.search("marker")
    assert ids(reply) == ["a.py::marker"] and not reply["warnings"]


@pytest.mark.parametrize("name", ["données", "cafe\u0301 工具"])
def test_odd_names_are_indexed_as_they_are_or_skipped_with_a_reason(world, name):
    good = [f"{name}/a.py", "工具/工具.py", "my folder/a b.py", "it's [1] *.py", "-dash.py", "back\\slash.py"]
    bad = ["new\nline.py", os.fsdecode(b"caf\xe9.py"), os.fsdecode(b"\xff/a.py")]
    root = world.repository(code(good + bad) | {".gitignore": f"{name}/\n"})
    git(root, "add", "-f", ".")
    client = world.client(root)
    assert sorted(ids(client.search("marker"))) == sorted(f"{path}::marker" for path in good)
    for path in good:
        assert client.call("read_file", symbol=f"{path}::marker")["text"] == CODE.rstrip()
    assert client.call("manage_index", action="status")["skipped"] == {"bad_name": 3}
    assert client.call("manage_index", action="status", file=bad[0])["reason"] == "bad_name"


IGNORED = {"a.py": "admitted", "gen/b.py": "gitignore", "sub/keep.tmp.py": "admitted", "sub/c.tmp.py": "gitignore"}
IGNORING = code(IGNORED) | {".gitignore": "/gen\n*.tmp.py\n", "sub/.gitignore": "!keep.*\n"}


def test_a_plain_folder_works_after_create(world, verdicts):
    client = world.client(world.repository(IGNORING, use_git=False))
    assert client.search("marker")["status"] == "not_indexed"
    assert client.call("manage_index", action="create")["status"] == "ok"
    assert verdicts(client, IGNORED) == IGNORED


def test_a_machine_without_git(own_world, verdicts):
    root = own_world.repository(IGNORING | {".git/info/exclude": "local.py\n", "local.py": CODE})
    expected = IGNORED | {"local.py": "gitignore"}
    assert verdicts(own_world.client(root, PATH=str(own_world.home)), expected) == expected


def test_a_root_inside_a_work_tree_keeps_the_rules_from_above(world, verdicts):
    client = world.client(world.repository(IGNORING) / "sub")
    assert client.call("manage_index", action="create")["status"] == "ok"
    expected = {"keep.tmp.py": "admitted", "c.tmp.py": "gitignore"}
    assert verdicts(client, expected) == expected


@pytest.mark.parametrize(
    ("files", "skipped"),
    [({}, {}), ({"a.png": "x", "b.log": "x", "c.py": bytes(range(256))}, {"binary": 2, "log": 1})],
)
def test_nothing_to_index(world, files, skipped):
    client = world.client(world.repository(files))
    status = client.call("manage_index", action="create")
    assert (status["status"], status["files"], status["skipped"]) == ("ok", 0, skipped)
    assert ids(client.search("marker")) == []


def test_each_change_of_a_rule_shows_in_the_next_answer(world):
    root = world.repository(code(["a.py", "sub/b.py"]))
    client = world.client(root)

    def found():
        return {result["file"] for result in client.search("marker")["results"]}

    both = {"a.py", "sub/b.py"}
    assert found() == both
    for file, rule in {
        ".git/info/exclude": "b.py",
        ".gitignore": "sub/",
        "sub/.satoriignore": "b.py",
        "sub/pyvenv.cfg": "",
        "satori.toml": '[index]\nexclude = ["sub"]',
    }.items():
        write(root, {file: rule})
        assert found() == {"a.py"}, file
        (root / file).unlink()
        assert found() == both, file
    write(root, {".gitignore": "b.py"})
    assert found() == {"a.py"}
    write(root, {".gitignore": "a.py"})
    assert found() == {"sub/b.py"}
    git(root, "add", "-f", "a.py")
    assert found() == both
    shutil.rmtree(root / "sub")
    git(root, "rm", "-q", "--cached", "a.py")
    assert found() == set()
