"""Generates launcher/schema.py by asking the real server, so that the launcher's answers are the host's own.

Run `python -m satori.frontends.mcp.schema` after changing a tool. A test fails while the file is out of date.
"""

import json
from typing import Any

import anyio
import mcp_types as types
from mcp.shared.message import SessionMessage
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from satori.api.workspace import Workspace
from satori.frontends.mcp.server import make_server
from satori.frontends.session import Hello, agent_session
from satori.launcher.build import PACKAGE
from satori.launcher.variables import MEMORY

SCHEMA_FILE = f"{PACKAGE}/launcher/schema.py"
_HEADER = '''\
"""The tools and the handshakes' results. Do not edit: `python -m satori.frontends.mcp.schema` writes this file.

It is JSON in a module, so that a command can find its flags without importing `json`.
"""

from satori.launcher.protocol import Message

true, false, null = True, False, None

SCHEMA: Message = '''


async def _ask(*requests: tuple[str, dict[str, Any]], memory: str = "0") -> list[dict[str, Any]]:
    """Send requests to a new server, and return their results."""
    to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](16)
    outgoing, replies = anyio.create_memory_object_stream[SessionMessage](16)
    server = make_server(agent_session(Workspace(), Hello("", {MEMORY: memory})))
    results = []
    async with anyio.create_task_group() as tasks, to_server:
        tasks.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
        for method, params in requests:
            request = types.JSONRPCRequest(jsonrpc="2.0", id=1, method=method, params=params)
            await to_server.send(SessionMessage(request))
            reply = await replies.receive()
            results.append(reply.message.model_dump()["result"])
    return results


async def _generate() -> str:
    client = {"name": "schema", "version": "1"}
    opening = {"protocolVersion": HANDSHAKE_PROTOCOL_VERSIONS[-1], "capabilities": {}, "clientInfo": client}
    initialize, listing = await _ask(("initialize", opening), ("tools/list", {}))
    stateless = {}
    for version in MODERN_PROTOCOL_VERSIONS:
        envelope = {"_meta": {types.PROTOCOL_VERSION_META_KEY: version, types.CLIENT_CAPABILITIES_META_KEY: {}}}
        discovered, listed = await _ask(("server/discover", envelope), ("tools/list", envelope))
        assert listed.pop("tools") == listing["tools"]
        stateless[version] = {"server/discover": discovered, "tools/list": listed}
    schema = {"versions": HANDSHAKE_PROTOCOL_VERSIONS, "initialize": initialize, "stateless": stateless, **listing}
    initialize, longer = await _ask(("initialize", opening), ("tools/list", {}), memory="1")
    memory_tools = longer["tools"][len(listing["tools"]) :]
    schema["memory"] = {"instructions": initialize["instructions"], "tools": memory_tools}
    return _HEADER + json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def generate() -> str:
    return anyio.run(_generate)


if __name__ == "__main__":
    with open(SCHEMA_FILE, "w", encoding="utf-8") as file:
        file.write(generate())
