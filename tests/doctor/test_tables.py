"""Tests what doctor says of each client's entry and settings."""

import json
import re
import sys

import pytest
from harness import write
from mock_voyage import KEY, MockVoyage
from tiny_model import DIMENSION

from satori.install.clients.record import ClientRecord, Wishes, save_record

CODEX = f'[mcp_servers.satori]\ncommand = "{sys.executable}"\n'


def test_each_value_names_its_source_as_that_client_would_pass_it(doctor, dense, monkeypatch):
    doctor.config(f'[embedding]\nmodel = "{dense["SATORI_EMBEDDING_MODEL"]}"\n[reranker]\nprovider = "lateon"\n')
    monkeypatch.setenv("SATORI_RERANKER_PROVIDER", "none")
    monkeypatch.setenv("SATORI_VECTOR_STORE_PROVIDER", "LanceDB")
    doctor.entry(SATORI_EMBEDDING_OUTPUT_DIMENSION=8)
    write(doctor.home, {".codex/config.toml": CODEX + 'env_vars = ["SATORI_VECTOR_STORE_PROVIDER"]\n'})
    assert doctor().table("claude") == {
        "profile": ("offline", "default"),
        "provider": ("potion", "default"),
        "model": ("a local folder", "config.toml"),
        "dimension": (8, "client entry"),
        "reranker": ("none", "environment"),
        "store": ("lancedb", "environment"),
        "memory": ("off", "default"),
    }
    assert doctor.table("codex") == doctor.table("claude") | {
        "dimension": (DIMENSION, "default"),
        "reranker": ("lateon", "config.toml"),
        "rerankerModel": ("lightonai/LateOn-Code-edge", "default"),
    }
    assert doctor.found("reranker").startswith("warning: Codex: ") and doctor.status == 0


def test_equal_tables_are_folded_and_every_client_is_named(doctor):
    doctor.entry(file=".cursor/mcp.json")
    text = doctor.text()
    assert re.search(
        r"\nClaude Code, Cursor\n  configured +yes, with another command\n  profile +offline +default\n", text
    )
    assert all(title in text for title in ("Codex", "OpenCode", "Gemini CLI", "VS Code", "Windsurf"))


def test_a_key_is_checked_as_each_client_passes_it_and_never_shown(doctor, monkeypatch):
    with MockVoyage() as voyage:
        doctor.config(f'[runtime]\nprofile = "connected"\n[embedding]\nvoyage_url = "{voyage.url}"\n')
        monkeypatch.setenv("VOYAGE_API_KEY", KEY)
        write(doctor.home, {".codex/config.toml": CODEX})
        doctor.entry(file=".cursor/mcp.json", VOYAGEAI_API_KEY="a-wrong-key-9876")
        output = doctor.text() + json.dumps(doctor().report)
    assert KEY not in output and "a-wrong-key" not in output
    keys = [doctor.table(name)["voyageKey"] for name in ("claude", "codex", "cursor")]
    assert keys == [("set", "environment"), ("not set", "default"), ("set", "client entry")]
    assert doctor.table("claude")["dimension"] == (1024, "default")
    for check in ("model", "reranker"):
        codex, claude, cursor = doctor.found(check).splitlines()
        assert codex.startswith("failure: Codex: ") and "no key" in codex
        assert claude.startswith("ok: Claude Code: Voyage at 127.0.0.1")
        assert cursor.startswith("failure: Cursor: ") and "refused the key" in cursor
    assert {text for _, body in voyage.requests for text in body.get("input") or body["documents"]} == {"code"}


def test_an_ollama_that_is_down_fails(doctor):
    with MockVoyage() as gone:
        doctor.entry(SATORI_EMBEDDING_PROVIDER="ollama", OLLAMA_HOST=f"127.0.0.1:{gone.server_port}")
    assert re.match("failure: Ollama at .* cannot be reached. Run `ollama serve`", doctor().found("model"))


