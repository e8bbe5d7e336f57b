"""Completes an exact search: what is not indexed is read from disk, or else counted."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import compress, groupby

import numpy as np
from msgspec import Struct

from satori.search.query.filters import PathValue
from satori.search.query.parsing import Options, Query
from satori.search.text.left_out import Account, Batch, LeftOutTexts, Piece, may_hold, pieces_of
from satori.source.config import Config, load_config
from satori.source.filetypes import categories, language_of
from satori.source.left_out import LeftOutAdmission, may_be_read
from satori.source.reading import MAX_FILE_BYTES, read_bytes
from satori.source.reasons import Skip
from satori.source.secrets import MASK
from satori.source.stamps import UNSETTLED, ReadSet, stamp
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED

# How much one search reads from disk: files and bytes.
USUAL_LIMITS = 2_000, 20_000_000
ALL_FILES_LIMITS = 200_000, 2_000_000_000
MAX_LINES = 20  # Listed for one file.

_BATCH_BYTES = 16_000_000  # Of the files in left-out folders, this much is held at a time.

# A large binary file of an unknown kind is neither read whole, nor counted as text that was not searched.
_SNIFFED_FROM_BYTES, _SNIFF_BYTES = 1_000_000, 8192
_BINARY = bytes(5)  # More NULs in a row than UTF-32 has.


class UnindexedMatch(Struct, rename="camel"):
    """A file that holds the text. It is not served, so only the numbers of its lines are given."""

    file: str
    reason: str  # Why it is not indexed.
    lines: list[int]
    line_count: int


class Unindexed(Struct):
    """What a search can say of the paths outside the index. A folder's path ends in a slash."""

    matches: list[UnindexedMatch] = []
    unread: dict[str, str] = {}  # Paths that `files:all`, or a narrower search, would read; each with its reason.
    withheld: dict[str, str] = {}  # Paths that no search reads.
    files_read: int = 0


def left_out_for_content(snapshot: Snapshot) -> dict[str, Skip]:
    """Return the text files that the rules admit, and that reading them left out."""
    rows = np.flatnonzero(snapshot.latest & ~snapshot.live_files).tolist()
    reasons = {snapshot.path(row): snapshot.files.string("skip", row) for row in rows}
    return {path: Skip(reason) for path, reason in reasons.items() if reason not in (DELETED, "binary")}


