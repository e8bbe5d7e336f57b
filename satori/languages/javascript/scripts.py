"""Reads from the scripts of a package.json how a test runner is started."""

import json
import re
import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from satori.graph.runners import Argv

# Only the options that tests need in order to load are kept. Others select tests, watch files or write reports.
_WITH_VALUE = frozenset(
    """--config -c --require -r --import --loader --experimental-loader --file --ui --timeout --env --environment
    --conditions --node-option --project --rootDir --testEnvironment""".split()  # noqa: SIM905
)
_SWITCH = re.compile(r"--(?:exit|globals|runInBand|forceExit|typecheck|expose[-_]\w+|experimental-(?!test-c)[\w-]+)")
_VARIABLE = re.compile(r"[A-Za-z_]\w*=[^$`]*")
_SEPARATORS = frozenset(("&&", "||", ";", "|", "&"))
_PROGRAM = re.compile(r"(?:.*/)?_?(vitest|jest|mocha|playwright)(?:\.[cm]?js)?|(react-scripts)")
_MAX_SCRIPT_CHARS = 2000


class Script(NamedTuple):
    name: str
    runner: str
    variables: Argv = ()  # As `NAME=value`.
    options: Argv = ()
    launcher: Argv = ()  # What starts the runner, where that is not its own program.


class Package(NamedTuple):
    scripts: list[Script]  # Those that start a known runner.
    names: frozenset[str]  # Its keys, such as `jest`, and its dependencies.
    manager: str


def read_package(text: str) -> Package:
    """Read a package.json. Whatever in it is broken or has the wrong type is taken to be absent."""
    try:
        package = _table(json.loads(text))
    except (ValueError, RecursionError):
        package = {}
    lines = _table(package.get("scripts")).items()
    scripts = [script for name, line in lines if isinstance(line, str) for script in _scripts(name, line)]
    names = {*package, *_table(package.get("dependencies")), *_table(package.get("devDependencies"))}
    return Package(scripts, frozenset(names), str(package.get("packageManager", "")).partition("@")[0])


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _scripts(name: str, line: str) -> Iterator[Script]:
    lexer = shlex.shlex(line[:_MAX_SCRIPT_CHARS], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return
    for _, command in groupby(words, _SEPARATORS.__contains__):
        if script := _script(name, list(command)):
            yield script


def _script(name: str, words: list[str]) -> Script | None:
    for at, word in enumerate(words):
        before, after = words[:at], words[at + 1 :]
        variables = tuple(filter(_VARIABLE.fullmatch, before))
        if word in ("node", "tsx") and "--test" in after:
            return Script(name, "node", variables, _options(after), (word,))
        if word in ("bun", "deno") and after[:1] == ["test"]:
            return Script(name, word, variables)
        if (program := _PROGRAM.fullmatch(word)) and (program[1] or after[:1] == ["test"]):
            launcher = ("node", *_options(before), word) if "node" in before and "/" in word else ()
            return Script(name, program[1] or program[2], variables, _options(after), launcher)
    return None


def _options(words: list[str]) -> Argv:
    kept: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in _WITH_VALUE and following:
            kept += word, following
        elif _SWITCH.fullmatch(word) or word.partition("=")[0] in _WITH_VALUE:
            kept.append(word)
    return tuple(kept)
