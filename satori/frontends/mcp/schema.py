"""Generates launcher/schema.py from the tools, so that the launcher can list them without a host.

Run `python -m satori.frontends.mcp.schema` after changing a tool. A test fails while the file is out of date.
"""

import json
from typing import Any

from satori.frontends.arguments import input_schema
from satori.frontends.note_tools import NOTE_INSTRUCTIONS, NOTE_TOOLS
from satori.frontends.tools import INSTRUCTIONS, TOOLS, Tool
from satori.launcher.build import PACKAGE

SCHEMA_FILE = f"{PACKAGE}/launcher/schema.py"
_HEADER = '''\
"""The tools and the instructions for agents. Do not edit: `python -m satori.frontends.mcp.schema` writes this file.

It is JSON in a module, so that a command can find its flags without importing `json`.
"""

from satori.launcher.protocol import Message

true, false, null = True, False, None

SCHEMA: Message = '''


def generate() -> str:
    memory = {"instructions": INSTRUCTIONS + NOTE_INSTRUCTIONS, "tools": list(map(_describe, NOTE_TOOLS.values()))}
    schema = {"instructions": INSTRUCTIONS, "tools": list(map(_describe, TOOLS.values())), "memory": memory}
    return _HEADER + json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def _describe(tool: Tool) -> dict[str, Any]:
    return {
        "name": tool.name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": input_schema(tool),
        "annotations": {
            "readOnlyHint": tool.read_only,
            "destructiveHint": tool.destructive,
            "idempotentHint": tool.idempotent,
            "openWorldHint": False,
        },
    }


if __name__ == "__main__":
    with open(SCHEMA_FILE, "w", encoding="utf-8") as file:
        file.write(generate())
