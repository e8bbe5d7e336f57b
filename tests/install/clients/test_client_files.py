"""Tests what `install` and `uninstall` do to the clients' config files."""

import json
import os
import tomllib

import pytest

from satori.install.clients.catalog import CLIENTS
from satori.install.clients.inspection import config_path, inspect
from satori.launcher.variables import CREDENTIALS

CODEX, CLAUDE, OPENCODE = ".codex/config.toml", ".claude.json", ".config/opencode/opencode.json"
SECRET = "sk-hunter2"
LIVED_IN = {
    CODEX: f'# mine\nmodel = "x" # why\n\n[mcp_servers.other]\ncommand = "o"\nenv = {{ KEY = "{SECRET}" }}\n# end\n',
    ".codex/hooks.json": '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}]}}\n',
    ".codex/AGENTS.md": f"# Règles\n{SECRET}\n",
    CLAUDE: json.dumps({"numStartups": 3, "projects": {"/é": {"mcpServers": {}}}, "key": SECRET}, indent=2) + "\n",
    OPENCODE: f'{{\n\t// mine\n\t"mcp": {{\n\t\t"other": {{"type": "remote"}}, // {SECRET}\n\t}},\n}}\n',
    ".cursor/mcp.json": f'{{"mcpServers":{{"other":{{"command":"o","args":["{SECRET}"]}}}}}}\n',
    ".gemini/settings.json": f'{{\n    "mcpServers": {{\n    }},\n    "token": "{SECRET}"\n}}\n',
    ".config/Code/User/mcp.json": "// nothing yet\n",
    ".codeium/windsurf/mcp_config.json": "",
}
SAVED_AS = {
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_uninstall_leaves_every_file_as_it_was(machine, save):
    machine.write({name: save(text) for name, text in LIVED_IN.items()})
    (machine.home / CLAUDE).chmod(0o600)
    (machine.home / CODEX).chmod(0o664)
    if os.geteuid() == 0:
        os.chown(machine.home / CODEX, 1234, 1234)
    before = machine.files()
    printed = machine.run("install --install-guidance-hook --dry-run").all
    assert machine.files() == before and not machine.state.exists()
    assert machine.launcher in printed and f"--- {machine.home / CODEX}\n" in printed
    printed += machine.run("install --install-guidance-hook").all
    assert all(inspect(client).ours for client in CLIENTS.values())
    assert all(machine.files()[name][1:] == described[1:] for name, described in before.items())
    installed = machine.files(machine.home.parent, times=True)
    assert "Nothing was changed" in machine.run("install").out
    printed += machine.run("uninstall --dry-run").all
    assert machine.files(machine.home.parent, times=True) == installed and not machine.removals
    assert SECRET not in printed + (machine.state / "clients.json").read_text()
    machine.run("uninstall")
    assert machine.files() == before and machine.removals


def test_files_and_folders_that_we_made_go_again(machine):
    machine.run("install --client all --install-guidance-hook")
    stdio = {"type": "stdio", "command": machine.launcher, "args": ["mcp"]}
    assert machine.data(CLAUDE) == {"mcpServers": {"satori": stdio | {"env": {}}}}
    assert machine.data(OPENCODE) == {"mcp": {"satori": {"type": "local", "command": [machine.launcher, "mcp"]}}}
    assert stdio.items() < machine.data(".config/Code/User/mcp.json")["servers"]["satori"].items()
    assert (machine.home / CLAUDE).stat().st_mode & 0o777 == 0o600
    machine.run("uninstall --client opencode,codex --client cursor")
    assert [name for name, client in CLIENTS.items() if not inspect(client).ours] == ["codex", "opencode", "cursor"]
    assert not machine.removals
    machine.run("uninstall --client auto")
    assert machine.files() == {} and machine.removals and os.listdir(machine.state) == ["config.toml"]


def test_credentials_go_by_reference(machine, monkeypatch):
    for name in CREDENTIALS:
        monkeypatch.setenv(name, SECRET)
    printed = machine.run("install --client all --runtime voyage --dry-run").all
    printed += machine.run("install --client all --runtime voyage").all
    assert SECRET not in printed + repr(machine.files(machine.home.parent))
    for client in CLIENTS.values():
        found = inspect(client)
        assert set(found.literal) <= {"SATORI_WORKSPACE"}
        assert client.inherits or all(found.forwarded[name] == name for name in CREDENTIALS)
    forwarded = set(machine.data(CODEX)["mcp_servers"]["satori"]["env_vars"])
    assert {"SATORI_RUNTIME_PROFILE", "OLLAMA_HOST", "https_proxy"} < forwarded and "SATORI_HOME" not in forwarded


@pytest.mark.parametrize("record", [None, b"", b'{"traces": 1}'])
def test_uninstall_needs_no_record(machine, record):
    machine.write({name: LIVED_IN[name] for name in (CODEX, CLAUDE, OPENCODE, ".codex/hooks.json")} | {".claude/x": ""})
    before = machine.files()
    machine.run("install --install-guidance-hook")
    path = machine.state / "clients.json"
    path.unlink() if record is None else path.write_bytes(record)
    machine.run("uninstall")
    assert machine.files() == before


def test_a_newer_record_is_refused_untouched(machine):
    machine.run("install --client codex")
    (machine.state / "clients.json").write_text('{"format": 2, "traces": 1}')
    before = machine.files(machine.home.parent)
    for command in ("install", "uninstall"):
        assert "newer Satori" in machine.run(command, 1).err
    assert machine.files(machine.home.parent) == before


@pytest.mark.parametrize("start", ["", LIVED_IN[CODEX]])
def test_tables_and_comments_next_to_ours_survive(machine, start):
    machine.write({CODEX: start})
    machine.run("install")
    theirs = '# about later\n[mcp_servers.later]\ncommand = "l"\n\n[projects."/x"] # trusted\n'
    machine.edit(CODEX, lambda text: f'{text}\n{theirs}\n[mcp_servers.satori.tools.read_file]\napproval = "auto"\n')
    edited = machine.text(CODEX)
    machine.run("install")
    assert machine.text(CODEX) == edited
    machine.run("uninstall")
    assert machine.text(CODEX) == (f"{start}\n{theirs}" if start else theirs)


def test_what_the_clients_wrote_since_stays(machine):
    machine.write({CLAUDE: '{"a": 1}'})
    machine.run("install --client claude,opencode")
    machine.edit(OPENCODE, lambda text: text.replace("{", '{\n  "$schema": "s",', 1))
    state = machine.data(CLAUDE) | {"z": 2}
    state["mcpServers"]["zed"] = {}
    machine.write({CLAUDE: json.dumps(state, indent=4)})
    machine.run("uninstall")
    assert machine.text(OPENCODE) == '{\n  "$schema": "s"\n}\n'
    assert machine.text(CLAUDE) == json.dumps({"a": 1, "mcpServers": {"zed": {}}, "z": 2}, indent=4)


def test_keys_added_to_our_entry_survive_a_reinstall_and_are_never_shown(machine):
    machine.run("install --client codex")
    added = f'enabled = false # for now\nenv = {{ MILVUS_TOKEN = "{SECRET}" }}\n'
    machine.edit(CODEX, lambda text: text.replace('"MILVUS_TOKEN",', '"MINE",') + added)
    machine.run("install")
    found = inspect(CLIENTS["codex"])
    assert machine.text(CODEX).endswith(added) and {"MINE", "MILVUS_TOKEN"} < set(found.forwarded) and not found.enabled
    assert SECRET not in machine.run("uninstall --dry-run").all + repr(found)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CLAUDE, '{"mcpServers": {"satori": {"command": "/bin/satori", "args": ["mcp"], "env": {"K": "@"}}}}'),
        (OPENCODE, '{"mcp": {"satori": {"command": ["satori", "mcp"], "environment": {"K": "@"}}}}'),
        (".cursor/mcp.json", '{"mcpServers": {"satori": {"command": "satori", "args": ["mcp"], "K": "@"}}}'),
        (CODEX, "[mcp_servers.satori]\ncommand = 'satori' # x\nargs = ['mcp']\n[mcp_servers.satori.env]\nK = '@'"),
        (CODEX, "[mcp_servers]\nsatori = { command = 'satori', args = ['mcp'], env_vars = ['A'], env.K = '@' }\n"),
        (CODEX, "mcp_servers.satori.command = 'satori'\nmcp_servers.satori.args = ['mcp']\nK = '@'\n"),
    ],
)
def test_an_entry_made_by_hand_is_taken_over_and_given_back(machine, name, text):
    machine.write({name: text.replace("@", SECRET)})
    before = machine.files()
    assert "puts it back" in machine.run("install").out
    assert machine.launcher in machine.text(name) and SECRET in machine.text(name)
    assert "Nothing was changed" in machine.run("install").out
    assert SECRET not in repr(machine.files(machine.state)) + machine.run("uninstall --dry-run").all
    assert "takes its place" in machine.run("uninstall").out
    assert machine.files() == before


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (OPENCODE, f'{{\n"key": "{SECRET}" "mcp": {{', "not valid JSON at line 2"),
        (OPENCODE, "{,}", "not valid JSON"),
        (OPENCODE, "{} /* open", "not valid JSON"),
        (OPENCODE, "[" * 100_000, "not valid JSON"),
        (OPENCODE, "[]", "no JSON object"),
        (OPENCODE, '{"mcp": []}', "`mcp` that is not a table"),
        (OPENCODE, '{"mcp": null}', "`mcp` that is not a table"),
        (OPENCODE, '{"mcp": {"a": 1}, "mcp": {}}', "`mcp` twice"),
        (OPENCODE, f'{{"mcp": {{"satori": {{"command": ["npx", "{SECRET}"]}}}}}}', "another server named"),
        (OPENCODE, '{"mcp": {"satori": 1}}', "another server named"),
        (OPENCODE, b"\x7fELF\2\1\0\0\0", "not a text file"),
        (CODEX, f'["{SECRET}"]\n["{SECRET}"]\n', "not valid TOML at line 2"),
        (CODEX, "[[mcp_servers]]\n", "`mcp_servers` that is not a table"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_edited_is_left_and_the_others_go_on(machine, name, text, cause):
    machine.write({name: text})
    before = machine.files()
    machine.run("install", 1)
    assert machine.files() == before and not machine.state.exists() and not machine.ensured
    result = machine.run("install --client auto,claude", 1)
    assert f"{machine.home / name} " in result.err and cause in result.err and SECRET not in result.all
    assert inspect(CLIENTS["claude"]).ours
    machine.run("uninstall")
    assert machine.files() == before


def test_the_venv_stays_while_a_broken_file_may_need_it(machine):
    machine.run("install --client claude")
    sound = machine.text(CLAUDE)
    machine.write({CLAUDE: sound[:-3]})
    assert "nothing is purged" in machine.run("uninstall --purge", 1).out
    assert machine.text(CLAUDE) == sound[:-3] and not machine.removals and inspect(CLIENTS["claude"]).problem
    machine.write({CLAUDE: sound})
    machine.run("uninstall")
    assert machine.files() == {}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.touch(0o444), "read-only"),
        (lambda path: path.symlink_to("gone"), "link to nothing"),
        (lambda path: path.symlink_to(path), "cannot be read"),
        (lambda path: path.mkdir(), "not a regular file"),
        (os.mkfifo, "not a regular file"),
    ],
)
def test_what_is_no_writable_file_is_refused(machine, spoil, cause):
    spoil(machine.home / CLAUDE)
    before = machine.files()
    assert cause in machine.run("install", 1).err
    assert machine.files() == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_linked_file_stays_linked(machine, link):
    machine.write({"dotfiles/claude.json": "{}"})
    link(machine.home / "dotfiles/claude.json", machine.home / CLAUDE)
    before = machine.files()
    machine.run("install")
    assert machine.launcher in machine.text("dotfiles/claude.json") == machine.text(CLAUDE)
    machine.run("uninstall")
    assert machine.files() == before


