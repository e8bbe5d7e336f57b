"""MSBuild's paths and globs. Like Windows, on which most projects are written, they match in any case."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

ROOT = "/\x01"  # Stands for the repository's own absolute path.
UNKNOWN = "\x00"  # Stands in a value for a part that only a build would know.


def absolute(path: str) -> str:
    """Spell a path of the repository as MSBuild's properties hold it."""
    return f"{ROOT}/{path}" if path else ROOT


def full_path(folder: str, written: str) -> str:
    """Resolve a written path against an absolute folder."""
    return posixpath.normpath(posixpath.join(folder, written.replace("\\", "/")))


def in_repository(path: str) -> str | None:
    """Return the repository's path for an absolute one, or None if it is outside or not known."""
    is_inside = UNKNOWN not in path and (path == ROOT or path.startswith(f"{ROOT}/"))
    return path[len(ROOT) + 1 :] if is_inside else None


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def matches(glob: str, path: str) -> bool:
    """Tell whether a path fits a glob, in which `**` stands for any number of folders."""
    glob, path = glob.lower(), path.lower()
    if not path.startswith(_start_of(glob).rstrip("/")):
        return False
    parts = path.split("/")
    reached = {0}  # How many of the parts the glob so far may have taken.
    for wanted in glob.replace("[", "[[]").split("/"):
        if wanted == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], wanted)}
        if not reached:
            return False
    return len(parts) in reached


def _start_of(glob: str) -> str:
    """Return what comes before the first wildcard."""
    return glob.replace("?", "*").partition("*")[0]


class _Glob(NamedTuple):
    order: int
    is_included: bool
    start: str  # In lower case. It rules out most paths at once.
    glob: str
    excepted: list[str]


class FileSet:
    """The files that a run of inclusions and removals leaves. The last that names a file decides."""

    def __init__(self) -> None:
        self.folders: set[str] = set()
        self._count = 0
        self._named: dict[str, tuple[int, bool]] = {}  # Old projects name thousands of files one by one.
        self._globs: list[_Glob] = []
        self._found: set[str] = set()  # Matching is slow, and each question asks about the same files again.

    def change(self, paths: Iterable[str], is_included: bool, excepted: Iterable[str] = ()) -> None:
        self._count += 1
        self._found.clear()
        excepted = list(excepted)
        for path in paths:
            start = _start_of(path).lower()
            if is_included:
                self.folders.add(start.rpartition("/")[0])
            if is_glob(path):
                self._globs.append(_Glob(self._count, is_included, start, path, excepted))
            elif not any(matches(each, path) for each in excepted):
                self._named[path.lower()] = self._count, is_included

    def __contains__(self, path: str) -> bool:
        if path not in self._found and self._has(path.lower()):
            self._found.add(path)
        return path in self._found

    def _has(self, path: str) -> bool:
        named_at, is_named = self._named.get(path, (0, False))
        for order, is_included, start, glob, excepted in reversed(self._globs):
            if order < named_at:
                break
            if path.startswith(start) and matches(glob, path) and not any(matches(each, path) for each in excepted):
                return is_included
        return is_named
