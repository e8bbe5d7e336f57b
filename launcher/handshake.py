"""Answers the requests that need no host, from the generated schema."""

import functools

from satori import __version__
from satori.launcher.protocol import Message
from satori.launcher.rpc import params_of
from satori.launcher.schema import SCHEMA
from satori.launcher.variables import memory_is_on

HANDSHAKE_VERSIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
STATELESS_VERSIONS = ["2026-07-28"]  # These have no handshake. Each request names its version under VERSION_KEY.
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"

_SERVER = {"name": "satori", "version": __version__}
_CAPABILITIES = {"tools": {"listChanged": False}}
STATELESS_RESULT: Message = {"resultType": "complete", "_meta": {"io.modelcontextprotocol/serverInfo": _SERVER}}
_NOT_TO_CACHE = STATELESS_RESULT | {"cacheScope": "private", "ttlMs": 0}

_has_memory = functools.cache(memory_is_on)  # It is settled once, as it is for the session in the host.


def local_result(request: Message) -> Message | None:
    """Return the result of a handshake, a ping or `tools/list`, or None if the host has to answer."""
    method = request["method"]
    params = params_of(request)
    if method == "initialize":
        asked = params.get("protocolVersion")
        agreed = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        return _offer() | {"protocolVersion": agreed, "serverInfo": _SERVER}
    meta = params.get("_meta")
    if isinstance(meta, dict) and VERSION_KEY in meta:
        return _stateless_result(method) if meta[VERSION_KEY] in STATELESS_VERSIONS else None
    if method == "tools/list":
        return _tools()
    return {} if method == "ping" else None


def _stateless_result(method: str) -> Message | None:
    if method == "server/discover":
        return _NOT_TO_CACHE | _offer() | {"supportedVersions": STATELESS_VERSIONS}
    return _NOT_TO_CACHE | _tools() if method == "tools/list" else None


def _offer() -> Message:
    instructions = SCHEMA["memory"]["instructions"] if _has_memory() else SCHEMA["instructions"]
    return {"capabilities": _CAPABILITIES, "instructions": instructions}


def _tools() -> Message:
    return {"tools": SCHEMA["tools"] + SCHEMA["memory"]["tools"] if _has_memory() else SCHEMA["tools"]}


def opening(capabilities: object) -> Message:
    """Make the notification that tells each new host of the client's handshake."""
    return {"jsonrpc": "2.0", "method": "initialize", "params": {"capabilities": _usable(capabilities)}}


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
