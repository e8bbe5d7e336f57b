"""Makes JSON-RPC lines, and gathers the replies to a batch."""

import functools
import json
import threading
from collections.abc import Callable

from satori.launcher.protocol import Message

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_VERSION = -32022  # MCP's own.

# Takes the reply to one message, or None if that message is to have none.
Respond = Callable[[bytes | None], None]

_encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def encode(message: object) -> bytes:
    """Make a line, without its line feed. A lone surrogate, which the host would refuse, becomes a question mark."""
    return _encoder.encode(message).encode(errors="replace")


def params_of(message: Message) -> Message:
    params = message.get("params")
    return params if isinstance(params, dict) else {}


def result(request_id: object, value: Message) -> bytes:
    return encode({"jsonrpc": "2.0", "id": request_id, "result": value})


def error(request_id: object, code: int, message: str) -> bytes:
    return encode({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}})


def refusal(request: Message, status: str, message: str) -> bytes:
    """Answer a request that no host will see. A tool call gets a tool's reply, which an agent can read."""
    if request.get("method") != "tools/call":
        return error(request.get("id"), INVALID_REQUEST if status == "invalid" else INTERNAL_ERROR, message)
    content = [{"type": "text", "text": refusal_text(params_of(request).get("arguments"), status, message)}]
    return result(request.get("id"), {"content": content, "isError": True, "resultType": "complete"})


def refusal_text(arguments: object, status: str, message: str) -> str:
    """Word a refusal as a tool would, in the format that the call's arguments ask for."""
    if isinstance(arguments, dict) and arguments.get("format") == "json":
        return json.dumps({"status": status, "message": message, "warnings": []})
    return f"{status}: {message}"


def malformed(request_id: object) -> bytes:
    if type(request_id) not in (int, str):
        request_id = None
    return error(request_id, INVALID_REQUEST, "That is not a JSON-RPC 2.0 message. Send one object on each line.")


def malformed_reply(line: bytes) -> bytes:
    """Answer a line that is no JSON-RPC message, by its id if it has one."""
    try:
        request_id = json.loads(line).get("id")
    except (ValueError, AttributeError, RecursionError):
        request_id = None
    return malformed(request_id)


class Batch:
    """Collects the replies to a batch's messages, and passes them on as one array once the last has come.

    MCP's revision 2025-03-26 requires batches. The host sees only single requests.
    """

    def __init__(self, size: int, respond: Respond) -> None:
        self._size = size
        self._respond = respond
        self._replies: dict[int, bytes | None] = {}
        self._lock = threading.Lock()

    def responder(self, position: int) -> Respond:
        return functools.partial(self._collect, position)

    def _collect(self, position: int, reply: bytes | None) -> None:
        with self._lock:
            if position in self._replies:  # It was cancelled just as it was answered.
                return
            self._replies[position] = reply
            if len(self._replies) < self._size:
                return
        replies = [reply for _, reply in sorted(self._replies.items()) if reply]
        self._respond(b"[" + b",".join(replies) + b"]" if replies else None)
