"""Compares the source with a snapshot. After the first time, it looks only at what the scanner saw change."""

from itertools import compress

import numpy as np
from msgspec import Struct

from satori.source.reading import UNREADABLE, SourceFile, digest_of
from satori.source.scan import Listing, Scanner
from satori.source.stamps import UNSETTLED, seeded
from satori.source.tree import Seen
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED


class Changes(Struct):
    files: list[SourceFile] = []  # The new and the changed, in the order of their paths.
    stamps: list[int] = []
    sizes: list[int] = []
    removed: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.files or self.removed)

    def add(self, seen: Seen) -> None:
        self.files.append(_source(seen))
        self.stamps.append(_stored_stamp(seen))
        self.sizes.append(seen.size)

    def paths(self) -> list[str]:
        return [*self.removed, *(file.path for file in self.files)]


class ChangeTracker:
    def __init__(self, root: str, watch: bool = True) -> None:
        self.scanner = Scanner(root, watch)
        self._root = root
        self._indexed: object = None  # The content of a snapshot that matches the source, but for `_suspects`.
        self._suspects: set[str] = set()

    def scan(self) -> Listing:
        listing, touched = self.scanner.scan()
        if touched is None:
            self._indexed = None
        else:
            self._suspects |= touched
        return listing

    def all_files(self) -> Changes:
        """Return every file of the last scan as new."""
        changes = Changes()
        files = self.scanner.files
        for path in sorted(files):
            changes.add(files[path])
        return changes

    def changes_since(self, snapshot: Snapshot) -> Changes:
        """Return how the last scan differs from the snapshot. The changes are reported again until `mark_indexed`."""
        if snapshot.content is not self._indexed:
            self._suspects |= self._unproven(snapshot)
            self._indexed = snapshot.content
        changes = Changes()
        files = self.scanner.files
        unreadable = np.flatnonzero(snapshot.latest & (snapshot.files["digest"] == UNREADABLE))
        for path in sorted(self._suspects.union(map(snapshot.path, unreadable.tolist()))):
            seen = files.get(path)
            digest = _stored_digest(snapshot, path)
            if seen is None:
                if digest is not None:
                    changes.removed.append(path)
            elif digest is None or digest != digest_of(self._root, _source(seen)):
                changes.add(seen)
        self._suspects = set(changes.paths())
        return changes

    def mark_indexed(self, snapshot: Snapshot, built: Segment | None) -> None:
        """Note that the snapshot matches the last scan.

        A file of the segment just `built` whose stamp proves nothing is compared once more, at the next sync.
        """
        self._indexed = snapshot.content
        self._suspects = set(compress(built.paths, built.array("files", "stamp") == UNSETTLED)) if built else set()

    def _unproven(self, snapshot: Snapshot) -> set[str]:
        """Return the paths whose metadata does not show them to be as the snapshot has them."""
        stamps = snapshot.files["stamp"][snapshot.latest].tolist()
        held = dict(zip(snapshot.paths(snapshot.latest), stamps, strict=True))
        files = self.scanner.files
        unproven = held.keys() - files.keys()
        for path, seen in files.items():
            stamp = _stored_stamp(seen)
            if stamp == UNSETTLED or stamp != held.get(path):
                unproven.add(path)
        return unproven


def _stored_digest(snapshot: Snapshot, path: str) -> int | None:
    row = snapshot.latest_row(path)
    if row is None or snapshot.files.string("skip", row) == DELETED:
        return None
    return snapshot.files.item("digest", row)


def _source(seen: Seen) -> SourceFile:
    assert isinstance(seen.verdict, SourceFile)
    return seen.verdict


def _stored_stamp(seen: Seen) -> int:
    return seeded(seen.stamp, _source(seen).seed)
