"""Tests real agents after `satori install`, from a wheel in an environment that is then deleted."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from harness import Client, World, commit_all, write
from mock_model import MockModel
from mock_voyage import KEY, MockVoyage
from real_agents import Agents

from satori.launcher.schema import SCHEMA

pytestmark = pytest.mark.real
BOTH = pytest.mark.parametrize("agent", ["codex", "opencode"])

CHECKOUT = Path(__file__).parents[2]
CLIENTS = ("codex", "claude", "opencode", "gemini")
FILES = {
    "garage.py": "def park(automobile):\n    return automobile\n\n\ndef arrive():\n    return park(1)\n",
    "kennel.py": "def feed(hound):\n    return hound\n",
}
LEDGERS = {f"ledger_{n:03}.py": f"def post_entry_{n}(ledger):\n    ledger.add('é → \"{n}\"')\n" for n in range(200)}


@pytest.fixture(scope="module")
def installed(tmp_path_factory, dense, lateon_folder, index_env):
    world, model = World(tmp_path_factory.mktemp("installed")), MockModel()
    agents, first = Agents(world, model), world.folder / "first"
    try:
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", first, CHECKOUT], check=True)
        agents.run(sys.executable, "-m", "venv", first / "venv")
        agents.run(first / "venv/bin/python", "-m", "pip", "install", *first.glob("*.whl"), timeout=900, **index_env)
        models = f'[embedding]\nmodel = "{dense["SATORI_EMBEDDING_MODEL"]}"\n'
        write(world.state, {"config.toml": f'{models}[reranker]\nlateon_model_path = "{lateon_folder}"\n'})
        agents.before = (world.home / ".codex/config.toml").read_text()
        agents.run(
            first / "venv/bin/satori", "install", "--reranker", timeout=900, SATORI_HOME=str(world.state), **index_env
        )
        shutil.rmtree(first)
        yield agents
    finally:
        model.close()
        world.close()


@pytest.fixture
def agents(installed):
    """Yield the installed agents, with no host running."""
    yield installed
    installed.world.close()


def launcher(agents):
    return str(agents.world.state / "bin/satori")


def without_codex_header(reply):
    return re.sub(r"\AWall time: .*\nOutput:\n?", "", reply)


@BOTH
def test_the_first_turn_searches_a_new_repository_on_a_cold_host(agents, agent):
    assert not agents.world.processes()
    root = agents.world.repository(FILES)
    (reply,) = agents.converse(agent, root, [("search_codebase", {"query": "car"})])
    assert "1. garage.py::" in reply and "kennel.py" not in reply.partition("1. garage.py::")[0]  # Only vectors know.
    assert "DENSE_" not in reply
    (host,) = agents.world.processes("satori.host")
    assert host.cmdline()[0].startswith(str(agents.world.state))


@BOTH
def test_the_model_receives_the_whole_of_the_longest_reply(agents, agent):
    root = agents.world.repository(LEDGERS)
    search = {"query": "must:ledger.add", "limit": 200, "disclosureLimit": 200}
    (reply,) = agents.converse(agent, root, [("search_codebase", search)])
    client = Client(root, agents.env, command=[launcher(agents)])
    try:
        sent = client.text("search_codebase", **search)
    finally:
        client.close()
    assert 9_000 < len(sent) < 10_000

    def but_for_the_handle(text):
        return re.sub(r'"handle": "[^"]+"', "", text)

    assert but_for_the_handle(without_codex_header(reply)) == but_for_the_handle(sent)


@BOTH
def test_the_guidance_and_the_servers_instructions_reach_the_model(agents, agent):
    agents.converse(agent, agents.world.repository(FILES), [])
    seen = json.dumps(agents.model.requests[0], ensure_ascii=False)
    guidance = agents.world.home / {"codex": ".codex", "opencode": ".config/opencode"}[agent] / "AGENTS.md"
    guidance = guidance if guidance.exists() else agents.world.home / ".claude/CLAUDE.md"
    instructions = SCHEMA["instructions"]
    lines = [line for line in guidance.read_text().splitlines() if not line.startswith("<!--")]
    assert any("search_codebase" in line for line in lines)
    for line in lines + instructions.splitlines():
        assert json.dumps(line, ensure_ascii=False)[1:-1] in seen


@BOTH
def test_every_tool_that_destroys_nothing_can_be_called_with_nobody_to_approve_it(agents, agent):
    root = agents.world.repository(FILES)
    commit_all(root)

    def next_page(replies):
        return json.loads(re.search(r"continue_search (\{.*\})", replies[-1])[1])

    calls = {
        "index_codebase": ({}, "2 files"),
        "search_codebase": ({"query": "park", "disclosureLimit": 1}, "1. garage.py::park"),
        "continue_search": (next_page, "2. garage.py::arrive"),
        "get_context": ({"query": "feed"}, "return hound"),
        "file_outline": ({"file": "garage.py"}, "arrive"),
        "call_graph": ({"symbol": "park"}, "arrive"),
        "find_references": ({"symbol": "park"}, "garage.py"),
        "change_impact": ({"symbol": "park"}, "arrive"),
        "read_file": ({"symbol": "feed"}, "return hound"),
        "list_codebases": ({}, str(root)),
    }
    listed = SCHEMA["tools"]
    assert calls.keys() == {tool["name"] for tool in listed if not tool["annotations"]["destructiveHint"]}
    replies = agents.converse(agent, root, [(tool, arguments) for tool, (arguments, _) in calls.items()])
    for (tool, (_, expected)), reply in zip(calls.items(), replies, strict=True):
        assert expected in reply, tool


@BOTH
def test_a_key_in_the_agents_environment_reaches_the_provider_and_no_file(agents, agent):
    root = agents.world.repository(FILES)
    with MockVoyage() as voyage:
        (refusal,) = agents.converse(agent, root, [("index_codebase", {})], **voyage.env)
        assert "Nothing has been sent" in refusal and not voyage.requests
        agents.run(launcher(agents), "index", "--yes", cwd=root, **voyage.env)
        agents.world.close()
        voyage.requests.clear()
        (reply,) = agents.converse(agent, root, [("search_codebase", {"query": "dog"})], **voyage.env)
    assert "1. kennel.py::feed" in reply
    assert {key for key, _ in voyage.requests} == {KEY} and voyage.paid
    assert KEY not in json.dumps(agents.model.requests)
    ours = (path for part in ("logs", "repos", "run") for path in (agents.world.state / part).rglob("*"))
    assert not [path for path in ours if path.is_file() and KEY.encode() in path.read_bytes()]


def test_claude_codes_entry_is_what_its_own_command_writes(agents, tmp_path):
    agents.run("claude", "mcp", "add", "--scope", "user", "satori", "--", launcher(agents), "mcp", HOME=str(tmp_path))
    ours, its = (json.loads((home / ".claude.json").read_text()) for home in (agents.world.home, tmp_path))
    assert ours["mcpServers"] == its["mcpServers"]


def test_gemini_reads_its_entry(agents):
    """It starts no server in a folder that nobody has trusted, so this is no handshake."""
    assert f"satori: {launcher(agents)} mcp (stdio)" in agents.run("gemini", "mcp", "list")


def test_doctor_finds_the_installation_sound(agents):
    report = json.loads(agents.run(launcher(agents), "doctor", "--json"))
    assert {client["name"] for client in report["clients"] if client["configured"]} == set(CLIENTS)
    assert [check["status"] for check in report["checks"] if check["name"] == "search"] == ["ok"]
    assert not agents.world.processes()


def test_a_server_that_codex_adds_meanwhile_outlasts_uninstall(agents):
    config = agents.world.home / ".codex/config.toml"
    agents.run("codex", "mcp", "add", "other", "--", "true")
    try:
        agents.run(launcher(agents), "uninstall", "--client", "codex")
        assert tomllib.loads(config.read_text())["mcp_servers"] == {"other": {"command": "true"}}
        agents.run("codex", "mcp", "remove", "other")
        assert config.read_text().rstrip() == agents.before.rstrip()
    finally:
        agents.run(launcher(agents), "install", "--client", "codex")
