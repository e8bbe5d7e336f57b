"""Runs `satori notes`, whose subcommands are the memory tools and what only a person may do."""

import argparse
import getpass
import os
import sys
from contextlib import suppress

from satori.frontends.cli.client import call_tool
from satori.frontends.cli.flags import Flag, described_flags
from satori.frontends.cli.review import review
from satori.frontends.cli.usage import add_flag
from satori.launcher.commands import NOTE_COMMANDS
from satori.launcher.protocol import Message
from satori.source.encoding import decode
from satori.source.git import GitFailed, run_git
from satori.source.tree import MAX_FILES


def add_flags(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)

    def command(name: str, summary: str, tool: str, **fixed: object) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        own.add_argument("--path", metavar="DIR", help="the repository; default: the working directory")
        own.add_argument("--json", dest="format", action="store_const", const="json", help="print JSON")
        own.set_defaults(tool=tool, refuse=own.error, **fixed)
        return own

    for name, known in NOTE_COMMANDS.items():
        own = command(name, known.summary, known.tool)
        if name == "list":
            own.set_defaults(limit=MAX_FILES)
        for flag in described_flags(known):
            if flag.key in known.positional:
                _add_positional(own, flag, known.metavar)
            elif flag.key not in ("path", "format"):
                add_flag(own, flag)

    add = command("review", "approve or reject the candidates", "decide_notes").add_argument
    add("--approve", nargs="+", action="extend", metavar="ID", help="without being asked")
    add("--reject", nargs="+", action="extend", metavar="ID", help="without being asked; it is kept, as retracted")
    add("--approve-all", action="store_true", help="every candidate")
    add("--source", help="what backs the approved notes that name no source")
    for name, summary in {
        "retract": "withdraw notes, or close tasks",
        "confirm": "say that notes still hold for the code as it is now",
    }.items():
        command(name, summary, "decide_notes", action=name).add_argument("ids", nargs="+", metavar="ID")
    add = command("trust", "accept this repository's active notes, now and later", "trust_notes").add_argument
    add("--revoke", action="store_true", help="go back to only those that you approved")
    command("lint", "find what is wrong with the notes", "lint_notes")
    add = command("import", "add notes from elsewhere, as candidates", "import_notes").add_argument
    add("source", metavar="FOLDER|FILE", help="a folder of Markdown files, one such file, or a CSV file")
    add("--keep-status", dest="keepStatus", action="store_true", help="restore an export: active notes stay active")
    add = command("export", "copy the notes elsewhere", "export_notes").add_argument
    add("target", metavar="FOLDER|FILE.csv")


def run(options: argparse.Namespace) -> int:
    own = ("command", "subcommand", "run", "tool", "refuse")
    arguments: Message = {key: value for key, value in vars(options).items() if key not in own and value is not None}
    if "query" in arguments:
        arguments["query"] = " ".join(arguments["query"])
    if arguments.get("text") == "-":
        arguments["text"] = (decode(sys.stdin.buffer.read()) or b"").decode()
    if options.subcommand in ("add", "import"):
        arguments.setdefault("author", _user())
    elif arguments.get("action") == "acquire":
        arguments.setdefault("holder", _user())
    if options.subcommand == "review":
        return review(arguments, options.refuse)
    return call_tool(options.tool, arguments)


def _add_positional(parser: argparse.ArgumentParser, flag: Flag, metavar: str) -> None:
    words = "+" if flag.key == "query" else None
    parser.add_argument(flag.key, nargs=words, metavar=metavar or None, choices=flag.choices, help=flag.about)


def _user() -> str:
    """Return the name that git knows the user by, or else their login name."""
    with suppress(GitFailed):
        return os.fsdecode(run_git(".", "config", "user.name")).strip()[:100]
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "user"
