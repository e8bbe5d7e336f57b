"""Turns whatever stopped a sync or a job into an error for the user."""

import logging
from contextlib import suppress
from pathlib import Path

from satori.core.child import ChildLost
from satori.core.errors import NotIndexed, SatoriError
from satori.core.faults import log_fault, system_cause
from satori.index.progress import ProviderLeft, Stopped
from satori.launcher.state import log_path

log = logging.getLogger(__name__)


class WriteFailed(SatoriError):
    """The source could be read but the index could not be updated. An older generation can still answer."""


def explain(error: BaseException, root: str, folder: Path) -> SatoriError:
    """Return the error for the user. It holds no frames, which would keep a snapshot's files pinned."""
    if isinstance(error, SatoriError):
        return type(error)(str(error), **error.fields)
    if isinstance(error, ProviderLeft):
        return SatoriError("Work on the index was stopped, since the settings no longer choose its provider or store.")
    if isinstance(error, Stopped):
        return NotIndexed(f"The index of {root} was cleared while this call waited. Repeat the call.")
    log_fault(log, error)
    cause = system_cause(error) or (str(error) if isinstance(error, ChildLost) else type(error).__name__)
    details = ""
    with suppress(OSError):
        details = f" Details are in {log_path()}."
    return WriteFailed(
        f"The index of {root} could not be updated: {cause}. Check the space and "
        f"permissions of {folder}, then repeat the call.{details}"
    )
