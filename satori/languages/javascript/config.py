"""Reads the formats of `package.json` and `tsconfig.json`, whose every field may be of the wrong type."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

Json = Mapping[str, Any]

_NOT_JSON = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.S)
_TRAILING_COMMA = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[\]}])')
_MAX_CONDITIONS = 6


def parse_json(text: bytes) -> Json:
    """Parse a JSON object that may have comments and trailing commas."""
    text = _TRAILING_COMMA.sub(rb"\1", _NOT_JSON.sub(rb"\1", text))
    return table(json.loads(text)) if text.strip() else {}


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def strings(value: object, depth: int = 0) -> Iterator[str]:
    """Yield every string that a list or a table of conditions offers, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < _MAX_CONDITIONS:
        for option in value.values() if isinstance(value, dict) else value:
            yield from strings(option, depth + 1)


def mapped(patterns: Json, specifier: str) -> list[str]:
    """Map a specifier by the pattern that fits best: an exact one, or else the one with the longest start."""
    if specifier in patterns:
        return list(strings(patterns[specifier]))
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and specifier.startswith(start) and specifier[len(start) :].endswith(end):
            middle = specifier[len(start) : len(specifier) - len(end)]
            return [target.replace("*", middle) for target in strings(patterns[pattern])]
    return []


def entry_points(manifest: Json, subpath: str) -> list[str]:
    """Return the files that a package offers for `.` or `./part`, and then where their source usually is."""
    exports = manifest.get("exports")
    by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
    found = mapped(by_subpath, subpath)
    if subpath == ".":
        found += strings([manifest.get(field) for field in ("source", "module", "main", "types")])
    return [*found, subpath, f"src/{subpath}"]
