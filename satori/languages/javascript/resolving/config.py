# mypy: ignore-errors
"""What `tsconfig.json` and `package.json` say about where a specifier leads."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from satori.graph.file_index import FileIndex, Governed

Json = Mapping[str, Any]

_NOT_JSON = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.S)
_TRAILING_COMMA = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[\]}])')
_MAX_CONDITIONS = 6
_FOR_ITS_FOLDER = ("package.json", "tsconfig.json", "jsconfig.json")


def read_json(sources: FileIndex, path: str) -> Json:
    """It may have comments and trailing commas. One that is missing says nothing, and one that is broken is noted."""
    source = sources.at(path)
    if source is None:
        return {}
    text = _TRAILING_COMMA.sub(rb"\1", _NOT_JSON.sub(rb"\1", source.text))
    try:
        return table(json.loads(text)) if text.strip() else {}
    except (ValueError, RecursionError):
        name = posixpath.basename(path)
        prefix = path.removesuffix(name) if name in _FOR_ITS_FOLDER else ""  # Any config may extend another file.
        sources.broken_project_files[path] = Governed("javascript", prefix)
        return {}


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def strings(value: object, depth: int = 0) -> Iterator[str]:
    """All that a list or a table of conditions offers, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < _MAX_CONDITIONS:
        for option in value.values() if isinstance(value, dict) else value:
            yield from strings(option, depth + 1)


def mapped(patterns: Json, specifier: str) -> list[str]:
    """What the pattern that fits best makes of a specifier: an exact one, or else the one with the longest start."""
    if specifier in patterns:
        return list(strings(patterns[specifier]))
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and specifier.startswith(start) and specifier[len(start) :].endswith(end):
            middle = specifier[len(start) : len(specifier) - len(end)]
            return [target.replace("*", middle) for target in strings(patterns[pattern])]
    return []


def entry_points(manifest: Json, subpath: str) -> list[str]:
    """The files that a package offers for `.` or `./part`, and then the places where their source usually is."""
    exports = manifest.get("exports")
    by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
    found = mapped(by_subpath, subpath)
    if subpath == ".":
        found += strings([manifest.get(field) for field in ("source", "module", "main", "types")])
    return [*found, subpath, f"src/{subpath}"]


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
