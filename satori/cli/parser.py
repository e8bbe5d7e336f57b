"""The command line, built from the tools' schemas."""

import argparse
import os
import re
import shlex
import sys
from typing import Any

from satori import __version__
from satori.launcher.commands import COMMANDS, Command, flag_of
from satori.launcher.handshake import schema
from satori.launcher.printable import printable

_OWN_COMMANDS = {"mcp": "serve MCP on stdio", "terminate": "stop the host and its workers"}
_RANGE = re.compile(r"(.+):([0-9]{1,18})-([0-9]{0,18})")


def parse(arguments: list[str]) -> tuple[str, dict[str, Any]]:
    """A tool's name and its arguments, or one of the other commands. Exits on wrong usage."""
    parser = argparse.ArgumentParser("satori", description="A map of a repository, for coding agents and for you.")
    parser.add_argument("-v", "--version", action="version", version=f"satori {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    parsers = {}
    for name, summary in ({name: command.summary for name, command in COMMANDS.items()} | _OWN_COMMANDS).items():
        if arguments[:1] == [name] or not arguments or arguments[0] not in COMMANDS:
            parsers[name] = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    if arguments and arguments[0] in COMMANDS:
        name, command = arguments[0], COMMANDS[arguments[0]]
        _add_arguments(parsers[name], name, command)
        return command.tool, _tool_arguments(parsers[name], name, command, arguments[1:])
    chosen = parser.parse_args(arguments).command
    if chosen is None:
        parser.print_help()
        sys.exit(0)
    return chosen, {}


def _add_arguments(parser: argparse.ArgumentParser, name: str, command: Command) -> None:
    inputs = next(tool["inputSchema"] for tool in schema()["tools"] if tool["name"] == command.tool)
    if command.positional:
        count = "*" if name == "search" else "?"
        about = inputs["properties"][command.positional[0]]["description"]
        parser.add_argument("words", nargs=count, metavar=command.metavar, help=about)
    for key, spec in inputs["properties"].items():
        if key in ("action", *command.without) or (key in command.positional and key != "path"):
            continue
        options: dict[str, Any] = {"dest": key, "help": spec["description"]}
        if spec["type"] == "boolean":
            options |= {"action": "store_true", "default": None}
        elif "enum" in spec:
            options["choices"] = spec["enum"]
        else:
            options |= {"type": int, "metavar": "N"} if spec["type"] == "integer" else {"metavar": key.upper()}
        flags = ["--yes", "--confirm"] if key == "confirm" else [flag_of(key)]
        parser.add_argument(*flags, required=key in inputs["required"], **options)
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="Print the tool's JSON.")
    if name == "index":
        parser.add_argument("--reindex", action="store_true", default=None, help="Rebuild it from the source.")


def _tool_arguments(parser: argparse.ArgumentParser, name: str, command: Command, words: list[str]) -> dict[str, Any]:
    parsed = _parse_search(parser, words) if name == "search" else parser.parse_args(words)
    options = {key: value for key, value in vars(parsed).items() if value is not None}
    given = options.pop("words", None)
    if given:
        options |= _read_target(given, options) if name == "read" else {command.positional[0]: given}
    elif command.positional and "path" not in command.positional and not os.path.isfile(options.get("path", "")):
        parser.error(f"give {command.metavar}")
    if command.action:
        explicit = name == "index" and "path" in options
        options["action"] = "reindex" if options.pop("reindex", None) else "create" if explicit else command.action
    return options


def _parse_search(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """The query is every word that is no flag, wherever it stands. `-path:tests` and all after `--` are no flags."""
    end = words.index("--") if "--" in words else len(words)
    exclusions = [word for word in words[:end] if word.startswith("-path:")]
    parsed, unknown = parser.parse_known_intermixed_args([word for word in words[:end] if word not in exclusions])
    if unknown:
        word = printable(shlex.quote(unknown[0]))
        parser.error(f"{word} is not a flag. To search for it, put it after `--`: satori search -- {word}")
    parsed.words = " ".join([*(parsed.words or ()), *exclusions, *words[end + 1 :]])
    return parsed


def _read_target(given: str, options: dict[str, Any]) -> dict[str, Any]:
    if "::" not in given and (lines := _RANGE.fullmatch(given)):
        return {"file": lines[1], "startLine": int(lines[2])} | ({"endLine": int(lines[3])} if lines[3] else {})
    return {"file" if "startLine" in options or "endLine" in options else "symbol": given}
