"""The BM25 index: one tantivy document per chunk."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import Occur, Query

from satori.store.manifest import Damaged

FOLDER = "text"
BODY, NAME = "body", "name"  # A chunk's own terms; those of its owner's qualified name and its file's name.

_WRITER_HEAP_BYTES = 96_000_000
FAVOUR = 2  # What a favoured score is multiplied by.

Hits = tuple[NDArray[np.int64], NDArray[np.float64]]  # Chunk ids and scores, best first.


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("id", fast=True)
    builder.add_unsigned_field("favour", fast=True)
    builder.add_integer_field("file", indexed=True)  # Signed: deleting by an unsigned term does nothing.
    for field in (BODY, NAME):
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


_SCHEMA = _schema()


def _open(generation: Path) -> tantivy.Index:
    index = tantivy.Index(_SCHEMA, str(generation / FOLDER))
    index.config_reader("manual")
    return index


class TextWriter:
    """Changes a draft's index. tantivy never rewrites a file, so the files may be links to the parent's."""

    def __init__(self, draft: Path) -> None:
        (draft / FOLDER).mkdir(exist_ok=True)
        self._index = _open(draft)
        self._writer = self._index.writer(_WRITER_HEAP_BYTES, num_threads=1)

    def remove_file(self, file_key: int) -> None:
        self._writer.delete_documents_by_term("file", file_key)

    def add(self, chunk_id: int, file_key: int, favoured: bool, name: str, body: str) -> None:
        document = tantivy.Document()
        document.add_unsigned("id", chunk_id)
        document.add_unsigned("favour", (2**FAVOUR - 2) * favoured)  # tantivy multiplies by log2(2 + this).
        document.add_integer("file", file_key)
        document.add_text(NAME, name)
        document.add_text(BODY, body)
        self._writer.add_document(document)

    @contextmanager
    def finishing(self, expected_chunks: int) -> Iterator[None]:
        """Commits on another thread while the block runs."""
        with ThreadPoolExecutor(1) as thread:
            finished = thread.submit(self._finish)
            yield
            if finished.result() != expected_chunks:
                raise Damaged(FOLDER)

    def _finish(self) -> int:
        self._writer.commit()
        self._writer.wait_merging_threads()
        self._index.reload()
        return self._index.searcher().num_docs


class TextIndex:
    """Terms are only ever matched as terms: tantivy's query language is not used."""

    def __init__(self, generation: Path) -> None:
        self._searcher = _open(generation).searcher()
        self.size = self._searcher.num_docs

    def frequency(self, term: str) -> int:
        return self._searcher.doc_freq(BODY, term)

    def best(
        self, weights: Mapping[tuple[str, str], float], limit: int, favour: bool, ids: tuple[int, int] | None
    ) -> Hits:
        """BM25 over weighted (field, term) pairs.

        `favour` doubles the scores of favoured chunks, so that tests cannot crowd them out of the best `limit`.
        """
        query = Query.boolean_query(
            [(Occur.Should, Query.boost_query(_term(*term), weight)) for term, weight in weights.items()]
        )
        return self._search(query, limit, favour, ids)

    def holding_all(self, terms: Iterable[str], limit: int, favour: bool, ids: tuple[int, int] | None) -> Hits:
        query = Query.boolean_query([(Occur.Must, _term(BODY, term)) for term in terms])
        return self._search(query, limit, favour, ids)

    def _search(self, query: Query, limit: int, favour: bool, ids: tuple[int, int] | None) -> Hits:
        if ids:
            within = Query.range_query(_SCHEMA, "id", tantivy.FieldType.Unsigned, *ids)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, Query.const_score_query(within, 0.0))])
        hits = self._searcher.search(query, limit, count=False, weight_by_field="favour" if favour else None).hits
        found = self._searcher.fast_field_values("id", [address for _, address in hits])
        return np.array(found, np.int64), np.array([score for score, _ in hits], np.float64)


def _term(field: str, term: str) -> Query:
    return Query.term_query(_SCHEMA, field, term, "freq")
