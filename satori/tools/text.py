"""Building blocks of text replies."""

import json
import re
import shlex
from collections.abc import Iterable

from satori.launcher.commands import COMMANDS, flag_of
from satori.launcher.printable import printable

MAX_REPLY_CHARS = 9_900
LAST_LINE_CHARS = 400  # Kept free for the line that says what was cut.


def fitting(blocks: Iterable[str], budget: int) -> list[str]:
    """The first blocks that fit, made printable."""
    kept = []
    for block in map(printable, blocks):
        budget -= len(block) + 1
        if budget < 0:
            break
        kept.append(block)
    return kept


def spell_call(tool: str, args: dict[str, object], as_command: bool) -> str:
    """A call as its reader would make it: an agent through the tool, a person in a shell."""
    if not as_command:
        return f"{tool} {json.dumps(args, ensure_ascii=False)}"
    args = dict(args)
    action = args.pop("action", None)
    name, command = next(
        (name, command)
        for name, command in COMMANDS.items()
        if command.tool == tool and command.action in (action, "sync" if action in ("create", "reindex") else action)
    )
    words = ["satori", name, *["--reindex"] * (action == "reindex")]
    for key in command.positional:
        if key in args:
            words.append(str(args.pop(key)))
            break
    for key, value in args.items():
        words += flag_of(key), str(value)
    return shlex.join(words)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else re.sub('(?<=x)$', 'e', noun) + 's'}"
