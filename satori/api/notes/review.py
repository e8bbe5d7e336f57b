"""What a person decides about notes: approving, retracting and confirming them, and trusting a repository."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import chain
from typing import Annotated, Literal

from msgspec import Meta, Struct

from satori.api.actor import Actor, Permission
from satori.api.notes.notes import Notes, locate_notes
from satori.api.replies import Header, Reply
from satori.api.requests import MAX_PATH_CHARS, PathArgument, Request
from satori.api.workspace import Workspace
from satori.core.errors import Ambiguous, Denied, Invalid, NotFound, SatoriError
from satori.extract.notes.front_matter import Broken, Value
from satori.extract.notes.note import Note, Wording, one_line
from satori.notes.anchors import parse_anchor
from satori.notes.checker import GONE
from satori.notes.folder import Failures
from satori.notes.notebook import Notebook, path_of
from satori.notes.trust import record_approvals, record_trust, withdraw_approvals
from satori.notes.writing import EDITED, NoteChange, change_notes, refuse_secrets
from satori.source.identity import repository_key


class DecideRequest(Request):
    action: Literal["approve", "retract", "confirm"]
    ids: list[str]
    source: Annotated[str, Meta(max_length=MAX_PATH_CHARS)] = ""  # For the notes that have none.
    shown: str = ""  # The `version` of the one note that was read. If it is another by now, nothing is done.
    path: PathArgument = "."


class Approved(Struct):
    id: str
    title: str
    wording: Wording
    superseded: list[str]
    difference: list[str]  # From the text that was approved before, unless the person has just read that.


class Retracted(Struct):
    id: str
    file: str


class Confirmed(Struct):
    id: str
    needs_review: bool  # It was edited since its approval.


Outcome = Approved | Retracted | Confirmed


class DecideReply(Reply):
    outcomes: list[Outcome]
    problems: list[str]


class TrustRequest(Request):
    revoke: bool = False
    path: PathArgument = "."


class TrustReply(Reply):
    is_trusted: bool
    active_count: int


def decide_notes(workspace: Workspace, actor: Actor, request: DecideRequest) -> DecideReply:
    refuse_secrets({"--source": request.source})
    place = locate_notes(actor, Permission.REVIEW_NOTES, request.path)
    with Header(place) as header:
        notes = Notes(workspace, actor, place, header)
        chosen = [notes.notebook.get(id) for id in dict.fromkeys(request.ids)]
        chosen.sort(key=lambda note: len(notes.notebook.ancestors(note)))  # The oldest first.
        failures: Failures = {}
        if request.action == "approve":
            outcomes = _approve(notes, chosen, request, failures)
        elif request.action == "confirm":
            outcomes = _confirm(notes, chosen, failures)
        else:
            outcomes = _retract(place.root, chosen, failures)
        if failures and len(chosen) == 1:
            raise failures[chosen[0].id]

        reply = DecideReply(header, outcomes, [str(failures[note.id]) for note in chosen if note.id in failures])
        if request.action == "approve" and any(note.supersedes for note in chosen):
            _warn_of_rivals(Notes(workspace, actor, place, header).notebook, chosen, header)
        header.problem = " ".join(reply.problems)
        return reply


def trust_notes(workspace: Workspace, actor: Actor, request: TrustRequest) -> TrustReply:
    place = locate_notes(actor, Permission.REVIEW_NOTES, request.path)
    with Header(place) as header:
        record_trust(repository_key(place.root), trusted=not request.revoke)
        active = Notes(workspace, actor, place, header).notebook.select("active")
        return TrustReply(header, not request.revoke, len(active))


def _retract(root: str, chosen: list[Note], failures: Failures) -> list[Outcome]:
    def values(now: Note) -> Mapping[str, Value]:
        return {} if now.status == "retracted" else {"status": "retracted"}

    failures |= change_notes(root, [NoteChange(note, values) for note in chosen])
    retracted = [note for note in chosen if note.id not in failures]
    # Or a pull that brought back the old file would make the note active again.
    withdraw_approvals(repository_key(root), [note.id for note in retracted])
    return [Retracted(note.id, path_of(note)) for note in retracted]


def _approve(notes: Notes, chosen: list[Note], request: DecideRequest, failures: Failures) -> list[Outcome]:
    """Mark the notes active, record their approval, and only then mark what they replace as superseded."""
    root = notes.place.root
    notebook = notes.notebook
    wordings: dict[str, Wording] = {}
    changes = _plan(chosen, lambda note: _activation(notes, note, request, wordings), failures)
    failures |= change_notes(root, changes)
    active = [note for note in chosen if note.id not in failures]
    record_approvals(repository_key(root), [wordings[note.id] for note in active])

    replaced = {
        note.id: [old for old in notebook.ancestors(note) if old.status in ("active", "candidate")] for note in active
    }
    supersessions = [NoteChange(old, lambda _: {"status": "superseded"}) for old in chain(*replaced.values())]
    not_superseded = change_notes(root, supersessions)
    outcomes: list[Outcome] = []
    for note in active:
        old_ids = [old.id for old in replaced[note.id]]
        if errors := [not_superseded[id] for id in old_ids if id in not_superseded]:
            failures[note.id] = errors[0]
        else:
            difference = [] if request.shown else notebook.difference(note)
            outcomes.append(Approved(note.id, note.title, wordings[note.id], old_ids, difference))
    return outcomes


def _plan(chosen: list[Note], change_for: Callable[[Note], NoteChange], failures: Failures) -> list[NoteChange]:
    changes = []
    for note in chosen:
        try:
            changes.append(change_for(note))
        except SatoriError as error:
            failures[note.id] = error
    return changes


def _activation(notes: Notes, note: Note, request: DecideRequest, wordings: dict[str, Wording]) -> NoteChange:
    """Plan to mark a note active. Making the change puts its new wording in `wordings`."""
    _check_approvable(notes.notebook, note, request.source)
    pins = {}
    for anchor in note.anchors:
        if not parse_anchor(anchor).code:
            with suppress(NotFound, Ambiguous, Denied, Invalid):  # It stays as it is, and counts as gone.
                pins[anchor] = notes.pin(anchor)

    def values(now: Note) -> Mapping[str, Value]:
        changed = _repinned(now, pins)
        if not now.sources:
            changed["sources"] = [one_line(request.source)]
        if now.status != "active":
            changed["status"] = "active"
        return changed

    def take_wording(old: Wording, new: Wording) -> None:
        if old.digest != note.wording:
            raise Broken(EDITED)
        wordings[note.id] = new

    return NoteChange(note, values, request.shown, take_wording)


def _check_approvable(notebook: Notebook, note: Note, source: str) -> None:
    if successor := notebook.successors.get(note.id):
        raise Invalid(f"{note.id} is superseded by {successor}. Retract that one first, or write a new note.")
    if note.secrets:
        line, kind = note.secrets[0]
        raise Denied(f"{path_of(note)} seems to hold {kind} at line {line}. Remove it first.")
    if not (note.sources or source.strip()):
        raise Invalid(f"{note.id} has no source, and an active note needs one. Add `--source`, with what backs it.")


def _warn_of_rivals(notebook: Notebook, approved: list[Note], header: Header) -> None:
    for old in dict.fromkeys(id for note in approved for id in note.supersedes):
        active = [note.id for note in notebook.live_descendants(old) if notebook.status[note.id] == "active"]
        if len(active) > 1:
            header.warn("RIVAL_NOTES", f"{' and '.join(active)} each replace {old}. If they differ, retract one.")


def _confirm(notes: Notes, chosen: list[Note], failures: Failures) -> list[Outcome]:
    """Anchor the notes to the code as it is now. An approved note stays approved."""
    root = notes.place.root
    still_approved: list[Wording] = []

    def keep_approvals() -> None:
        record_approvals(repository_key(root), still_approved)
        still_approved.clear()

    changes = _plan(chosen, lambda note: _confirmation(notes, note, still_approved), failures)
    failures |= change_notes(root, changes, before_saving=keep_approvals)
    return [Confirmed(note.id, note.id in notes.notebook.edited) for note in chosen if note.id not in failures]


def _confirmation(notes: Notes, note: Note, still_approved: list[Wording]) -> NoteChange:
    """Plan to pin a note's anchors anew. If it was approved, the change adds its new wording to `still_approved`."""
    pins = {}
    for anchor, check in notes.check(note.anchors).items():
        if check.state == GONE and parse_anchor(anchor).code:
            raise Invalid(
                f"{note.id} is anchored to {check.target}, which is gone. Correct or remove that line in "
                f"{path_of(note)}, or retract the note."
            )
        pins[anchor] = notes.pin(check.target)

    def values(now: Note) -> Mapping[str, Value]:
        return {"status": now.status} | _repinned(now, pins)

    def take_wording(old: Wording, new: Wording) -> None:
        if notes.notebook.trust.approves(old.id, old.digest):
            still_approved.append(new)

    return NoteChange(note, values, check=take_wording)


def _repinned(note: Note, pins: Mapping[str, str]) -> dict[str, Value]:
    anchors = [pins.get(anchor, anchor) for anchor in note.anchors]
    return {"anchors": anchors} if anchors != note.anchors else {}
