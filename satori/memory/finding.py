"""Notes by words and by meaning, from the same BM25 and vectors as code."""

import numpy as np

from satori.memory.notebook import Notebook
from satori.search.dense import Dense, Region
from satori.search.filters import Allowed
from satori.search.query import MAX_TERMS, Query
from satori.search.retrieval import Retriever
from satori.search.weights import WEIGHTS
from satori.store.tables import Mask
from satori.store.terms import terms_of
from satori.store.vectors import Probe
from satori.syntax.notes.note import Note

_DEPTH = 200  # Chunks. Most notes are one.
_COSINE = 0.6  # Against 1 for the best BM25 score. It is set by judgement: there are no labelled notes to fit it on.


def plain_query(text: str) -> Query:
    """A question about notes has no operators."""
    return Query(text, list(dict.fromkeys(terms_of(text.encode(errors="replace")).split()))[:MAX_TERMS])


def find(notebook: Notebook, query: Query, probe: Probe | None, files: Mask, limit: int) -> list[tuple[Note, int]]:
    """The best first, each with the row of its best chunk."""
    if (snapshot := notebook.snapshot) is None or not query.terms or not files.any():
        return []
    lexical = Retriever(snapshot, Allowed(snapshot, files), False).lexical(query.terms, _DEPTH)
    dense = Dense(snapshot, probe) if probe else None
    rows = np.union1d(
        lexical.rows, dense.nearest(Region(snapshot, files), WEIGHTS.min_cosine) if dense else lexical.rows
    )
    scores = _COSINE * dense.cosines(rows).astype(float) if dense else np.zeros(len(rows))
    scores[rows.searchsorted(lexical.rows)] += lexical.scores / lexical.scores.max(initial=1e-9)
    rows = rows[np.argsort(-scores, kind="stable")]
    found: dict[int, tuple[Note, int]] = {}
    for row, file in zip(rows.tolist(), snapshot.chunk_files(rows).tolist(), strict=True):
        if len(found) < limit and (note := notebook.rows[file]):
            found.setdefault(file, (note, row))
    return list(found.values())
