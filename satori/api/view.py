"""What a call reads: one snapshot for each of its repositories, which nothing changes while the call runs."""

import os
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec import Struct

from satori.api.replies import Header, Notice, Place
from satori.source.reading import is_unchanged
from satori.source.reasons import Skip
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask


class RepoView(Struct, frozen=True):
    """One repository's part of a view."""

    place: Place
    snapshot: Snapshot
    left_out: Mapping[str, Skip] | None  # Why each entry is not indexed. None until a scan has ended.
    is_stale: bool  # The index could not catch up with the latest edits in time.
    warnings: tuple[Notice, ...]
    watch_epoch: object | None = None  # Two views have the same only if the watcher saw no edit between them.

    @property
    def name(self) -> str:
        return os.path.basename(self.place.root)

    def is_current(self, file: int) -> bool:
        """Say whether a file is still as it was indexed. Only a stale view has to look."""
        if not self.is_stale:
            return True
        files = self.snapshot.files
        path = self.snapshot.path(file)
        return is_unchanged(self.place.root, path, files.string("language", file), files.item("digest", file))

    def guessed_encodings(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the encoding of each of these files that was read by a guess."""
        guessed = self.snapshot.derived(_guessed_encodings)
        return {path: guessed[path] for path in paths if path in guessed} if guessed else {}


class View(Struct, frozen=True):
    repos: tuple[RepoView, ...]
    waited_ms: float

    def note_in(self, header: Header) -> None:
        """Give a reply the first repository's generation, and the warnings of all."""
        header.generation = self.repos[0].snapshot.number
        for repo in self.repos:
            header.warnings += repo.warnings


def _guessed_encodings(snapshot: Snapshot) -> dict[str, str]:
    is_guessed = np.concatenate([segment.derived(_is_guessed) for segment in snapshot.segments])
    rows = np.flatnonzero(snapshot.live_files & is_guessed).tolist()
    return {snapshot.path(row): snapshot.files.string("encoding", row) for row in rows}


def _is_guessed(segment: Segment) -> Mask:
    return ~segment.strings("files", "encoding").empty(len(segment.files))
