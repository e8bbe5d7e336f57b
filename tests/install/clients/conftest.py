import json
import os
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import write

from satori.frontends.cli.main import run
from satori.index import roots
from satori.install.venvs import lifecycle
from satori.launcher.variables import is_session_variable


class Machine:
    """Runs commands in this process, with no agent on PATH. Building a venv has its own tests, and is only noted."""

    def __init__(self, folder, monkeypatch, capsys):
        self.home, self.state, self._capsys = folder / "home", folder / "state", capsys
        self.launcher, self.ensured, self.removals = str(self.state / "bin/satori"), [], []
        self.home.mkdir()
        for name in [*filter(is_session_variable, os.environ), "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"]:
            monkeypatch.delenv(name, raising=False)
        for name, value in {"HOME": self.home, "SATORI_HOME": self.state, "HF_HUB_OFFLINE": 1}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setenv("PATH", str(folder / "bin"))
        monkeypatch.chdir(self.home)
        monkeypatch.setattr(roots, "_own_folders", roots._own_folders.__wrapped__)  # Kept for a process's life.
        monkeypatch.setattr(lifecycle, "ensure", lambda source, extras, *_: self.ensured.append((source, extras)))
        monkeypatch.setattr(lifecycle, "remove", lambda: self.removals.append(True))

    def run(self, line, status=0):
        try:
            actual = run(line.split())
        except SystemExit as exit:
            actual = exit.code
        out, err = self._capsys.readouterr()
        assert actual == status, out + err
        return SimpleNamespace(out=out, err=err, all=out + err)

    def write(self, files):
        write(self.home, files)

    def text(self, name):
        return (self.home / name).read_bytes().decode()

    def data(self, name):
        return (tomllib if str(name).endswith(".toml") else json).loads(self.text(name))

    def edit(self, name, change):
        self.write({name: change(self.text(name))})

    def files(self, folder=None, times=False):
        """Describe the files by all that a user could tell apart."""

        def described(path):
            status = path.lstat()
            content = path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
            return content, status.st_mode, status.st_uid, times and status.st_mtime_ns

        return {str(path): described(path) for path in Path(folder or self.home).rglob("*")}


@pytest.fixture
def machine(tmp_path, monkeypatch, capsys):
    return Machine(tmp_path.resolve(), monkeypatch, capsys)
