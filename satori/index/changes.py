"""Compares the source with what a snapshot holds. After the first time, only what the scanner saw change."""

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
    files: list[SourceFile] = []  # New or changed, in the order of their paths.
    stamps: list[int] = []
    sizes: list[int] = []
    removed: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.files or self.removed)

    def add(self, seen: Seen) -> None:
        self.files.append(_source(seen))
        self.stamps.append(_stored_stamp(seen))
        self.sizes.append(seen.size)


class ChangeTracker:
    def __init__(self, root: str, watch: bool = True) -> None:
        self.scanner = Scanner(root, watch)
        self._root = root
        self._agreed: object = None  # The content of a snapshot that matches the source, but for `_suspects`.
        self._suspects: set[str] = set()

    def scan(self) -> Listing:
        listing, touched = self.scanner.scan()
        if touched is None:
            self._agreed = None
        else:
            self._suspects |= touched
        return listing

    def everything(self) -> Changes:
        changes, files = Changes(), self.scanner.files
        for path in sorted(files):
            changes.add(files[path])
        return changes

    def changes(self, snapshot: Snapshot) -> Changes:
        """As of the last scan. They are reported again until `agree`."""
        if snapshot.content is not self._agreed:
            self._suspects |= self._unproven(snapshot)
            self._agreed = snapshot.content
        changes, files = Changes(), self.scanner.files
        unreadable = np.flatnonzero(snapshot.latest & (snapshot.files["digest"] == UNREADABLE))
        for path in sorted(self._suspects.union(map(snapshot.path, unreadable.tolist()))):
            row = snapshot.latest_row(path)
            held = row is not None and snapshot.files.string("skip", row) != DELETED
            if (seen := files.get(path)) is None:
                if held:
                    changes.removed.append(path)
            elif row is None or not held or snapshot.files.item("digest", row) != digest_of(self._root, _source(seen)):
                changes.add(seen)
        self._suspects = {*changes.removed, *(file.path for file in changes.files)}
        return changes

    def agree(self, snapshot: Snapshot, built: Segment | None) -> None:
        """What has just been `built` without a stamp to prove it is compared once more, at the next sync."""
        self._agreed = snapshot.content
        self._suspects = set(compress(built.paths, built.array("files", "stamp") == UNSETTLED)) if built else set()

    def _unproven(self, snapshot: Snapshot) -> set[str]:
        """The paths whose metadata does not show them to be as the snapshot has them."""
        held = dict(
            zip(snapshot.paths(snapshot.latest), snapshot.files["stamp"][snapshot.latest].tolist(), strict=True)
        )
        files = self.scanner.files
        differing = {path for path, seen in files.items() if not held.get(path) == _stored_stamp(seen) != UNSETTLED}
        return differing | (held.keys() - files.keys())


def _source(seen: Seen) -> SourceFile:
    assert isinstance(seen.verdict, SourceFile)
    return seen.verdict


def _stored_stamp(seen: Seen) -> int:
    return seeded(seen.stamp, _source(seen).seed)
