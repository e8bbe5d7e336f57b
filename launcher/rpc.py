"""JSON-RPC messages as lines."""

import json

from satori.launcher.jsonline import Message, encode

PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603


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
    as_json = isinstance(arguments, dict) and arguments.get("format") == "json"
    return json.dumps({"status": status, "message": message, "warnings": []}) if as_json else f"{status}: {message}"


def malformed_reply(line: bytes) -> bytes:
    try:
        request_id = json.loads(line).get("id")
    except (ValueError, AttributeError, RecursionError):
        request_id = None
    return malformed(request_id)


def malformed(request_id: object) -> bytes:
    if type(request_id) not in (int, str):
        request_id = None
    return error(request_id, INVALID_REQUEST, "That is not a JSON-RPC 2.0 message. Send one object on each line.")


def params_of(message: Message) -> Message:
    params = message.get("params")
    return params if isinstance(params, dict) else {}
