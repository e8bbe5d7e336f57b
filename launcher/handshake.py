"""Answers what needs no host, from the schema file."""

import functools

from satori.launcher.jsonline import Message
from satori.launcher.rpc import params_of
from satori.launcher.schema import load_schema
from satori.launcher.variables import memory_is_on

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


@functools.cache
def _schema() -> Message:
    """Settled once, as the session's settings are."""
    known = load_schema()
    if memory_is_on():
        known["tools"] += known["memory"]["tools"]
        for answer in (known["initialize"], *(answers["server/discover"] for answers in known["stateless"].values())):
            answer["instructions"] = known["memory"]["instructions"]
    return known


def opening(version: str, capabilities: object = None) -> list[Message]:
    """The handshake that each new host gets in the client's place. No client waits for its reply."""
    about = {"name": "satori", "version": "1"}
    params = {"protocolVersion": version, "capabilities": _usable(capabilities), "clientInfo": about}
    return [
        {"jsonrpc": "2.0", "id": "satori/initialize", "method": "initialize", "params": params},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
    ]


def _usable(capabilities: object) -> Message:
    """Keeps the capabilities that the host uses, so that a flaw in another cannot fail its handshake."""
    if not isinstance(capabilities, dict):
        return {}
    usable: Message = {}
    if isinstance(capabilities.get("roots"), dict):
        usable["roots"] = {}
    if isinstance(modes := capabilities.get("elicitation"), dict):
        usable["elicitation"] = {mode: {} for mode in ("form", "url") if mode in modes}
    return usable


def local_result(request: Message) -> Message | None:
    method, params, known = request["method"], params_of(request), _schema()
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
