"""Reads what `package.json` and `tsconfig.json` are written in: JSON, patterns and globs.

Every field of those files may be of the wrong type.
"""

import json
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

Json = Mapping[str, Any]

_NOT_JSON = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.S)
_TRAILING_COMMA = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[\]}])')
MAX_NESTING = 12  # Of conditions within conditions.


def parse_json(text: bytes) -> Json:
    """Parse a JSON object that may have comments and trailing commas."""
    try:
        return table(json.loads(text))
    except ValueError:
        text = _TRAILING_COMMA.sub(rb"\1", _NOT_JSON.sub(rb"\1", text))
        return table(json.loads(text)) if text.strip() else {}


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def strings(value: object, depth: int = 0) -> Iterator[str]:
    """Yield every string that a list or a table offers, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < MAX_NESTING:
        for option in value.values() if isinstance(value, dict) else value:
            yield from strings(option, depth + 1)


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def split_package(specifier: str) -> tuple[str, str]:
    """Return `@a/b` and `c/d` for `@a/b/c/d`."""
    words = specifier.split("/")
    count = 2 if specifier.startswith("@") else 1
    return "/".join(words[:count]), "/".join(words[count:])


def starred(pattern: str, text: str) -> str | None:
    """Return the part of a text for which a pattern's one star stands, or None if the pattern does not fit."""
    start, star, end = pattern.partition("*")
    if star and "*" not in end and text.startswith(start) and text[len(start) :].endswith(end):
        return text[len(start) : len(text) - len(end)]
    return None


def substitutions(paths: Json, specifier: str) -> list[tuple[str, str]] | None:
    """Map a specifier by the `paths` entry that equals it, or else by the one with the longest start.

    Return each target as it is written and with its star filled in, or None if no entry fits.
    """
    if specifier in paths:
        return [(target, target) for target in strings(paths[specifier])]
    fitting = [(pattern, middle) for pattern in paths if (middle := starred(pattern, specifier)) is not None]
    if not fitting:
        return None
    pattern, middle = max(fitting, key=lambda pair: pair[0].index("*"))
    return [(target, target.replace("*", middle, 1)) for target in strings(paths[pattern])]


def glob_matches(glob: str, path: str, or_above: bool = False) -> bool:
    """Tell whether a glob matches a path or, with `or_above`, a folder that holds it. `**` is any number of folders."""
    names = path.split("/")
    reached = {0}  # The counts of names that the glob's parts so far can match.
    for part in glob.split("/") if glob else ():
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {count + 1 for count in reached if count < len(names) and _name_matches(part, names[count])}
        if not reached:
            return False
    return or_above or len(names) in reached


def _name_matches(part: str, name: str) -> bool:
    if "*" not in part and "?" not in part:
        return part == name
    return fnmatchcase(name, part.replace("[", "[[]"))
