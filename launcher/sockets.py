"""Connects to a host's socket, and starts the host when there is none."""

import _socket  # `socket` adds only conveniences to it, and takes longer to import than a search takes.
import os
import sys
import time

from satori.launcher.build import module_command
from satori.launcher.protocol import TERMINATED, last_termination
from satori.launcher.state import log_path, own_build, socket_path, state_root
from satori.launcher.variables import CREDENTIALS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

START_SECONDS = 20
_MAX_ADDRESS_BYTES = 100
_SOL_LOCAL, _LOCAL_PEERCRED, _LOCAL_PEERPID = 0, 1, 2  # From macOS's <sys/un.h>.


class NoHost(Exception):
    """No host can be reached. The message names the cause and the remedy."""


def lock_path(socket_file: str) -> str:
    return socket_file.removesuffix(".sock") + ".lock"


def shell_path(socket_file: str) -> str:
    """Return the path of the host's second socket. Only on that one is a caller taken for a person."""
    return socket_file.removesuffix(".sock") + ".shell"


def at_address(path: str, bind_or_connect: "Callable[[str], None]") -> None:
    """Bind or connect to a path. An address holds about 100 bytes, so a longer one is reached from its own folder."""
    if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES:
        bind_or_connect(path)
        return
    back = os.open(".", os.O_RDONLY)
    try:
        os.chdir(os.path.dirname(path))
        bind_or_connect(os.path.basename(path))
    finally:
        os.fchdir(back)
        os.close(back)


def peer(connection: _socket.socket) -> tuple[int, int]:
    """Ask the kernel for the process id and the user id at the other end."""
    if sys.platform == "linux":
        pid, uid, _ = memoryview(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")
    else:
        pid = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
        uid = memoryview(connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, 76)).cast("I")[1]
    return pid, uid


def connect(path: str) -> _socket.socket | None:
    """Connect to a socket, or return None if nothing listens there."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        at_address(path, connection.connect)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    if peer(connection)[1] != os.getuid():  # It would be sent this session's credentials.
        connection.close()
        raise NoHost(f"Another user's process listens on {path}. Set SATORI_HOME to a folder of your own.")
    return connection


def connect_or_start(as_person: bool = False) -> _socket.socket:
    """Connect to the agents' socket, or to the one for a person's commands."""
    deadline = time.monotonic() + START_SECONDS
    delay = 0.0
    try:
        path = shell_path(socket_path()) if as_person else socket_path()
        while (connection := connect(path)) is None:
            if time.monotonic() > deadline:
                raise NoHost(f"The host does not answer. Run `satori terminate`, and see {log_path()}.")
            time.sleep(delay)  # Another host holds the lock, on its way up or down.
            delay += 0.05
            _start()
    except OSError as error:
        raise NoHost(_cannot_start(f"{error.filename or state_root()}: {error.strerror or error}")) from None
    return connection


def read_lines(connection: _socket.socket) -> "Iterator[bytes]":
    """Yield whole lines, without their line feeds, until the connection ends in any way."""
    try:
        with open(connection.fileno(), "rb", closefd=False) as lines:
            yield from (line[:-1] for line in lines if line.endswith(b"\n"))
    except OSError:
        return


def _start() -> None:
    """Start a host, and return once it listens."""
    import subprocess  # A warm host needs none of its import time.

    # Keys are the session's. The host and its children outlive that, and serve others.
    env = {name: value for name, value in os.environ.items() if name not in CREDENTIALS}
    env["SATORI_HOME"] = state_root()
    null = subprocess.DEVNULL
    before = last_termination()
    for command in _host_commands():
        started = subprocess.run(command, env=env, stdin=null, stdout=null, stderr=subprocess.PIPE, cwd="/")
        if last_termination() > before:
            raise NoHost(TERMINATED[1])
        if started.returncode == 0:
            return
    last_line = started.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise NoHost(_cannot_start(last_line))


def _host_commands() -> list[list[str]]:
    """List the ways to start a host, best first.

    Agents will share it, so it should not run from an environment that may be deleted, or that lacks their extras.
    """
    from satori.launcher.managed import python_for

    own = module_command("satori.host.main", "--detach")
    build = own_build()
    if managed_python := python_for(build):
        return [[managed_python, "-I", "-m", "satori.host.main", "--detach", "--only-as", build], own]
    return [own]


def _cannot_start(cause: str) -> str:
    return f"The host cannot start ({cause}). Make sure that SATORI_HOME names a folder that you can write to."
