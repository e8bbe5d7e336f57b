"""The environment variables that belong to a session, and the one setting that the launcher reads itself."""

import os

from satori.launcher.state import state_root

ALIASES = ("EMBEDDING_PROVIDER", "EMBEDDING_MODEL", "EMBEDDING_OUTPUT_DIMENSION", "VECTOR_STORE_PROVIDER")
ADDRESSES = ("OLLAMA_HOST", "LANCEDB_PATH", "MILVUS_ADDRESS")
CREDENTIALS = ("VOYAGEAI_API_KEY", "VOYAGE_API_KEY", "MILVUS_TOKEN")

WORKSPACE = "SATORI_WORKSPACE"
MEMORY = "SATORI_MEMORY"
ON = ("1", "true", "yes", "on")
OFF = ("0", "false", "no", "off")


def is_network_variable(name: str) -> bool:
    return name.startswith(("HF_", "SSL_CERT_")) or name.lower().endswith("_proxy")


def is_session_variable(name: str) -> bool:
    return name.startswith("SATORI_") or name in ALIASES + ADDRESSES + CREDENTIALS or is_network_variable(name)


def is_unexpanded(value: str) -> bool:
    """Tell whether a value is a reference to an unset variable, which some clients pass on as it stands."""
    import re  # Every command imports this module, and none of them needs `re`.

    return bool(re.fullmatch(r"\$\{(env:)?\w+(:-)?\}|\$[A-Z_]+|\{env:\w+\}", value))


def memory_is_on() -> bool:
    """Tell whether memory is on. The launcher has to know, since it lists the tools without asking the host.

    Settings that cannot be read count as off. The host says what is wrong with them.
    """
    value = os.environ.get(MEMORY, "").strip()
    if not value or is_unexpanded(value):
        value = _stored_memory_setting()
    return value.lower() in ON


def _stored_memory_setting() -> str:
    try:
        with open(os.path.join(state_root(), "config.toml"), "rb") as file:
            data = file.read()
        if b"memory" not in data.replace(b"\0", b""):  # This spares the imports.
            return ""
        import json
        import tomllib

        text = data.decode(json.detect_encoding(data), "replace").removesuffix("\x1a")
        return str(tomllib.loads(text)["memory"]["enabled"]).strip()
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""
