"""Doctor starts the launcher as each client would, and looks at the agents' venv for the reranker."""

import json
import re
from pathlib import Path

import pytest
from harness import write

from satori.frontends.cli.main import run
from satori.install.venvs import lifecycle
from satori.install.venvs.record import current, launcher_path

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def venv(doctor):
    lifecycle.ensure(str(CHECKOUT), (), lambda _: None, False)
    (doctor.home / ".claude.json").unlink()
    return current()


def test_an_entry_that_names_no_workspace_fails_until_it_is_installed_again(doctor, venv):
    doctor.entry(launcher_path(), file=".cursor/mcp.json")
    assert re.fullmatch("failure: .* home folder.* denied.* Run `satori install`.*", doctor().found("search"))
    assert run(["install", "--client", "cursor"]) == 0
    assert re.fullmatch("ok: .* indexed and searched.", doctor().found("search"))


def test_each_edition_of_vs_code_is_checked(doctor):
    entry = json.dumps({"servers": {"satori": {"command": "/gone/.satori/bin/satori", "args": ["mcp"]}}})
    write(doctor.home, {".vscode-server/data/User/mcp.json": entry, ".config/Code/User/x": ""})
    rows = [(row["title"], row["configured"]) for row in doctor().report["clients"] if row["name"] == "vscode"]
    assert rows == [("VS Code", False), ("VS Code (remote)", True)]
    said = r"failure: VS Code \(remote\): .* is gone\. Run `satori install --client vscode`\."
    assert re.search(said, doctor.found("client"))


def test_a_venv_without_the_rerankers_extra_is_named_though_this_command_has_it(doctor, venv):
    write(venv.site, {"hide.pth": "import sys; sys.modules['onnxruntime'] = None\n"})
    doctor.entry(launcher_path(), SATORI_RERANKER_PROVIDER="lateon")
    assert re.match("warning: .* lacks the extra `reranker`.* `satori install --reranker`", doctor().found("reranker"))
    assert doctor.status == 0
