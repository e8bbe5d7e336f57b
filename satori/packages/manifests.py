"""Reads the small files that say what is installed, and keeps what was worked out from them until one changes.

A file that is missing or broken counts as empty here, and `flaws.py` names it. Any value may have the wrong type.
"""

import functools
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from satori.graph.resolving.tables import Table
from satori.languages.javascript.specifiers.formats import Json, parse_json
from satori.languages.rust.cargo import parse_toml
from satori.source.encoding import decode
from satori.source.reading import read_bytes
from satori.source.stamps import ABSENT, ReadSet

MAX_MANIFEST_BYTES = 32_000_000  # The lock file of a large monorepo takes a few MB.
MAX_SLOWLY_PARSED = 1_000_000  # The characters of `setup.py` and `environment.yml` that are read.

_KEPT_RESULTS = 8192  # Of each function: several large environments, at one file for each distribution.

P = ParamSpec("P")
T = TypeVar("T")


def text_of(path: str) -> str:
    """Return a regular file's text. A link in its place is not followed."""
    try:
        return (decode(read_bytes(path, MAX_MANIFEST_BYTES)) or b"").decode()
    except (OSError, ValueError):
        return ""


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


class Reads(ReadSet):
    """Reads files and folders, and records which. One that is missing is recorded too."""

    def record(self, path: str) -> int:
        with suppress(ValueError):  # A manifest may name what no file can be called.
            return super().record(path)
        return ABSENT

    def text(self, path: str) -> str:
        self.record(path)
        return text_of(path)

    def names(self, folder: str) -> list[str]:
        self.record(folder)
        return names_in(folder)

    def parsed(self, path: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text(path))
        except (ValueError, RecursionError):
            return parse("")

    def toml(self, path: str) -> Table:
        return self.parsed(path, lambda text: parse_toml(text.encode()))


def remembered(function: Callable[Concatenate[Reads, P], T]) -> Callable[P, T]:
    """Give a function its `Reads`, and run it again for the same arguments only when what it read has changed."""

    @functools.lru_cache(_KEPT_RESULTS)
    def slot(*key: object) -> list[tuple[Reads, T]]:
        return []

    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        kept = slot(*args, *kwargs.items())
        for reads, result in kept[:]:
            if reads.is_unchanged():
                return result
        reads = Reads()
        result = function(reads, *args, **kwargs)
        kept[:] = [(reads, result)]
        return result

    return recall


def parsed(path: str, parse: Callable[[str], T]) -> T:
    """Parse a file once for each change to it. The result is shared, so do not change it."""
    return cast(T, _parsed(path, parse))


@remembered
def _parsed(reads: Reads, path: str, parse: Callable[[str], object]) -> object:
    return reads.parsed(path, parse)


def json_of(path: str) -> Json:
    return parsed(path, json_in)


def json_in(text: str) -> Json:
    return parse_json(text.encode()) if text else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def texts_at(table: Table, key: str) -> list[str]:
    return [each for each in listed(table.get(key)) if isinstance(each, str)]
