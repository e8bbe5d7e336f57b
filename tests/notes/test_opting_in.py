import subprocess
import sys

import pytest
from harness import REAL_DEADLINES, SATORI, git, ids, write

FOUR = {"write_memory", "search_memory", "workspace_brief", "work_lease"}


def tools(client):
    return {tool["name"] for tool in client.request("tools/list")["tools"]}


def test_without_it_nothing_is_offered_mentioned_or_written(project, world):
    root = world.repository({"a.py": "def f():\n    pass\n"})
    plain = world.client(root)
    assert tools(project.agent) - tools(plain) == FOUR
    refusal = plain.call("write_memory", title="A", text="b")
    assert refusal["status"] == "denied" and "--memory" in refusal["message"]
    assert "--memory" in world.run("notes", "add", "A", "--text", "b", cwd=root).stderr
    assert "notes" not in plain.search("f") and "brief" not in world.run("hook", cwd=root).stdout
    assert git(root, "status", "--short") == "?? a.py\n"


def test_reading_creates_nothing_in_the_repository(project):
    project.agent.call("workspace_brief")
    project.agent.call("work_lease", action="acquire", scope=["shop"], holder="me")
    assert project.notes(query="anything") == [] and "No findings" in project.person("lint")
    assert not (project.root / ".satori").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_launcher_and_the_host_agree_on_the_settings(own_world, encoding):
    write(own_world.state, {"config.toml": "[memory]\r\nenabled = true\r\n".encode(encoding)})
    root = own_world.repository({})
    for value, is_on in {"": True, "${SATORI_MEMORY}": True, "0": False, "maybe": False}.items():
        client = own_world.client(root, SATORI_MEMORY=value)
        assert (tools(client) >= FOUR) is is_on and (client.call("workspace_brief")["status"] == "ok") is is_on
    assert "SATORI_MEMORY is 'maybe'" in client.call("workspace_brief")["message"]


def test_notes_are_read_whatever_the_rules_say_and_stay_out_of_code_search(make_project, world):
    rules = {".gitignore": ".satori/\n*.md\n", ".satoriignore": "*\n!*.py\n", "a.py": "def zebra():\n    pass\n"}
    project = make_project(rules | {"satori.toml": '[index]\ninclude = [".satori/"]\nexclude = ["zebra*"]\n'})
    write(project.folder, {".gitignore": "*\n", "satori.toml": "not toml", "README.md": "About zebra notes."})
    project.activate("Zebra crossing")
    project.by_hand("vendor/secrets", id="deep", title="Zebra herd", status=None)
    assert sorted(project.titles(query="zebra", noteStatus="any")) == ["Zebra crossing", "Zebra herd"]
    for client in (project.agent, world.client(project.root)):
        assert ids(client.search("zebra crossing herd"))[0] == "a.py::zebra"
        assert not [id for id in ids(client.search("zebra crossing herd")) if ".satori/" in id]
        assert ids(client.search("zebra", path=".satori/notes")) == []
    assert project.agent.call("manage_index", action="create", path=".satori/notes")["status"] == "denied"
    assert "Zebra crossing" in world.run("notes", "list", cwd=project.folder, **project.env).stdout


def test_the_start_hook_prints_the_brief_for_an_agent(project, world):
    project.activate("Prices are in cents", kind="decision", anchors=["Cart.total"])
    project.add("Unreviewed")
    said = world.run("hook", cwd=project.root, **project.env).stdout
    assert said.startswith("## Satori\n") and '"Prices are in cents"' in said and "1 candidate note" in said
    outside = world.repository({"a.py": ""}, use_git=False)
    assert "brief" not in world.run("hook", cwd=outside, **project.env).stdout
    assert str(outside) not in world.run("list").stdout


def test_the_start_hook_ends_well_while_the_host_hangs(own_world):
    root = own_world.repository({})
    own_world.run("status", cwd=root)
    for host in own_world.processes("satori.host"):
        host.suspend()
    run = own_world.run("hook", cwd=root, SATORI_MEMORY="1", **REAL_DEADLINES)
    assert run.returncode == 0 and "call `workspace_brief`" in run.stdout


def test_a_host_without_memory_loads_none_of_it():
    code = "import sys, satori.host.server, satori.index.worker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, *SATORI[1:2], "-c", code], capture_output=True, text=True, check=True)
    assert not {"yaml", "sqlite3", "satori.notes"} & set(loaded.stdout.split())
