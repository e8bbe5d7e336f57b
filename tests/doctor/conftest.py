import json
import os
import sys
from pathlib import Path

import pytest
from harness import write

from satori.frontends.cli.main import run
from satori.launcher.variables import is_session_variable


class Doctor:
    """Runs the command in this process. Claude Code's entry is not the launcher, which saves the time of a trial."""

    def __init__(self, capsys):
        self.home, self.state, self._capsys = Path.home(), Path(os.environ["SATORI_HOME"]).resolve(), capsys
        self.entry()

    def entry(self, command=sys.executable, args=("mcp",), file=".claude.json", **env):
        entry = {"command": str(command), "args": args, "env": {name: str(value) for name, value in env.items()}}
        write(self.home, {file: json.dumps({"mcpServers": {"satori": entry}})})

    def config(self, text):
        write(self.state, {"config.toml": text})

    def text(self, *flags):
        self._capsys.readouterr()
        self.status = run(["doctor", *flags])
        return self._capsys.readouterr().out

    def __call__(self):
        """Run doctor, and hold its report to the rules on remedies and the exit status."""
        self.report = json.loads(self.text("--json"))
        checks = self.report["checks"]
        assert all(bool(check["remedy"]) == (check["status"] != "ok") for check in checks), checks
        failed = any(check["status"] == "failure" for check in checks)
        assert (self.status, self.report["status"]) == ((1, "failed") if failed else (0, "ok"))
        return self

    def found(self, name):
        """Return the checks of this name as lines of `STATUS: MESSAGE REMEDY`."""
        checks = (check for check in self.report["checks"] if check["name"] == name)
        return "\n".join(f"{check['status']}: {check['message']} {check['remedy']}".strip() for check in checks)

    def table(self, name):
        (client,) = (client for client in self.report["clients"] if client["name"] == name)
        return {key: (setting["value"], setting["source"]) for key, setting in client["settings"].items()}


@pytest.fixture
def doctor(capsys, monkeypatch):
    for name in [name for name in os.environ if is_session_variable(name)] + ["CODEX_HOME", "CLAUDE_CONFIG_DIR"]:
        if name not in ("SATORI_HOME", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    return Doctor(capsys)
