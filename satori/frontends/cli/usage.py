"""Runs the commands that are no single tool call, and lays out help and usage errors.

Both are done with `argparse`, which never sees the words of a query about code.
"""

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
    "group": "name a list of repositories, for --repo",
    "install": "set Satori up in your coding agents",
    "uninstall": "take it out of them again",
    "doctor": "check the set-up, and say how to mend it",
    "upgrade": "switch the agents to a newer Satori",
    "terminate": "stop the hosts and their workers",
    "hook": "print the guidance and the brief, for an agent's start hook",
}


def run_own_command(arguments: list[str]) -> int:
    """Run a line that does not begin with a tool's command. Help, the version and wrong usage end the process."""
    parser = argparse.ArgumentParser("satori", description="A map of a repository, for coding agents and for you.")
    parser.add_argument("-v", "--version", action="version", version=f"satori {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    summaries = {name: command.summary for name, command in COMMANDS.items()} | _OWN_COMMANDS
    for name, summary in summaries.items():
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
    """Print a command's help or what is wrong with its usage, and return the exit status."""
    layout = _layout(name)
    if isinstance(why, HelpWanted):
        layout.print_help()
        return 0
    problem = str(why)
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
    value: dict[str, Any]
    if flag.constant:
        value = {"action": "store_true"}
    elif flag.choices:
        value = {"choices": flag.choices}
    elif flag.is_number:
        value = {"metavar": "N", "type": int}
    elif flag.key == "repos":
        value = {"metavar": "PATH", "action": "append"}
    elif flag.is_list:
        value = {"metavar": flag.key.upper(), "action": "extend", "nargs": "+"}
    else:
        value = {"metavar": flag.key.upper()}
    parser.add_argument(*flag.names, dest=flag.key, required=flag.required, help=flag.about, **value)
