"""What a person decides about notes: `satori notes review`, `retract` and `confirm`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta

from satori.core.errors import Ambiguous, Denied, Invalid, NotFound, SatoriError
from satori.extract.notes.front_matter import Broken, Value
from satori.extract.notes.note import Note, Wording, one_line
from satori.notes.anchors import parse_anchor
from satori.notes.checker import GONE
from satori.notes.notebook import path_of
from satori.notes.trust import record_approvals, withdraw_approvals
from satori.notes.writing import EDITED, change_note, refuse_secrets
from satori.source.identity import repository_key
from satori.tools.call import Call
from satori.tools.memory.access import Memory
from satori.tools.memory.quoting import difference_block, quote
from satori.tools.tool import MAX_PATH_CHARS, PathArgument, Reply, Request, Tool


class Decide(Request):
    action: Literal["approve", "retract", "confirm"]
    ids: list[str]
    source: Annotated[str, Meta(max_length=MAX_PATH_CHARS)] = ""  # For the notes that have none.
    shown: str = ""  # The `version` of the one note that was read. If it is another by now, nothing is done.
    path: PathArgument = "."


def handle(call: Call, request: Decide) -> Reply:
    refuse_secrets({"--source": request.source})
    call.locate(request.path)
    memory, done, problems = Memory(call), [], []
    approved: dict[str, Wording] = {}
    actions: dict[str, Callable[[Note], str]] = {
        "approve": partial(_approve, memory, request, approved),
        "retract": partial(_retract, memory),
        "confirm": partial(_confirm, memory),
    }
    notes = [memory.notebook.get(id) for id in dict.fromkeys(request.ids)]
    for note in sorted(notes, key=lambda note: len(memory.notebook.ancestors(note))):  # Each before what replaces it.
        try:
            done.append((note.id, actions[request.action](note)))
        except SatoriError as error:
            if len(notes) == 1:
                raise
            problems.append(str(error))
    if request.action == "retract":  # Or a pull that brought back the old file would make the note active again.
        withdraw_approvals(repository_key(call.root), [id for id, _ in done])
    if request.action == "approve":
        record_approvals(repository_key(call.root), [approved[id] for id, _ in done])
        _warn_of_rivals(Memory(call), [note for note in notes if note.supersedes])
    lines = [line for _, line in done] + problems
    return Reply({"ids": [id for id, _ in done]}, lambda _: lines, call.max_listing_chars, problem=" ".join(problems))


def _approve(memory: Memory, request: Decide, approved: dict[str, Wording], note: Note) -> str:
    """Mark the note active, and put the wording that is to be recorded for it into `approved`."""
    root, notebook = memory.call.root, memory.notebook
    if successor := notebook.successors.get(note.id):
        raise Invalid(f"{note.id} is superseded by {successor}. Retract that one first, or write a new note.")
    if note.secrets:
        raise Denied(
            f"{path_of(note)} seems to hold {note.secrets[0][1]} at line {note.secrets[0][0]}. Remove it first."
        )
    if not (note.sources or request.source.strip()):
        raise Invalid(f"{note.id} has no source, and an active note needs one. Add `--source`, with what backs it.")
    pins = {}
    for anchor in note.anchors:
        if not parse_anchor(anchor).code:
            with suppress(NotFound, Ambiguous, Denied, Invalid):  # It stays as it is, and counts as gone.
                pins[anchor] = memory.pin(anchor)

    def changes(now: Note) -> Mapping[str, Value]:
        values = _repinned(now, pins) | ({} if now.sources else {"sources": [one_line(request.source)]})
        return values | ({} if now.status == "active" else {"status": "active"})

    def take_wording(old: Wording, new: Wording) -> None:
        if old.digest != note.wording:
            raise Broken(EDITED)
        approved[note.id] = new

    change_note(root, note, changes, request.shown, take_wording)
    if note.supersedes:  # It has to count before what it replaces ceases to.
        record_approvals(repository_key(root), [approved[note.id]])
    replaced = [old for old in notebook.ancestors(note) if old.status in ("active", "candidate")]
    for old in replaced:
        change_note(root, old, lambda _: {"status": "superseded"})
    said = f"{note.id} is active: {quote(note.title)}" + "".join(f"; {old.id} is superseded" for old in replaced)
    return said if request.shown else said + difference_block(notebook.difference(note))


def _warn_of_rivals(memory: Memory, approved: list[Note]) -> None:
    notebook = memory.notebook
    for old in dict.fromkeys(id for note in approved for id in note.supersedes):
        if len(active := [n.id for n in notebook.live_descendants(old) if notebook.status[n.id] == "active"]) > 1:
            memory.call.warn("RIVAL_NOTES", f"{' and '.join(active)} each replace {old}. If they differ, retract one.")


def _retract(memory: Memory, note: Note) -> str:
    change_note(memory.call.root, note, lambda now: {} if now.status == "retracted" else {"status": "retracted"})
    return f"{note.id} is retracted, and stays in {path_of(note)}."


def _confirm(memory: Memory, note: Note) -> str:
    pins = {}
    for anchor, check in memory.checks(note.anchors).items():
        if check.state == GONE and parse_anchor(anchor).code:
            raise Invalid(
                f"{note.id} is anchored to {check.target}, which is gone. Correct or remove that line in "
                f"{path_of(note)}, or retract the note."
            )
        pins[anchor] = memory.pin(check.target)
    root, notebook = memory.call.root, memory.notebook

    def changes(now: Note) -> Mapping[str, Value]:
        return {"status": now.status} | _repinned(now, pins)

    def keep_approval(old: Wording, new: Wording) -> None:
        if notebook.trust.approves(old.id, old.digest):
            record_approvals(repository_key(root), [new])

    change_note(root, note, changes, before_saving=keep_approval)
    said = f"{note.id} is confirmed for the code as it is now."
    if note.id in notebook.edited:
        said += " It was edited since its approval, so it still waits for `satori notes review`."
    return said


def _repinned(note: Note, pins: Mapping[str, str]) -> dict[str, Value]:
    anchors = [pins.get(anchor, anchor) for anchor in note.anchors]
    return {"anchors": anchors} if anchors != note.anchors else {}


TOOL = Tool("decide_notes", "", "", Decide, handle, read_only=False)
