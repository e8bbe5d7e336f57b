"""Tests `install`'s flags, and where they are kept."""

import pytest
from harness import write
from mock_voyage import MockVoyage

from satori.frontends.cli import uninstall
from satori.install.clients.catalog import CLIENTS
from satori.install.clients.inspection import inspect
from satori.launcher.variables import memory_is_on
from satori.models.variables import read_config
from satori.store.vector_stores import claims


def configured():
    return [name for name, client in CLIENTS.items() if inspect(client).ours]


def settings():
    return " ".join(sorted(read_config().values()))


def test_with_no_client_nothing_is_changed(machine):
    assert "satori install --client codex" in machine.run("install", 1).err
    machine.run("uninstall")
    assert machine.files() == {} and not machine.state.exists() and not machine.ensured


def test_a_client_is_detected_by_its_program_or_folder_and_stays_out_if_left_out(machine):
    (write(machine.home.parent, {"bin/codex": ""}) / "bin/codex").chmod(0o755)
    machine.write({".claude/x": ""})
    machine.run("install --client codex")
    assert "left out" in machine.run("install").out and configured() == ["codex"]
    machine.write({".cursor/x": ""})
    machine.run("install")
    assert configured() == ["codex", "cursor"]
    machine.run("uninstall --client codex")
    machine.run("install")
    assert configured() == ["cursor"]
    machine.run("install --client auto")
    assert configured() == ["codex", "claude", "cursor"]


def test_switching_drops_what_belonged_to_the_old_provider(machine, monkeypatch):
    with MockVoyage() as gone:
        monkeypatch.setenv("OLLAMA_HOST", f"0.0.0.0:{gone.server_port}")
    ollama, voyage = f"http://127.0.0.1:{gone.server_port}", "https://voyage.invalid/v1"
    monkeypatch.setenv("SATORI_VOYAGE_URL", voyage)
    monkeypatch.setenv("MILVUS_ADDRESS", "localhost")
    for flags, expected in (
        ("--client claude", "offline"),
        ("--runtime voyage", f"connected {voyage}"),
        ("--runtime offline", f"{voyage} offline"),
        ("--reranker", f"{voyage} lateon offline"),
        ("--reranker none", f"{voyage} none offline"),
        ("--ollama-model m", f"{ollama} {voyage} m none offline ollama"),
        ("--runtime voyage", f"connected {voyage} none"),
        ("--vector-store milvus", f"connected http://localhost:19530 {voyage} milvus none"),
        ("--ollama-model n --vector-store lancedb", f"{ollama} {voyage} lancedb n none offline ollama"),
        ("--runtime offline --reranker lateon", f"{voyage} lancedb lateon offline"),
        ("--runtime voyage", f"connected {voyage} lancedb"),
    ):
        result = machine.run(f"install {flags}")
        assert settings() == expected
        assert ("VOYAGEAI_API_KEY is not set" in result.out) == ("connected" in expected)
        assert machine.ensured[-1] == (
            None,
            ["milvus"] * ("milvus" in expected) + ["reranker"] * ("lateon" in expected),
        )
        assert "Restart Claude Code" in result.out
        assert ("cannot be reached. Run `ollama serve`" in result.out) == ("ollama" in expected)
        before = machine.files(machine.state, times=True)
        assert "Restart" not in machine.run("install").out
        assert machine.files(machine.state, times=True) == before


AS_RELEASED = 'format = 1\n\n[runtime]\nprofile = "offline"\n\n[reranker]\nprovider = "lateon"\n'
RECORD_AS_RELEASED = '{"format": 1, "clients": {"claude": {"guidance": true, "hook": null}}}'


@pytest.mark.parametrize("record", [{"clients.json": RECORD_AS_RELEASED}, {}], ids=["installed", "uninstalled"])
def test_a_reranker_that_an_earlier_install_chose_is_turned_off_once(machine, record):
    write(machine.state, {"config.toml": AS_RELEASED} | record)
    assert "`satori install --reranker` turns it on" in machine.run("install --client claude").out
    assert settings() == "offline" and machine.ensured == [(None, [])]
    write(machine.state, {"config.toml": AS_RELEASED})  # Now it is the user's own edit.
    assert "Reranker: lateon" in machine.run("install").out and machine.ensured[-1] == (None, ["reranker"])


@pytest.mark.parametrize(
    ("config", "flags"),
    [(AS_RELEASED, "--reranker"), (f'{AS_RELEASED}lateon_profile = "d16"', ""), ("reranker.provider = 'lateon'", "")],
)
def test_a_reranker_that_was_asked_for_stays(machine, config, flags):
    write(machine.state, {"config.toml": config, "clients.json": RECORD_AS_RELEASED})
    for line in (f"install --client claude {flags}", "install"):
        assert "now off" not in machine.run(line).out
        assert "lateon" in settings() and machine.ensured[-1] == (None, ["reranker"])


