"""Keeps what was parsed from a manifest until the file changes, since a package is looked up at every call."""

import functools
import os
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

from satori.languages.javascript.specifiers.formats import Json, parse_json
from satori.packages.manifests import text_of
from satori.packages.records import Found, Project, with_remark
from satori.source.stamps import UNSETTLED, stamp_path

T = TypeVar("T")

_KEPT_FILES = 8192  # Several large environments, at one file for each distribution.


def parsed(path: str, parse: Callable[[str], T]) -> T:
    """Parse a file, and do not change the result. A file that is missing or broken is parsed as an empty one."""
    stamp = UNSETTLED if "\0" in path else stamp_path(path, time.time_ns())
    return _parse(path, parse) if stamp == UNSETTLED else cast(T, _kept(path, parse, stamp))


@functools.lru_cache(_KEPT_FILES)
def _kept(path: str, parse: Callable[[str], Any], _stamp: int) -> Any:
    return _parse(path, parse)


def _parse(path: str, parse: Callable[[str], T]) -> T:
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


def with_other_versions(project: Project, package: Found, by_folder: dict[str, str]) -> Found:
    """Name the other versions of a package that the folders of a monorepo have."""
    others = {
        version: folder for folder, version in by_folder.items() if version not in ("", package.dependency.version)
    }
    name = package.dependency.name
    uses = [f"{name}@{version} (in {os.path.relpath(folder, project.root)})" for version, folder in others.items()]
    return with_remark(package, f"The project also has {', '.join(uses)}. Give that as `package`.") if uses else package
