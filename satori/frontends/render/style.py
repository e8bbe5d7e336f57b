"""How a text reply differs for its two readers: an agent, and a person in a shell."""

import shlex
import sys
from typing import Any

from msgspec import Struct

from satori.core.errors import NextCall
from satori.launcher.commands import COMMANDS, NOTE_COMMANDS, Command, flag_of

MAX_REPLY_CHARS = 9_900
LAST_LINE_CHARS = 400  # Kept free for the line that says what was cut.

Json = dict[str, Any]


class Style(Struct, frozen=True):
    is_shell: bool

    @property
    def max_listing_chars(self) -> int:
        """A person can scroll."""
        return sys.maxsize if self.is_shell else MAX_REPLY_CHARS

    def argument(self, name: str) -> str:
        return flag_of(name) if self.is_shell else name

    def offered(self, call: NextCall) -> NextCall:
        """Return the same call through a tool that this reader has. No command runs `index_codebase`."""
        if self.is_shell and call.tool == "index_codebase":
            return NextCall("manage_index", {"action": "create"} | call.args)
        return call

    def spell(self, call: NextCall) -> str:
        """Spell a call as the reader would make it."""
        return _command_line(self.offered(call)) if self.is_shell else str(call)

    def respell(self, message: str, quoted_call: NextCall | None) -> str:
        """Spell the call that a message of the API quotes."""
        if quoted_call is None or not self.is_shell:
            return message
        return message.replace(str(quoted_call), self.spell(quoted_call))


def _command_line(call: NextCall) -> str:
    args = dict(call.args)
    words, command = _command_for(call)
    if command.action:
        del args["action"]
    last = []
    if positional := next((name for name in command.positional if name in args), None):
        word = str(args.pop(positional))
        if word.startswith("-"):  # It would be taken for a flag.
            last = ["--", word]
        else:
            words.append(word)
    for name, given in args.items():
        flag = "--yes" if name == "confirm" else flag_of(name)
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                words.append(flag)
            elif str(value).startswith("-"):
                words.append(f"{flag}={value}")
            elif value is not False:
                words += flag, str(value)
    return shlex.join(words + last)


def _command_for(call: NextCall) -> tuple[list[str], Command]:
    for name, command in NOTE_COMMANDS.items():
        if command.tool == call.tool and all(each in call.args for each in command.positional):
            return ["satori", "notes", name], command
    action = call.args.get("action")
    if action in ("create", "reindex"):
        flags = ["--reindex"] if action == "reindex" else []
        return ["satori", "index", *flags], COMMANDS["index"]
    name = next(name for name, command in COMMANDS.items() if (command.tool, command.action) == (call.tool, action))
    return ["satori", name], COMMANDS[name]
