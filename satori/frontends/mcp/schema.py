"""Generates launcher/schema.py from the tools, so that the launcher can list them without a host.

Run `python -m satori.frontends.mcp.schema` after changing a tool. A test fails while the file is out of date.
"""

import json
from typing import Any

from satori.frontends.arguments import input_schema
from satori.frontends.note_tools import NOTE_INSTRUCTIONS, NOTE_TOOLS
from satori.frontends.tool import Tool
from satori.frontends.tools import INSTRUCTIONS, TOOLS
from satori.launcher.build import PACKAGE

SCHEMA_FILE = f"{PACKAGE}/launcher/schema.py"
_LISTED_KEYWORDS = ("type", "enum", "items", "maximum")
_HEADER = '''\
"""The tools and the instructions for agents. Do not edit: `python -m satori.frontends.mcp.schema` writes this file.

It is JSON in a module, so that a command can find its flags without importing `json`.
"""

from satori.launcher.protocol import Message

true, false, null = True, False, None

SCHEMA: Message = '''


def generate() -> str:
    """Write out what agents are shown, and under `arguments` the whole schemas, from which commands get their flags."""
    memory = {"instructions": INSTRUCTIONS + NOTE_INSTRUCTIONS, "tools": list(map(_describe, NOTE_TOOLS.values()))}
    schema = {
        "instructions": INSTRUCTIONS,
        "tools": list(map(_describe, TOOLS.values())),
        "memory": memory,
        "arguments": {name: input_schema(tool) for name, tool in (TOOLS | NOTE_TOOLS).items()},
    }
    return _HEADER + json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def _describe(tool: Tool) -> dict[str, Any]:
    annotations = {"readOnlyHint": tool.read_only, "destructiveHint": tool.destructive, "openWorldHint": False}
    if not tool.read_only:
        annotations["idempotentHint"] = tool.idempotent
    described = {
        "name": tool.name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": _brief_schema(tool),
        "annotations": annotations,
    }
    if tool.is_always_loaded:
        described["_meta"] = {"anthropic/alwaysLoad": True}
    return described


def _brief_schema(tool: Tool) -> dict[str, Any]:
    """Keep what an agent needs to make a call, since it pays for the list in every session. Errors tell the rest."""
    whole = input_schema(tool)
    properties = {}
    for name, argument in whole["properties"].items():
        properties[name] = {key: value for key, value in argument.items() if key in _LISTED_KEYWORDS}
        hint = argument["description"] if tool.hints is None else tool.hints.get(name)
        if hint:
            properties[name]["description"] = hint
    required = {"required": whole["required"]} if whole["required"] else {}
    return {"type": "object", "properties": properties, **required, "additionalProperties": False}


if __name__ == "__main__":
    with open(SCHEMA_FILE, "w", encoding="utf-8") as file:
        file.write(generate())
