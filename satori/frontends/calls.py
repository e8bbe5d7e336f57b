"""Runs a tool for a client that can be told of its progress, and can cancel it."""

import threading
from collections.abc import Callable
from typing import Any

from satori.api.actor import Cancelled, Decision
from satori.frontends.dispatch import Answer, dispatch
from satori.frontends.session import Session

MAX_CALLS = 256  # At once. Most are threads that wait for an index; further calls queue.

Tell = Callable[[dict[str, object]], None]

_slots = threading.Semaphore(MAX_CALLS)


def run_call(
    session: Session,
    tool: str,
    arguments: dict[str, Any],
    tell: Tell,
    cancelled: threading.Event,
    decision: Decision | None = None,
) -> Answer:
    """`tell` gets each report of progress. Once `cancelled` is set, a rerank or a wait for an index raises that."""

    def report(progress: dict[str, object]) -> None:
        if cancelled.is_set():
            raise Cancelled
        tell(progress)

    with _slots:
        if cancelled.is_set():
            raise Cancelled
        return dispatch(session, tool, arguments, report, cancelled, decision)
