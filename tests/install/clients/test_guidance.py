import json
import shlex

import pytest

from satori.install.clients.guidance import BLOCK
from satori.launcher.guidance import GUIDANCE

AGENTS, CLAUDE, HOOKS = ".codex/AGENTS.md", ".claude/CLAUDE.md", ".codex/hooks.json"
SETTINGS = ".claude/settings.json"


def test_older_guidance_is_renewed_in_its_place(machine):
    machine.write({AGENTS: "above\n<!-- satori:begin -->\nold\n<!-- satori:end -->\nbelow"})
    machine.run("install")
    assert machine.text(AGENTS) == f"above\n{BLOCK}\nbelow"
    machine.run("uninstall")
    assert machine.text(AGENTS) == "above\nbelow"


def test_a_lone_marker_costs_none_of_the_users_text(machine):
    machine.write({AGENTS: (text := "<!-- satori:begin -->\nmine\n")})
    assert "without its partner" in machine.run("install", 1).err
    assert machine.text(AGENTS) == text and machine.launcher in machine.text(".codex/config.toml")


@pytest.mark.parametrize("text", ["```md\n<!-- satori:begin -->\nmine\n<!-- satori:end -->\n```\n", "~~~\nleft open\n"])
def test_a_code_fence_is_the_users(machine, text):
    machine.write({AGENTS: text})
    machine.run("install")
    assert machine.text(AGENTS) == f"{text}\n{BLOCK}\n"
    machine.edit(AGENTS, lambda text: f"{text}~~~\nlater\n~~~\n")
    machine.run("uninstall")
    assert machine.text(AGENTS) == f"{text}~~~\nlater\n~~~\n"


def test_codex_gets_it_in_the_file_that_it_reads(machine):
    machine.write({AGENTS: "hidden\n", ".codex/AGENTS.override.md": "read\n"})
    machine.run("install")
    assert machine.text(AGENTS) == "hidden\n" and BLOCK in machine.text(".codex/AGENTS.override.md")


def test_opencode_keeps_reading_claudes_file(machine):
    own = machine.home / ".config/opencode/AGENTS.md"
    machine.run("install --client opencode")
    assert BLOCK in own.read_text()
    machine.write({CLAUDE: "mine\n"})
    assert "would hide" in machine.run("install --client opencode").out
    assert not own.exists() and machine.text(CLAUDE) == "mine\n"


def test_windsurfs_limit_is_not_passed(machine):
    machine.write({(rules := ".codeium/windsurf/memories/global_rules.md"): "x" * 5900})
    assert "6,000 characters" in machine.run("install").out
    assert machine.text(rules) == "x" * 5900


def test_a_shared_file_has_it_once_until_its_last_client_goes(machine):
    machine.write({AGENTS: "mine\n", ".claude/x": ""})
    (machine.home / CLAUDE).symlink_to(machine.home / AGENTS)
    before = machine.files()
    assert machine.run("install --dry-run").out.count("satori:begin") == 1
    machine.run("install")
    machine.run("uninstall --client codex")
    assert machine.text(CLAUDE) == f"mine\n\n{BLOCK}\n"
    machine.run("uninstall --client claude")
    assert machine.files() == before


def test_choices_of_guidance_and_hook_are_kept_until_changed(machine):
    def written():
        return [(machine.home / name).exists() for name in (AGENTS, HOOKS)]

    assert "/hooks" in machine.run("install --client codex --no-guidance --install-guidance-hook").out
    machine.run("install --client codex,claude")
    assert written() == [False, True] and not (machine.home / CLAUDE).exists()
    (machine.state / "clients.json").unlink()
    machine.run("install")
    assert written() == [False, True]
    machine.run("install --guidance --no-guidance-hook")
    assert written() == [True, False]
    machine.run("install --no-guidance")
    assert written() == [False, False]


def test_the_hook_goes_last_and_is_quoted(machine, monkeypatch):
    monkeypatch.setenv("SATORI_HOME", str(state := machine.state / "it's; mine"))
    machine.write({HOOKS: '{"hooks": {"SessionStart": [{"hooks": []}]}}'})
    machine.run("install --install-guidance-hook")
    theirs, ours = machine.data(HOOKS)["hooks"]["SessionStart"]
    assert theirs == {"hooks": []} and shlex.split(ours["hooks"][0]["command"]) == [f"{state}/bin/satori", "hook"]
    machine.edit(HOOKS, lambda text: text.replace('"timeout": 5}', '"timeout": 9}, {"command": "mine"}'))
    machine.run("uninstall")
    assert machine.data(HOOKS)["hooks"]["SessionStart"] == [theirs, ours | {"hooks": [{"command": "mine"}]}]


@pytest.mark.parametrize(
    "settings",
    [
        None,
        '{\n  "model": "mine"\n}\n',
        '{"hooks": {}}',
        '{"hooks": {"SubagentStart": [], "Stop": []}}',
        '{"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}}',
    ],
)
def test_claude_code_gets_a_hook_for_sessions_and_one_for_subagents(machine, settings):
    machine.write({SETTINGS: settings} if settings else {})
    before = machine.files()
    assert "/hooks" not in machine.run("install --client claude --install-guidance-hook").out
    machine.run("install")
    hooks = machine.data(SETTINGS)["hooks"]
    commands = {event: [hook["command"] for group in hooks[event] for hook in group["hooks"]] for event in hooks}
    launcher = machine.state / "bin/satori"
    assert [command for command in commands["SessionStart"] if command != "mine"] == [f"{launcher} hook"]
    assert commands["SubagentStart"] == [f"{launcher} hook --subagent"]
    machine.run("uninstall")
    assert machine.files() == before


def test_a_wish_that_was_recorded_for_codex_adds_no_hook_to_claude_code(machine):
    machine.run("install --client claude")
    record = json.loads((machine.state / "clients.json").read_text())
    record["clients"]["claude"]["hook"] = True
    (machine.state / "clients.json").write_text(json.dumps(record))
    machine.run("install")
    assert not (machine.home / SETTINGS).exists()


def test_the_hook_needs_a_client_that_has_hooks(machine):
    assert "--client codex" in machine.run("install --client cursor --install-guidance-hook", 1).err
    assert machine.files() == {}


def test_the_hook_prints_the_guidance(world):
    result = world.run("hook")
    assert (result.returncode, result.stdout) == (0, f"{GUIDANCE}\n")


def test_a_subagent_gets_the_guidance_as_json(world):
    output = json.loads(world.run("hook", "--subagent").stdout)
    assert output == {"hookSpecificOutput": {"hookEventName": "SubagentStart", "additionalContext": GUIDANCE}}
