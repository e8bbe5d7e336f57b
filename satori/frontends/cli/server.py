"""Serves a command in the host: one call, its progress and its answer."""

import threading
from typing import Any

import msgspec

from satori.api.actor import Cancelled
from satori.core.printable import printable
from satori.frontends.calls import run_call
from satori.frontends.connection import Connection
from satori.frontends.session import Session
from satori.launcher.protocol import encode_record


class _Call(msgspec.Struct):
    """The line after the hello; satori/frontends/cli/client.py writes it."""

    tool: str
    arguments: dict[str, Any]
    progress: bool


def run_command(connection: Connection, session: Session) -> bytes | None:
    """Run a command's call, and return the line that answers it. If the command goes, its call is cancelled."""
    line = connection.receive()
    if line is None:
        return None
    call = msgspec.json.decode(line, type=_Call)
    cancelled = threading.Event()

    def tell(progress: dict[str, object]) -> None:
        if call.progress:
            shown = (str(progress[key]) for key in ("operation", "done", "total"))
            connection.send(encode_record("progress", *shown))

    def until_gone() -> None:
        connection.receive()
        cancelled.set()

    threading.Thread(target=until_gone, daemon=True).start()
    try:
        answer = run_call(session, call.tool, call.arguments, tell, cancelled)
    except Cancelled:
        return None
    kind = "results" if answer.has_results else "failure"
    return encode_record(kind, answer.status, answer.text, *map(printable, answer.warnings))
