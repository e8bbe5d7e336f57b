"""Nothing of a repository leaves the machine until its user has heard how much would, and has agreed."""

from contextlib import suppress

import msgspec

from satori.errors import Denied, NotReady
from satori.indexing.repository import Repository
from satori.indexing.served_vectors import estimate
from satori.tools.call import Call
from satori.tools.text import count


def unconfirmed(call: Call) -> str:
    """Why the index may not use its remote provider or store yet, with the remedy. Empty if it may."""
    if not call.session.destinations or not (missing := call.repository().provision.unconfirmed(call.session.access)):
        return ""
    step = call.spell("manage_index", action="create", path=call.root)
    return f"nothing is sent to {' or '.join(missing)} until that is confirmed. To see how much would be, use `{step}`"


def confirm(call: Call, repository: Repository) -> None:
    with suppress(NotReady):  # First take note of whatever the user has left out since the estimate.
        repository.fresh(0, call.report)
    repository.provision.confirm(call.session.access)


def deny(call: Call, repository: Repository, seconds: float) -> None:
    """The text is indexed first, locally: that gives the estimate, and searches meanwhile."""
    due, session = estimate(repository.fresh(seconds, call.report).snapshot), call.session
    source = f"the paths and text of {count(due.chunks, 'chunk')} (about {count(due.tokens, 'token')})"
    vectors = f"the vectors of {count(due.chunks, 'chunk')}"
    sent = " and ".join(f"{vectors if to.startswith('Milvus') else source} to {to}" for to in session.destinations)
    later = "edits, notes and queries" if session.has_memory else "edits and queries"
    step = call.recommend("manage_index", action="create", path=call.root, confirm=True)
    raise Denied(
        f"Indexing {call.root} would send {sent}; after that, {later} go there too. Nothing has been sent, "
        f"and search by words and names works. {'To go on' if session.command_line else 'If the user agrees'}: {step}",
        estimate=msgspec.to_builtins(due),
    )
