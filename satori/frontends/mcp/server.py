"""Serves one agent's session with the SDK's low-level server."""

import itertools
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage

from satori import __version__
from satori.api.actor import Decision
from satori.api.workspace import Workspace
from satori.core.errors import Invalid
from satori.frontends.arguments import input_schema
from satori.frontends.calls import run_call
from satori.frontends.connection import GONE, Connection
from satori.frontends.dispatch import ERROR_STATUSES
from satori.frontends.mcp.client_input import ClientInput, InputRequired
from satori.frontends.session import Hello, Session, agent_session
from satori.frontends.tools import INSTRUCTIONS, TOOLS, Tool
from satori.launcher.rpc import malformed_reply


def _offer(session: Session) -> tuple[dict[str, Tool], str]:
    """Return the tools and the instructions that a session is offered."""
    with suppress(Invalid):  # Each call says what is wrong with the settings.
        if session.has_memory:
            from satori.frontends.note_tools import NOTE_INSTRUCTIONS, NOTE_TOOLS

            return TOOLS | NOTE_TOOLS, INSTRUCTIONS + NOTE_INSTRUCTIONS
    return TOOLS, INSTRUCTIONS


def _listing(offered: dict[str, Tool]) -> types.ListToolsResult:
    tools = []
    for tool in offered.values():
        hints = types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=tool.destructive,
            idempotent_hint=tool.idempotent,
            open_world_hint=False,
        )
        described = {"title": tool.title, "description": tool.description, "annotations": hints}
        tools.append(types.Tool.model_validate({"name": tool.name, "inputSchema": input_schema(tool), **described}))
    return types.ListToolsResult(tools=tools)


def make_server(session: Session) -> Server[Any]:
    offered, instructions = _offer(session)
    client = ClientInput()

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return _listing(offered)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        reports = itertools.count(1)  # The protocol wants a number that only grows, and each operation counts from 0.

        async def tell(progress: dict[str, object]) -> None:
            message = f"{progress['operation']} {progress['done']}/{progress['total']}"
            await context.session.report_progress(next(reports), None, message)

        arguments = params.arguments or {}
        try:
            folders = await client.folders(context, params)
            if folders is not None:
                session.folders.follow(folders)
            answer = await run_call(session, params.name, arguments, tell)
            if answer.question:
                agrees = await client.agrees(context, params, answer.question)
                if agrees is not None:
                    decision = Decision(answer.question.subject, agrees)
                    answer = await run_call(session, params.name, arguments, tell, decision)
        except InputRequired as needed:
            return needed.result
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=answer.text)], is_error=answer.status in ERROR_STATUSES
        )

    server: Server[Any] = Server(
        "satori", version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.clear()  # Its only member reports to OpenTelemetry.
    return server


async def serve_session(connection: Connection, workspace: Workspace, hello: Hello) -> None:
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception](16)
    replies, from_server = anyio.create_memory_object_stream[SessionMessage](16)
    server = make_server(agent_session(workspace, hello))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(server.run, requests, replies, server.create_initialization_options())
        tasks.start_soon(_write, connection, from_server)
        with suppress(*GONE):
            await _read(connection, to_server)
        tasks.cancel_scope.cancel()


async def _read(connection: Connection, to_server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
    while True:
        line = await connection.receive()
        try:
            message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
        except ValueError:
            await connection.send(malformed_reply(line))
        else:
            await to_server.send(SessionMessage(message))


async def _write(connection: Connection, from_server: MemoryObjectReceiveStream[SessionMessage]) -> None:
    with suppress(*GONE):
        async for reply in from_server:
            await connection.send(reply.message.model_dump_json(by_alias=True, exclude_unset=True).encode())
