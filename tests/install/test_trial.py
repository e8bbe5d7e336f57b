import os
import sys

import pytest
from harness import SATORI, write

from satori.errors import SatoriError
from satori.install import trial
from satori.install.trial import try_out


def test_a_remote_provider_is_not_called_and_nothing_is_left(own_world, voyage, monkeypatch):
    monkeypatch.setenv("SATORI_HOME", str(own_world.state))
    write(own_world.state, {"config.toml": '[runtime]\nprofile = "connected"\n'})
    (scratch := own_world.folder / "scratch").mkdir()
    done = try_out([*SATORI, "mcp"], own_world.env | voyage.env, scratch)
    assert "search_codebase" in done.tools and not done.warnings and not voyage.requests
    assert (os.listdir(scratch), os.listdir(own_world.state)) == ([], ["config.toml"])


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("raise SystemExit('no luck')", "ended before it answered `initialize`. no luck"),
        ("print('Welcome!')", "does not answer as Satori"),
        ("""print('{"id": 1, "error": {"message": "no"}}')""", "`initialize` was refused: no"),
    ],
)
def test_a_server_that_is_not_satori(program, why):
    with pytest.raises(SatoriError, match=why):
        try_out([sys.executable, "-c", program], {})


def test_a_silent_server_and_a_missing_one(monkeypatch, tmp_path):
    monkeypatch.setattr(trial, "SECONDS", 0.05)
    with pytest.raises(SatoriError, match="did not answer `initialize`"):
        try_out([sys.executable, "-c", "import time; time.sleep(600)"], {})
    with pytest.raises(SatoriError, match="cannot be run: No such file"):
        try_out([str(tmp_path / "gone")], {})
