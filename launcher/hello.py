"""How a connection begins."""

import os

MAX_MESSAGE_BYTES = 1 << 20

_ALIASES = ("EMBEDDING_PROVIDER", "EMBEDDING_MODEL", "EMBEDDING_OUTPUT_DIMENSION", "VECTOR_STORE_PROVIDER")


def is_network_variable(name: str) -> bool:
    return name.startswith(("HF_", "SSL_CERT_")) or name.lower().endswith("_proxy")


def hello(command_line: bool) -> dict[str, object]:
    """The first line. Settings belong to the session, not to whoever started the host."""
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = ""
    env = {k: v for k, v in os.environ.items() if k.startswith("SATORI_") or k in _ALIASES or is_network_variable(k)}
    return {"cwd": cwd, "env": env, "command_line": command_line}
