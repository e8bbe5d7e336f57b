"""How a connection can end under a call, and what the caller is then told."""

import os

from satori.launcher.jsonline import decode, encode
from satori.launcher.state import log_path, state_root

MAX_ATTEMPTS = 3  # Every tool is safe to repeat; but a call that kills the host must not do so for ever.

Refusal = tuple[str, str]  # A status and its message.


def goodbye(status: str, message: str) -> bytes:
    """A host's last line on a connection that it ends on purpose. Calls under way get this, and are not sent again."""
    return encode({"goodbye": [status, message]})


TERMINATED = "failed", "The host was terminated during this call. Repeat it to start a new one."
TERMINATED_GOODBYE = goodbye(*TERMINATED)


def termination_mark() -> str:
    """`terminate` touches this, since a host that has to be killed says no goodbye."""
    return os.path.join(state_root(), "run", "terminated")


def last_termination() -> int:
    try:
        return os.stat(termination_mark()).st_mtime_ns
    except OSError:
        return 0


def read_goodbye(line: bytes) -> Refusal | None:
    if not line.startswith(b'{"goodbye":['):
        return None
    status, message = decode(line)["goodbye"]
    return status, message


def keeps_dying() -> Refusal:
    return "failed", f"The host keeps dying during this call. Repeat it; if that fails too, see {log_path()}."
