"""Reads the snapshots of several repositories as one, in which each has a folder of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satori.store.deriving import Deriving
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask

_MAX_PREFIXES_KEPT = 4  # For one segment. Its prefix depends on the repositories that it is asked with.


class Mount(NamedTuple):
    prefix: str  # Of its paths in the joined snapshot. It ends in a slash, or is empty.
    snapshot: Snapshot


class MountedSegment(Segment):
    """Shows a segment's paths under a prefix. It shares all else with that segment, except what is derived from it.

    Its keys stay those of the plain paths, so `JoinedSnapshot` looks a path up in the mount's own snapshot.
    """

    def __init__(self, segment: Segment, prefix: str) -> None:
        vars(self).update(vars(segment))
        Deriving.__init__(self)
        self.paths = [prefix + path for path in segment.paths]


class JoinedSnapshot(Snapshot):
    """Its rows are those of each mount in turn. A repository within another's folder hides that one's files there."""

    def __init__(self, mounts: Sequence[Mount]) -> None:
        self.mounts = tuple(mounts)  # They keep the segments open.
        segments = [_mounted(segment, prefix) for prefix, snapshot in mounts for segment in snapshot.segments]
        super().__init__(segments, mounts[0].snapshot.number, tuple(each.snapshot.content for each in mounts))
        self.tops = tuple(dict.fromkeys(prefix + top for prefix, snapshot in mounts for top in ("", *snapshot.tops)))

    @property
    def lacks_references(self) -> bool:
        return any(mount.snapshot.lacks_references for mount in self.mounts)

    def latest_row(self, path: str) -> int | None:
        first = 0
        for prefix, snapshot in self.mounts:
            row = snapshot.latest_row(path[len(prefix) :]) if path.startswith(prefix) else None
            if row is not None and self.latest[first + row]:
                return first + row
            first += len(snapshot.files)
        return None

    def _latest_rows(self) -> Mask:
        return np.concatenate([mount.snapshot.latest & ~self._hidden_in(mount) for mount in self.mounts])

    def _hidden_in(self, outer: Mount) -> Mask:
        prefixes = (mount.prefix for mount in self.mounts if mount.prefix != outer.prefix)
        inner = tuple(prefix[len(outer.prefix) :] for prefix in prefixes if prefix.startswith(outer.prefix))
        if not inner:
            return np.zeros(len(outer.snapshot.files), bool)
        return np.array([path.startswith(inner) for each in outer.snapshot.segments for path in each.paths], bool)


def _mounted(segment: Segment, prefix: str) -> Segment:
    """A base outlasts many joined snapshots, and so does what is derived from its mounted form."""
    if not prefix:
        return segment
    kept = segment.derived(_by_prefix)
    mounted = kept.pop(prefix, None) or MountedSegment(segment, prefix)
    kept[prefix] = mounted
    for oldest in list(kept)[:-_MAX_PREFIXES_KEPT]:
        kept.pop(oldest, None)
    return mounted


def _by_prefix(_segment: Segment) -> dict[str, MountedSegment]:
    return {}
