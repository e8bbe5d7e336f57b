"""Gathers the chunks worth ranking, with their BM25 and cosine scores, each scaled so that the best is 1."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec import Struct

from satori.core.system import usable_cores
from satori.search.exact.evidence import ExactEvidence
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Options, Query
from satori.search.retrieval.bm25 import IS_FAVOURED
from satori.search.retrieval.dense import DenseRetriever, Region
from satori.search.retrieval.lexical import LexicalHits, LexicalRetriever
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.vectors import QueryVector

_threads = ThreadPoolExecutor(usable_cores(), "bm25")


class Candidates(Struct):
    rows: Rows  # They are sorted, and the two columns of scores follow their order.
    lexical: Scores
    dense: Scores
    exact: ExactEvidence
    dense_method: str
    hits: LexicalHits  # What BM25 found, and its statistics of the query's terms.


def gather(
    snapshot: Snapshot, query: Query, allowed: Allowed, favour: bool, query_vector: QueryVector | None, options: Options
) -> Candidates:
    limit = options.limit
    retriever = LexicalRetriever(snapshot, allowed, favour)
    # tantivy lets go of the interpreter, so BM25 runs beside the rest.
    searching = _threads.submit(retriever.best, query.terms, max(WEIGHTS.lexical_depth, 5 * limit))
    exact = ExactEvidence(snapshot, allowed, retriever, options)
    if query.text:
        exact.gather(query)
    parts: list[Rows] = []
    if query.requires_text or not query.text:  # Whatever passes the operators is a result.
        parts.append(allowed.rows())
    dense = DenseRetriever(snapshot, query_vector) if query_vector else None
    # Once the very name or text has been found, what merely resembles it is noise.
    scan = None if any(match.bonus >= WEIGHTS.literal for match in exact.matches) else dense
    if scan:
        parts.append(scan.nearest(_first_region(snapshot, allowed, favour)))
    hits = searching.result()
    exact.add_message_sources(hits.rows)
    # A test or a doc with none of the query's words ranks last, so those are scanned only if results are lacking.
    if scan and favour and len(parts[-1]) + len(hits.rows) < limit:
        parts.append(scan.nearest(_region(allowed, favoured=False)))

    matched = np.array([match.chunk for match in exact.matches], np.int64)
    rows = distinct(np.concatenate((*parts, hits.rows, matched)))
    method = scan.method if scan else "none"
    found = Candidates(rows, np.zeros(len(rows)), np.zeros(len(rows)), exact, method, hits)
    if len(hits.rows):
        found.lexical[rows.searchsorted(hits.rows)] = hits.scores / hits.scores.max()
    if dense and len(rows):
        cosines = dense.cosines(rows)
        found.dense = np.maximum(cosines, 0) / np.float64(max(cosines.max(), WEIGHTS.min_cosine))
    return found


def distinct(rows: Rows) -> Rows:
    """Return the distinct rows, sorted. For a few hundred rows `np.unique` takes several times as long."""
    rows = np.sort(rows)
    return rows[np.append(True, rows[1:] != rows[:-1])] if len(rows) else rows


def _first_region(snapshot: Snapshot, allowed: Allowed, favour: bool) -> Region:
    """Return the chunks that the dense search reads first: with `favour`, only code and config."""
    if not favour:
        return Region(snapshot, allowed.files, allowed.chunks)
    return _region(allowed, favoured=True) if allowed.narrowed else snapshot.derived(_favoured_region)


def _favoured_region(snapshot: Snapshot) -> Region:
    return _region(Allowed(snapshot, snapshot.live_files), favoured=True)


def _region(allowed: Allowed, favoured: bool) -> Region:
    snapshot = allowed.snapshot
    files = allowed.files & (IS_FAVOURED.take(snapshot.files["role"]) == favoured)
    chunks = None if allowed.chunks is None else allowed.chunks & np.repeat(files, snapshot.files["chunks"])
    return Region(snapshot, files, chunks)
