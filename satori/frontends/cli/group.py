"""Runs `satori group`, which names lists of repositories."""

import argparse
import json
import os

from satori.api import groups
from satori.core.printable import printable
from satori.index.groups import Groups


def add_flags(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        own.add_argument("--json", action="store_true", help="print JSON")
        return own

    add = command("set", "make or replace a group, and open its repositories to agents").add_argument
    add("name", metavar="NAME")
    add("paths", nargs="+", metavar="PATH")
    command("list", "list the groups")
    command("remove", "forget a group; its repositories and their indexes stay").add_argument("name", metavar="NAME")


def run(options: argparse.Namespace) -> int:
    shown: Groups = {}
    if options.subcommand == "set":
        shown[options.name] = groups.set_group(options.name, options.paths)
    elif options.subcommand == "remove":
        groups.remove_group(options.name)
    else:
        shown = groups.list_groups()

    if options.json:
        listed = [{"name": name, "roots": roots} for name, roots in shown.items()]
        print(json.dumps({"status": "ok", "groups": listed, "warnings": []}))
    elif options.subcommand == "remove":
        print(printable(f"Removed the group {options.name}."))
    else:
        print(printable(_text(shown)))
    return 0


def _text(shown: Groups) -> str:
    lines = []
    for name, roots in shown.items():
        lines.append(name)
        lines += (f"  {root}" if os.path.isdir(root) else f"  {root}  (missing)" for root in roots)
    return "\n".join(lines) or "There are no groups. Make one with `satori group set NAME PATH...`."
