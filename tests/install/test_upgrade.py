"""Follows one user through two real wheels. It is one test because each venv takes seconds to make."""

import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from harness import TIMEOUT, Client, ids, until, write
from wheels import build_wheel, small_wheel

ENSURE = "from satori.install.venvs.lifecycle import ensure; ensure(None, (), print, False)"


def environment_with(wheel, folder):
    """Make an environment as an installer would, but with the dependencies borrowed from this one."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True, timeout=TIMEOUT)
    (site,) = folder.glob("lib/*/site-packages")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    (info,) = site.glob("*.dist-info")
    (info / "direct_url.json").write_text(json.dumps({"url": wheel.as_uri(), "archive_info": {}}))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


def contents(*tops):
    return {path: path.read_bytes() for top in tops for path in [top, *top.rglob("*")] if path.is_file()}


def test_from_one_wheel_to_the_next(own_world):
    world, folder = own_world, own_world.folder
    state = folder / 'it\'s "a" $HOME `id`'
    world.env |= {"SATORI_HOME": str(state), "PIP_NO_INDEX": "1", "UV_OFFLINE": "1"}
    first, second = build_wheel(folder / "first", "7.0"), build_wheel(folder / "second", "7.1")
    root = world.repository({"cart.py": "def total():\n    return 1\n", "json.py": "raise SystemExit(9)\n"})
    launcher, python = state / "bin/satori", environment_with(first, folder / "venv")
    # As an agent may have it: no state root, and Python variables of the user's project.
    env = {name: value for name, value in world.env.items() if name != "SATORI_HOME"}
    env |= {"PYTHONPATH": str(root), "PYTHONHOME": str(root), "VIRTUAL_ENV": str(root), "PYTHONEXECUTABLE": "/x/y"}
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": root}

    def satori(*words):
        done = subprocess.run([launcher, *words], env=env, timeout=TIMEOUT, **piped)
        return done.returncode, done.stdout

    def own_command(*words):
        subprocess.run([python, "-P", *words], env=world.env, check=True, timeout=TIMEOUT, **piped)

    def venvs():
        return sorted(path.name.partition("-")[0] for path in (state / "runtimes").iterdir())

    # The user's own command and the managed copy share a host, which outlasts the user's environment.
    own_command("-c", ENSURE)
    own_command("-m", "satori", "list")
    shutil.rmtree(folder / "venv")
    session = Client(root, env, command=[launcher])
    world._clients.append(session)
    assert ids(session.search("total")) == ["cart.py::total"]
    (host,) = world.processes("satori.host")
    assert Path(host.cmdline()[0]).is_relative_to(state) and not (world.home / ".satori").exists()
    shutil.rmtree(first.parent)

    write(state, {"config.toml": "format = 1\n"})
    write(world.home, {".codex/config.toml": "# mine\n"})
    write(root, {"satori.toml": "[index]\n"})
    before = contents(world.home, state / "config.toml", root / "satori.toml", *state.glob("repos/*/index.json"))

    # A version that cannot start is not switched to, and one that is killed in its trial leaves the old one serving.
    status, said = satori("upgrade", "--from", small_wheel(folder, "8.0", "import lost"))
    assert status == 1 and "failed its trial" in said and "No module named 'lost'" in said and "7.0 stays" in said
    assert venvs() == ["7.0"]
    stuck = small_wheel(folder, "8.1", f"open({str(folder / 'stuck')!r}, 'w'); sys.stdin.read()")
    with subprocess.Popen([launcher, "upgrade", "--from", stuck], env=env, **piped) as killed:
        try:
            until((folder / "stuck").exists)
            waiting = subprocess.Popen([launcher, "upgrade", "--from", second], env=env, **piped)
            assert waiting.stdout.readline().startswith("Waiting for another")
            assert satori("-v") == (0, "satori 7.0\n") and venvs() == [".work", "7.0", "8.1"]
        finally:
            killed.kill()
    phases = [line.split()[0] for line in waiting.communicate(timeout=TIMEOUT)[0].splitlines()]
    assert (waiting.returncode, phases) == (0, ["Fetching", "Staging", "Verifying", "Switching", "Switched"])
    assert satori("-v") == (0, "satori 7.1\n") and venvs() == ["7.0", "7.1"]
    assert contents(*before) == before == contents(world.home) | before

    # The open session keeps its venv, and new ones get a host of their own, with the same index.
    assert satori("upgrade") == (0, f"Fetching Satori from {second}\nSatori 7.1 is already up to date.\n")
    assert venvs() == ["7.0", "7.1"]
    assert ids(session.search("total")) == ["cart.py::total"]
    assert [each["root"] for each in json.loads(satori("list", "--json")[1])["codebases"]] == [str(root)]
    session.close()
    assert satori("terminate") == (0, "Stopped 2 hosts.\n") and not world.processes()
    assert "up to date" in satori("upgrade")[1] and venvs() == ["7.1"]
