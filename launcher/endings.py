"""How a connection can end under a call, and what the caller is then told."""

from satori.launcher.jsonline import decode, encode
from satori.launcher.state import log_path

MAX_ATTEMPTS = 3  # Every tool is safe to repeat; but a call that kills the host must not do so for ever.

Refusal = tuple[str, str]  # A status and its message.


def goodbye(status: str, message: str) -> bytes:
    """A host's last line on a connection that it ends on purpose. Calls under way get this, and are not sent again."""
    return encode({"goodbye": [status, message]})


TERMINATED_GOODBYE = goodbye("failed", "The host was terminated during this call. Repeat it to start a new one.")


def read_goodbye(line: bytes) -> Refusal | None:
    if not line.startswith(b'{"goodbye":['):
        return None
    status, message = decode(line)["goodbye"]
    return status, message


def keeps_dying() -> Refusal:
    return "failed", f"The host keeps dying during this call. Repeat it; if that fails too, see {log_path()}."
