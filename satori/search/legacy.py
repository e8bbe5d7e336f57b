"""Files that are kept beside the code that matters: deprecated, vendored, an older version, or a changelog."""

import re
from collections import defaultdict

import numpy as np

from satori.source.filetypes import ROLES
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask

_SET_ASIDE = re.compile(r"(?:^|/)_?(?:deprecated|legacy|obsolete|compat|old|vendor(?:ed)?|third[_-]?party|3rdparty)/")
_HISTORY = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?|release[-_]notes)\b")
_VERSIONED = re.compile(r"((?:.*?/)?)v(\d{1,3})/")
_TWINS_TRIED = 12
_DOCS = ROLES.index("docs")


def legacy_files(snapshot: Snapshot) -> Mask:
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


def is_history(snapshot: Snapshot, file: int) -> bool:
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