def test_config_toml_keeps_the_users_lines(machine):
    write(
        machine.state, {"config.toml": "# mine\r\nruntime.idle_seconds = 5\r\n[reranker]\r\nprovider = 'none' # slow"}
    )
    result = machine.run("install --client claude --reranker lateon --from somewhere")
    assert (machine.state / "config.toml").read_bytes() == (
        b'# mine\r\nruntime.idle_seconds = 5\r\nruntime.profile = "offline"\r\nformat = 1\r\n'
        b'[reranker]\r\nprovider = "lateon" # slow'
    )
    assert machine.ensured == [("somewhere", ["reranker"])] and "Degraded: " in result.out


@pytest.mark.parametrize(
    ("flags", "given", "status", "cause"),
    [
        ("--client codx", {}, 2, "`codex`"),
        ("--runtime voyage --ollama-model m", {}, 2, "offline runtime"),
        ("--ollama-model a;b", {}, 2, "not the name of a model"),
        ("--vector-store milvus", {}, 1, "MILVUS_ADDRESS is not set"),
        ("--vector-store milvus", {"MILVUS_ADDRESS": "https://u:hunter2@localhost"}, 1, "not a plain address"),
        ("--ollama-model m", {"OLLAMA_HOST": "localhost?key=hunter2"}, 1, "not a plain address"),
        ("--profile minimal", {}, 1, "Run it inside one"),
        ("", {"config.toml": "format = 2"}, 1, "newer Satori"),
        ("", {"config.toml": "[runtime"}, 1, "not valid TOML"),
        ("", {"config.toml": "reranker.provider = 'x'"}, 1, "`reranker.provider`"),
    ],
)
def test_a_bad_choice_changes_nothing(machine, monkeypatch, flags, given, status, cause):
    for name, value in given.items():
        write(machine.state, {name: value}) if name == "config.toml" else monkeypatch.setenv(name, value)
    before = machine.files(machine.home.parent)
    result = machine.run(f"install --client claude {flags}", status)
    assert cause in result.err and "hunter2" not in result.all
    assert machine.files(machine.home.parent) == before and not machine.ensured


def test_the_environment_is_named_when_it_overrides_a_choice_and_is_not_stored(machine, monkeypatch):
    monkeypatch.setenv("SATORI_EMBEDDING_PROVIDER", "none")
    assert "This shell sets SATORI_EMBEDDING_PROVIDER" in machine.run("install --client claude").out
    assert settings() == "offline"


def test_the_profile_goes_to_the_repositorys_root(machine, monkeypatch):
    root = write(machine.home / "repo", {".git/HEAD": "ref: refs/heads/main\n", "src/a.py": ""})
    monkeypatch.chdir(root / "src")
    machine.run("install --client claude --profile minimal")
    assert machine.text("repo/satori.toml") == '[index]\nprofile = "minimal"\n'
    machine.write({"repo/satori.toml": (mine := "[index] # mine\nexclude = ['a']\n")})
    machine.run("install --profile all-text")
    machine.run("uninstall")
    assert machine.text("repo/satori.toml") == f'{mine}profile = "all-text"\n'
    machine.write({"repo/satori.toml": "[index]\nprofil = 'x'\n"})
    assert "unknown key `index.profil`" in machine.run("install --client claude --profile minimal").out
    (root / "satori.toml").replace(machine.home / "other.toml")
    (root / "satori.toml").symlink_to(machine.home / "other.toml")
    assert "link out of the repository" in machine.run("install --client claude --profile default", 1).err


def test_purge_is_refused_while_another_client_needs_satori(machine):
    machine.run("install --client claude,codex")
    assert "Codex" in machine.run("uninstall --client claude --purge", 1).err
    assert configured() == ["codex", "claude"]
    machine.run("uninstall --purge")
    assert not machine.state.exists()


def test_purge_takes_our_settings_though_an_edit_has_spoiled_them(machine):
    machine.run("install --client claude")
    write(machine.state, {"config.toml": (machine.state / "config.toml").read_text() + "oops\n"})
    machine.run("uninstall --purge")
    assert not machine.state.exists()


def test_uninstall_names_the_vectors_that_stay_in_milvus(machine, monkeypatch, tmp_path):
    machine.run("install --client claude")
    monkeypatch.setattr(uninstall, "current", lambda: "the one that `machine` only notes")
    claims.claim(claims.StoreAddress("milvus", "vectors.db"), tmp_path)
    assert "Vectors stay in Milvus at vectors.db" in machine.run("uninstall").out


def test_memory_is_kept_until_it_is_turned_off(machine):
    assert "Memory is on" not in machine.run("install --client codex").out and not memory_is_on()
    assert "Restart Codex" in machine.run("install --memory").out
    assert "Memory is on" in machine.run("install").out and memory_is_on()
    machine.run("install --no-memory")
    assert not memory_is_on()
