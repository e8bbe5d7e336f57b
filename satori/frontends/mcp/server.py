"""Serves one agent's tool calls: runs them side by side, reports their progress, and cancels them."""

import asyncio
import itertools
import logging
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

from satori.api.actor import Decision
from satori.core.faults import log_fault
from satori.frontends.calls import run_call
from satori.frontends.connection import GONE, Connection
from satori.frontends.dispatch import ERROR_STATUSES
from satori.frontends.mcp.client_input import ClientInput, InputByRepeat, InputByRequest, InputRequired, ServerRequest
from satori.frontends.mcp.messages import (
    CallParams,
    Envelope,
    InitializeParams,
    Message,
    Params,
    ProtocolError,
    RequestId,
)
from satori.frontends.session import Session
from satori.launcher import rpc
from satori.launcher.handshake import STATELESS_RESULT, STATELESS_VERSIONS
from satori.launcher.state import log_path

log = logging.getLogger(__name__)

_QUEUED_LINES = 16

T = TypeVar("T")
Result = dict[str, Any]


async def serve_agent(connection: Connection, session: Session) -> None:
    outbox, lines = anyio.create_memory_object_stream[bytes](_QUEUED_LINES)
    server = _Server(outbox, session)
    async with outbox, lines, anyio.create_task_group() as tasks:
        tasks.start_soon(_write, connection, lines)
        with suppress(*GONE):
            while True:
                await server.receive(await connection.receive(), tasks)
        tasks.cancel_scope.cancel()


async def _write(connection: Connection, lines: MemoryObjectReceiveStream[bytes]) -> None:
    """Only this task writes, so that a call which is cancelled cannot leave half a line."""
    with suppress(*GONE):
        async for line in lines:
            await connection.send(line)


class _Server:
    def __init__(self, outbox: MemoryObjectSendStream[bytes], session: Session) -> None:
        self._outbox = outbox
        self._session = session
        self._client: InputByRequest | None = None  # Set by a handshake.
        self._running: dict[RequestId, anyio.CancelScope] = {}  # The client's requests.
        self._awaited: dict[RequestId, asyncio.Future[object]] = {}  # Our requests to the client.
        self._request_ids = itertools.count(1)

    async def receive(self, line: bytes, tasks: TaskGroup) -> None:
        try:
            message = msgspec.json.decode(line, type=Message)
        except (ValueError, RecursionError):
            await self._outbox.send(rpc.malformed_reply(line))
            return
        params = message.params or {}
        if message.method == "initialize":  # The launcher has answered it, and passes on the capabilities.
            self._client = InputByRequest(msgspec.convert(params, InitializeParams).capabilities, self._ask)
        elif message.method == "notifications/cancelled":
            if scope := self._running.get(params.get("requestId", "")):
                scope.cancel()
        elif message.id is not None and message.method is not None:
            scope = self._running[message.id] = anyio.CancelScope()
            tasks.start_soon(self._respond, message.id, message.method, params, scope)
        elif message.id in self._awaited and not self._awaited[message.id].done():
            self._awaited[message.id].set_result(message.result)

    async def _respond(self, id: RequestId, method: str, params: dict[str, Any], scope: anyio.CancelScope) -> None:
        """Answer a request, unless it is cancelled first."""
        with scope:
            try:
                outcome = {"result": await self._result(method, params)}
            except ProtocolError as refusal:
                outcome = {"error": refusal.error}
            except Exception as error:  # The session's other calls go on.
                log_fault(log, error)
                outcome = {"error": ProtocolError(rpc.INTERNAL_ERROR, f"That hit a bug. Report {log_path()}.").error}
            await self._send({"id": id} | outcome)
        if self._running.get(id) is scope:  # The client may already have used the id again.
            del self._running[id]

    async def _result(self, method: str, params: dict[str, Any]) -> Result:
        envelope = _decode(params, Params).envelope or Envelope()
        if envelope.version is not None and envelope.version not in STATELESS_VERSIONS:
            versions = {"requested": envelope.version, "supported": STATELESS_VERSIONS}
            raise ProtocolError(rpc.UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        if method != "tools/call":
            raise ProtocolError(rpc.METHOD_NOT_FOUND, "Method not found", method)
        call = _decode(params, CallParams)
        if envelope.version is None and self._client:
            return await self._call(call, envelope, self._client)
        if envelope.version is None or envelope.capabilities is None:
            remedy = "Send `initialize` first, or give the protocol's version and the capabilities in `_meta`."
            raise ProtocolError(rpc.INVALID_PARAMS, remedy)
        try:
            return STATELESS_RESULT | await self._call(call, envelope, InputByRepeat(envelope.capabilities, call))
        except InputRequired as needed:
            return STATELESS_RESULT | needed.result

    async def _call(self, call: CallParams, envelope: Envelope, client: ClientInput) -> Result:
        reports = itertools.count(1)  # The protocol wants a number that only grows, and each operation counts from 0.

        async def tell(progress: dict[str, object]) -> None:
            if envelope.progress_token is not None:
                message = f"{progress['operation']} {progress['done']}/{progress['total']}"
                params = {"progressToken": envelope.progress_token, "progress": next(reports), "message": message}
                await self._send({"method": "notifications/progress", "params": params})

        folders = await client.folders()
        if folders is not None:
            self._session.folders.follow(folders)
        arguments = call.arguments or {}
        answer = await run_call(self._session, call.name, arguments, tell)
        if answer.question:
            agrees = await client.agrees(answer.question)
            if agrees is not None:
                decision = Decision(answer.question.subject, agrees)
                answer = await run_call(self._session, call.name, arguments, tell, decision)
        return {"content": [{"type": "text", "text": answer.text}], "isError": answer.status in ERROR_STATUSES}

    async def _ask(self, request: ServerRequest, seconds: float) -> object:
        """Send the client a request, and return its result. That is None if the client answers with an error."""
        id = next(self._request_ids)
        response = self._awaited[id] = asyncio.get_running_loop().create_future()
        try:
            await self._send({"id": id} | request)
            with anyio.fail_after(seconds):
                return await response
        finally:
            del self._awaited[id]
            if not response.done() or response.cancelled():  # The client should take its form away.
                with suppress(anyio.WouldBlock, *GONE):
                    self._outbox.send_nowait(_line({"method": "notifications/cancelled", "params": {"requestId": id}}))

    async def _send(self, message: dict[str, Any]) -> None:
        with suppress(*GONE):
            await self._outbox.send(_line(message))


def _line(message: dict[str, Any]) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0"} | message)


def _decode(params: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(params, kind)
    except msgspec.ValidationError as error:
        raise ProtocolError(rpc.INVALID_PARAMS, f"Invalid request parameters: {error}") from None
