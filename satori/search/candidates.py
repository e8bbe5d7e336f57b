"""Gathers the chunks worth ranking, with their BM25 and cosine scores."""

import numpy as np

from satori.models.static import Embedder
from satori.search.dense import Dense, Region
from satori.search.exact import Match
from satori.search.filters import Allowed
from satori.search.query import Query
from satori.search.retrieval import Retriever, Scores, favoured_chunks
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Rows, Snapshot


def candidates(
    snapshot: Snapshot,
    query: Query,
    allowed: Allowed,
    retriever: Retriever,
    matches: list[Match],
    embedder: Embedder | None,
    limit: int,
) -> tuple[Rows, dict[str, Scores]]:
    """The rows are sorted."""
    parts = [np.array([match.chunk for match in matches], np.int64)]
    if query.must or not query.text:  # Whatever passes the operators is a result.
        parts.append(np.flatnonzero(allowed.chunks))
    lexical_rows, bm25 = np.empty(0, np.int64), np.empty(0)
    if query.terms:
        lexical_rows, bm25 = retriever.lexical(query.terms, max(WEIGHTS.lexical_depth, 5 * limit))
    dense = Dense(snapshot, embedder, query.text) if embedder and query.terms and query.text else None
    # Once the very name or text has been found, what merely resembles it is noise.
    if dense and not any(match.bonus >= WEIGHTS.literal for match in matches):
        parts.append(_similar(snapshot, dense, allowed, retriever.favour, limit - len(lexical_rows)))
    rows = distinct(np.concatenate((*parts, lexical_rows)))
    lexical, similarity = np.zeros(len(rows)), np.zeros(len(rows))
    if len(bm25):
        lexical[rows.searchsorted(lexical_rows)] = bm25 * (WEIGHTS.lexical / bm25.max())
    if dense and len(rows):
        cosines = dense.cosines(rows)
        similarity = np.maximum(cosines, 0) * np.float64(WEIGHTS.dense / max(cosines.max(), WEIGHTS.min_cosine))
    return rows, {"lexical": lexical, "dense": similarity}


def distinct(rows: Rows) -> Rows:
    """Sorted. For a few hundred rows `np.unique` takes several times as long."""
    rows = np.sort(rows)
    return rows[np.append(True, rows[1:] != rows[:-1])] if len(rows) else rows


def _similar(snapshot: Snapshot, dense: Dense, allowed: Allowed, favour: bool, lacking: int) -> Rows:
    """A test or a doc with none of the query's words ranks last, so those are scanned only if results are `lacking`."""
    if favour:
        favoured = snapshot.derived(favoured_chunks)
        rows = dense.nearest(Region(allowed.chunks & favoured) if allowed.narrowed else snapshot.derived(_favoured))
        return rows if len(rows) >= lacking else np.append(rows, dense.nearest(Region(allowed.chunks & ~favoured)))
    return dense.nearest(Region(allowed.chunks))


def _favoured(snapshot: Snapshot) -> Region:
    return Region(snapshot.live_chunks & snapshot.derived(favoured_chunks))
