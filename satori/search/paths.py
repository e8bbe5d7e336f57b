"""What files' paths say: their order, and which are named as tests."""

import re
from bisect import bisect_left

import numpy as np

from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

_TEST_NAME = re.compile(r"(?:(?<![a-z])(?:test|spec)|Test|Spec)s?(?![a-z])")  # Not `testcases.py`.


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
