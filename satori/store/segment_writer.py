"""Writes a segment's facts, and the indexes that are made from them: of terms, literals and names."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from satori.core.child import Advance
from satori.source.filetypes import FAVOURED_ROLES
from satori.store.arrow.columns import RecordBatch
from satori.store.arrow.files import write_table
from satori.store.grams import write_grams
from satori.store.postings import MAX_POSTED_CHUNKS, Postings
from satori.store.segment import Tables
from satori.store.table_writer import TableWriter
from satori.store.tables import CHUNKS, FILES, SYMBOLS, USES, from_arrays, numbers, read_table
from satori.store.terms import chunk_terms
from satori.store.text_index import TextWriter


class FactWriter:
    def __init__(self, folder: Path) -> None:
        self._text = folder / "text.bin"
        self._text.touch()
        schemas = {"files": FILES, "chunks": CHUNKS, "symbols": SYMBOLS, "uses": USES}
        self._tables = [TableWriter(folder / f"{name}.arrow", schema) for name, schema in schemas.items()]

    def append(self, tables: Iterable[RecordBatch], texts: Iterable[bytes]) -> None:
        """Add rows to the files, chunks, symbols and uses, in that order, and the text of those files."""
        for writer, table in zip(self._tables, tables, strict=True):
            writer.append(table)
        with self._text.open("ab") as file:
            file.writelines(texts)

    def finish(self) -> None:
        for writer in self._tables:
            writer.finish()


class TermWriter:
    """A base or a large delta gets a tantivy index. An edit gets postings: a tantivy commit syncs fourteen times."""

    def __init__(self, folder: Path, is_base: bool) -> None:
        self._folder = folder
        self._index = TextWriter(folder) if is_base else None
        self._held: list[tuple[bool, str, str]] = []

    def add(self, role: int, terms: Iterable[tuple[str, str]]) -> None:
        """Add the terms of one file's chunks."""
        favoured = role in FAVOURED_ROLES
        self._held += ((favoured, name, body) for name, body in terms)
        if not self._index and len(self._held) > MAX_POSTED_CHUNKS:
            self._index = TextWriter(self._folder)
        if self._index:
            self._index.add(self._held)
            self._held = []

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Write the index of terms. tantivy commits on another thread while the block runs."""
        if not self._index:
            Postings.of([(name, body) for _, name, body in self._held]).write(self._folder)
        with self._index.finishing() if self._index else nullcontext():
            yield


def write_lookups(folder: Path) -> None:
    """Write the indexes that find literals and names, once the facts are finished."""
    write_grams(folder)
    keys = numbers(read_table(folder / "symbols.arrow")["name_key"])
    rows = np.argsort(keys, kind="stable").astype(np.int32)
    write_table(folder / "names.arrow", from_arrays({"key": keys[rows], "row": rows}))


def write_terms(folder: Path, is_base: bool, advance: Advance) -> None:
    """Write a segment's indexes from the facts in its folder. No grammar is needed."""
    tables = Tables(folder)
    writer = TermWriter(folder, is_base)
    roles = tables.files["role"].to_pylist()
    for file, chunks in tables.each_file():
        writer.add(roles[file], chunk_terms(tables.paths[file], chunks))
        advance(len(chunks))
    with writer.finishing():
        write_lookups(folder)
