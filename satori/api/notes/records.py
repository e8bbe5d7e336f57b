"""A note as replies show it."""

from collections.abc import Mapping

from satori.api.replies import Record
from satori.extract.notes.note import Note
from satori.notes.anchors import parse_anchor
from satori.notes.checker import AnchorCheck, worst
from satori.notes.notebook import Notebook, path_of


class AnchorRecord(Record):
    symbol_id: str
    state: str
    moved_from: str | None = None


class NoteRecord(Record):
    id: str
    title: str
    kind: str
    note_status: str
    edited_since_approval: bool
    anchor_state: str
    anchors: list[AnchorRecord]
    sources: list[str]
    author: str
    created: str | None
    updated: str | None
    due: str | None
    supersedes: list[str]
    superseded_by: str | None
    file: str
    version: str
    text: str
    difference: list[str] | None = None  # From the approved text. Only a reviewer sees what was taken out of a note.


def record_of(notebook: Notebook, note: Note, checks: Mapping[str, AnchorCheck], text: str) -> NoteRecord:
    return NoteRecord(
        id=note.id,
        title=note.title,
        kind=note.kind,
        note_status=notebook.status[note.id],
        edited_since_approval=note.id in notebook.edited,
        anchor_state=anchor_state(note, checks),
        anchors=[_anchor(written, checks[written]) for written in note.anchors],
        sources=note.sources,
        author=note.author,
        created=note.created or None,
        updated=note.updated or None,
        due=note.due or None,
        supersedes=note.supersedes,
        superseded_by=notebook.successors.get(note.id),
        file=path_of(note),
        version=notebook.version(note),
        text=text,
    )


def anchor_state(note: Note, checks: Mapping[str, AnchorCheck]) -> str:
    return worst([checks[anchor].state for anchor in note.anchors])


def excerpt(text: str, limit: int) -> str:
    """Return the start of a text, without blank lines, cut between words."""
    text = "\n".join(filter(str.strip, text[: 2 * limit].splitlines()))
    if len(text) <= limit:
        return text
    words = text[:limit].rsplit(None, 1)
    return f"{words[0] if words else ''} …"


def _anchor(written: str, check: AnchorCheck) -> AnchorRecord:
    was = parse_anchor(written).target
    return AnchorRecord(check.target, check.state, was if was != check.target else None)
