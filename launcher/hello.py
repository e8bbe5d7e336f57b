"""How a connection begins."""

import os

MAX_MESSAGE_BYTES = 1 << 20

ALIASES = ("EMBEDDING_PROVIDER", "EMBEDDING_MODEL", "EMBEDDING_OUTPUT_DIMENSION", "VECTOR_STORE_PROVIDER")
ADDRESSES = ("OLLAMA_HOST", "LANCEDB_PATH", "MILVUS_ADDRESS")
CREDENTIALS = ("VOYAGEAI_API_KEY", "VOYAGE_API_KEY", "MILVUS_TOKEN")


def is_network_variable(name: str) -> bool:
    return name.startswith(("HF_", "SSL_CERT_")) or name.lower().endswith("_proxy")


def is_session_variable(name: str) -> bool:
    return name.startswith("SATORI_") or name in ALIASES + ADDRESSES + CREDENTIALS or is_network_variable(name)


def hello(command_line: bool) -> dict[str, object]:
    """The first line. Settings belong to the session, not to whoever started the host."""
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = ""
    env = {name: value for name, value in os.environ.items() if is_session_variable(name)}
    return {"cwd": cwd, "env": env, "command_line": command_line}
