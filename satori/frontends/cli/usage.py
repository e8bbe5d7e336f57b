"""Help and usage errors, laid out by `argparse`. It never sees the words of a query about code."""

import argparse
import importlib
import shlex
import sys
from typing import Any

from satori import __version__
from satori.core.errors import SatoriError
from satori.core.printable import printable
from satori.frontends.cli.flags import Flag, described_flags, flags_of
from satori.frontends.cli.parser import HelpWanted, NotAFlag, WrongUsage
from satori.launcher.commands import COMMANDS

# Each but `mcp` is a module here, with `run(options) -> exit status` and, if it has flags, `add_flags(parser)`.
_OWN_COMMANDS = {
    "mcp": "serve MCP on stdio",
    "notes": "project memory: read, write, review and check notes",
    "install": "set Satori up in your coding agents",
    "uninstall": "take it out of them again",
    "doctor": "check the set-up, and say how to mend it",
    "upgrade": "switch the agents to a newer Satori",
    "terminate": "stop the hosts and their workers",
    "hook": "print the guidance and the brief, for an agent's start hook",
}


def run_own_command(arguments: list[str]) -> int:
    """For a line that does not begin with a tool's command. Exits after help, the version or wrong usage."""
    parser = argparse.ArgumentParser("satori", description="A map of a repository, for coding agents and for you.")
    parser.add_argument("-v", "--version", action="version", version=f"satori {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in ({name: command.summary for name, command in COMMANDS.items()} | _OWN_COMMANDS).items():
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name != "mcp" and arguments[:1] == [name]:
            module = importlib.import_module(f"satori.frontends.cli.{name}")
            own.set_defaults(run=module.run)
            if hasattr(module, "add_flags"):
                module.add_flags(own)
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        return 0
    try:
        status: int = options.run(options)
    except SatoriError as error:
        print(printable(f"{error.status}: {error}"), file=sys.stderr)
        return 1
    return status


def explain(name: str, why: HelpWanted | WrongUsage) -> int:
    """Returns the exit status."""
    layout, problem = _layout(name), str(why)
    if isinstance(why, HelpWanted):
        layout.print_help()
        return 0
    if isinstance(why, NotAFlag):
        word = shlex.quote(problem)
        problem = f"{word} is not a flag. To search for it, put it after `--`: satori {name} -- {word}"
    print(f"{layout.format_usage()}{layout.prog}: error: {printable(problem)}", file=sys.stderr)
    return 2


def _layout(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    layout = argparse.ArgumentParser(f"satori {name}", description=command.summary)
    if command.positional:
        about = next(flag.about for flag in described_flags(command) if flag.key == command.positional[0])
        words = "*" if command.positional == ("query",) else "?"
        layout.add_argument("words", nargs=words, metavar=command.metavar, help=about)
    for flag in flags_of(name):
        add_flag(layout, flag)
    return layout


def add_flag(parser: argparse.ArgumentParser, flag: Flag) -> None:
    value: dict[str, Any] = {"metavar": "N", "type": int} if flag.is_number else {"metavar": flag.key.upper()}
    if flag.constant or flag.choices:
        value = {"action": "store_true"} if flag.constant else {"choices": flag.choices}
    elif flag.is_list:
        value |= {"action": "extend", "nargs": "+"}
    parser.add_argument(*flag.names, dest=flag.key, required=flag.required, help=flag.about, **value)
