"""Building blocks of text replies."""

import json
import re
import shlex
from collections.abc import Iterable

from satori.core.printable import printable
from satori.launcher.commands import COMMANDS, NOTE_COMMANDS, flag_of

MAX_REPLY_CHARS = 9_900
LAST_LINE_CHARS = 400  # Kept free for the line that says what was cut.
_WARNING_CHARS, _WARNINGS_CHARS = 800, 2500


def fitting(blocks: Iterable[str], budget: int) -> list[str]:
    """The first blocks that fit, made printable."""
    kept = []
    for block in map(printable, blocks):
        budget -= len(block) + 1
        if budget < 0:
            break
        kept.append(block)
    return kept


def warning_lines(warnings: list[dict[str, str]], max_chars: int) -> list[str]:
    """They take at most half of a small reply, in equal shares."""
    each = min(_WARNING_CHARS, max_chars // 2 // max(1, len(warnings)) - 1)
    lines = (printable(f"warning {warning['code']}: {warning['message']}") for warning in warnings)
    return fitting((line if len(line) <= each else f"{line[: each - 1]}…" for line in lines), _WARNINGS_CHARS)


def spell_call(tool: str, args: dict[str, object], as_command: bool) -> str:
    """A call as its reader would make it: an agent through the tool, a person in a shell."""
    if not as_command:
        return f"{tool} {json.dumps(args, ensure_ascii=False)}"
    args = dict(args)
    if about_notes := [name for name, command in NOTE_COMMANDS.items() if command.tool == tool]:
        name = next(name for name in about_notes if set(NOTE_COMMANDS[name].positional) <= set(args))
        command, words = NOTE_COMMANDS[name], ["satori", "notes", name]
    else:
        action = args.pop("action", None)
        name, command = next(
            (name, command)
            for name, command in COMMANDS.items()
            if command.tool == tool
            and command.action in (action, "sync" if action in ("create", "reindex") else action)
        )
        words = ["satori", name, *["--reindex"] * (action == "reindex")]
    for key in command.positional:
        if key in args:
            words.append(str(args.pop(key)))
            break
    for key, value in args.items():
        flag = "--yes" if key == "confirm" else flag_of(key)
        words += (flag,) * value if isinstance(value, bool) else (flag, str(value))
    return shlex.join(words)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else re.sub('(?<=x)$', 'e', noun) + 's'}"
