"""Finds the active notes on the code that a reply shows."""

import time
from collections.abc import Iterator, Sequence

from satori.api.actor import Actor
from satori.api.mentions import Shown
from satori.api.notes.notes import ASIDE_SECONDS, Notes
from satori.api.notes.records import anchor_state
from satori.api.replies import Header, NoteMention
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import SatoriError
from satori.core.ids import SymbolId
from satori.extract.notes.note import Note
from satori.notes.checker import AnchorCheck, AnchorChecker
from satori.source.ids import files_in, split_id


def find_mentions(
    workspace: Workspace, actor: Actor, header: Header, shown: Sequence[Shown], repo: RepoView | None, limit: int
) -> None:
    """Trouble with the notes costs the reply only these, and gives a warning."""
    assert header.place
    header.notes = []
    try:
        notes = Notes(workspace, actor, header.place, header, is_aside=True, code=repo)
        found = _notes_on(notes, shown, limit + 1, header)
        checks = notes.check([anchor for note, _ in found[:limit] for anchor in note.anchors])
    except (SatoriError, OSError) as error:
        quoted_call = error.next_call if isinstance(error, SatoriError) else None
        header.warn("NOTES_UNAVAILABLE", f"Notes on this code are not mentioned. {error}", quoted_call)
        return
    header.has_more_notes = len(found) > limit
    is_file = files_in(header.place.root)
    for note, anchor in found[:limit]:
        symbol_id = SymbolId(*split_id(anchor.target, is_file))
        header.notes.append(NoteMention(note.id, note.title, note.kind, anchor_state(note, checks), symbol_id))


def _notes_on(notes: Notes, shown: Sequence[Shown], limit: int, header: Header) -> list[tuple[Note, AnchorCheck]]:
    """Return them in the order of what is shown, each with where its anchor is now."""
    anchored = notes.notebook.anchored
    if not anchored:
        return []
    found: dict[str, tuple[Note, AnchorCheck]] = {}
    with notes.code():
        if not notes.checker.place(anchored, time.monotonic() + ASIDE_SECONDS):
            header.warn("ANCHORS_UNCHECKED", "Some notes on this code may be missing. The next call goes on.")
        for anchor, check in _anchors_on(notes.checker, shown):
            for note in anchored.get(anchor, ()):
                found.setdefault(note.id, (note, check))
            if len(found) >= limit:
                break
    return list(found.values())


def _anchors_on(checker: AnchorChecker, shown: Sequence[Shown]) -> Iterator[tuple[str, AnchorCheck]]:
    """Those on a symbol itself come before those around it and inside it."""
    for part in shown:
        if part.is_deleted:  # What is gone has no lines, and only a diff shows it.
            gone = checker.on_lines(part.file, 0, 0)
            yield from ((anchor, check) for anchor, check in gone if part.symbol_id in (check.target, part.file))
        else:
            near = checker.on_lines(part.file, *part.lines)
            yield from sorted(near, key=lambda pair: pair[1].target != part.symbol_id)
