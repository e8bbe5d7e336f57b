"""How a connection begins."""

import os

from satori.launcher.variables import is_session_variable

MAX_MESSAGE_BYTES = 1 << 20


def hello(frontend: str) -> dict[str, object]:
    """The first line. Settings belong to the session, not to whoever started the host."""
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = ""
    env = {name: value for name, value in os.environ.items() if is_session_variable(name)}
    return {"cwd": cwd, "env": env, "frontend": frontend}
