"""Turns a command's words into its tool's arguments. Importing `argparse` would take longer than a search."""

import os

from satori.frontends.cli.flags import Flag, flags_of
from satori.launcher.commands import COMMANDS
from satori.launcher.protocol import Message


class HelpWanted(Exception):
    pass


class WrongUsage(Exception):
    """The message says what is wrong."""


class NotAFlag(WrongUsage):
    """The message is a word that looks like a flag, and may have been meant as part of a query."""


def tool_arguments(name: str, words: list[str]) -> Message:
    """Parse the words that follow a command's name. Those after `--` are never flags."""
    command = COMMANDS[name]
    end = words.index("--") if "--" in words else len(words)
    parse = _parse_query if command.positional == ("query",) else _parse_one_word
    options, given = parse(name, words[:end], words[end + 1 :])
    if given:
        options[_positional_key(name, options)] = given
    elif command.positional and not command.optional and not os.path.isfile(options.get("path", "")):
        raise WrongUsage(f"give {command.metavar}")
    if options.pop("reindex", False):
        options["action"] = "reindex"
    elif name == "index" and "path" in options:
        options["action"] = "create"
    elif command.action:
        options["action"] = command.action
    return options


def _parse_query(name: str, words: list[str], literal: list[str]) -> tuple[Message, str]:
    """Return the flags' values and the query, which is every word that is no flag. `-path:tests` is no flag."""
    exclusions = [word for word in words if word.startswith("-path:")]
    options, others = _take_flags(flags_of(name), [word for word in words if word not in exclusions])
    for word in others:
        if _looks_like_flag(word):
            raise NotAFlag(word)
    return options, " ".join([*others, *exclusions, *literal])


def _parse_one_word(name: str, words: list[str], literal: list[str]) -> tuple[Message, str]:
    """Return the flags' values, and the positional word if there is one."""
    options, others = _take_flags(flags_of(name), words)
    plain = [word for word in others if not _looks_like_flag(word)] + literal
    extra = others + literal
    given = ""
    if COMMANDS[name].positional and plain:
        given = plain[0]
        extra.remove(given)
    if extra:
        raise WrongUsage(f"unrecognized arguments: {' '.join(extra)}")
    return options, given


def _positional_key(name: str, options: Message) -> str:
    """Name the argument that the positional word stands for.

    What `read` is given counts as a symbol, since only the tool can tell `FILE:A-B` from a file of that name.
    """
    if name == "read" and ("startLine" in options or "endLine" in options):
        return "file"
    return COMMANDS[name].positional[0]


def _take_flags(flags: list[Flag], words: list[str]) -> tuple[Message, list[str]]:
    """Return the flags' values, and the words that are left."""
    by_name = {name: flag for flag in flags for name in flag.names}
    options: Message = {}
    others = []
    rest = iter(words)
    for word in rest:
        name, equals, text = word.partition("=")
        if word in ("-h", "--help"):
            raise HelpWanted
        flag = by_name.get(name)
        if flag is None:
            others.append(word)
            continue
        if not equals and not flag.constant:
            text = next(rest, "--")
            if _looks_like_flag(text) or text.partition("=")[0] in by_name:
                raise _wrong(flag, "expected one argument")
        if equals and flag.constant:
            raise _wrong(flag, f"ignored explicit argument {text!r}")
        if flag.is_list:
            options.setdefault(flag.key, []).append(text)
        else:
            options[flag.key] = flag.constant or _value(flag, text)
    if missing := [flag.names[0] for flag in flags if flag.required and flag.key not in options]:
        raise WrongUsage(f"the following arguments are required: {', '.join(missing)}")
    return options, others


def _looks_like_flag(word: str) -> bool:
    """Tell whether a word looks like a flag. A lone dash, a negative number and a phrase do not."""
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