def test_relocated_clients_are_written_there_and_found_again(machine, monkeypatch):
    elsewhere = machine.home.parent / "else where"
    with monkeypatch.context() as relocated:
        for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "GEMINI_CLI_HOME"):
            relocated.setenv(name, str(elsewhere / name))
        machine.run("install --client codex,claude,opencode,gemini,vscode --install-guidance-hook")
    assert machine.files() == {}
    assert sorted(str(path.relative_to(elsewhere)) for path in elsewhere.rglob("*.[jt]*")) == [
        "CLAUDE_CONFIG_DIR/.claude.json",
        "CLAUDE_CONFIG_DIR/settings.json",
        "CODEX_HOME/config.toml",
        "CODEX_HOME/hooks.json",
        "GEMINI_CLI_HOME/.gemini/settings.json",
        "XDG_CONFIG_HOME/Code/User/mcp.json",
        "XDG_CONFIG_HOME/opencode/opencode.json",
    ]
    machine.run("uninstall")
    assert not elsewhere.exists()


def test_the_file_that_the_client_prefers_is_the_one_edited(machine):
    machine.write({OPENCODE: "{}", f"{OPENCODE}c": "{}", ".config/devin/x": ""})
    machine.run("install")
    assert machine.text(OPENCODE) == "{}" and machine.launcher in machine.text(f"{OPENCODE}c")
    assert config_path(CLIENTS["windsurf"]) == machine.home / ".config/devin/mcp_config.json"


