"""Tells what a file's path says: where it sorts, whether it is named as a test, and whether the file is secondary.

A secondary file is kept beside the code that matters. It is deprecated, vendored, an older version, or a changelog.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from satori.source.filetypes import ROLES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot, stacked
from satori.store.tables import Mask, Rows

_TEST_NAME = re.compile(r"(?:(?<![a-z])(?:test|spec)|Test|Spec)s?(?![a-z])")  # Not `testcases.py`.
_SECONDARY_FOLDER = re.compile(
    r"(?:^|/)_?(?:deprecated|legacy|obsolete|compat|old|vendor(?:ed)?|third[_-]?party|3rdparty)/"
)
_CHANGELOG = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?|release[-_]notes)\b")
_VERSIONED = re.compile(r"((?:.*?/)?)v(\d{1,3})/")
_TWINS_TRIED = 12
_DOCS = ROLES.index("docs")


def path_places(snapshot: Snapshot, files: Rows) -> Rows:
    """Return numbers that sort as these files' paths do. They break ties, since rows depend on past edits."""
    if len(snapshot.segments) == 1:  # A base is sorted by path.
        return files
    if isinstance(snapshot, StackedSnapshot) and len(snapshot.segments) == len(snapshot.members):
        return files
    rows = files.tolist()
    places = {row: place for place, row in enumerate(sorted(set(rows), key=_order_of_paths(snapshot)))}
    return np.array([places[row] for row in rows], np.int64)


def _order_of_paths(snapshot: Snapshot) -> Callable[[int], Any]:
    if isinstance(snapshot, StackedSnapshot):
        return lambda file: (snapshot.member_of(file).files.start, snapshot.path(file))
    return snapshot.path


def files_within(snapshot: Snapshot, path: str) -> Mask:
    """Mark the file at this path, or all the files under this folder. The path starts at the root."""
    return snapshot.gathered(lambda segment: segment.derived(PathOrder).at_or_under(path))


def named_as_tests(snapshot: Snapshot) -> Mask:
    return snapshot.gathered(lambda segment: segment.derived(_test_names))


def _test_names(segment: Segment) -> Mask:
    return np.array([bool(_TEST_NAME.search(path.rpartition("/")[2])) for path in segment.paths], bool)


class PathOrder:
    """Sorts a segment's files by path, to find those under a folder or with a prefix."""

    def __init__(self, segment: Segment) -> None:
        self._paths = sorted(segment.paths)
        self._places: Rows = np.argsort(sorted(range(len(self._paths)), key=segment.paths.__getitem__))

    def starting_with(self, prefix: str) -> Mask:
        return self._between(prefix, prefix + "\U0010ffff")

    def at_or_under(self, path: str) -> Mask:
        return self._between(path, path + "\0") | self.starting_with(path + "/")

    def numbered_by(self, prefixes: list[str]) -> Rows:
        """Give each file the number, from 1, of the last of these prefixes that it has, or else 0."""
        numbers = np.zeros(len(self._paths), np.int64)
        for number, prefix in enumerate(prefixes, 1):
            numbers[bisect_left(self._paths, prefix) : bisect_left(self._paths, prefix + "\U0010ffff")] = number
        return numbers[self._places]

    def _between(self, low: str, high: str) -> Mask:
        return (self._places >= bisect_left(self._paths, low)) & (self._places < bisect_left(self._paths, high))


def secondary_files(snapshot: Snapshot) -> Mask:
    """Mark the secondary files.

    A folder such as `v1/` counts only beside a later version, or beside twins of most of its files: `api/v1/` is often
    all there is.
    """
    if isinstance(snapshot, StackedSnapshot):
        return np.concatenate([member.snapshot.derived(secondary_files) for member in snapshot.members])
    secondary: Mask = snapshot.gathered(lambda segment: segment.derived(_secondary_by_name))
    for top in filter(_is_secondary_only_by_its_name, snapshot.tops):
        for row in np.flatnonzero(files_within(snapshot, top[:-1])).tolist():
            secondary[row] = bool(_SECONDARY_FOLDER.search(snapshot.path(row)[len(top) :])) or is_changelog(
                snapshot, row
            )
    folders: dict[tuple[str, int], list[int]] = defaultdict(list)
    for segment, first in zip(snapshot.segments, snapshot.files.starts, strict=False):
        for folder, rows in segment.derived(_versioned_folders).items():
            folders[folder] += (first + row for row in rows if snapshot.live_files[first + row])
    latest = dict(sorted(folder for folder, rows in folders.items() if rows))
    for (parent, version), rows in folders.items():
        if rows and (version < latest[parent] or _has_twins(snapshot, parent, rows)):
            secondary[rows] = True
    return secondary


def _is_secondary_only_by_its_name(top: str) -> bool:
    """A clone that is called `compat` is a project like any other. One that is kept under `vendor/` is not."""
    above = top[:-1].rpartition("/")[0]
    return bool(_SECONDARY_FOLDER.search(top)) and not _SECONDARY_FOLDER.search(f"{above}/")


def is_changelog(snapshot: Snapshot, file: int) -> bool:
    """Tell whether a file is a list of changes, which names much and explains little."""
    at, row = snapshot.files.locate(file)
    return row in stacked(snapshot).segments[at].derived(_changelogs)


def _changelogs(segment: Segment) -> set[int]:
    docs = np.flatnonzero(segment.array("files", "role") == _DOCS).tolist()
    return {row for row in docs if _CHANGELOG.search(segment.paths[row])}


def _has_twins(snapshot: Snapshot, parent: str, rows: list[int]) -> bool:
    """Tell whether most files of a versioned folder also exist directly in its parent."""
    tails = sorted(snapshot.path(row)[len(parent) :].partition("/")[2] for row in rows)[:_TWINS_TRIED]
    twins = sum(snapshot.live_row(parent + tail) is not None for tail in tails)
    return twins >= max(3, len(tails) / 2)


def _secondary_by_name(segment: Segment) -> Mask:
    folders = [path[: path.rfind("/") + 1] for path in segment.paths]
    marked = set(filter(_SECONDARY_FOLDER.search, set(folders)))
    secondary = np.array([folder in marked for folder in folders], bool)
    secondary[list(segment.derived(_changelogs))] = True
    return secondary


def _versioned_folders(segment: Segment) -> dict[tuple[str, int], list[int]]:
    """Group the rows of the files under folders such as `v2/` by parent folder and version."""
    folders = defaultdict(list)
    for row, path in enumerate(segment.paths):
        if ("/v" in path or path[0] == "v") and (match := _VERSIONED.match(path)):
            folders[match[1], int(match[2])].append(row)
    return folders
