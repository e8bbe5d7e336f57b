"""Serves a command in the host: one call, its progress and its answer."""

from contextlib import suppress
from typing import Any

import anyio
import msgspec

from satori.core.printable import printable
from satori.frontends.calls import run_call
from satori.frontends.connection import GONE, Connection
from satori.frontends.session import Session
from satori.launcher.protocol import encode_record


class _Call(msgspec.Struct):
    """The line after the hello; satori/frontends/cli/client.py writes it."""

    tool: str
    arguments: dict[str, Any]
    progress: bool


async def serve_command(connection: Connection, session: Session) -> None:
    call = msgspec.json.decode(await connection.receive(), type=_Call)

    async def tell(progress: dict[str, object]) -> None:
        if call.progress:
            shown = (str(progress[key]) for key in ("operation", "done", "total"))
            await connection.send(encode_record("progress", *shown))

    async def until_gone() -> None:
        with suppress(*GONE):
            await connection.receive()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(until_gone)
        answer = await run_call(session, call.tool, call.arguments, tell)
        kind = "results" if answer.has_results else "failure"
        with suppress(*GONE):
            await connection.send(encode_record(kind, answer.status, answer.text, *map(printable, answer.warnings)))
