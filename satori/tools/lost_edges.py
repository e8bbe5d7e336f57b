"""Tells the reader of a reply where its edges may be incomplete, and what to do about that."""

from collections.abc import Collection

from satori.graph.losses import Cause, Loss
from satori.tools.call import Call

_MAX_PLACES = 3  # For each cause.
_MISSING = "Edges may be missing"
_MESSAGES = {
    Cause.RESOLVER_FAILED: f"{_MISSING}: Satori failed to resolve a name at {{}}. Read the code there.",
    Cause.UNREAD: f"{_MISSING}: the code at {{}} could not be parsed. Read it, or search with must:.",
    Cause.UNEXPANDED: f"{_MISSING}: what the macro at {{}} defines could not be parsed. Read the code there.",
    Cause.UNPARSED: f"{_MISSING}: {{}} could not be parsed at all. `file_outline` says why; search with must:.",
    Cause.BROKEN_PROJECT_FILE: f"{_MISSING}: {{}} could not be parsed, so imports may lead nowhere. Mend its syntax.",
    Cause.OUT_OF_TIME: "Resolving ran out of time, so callers, callees and tests may be missing. Repeat the call.",
}


def warn_of_losses(call: Call, losses: Collection[Loss]) -> None:
    """Gives one warning for each cause."""
    for cause, message in _MESSAGES.items():
        places = sorted((loss.path, loss.line) for loss in losses if loss.cause is cause)
        if not places:
            continue
        listed = ", ".join(f"{path}:{line}" if line else path for path, line in places[:_MAX_PLACES])
        if len(places) > _MAX_PLACES:
            listed += f" and {len(places) - _MAX_PLACES:,} more"
        call.warn("GRAPH_PARTIAL", message.format(listed))
