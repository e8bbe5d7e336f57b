"""Nothing of a repository leaves the machine until a person has heard how much would, and has agreed."""

import shlex
from contextlib import suppress

from xxhash import xxh3_128_hexdigest

from satori.api.access import index_command
from satori.api.actor import Actor, Permission, Question
from satori.api.replies import NeedsConsent, Place
from satori.core.errors import NextCall, NotReady
from satori.core.printable import printable
from satori.core.wording import count
from satori.index.repository import Repository
from satori.index.served_vectors import Estimate, estimate
from satori.models.variables import ENVIRONMENT, KEYS

_CHOOSE_A_SERVICE = ("runtime.profile", "embedding.", "store.", "reranker.provider")  # Prefixes of config.toml's keys.


def why_unusable(repository: Repository, place: Place, destinations: list[str]) -> str:
    """Say why these remote services may not be used yet, quoting the place's indexing call. Empty if they may."""
    missing = repository.without_consent(destinations)
    if not missing:
        return ""
    remedy = f"To see how much would be, use `{place.indexing_call()}`"
    return f"nothing is sent to {' or '.join(missing)} until the user agrees. {remedy}"


def obtain_consent(
    actor: Actor, repository: Repository, place: Place, has_yes: bool, insists: bool, seconds: float
) -> None:
    """Record a person's consent to the actor's remote services, where that is given with this call.

    Without it, a call that `insists` is denied, with the question for the user. `has_yes` comes from the request, so
    it counts only if the actor may consent.
    """
    settings = actor.settings
    wanted = list(dict.fromkeys(settings.destinations + settings.rerank_destinations))
    missing = repository.without_consent(wanted)
    if not missing:
        return
    subject = xxh3_128_hexdigest(repr((place.root, settings.vector_config, missing)).encode(errors="replace"))
    decision = actor.decision if actor.decision and actor.decision.subject == subject else None
    if (has_yes and actor.may(Permission.CONSENT)) or (decision and decision.agrees):
        with suppress(NotReady):  # First take note of whatever the user has left out since the estimate.
            repository.fresh(0, actor.report)
        repository.give_consent(missing)
        return
    if decision:
        actor.history.declined.add(subject)
    if insists or has_yes:
        # The text is indexed first, locally: that gives the estimate, and searches meanwhile.
        due = estimate(repository.fresh(seconds, actor.report).snapshot) if settings.destinations else Estimate()
        raise _denial(actor, place, Question(subject, _what_is_sent(actor, place, missing, due)), due)


def _denial(actor: Actor, place: Place, question: Question, due: Estimate) -> NeedsConsent:
    said = f"{question.message} Nothing has been sent there, and search works without it."
    if actor.may(Permission.CONSENT):
        call = NextCall("manage_index", {"action": "create", "path": place.root, "confirm": True})
        return NeedsConsent(f"{said} To go on: {call}", call, estimate=due)
    command = _command_for_the_user(actor, place)
    if question.subject in actor.history.declined:
        remedy = f"It was declined, so go on without it. The user can agree later, in their own terminal: {command}"
        return NeedsConsent(f"{said} {remedy}", estimate=due)
    remedy = f"Only the user can agree to that. Ask them to run this in their own terminal: {command}"
    denial = NeedsConsent(f"{said} {remedy}", estimate=due)
    denial.question = Question(question.subject, printable(f"{question.message} Do you agree?"))
    return denial


def _what_is_sent(actor: Actor, place: Place, missing: list[str], due: Estimate) -> str:
    settings = actor.settings
    sentences = []
    if for_indexing := [destination for destination in missing if destination in settings.destinations]:
        chunks = count(due.chunks, "chunk")
        source = f"the paths and text of {chunks} (about {count(due.tokens, 'token')})"
        vectors = f"the vectors of {chunks}"
        sent = " and ".join(f"{vectors if to.startswith('Milvus') else source} to {to}" for to in for_indexing)
        later = "edits, notes and queries" if actor.has_memory else "edits and queries"
        sentences.append(f"Indexing {place.root} would send {sent}; after that, {later} go there too.")
    for destination in settings.rerank_destinations:
        if destination in missing:
            sent = "its query and the source of its best results"
            sentences.append(f"To be reranked, each search of {place.root} would send {sent} to {destination}.")
    return " ".join(sentences)


def _command_for_the_user(actor: Actor, place: Place) -> str:
    """Spell the command that shows a person the estimate. Their shell may lack the agent's variables."""
    variables = actor.settings.variables
    names = [name for key, name in KEYS.items() if key.startswith(_CHOOSE_A_SERVICE)]
    given = [f"{name}={shlex.quote(variables[name])}" for name in names if variables.origin(name) == ENVIRONMENT]
    return " ".join([*given, index_command(place.root)])
