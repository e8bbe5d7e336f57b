"""Completes an exact search in a package: what is not indexed is read from the installed copy, or else counted."""

from collections.abc import Iterator, Mapping

from satori.packages.listing import COPY, Listing
from satori.search.query.parsing import Options, Query
from satori.search.text.left_out import Batch, LeftOutTexts, pieces_of
from satori.search.unindexed import DiskSearch
from satori.source.config import Config, default_config
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot


class PackageSearch(DiskSearch):
    def __init__(self, listing: Listing, snapshot: Snapshot, query: Query, options: Options) -> None:
        super().__init__("", query, options, LeftOutTexts())
        self._listing = listing
        self._snapshot = snapshot

    def batches(self, left_out: Mapping[str, Skip]) -> Iterator[Batch]:
        """Source maps are passed over. They only repeat other files, on one line."""
        for path in sorted(filter(self.wants, left_out)):
            reason = left_out[path].reason
            if reason == "source_map" or (reason == COPY and self._original_answers(path)):
                continue
            if path not in self._listing.members:
                self.found.withheld[path] = reason
            elif not self._may_read(path, reason):
                self.found.unread[path] = reason
            elif batch := self._batch(path, reason):
                yield batch

    def _load_config(self) -> Config:
        return default_config()

    def _original_answers(self, copy: str) -> bool:
        """Say whether the indexed format of a module has the text. If only its copy has, as after a patch, it shows."""
        query = self._query
        original = self._listing.originals[copy]
        row = self._snapshot.live_row(original)
        if row is None or query.all_files or not query.must or not self.wants(original):
            return False
        text = self._snapshot.file_text(row)
        return all(literal in text for literal in query.must)

    def _may_read(self, path: str, reason: str) -> bool:
        """A pattern would match in both formats of a module, so the second is read only when it is asked for."""
        query = self._query
        is_wanted = query.must or query.all_files or (query.patterns and reason != COPY)
        has_room = self.found.files_read < self._max_files and self._listing.members[path].size <= self._bytes_left
        return bool(query.requires_text and is_wanted and has_room)

    def _batch(self, path: str, reason: str) -> Batch | None:
        raw = self._listing.read(path)
        if raw is None:
            self.found.withheld[path] = "unreadable"
            return None
        self.found.files_read += 1
        self._bytes_left -= len(raw)
        return Batch(pieces_of(path, raw), {path: reason}) if self._may_match(raw) else None
