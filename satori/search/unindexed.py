"""Completes an exact search: what is not indexed is read from disk, or else counted."""

import os
from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import Struct

from satori.search.query.filters import PathValue
from satori.search.query.parsing import Options, Query
from satori.source.config import load_config
from satori.source.filetypes import OTHER, categories, language_of
from satori.source.left_out import LeftOutAdmission, may_be_read
from satori.source.reading import MAX_FILE_BYTES, SourceFile, read, read_bytes
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot
from satori.store.tables import DELETED

# How much one search reads from disk: files and bytes.
USUAL_LIMITS = 2_000, 20_000_000
ALL_FILES_LIMITS = 200_000, 2_000_000_000
MAX_LINES = 20  # Listed for one file.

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


def unindexed(root: str, left_out: Mapping[str, Skip], query: Query, options: Options) -> Unindexed:
    """Account for all that passes the query's filters. Only a query with `must:` reads any of it."""
    search = _DiskSearch(root, query, options)
    is_filtered = options.within or options.scope == "docs" or query.paths or query.without_paths or query.languages
    for path in sorted(filter(search.wants, left_out) if is_filtered else left_out):
        search.account_for(path, left_out[path])
    return search.found


def left_out_for_content(snapshot: Snapshot) -> dict[str, Skip]:
    """Return the text files that the rules admit, and that reading them left out."""
    rows = np.flatnonzero(snapshot.latest & ~snapshot.live_files).tolist()
    reasons = {snapshot.path(row): snapshot.files.string("skip", row) for row in rows}
    return {path: Skip(reason) for path, reason in reasons.items() if reason not in (DELETED, "binary")}


class _DiskSearch:
    def __init__(self, root: str, query: Query, options: Options) -> None:
        self.found = Unindexed()
        self._root = root
        self._query = query
        self._options = options
        self._config = load_config(root) if query.languages or options.scope == "docs" else None
        self._paths = [PathValue(value) for value in query.paths]
        self._without_paths = [PathValue(value) for value in query.without_paths]
        self._max_files, self._bytes_left = ALL_FILES_LIMITS if query.all_files else USUAL_LIMITS
        self._admission: LeftOutAdmission | None = None
        # Encodings, line ends and byte order marks leave ASCII within a line as it is, unless there are NULs.
        lines = (line for text in query.must for line in text.split(b"\n"))
        self._sure_bytes = [line for line in lines if line.isascii()]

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

    def account_for(self, path: str, skip: Skip) -> None:
        """Search a path that was left out if the query allows that, or else record why it was not searched."""
        if skip.reason == "symlink" and self._leads_into_root(path):
            return
        if not may_be_read(path, skip):
            self.found.withheld[path] = skip.reason
        elif not self._query.must:
            self.found.unread[path] = skip.reason
        elif path[-1] != "/":
            self._search_file(path, skip.reason)
        elif self._query.all_files:
            self._search_folder(path, skip)
        else:
            self.found.unread[path] = skip.reason

    def _leads_into_root(self, path: str) -> bool:
        """Tell whether a link points into the root, where its target is accounted for under its own path."""
        return f"{os.path.realpath(f'{self._root}/{path}')}/".startswith(f"{self._root}/")

    def _search_folder(self, path: str, skip: Skip) -> None:
        self._admission = self._admission or LeftOutAdmission(self._root)
        for inner, own_skip in self._admission.walk(path, self.wants):
            if self.found.files_read >= self._max_files:
                self.found.unread[path] = skip.reason
                return
            if own_skip is None or (may_be_read(inner, own_skip) and inner[-1] != "/"):
                self._search_file(inner, skip.reason)
            elif own_skip.reason != "symlink" or not self._leads_into_root(inner):
                self.found.withheld[inner] = own_skip.reason

    def _search_file(self, path: str, reason: str) -> None:
        found = self.found
        if found.files_read >= self._max_files:
            found.unread[path] = reason
            return
        try:
            size = os.lstat(f"{self._root}/{path}").st_size
            if size > _SNIFFED_FROM_BYTES and _BINARY in read_bytes(f"{self._root}/{path}", _SNIFF_BYTES):
                return
            if size > MAX_FILE_BYTES:
                found.withheld[path] = "too_large"
            elif size > self._bytes_left:
                found.unread[path] = reason
            else:
                found.files_read += 1
                self._bytes_left -= size
                self._read(path, reason, size)
        except FileNotFoundError:
            pass
        except OSError:
            found.withheld[path] = "unreadable"

    def _read(self, path: str, reason: str, size: int) -> None:
        raw = read_bytes(f"{self._root}/{path}", size)
        if b"\0" not in raw and not all(text in raw for text in self._sure_bytes):
            return
        # The text as it would be indexed. A search for a secret must not tell whether it was right.
        content = read(self._root, SourceFile(path, OTHER, included=True))
        if content.skip or not all(text in content.text for text in self._query.must):
            return
        if lines := sorted({line for text in self._query.must for line in self._lines_with(text, content.text)}):
            self.found.matches.append(UnindexedMatch(path, reason, lines[:MAX_LINES], len(lines)))

    def _lines_with(self, literal: bytes, text: bytes) -> Iterator[int]:
        """Yield the lines on which it starts. With no symbols here, `exclude:` drops only the lines that have it."""
        line = 1
        line_start = 0
        while (at := text.find(literal, line_start)) >= 0:
            line += text.count(b"\n", line_start, at)
            start, end = text.rfind(b"\n", 0, at) + 1, text.index(b"\n", at)
            if not any(unwanted in text[start:end] for unwanted in self._query.exclude):
                yield line
            line += 1
            line_start = end + 1
