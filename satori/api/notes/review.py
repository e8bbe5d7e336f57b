"""What a person decides about notes: approving, retracting and confirming them, and trusting a repository."""

from collections.abc import Mapping
from contextlib import suppress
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
from satori.notes.notebook import Notebook, path_of
from satori.notes.trust import record_approvals, record_trust, withdraw_approvals
from satori.notes.writing import EDITED, change_note, refuse_secrets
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
        reply = DecideReply(header, [], [])
        for note in sorted(chosen, key=lambda note: len(notes.notebook.ancestors(note))):  # The oldest first.
            try:
                reply.outcomes.append(_decide(notes, note, request))
            except SatoriError as error:
                if len(chosen) == 1:
                    raise
                reply.problems.append(str(error))

        key = repository_key(place.root)
        if request.action == "retract":  # Or a pull that brought back the old file would make the note active again.
            withdraw_approvals(key, [outcome.id for outcome in reply.outcomes])
        if request.action == "approve":
            record_approvals(key, [outcome.wording for outcome in reply.outcomes if isinstance(outcome, Approved)])
            _warn_of_rivals(Notes(workspace, actor, place, header).notebook, chosen, header)
        header.problem = " ".join(reply.problems)
        return reply


def trust_notes(workspace: Workspace, actor: Actor, request: TrustRequest) -> TrustReply:
    place = locate_notes(actor, Permission.REVIEW_NOTES, request.path)
    with Header(place) as header:
        record_trust(repository_key(place.root), trusted=not request.revoke)
        active = Notes(workspace, actor, place, header).notebook.select("active")
        return TrustReply(header, not request.revoke, len(active))


def _decide(notes: Notes, note: Note, request: DecideRequest) -> Outcome:
    if request.action == "approve":
        return _approve(notes, note, request)
    if request.action == "confirm":
        return _confirm(notes, note)
    change_note(notes.place.root, note, lambda now: {} if now.status == "retracted" else {"status": "retracted"})
    return Retracted(note.id, path_of(note))


def _approve(notes: Notes, note: Note, request: DecideRequest) -> Approved:
    """Mark the note active. The caller records the approvals of all notes in one write."""
    root = notes.place.root
    notebook = notes.notebook
    _check_approvable(notebook, note, request.source)
    pins = {}
    for anchor in note.anchors:
        if not parse_anchor(anchor).code:
            with suppress(NotFound, Ambiguous, Denied, Invalid):  # It stays as it is, and counts as gone.
                pins[anchor] = notes.pin(anchor)

    def changes(now: Note) -> Mapping[str, Value]:
        values = _repinned(now, pins)
        if not now.sources:
            values["sources"] = [one_line(request.source)]
        if now.status != "active":
            values["status"] = "active"
        return values

    wordings = []

    def take_wording(old: Wording, new: Wording) -> None:
        if old.digest != note.wording:
            raise Broken(EDITED)
        wordings.append(new)

    change_note(root, note, changes, request.shown, take_wording)
    if note.supersedes:  # It has to count before what it replaces ceases to.
        record_approvals(repository_key(root), wordings[-1:])
    replaced = [old for old in notebook.ancestors(note) if old.status in ("active", "candidate")]
    for old in replaced:
        change_note(root, old, lambda _: {"status": "superseded"})
    difference = [] if request.shown else notebook.difference(note)
    return Approved(note.id, note.title, wordings[-1], [old.id for old in replaced], difference)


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


def _confirm(notes: Notes, note: Note) -> Confirmed:
    """Anchor the note to the code as it is now. An approved note stays approved."""
    root = notes.place.root
    pins = {}
    for anchor, check in notes.check(note.anchors).items():
        if check.state == GONE and parse_anchor(anchor).code:
            raise Invalid(
                f"{note.id} is anchored to {check.target}, which is gone. Correct or remove that line in "
                f"{path_of(note)}, or retract the note."
            )
        pins[anchor] = notes.pin(check.target)

    def changes(now: Note) -> Mapping[str, Value]:
        return {"status": now.status} | _repinned(now, pins)

    def keep_approval(old: Wording, new: Wording) -> None:
        if notes.notebook.trust.approves(old.id, old.digest):
            record_approvals(repository_key(root), [new])

    change_note(root, note, changes, before_saving=keep_approval)
    return Confirmed(note.id, note.id in notes.notebook.edited)


def _repinned(note: Note, pins: Mapping[str, str]) -> dict[str, Value]:
    anchors = [pins.get(anchor, anchor) for anchor in note.anchors]
    return {"anchors": anchors} if anchors != note.anchors else {}
