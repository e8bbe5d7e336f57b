"""Reads a segment, which holds some files' facts, terms and vectors and is written once.

A generation's first segment is its base, and the rest are deltas.
"""

import functools
import os
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satori.extract.facts import KINDS, NO_SYMBOL, Symbol
from satori.store.arrow.columns import STRING
from satori.store.deriving import Deriving
from satori.store.disk import Pin
from satori.store.grams import BLOCK_BYTES, GRAMS, Grams
from satori.store.manifest import SegmentInfo
from satori.store.postings import POSTINGS, Postings
from satori.store.tables import Rows, Strings, key_of, map_file, numbers, read_table, spans, starts
from satori.store.text_index import TextIndex
from satori.store.vector_stores.approximate import Approximate
from satori.store.vectors import Vectors

_MAX_SCANNED_MAP_BYTES = 100_000_000  # A larger text is read for a scan, so that it does not stay resident.


class ReferencesPending(BaseException):
    """A call has come to need references that a first build has yet to read. It is to wait for them, and start over.

    Like a cancellation it is no Exception, so that nothing takes it for one odd place and answers without them.
    """


class Tables:
    """Reads a segment's facts, from which all its other parts can be made."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        names = ("files.arrow", "chunks.arrow", "symbols.arrow", "uses.arrow")
        self.files, self.chunks, self.symbols, self.uses = (read_table(folder / name) for name in names)
        self.offsets = starts(numbers(self.chunks["size"]))  # Of each chunk in the text, and of the end.
        counts = (numbers(self.files[name]) for name in ("chunks", "symbols", "uses"))
        self.first_chunk, self.first_symbol, self.first_use = map(starts, counts)
        self.paths: list[str] = self.files["path"].to_pylist()

    def read(self, name: str, start: int, end: int) -> bytes:
        """Read part of a file without mapping it. One pass over a large map would leave all of it resident."""
        with (self.folder / name).open("rb") as file:
            file.seek(start)
            return file.read(end - start)

    def each_file(self) -> Iterator[tuple[int, list[tuple[str, bytes]]]]:
        """Yield each file's row, with the owner's name and the text of each of its chunks."""
        owners = numbers(self.chunks["owner"])
        sizes = numbers(self.chunks["size"])
        qualified = Strings(self.symbols["qualified"])
        chunks = self.first_chunk.tolist()
        symbols = self.first_symbol.tolist()
        with (self.folder / "text.bin").open("rb") as text:
            for file, first in enumerate(symbols[:-1]):
                rows = slice(chunks[file], chunks[file + 1])
                names = ("" if owner == NO_SYMBOL else qualified[first + owner] for owner in owners[rows].tolist())
                yield file, list(zip(names, map(text.read, sizes[rows].tolist()), strict=True))


class Segment(Tables, Deriving):
    """A base outlasts many edits, so whatever is costly to derive is kept here, not on a snapshot."""

    def __init__(self, folder: Path, info: SegmentInfo) -> None:
        """Open a segment whose files have been verified, or just sealed."""
        self._pin = Pin(folder)
        Tables.__init__(self, folder)
        Deriving.__init__(self)
        self.info = info
        self.text = map_file(folder / "text.bin")
        self.grams = Grams(folder) if GRAMS in info.files else None
        self._reader = None
        if len(self.text) > _MAX_SCANNED_MAP_BYTES:
            self._reader = os.open(folder / "text.bin", os.O_RDONLY)
            weakref.finalize(self, os.close, self._reader)
        self.terms = Postings.read(folder) if POSTINGS in info.files else TextIndex(folder)
        self.vectors = Vectors(folder, info.dimension) if info.model else None
        is_approximate = info.approximate and info.model
        self.approximate = Approximate(folder, len(self.chunks), info.dimension) if is_approximate else None
        # Per file: it has text here, being neither skipped nor deleted.
        self.indexed: NDArray[np.bool_] = Strings(self.files["skip"]).empty(len(self.files))
        self.keys: Rows = numbers(self.files["key"])
        self._by_key = self.keys.argsort()
        self._sorted_keys = self.keys[self._by_key]
        names = read_table(folder / "names.arrow")
        self._name_keys, self._name_rows = numbers(names["key"]), numbers(names["row"])
        self._arrays: dict[tuple[str, str], NDArray[Any]] = {}
        self._strings: dict[tuple[str, str], Strings] = {}

    def array(self, table: str, column: str) -> NDArray[Any]:
        key = table, column
        if key not in self._arrays:
            self._require_references(key)
            self._arrays[key] = numbers(getattr(self, table)[column])
        return self._arrays[key]

    def strings(self, table: str, column: str) -> Strings:
        key = table, column
        if key not in self._strings:
            self._require_references(key)
            self._strings[key] = Strings(getattr(self, table)[column])
        return self._strings[key]

    def _require_references(self, table_and_column: tuple[str, str]) -> None:
        if "uses" in table_and_column and self.info.lacks_references:
            raise ReferencesPending

    def files_keyed(self, keys: Rows) -> Rows:
        """Return the rows of the files that have these keys, leaving out keys that the segment lacks."""
        if not len(self.keys):
            return self.keys
        at = self._sorted_keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        rows: Rows = self._by_key[at[self._sorted_keys[at] == keys]]
        return rows

    def file_at(self, path: str) -> int | None:
        at = self._sorted_keys.searchsorted(np.int64(key_of(path)))
        if at == len(self.keys):
            return None
        row: int = self._by_key.item(at)
        return row if self.paths[row] == path else None

    def chunk_text(self, row: int) -> bytes:
        return self.text[self.offsets[row] : self.offsets[row + 1]]

    def joined_text(self, rows: Rows) -> bytes:
        """Join the texts of these chunks, which are in order."""
        gaps = np.flatnonzero(np.diff(rows) > 1)
        firsts = self.offsets[rows[np.append(0, gaps + 1)]].tolist()
        ends = self.offsets[rows[np.append(gaps, -1)] + 1].tolist()
        return b"".join(map(self.text_between, firsts, ends))

    def text_between(self, start: int, end: int) -> bytes:
        return self.text[start:end] if self._reader is None else os.pread(self._reader, end - start, start)

    def places_of(self, literal: bytes) -> Iterator[tuple[int, int]]:
        """Yield each chunk in which the literal starts, with the first offset in the text at which it does."""
        return self._first_places(literal, self.offsets)

    def files_holding(self, literal: bytes) -> list[int]:
        """Return the files that hold the literal, live or not."""
        offsets = self._file_offsets
        places = self._first_places(literal, offsets)
        return [file for file, position in places if position + len(literal) <= offsets.item(file + 1)]

    @functools.cached_property
    def _file_offsets(self) -> Rows:
        return self.offsets[self.first_chunk]

    def _first_places(self, literal: bytes, offsets: Rows) -> Iterator[tuple[int, int]]:
        """Yield each part of the text, between these offsets, in which the literal starts, with its first place."""
        position = 0
        for start in self.grams.starts_for(literal) if self.grams else range(0, len(self.text), BLOCK_BYTES):
            block = self.text_between(start, start + BLOCK_BYTES + len(literal) - 1)
            while (found := block.find(literal, max(0, position - start))) >= 0:
                row = int(offsets.searchsorted(start + found, "right")) - 1
                yield row, start + found
                position = offsets.item(row + 1)

    def symbol(self, row: int) -> Symbol:
        values = [column[row] for column in self._symbol_columns]
        symbol = Symbol(*values)
        symbol.kind = KINDS[values[2]]
        symbol.prototype = bool(symbol.prototype)
        return symbol

    @functools.cached_property
    def _symbol_columns(self) -> list[Any]:
        columns = (self.symbols[name] for name in Symbol.__struct_fields__)
        return [Strings(column) if column.type == STRING else numbers(column).data for column in columns]

    def symbols_keyed(self, key: int) -> NDArray[np.int32]:
        first, last = self._name_keys.searchsorted(np.array([key, key + 1]))
        rows: NDArray[np.int32] = self._name_rows[first:last]
        return rows

    def symbols_keyed_any(self, keys: Rows, most: int) -> tuple[Rows, Rows]:
        """Find the symbols with these keys, each with its key's position. A key with more than `most` has none."""
        firsts, ends = self._name_keys.searchsorted(keys), self._name_keys.searchsorted(keys, "right")
        ends = np.where(ends - firsts > most, firsts, ends)
        return self._name_rows[spans(firsts, ends)].astype(np.int64), np.arange(len(keys)).repeat(ends - firsts)
