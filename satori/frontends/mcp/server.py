"""Serves one agent's tool calls: runs them side by side, reports their progress, and cancels them."""

import functools
import itertools
import logging
import queue
import threading
import time
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from satori.api.actor import Cancelled, Decision
from satori.core.faults import log_fault
from satori.frontends.calls import run_call
from satori.frontends.connection import Connection
from satori.frontends.dispatch import ERROR_STATUSES
from satori.frontends.mcp.client_input import (
    ClientInput,
    Handshake,
    InputByRepeat,
    InputByRequest,
    InputRequired,
    ServerRequest,
)
from satori.frontends.mcp.messages import (
    CallParams,
    Envelope,
    InitializeParams,
    Message,
    Params,
    ProtocolError,
    RequestId,
)
from satori.frontends.mcp.turns import Task, Turns
from satori.frontends.session import Session
from satori.launcher import rpc
from satori.launcher.handshake import STATELESS_RESULT, STATELESS_VERSIONS
from satori.launcher.state import log_path

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.05  # How often a call that waits for its client looks whether it has been cancelled.

T = TypeVar("T")
Result = dict[str, Any]


def serve_agent(connection: Connection, session: Session) -> None:
    """Return once the agent has gone, which cancels its calls."""
    server = _Server(connection, session)
    Turns(server.next_task).run()
    server.cancel_all()


class _Request(msgspec.Struct, eq=False):
    """A client's request that has yet to be answered."""

    id: RequestId
    method: str
    params: dict[str, Any]
    handshake: Handshake | None  # As it was when the request came.
    cancelled: threading.Event = msgspec.field(default_factory=threading.Event)


class _Server:
    def __init__(self, connection: Connection, session: Session) -> None:
        self._connection = connection
        self._session = session
        self._handshake: Handshake | None = None
        self._running: set[_Request] = set()  # Not by id, since a client may use an id again.
        self._awaited: dict[RequestId | None, queue.SimpleQueue[object]] = {}  # Our requests to the client.
        self._request_ids = itertools.count(1)
        self._following = threading.Lock()

    def next_task(self) -> Task | None:
        """Take in the client's messages until one is a request, and return the task of answering that."""
        while (line := self._connection.receive()) is not None:
            if request := self._receive(line):
                self._running.add(request)
                return functools.partial(self._respond, request)
        return None

    def cancel_all(self) -> None:
        for request in self._running.copy():
            request.cancelled.set()

    def _receive(self, line: bytes) -> _Request | None:
        try:
            message = msgspec.json.decode(line, type=Message)
        except (ValueError, RecursionError):
            self._connection.send(rpc.malformed_reply(line))
            return None
        params = message.params or {}
        if message.method == "initialize":  # The launcher has answered it, and passes on the capabilities.
            self._handshake = Handshake(msgspec.convert(params, InitializeParams).capabilities)
        elif message.method == "notifications/cancelled":
            for request in self._running.copy():
                if request.id == params.get("requestId"):
                    request.cancelled.set()
        elif message.id is not None and message.method is not None:
            return _Request(message.id, message.method, params, self._handshake)
        elif responses := self._awaited.get(message.id):
            responses.put(message.result)
        return None

    def _respond(self, request: _Request) -> None:
        """Answer a request, unless it is cancelled first."""
        outcome: Result = {}
        try:
            outcome["result"] = self._result(request)
        except Cancelled:
            request.cancelled.set()
        except ProtocolError as refusal:
            outcome["error"] = refusal.error
        except Exception as error:  # The session's other calls go on.
            log_fault(log, error)
            outcome["error"] = ProtocolError(rpc.INTERNAL_ERROR, f"That hit a bug. Report {log_path()}.").error
        self._running.remove(request)
        if not request.cancelled.is_set():
            self._send({"id": request.id} | outcome)
        self._session.workspace.result_sets.finish()  # While the client reads its reply.

    def _result(self, request: _Request) -> Result:
        envelope = _decode(request.params, Params).envelope or Envelope()
        if envelope.version is not None and envelope.version not in STATELESS_VERSIONS:
            versions = {"requested": envelope.version, "supported": STATELESS_VERSIONS}
            raise ProtocolError(rpc.UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        if request.method != "tools/call":
            raise ProtocolError(rpc.METHOD_NOT_FOUND, "Method not found", request.method)
        call = _decode(request.params, CallParams)
        cancelled = request.cancelled
        if envelope.version is None and request.handshake:
            ask = functools.partial(self._ask, cancelled)
            return self._call(call, envelope, InputByRequest(request.handshake, ask), cancelled)
        if envelope.version is None or envelope.capabilities is None:
            remedy = "Send `initialize` first, or give the protocol's version and the capabilities in `_meta`."
            raise ProtocolError(rpc.INVALID_PARAMS, remedy)
        try:
            return STATELESS_RESULT | self._call(call, envelope, InputByRepeat(envelope.capabilities, call), cancelled)
        except InputRequired as needed:
            return STATELESS_RESULT | needed.result

    def _call(self, call: CallParams, envelope: Envelope, client: ClientInput, cancelled: threading.Event) -> Result:
        reports = itertools.count(1)  # The protocol wants a number that only grows, and each operation counts from 0.

        def tell(progress: dict[str, object]) -> None:
            if envelope.progress_token is not None:
                message = f"{progress['operation']} {progress['done']}/{progress['total']}"
                params = {"progressToken": envelope.progress_token, "progress": next(reports), "message": message}
                self._send({"method": "notifications/progress", "params": params})

        folders = client.folders()
        if folders is not None:
            with self._following:
                self._session.folders.follow(folders)
        arguments = call.arguments or {}
        answer = run_call(self._session, call.name, arguments, tell, cancelled)
        if answer.question:
            agrees = client.agrees(answer.question)
            if agrees is not None:
                decision = Decision(answer.question.subject, agrees)
                answer = run_call(self._session, call.name, arguments, tell, cancelled, decision)
        return {"content": [{"type": "text", "text": answer.text}], "isError": answer.status in ERROR_STATUSES}

    def _ask(self, cancelled: threading.Event, request: ServerRequest, seconds: float) -> object:
        """Send the client a request, and return its result. That is None if the client answers with an error."""
        if cancelled.is_set():
            raise Cancelled
        id = next(self._request_ids)
        responses = self._awaited[id] = queue.SimpleQueue()
        try:
            self._send({"id": id} | request)
            deadline = time.monotonic() + seconds
            while not cancelled.is_set() and time.monotonic() < deadline:
                with suppress(queue.Empty):
                    return responses.get(timeout=_LOOK_SECONDS)
        finally:
            del self._awaited[id]
        self._send({"method": "notifications/cancelled", "params": {"requestId": id}})  # It takes its form away.
        raise Cancelled if cancelled.is_set() else TimeoutError

    def _send(self, message: dict[str, Any]) -> None:
        self._connection.send(msgspec.json.encode({"jsonrpc": "2.0"} | message))


def _decode(params: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(params, kind)
    except msgspec.ValidationError as error:
        raise ProtocolError(rpc.INVALID_PARAMS, f"Invalid request parameters: {error}") from None
