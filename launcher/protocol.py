"""What a client and the host say on the socket, apart from MCP's own messages.

A connection begins with a hello, which is a line of JSON. The host's own lines are records: a kind and some strings.
A command can read those without `json`, which takes longer to import than a search takes.
"""

import os

from satori.launcher.state import log_path, state_root
from satori.launcher.variables import is_package_variable, is_session_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Message = dict[str, "Any"]  # A JSON object.
Refusal = tuple[str, str]  # A status and its message.

MAX_MESSAGE_BYTES = 1 << 20
MAX_ATTEMPTS = 3  # Every tool is safe to repeat, but a call that kills the host must not do so for ever.

TERMINATED = "failed", "The host was terminated during this call. Repeat it to start a new one."


def hello(is_hook: bool = False) -> dict[str, object]:
    """Make a connection's first message. Settings belong to the session, not to whoever started the host."""
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = ""
    env = {name: value for name, value in os.environ.items() if is_session_variable(name)}
    env |= {name: value for name, value in os.environ.items() if is_package_variable(name) and value.isprintable()}
    return {"cwd": cwd, "env": env, "is_hook": is_hook}


def encode_record(kind: str, *fields: str) -> bytes:
    """Make a line of printable strings. They hold no NUL, which parts them, and no CR, which stands for a line feed."""
    return "\0".join((kind, *fields)).replace("\n", "\r").encode()


def decode_record(line: bytes) -> list[str]:
    """Return a record's kind, followed by its fields."""
    return line.decode().replace("\r", "\n").split("\0")


def goodbye(status: str, message: str) -> bytes:
    """Make a host's last line on a connection that it ends on purpose. Calls under way fail, and are not sent again."""
    return encode_record("goodbye", status, message)


def read_goodbye(line: bytes) -> Refusal | None:
    if not line.startswith(b"goodbye\0"):
        return None
    _, status, message = decode_record(line)
    return status, message


def last_termination() -> int:
    """Return when `terminate` last ran. It leaves a mark, since a host that has to be killed says no goodbye."""
    try:
        return os.stat(os.path.join(state_root(), "run", "terminated")).st_mtime_ns
    except OSError:
        return 0


def keeps_dying() -> Refusal:
    return "failed", f"The host keeps dying during this call. Repeat it; if that fails too, see {log_path()}."
