"""Answers the requests that need no host, from the generated schema."""

import functools

from satori.launcher.protocol import Message
from satori.launcher.rpc import params_of
from satori.launcher.schema import SCHEMA
from satori.launcher.variables import memory_is_on

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"

_has_memory = functools.cache(memory_is_on)  # It is settled once, as it is for the session in the host.


def local_result(request: Message) -> Message | None:
    """Return the result of a handshake, a ping or `tools/list`, or None if the host has to answer."""
    method = request["method"]
    params = params_of(request)
    if method == "initialize":
        asked = params.get("protocolVersion")
        agreed = asked if asked in SCHEMA["versions"] else SCHEMA["versions"][-1]
        return _complete(method, SCHEMA["initialize"] | {"protocolVersion": agreed})
    meta = params.get("_meta")
    if isinstance(meta, dict) and VERSION_KEY in meta:
        results = SCHEMA["stateless"].get(str(meta[VERSION_KEY]), {})
        return _complete(method, results[method]) if method in results else None
    return _complete(method, {}) if method in ("tools/list", "ping") else None


def _complete(method: str, result: Message) -> Message:
    """Add what depends on whether memory is on: the tools, or the instructions."""
    if method == "tools/list":
        memory_tools = SCHEMA["memory"]["tools"] if _has_memory() else []
        return result | {"tools": SCHEMA["tools"] + memory_tools}
    if "instructions" in result and _has_memory():
        return result | {"instructions": SCHEMA["memory"]["instructions"]}
    return result


def opening(version: str, capabilities: object = None) -> list[Message]:
    """Make the handshake that each new host gets in the client's place. No client waits for its reply."""
    about = {"name": "satori", "version": "1"}
    params = {"protocolVersion": version, "capabilities": _usable(capabilities), "clientInfo": about}
    return [
        {"jsonrpc": "2.0", "id": "satori/initialize", "method": "initialize", "params": params},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
    ]


def _usable(capabilities: object) -> Message:
    """Keep only the capabilities that the host uses, so that a flaw in another cannot fail its handshake."""
    if not isinstance(capabilities, dict):
        return {}
    usable: Message = {}
    if isinstance(capabilities.get("roots"), dict):
        usable["roots"] = {}
    modes = capabilities.get("elicitation")
    if isinstance(modes, dict):
        usable["elicitation"] = {mode: {} for mode in ("form", "url") if mode in modes}
    return usable
