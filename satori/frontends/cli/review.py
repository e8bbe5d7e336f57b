"""Runs `satori notes review`, which approves or rejects the candidates that a person names or is asked about."""

import json
import sys
from collections.abc import Callable

from satori.frontends.cli.client import answer_of, call_tool
from satori.launcher.protocol import Message
from satori.source.tree import MAX_FILES

_CANDIDATES = {"noteStatus": "candidate", "limit": MAX_FILES}
_CHOICES = ("approve", "reject", "skip", "quit")


def review(arguments: Message, refuse: Callable[[str], object]) -> int:
    """Carry out the decisions that the flags give. With none, ask in a terminal, and elsewhere list the candidates."""
    approve = arguments.pop("approve", [])
    reject = arguments.pop("reject", [])
    approve_all = arguments.pop("approve_all")
    source = {"source": arguments.pop("source")} if "source" in arguments else {}
    if set(approve) & set(reject):
        refuse("an id is given to both --approve and --reject")
    as_json = "format" in arguments
    has_decisions = bool(approve or reject or approve_all)
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if not (has_decisions or can_ask):
        return _list_candidates(arguments)
    if has_decisions and not approve_all:
        return _decide(arguments, approve, reject, source)

    answer = answer_of("search_memory", arguments | _CANDIDATES | {"format": "json"})
    if answer.status != "ok":
        return _list_candidates(arguments)  # It says what is wrong, in the format that was asked for.
    waiting = json.loads(answer.text)["notes"][::-1]  # An old note comes before the one that replaces it.
    if not (waiting or approve or reject or as_json):
        print("No candidates are waiting.")
        return 0
    if not approve_all:
        return _ask_about(waiting, arguments, source)
    approve += [note["id"] for note in waiting if note["id"] not in reject]
    return _decide(arguments, approve, reject, source)


def _list_candidates(arguments: Message) -> int:
    status = call_tool("search_memory", arguments | _CANDIDATES)
    if status == 0 and "format" not in arguments:
        print("To decide, run this in a terminal, or add --approve ID or --reject ID.", file=sys.stderr)
    return status


def _decide(arguments: Message, approve: list[str], reject: list[str], source: Message) -> int:
    status = 0
    if reject:
        status |= call_tool("decide_notes", arguments | {"action": "retract", "ids": reject})
    if approve or not reject:  # With nothing to decide, `--json` still has to print a reply.
        status |= call_tool("decide_notes", arguments | {"action": "approve", "ids": approve} | source)
    return status


def _ask_about(waiting: list[Message], arguments: Message, source: Message) -> int:
    """Show each candidate in full, and ask what to do with it."""
    status = 0
    for number, note in enumerate(waiting, 1):
        print(f"\n--- {number} of {len(waiting)}: {json.dumps(note['file'], ensure_ascii=False)}", flush=True)
        if call_tool("search_memory", arguments | {"id": note["id"]}) != 0:
            continue
        choice = _read_choice()
        if choice == "quit":
            break
        if choice == "skip":
            continue
        decision = {"action": "approve" if choice == "approve" else "retract", "ids": [note["id"]]}
        if choice == "approve" and not note["sources"]:
            decision |= source or {"source": _read_line("It needs a source. What backs it? ", at_end="")}
        status |= call_tool("decide_notes", arguments | decision | {"shown": note["version"]})
    return status


def _read_choice() -> str:
    while True:
        typed = _read_line("[a]pprove, [r]eject, [s]kip or [q]uit? ", at_end="quit").lower()
        for choice in _CHOICES:
            if typed in (choice, choice[0]):
                return choice


def _read_line(prompt: str, at_end: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        return at_end
