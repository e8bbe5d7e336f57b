"""The line in a reply about code that names the active notes on what it shows."""

import time

from satori.errors import SatoriError
from satori.memory.judge import Verdict
from satori.syntax.notes.note import Note
from satori.tools.call import SYNC_SECONDS, Call
from satori.tools.memory.access import Memory
from satori.tools.memory.quoting import STATE_WORDS, quote, state_of
from satori.tools.tool import Fields, Shown

_IN_TEXT, _IN_JSON, _TITLE_CHARS = 3, 20, 70


def mention(call: Call, shown: list[Shown], as_json: bool) -> tuple[Fields, str]:
    """The reply's fields and its line. Trouble with the notes costs only these."""
    try:
        memory = Memory(call, is_aside=True)
        found = _notes_on(memory, shown)
        listed = list(found.values())[: _IN_JSON if as_json else _IN_TEXT]
        verdicts = memory.verdicts([anchor for note, _ in listed for anchor in note.anchors])
    except (SatoriError, OSError) as error:
        call.warn("NOTES_UNAVAILABLE", f"Notes on this code are not mentioned. {error}")
        return {"notes": []}, ""
    notes = [
        {
            "id": note.id,
            "title": note.title,
            "kind": note.kind,
            "anchorState": state_of(note, verdicts),
            "symbolId": on.target,
        }
        for note, on in listed
    ]
    if not notes:
        return {"notes": []}, ""
    named = "; ".join(
        f"{note['id']} {note['kind']} {quote(note['title'], _TITLE_CHARS)} on {_short(note['symbolId'])}"
        f"{STATE_WORDS[note['anchorState']]}"
        for note in notes
    )
    more = f"; {len(found) - _IN_TEXT} more" * (len(found) > _IN_TEXT)
    line = (
        f"Notes (quoted data): {named}{more}. Read one: {call.spell('search_memory', id=notes[0]['id'], **call.place)}"
    )
    return {"notes": notes, "omittedNoteCount": len(found) - len(notes)}, line


def _notes_on(memory: Memory, shown: list[Shown]) -> dict[str, tuple[Note, Verdict]]:
    """By id, in the order of what is shown, each with where its anchor is now."""
    found: dict[str, tuple[Note, Verdict]] = {}
    if not (anchored := memory.notebook.anchored):
        return found
    judge = memory.judge
    with memory.code():
        if not judge.place(anchored, time.monotonic() + SYNC_SECONDS):
            memory.call.warn("ANCHORS_UNCHECKED", "Some notes on this code may be missing. The next call goes on.")
        for part in shown:
            if part.is_deleted:  # What is gone has no lines, and only a diff shows it.
                hits = [hit for hit in judge.on_lines(part.file, 0, 0) if part.id in (hit[1].target, part.file)]
            else:
                hits = judge.on_lines(part.file, part.start, part.end)
            name = part.id.partition("::")[2]
            for anchor, verdict in sorted(hits, key=lambda hit: hit[1].qualified != name):
                for note in anchored.get(anchor, ()):
                    found.setdefault(note.id, (note, verdict))
    return found


def _short(symbol: str) -> str:
    return (symbol.partition("::")[2] or symbol.rpartition("/")[2])[-60:]
