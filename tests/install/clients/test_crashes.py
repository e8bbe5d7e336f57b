"""An edit that is killed, at any line or in the middle of a write, loses nothing."""

import itertools
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from forks import fork

from satori.install.clients.catalog import CLIENTS
from satori.install.clients.inspection import inspect
from satori.install.editing import files, in_place
from satori.install.editing.editor import Editor

SHORT, LONG = json.dumps({"mine": "m" * 9000}), json.dumps({"ours": 1, "mine": "m" * 9000})
CLAUDE = ".claude.json"

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork")  # The child only edits a file.


def edit(path, new):
    Editor(rehearsal=False).change(path, lambda _: new, "")


def is_killed(function, *arguments):
    status = os.waitstatus_to_exitcode(os.waitpid(fork([0, 1], function, *arguments), 0)[1])
    assert status <= 0
    return status < 0


def edit_until_line(path, new, last):
    """Kill this process at the given step, counting the lines run in the two modules that write. A loop counts once."""
    seen = set()

    def trace(frame, event, _):
        if frame.f_code.co_filename not in (files.__file__, in_place.__file__):
            return None
        seen.add((frame.f_code, frame.f_lineno, frame.f_back.f_lineno))
        if len(seen) > last:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    sys.settrace(trace)
    edit(path, new)


def edit_until_half_written(path, new):
    """Limit the size of files, so that the kernel writes part of one and then kills this process."""

    def limit(event, arguments):
        if event == "open" and arguments[1] == "r+":
            resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))

    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.addaudithook(limit)
    edit(path, new)


@pytest.fixture(params=["plain", "symbolic link", "hard link", "mount"])
def config(request, tmp_path):
    """Return the path that is edited, and the file's other name."""
    path, other = tmp_path / "config.json", tmp_path / "other.json"
    other.touch()
    if request.param == "mount":
        path.touch()
        mounted = subprocess.run(["mount", "--bind", other, path], capture_output=True, text=True)
        assert mounted.returncode == 0, f"this test needs the right to mount: {mounted.stderr}"
        request.addfinalizer(lambda: subprocess.run(["umount", path], check=True))
    elif request.param == "plain":
        path = other
    else:
        (os.link if request.param == "hard link" else os.symlink)(other, path)
    return path, other


@pytest.mark.parametrize(("old", "new"), [(SHORT, LONG), (LONG, SHORT)], ids=["longer", "shorter"])
def test_killed_at_any_line_the_file_is_whole_and_the_next_edit_tidies_up(config, old, new):
    path, other = config
    for line in itertools.count():
        other.write_text(old)
        was_killed = is_killed(edit_until_line, path, new, line)
        assert path.read_text().rstrip() in (old, new)
        edit(path, new)
        assert path.read_text() == other.read_text() == new
        assert set(path.parent.iterdir()) == {path, other}
        if not was_killed:
            break
    assert line > 20


@pytest.fixture
def torn(machine):
    machine.write({"other.json": SHORT})
    os.link(machine.home / "other.json", path := machine.home / CLAUDE)
    assert is_killed(edit_until_half_written, path, LONG)
    assert machine.text(CLAUDE) not in (SHORT, LONG)
    return Path(machine.home, f".{CLAUDE}.satori-old")


def test_a_half_written_file_is_restored_by_the_next_install(machine, torn):
    assert torn.read_text() == SHORT and torn.stat().st_mode & 0o777 == 0o600
    assert "`satori install`, which restores it" in inspect(CLIENTS["claude"]).problem
    before = machine.files()
    machine.run("install --dry-run")
    assert machine.files() == before
    machine.run("install")
    machine.run("uninstall")
    assert machine.text("other.json") == SHORT and sorted(os.listdir(machine.home)) == [CLAUDE, "other.json"]


def test_a_half_written_file_that_was_edited_since_is_left_with_its_copy(machine, torn):
    (machine.home / CLAUDE).write_text('{"newer": 1}')
    before = machine.files()
    assert str(torn) in machine.run("install", 1).err
    assert machine.files() == before
    torn.unlink()
    machine.run("install")
    assert machine.data(CLAUDE)["newer"] == 1


def test_half_written_settings_are_restored_before_they_are_read(machine):
    machine.run("install --client claude --memory")
    os.link(path := machine.state / "config.toml", machine.home / "kept.toml")
    assert is_killed(edit_until_half_written, path, "[[[[[[[[[[")
    assert "Memory is on" in machine.run("install").out