class DiskSearch:
    """Reads what a query may read outside the index, and records the rest in `found`."""

    def __init__(
        self, root: str, query: Query, options: Options, kept: LeftOutTexts, watch_epoch: object | None = None
    ) -> None:
        """With the view's `watch_epoch`, it does not look at watched files again until the watcher sees an edit."""
        self.found = Unindexed()
        self._root = root
        self._query = query
        self._options = options
        self._kept = kept
        self._now_ns = time.time_ns()
        self._read_set = ReadSet()
        self._unwatched = ReadSet()
        self._watch_epoch = watch_epoch
        self._config = self._load_config() if query.languages or options.scope == "docs" else None
        self._paths = [PathValue(value) for value in query.paths]
        self._without_paths = [PathValue(value) for value in query.without_paths]
        self._max_files, self._bytes_left = ALL_FILES_LIMITS if query.all_files else USUAL_LIMITS
        self._admission: LeftOutAdmission | None = None
        # Encodings, line ends, byte order marks and masks leave other ASCII within a line as it is, but for NULs.
        clauses = [[line] for text in query.must for line in text.split(b"\n")] + query.pattern_clauses
        self._sure_clauses = [clause for clause in clauses if all(map(_is_as_on_disk, clause))]

    def run(self, left_out: Mapping[str, Skip]) -> Unindexed:
        """Account for all that passes the query's filters. Only a query with `must:` or `regex:` reads any of it."""
        for batch in self.batches(left_out):
            self.found.matches += _matches_in(batch, self._query)
        self.found.matches.sort(key=lambda match: match.file)
        return self.found

    def batches(self, left_out: Mapping[str, Skip]) -> Iterator[Batch]:
        """Yield the text that passes the query's filters. The caller must not change a batch."""
        query, options = self._query, self._options
        is_filtered = options.within or options.scope == "docs" or query.paths or query.without_paths or query.languages
        if is_filtered or query.all_files or not query.requires_text:
            files, folders = self._account_for(left_out, filter(self.wants, left_out) if is_filtered else left_out)
        else:
            files, folders = self._account_for_all(left_out), []
        if files.pieces:
            yield files
        for path in folders:
            yield from self._folder_batches(path, left_out[path])

    def wants(self, path: str) -> bool:
        """Tell whether a file passes the filters, or a folder may hold one that does."""
        within = self._options.within
        if within and not (f"{path}/".startswith(f"{within}/") or (path[-1] == "/" and within.startswith(path))):
            return False
        if self._without_paths and any(value.matches(path) for value in self._without_paths):
            return False
        if path[-1] == "/":
            return not self._paths or any(value.may_match_in(path) for value in self._paths)
        if self._paths and not any(value.matches(path) for value in self._paths):
            return False
        if self._config is None:
            return True
        name = path.rpartition("/")[2]
        language = self._config.language_of(name) or language_of(name)
        if self._options.scope == "docs" and categories()[language] != "docs":
            return False
        return not self._query.languages or language in self._query.languages

    def _load_config(self) -> Config:
        return load_config(self._root)

    def _account_for_all(self, left_out: Mapping[str, Skip]) -> Batch:
        """Repeat the last account if no file has changed: checking that takes half as long as making one."""
        found = self.found
        last = self._kept.last_account
        if last and last.left_out == left_out and self._still_holds(last):
            found.unread, found.withheld, found.files_read = dict(last.unread), dict(last.withheld), last.files_read
            return last.files
        files, _ = self._account_for(left_out, left_out)
        unread, withheld = dict(found.unread), dict(found.withheld)
        self._kept.last_account = Account(
            left_out, self._read_set, files, unread, withheld, found.files_read, self._unwatched, None
        )
        return files

    def _still_holds(self, account: Account) -> bool:
        if self._watch_epoch is not None and account.watch_epoch is self._watch_epoch:
            return account.unwatched.is_unchanged()
        if not account.read_set.is_unchanged():
            return False
        account.watch_epoch = self._watch_epoch
        return True

    def _account_for(self, left_out: Mapping[str, Skip], paths: Iterable[str]) -> tuple[Batch, list[str]]:
        """Return the text of the files that may be read, and the folders that may be. Record why the rest is not."""
        query = self._query
        files = Batch()
        folders = []
        for path in sorted(paths):
            skip = left_out[path]
            if skip.reason == "symlink":
                link = f"{self._root}/{path}"
                self._unwatched.stamps[link] = self._read_set.record(link)
                if self._leads_into_root(path):
                    continue
            if not may_be_read(path, skip):
                self.found.withheld[path] = skip.reason
            elif query.requires_text and path[-1] != "/":
                self._add_file(files, path, skip.reason)
            elif query.requires_text and query.all_files:
                folders.append(path)
            else:
                self.found.unread[path] = skip.reason
        self._kept.keep_only(left_out)
        return files, folders

    @cached_property
    def _device(self) -> int:
        return os.stat(self._root).st_dev

    def _leads_into_root(self, path: str) -> bool:
        """Tell whether a link points into the root, where its target is accounted for under its own path."""
        return f"{os.path.realpath(f'{self._root}/{path}')}/".startswith(f"{self._root}/")

    def _folder_batches(self, path: str, skip: Skip) -> Iterator[Batch]:
        self._admission = self._admission or LeftOutAdmission(self._root)
        batch = Batch(is_of_folder=True)
        full_at = self._bytes_left - _BATCH_BYTES
        for inner, own_skip in self._admission.walk(path, self.wants):
            if self.found.files_read >= self._max_files:
                self.found.unread[path] = skip.reason
                break
            if own_skip is None or (may_be_read(inner, own_skip) and inner[-1] != "/"):
                self._add_file(batch, inner, skip.reason)
            elif own_skip.reason != "symlink" or not self._leads_into_root(inner):
                self.found.withheld[inner] = own_skip.reason
            if self._bytes_left < full_at:
                yield batch
                batch = Batch(is_of_folder=True)
                full_at = self._bytes_left - _BATCH_BYTES
        yield batch

    def _add_file(self, batch: Batch, path: str, reason: str) -> None:
        found = self.found
        if found.files_read >= self._max_files:
            found.unread[path] = reason
            return
        absolute = f"{self._root}/{path}"
        stamps = {} if batch.is_of_folder else self._read_set.stamps
        try:
            status = os.lstat(absolute)
            stamps[absolute] = stamp(status, self._now_ns)
            if not batch.is_of_folder and (status.st_nlink > 1 or status.st_dev != self._device):
                self._unwatched.stamps[absolute] = stamps[absolute]  # It can be written under another name.
            size = status.st_size
            if size > _SNIFFED_FROM_BYTES and _BINARY in read_bytes(absolute, _SNIFF_BYTES):
                return
            if size > MAX_FILE_BYTES:
                found.withheld[path] = "too_large"
            elif size > self._bytes_left:
                found.unread[path] = reason
            else:
                found.files_read += 1
                self._bytes_left -= size
                if batch.is_of_folder:
                    batch.pieces += self._read(path)
                else:
                    batch.pieces += self._kept.pieces(self._root, path, size, stamps[absolute])
                batch.reasons[path] = reason
        except FileNotFoundError:
            stamps[absolute] = UNSETTLED
        except OSError:
            stamps[absolute] = UNSETTLED
            found.withheld[path] = "unreadable"

    def _read(self, path: str) -> list[Piece]:
        raw = read_bytes(f"{self._root}/{path}")
        return pieces_of(path, raw) if self._may_match(raw) else []

    def _may_match(self, raw: bytes) -> bool:
        """Say whether a file's bytes leave a match possible. Decoding and masking them takes far longer."""
        return b"\0" in raw or all(any(text in raw for text in clause) for clause in self._sure_clauses)


