"""The few MCP messages that reach the host, as records. Fields that it does not use are ignored."""

from typing import Any, Literal

from msgspec import Struct, field

RequestId = int | str


class Message(Struct):
    """A JSON-RPC request, notification or response."""

    jsonrpc: Literal["2.0"]
    id: RequestId | None = None
    method: str | None = None
    params: dict[str, Any] | None = None
    result: Any = None


class ProtocolError(Exception):
    """Answers a request with a JSON-RPC error."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.error = {"code": code, "message": message} | ({} if data is None else {"data": data})


class Capabilities(Struct):
    roots: dict[str, Any] | None = None
    elicitation: dict[str, Any] | None = None

    @property
    def has_forms(self) -> bool:
        """A client that names no mode of elicitation has forms."""
        return self.elicitation is not None and ("form" in self.elicitation or "url" not in self.elicitation)


class InitializeParams(Struct):
    capabilities: Capabilities


class Envelope(Struct):
    """A request's `_meta`. From revision 2026-07-28 there is no handshake, and this says what that used to."""

    version: str | None = field(default=None, name="io.modelcontextprotocol/protocolVersion")
    capabilities: Capabilities | None = field(default=None, name="io.modelcontextprotocol/clientCapabilities")
    progress_token: RequestId | None = field(default=None, name="progressToken")


class Params(Struct, rename="camel", kw_only=True):
    envelope: Envelope | None = field(default=None, name="_meta")


class CallParams(Params):
    name: str
    arguments: dict[str, Any] | None = None
    input_responses: dict[str, Any] | None = None
    request_state: str | None = None


class Root(Struct):
    uri: str


class RootsResult(Struct):
    roots: list[Root]


class FormResult(Struct):
    action: Literal["accept", "decline", "cancel"]
    content: dict[str, Any] | None = None
