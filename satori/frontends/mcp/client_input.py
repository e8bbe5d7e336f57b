"""Asks a client for what a call needs: the folders that it has open, and its user's consent.

Up to revision 2025-11-25, MCP has the server send a request and wait. From 2026-07-28 the server answers the call with
what it needs, and the client repeats the call with that.
"""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from satori.api.actor import Question

ROOTS_SECONDS = 2
CONSENT_SECONDS = 600

# The box has to be ticked: some clients accept a form with no fields by themselves.
_CONSENT_FORM = {
    "type": "object",
    "properties": {"confirm": {"type": "boolean", "title": "Send this repository"}},
    "required": ["confirm"],
}


class InputRequired(Exception):
    """Ends a call that the client has to repeat with more input."""

    def __init__(self, requests: Mapping[str, types.InputRequest], state: str | None = None) -> None:
        self.result = types.InputRequiredResult(input_requests=dict(requests), request_state=state)


class ClientInput:
    """Asks one session's client."""

    def __init__(self) -> None:
        self._has_given_roots = False
        self._ignores_roots = False

    async def folders(self, context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> list[str] | None:
        """Return the client's roots, or None if it has not said. Each call asks, since not all tell of a change."""
        if self._ignores_roots or not _offers_roots(context):
            return None
        if _is_stateless(context):
            if call.input_responses is None:
                raise InputRequired({"roots": types.ListRootsRequest()})
            return _local_folders(call.input_responses.get("roots"))
        try:
            with anyio.fail_after(ROOTS_SECONDS):
                response = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        except TimeoutError:
            # A client that has answered before is only busy. One that never does must not delay every call.
            self._ignores_roots = not self._has_given_roots
            return None
        except (MCPError, ValueError):
            return None
        self._has_given_roots = True
        return _local_folders(response)

    async def agrees(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams, question: Question
    ) -> bool | None:
        """Return the user's answer, or None if the client cannot ask or they gave none."""
        if not _offers_forms(context):
            return None
        form = types.ElicitRequestFormParams(message=question.message, requested_schema=_CONSENT_FORM)
        request = types.ElicitRequest(params=form)
        if _is_stateless(context):
            if call.request_state == question.subject:
                return _decision((call.input_responses or {}).get("consent"))
            roots = {"roots": types.ListRootsRequest()} if _offers_roots(context) else {}
            raise InputRequired({"consent": request, **roots}, question.subject)
        try:
            return _decision(await context.session.send_request(request, types.ElicitResult, CONSENT_SECONDS))
        except (MCPError, ValueError):
            return None


def _is_stateless(context: ServerRequestContext[Any]) -> bool:
    return context.session.protocol_version in MODERN_PROTOCOL_VERSIONS


def _offers_roots(context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    return capabilities is not None and capabilities.roots is not None


def _offers_forms(context: ServerRequestContext[Any]) -> bool:
    """Tell whether the client can show a form. One that names no mode of elicitation can."""
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def _local_folders(response: object) -> list[str] | None:
    if not isinstance(response, types.ListRootsResult):
        return None
    return [unquote(urlsplit(str(root.uri)).path) for root in response.roots]


def _decision(response: object) -> bool | None:
    if not isinstance(response, types.ElicitResult) or response.action == "cancel":
        return None
    return response.action == "accept" and (response.content or {}).get("confirm") is True
