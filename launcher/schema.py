"""The tools and the handshakes' answers, from the file that `satori.frontends.mcp.schema` generates."""

import os

from satori.launcher.jsonline import Message, decode

SCHEMA_FILE = os.path.join(os.path.dirname(__file__), "schema.json")


def load_schema() -> Message:
    with open(SCHEMA_FILE, "rb") as file:
        return decode(file.read())
