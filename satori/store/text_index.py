"""Keeps a large segment's terms in a tantivy index with one document per chunk, which is written once."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import Occur, Query

from satori.store.manifest import Damaged
from satori.store.terms import BODY, NAME

_FOLDER = "text"
_WRITER_HEAP_BYTES = 96_000_000
FAVOUR = 2  # What a favoured score is multiplied by.
_FAVOUR_FIELD = 2**FAVOUR - 2  # tantivy multiplies by log2(2 + this).

Term = tuple[str, str]  # With its field first.
Hits = tuple[NDArray[np.int64], NDArray[np.float64]]  # Rows and scores, best first.


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("row", fast=True)
    builder.add_unsigned_field("favour", fast=True)
    for field in (BODY, NAME):
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


_SCHEMA = _schema()


def _open(segment: Path) -> tantivy.Index:
    index = tantivy.Index(_SCHEMA, str(segment / _FOLDER))
    index.config_reader("manual")
    return index


class TextWriter:
    def __init__(self, segment: Path) -> None:
        (segment / _FOLDER).mkdir()
        self._index = _open(segment)
        self._writer = self._index.writer(_WRITER_HEAP_BYTES, num_threads=1)
        self._rows = 0

    def add(self, chunks: Iterable[tuple[bool, str, str]]) -> None:
        """Add chunks, each as whether it is favoured, the terms of its name, and those of its body."""
        for favoured, name, body in chunks:
            document = tantivy.Document()
            document.add_unsigned("row", self._rows)
            document.add_unsigned("favour", _FAVOUR_FIELD if favoured else 0)
            document.add_text(NAME, name)
            document.add_text(BODY, body)
            try:
                self._writer.add_document(document)
            except ValueError:
                self._writer.commit()  # Only this raises what ended its thread, such as a full disk.
                raise
            self._rows += 1

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Commit on another thread while the block runs."""
        with ThreadPoolExecutor(1) as thread:
            finished = thread.submit(self._finish)
            yield
            if finished.result() != self._rows:
                raise Damaged(_FOLDER)

    def _finish(self) -> int:
        self._writer.commit()
        self._writer.wait_merging_threads()
        self._index.reload()
        return self._index.searcher().num_docs


class TextIndex:
    """Terms are only ever matched as terms: tantivy's query language is not used."""

    def __init__(self, segment: Path) -> None:
        self._searcher = _open(segment).searcher()
        self.size = self._searcher.num_docs

    def frequencies(self, terms: Iterable[Term]) -> NDArray[np.int64]:
        return np.array([self._searcher.doc_freq(*term) for term in terms], np.int64)

    def best(
        self, weights: Mapping[Term, float], every: bool, limit: int, favour: bool, rows: tuple[int, int] | None
    ) -> Hits:
        """Rank by BM25 the chunks that have any of the terms, or `every` one.

        `rows` are the first and the last to try. `favour` doubles the scores of favoured chunks, so that tests cannot
        crowd them out of the best `limit`.
        """
        occur = Occur.Must if every else Occur.Should
        terms = ((Query.term_query(_SCHEMA, *term, "freq"), weight) for term, weight in weights.items())
        query = Query.boolean_query([(occur, Query.boost_query(term, weight)) for term, weight in terms])
        if rows:
            within = Query.range_query(_SCHEMA, "row", tantivy.FieldType.Unsigned, *rows)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, Query.const_score_query(within, 0.0))])
        hits = self._searcher.search(query, limit, count=False, weight_by_field="favour" if favour else None).hits
        found = self._searcher.fast_field_values("row", [address for _, address in hits])
        return np.array(found, np.int64), np.array([score for score, _ in hits], np.float64)