def test_a_bad_setting_fails_without_quoting_a_key(doctor):
    doctor.entry(SATORI_EMBEDDING_PROVIDER=KEY.upper(), VOYAGE_API_KEY=KEY.upper())
    assert doctor().found("settings").startswith("failure: Claude Code: SATORI_EMBEDDING_PROVIDER is")
    assert KEY not in doctor.text().lower() and doctor.table("claude") == {}
    doctor.entry(SATORI_EMBEDDING_MODEL="a\0b")
    assert re.match("failure: .* NUL", doctor().found("settings"))


@pytest.mark.parametrize(
    ("text", "cause"), [("[embedding", "not valid TOML"), ("format = 2", "newer Satori"), ("colour = 1", "unknown key")]
)
def test_an_invalid_config_fails_once(doctor, text, cause):
    doctor.config(text)
    assert re.match(f"failure: .*{cause}", doctor().found("config"))
    assert [check["name"] for check in doctor.report["checks"] if check["status"] == "failure"] == ["config"]


def test_with_nothing_installed_it_fails_and_creates_nothing(doctor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    (doctor.home / ".claude.json").unlink()
    assert doctor().found("client") == "failure: No agent is set up to use Satori. Run `satori install`."
    assert doctor.found("launcher").startswith("failure") and not list(doctor.home.iterdir())


def test_a_file_that_cannot_be_parsed_fails(doctor):
    write(doctor.home, {".codex/config.toml": "[mcp_servers"})
    assert re.match(r"failure: Codex: \S+/.codex/config.toml ", doctor().found("client"))
    assert re.search(r"\nCodex\n  configured +unknown", doctor.text())


def test_an_entry_is_expected_where_install_wrote_one(doctor):
    doctor.config("")
    save_record(ClientRecord(clients={"codex": Wishes()}, passed_over=["cursor"]))
    write(doctor.home, {".cursor/mcp.json": "{bad"})
    codex, _, cursor = doctor().found("client").splitlines()
    assert re.match("warning: Codex: .* has no entry. Run `satori install --client codex`", codex)
    assert cursor.startswith("warning: Cursor: ") and doctor.status == 0
    write(doctor.home, {".codex/config.toml": CODEX + "[[[", ".claude.json": "{}"})
    assert doctor().found("client").startswith("failure: Codex: ") and "No agent" not in doctor.found("client")


def test_a_provider_is_asked_once_for_clients_that_reach_it_alike(doctor):
    with MockVoyage() as voyage:
        doctor.entry(**voyage.env, HF_HUB_DISABLE_XET=1)
        doctor.entry(**voyage.env, file=".cursor/mcp.json")
        assert doctor().found("model").startswith("ok: Voyage") and len(voyage.requests) == 1


def test_another_command_is_never_run_and_fails_when_it_is_gone(doctor):
    command = write(doctor.home, {"own": f"#!/bin/sh\ntouch {doctor.home}/ran\n"}) / "own"
    command.chmod(0o700)
    doctor.entry(command)
    assert re.match("warning: .* was not tried", doctor().found("client")) and doctor.status == 0
    assert not (doctor.home / "ran").exists()
    command.unlink()
    assert re.match(f"failure: .* runs {command}, which is gone", doctor().found("client"))
    doctor.entry("VOYAGE_API_KEY=hidden satori")
    assert doctor().status == 1 and "hidden" not in doctor.text()
    doctor.entry(doctor.state / "bin/satori")
    assert re.match("failure: .* is gone. Run `satori install`", doctor().found("client"))


def test_an_entry_that_is_off_or_has_another_state_root_is_noted(doctor):
    write(doctor.home, {".codex/config.toml": CODEX + "enabled = false\n"})
    doctor.entry(SATORI_HOME="/elsewhere")
    assert "switched off" in doctor().found("client") and "SATORI_HOME=/elsewhere satori" in doctor.found("client")
    assert doctor.table("claude") == {}
