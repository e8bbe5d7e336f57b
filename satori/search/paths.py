"""What files' paths say: their order, and which are named as tests."""

import re
from bisect import bisect_left
from collections import defaultdict

import numpy as np

from satori.source.filetypes import ROLES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

_TEST_NAME = re.compile(r"(?:(?<![a-z])(?:test|spec)|Test|Spec)s?(?![a-z])")  # Not `testcases.py`.
_SET_ASIDE = re.compile(r"(?:^|/)_?(?:deprecated|legacy|obsolete|compat|old|vendor(?:ed)?|third[_-]?party|3rdparty)/")
_HISTORY = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?|release[-_]notes)\b")
_VERSIONED = re.compile(r"((?:.*?/)?)v(\d{1,3})/")
_TWINS_TRIED = 12
_DOCS = ROLES.index("docs")


def path_places(snapshot: Snapshot, files: Rows) -> Rows:
    """Numbers that sort as these files' paths do. Rows depend on the order of past edits, so ties go by path."""
    if len(snapshot.segments) == 1:  # A base is sorted by path.
        return files
    rows = files.tolist()
    places = {row: place for place, row in enumerate(sorted(set(rows), key=snapshot.path))}
    return np.array([places[row] for row in rows], np.int64)


def named_as_tests(snapshot: Snapshot) -> Mask:
    return snapshot.gathered(lambda segment: segment.derived(_test_names))


def _test_names(segment: Segment) -> Mask:
    return np.array([bool(_TEST_NAME.search(path.rpartition("/")[2])) for path in segment.paths], bool)


class PathOrder:
    """A segment's files, sorted by path."""

    def __init__(self, segment: Segment) -> None:
        self._paths = sorted(segment.paths)
        self._places: Rows = np.argsort(sorted(range(len(self._paths)), key=segment.paths.__getitem__))

    def starting_with(self, prefix: str) -> Mask:
        return self._between(prefix, prefix + "\U0010ffff")

    def at_or_under(self, path: str) -> Mask:
        return self._between(path, path + "\0") | self.starting_with(path + "/")

    def _between(self, low: str, high: str) -> Mask:
        return (self._places >= bisect_left(self._paths, low)) & (self._places < bisect_left(self._paths, high))


def secondary_files(snapshot: Snapshot) -> Mask:
    """`v1/` counts beside a later version or twins of most of its files. `api/v1/` is often all there is."""
    legacy: Mask = snapshot.gathered(lambda segment: segment.derived(_set_aside))
    folders: dict[tuple[str, int], list[int]] = defaultdict(list)
    for segment, first in zip(snapshot.segments, snapshot.files.starts, strict=False):
        for folder, rows in segment.derived(_versioned).items():
            folders[folder] += (first + row for row in rows if snapshot.live_files[first + row])
    latest = dict(sorted(folder for folder, rows in folders.items() if rows))
    for (parent, version), rows in folders.items():
        if rows and (version < latest[parent] or _has_twins(snapshot, parent, rows)):
            legacy[rows] = True
    return legacy


def is_changelog(snapshot: Snapshot, file: int) -> bool:
    """A list of changes names much, and explains little."""
    return snapshot.files.item("role", file) == _DOCS and bool(_HISTORY.search(snapshot.path(file)))


def _has_twins(snapshot: Snapshot, parent: str, rows: list[int]) -> bool:
    tails = sorted(snapshot.path(row)[len(parent) :].partition("/")[2] for row in rows)[:_TWINS_TRIED]
    twins = sum(snapshot.live_row(parent + tail) is not None for tail in tails)
    return twins >= max(3, len(tails) / 2)


def _set_aside(segment: Segment) -> Mask:
    folders = [path[: path.rfind("/") + 1] for path in segment.paths]
    marked = set(filter(_SET_ASIDE.search, set(folders)))
    aside = np.array([folder in marked for folder in folders], bool)
    docs = np.flatnonzero(segment.array("files", "role") == _DOCS).tolist()
    aside[[row for row in docs if _HISTORY.search(segment.paths[row])]] = True
    return aside


def _versioned(segment: Segment) -> dict[tuple[str, int], list[int]]:
    """The rows under each parent folder and version."""
    folders = defaultdict(list)
    for row, path in enumerate(segment.paths):
        if ("/v" in path or path[0] == "v") and (match := _VERSIONED.match(path)):
            folders[match[1], int(match[2])].append(row)
    return folders
