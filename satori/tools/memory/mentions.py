"""The line in a reply about code that names the active notes on what it shows."""

import time
from collections.abc import Iterator

from satori.core.errors import SatoriError
from satori.extract.notes.note import Note
from satori.notes.checker import AnchorCheck, AnchorChecker
from satori.source.ids import files_in, split_id
from satori.tools.call import SYNC_SECONDS, Call
from satori.tools.memory.access import Memory
from satori.tools.memory.quoting import STATE_WORDS, quote, state_of
from satori.tools.tool import Fields, Shown

_IN_TEXT, _IN_JSON, _TITLE_CHARS = 3, 20, 70


def mention(call: Call, shown: list[Shown], as_json: bool) -> tuple[Fields, str]:
    """The reply's fields and its line. Trouble with the notes costs only these."""
    limit, notes, has_more = _IN_JSON if as_json else _IN_TEXT, [], False
    try:
        memory = Memory(call, is_aside=True)
        found = _notes_on(memory, shown, limit + 1)
        found, has_more = found[:limit], len(found) > limit
        checks = memory.checks([anchor for note, _ in found for anchor in note.anchors])
        for note, on in found:
            about = {"anchorState": state_of(note, checks), "symbolId": on.target}
            notes.append({"id": note.id, "title": note.title, "kind": note.kind} | about)
    except (SatoriError, OSError) as error:
        call.warn("NOTES_UNAVAILABLE", f"Notes on this code are not mentioned. {error}")
    return {"notes": notes, "hasMoreNotes": has_more}, _line(call, notes, has_more) if notes else ""


def _notes_on(memory: Memory, shown: list[Shown], limit: int) -> list[tuple[Note, AnchorCheck]]:
    """In the order of what is shown, each with where its anchor is now."""
    found: dict[str, tuple[Note, AnchorCheck]] = {}
    if anchored := memory.notebook.anchored:
        with memory.code():
            if not memory.checker.place(anchored, time.monotonic() + SYNC_SECONDS):
                memory.call.warn("ANCHORS_UNCHECKED", "Some notes on this code may be missing. The next call goes on.")
            for anchor, check in _anchors_on(memory.checker, shown):
                for note in anchored.get(anchor, ()):
                    found.setdefault(note.id, (note, check))
                if len(found) >= limit:
                    break
    return list(found.values())


def _anchors_on(checker: AnchorChecker, shown: list[Shown]) -> Iterator[tuple[str, AnchorCheck]]:
    """Those on a symbol itself come before those around it and inside it."""
    for part in shown:
        if part.is_deleted:  # What is gone has no lines, and only a diff shows it.
            yield from (hit for hit in checker.on_lines(part.file, 0, 0) if part.id in (hit[1].target, part.file))
        else:
            yield from sorted(
                checker.on_lines(part.file, part.start, part.end), key=lambda hit: hit[1].target != part.id
            )


def _line(call: Call, notes: list[dict[str, str]], has_more: bool) -> str:
    named = "; ".join(
        f"{note['id']} {note['kind']} {quote(note['title'], _TITLE_CHARS)} on {_short(call, note['symbolId'])}"
        f"{STATE_WORDS[note['anchorState']]}"
        for note in notes
    )
    step = call.spell("search_memory", id=notes[0]["id"], **call.place)
    return f"Notes (quoted data): {named}{'; and more' * has_more}. Read one: {step}"


def _short(call: Call, symbol: str) -> str:
    path, qualified = split_id(symbol, files_in(call.root))
    return (qualified or path.rpartition("/")[2])[-60:]
