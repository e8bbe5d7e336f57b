"""Tests the workspace in Cursor's and VS Code's entries, VS Code's editions, and what the first release wrote."""

import json

import pytest
from harness import write

from satori.install.venvs import lifecycle
from satori.launcher.variables import CREDENTIALS
from satori.models.variables import read_config

CURSOR, DESKTOP = ".cursor/mcp.json", ".config/Code/User/mcp.json"
REMOTE, INSIDERS = ".vscode-server/data/User/mcp.json", ".config/Code - Insiders/User/mcp.json"
REMOTE_INSIDERS = ".vscode-server-insiders/data/User/mcp.json"


def as_released(launcher):
    entry = {"command": launcher, "args": ["mcp"], "env": {name: f"${{env:{name}}}" for name in CREDENTIALS}}
    return {
        CURSOR: json.dumps({"mcpServers": {"satori": entry}}, indent=2) + "\n",
        DESKTOP: json.dumps({"servers": {"satori": {"type": "stdio"} | entry}}, indent=2) + "\n",
    }


def workspace_in(machine, name):
    (servers,) = machine.data(name).values()
    return servers["satori"]["env"].get("SATORI_WORKSPACE")


@pytest.fixture
def upgrades(monkeypatch):
    extras = []
    monkeypatch.setattr(lifecycle, "upgrade", lambda source, say, wanted=(): extras.append(wanted))
    return extras


@pytest.mark.parametrize(("command", "moved"), [("install", False), ("install", True), ("upgrade", False)])
def test_released_entries_get_the_workspace_and_go_at_uninstall(machine, upgrades, command, moved):
    machine.write(as_released("/gone/state/bin/satori" if moved else machine.launcher))
    machine.state.mkdir()
    assert "Your own" not in machine.run(command).out
    assert workspace_in(machine, CURSOR) == workspace_in(machine, DESKTOP) == "${workspaceFolder}"
    machine.run("uninstall")
    assert not list(machine.home.rglob("*.json"))


def test_a_workspace_that_the_user_set_stays(machine):
    machine.run("install --client vscode")
    machine.edit(DESKTOP, lambda text: text.replace("${workspaceFolder}", ""))
    machine.run("install")
    assert workspace_in(machine, DESKTOP) == ""


def test_upgrade_adds_no_client_and_turns_off_only_a_reranker_that_was_not_asked_for(machine, upgrades):
    machine.write({CURSOR: as_released("/bin/sh")[CURSOR], ".claude.json": "{}", DESKTOP: "{"})
    before = machine.files()
    write(machine.state, {"config.toml": 'format = 1\nruntime.profile = "offline"\nreranker.provider = "lateon"\n'})
    assert "now off" in machine.run("upgrade").out
    assert "lateon" not in read_config().values() and machine.files() == before
    machine.run("install --client claude --reranker")
    machine.run("upgrade")
    assert "lateon" in read_config().values() and upgrades == [[], ["reranker"]]


@pytest.mark.parametrize("present", [[REMOTE], [INSIDERS], [DESKTOP, INSIDERS, REMOTE, REMOTE_INSIDERS]])
def test_each_edition_of_vs_code_that_is_present_gets_the_entry(machine, present):
    machine.write({name.replace("data/User/", "").replace("mcp.json", "x"): "" for name in present})
    before = machine.files()
    machine.run("install")
    assert sorted(machine.home.rglob("mcp.json")) == sorted(machine.home / name for name in present)
    assert {workspace_in(machine, name) for name in present} == {"${workspaceFolder}"}
    assert "Nothing was changed" in machine.run("install").out
    machine.run("uninstall")
    assert machine.files() == before


def test_one_editions_broken_file_does_not_stop_the_others(machine):
    machine.write({DESKTOP: "{", ".vscode-server/x": ""})
    assert DESKTOP in machine.run("install", 1).err and workspace_in(machine, REMOTE)
    (machine.state / "clients.json").unlink()
    machine.run("uninstall")
    assert not (machine.home / REMOTE).exists()


@pytest.mark.parametrize("reinstalled", [False, True])
def test_after_the_home_folder_has_moved_uninstall_leaves_no_empty_file(machine, monkeypatch, reinstalled):
    monkeypatch.delenv("SATORI_HOME")
    machine.run("install --client codex,cursor --install-guidance-hook")
    machine.home = machine.home.rename(machine.home.with_name("moved"))
    monkeypatch.setenv("HOME", str(machine.home))
    if reinstalled:
        machine.run("install")
    machine.run("uninstall")
    assert [path.name for path in machine.home.rglob("*") if path.is_file()] == ["config.toml"]
    assert (machine.home / ".satori/config.toml").exists()
