"""Searches the notes by words and by meaning, with the same BM25 and vectors as code, and finds near-duplicates."""

import numpy as np

from satori.extract.notes.note import Note
from satori.notes.notebook import Notebook
from satori.search.dense import Dense, Region
from satori.search.filters import Allowed
from satori.search.query import MAX_TERMS, Query
from satori.search.retrieval import Retriever
from satori.search.weights import WEIGHTS
from satori.store.tables import Mask
from satori.store.terms import terms_of
from satori.store.vectors import Probe

_DEPTH = 200  # Chunks. Most notes are one.
_COSINE = 0.6  # Against 1 for the best BM25 score. It is set by judgement: there are no labelled notes to fit it on.


def plain_query(text: str) -> Query:
    """Make a query of the words alone, since a question about notes has no operators."""
    return Query(text, list(dict.fromkeys(terms_of(text.encode(errors="replace")).split()))[:MAX_TERMS])


def find(notebook: Notebook, query: Query, probe: Probe | None, files: Mask, limit: int) -> list[Note]:
    """Return the notes that match best, ranking each by its best chunk."""
    snapshot = notebook.snapshot
    if snapshot is None or not query.terms or not files.any():
        return []
    lexical = Retriever(snapshot, Allowed(snapshot, files), False).lexical(query.terms, _DEPTH)
    if probe:
        dense = Dense(snapshot, probe)
        rows = np.union1d(lexical.rows, dense.nearest(Region(snapshot, files), WEIGHTS.min_cosine))
        scores = _COSINE * dense.cosines(rows).astype(float)
    else:
        rows = np.unique(lexical.rows)
        scores = np.zeros(len(rows))
    scores[rows.searchsorted(lexical.rows)] += lexical.scores / lexical.scores.max(initial=1e-9)
    best = dict.fromkeys(snapshot.chunk_files(rows[np.argsort(-scores, kind="stable")]).tolist())
    return [note for file in list(best)[:limit] if (note := notebook.rows[file])]


def passage(text: str, query: Query, chars: int) -> str:
    """Cut the start off a text longer than `chars`, if that would hide the line with most of the query's words."""
    terms = set(query.terms)
    if len(text) <= chars or not terms:
        return text
    lines = text.split("\n")
    hits = [len(terms.intersection(terms_of(line.encode()).split())) for line in lines]
    first = hits.index(max(hits))
    if first == 0 or sum(map(len, lines[: first + 1])) <= chars:
        return text
    return "… " + "\n".join(lines[first:])
