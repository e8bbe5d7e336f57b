"""Which folders an agent may read."""

import json
import shlex

import pytest
from harness import commit_all, git, ids, write

TOKEN = {"app/login.yml": "oauth_token: made-up-value\n"}
FLY = {"a.py": "def fly(): pass\n"}
CALLS = [
    ("manage_index", {"action": "create"}),
    ("manage_index", {"action": "sync"}),
    ("manage_index", {"action": "reindex"}),
    ("manage_index", {"action": "status", "file": "app/login.yml"}),
    ("manage_index", {"action": "clear"}),
    ("index_codebase", {}),
    ("search_codebase", {"query": "oauth_token"}),
    ("get_context", {}),
    ("read_file", {"file": "app/login.yml"}),
    ("file_outline", {"file": "app/login.yml"}),
    ("call_graph", {"symbol": "app/login.yml"}),
    ("change_impact", {}),
]


def assert_denied(client, folder):
    for tool, arguments in CALLS:
        reply = client.call(tool, path=str(folder), **arguments)
        assert reply["status"] == "denied" and "recommendedNextAction" not in reply, (tool, reply)
    assert client.call("read_file", file=str(folder / "app/login.yml"))["status"] == "denied"
    assert str(folder.resolve()) not in [entry["root"] for entry in client.call("list_codebases")["codebases"]]
    return reply["message"]


def test_other_folders_are_denied_until_a_person_indexes_them(own_world):
    home, workspace = own_world.home, own_world.repository(FLY)
    config, plain = write(home / ".config", TOKEN), write(home / "my papers", TOKEN)
    git(hidden_clone := write(home / ".local/clone", TOKEN), "init", "-q")
    git(on_another_disk := write(own_world.folder / "disk/cache/clone", TOKEN), "init", "-q")
    (home / ".cache").symlink_to(on_another_disk.parent)
    (workspace / "link").symlink_to(config)
    client = own_world.client(workspace)
    for folder in (own_world.folder, on_another_disk, workspace / "link"):
        assert_denied(client, folder)
    assert not (own_world.state / "roots").exists()

    for folder in (config, plain, hidden_clone):
        command = shlex.split(assert_denied(client, folder).rpartition(": ")[2])
        assert command[0] == "satori" and own_world.run(*command[1:]).returncode == 0
        assert ids(client.search("oauth_token", path=str(folder))) == ["app/login.yml"]
    own_world.run("clear", config)
    assert_denied(client, config)


def test_a_client_that_starts_at_or_above_home_gains_nothing_by_it(own_world):
    config = write(own_world.home / ".config", TOKEN)
    git(own_world.home, "init", "-q")  # Dotfiles.
    git(own_world.folder, "init", "-q")
    for start in (own_world.home, own_world.folder, "/"):
        client = own_world.client(start)
        assert_denied(client, config)
        assert client.call("index_codebase")["status"] == "denied"


def test_a_workspace_and_its_worktrees_may_lie_under_a_hidden_folder(own_world):
    main = own_world.repository(FLY)
    commit_all(main)
    git(main, "worktree", "add", "-q", linked := own_world.home / ".agent/worktrees/one")
    assert ids(own_world.client(main).search("fly", path=str(linked))) == ["a.py::fly"]

    editor = write(own_world.home / ".config/editor", FLY)
    inside = own_world.client(editor)
    assert inside.call("index_codebase")["files"] == 1
    assert inside.call("index_codebase", path="..")["status"] == "denied"
    for folder in (editor, linked):  # What an agent has indexed is open to no other.
        assert own_world.client(own_world.repository({})).search("fly", path=str(folder))["status"] == "denied"


def test_a_repository_cannot_claim_a_folder_as_its_worktree(own_world):
    config = write(own_world.home / ".config", TOKEN)
    workspace = own_world.repository(FLY | {".git/worktrees/x/gitdir": f"{config}/.git\n"})
    assert_denied(own_world.client(workspace), config)


@pytest.mark.parametrize(("name", "status"), [("papers", "ok"), (".config", "denied")])
def test_a_root_of_the_first_release_stays_open_unless_it_may_hold_tokens(own_world, name, status):
    folder = write(own_world.home / name, TOKEN)
    own_world.run("index", folder)
    (mark,) = (own_world.state / "roots").iterdir()
    mark.write_text(json.dumps({"format": 1, "root": str(folder)}))
    assert own_world.client(own_world.repository(FLY)).search("oauth_token", path=str(folder))["status"] == status


@pytest.mark.parametrize(
    "rules",
    [{".satoriignore": "private/\nconf/db.py\n"}, {"satori.toml": '[index]\nexclude = ["private", "conf/db.py"]\n'}],
)
def test_a_subfolder_as_a_root_lifts_no_rule_from_above(world, rules):
    hidden = "PASSWORD = 'made-up'\n"
    root = world.repository(rules | {"private/p.py": hidden, "conf/db.py": hidden, "conf/a.py": FLY["a.py"]})
    client = world.client(root)
    assert client.call("index_codebase", path="private")["status"] == "denied"
    assert client.call("index_codebase", path="conf")["files"] == 1
    assert world.client(root / "conf").call("read_file", file="db.py")["status"] == "denied"
    assert world.run("index", root / "private").returncode == 0
    assert ids(client.search("PASSWORD", path="private")) == ["p.py::PASSWORD"]
