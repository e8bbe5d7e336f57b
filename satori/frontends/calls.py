"""Runs a tool on a thread, so that the event loop stays free."""

import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

import anyio

from satori.api.actor import Cancelled, Decision
from satori.frontends.dispatch import Answer, dispatch
from satori.frontends.session import Session

MAX_CALLS = 256  # At once. Most are threads that wait for an index; further calls queue.

Tell = Callable[[dict[str, object]], Coroutine[Any, Any, None]]

_calls = anyio.CapacityLimiter(MAX_CALLS)


async def run_call(
    session: Session, tool: str, arguments: dict[str, Any], tell: Tell, decision: Decision | None = None
) -> Answer:
    """`tell` gets each report of progress. If this is cancelled, so is a rerank, or a wait for an index."""
    cancelled = threading.Event()

    def report(progress: dict[str, object]) -> None:
        if cancelled.is_set():
            raise Cancelled
        with suppress(Exception):
            anyio.from_thread.run(tell, progress)

    try:
        call = (session, tool, arguments, report, cancelled, decision)
        return await anyio.to_thread.run_sync(dispatch, *call, abandon_on_cancel=True, limiter=_calls)
    finally:
        cancelled.set()
