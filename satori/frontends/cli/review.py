"""`satori notes review`: shows each candidate in full, and asks."""

import json
import sys
from collections.abc import Callable

from satori.frontends.cli.client import answer_of, call_tool, show
from satori.launcher.jsonline import Message
from satori.source.tree import MAX_FILES

_ANSWERS = {typed: word[0] for word in ("approve", "reject", "skip", "quit") for typed in (word, word[0])}


def review(arguments: Message, refuse: Callable[[str], object]) -> int:
    """Off a terminal, and with no decision given, it only lists them."""
    approve, reject, every = arguments.pop("approve", []), arguments.pop("reject", []), arguments.pop("approve_all")
    if set(approve) & set(reject):
        refuse("an id is given to both --approve and --reject")
    source = {"source": arguments.pop("source")} if "source" in arguments else {}
    listing = arguments | {"noteStatus": "candidate", "limit": MAX_FILES}
    is_told = bool(approve or reject or every)
    if not is_told and (not (sys.stdin.isatty() and sys.stdout.isatty()) or "format" in arguments):
        if not (status := call_tool("search_memory", listing)) and "format" not in arguments:
            print("To decide, run this in a terminal, or add --approve ID or --reject ID.", file=sys.stderr)
        return status
    waiting = []
    if every or not is_told:
        if (answer := answer_of("search_memory", listing | {"format": "json"}))["status"] != "ok":
            return call_tool("search_memory", listing)
        waiting = json.loads(answer["text"])["notes"][::-1]  # An old note comes before the one that replaces it.
        if not (waiting or approve or reject or "format" in arguments):
            print("No candidates are waiting.")
            return 0
    if not is_told:
        return _ask_about(waiting, arguments, source)
    approve += [note["id"] for note in waiting if note["id"] not in reject]
    decisions = [{"action": "retract", "ids": reject}] * bool(reject)
    decisions += [{"action": "approve", "ids": approve} | source] * bool(approve or not reject)
    return max([call_tool("decide_notes", arguments | decision) for decision in decisions])


def _ask_about(waiting: list[Message], place: Message, source: Message) -> int:
    status = 0
    for number, note in enumerate(waiting, 1):
        print(f"\n--- {number} of {len(waiting)}: {json.dumps(note['file'], ensure_ascii=False)}", flush=True)
        if show(answer_of("search_memory", place | {"id": note["id"]})):
            continue
        key = None
        while key is None:
            key = _ANSWERS.get(_line("[a]pprove, [r]eject, [s]kip or [q]uit? ", at_end="q").lower())
        if key == "q":
            break
        decision = place | {"action": "approve" if key == "a" else "retract", "ids": [note["id"]]}
        if key == "a" and not note["sources"]:
            decision |= source or {"source": _line("It needs a source. What backs it? ", at_end="")}
        if key != "s":
            status |= call_tool("decide_notes", decision | {"shown": note["version"]})
    return status


def _line(prompt: str, at_end: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        return at_end
