"""The host's process: `python -m satori.host.main`. With `--detach` it returns as soon as the socket listens.

Nothing heavy is imported until then, so clients can connect and queue their calls at once.
"""

import faulthandler
import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from satori import __version__
from satori.core.faults import log_fault
from satori.core.system import limit_heaps
from satori.host.capacity import raise_descriptor_limit
from satori.host.listener import TERMINATED, Listener
from satori.launcher.state import log_path, own_build, socket_path, state_root

log = logging.getLogger("satori.host")

MAX_LOG_BYTES = 1_000_000


def detach(listener: Listener) -> None:
    """Leave the client's process tree, which the client may kill as a whole."""
    ready, say_ready = os.pipe()
    if os.fork():
        os.close(say_ready)
        os.read(ready, 1)
        os._exit(0)
    os.setsid()
    listener.listen()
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


def configure_process() -> None:
    """Set what libraries read as they load, and what has to be set before there is a second thread."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Nothing here needs its thread pool.
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # Arrow's own keeps what a build has freed.
    limit_heaps()
    raise_descriptor_limit()


def load_and_serve(listener: Listener) -> str:
    """Import the rest of the host and run it. Return why it ended."""
    gc.disable()  # Imports make many objects and little garbage.
    from satori.api.migrations import migrate
    from satori.host.server import serve

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    threading.Thread(target=migrate, daemon=True).start()
    return serve(listener)


def leave(listener: Listener, detached: bool, reason: str) -> NoReturn:
    log.info("host stopped: %s", reason)
    listener.close(reason)
    if detached and os.getpgrp() == os.getpid():  # The workers and itself. A half-written draft is swept later.
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def main(detached: bool, only_as: str | None) -> int:
    """Run a host. If another copy of Satori starts it, `only_as` is the build that this one has to be."""
    os.umask(0o077)
    os.environ["SATORI_HOME"] = state_root()  # `terminate` knows the workers by it.
    try:
        if only_as and only_as != own_build():
            return 1
        listener = Listener(socket_path())
        start_log()
    except BlockingIOError:
        print("A host is already running.", file=sys.stderr)
        return 0 if detached else 1
    except OSError as error:
        print(f"{error.filename or 'the socket'}: {error.strerror}", file=sys.stderr)
        return 1
    os.chdir("/")
    signal.signal(signal.SIGTERM, lambda *_: leave(listener, detached, TERMINATED))  # Until the server takes over.
    if detached:
        detach(listener)
    else:
        listener.listen()
    configure_process()
    log.info("host %s started", __version__)
    try:
        reason = load_and_serve(listener)
    except BaseException as error:
        log_fault(log, error)
        reason = "a bug"
    leave(listener, detached, reason)


if __name__ == "__main__":
    expected_build = sys.argv[-1] if "--only-as" in sys.argv else None
    sys.exit(main(detached="--detach" in sys.argv, only_as=expected_build))
