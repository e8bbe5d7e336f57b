"""Reads the rows of a joined snapshot with each path from its own repository's root, as ranking needs them.

So neither a repository's name nor its location passes for a folder of its code. Several files can have one path here.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from satori.store.joined import JoinedSnapshot
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, key_of


class Member(NamedTuple):
    """One repository of a stack, with the rows that it has there."""

    prefix: str  # Of its paths in the joined snapshot.
    snapshot: Snapshot
    files: slice
    chunks: slice
    symbols: slice


class StackedSnapshot(Snapshot):
    """Its segments are the repositories' own, so it shares whatever has been derived from them."""

    def __init__(self, joined: JoinedSnapshot) -> None:
        self._latest = joined.latest
        snapshots = [mount.snapshot for mount in joined.mounts]
        super().__init__([segment for each in snapshots for segment in each.segments], joined.number)
        rows = (_slices([len(getattr(each, name)) for each in snapshots]) for name in ("files", "chunks", "symbols"))
        self.members = list(map(Member, (mount.prefix for mount in joined.mounts), snapshots, *rows))
        self._first_files = np.array([member.files.start for member in self.members])

    def members_of(self, files: Rows) -> Rows:
        """Return the position among `members` of each file's repository."""
        return self._first_files.searchsorted(files, "right") - 1

    def member_of(self, file: int) -> Member:
        return self.members[int(self._first_files.searchsorted(file, "right")) - 1]

    def latest_row(self, path: str) -> int | None:
        """Return the path's row in the first repository that has a live one."""
        rows: list[int] = np.flatnonzero(self.files["key"] == key_of(path)).tolist()
        return next((row for row in rows if self.live_files[row] and self.path(row) == path), None)

    def _latest_rows(self) -> Mask:
        return self._latest


def stacked(snapshot: Snapshot) -> Snapshot:
    """Return the stack of a joined snapshot, and any other snapshot as it is."""
    return snapshot.derived(StackedSnapshot) if isinstance(snapshot, JoinedSnapshot) else snapshot


def joined_path(snapshot: Snapshot, file: int) -> str:
    """Return a path that no other file has. In a stack, it begins with the repository's folder."""
    prefix = snapshot.member_of(file).prefix if isinstance(snapshot, StackedSnapshot) else ""
    return prefix + snapshot.path(file)


def _slices(lengths: list[int]) -> Iterator[slice]:
    return (slice(first, end) for first, end in pairwise([0, *accumulate(lengths)]))
