"""What a `FileIndex` derives from a segment or a snapshot, and keeps with that."""

from bisect import bisect_left
from collections import defaultdict

import numpy as np

from satori.extract.uses import Use
from satori.graph.files import among
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

_LAST_CHARACTER = "\U0010ffff"


def files_by_top(snapshot: Snapshot) -> dict[str, Mask]:
    """Mark each repository's files. Those of no repository are under the empty top."""
    left = np.ones(len(snapshot.files), bool)
    by_top = {}
    for top in sorted({"", *snapshot.tops}, reverse=True):
        by_top[top] = left & np.concatenate([_starting_with(segment, top) for segment in snapshot.segments])
        left &= ~by_top[top]
    return by_top


def _starting_with(segment: Segment, prefix: str) -> Mask:
    found = np.zeros(len(segment.paths), bool)
    found[rows_starting_with(segment, prefix)] = True
    return found


def rows_starting_with(segment: Segment, prefix: str) -> Rows:
    paths, rows = segment.derived(_in_order)
    return rows[bisect_left(paths, prefix) : bisect_left(paths, prefix + _LAST_CHARACTER)]


def _in_order(segment: Segment) -> tuple[list[str], Rows]:
    """Return the paths sorted, and the row of each."""
    rows = sorted(range(len(segment.paths)), key=segment.paths.__getitem__)
    return [segment.paths[row] for row in rows], np.array(rows, np.int64)


def rows_with_suffix(segment: Segment, suffix: str) -> Rows:
    kept = segment.derived(_rows_by_suffix)
    if suffix not in kept:
        kept[suffix] = np.array([row for row, path in enumerate(segment.paths) if path.endswith(suffix)], np.int64)
    return kept[suffix]


def _rows_by_suffix(_segment: Segment) -> dict[str, Rows]:
    return {}


def language_names(segment: Segment) -> set[str]:
    languages = segment.strings("files", "language")
    return {languages[row] for row in range(len(segment.paths))}


def unread_keys(segment: Segment) -> set[int]:
    is_unread = among(segment.array("uses", "kind"), (Use.UNREAD, Use.UNEXPANDED))
    return set(segment.array("uses", "key")[is_unread].tolist())


def written_keys(segment: Segment) -> set[int]:
    return set(segment.array("uses", "key")[segment.array("uses", "kind") == Use.WRITE.value].tolist())


def rows_with_routes(segment: Segment) -> Rows:
    uses = np.flatnonzero(segment.array("uses", "kind") == Use.ROUTES.value)
    return segment.first_use.searchsorted(uses, "right") - 1


def unparsed_rows(segment: Segment) -> list[int]:
    problems = segment.strings("files", "problem")
    troubled = np.flatnonzero(~problems.empty(len(segment.paths))).tolist()
    return [row for row in troubled if problems[row] != "syntax_errors"]


def path_indexes(segment: Segment) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """Index the rows by the file's name, and by its folder."""
    by_name, by_folder = defaultdict(list), defaultdict(list)
    for row, path in enumerate(segment.paths):
        folder, _, name = path.rpartition("/")
        by_name[name].append(row)
        by_folder[folder].append(row)
    return by_name, by_folder


def folder_index(segment: Segment) -> dict[str, set[str]]:
    by_name: dict[str, set[str]] = defaultdict(set)
    for folder in segment.derived(path_indexes)[1]:
        while folder and folder not in by_name[name := folder.rpartition("/")[2]]:
            by_name[name].add(folder)
            folder = folder.rpartition("/")[0]
    return by_name
