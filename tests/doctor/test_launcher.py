"""Tests doctor with a real launcher, which runs this checkout."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import psutil
import pytest
from harness import write
from mock_voyage import MockVoyage
from stored import identities

from satori.install.venvs import lifecycle
from satori.install.venvs.record import current, launcher_path

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def venv(doctor):
    lifecycle.ensure(str(CHECKOUT), (), lambda _: None, False)
    doctor.entry(launcher_path())
    return current()


def test_it_searches_through_the_launcher_and_leaves_nothing(doctor, venv, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    record = json.loads((venv.folder / "runtime.json").read_text())
    write(venv.folder, {"runtime.json": json.dumps(record | {"version": "0.0.1"})})
    with MockVoyage() as voyage:
        doctor.entry(launcher_path(), **voyage.env, SATORI_RERANKER_PROVIDER="lateon", SATORI_MEMORY=1)
        before = identities(doctor.home)
        searched = doctor().found("search")
    assert re.fullmatch(r"ok: A handshake gave 15 tools .* indexed and searched.", searched) and doctor.status == 0
    assert doctor.table("claude")["memory"] == ("on", "client entry")
    assert [body["input"] for _, body in voyage.requests] == [["code"]]
    assert identities(doctor.home) == before and not list(scratch.iterdir())
    left = psutil.process_iter(["environ"])
    assert not [each for each in left if str(scratch) in (each.info["environ"] or {}).get("SATORI_HOME", "")]
    assert doctor.found("client").startswith("ok: ")
    _, checkout, version = doctor.found("launcher").splitlines()
    assert checkout.startswith("warning: ") and f"checkout {CHECKOUT}" in checkout
    assert version.startswith("warning: The agents run Satori 0.0.1, but this command is")


def test_a_venv_that_loads_and_cannot_serve_fails_the_search(doctor, venv):
    write(venv.site, {"json.pth": "import sys; sys.modules['satori.launcher.relay'] = None\n"})
    doctor.entry(launcher_path(), args=["serve"])
    assert re.match("failure: The server ended .* Run `satori install`", doctor().found("search"))
    assert re.match("failure: .* other arguments than `mcp`", doctor.found("client"))


def test_a_broken_launcher_or_venv_fails_and_is_not_run(doctor, venv):
    launcher, script = launcher_path(), launcher_path().read_text()
    breakages = {
        "has been changed": lambda: launcher.write_text(script + "echo\n"),
        "is not Satori's launcher": lambda: launcher.write_text("#!/bin/sh\n"),
        "A newer Satori": lambda: launcher.write_text(script.replace("format 1", "format 2")),
        "its Python is gone": lambda: (launcher.write_text(script), venv.python.unlink()),
        "is gone, or has lost its record": lambda: shutil.rmtree(venv.folder),
        "There is none": launcher.unlink,
    }
    for cause, breakage in breakages.items():
        breakage()
        assert re.match(f"failure: .*{cause}", doctor().found("launcher")) and not doctor.found("search")
