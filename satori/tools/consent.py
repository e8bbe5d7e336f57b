"""Nothing of a repository leaves the machine until a person has heard how much would, and has agreed."""

import shlex
from contextlib import suppress

import msgspec
from xxhash import xxh3_128_hexdigest

from satori.core.errors import Denied, NotReady
from satori.core.printable import printable
from satori.index.repository import Repository
from satori.index.served_vectors import Estimate, estimate
from satori.models.variables import ENVIRONMENT, KEYS
from satori.tools.call import Call, Question
from satori.tools.text import count, spell_call

_CHOOSE_A_SERVICE = ("runtime.profile", "embedding.", "store.", "reranker.provider")  # Prefixes of config.toml's keys.


def unconfirmed(call: Call, destinations: list[str]) -> str:
    """Says why these may not be used yet, with the remedy. Returns an empty string if they may."""
    missing = call.repository().provision.unconfirmed(destinations) if destinations else []
    if not missing:
        return ""
    step = call.spell_indexing()
    return f"nothing is sent to {' or '.join(missing)} until the user agrees. To see how much would be, use `{step}`"


def obtain(call: Call, repository: Repository, has_yes: bool, insists: bool, seconds: float) -> None:
    """Records a person's consent to the session's remote services, where that is given with this call.

    Without it, a call that `insists` is denied, with the question for the client to put to its user. `has_yes` counts
    only on the command line: over MCP it is the agent that gives the arguments.
    """
    session, settings = call.session, call.session.settings
    wanted = list(dict.fromkeys(settings.destinations + settings.rerank_destinations))
    missing = repository.provision.unconfirmed(wanted)
    if not missing:
        return
    subject = xxh3_128_hexdigest(repr((call.root, settings.vector_config, missing)).encode(errors="replace"))
    decision = call.decision if call.decision and call.decision.subject == subject else None
    if (session.command_line and has_yes) or (decision and decision.agrees):
        with suppress(NotReady):  # First take note of whatever the user has left out since the estimate.
            repository.fresh(0, call.report)
        repository.provision.confirm(missing)
        return
    if decision:
        session.declined.add(subject)
    if insists or has_yes:
        # The text is indexed first, locally: that gives the estimate, and searches meanwhile.
        due = estimate(repository.fresh(seconds, call.report).snapshot) if settings.destinations else Estimate()
        raise _denial(call, subject, _what_is_sent(call, missing, due), due)


def _denial(call: Call, subject: str, what_is_sent: str, due: Estimate) -> Denied:
    if call.session.command_line:
        remedy = f"To go on: {call.recommend('manage_index', action='create', path=call.root, confirm=True)}"
    elif subject in call.session.declined:
        remedy = (
            f"It was declined, so go on without it. The user can agree later, in their own terminal: {_command(call)}"
        )
    else:
        remedy = f"Only the user can agree to that. Ask them to run this in their own terminal: {_command(call)}"
        call.question = Question(subject, printable(f"{what_is_sent} Do you agree?"))
    return Denied(
        f"{what_is_sent} Nothing has been sent there, and search works without it. {remedy}",
        estimate=msgspec.to_builtins(due),
    )


def _what_is_sent(call: Call, missing: list[str], due: Estimate) -> str:
    settings = call.session.settings
    chunks = count(due.chunks, "chunk")
    sentences = []
    if indexing := [destination for destination in missing if destination in settings.destinations]:
        source = f"the paths and text of {chunks} (about {count(due.tokens, 'token')})"
        vectors = f"the vectors of {chunks}"
        sent = " and ".join(f"{vectors if to.startswith('Milvus') else source} to {to}" for to in indexing)
        later = "edits, notes and queries" if call.session.has_memory else "edits and queries"
        sentences.append(f"Indexing {call.root} would send {sent}; after that, {later} go there too.")
    for destination in settings.rerank_destinations:
        if destination in missing:
            sent = "its query and the source of its best results"
            sentences.append(f"To be reranked, each search of {call.root} would send {sent} to {destination}.")
    return " ".join(sentences)


def _command(call: Call) -> str:
    """Spells the command that shows a person the estimate. Their shell may lack the session's variables."""
    variables = call.session.variables
    names = [name for key, name in KEYS.items() if key.startswith(_CHOOSE_A_SERVICE)]
    given = [f"{name}={shlex.quote(variables[name])}" for name in names if variables.origin(name) == ENVIRONMENT]
    return " ".join([*given, spell_call("manage_index", {"action": "create", "path": call.root}, as_command=True)])
