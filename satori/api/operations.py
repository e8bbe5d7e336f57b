"""Runs an operation. No exception but a cancellation gets past here."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from satori.api.actor import Actor, Cancelled
from satori.api.replies import Failure, Header, OperationFailed, Reply
from satori.api.requests import Request
from satori.api.workspace import Workspace
from satori.core.errors import Denied, SatoriError
from satori.core.faults import log_fault
from satori.launcher.state import log_path, state_root
from satori.store.segment import ReferencesPending

log = logging.getLogger(__name__)

R = TypeVar("R", bound=Request)
Operation = Callable[[Workspace, Actor, R], Reply]


def perform(operation: Operation[R], workspace: Workspace, actor: Actor, request: R) -> Reply:
    """Return the operation's reply, or a `Failure`."""
    try:
        reply = _with_references(operation, workspace, actor, request)
    except Cancelled:
        raise
    except OperationFailed as failed:
        reply = Failure(failed.header, explained(failed.error, operation.__name__))
    except BaseException as error:  # A panic in Rust is no Exception.
        reply = Failure(Header(), explained(error, operation.__name__))
    header = reply.header
    if header.place and not header.generation and not request.is_for_reading:
        header.generation = workspace.last_generation(actor, header.place)
    return reply


def _with_references(operation: Operation[R], workspace: Workspace, actor: Actor, request: R) -> Reply:
    """Run the operation. If it comes to need references that a first build has yet to read, wait and run it again."""
    deadline = time.monotonic() + actor.role.first_build_seconds
    while True:
        try:
            return operation(workspace, actor, request)
        except OperationFailed as failed:
            place = failed.header.place
            if place is None or not isinstance(failed.error, ReferencesPending):
                raise
            places = [place, *failed.header.others]
            answered = failed.header.generations or [place.root]
        with Header(place):
            for each in places:
                if each.root in answered:
                    workspace.await_references(actor, each, deadline - time.monotonic())


def explained(error: BaseException, operation: str) -> SatoriError:
    """Return an error with a cause and a remedy. Any that a user cannot cause is logged."""
    if isinstance(error, SatoriError):
        return error
    log_fault(log, error)
    if isinstance(error, OSError):
        kind = Denied if isinstance(error, PermissionError) else SatoriError
        path = error.filename or state_root()  # A failed write has no name, and only there does Satori write.
        return kind(f"{path}: {error.strerror}. Check that path, its permissions and free space.")
    return SatoriError(f"{operation} hit a bug ({type(error).__name__}). Try `satori repair`, and report {log_path()}.")