def test_an_odd_state_root_is_quoted(machine, monkeypatch):
    monkeypatch.setenv("SATORI_HOME", str(state := machine.state / 'it\'s "é" \\ 🙂'))
    machine.run("install --client codex,claude")
    assert tomllib.loads(machine.text(CODEX))["mcp_servers"]["satori"]["command"] == f"{state}/bin/satori"
    machine.run("uninstall")
    monkeypatch.setenv("SATORI_HOME", str(machine.state / "${USER}"))
    assert "would misread" in machine.run("install --client claude", 1).err
    assert machine.files() == {}


def test_damaged_arguments_are_mended(machine):
    machine.run("install --client codex,opencode")
    before = machine.files()
    for name in (CODEX, OPENCODE):
        machine.edit(name, lambda text: "x".join(text.rsplit("mcp", 1)))
    machine.run("install")
    assert inspect(CLIENTS["opencode"]).command == (machine.launcher, "mcp")
    assert machine.files()[str(machine.home / CODEX)] == before[str(machine.home / CODEX)]


def test_a_file_of_ours_that_was_moved_and_linked_stays_readable(machine):
    machine.run("install --client claude")
    (machine.home / CLAUDE).symlink_to((machine.home / CLAUDE).replace(machine.home / "moved"))
    machine.run("uninstall")
    assert machine.data(CLAUDE) == {}


def test_another_state_roots_install_is_left_alone(machine, monkeypatch):
    machine.run("install --client codex --install-guidance-hook")
    before = machine.files()
    monkeypatch.setenv("SATORI_HOME", str(machine.state / "other"))
    assert "another SATORI_HOME" in machine.run("uninstall").out
    assert machine.files() == before


@pytest.mark.parametrize(("moved", "reinstalled"), [(False, True), (True, True), (True, False)])
def test_what_ran_a_lost_launcher_is_ours_and_not_given_back(machine, monkeypatch, moved, reinstalled):
    machine.write({name: LIVED_IN[name] for name in (CODEX, CLAUDE, OPENCODE, ".codex/hooks.json")} | {".claude/x": ""})
    before = machine.files()
    machine.run("install --install-guidance-hook")
    machine.state.rename(machine.state.with_name("new" if moved else "trash"))
    monkeypatch.setenv("SATORI_HOME", str(machine.state.with_name("new")))
    if reinstalled:
        assert "Your own" not in machine.run("install --install-guidance-hook").out
        assert machine.launcher not in repr(machine.files())
    machine.run("uninstall")
    assert machine.files() == before
