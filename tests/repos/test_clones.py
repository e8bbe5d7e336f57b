"""A folder that holds several clones is one index, in which each keeps its own rules, names and history."""

import shutil

import pytest
from committing import commit, subjects
from harness import NO_MODEL, codes, git, write

JOBS = "class Queue:\n    def drain(self):\n        pass\n"
UNTYPED_CALL = "def work(queue):\n    queue.drain()\n"


def clone(folder, files, message="Start"):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    commit(folder, message, files)
    return folder


def opened(world, folder):
    client = world.client(folder, **NO_MODEL)
    assert client.call("index_codebase", path=str(folder))["status"] == "ok"
    return client


def callers(client, symbol, **arguments):
    reply = client.call("call_graph", symbol=symbol, direction="callers", minConfidence="possible", **arguments)
    return [edge["from"] for edge in reply["edges"]]


@pytest.fixture
def folder(world):
    return world.repository({}, use_git=False)


def test_clones_are_apart_as_they_come_and_go(world, folder):
    clone(folder / "org/one", {"jobs.py": JOBS, "own.py": UNTYPED_CALL})
    write(folder, {"two/work.py": UNTYPED_CALL, "two/jobs.py": JOBS})
    git(folder / "org/one", "worktree", "add", "-q", folder / "org/one-fix")
    client = opened(world, folder)
    assert [each for each in callers(client, "org/one/jobs.py::Queue.drain") if "org" in each] == [
        "org/one/own.py::work"
    ]
    assert callers(client, "two/jobs.py::Queue.drain") == ["two/work.py::work"]
    git(folder / "two", "init", "-q")
    assert "two/work.py::work" not in callers(client, "org/one/jobs.py::Queue.drain")
    shutil.rmtree(folder / "two/.git")
    assert "two/work.py::work" in callers(client, "org/one/jobs.py::Queue.drain")  # Loose files may use any clone.


def test_a_submodule_belongs_to_its_parent_and_an_untracked_clone_does_not(world, folder):
    library = clone(folder / "library", {"work.py": UNTYPED_CALL})
    meta = clone(folder / "meta", {"shop/jobs.py": JOBS})
    git(meta, "clone", "-q", library, "beside")
    git(meta, "clone", "-q", library, "part")
    client = opened(world, meta)
    assert callers(client, "shop/jobs.py::Queue.drain") == []
    git(meta, "submodule", "-q", "add", library, "part")
    assert callers(client, "shop/jobs.py::Queue.drain") == ["part/work.py::work"]


def test_a_plugin_uses_the_project_that_it_is_cloned_into(world, folder):
    project = {
        "paths.py": "def home():\n    pass\n",
        "app/__init__.py": "def hook():\n    pass\n",
        "index.php": "<?php\nfunction add_action() {}\n",
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}',
        "lib/theme.ts": "export function theme() {}\n",
    }
    plugin = {
        "node.py": "import paths\nfrom app import hook\n\n\ndef run():\n    paths.home()\n    hook()\n",
        "boot.php": "<?php\nfunction boot() { add_action(); }\n",
        "page.ts": "import { theme } from '@/theme';\nfunction page() { theme(); }\n",
        "jobs.py": JOBS,
    }
    host = clone(folder / "host", project)
    clone(host / "plugins/one", plugin)
    clone(host / "plugins/two", {"work.py": UNTYPED_CALL})
    client = opened(world, host)
    assert callers(client, "paths.py::home") == callers(client, "hook") == ["plugins/one/node.py::run"]
    assert callers(client, "add_action") == ["plugins/one/boot.php::boot"]
    assert callers(client, "lib/theme.ts::theme") == ["plugins/one/page.ts::page"]
    assert callers(client, "Queue.drain") == []  # Plugins do not see each other.


def test_what_a_clone_withholds_is_not_served(world, folder):
    rules = {".gitignore": "local*.py\n", "satori.toml": '[index]\nexclude = ["/private/"]\ninclude = ["mine.py"]\n'}
    withheld = ["private/plan.py", "local.py", "secrets.yaml", "mine.py"]
    docs = clone(folder / "docs", rules | {"local_tracked.py": "marker = 1\n"})
    git(docs, "add", "-f", "local_tracked.py")
    write(docs, dict.fromkeys(withheld, "marker = 1\n"))
    clone(folder / "other", {"private/plan.py": "marker = 1\n"})
    write(folder, {".satoriignore": "mine.py\n"})
    client = opened(world, folder)

    def found():
        reply = client.call("search_codebase", query="must:marker files:all", scope="mixed")
        assert not reply.get("unindexedMatches")
        return sorted(result["file"] for result in reply["results"]), reply

    assert found()[0] == ["docs/local_tracked.py", "other/private/plan.py"]
    assert {client.call("read_file", file=f"docs/{path}")["status"] for path in withheld} == {"denied"}
    write(folder, {"other/satori.toml": '[index]\nexclude = ["plan.py"]\n'})
    assert found()[0] == ["docs/local_tracked.py"]
    write(docs, {"satori.toml": "[index\n"})
    files, reply = found()
    assert files == []
    assert "IGNORE_FILE_INVALID" in codes(reply)


def test_an_ignored_clone_that_is_included_keeps_its_own_rules(world, folder):
    meta = clone(folder / "meta", {".gitignore": "/web/\n", "satori.toml": '[index]\ninclude = ["/web/"]\n'})
    write(clone(meta / "web", {".gitignore": "local.py\n", "jobs.py": JOBS}), {"local.py": JOBS})
    client = opened(world, meta)
    assert client.call("read_file", file="web/jobs.py")["status"] == "ok"
    assert client.call("read_file", file="web/local.py")["status"] == "denied"


@pytest.mark.parametrize("name", ["examples", "e2e-tests"])
def test_a_clones_name_gives_its_files_no_role(world, folder, name):
    test = "from jobs import Queue\n\n\ndef check():\n    Queue().drain()\n"
    write(folder / name, {"jobs.py": JOBS, "own.py": test, "test/smoke.py": test})
    client = opened(world, folder)
    git(folder / name, "init", "-q")
    reply = client.call("change_impact", symbol="Queue.drain")
    assert [each["file"] for each in reply["affected"]] == [f"{name}/own.py"]
    assert reply["testFiles"] == [f"{name}/test/smoke.py"]


def test_a_file_has_the_commits_of_its_clone(world, folder):
    clone(folder / "one", {"jobs.py": JOBS}, "Queue in one")
    clone(folder / "two", {"jobs.py": JOBS}, "Queue in two")
    client = opened(world, folder)
    assert subjects(client.call("read_file", symbol="two/jobs.py::Queue", history=5)) == ["Queue in two"]
    commits = client.call("search_codebase", query="queue", scope="history")["commits"]
    assert sorted((each["clone"], each["subject"]) for each in commits) == [
        ("one", "Queue in one"),
        ("two", "Queue in two"),
    ]
    assert all(f"{each['clone']}/jobs.py::Queue" in each["symbolIds"] for each in commits)
    assert subjects(client.call("search_codebase", query="queue", scope="history", path="two")) == ["Queue in two"]


def test_the_map_begins_with_the_clones(world, folder):
    clone(folder / "org/compat", {"src/deep/jobs.py": JOBS})
    clone(folder / "large", {f"part{number}/jobs.py": JOBS * 20 for number in range(20)})
    client = opened(world, folder)
    assert "with 2 clones: large, org/compat" in client.text("get_context")
    assert {"large/", "org/compat/"} <= {each["path"] for each in client.call("get_context", maxTokens=250)["folders"]}
