"""Reaching a host's socket, and starting the host when there is none."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from satori.launcher.children import module_command
from satori.launcher.state import log_path, socket_path, state_root
from satori.launcher.system import peer

START_SECONDS = 20
_MAX_ADDRESS_BYTES = 100


class NoHost(Exception):
    """The message names the cause and the remedy."""


def lock_path(socket_file: str) -> str:
    return socket_file.removesuffix(".sock") + ".lock"


@contextmanager
def short_address(path: str) -> Iterator[str]:
    """A socket's address holds about 100 bytes, so a deeper one is reached from its own folder."""
    if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES:
        yield path
        return
    back = os.open(".", os.O_RDONLY)
    try:
        os.chdir(os.path.dirname(path))
        yield os.path.basename(path)
    finally:
        os.fchdir(back)
        os.close(back)


def connect(path: str) -> socket.socket | None:
    """None if nothing listens there."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        with short_address(path) as address:
            connection.connect(address)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    if peer(connection)[1] != os.getuid():  # It would be sent this session's credentials.
        connection.close()
        raise NoHost(f"Another user's process listens on {path}. Set SATORI_HOME to a folder of your own.")
    return connection


def connect_or_start() -> socket.socket:
    deadline, delay = time.monotonic() + START_SECONDS, 0.0
    try:
        while (connection := connect(socket_path())) is None:
            if time.monotonic() > deadline:
                raise NoHost(f"The host does not answer. Run `satori terminate`, and see {log_path()}.")
            time.sleep(delay)  # Another host holds the lock, on its way up or down.
            delay += 0.05
            _start()
    except OSError as error:
        raise NoHost(_cannot_start(f"{error.filename or state_root()}: {error.strerror or error}")) from None
    return connection


def _start() -> None:
    import subprocess  # A warm host needs none of its import time.

    command, null = module_command("satori.host.main", "--detach"), subprocess.DEVNULL
    env = os.environ | {"SATORI_HOME": state_root()}
    started = subprocess.run(command, env=env, stdin=null, stdout=null, stderr=subprocess.PIPE, cwd="/")
    if started.returncode:
        raise NoHost(_cannot_start(started.stderr.decode(errors="replace").strip().rpartition("\n")[2]))


def _cannot_start(cause: str) -> str:
    return f"The host cannot start ({cause}). Make sure that SATORI_HOME names a folder that you can write to."
