"""A command's words as its tool's arguments. Importing `argparse` for this would take longer than a search."""

import os

from satori.frontends.cli.flags import Flag, flags_of
from satori.launcher.commands import COMMANDS
from satori.launcher.jsonline import Message


class HelpWanted(Exception):
    pass


class WrongUsage(Exception):
    """The message says what is wrong."""


class NotAFlag(WrongUsage):
    """The message is a word that looks like a flag, and may have been meant as part of a query."""


def tool_arguments(name: str, words: list[str]) -> Message:
    command = COMMANDS[name]
    end = words.index("--") if "--" in words else len(words)
    words, literal = words[:end], words[end + 1 :]
    # A query is every word that is no flag, wherever it stands. `-path:tests` is no flag.
    if command.positional == ("query",):
        exclusions = [word for word in words if word.startswith("-path:")]
        options, others = _take_flags(flags_of(name), [word for word in words if word not in exclusions])
        if unknown := next(filter(_looks_like_flag, others), None):
            raise NotAFlag(unknown)
        given = " ".join([*others, *exclusions, *literal])
    else:
        options, others = _take_flags(flags_of(name), words)
        plain = [word for word in others if not _looks_like_flag(word)] + literal
        given, extra = "", others + literal
        if command.positional and plain:
            extra.remove(given := plain[0])
        if extra:
            raise WrongUsage(f"unrecognized arguments: {' '.join(extra)}")
    if given:
        options |= _read_target(given, options) if name == "read" else {command.positional[0]: given}
    elif command.positional and not command.optional and not os.path.isfile(options.get("path", "")):
        raise WrongUsage(f"give {command.metavar}")
    if command.action:
        explicit = name == "index" and "path" in options
        options["action"] = "reindex" if options.pop("reindex", None) else "create" if explicit else command.action
    return options


def _take_flags(flags: list[Flag], words: list[str]) -> tuple[Message, list[str]]:
    """The flags' values, and the words that are left."""
    by_name = {name: flag for flag in flags for name in flag.names}
    options, others, rest = {}, [], iter(words)
    for word in rest:
        name, equals, text = word.partition("=")
        if word in ("-h", "--help"):
            raise HelpWanted
        if (flag := by_name.get(name)) is None:
            others.append(word)
            continue
        if not equals and not flag.constant:
            text = next(rest, "--")
            if _looks_like_flag(text) or text.partition("=")[0] in by_name:
                raise _wrong(flag, "expected one argument")
        if equals and flag.constant:
            raise _wrong(flag, f"ignored explicit argument {text!r}")
        options[flag.key] = flag.constant or _value(flag, text)
    if missing := [flag.names[0] for flag in flags if flag.required and flag.key not in options]:
        raise WrongUsage(f"the following arguments are required: {', '.join(missing)}")
    return options, others


def _looks_like_flag(word: str) -> bool:
    """A lone dash, a negative number and a phrase do not."""
    return word.startswith("-") and word != "-" and " " not in word and not word[1:].replace(".", "", 1).isdecimal()


def _value(flag: Flag, text: str) -> str | int:
    if flag.choices and text not in flag.choices:
        raise _wrong(flag, f"invalid choice: {text!r} (choose from {', '.join(map(repr, flag.choices))})")
    try:
        return int(text) if flag.is_number else text
    except ValueError:
        raise _wrong(flag, f"invalid int value: {text!r}") from None


def _wrong(flag: Flag, problem: str) -> WrongUsage:
    return WrongUsage(f"argument {'/'.join(flag.names)}: {problem}")


def _read_target(given: str, options: Message) -> Message:
    """Only the tool can tell `FILE:A-B` from a file of that name."""
    return {"file" if "startLine" in options or "endLine" in options else "symbol": given}
