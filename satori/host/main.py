"""The host's process: `python -m satori.host.main`. With `--detach` it returns as soon as the socket listens.

Nothing heavy is imported until then, so clients can connect and queue their calls at once.
"""

import faulthandler
import fcntl
import gc
import logging
import os
import resource
import signal
import socket
import sys
from contextlib import suppress

from satori import __version__
from satori.launcher.faults import log_fault
from satori.launcher.sockets import lock_path, short_address
from satori.launcher.state import log_path, socket_path

log = logging.getLogger("satori.host")

MAX_LOG_BYTES = 1_000_000
_OPEN_FILES = 8192


def claim(path: str) -> socket.socket | None:
    """Listen on the socket, unless another host holds its lock. The lock lasts as long as this process."""
    lock = os.open(lock_path(path), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return None
    with suppress(FileNotFoundError):
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    with short_address(path) as address:
        listener.bind(address)
    os.chmod(path, 0o600)
    listener.listen(socket.SOMAXCONN)
    return listener


def detach(listener: socket.socket) -> None:
    """Leave the client's process tree, which the client may kill as a whole."""
    ready, say_ready = os.pipe()
    if os.fork():
        os.close(say_ready)
        os.read(ready, 1)
        os._exit(0)
    os.setsid()
    listener.listen(socket.SOMAXCONN)  # Makes this process, not its parent, the peer that clients see.
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # What native libraries print could hold source.
        os.dup2(null, descriptor)
    for descriptor in (null, ready, say_ready):
        os.close(descriptor)


def start_log() -> None:
    path = log_path()
    with suppress(OSError):
        if os.path.getsize(path) > MAX_LOG_BYTES:
            os.replace(path, f"{path}.1")
    handler = logging.FileHandler(path)
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    logging.raiseExceptions = False
    logging.getLogger().addHandler(logging.NullHandler())  # The libraries' messages can quote requests.
    logging.getLogger("satori").addHandler(handler)
    logging.getLogger("satori").setLevel(logging.INFO)
    assert handler.stream
    faulthandler.enable(handler.stream)


def main(detached: bool) -> int:
    os.umask(0o077)
    try:
        path = socket_path()
        listener = claim(path)
        start_log()
    except OSError as error:
        print(f"{error.filename or 'the socket'}: {error.strerror}", file=sys.stderr)
        return 1
    if listener is None:
        print("A host is already running.", file=sys.stderr)
        return 0 if detached else 1
    os.chdir("/")
    if detached:
        detach(listener)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Nothing here needs its thread pool.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    log.info("host %s started", __version__)
    inode = os.stat(path).st_ino
    try:
        gc.disable()  # Imports make many objects and no garbage.
        from satori.host.server import serve

        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
        log.info("host stopped: %s", serve(listener, lambda: is_ours(path, inode)))
    except BaseException as error:
        log_fault(log, error)
    if is_ours(path, inode):
        os.unlink(path)
    if detached:  # Its own process group: the workers and itself. A half-written draft is swept later.
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def is_ours(path: str, inode: int) -> bool:
    try:
        return os.stat(path).st_ino == inode
    except OSError:
        return False


if __name__ == "__main__":
    sys.exit(main("--detach" in sys.argv[1:]))
