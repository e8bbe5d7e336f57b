"""Tests doctor's checks of models, indexes and the machine, each with the thing really broken."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from harness import NO_MODEL, SATORI, TIMEOUT, write
from mock_voyage import MockVoyage
from stored import FILES, Host, flip, identities, manifest_of, new_repository
from tiny_model import make_model

from satori import profiles
from satori.frontends.cli.parser import tool_arguments
from satori.launcher.commands import COMMANDS
from satori.models.files import MODEL_FILES, RECORD, model_folder, sha256_of


def test_a_model_that_is_not_downloaded_warns_and_one_with_other_digests_fails(doctor):
    pytest.importorskip("onnxruntime")
    doctor.entry(SATORI_RERANKER_PROVIDER="lateon")
    doctor()
    for check, model in (("model", "default"), ("reranker", "reranker")):
        assert re.match("warning: .* is not downloaded", doctor.found(check)) and doctor.status == 0
        name = profiles.load("models")[model]
        write(model_folder(name), dict.fromkeys(profiles.load("models")["pins"][name]["sha256"], "other"))
    doctor()
    for check in ("model", "reranker"):
        assert re.match("failure: .* expected sha256. Run `satori install`", doctor.found(check))


def test_a_model_without_a_pin_is_held_to_its_download(doctor):
    make_model(folder := model_folder("some/model"))
    record = {"format": 1, "sha256": sha256_of(folder, MODEL_FILES)}
    write(folder, {RECORD: json.dumps(record)})
    doctor.entry(SATORI_EMBEDDING_MODEL="some/model")
    assert doctor().found("model") == "ok: some/model: sha256 digests match the download."
    flip(folder / "model.safetensors")
    assert doctor().found("model").startswith("failure: some/model: model.safetensors")
    for text, cause in ((json.dumps(record | {"format": 2}), "newer Satori"), ("[]", "is damaged")):
        write(folder, {RECORD: text})
        assert re.match(f"failure: .*{cause}", doctor().found("model"))


def test_a_folder_of_the_users_is_checked_and_never_named(doctor, tmp_path, lateon_folder):
    make_model(folder := tmp_path / "private-name")
    env = {"SATORI_EMBEDDING_MODEL": folder, "SATORI_RERANKER_PROVIDER": "lateon", "SATORI_LATEON_MODEL_PATH": folder}
    doctor.entry(**env, SATORI_EMBEDDING_OUTPUT_DIMENSION=999)
    assert re.match("failure: .* has 32 dimensions", doctor().found("model"))
    assert re.match("failure: .* has no model.onnx.*SATORI_LATEON_MODEL_PATH", doctor.found("reranker"))
    write(folder, {"model.safetensors": "no tensors", "model.onnx": ""})
    assert re.match("failure: .* not a Model2Vec model", doctor().found("model"))
    assert re.match("failure: .* cannot be used: tokenizer.json", doctor.found("reranker"))
    assert "private-name" not in json.dumps(doctor.report)
    doctor.entry(**env | {"SATORI_LATEON_MODEL_PATH": lateon_folder})
    assert re.search("\nok +reranker", text := doctor.text())
    assert "private-name" not in text and str(lateon_folder) not in text


class Indexed:
    def __init__(self, doctor, root, workers):
        self.doctor, self.host = doctor, Host(NO_MODEL, workers)
        self.root = new_repository(root, FILES | {f"d{n}/deep/x.md": "text\n" for n in range(10)})
        self.host.manage(root, "create")
        self.host.stop()
        self.folder = self.host.folder(root)
        self.base = self.folder / "segments" / manifest_of(self.folder).segments[0].id
        doctor.entry(**NO_MODEL)

    def follow_the_remedy(self):
        _, name, *words = shlex.split(re.findall("`(.*?)`", self.doctor.found("index"))[-1])
        reply = self.host.call(self.doctor.home, COMMANDS[name].tool, **tool_arguments(name, words))
        assert reply["status"] == "ok", reply
        self.host.stop()
        assert self.doctor().found("index").startswith("ok: ")


@pytest.fixture
def indexed(doctor, tmp_path, workers):
    return Indexed(doctor, tmp_path / "it's here", workers)


@pytest.mark.parametrize("file", ["names.arrow", "text.bin", "../../CURRENT"])
def test_damage_fails_untouched_and_the_remedy_mends_it(doctor, indexed, file):
    assert re.fullmatch("ok: .*: 15 files, .* digests match.", doctor().found("index"))
    flip(indexed.base / file)
    before = identities(doctor.home)
    assert re.match(f"failure: .* damaged: .*{os.path.basename(file)}", doctor().found("index"))
    assert identities(doctor.home) == before
    indexed.follow_the_remedy()


@pytest.mark.parametrize("file", ["segments/*/names.arrow", "segments/*/text.bin", "CURRENT"])
def test_the_index_of_the_notes_is_checked_while_memory_is_on(doctor, indexed, workers, file):
    write(indexed.root, {".satori/notes/a.md": "---\nid: a\ntitle: Cents\n---\n\nPrices are in cents.\n"})
    indexed.host = Host(env := NO_MODEL | {"SATORI_MEMORY": "1"}, workers)
    assert indexed.host.call(indexed.root, "search_memory", id="a")["status"] == "ok"
    indexed.host.stop()
    flip(next((indexed.folder / "notes").glob(file)))
    assert doctor().found("index").startswith("ok: ")
    doctor.entry(**env)
    assert re.match(f"failure: .* damaged: notes/.*{os.path.basename(file)}.*SATORI_MEMORY", doctor().found("index"))
    indexed.follow_the_remedy()


def test_a_remedy_names_the_settings_that_this_shell_lacks(doctor, indexed, monkeypatch):
    flip(indexed.base / "text.bin")
    assert doctor().found("index").endswith("`, with SATORI_EMBEDDING_PROVIDER as in Claude Code.")
    monkeypatch.setenv("SATORI_EMBEDDING_PROVIDER", "none")
    assert doctor().found("index").endswith("`.")


def test_an_index_that_waits_for_consent_warns(doctor, tmp_path, workers):
    with MockVoyage() as voyage:
        host = Host(voyage.env, workers)
        assert host.manage(new_repository(tmp_path / "repo"), "create")["status"] == "denied"
        host.manage(tmp_path / "repo", "sync")
        host.stop()
        doctor.entry(**voyage.env)
        assert re.match("warning: .* no vectors yet.* run `satori index .* It asks", doctor().found("index"))


def test_invalid_rules_or_a_newer_format_fail(doctor, indexed):
    write(indexed.root, {"satori.toml": "[index"})
    assert re.match("failure: .*satori.toml", doctor().found("index"))
    (indexed.root / "satori.toml").unlink()
    write(indexed.folder, {"CURRENT": '{"format": 7}'})
    assert re.match("failure: .* newer Satori.* `satori upgrade`", doctor().found("index"))
    indexed.follow_the_remedy()


def test_what_is_only_left_over_warns(doctor, indexed):
    doctor.entry()
    assert re.match(r"ok: .* \(without vectors, which nothing is set to use\)", doctor().found("index"))
    flip(indexed.base / "text.bin")
    assert re.match("warning: .* damaged.* with the settings that built it", doctor().found("index"))
    doctor.entry(**NO_MODEL)
    shutil.rmtree(indexed.root)
    assert re.match("warning: .* the folder is gone", doctor().found("index"))
    indexed.follow_the_remedy()
    write(indexed.folder, {"index.json": "{"})
    assert re.match("warning: .* no sound index.json", doctor().found("index"))


def test_a_name_cannot_act_on_the_terminal_or_forge_a_line(doctor):
    write(doctor.state, {"repos/a\x1b[2J\nFAILURE/index.json": ""})
    assert "a\\u001b[2J\\nFAILURE has no sound" in doctor.text()


def test_a_state_root_that_cannot_be_made_fails(doctor, monkeypatch):
    monkeypatch.setenv("SATORI_HOME", str(doctor.home / ".claude.json/state"))
    assert re.match("failure: .* not a folder that you can write to", doctor().found("disk"))


def test_too_few_watches_warn_and_a_full_disk_fails(doctor, indexed):
    """The limit and the disk are those of a new namespace, so the machine's own stay as they are."""
    write(indexed.root, {".gitignore": "d0/\n", "node_modules/a/b.js": "", "images/only/a.png": ""})
    assert re.match("ok: Watches: Satori needs about 21,.*\nok: Instances", doctor().found("inotify"))
    assert re.match(r"(ok|warning): .* holds indexes 0\.\d MB, .* free", doctor.found("disk"))
    script = 'echo 20 > /proc/sys/user/max_inotify_watches && mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"'
    (small := doctor.home / "small").mkdir()
    prefix = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, small]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs `unshare`, and the right to make a user namespace with its own mounts")
    env = os.environ | {"LANCEDB_PATH": str(small)}
    done = subprocess.run([*prefix, *SATORI, "doctor"], env=env, capture_output=True, text=True, timeout=TIMEOUT)
    assert re.search(r"\nwarning +inotify .* the limit is 20\..*\n.*sysctl user.max_inotify_watches=", done.stdout)
    assert re.search(r"\nFAILURE +disk .*small holds 0.0 MB; 1.0 MB free.*\n +Free some", done.stdout)
    assert done.returncode == 1
