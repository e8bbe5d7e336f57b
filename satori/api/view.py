"""What a call reads: one snapshot for each of its repositories, which nothing changes while the call runs."""

import os
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec import Struct

from satori.api.replies import Notice, Place
from satori.core.ids import SymbolId
from satori.search.query.parsing import Part
from satori.source.reading import is_unchanged
from satori.source.reasons import Skip
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask


class RepoView(Struct, frozen=True):
    """One repository's snapshot, or those of several that are joined as if one folder held them."""

    place: Place
    snapshot: Snapshot
    left_out: Mapping[str, Skip] | None  # Why each entry is not indexed. None until a scan has ended.
    is_stale: bool  # The index could not catch up with the latest edits in time.
    warnings: tuple[Notice, ...]
    watch_epoch: object | None = None  # Two views have the same only if the watcher saw no edit between them.
    parts: "tuple[RepoView, ...]" = ()  # The repositories that are joined in it, the request's own first.

    @property
    def name(self) -> str:
        return self.place.installed.name if self.place.installed else os.path.basename(self.place.root)

    @property
    def repositories(self) -> "tuple[RepoView, ...]":
        """Return its parts, or itself if it is of one repository."""
        return self.parts or (self,)

    def prefix_of(self, part: "RepoView") -> str:
        """Return what the paths of one of its parts begin with."""
        return prefix_within(self.place.root, part) if self.parts else ""

    def address_prefix(self, part: "RepoView") -> str:
        """Return what the addresses of a part's files begin with."""
        asked = self.place.asked
        return f"{part.place.root}/" if asked and (asked.is_stand_in or asked.root != part.place.root) else ""

    def label_of(self, part: "RepoView") -> str:
        """Return what a warning about one of its parts begins with."""
        return f"{part.place.root}: " if self.parts else ""

    def options_of_parts(self) -> list[Part]:
        return [Part(part.place.root, part.place.within) for part in in_order_of_rows(self.parts)]

    def id_from(self, part: "RepoView", symbol_id: SymbolId) -> SymbolId:
        """Return the id that a symbol of one of its parts has in this view."""
        return SymbolId(self.prefix_of(part) + symbol_id.file, symbol_id.qualified)

    def address(self, path: str) -> str:
        """Spell a path as a reply gives it and a request can repeat it: from the request's own root, or absolute."""
        asked = self.place.asked
        if asked is None:
            return path
        absolute = os.path.join(self.place.root, path)
        if asked.is_stand_in or not absolute.startswith(f"{asked.root}/"):
            return absolute
        holders = (part.place.root for part in self.parts if absolute.startswith(f"{part.place.root}/"))
        return absolute[len(asked.root) + 1 :] if max(holders, key=len, default="") == asked.root else absolute

    def path_at(self, address: str) -> str:
        """Return the path in the snapshot that has this address."""
        asked = self.place.asked
        return os.path.join(asked.root, address).removeprefix(self.place.root).lstrip("/") if asked else address

    def address_of(self, symbol_id: SymbolId) -> SymbolId:
        return SymbolId(self.address(symbol_id.file), symbol_id.qualified) if self.parts else symbol_id

    def is_current(self, file: int) -> bool:
        """Say whether a file is still as it was indexed. Only a stale view has to look."""
        if not self.is_stale:
            return True
        files = self.snapshot.files
        path = self.snapshot.path(file)
        return is_unchanged(self.place.root, path, files.string("language", file), files.item("digest", file))

    def guessed_encodings(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the encoding of each of these files that was read by a guess, by its address."""
        guessed = self.snapshot.derived(_guessed_encodings)
        return {self.address(path): guessed[path] for path in paths if path in guessed} if guessed else {}


def prefix_within(holder: str, part: RepoView) -> str:
    return f"{part.place.root.removeprefix(holder).lstrip('/')}/"


def in_order_of_rows(parts: Iterable[RepoView]) -> list[RepoView]:
    """Order repositories as their joined snapshot does. So the order of `repos` changes no answer, and no cache."""
    return sorted(parts, key=lambda part: part.place.root)


def _guessed_encodings(snapshot: Snapshot) -> dict[str, str]:
    is_guessed = np.concatenate([segment.derived(_is_guessed) for segment in snapshot.segments])
    rows = np.flatnonzero(snapshot.live_files & is_guessed).tolist()
    return {snapshot.path(row): snapshot.files.string("encoding", row) for row in rows}


def _is_guessed(segment: Segment) -> Mask:
    return ~segment.strings("files", "encoding").empty(len(segment.files))
