"""Whether memory is on. The launcher has to know, since it lists the tools without asking the host."""

import os
import re

from satori.launcher.state import state_root

MEMORY = "SATORI_MEMORY"
ON, OFF = ("1", "true", "yes", "on"), ("0", "false", "no", "off")

# A client passes on a reference to an unset variable as it stands, or as an empty string.
UNEXPANDED = re.compile(r"\$\{(env:)?\w+(:-)?\}|\$[A-Z_]+|\{env:\w+\}")


def memory_is_on() -> bool:
    """Off with settings that cannot be read: the host says what is wrong with those."""
    value = os.environ.get(MEMORY, "").strip()
    return (value if value and not UNEXPANDED.fullmatch(value) else _stored()).lower() in ON


def _stored() -> str:
    try:
        with open(os.path.join(state_root(), "config.toml"), "rb") as file:
            data = file.read()
        if b"memory" not in data.replace(b"\0", b""):  # Spares the imports.
            return ""
        import json
        import tomllib

        text = data.decode(json.detect_encoding(data), "replace").removesuffix("\x1a")
        return str(tomllib.loads(text)["memory"]["enabled"]).strip()
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""
