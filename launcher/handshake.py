"""Answers what needs no host, from the schema file that `satori.host.schema` generates."""

import functools
import json
import os

from satori.launcher.rpc import Message, params_of

SCHEMA_FILE = os.path.join(os.path.dirname(__file__), "schema.json")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


@functools.cache
def schema() -> Message:
    with open(SCHEMA_FILE, "rb") as file:
        loaded: Message = json.load(file)
    return loaded


def opening(version: str) -> list[Message]:
    """The handshake that each new host gets in the client's place. No client waits for its reply."""
    params = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "satori", "version": "1"}}
    return [
        {"jsonrpc": "2.0", "id": "satori/initialize", "method": "initialize", "params": params},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
    ]


def local_result(request: Message) -> Message | None:
    method, params, known = request["method"], params_of(request), schema()
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            **known["initialize"],
            "protocolVersion": asked if asked in known["versions"] else known["versions"][-1],
        }
    tools = {"tools": known["tools"]} if method == "tools/list" else {}
    meta = params.get("_meta")
    if isinstance(meta, dict) and VERSION_KEY in meta:
        answer = known["stateless"].get(str(meta[VERSION_KEY]), {}).get(method)
        return None if answer is None else {**answer, **tools}
    return tools if method in ("tools/list", "ping") else None
