"""Keeps what was parsed from a manifest until the file changes, since a package is looked up at every call."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from satori.languages.javascript.specifiers.formats import Json, parse_json
from satori.packages.manifests import text_of
from satori.packages.records import Installed

T = TypeVar("T")

_KEPT_FILES = 8192  # Several large environments, at one file for each distribution.


def parsed(path: str, parse: Callable[[str], T]) -> T:
    """Parse a file, and do not change the result. A file that is missing or broken is parsed as an empty one."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return parse("")
    return cast(T, _parsed(path, parse, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)))


@functools.lru_cache(_KEPT_FILES)
def _parsed(path: str, parse: Callable[[str], Any], _stamp: tuple[int, ...]) -> Any:
    try:
        return parse(text_of(path))
    except (ValueError, RecursionError):
        return parse("")


def json_of(path: str) -> Json:
    return parsed(path, _json)


def _json(text: str) -> Json:
    return parse_json(text.encode()) if text else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def real_folder(path: str) -> str:
    """Return where a folder really is, or nothing if there is none."""
    return os.path.realpath(path) if os.path.isdir(path) else ""


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def is_plain_path(path: str) -> bool:
    """Tell whether a path is relative and stays below the folder that it starts from."""
    return "\0" not in path and all(name not in ("", ".", "..") for name in path.split("/"))


def upwards(folder: str) -> Iterator[str]:
    """Yield a folder and those that hold it, without `/` itself."""
    while folder.strip("/"):
        yield folder
        folder = folder.rpartition("/")[0]


def remarked(package: Installed, remark: str) -> Installed:
    return replace(package, remark=f"{package.remark} {remark}".strip())