def files_holding(batch: Batch, literals: list[bytes]) -> dict[str, bytes]:
    """Return the whole text of each file that holds all of the literals."""
    paths = set(batch.reasons)
    for literal in literals:
        first_line = literal.partition(b"\n")[0]
        candidates = compress(batch.pieces, may_hold(batch.pieces, [[first_line]]).tolist())
        paths &= {piece.path for piece in candidates if first_line in piece.text}
    files = groupby((piece for piece in batch.pieces if piece.path in paths), lambda piece: piece.path)
    texts = {path: b"".join(piece.text for piece in pieces) for path, pieces in files}
    return {path: text for path, text in texts.items() if all(literal in text for literal in literals)}


def _is_as_on_disk(text: bytes) -> bool:
    mask = MASK.encode()
    return text.isascii() and mask not in text and text not in mask


def _matches_in(batch: Batch, query: Query) -> Iterator[UnindexedMatch]:
    """Yield the files that hold every `must:` and `regex:`, with the lines that hold any."""
    each: list[dict[str, list[int]]] = []
    if query.must:
        texts = files_holding(batch, query.must)
        for literal in query.must:
            each.append({path: list(_lines_with(literal, text, query.exclude)) for path, text in texts.items()})
    if query.patterns:
        from satori.search.text.matches import lines_by_path

        each += (lines_by_path(pattern, query.exclude, batch.pieces) for pattern in query.patterns)
    for path in set(batch.reasons).intersection(*each):
        if lines := sorted({line for by_path in each for line in by_path[path]}):
            yield UnindexedMatch(path, batch.reasons[path], lines[:MAX_LINES], len(lines))


def _lines_with(literal: bytes, text: bytes, exclude: list[bytes]) -> Iterator[int]:
    """Yield the lines on which it starts. With no symbols here, `exclude:` drops only the lines that have it."""
    line = 1
    line_start = 0
    while (at := text.find(literal, line_start)) >= 0:
        line += text.count(b"\n", line_start, at)
        start, end = text.rfind(b"\n", 0, at) + 1, text.index(b"\n", at)
        if not any(unwanted in text[start:end] for unwanted in exclude):
            yield line
        line += 1
        line_start = end + 1
