"""Stops this state root's hosts, of any version. Each one's workers go with it."""

import fcntl
import glob
import os
import signal
import sys
import time
from contextlib import closing, suppress

from satori.launcher.peer import peer
from satori.launcher.sockets import NoHost, connect, lock_path
from satori.launcher.state import state_root

GRACE_SECONDS = 5


def run(_options: object) -> int:
    stopped = 0
    for path in glob.glob(os.path.join(glob.escape(state_root()), "run", "host-*.sock")):
        try:
            stopped += _stop(path)
        except (NoHost, OSError) as error:
            print(f"failed: {error}", file=sys.stderr)
            return 1
    print(f"Stopped {stopped} host{'s' * (stopped > 1)}." if stopped else "No host is running.")
    return 0


def _stop(path: str) -> bool:
    """The kernel says which process listens on the socket, so no process id on disk is trusted."""
    connection = connect(path)
    if connection is None:
        return False
    with closing(connection):
        pid, _ = peer(connection)
    if pid <= 0:
        raise NoHost(f"The host on {path} runs in another container. Terminate it there.")
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)  # A suspended host must run to tell its sessions not to start another.
        if not _has_ended(path, pid):
            (os.killpg if os.getpgid(pid) == pid else os.kill)(pid, signal.SIGKILL)
            _has_ended(path, pid)
    return True


def _has_ended(path: str, pid: int) -> bool:
    """Its lock is free, or already a successor's."""
    deadline = time.monotonic() + GRACE_SECONDS
    with open(lock_path(path)) as lock:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return True
            os.kill(pid, 0)
            time.sleep(0.02)
    return False
