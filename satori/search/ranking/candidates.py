"""Gathers the chunks worth ranking, with their BM25 and cosine scores, each scaled so that the best is 1."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec import Struct

from satori.core.system import usable_cores
from satori.search.exact.evidence import ExactEvidence
from satori.search.query.cutting import distinct
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Options, Query
from satori.search.ranking.clues import Clues, called_in, named_in
from satori.search.ranking.question import Question
from satori.search.retrieval.bm25 import IS_FAVOURED, favoured
from satori.search.retrieval.dense import DenseRetriever, Region
from satori.search.retrieval.lexical import LexicalHits, LexicalRetriever
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows, spans
from satori.store.vectors import QueryVector

_threads = ThreadPoolExecutor(usable_cores(), "bm25")


class Candidates(Struct):
    rows: Rows  # They are sorted, and the columns of scores follow their order.
    lexical: Scores
    headline: Scores  # BM25 of the title alone.
    dense: Scores
    meaning: Scores  # How far its cosine is above the usual one, as far as the model can be trusted.
    suggested: Scores  # How surely a report names it, or the code that fits the report best calls it.
    exact: ExactEvidence
    clues: Clues
    dense_method: str


def gather(
    allowed: Allowed,
    query: Query,
    question: Question,
    retriever: LexicalRetriever,
    query_vector: QueryVector | None,
    options: Options,
) -> Candidates:
    snapshot, limit, favour = allowed.snapshot, options.limit, question.intent.favours_code
    depth = max(WEIGHTS.lexical_depths[question.kind], 3 * limit)
    # tantivy lets go of the interpreter, so BM25 runs beside the rest.
    searching = _threads.submit(retriever.best, question.counts, question.weights, depth)
    exact = ExactEvidence(snapshot, allowed, retriever, options)
    clues = Clues()
    if question.is_report:
        exact.gather_whole(query)
        clues.add_frames(snapshot, allowed, query.text)
        clues.add_files(snapshot, allowed, question.passages)
    elif query.text:
        exact.gather(query)
    parts: list[Rows] = []
    if query.requires_text or not query.text:  # Whatever passes the operators is a result.
        parts.append(allowed.rows())
    dense = DenseRetriever(snapshot, query_vector) if query_vector else None
    # Once the very name or text has been found, what merely resembles it is noise.
    scan = None if any(match.bonus >= WEIGHTS.literal for match in exact.matches) else dense
    if scan:
        parts.append(scan.nearest(_first_region(snapshot, allowed, favour)))
    hits = by_title = searching.result()
    exact.add_message_sources(hits.rows)
    # A test or a doc with none of the query's words ranks last, so those are scanned only if results are lacking.
    if scan and favour and len(parts[-1]) + len(hits.rows) < limit:
        parts.append(scan.nearest(_region(allowed, favoured=False)))
    suggested = LexicalHits(np.empty(0, np.int64), np.empty(0))
    if question.is_report:
        by_title = retriever.best(question.counts, question.title_weights, WEIGHTS.title_depth)
        suggested = _suggested(allowed, question, clues, hits, by_title)

    matched = np.array([match.chunk for match in exact.matches], np.int64)
    rows = distinct(np.concatenate((*parts, hits.rows, by_title.rows, suggested.rows, matched)))
    cosines = meaning = np.zeros(len(rows))
    if dense and len(rows):
        cosines, meaning = _by_cosine(dense, rows)
    lexical = _column(rows, hits)
    headline, sureness = (
        (_column(rows, by_title), _column(rows, suggested)) if question.is_report else (lexical, 0 * lexical)
    )
    return Candidates(
        rows, lexical, headline, cosines, meaning, sureness, exact, clues, scan.method if scan else "none"
    )


def _by_cosine(dense: DenseRetriever, rows: Rows) -> tuple[Scores, Scores]:
    """Return each row's cosine against the best, and its lead over the mean. Some models have only high cosines."""
    cosines = np.maximum(dense.cosines(rows), 0, dtype=np.float64)
    lacking = dense.in_members_without_vectors(rows)
    if lacking is not None and 0 < lacking.sum() < len(rows):  # A repository must not sink for having none yet.
        cosines[lacking] = cosines[~lacking].mean()
    best, usual = cosines.max(), cosines.mean()
    lead = (cosines - usual) / max(best - usual, WEIGHTS.least_lead)
    return cosines / max(best, WEIGHTS.min_cosine), np.maximum(lead, -1) * dense.query_vector.quality


def _column(rows: Rows, hits: LexicalHits) -> Scores:
    """Return the best score of each of these rows, scaled so that the best of all is 1."""
    column = np.zeros(len(rows))
    np.maximum.at(column, rows.searchsorted(hits.rows), hits.scores / hits.scores.max(initial=1e-9))
    return column


def _suggested(allowed: Allowed, question: Question, clues: Clues, *rankings: LexicalHits) -> LexicalHits:
    """Find the code that may be at fault though it has few of a report's words.

    That is what the report points at, what the best matches call, and the rest of their files.
    """
    snapshot = allowed.snapshot
    pointed = np.array([*clues.frames, *clues.lines], np.int64)
    named, sureness = named_in(snapshot, question.passages)
    best = [hits.rows[: WEIGHTS.seeds] for hits in rankings]
    best += [hits.rows[favoured(snapshot, hits.rows)][: WEIGHTS.seeds] for hits in rankings]
    seeds = distinct(np.concatenate((*best, pointed[: WEIGHTS.seeds])))
    called, likeness = called_in(snapshot, seeds)
    files = distinct(np.append(snapshot.chunk_files(seeds), np.array(list(clues.files), np.int64)))
    files = files[snapshot.files.take("chunks", files) <= WEIGHTS.long_file]
    beside = spans(snapshot.first_chunk[files], snapshot.first_chunk[files + 1])
    rows = np.concatenate((pointed, named, called, beside))
    scores = np.concatenate((np.ones(len(pointed)), sureness, WEIGHTS.called * likeness, np.zeros(len(beside))))
    passing = allowed.passes(rows)
    return LexicalHits(rows[passing], scores[passing])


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
