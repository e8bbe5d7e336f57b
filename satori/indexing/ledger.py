"""Compares a listing of the source with what a snapshot holds."""

import numpy as np
from msgspec import Struct

from satori.source.reading import SourceFile, digest_of
from satori.source.scan import Listing
from satori.source.stamps import UNSETTLED
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED


class Changes(Struct):
    files: list[SourceFile]  # New or changed.
    stamps: list[int]
    removed: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.files or self.removed)


class Ledger:
    """Each file's digest in a snapshot, and the latest stamp under which it was seen to have that digest."""

    def __init__(self, root: str, snapshot: Snapshot, previous: "Ledger | None" = None) -> None:
        self.snapshot = snapshot
        self._root = root
        files = snapshot.files
        skips, stamps, digests = files.strings("skip"), files["stamp"].tolist(), files["digest"].tolist()
        rows = [row for row in np.flatnonzero(snapshot.latest).tolist() if skips[row] != DELETED]
        self._digests: dict[str, int] = {snapshot.paths[row]: digests[row] for row in rows}
        self._stamps: dict[str, int] = {snapshot.paths[row]: stamps[row] for row in rows}
        self._agreed: Listing | None = None
        if previous:
            same = (path for path, digest in previous._digests.items() if self._digests.get(path) == digest)
            self._stamps.update((path, previous._stamps[path]) for path in same)

    def changes(self, listing: Listing) -> Changes:
        changes = Changes([], [])
        if self._agreed and self._agreed.files is listing.files and self._agreed.stamps == listing.stamps:
            return changes
        settled, known = True, 0
        for file, stamp in zip(listing.files, listing.stamps, strict=True):
            old = self._stamps.get(file.path)
            known += old is not None
            if old == stamp != UNSETTLED:
                continue
            digest = None if old is None else digest_of(self._root, file)
            if digest == self._digests.get(file.path, -1):
                self._stamps[file.path] = stamp = stamp if digest else UNSETTLED  # Unreadable: look again next time.
                settled &= stamp != UNSETTLED
            else:
                changes.files.append(file)
                changes.stamps.append(stamp)
        if known < len(self._stamps):
            changes.removed = sorted(self._stamps.keys() - {file.path for file in listing.files})
        self._agreed = listing if settled and not changes else None
        return changes
