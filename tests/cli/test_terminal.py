import json
import os
import pty
import signal
import subprocess
import termios
from contextlib import suppress

import psutil
import pytest
from harness import SATORI, TIMEOUT, until

FILES = {"cart.py": "def total():\n    return 1\n"}


def run_into(world, stdout):
    options = {"env": world.env, "stderr": subprocess.PIPE, "text": True, "timeout": TIMEOUT}
    return subprocess.run([*SATORI, "read", "cart.py"], cwd=world.repository(FILES), stdout=stdout, **options)


def test_a_terminal_gets_a_progress_bar_while_it_waits(own_world):
    own_world.run("search", "total", cwd=own_world.repository(FILES))
    workers = own_world.processes("satori.index.worker")
    for worker in workers:
        worker.suspend()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    options = {"cwd": own_world.repository(FILES), "env": own_world.env, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([*SATORI, "search", "total"], **options) as command:
        os.close(terminal)
        shown = b""
        while b"indexing" not in shown:
            shown += os.read(screen, 4096)
        for worker in workers:
            worker.resume()
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        assert command.stdout.read().startswith(b"1. cart.py::total")
    os.close(screen)
    assert command.returncode == 0
    assert b"\n" not in shown and shown.endswith(b" \r"), "the bar is wiped"


def test_escapes_in_source_and_names_stay_text(world):
    source = "def total():\n    return '\x1b[2J \x1b]0;title\x07 \x9b31m \u202e total'"
    root = world.repository({"a.py": source})
    for words in (["search", "total"], ["read", "total"], ["read", "total", "--json"], ["outline", "a\x1b[32m.py"]):
        done = world.run(*words, cwd=root)
        shown = done.stdout + done.stderr
        assert "\\u001b" in shown and not set(shown) & set("\x1b\x07\x9b\u202e")
    assert json.loads(world.run("read", "total", "--json", cwd=root).stdout)["text"] == source


def test_output_is_utf8_in_any_locale(world):
    root = world.repository({"a.py": "name = 'žluťoučký'\n"})
    assert "žluťoučký" in world.run("read", "a.py", cwd=root, LC_ALL="C", PYTHONIOENCODING="ascii").stdout


def test_a_reader_that_has_left_is_no_error(world):
    gone, pipe = os.pipe()
    os.close(gone)
    done = run_into(world, pipe)
    os.close(pipe)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line(world):
    with open("/dev/full", "wb") as full:
        done = run_into(world, full)
    assert (done.returncode, done.stderr) == (1, "failed: No space left on device\n")


def test_an_interrupt_ends_the_command_and_not_the_host(world):
    world.run("list")
    (host,) = world.processes("satori.host")
    host.suspend()
    try:
        command = subprocess.Popen(
            [*SATORI, "list"],
            env=world.env,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores it.
        )
        until(lambda: psutil.Process(command.pid).net_connections("unix"))
        os.killpg(command.pid, signal.SIGINT)
        assert (command.communicate(timeout=TIMEOUT)[1], command.returncode) == (b"", 130)
    finally:
        host.resume()
    assert world.run("list").returncode == 0 and world.processes("satori.host") == [host]
