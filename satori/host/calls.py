"""Runs a tool on a thread, so that the event loop stays free."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

import anyio

from satori.tools.dispatch import Abandoned, Answer, dispatch
from satori.tools.session import Session

MAX_CALLS = 256  # At once. Most are threads that wait for an index; further calls queue.

Tell = Callable[[dict[str, object]], Coroutine[Any, Any, None]]

_calls = anyio.CapacityLimiter(MAX_CALLS)


async def run_call(session: Session, tool: str, arguments: dict[str, Any], tell: Tell) -> Answer:
    """`tell` gets each report of progress. If this is cancelled, the thread stops at its next report."""
    waiting = True

    def report(progress: dict[str, object]) -> None:
        if not waiting:
            raise Abandoned
        with suppress(Exception):
            anyio.from_thread.run(tell, progress)

    try:
        call = (session, tool, arguments, report)
        return await anyio.to_thread.run_sync(dispatch, *call, abandon_on_cancel=True, limiter=_calls)
    finally:
        waiting = False
