"""What a call asks of its client: the folders that it has open, and its user's consent.

Up to revision 2025-11-25, MCP has the server send a request and wait. From 2026-07-28 the server answers the call with
what it needs, and the client repeats the call with that.
"""

from collections.abc import Callable
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

import msgspec

from satori.api.actor import Question
from satori.frontends.mcp.messages import CallParams, Capabilities, FormResult, RootsResult

ROOTS_SECONDS = 2
CONSENT_SECONDS = 600

ServerRequest = dict[str, Any]  # A method with its parameters.

_LIST_ROOTS = {"method": "roots/list"}
# The box has to be ticked: some clients accept a form with no fields by themselves.
_CONSENT_FORM = {
    "type": "object",
    "properties": {"confirm": {"type": "boolean", "title": "Send this repository"}},
    "required": ["confirm"],
}


class ClientInput(Protocol):
    def folders(self) -> list[str] | None:
        """Return the client's roots, or None if it has not said. Each call asks, since not all tell of a change."""

    def agrees(self, question: Question) -> bool | None:
        """Return the user's answer, or None if the client cannot ask or they gave none."""


class Handshake:
    """What a client that has shaken hands can be asked."""

    def __init__(self, capabilities: Capabilities) -> None:
        self.has_forms = capabilities.has_forms
        self.has_roots = capabilities.roots is not None
        self.has_given_roots = False


class InputByRequest:
    """Asks a client that has shaken hands. `ask` sends it a request, and raises TimeoutError after some seconds."""

    def __init__(self, handshake: Handshake, ask: Callable[[ServerRequest, float], object]) -> None:
        self._handshake = handshake
        self._ask = ask

    def folders(self) -> list[str] | None:
        handshake = self._handshake
        if not handshake.has_roots:
            return None
        try:
            folders = _local_folders(self._ask(_LIST_ROOTS, ROOTS_SECONDS))
        except TimeoutError:
            # A client that has answered before is only busy. One that never does must not delay every call.
            handshake.has_roots = handshake.has_given_roots
            return None
        if folders is not None:
            handshake.has_given_roots = True
        return folders

    def agrees(self, question: Question) -> bool | None:
        if not self._handshake.has_forms:
            return None
        try:
            return _decision(self._ask(_consent_request(question), CONSENT_SECONDS))
        except TimeoutError:
            return None


class InputRequired(Exception):
    """Ends a call that the client has to repeat with more input."""

    def __init__(self, requests: dict[str, ServerRequest], state: str = "") -> None:
        self.result: dict[str, Any] = {"resultType": "input_required", "inputRequests": requests}
        if state:
            self.result["requestState"] = state


class InputByRepeat:
    """Reads the input that comes with one call of a stateless client, and raises InputRequired for the rest."""

    def __init__(self, capabilities: Capabilities, call: CallParams) -> None:
        self._capabilities = capabilities
        self._call = call
        self._roots_request = {} if capabilities.roots is None else {"roots": _LIST_ROOTS}

    def folders(self) -> list[str] | None:
        if not self._roots_request:
            return None
        if self._call.input_responses is None:
            raise InputRequired(self._roots_request)
        return _local_folders(self._call.input_responses.get("roots"))

    def agrees(self, question: Question) -> bool | None:
        if not self._capabilities.has_forms:
            return None
        if self._call.request_state != question.subject:
            raise InputRequired({"consent": _consent_request(question)} | self._roots_request, question.subject)
        return _decision((self._call.input_responses or {}).get("consent"))


def _consent_request(question: Question) -> ServerRequest:
    params = {"mode": "form", "message": question.message, "requestedSchema": _CONSENT_FORM}
    return {"method": "elicitation/create", "params": params}


def _local_folders(result: object) -> list[str] | None:
    try:
        uris = [urlsplit(root.uri) for root in msgspec.convert(result, RootsResult).roots]
    except ValueError:
        return None
    return [unquote(uri.path) for uri in uris if uri.scheme == "file"]


def _decision(result: object) -> bool | None:
    try:
        form = msgspec.convert(result, FormResult)
    except ValueError:
        return None
    if form.action == "cancel":
        return None
    return form.action == "accept" and (form.content or {}).get("confirm") is True
