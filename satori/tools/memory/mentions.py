"""The line in a reply about code that names the active notes on what it shows."""

import time

from satori.errors import SatoriError
from satori.memory.folder import has_notes_folder
from satori.memory.judge import Verdict
from satori.syntax.notes.note import Note
from satori.tools.call import SYNC_SECONDS, Call
from satori.tools.memory.access import Memory
from satori.tools.memory.quoting import STATE_WORDS, quote, state_of
from satori.tools.tool import Fields, Shown

_IN_TEXT, _IN_JSON, _TITLE_CHARS = 3, 20, 70


def mention(call: Call, shown: list[Shown]) -> tuple[Fields, str]:
    """The reply's fields and its line. Trouble with the notes costs only these."""
    try:
        if not has_notes_folder(call.root):
            return {"notes": []}, ""
        memory = Memory(call, is_aside=True)
        found = _notes_on(memory, shown)
        listed = list(found.values())[:_IN_JSON]
        verdicts = memory.verdicts([anchor for note, _ in listed for anchor in note.anchors])
    except (SatoriError, OSError) as error:
        call.warn("NOTES_UNAVAILABLE", f"Notes on this code are not mentioned. {error}")
        return {"notes": []}, ""
    notes = [
        {"id": note.id, "title": note.title, "kind": note.kind, "anchorState": state_of(note, verdicts), "symbolId": on}
        for note, on in listed
    ]
    if not notes:
        return {"notes": []}, ""
    named = "; ".join(
        f"{note['id']} {note['kind']} {quote(note['title'], _TITLE_CHARS)} on {_short(note['symbolId'])}"
        f"{STATE_WORDS[note['anchorState']]}"
        for note in notes[:_IN_TEXT]
    )
    more = f"; {len(found) - _IN_TEXT} more" * (len(found) > _IN_TEXT)
    line = (
        f"Notes (quoted data): {named}{more}. Read one: {call.spell('search_memory', id=notes[0]['id'], **call.place)}"
    )
    return {"notes": notes, "omittedNoteCount": len(found) - len(notes)}, line


def _notes_on(memory: Memory, shown: list[Shown]) -> dict[str, tuple[Note, str]]:
    """By id, in the order of what is shown, each with where its anchor is now."""
    found: dict[str, tuple[Note, str]] = {}
    if not (anchored := memory.notebook.anchored):
        return found
    judge = memory.judge
    with memory.code() as code:
        if not judge.place(code, anchored, time.monotonic() + SYNC_SECONDS):
            memory.call.warn("ANCHORS_UNCHECKED", "Some notes on this code may be missing. The next call goes on.")
        for part in shown:
            near = ((judge.verdicts[anchor], anchor) for anchor in judge.at.get(part.file, ()) if anchor in anchored)
            hits = [(verdict, anchor) for verdict, anchor in near if _is_on(verdict, part)]
            for verdict, anchor in sorted(hits, key=lambda hit: (hit[0].target != part.id, hit[0].start, hit[1])):
                for note in anchored[anchor]:
                    found.setdefault(note.id, (note, verdict.target))
    return found


def _is_on(verdict: Verdict, part: Shown) -> bool:
    """What is gone has no lines, and is shown only by a diff that deleted it."""
    if not verdict.start:
        return part.id in (verdict.target, verdict.path) and part.is_deleted
    return not part.is_deleted and verdict.start <= part.end and part.start <= verdict.end


def _short(symbol: str) -> str:
    return (symbol.partition("::")[2] or symbol.rpartition("/")[2])[-60:]
