"""Fuses the evidence for each candidate, and groups the candidates by their owners."""

import numpy as np
from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.search.learned import Learned, shipped
from satori.search.paths import path_places
from satori.search.query.filters import Allowed, allowed_by
from satori.search.query.intent import Intent
from satori.search.query.parsing import Options, Query
from satori.search.query.passages import passages_of
from satori.search.ranking.attributions import Attributions
from satori.search.ranking.candidates import gather
from satori.search.ranking.judging import Judgement
from satori.search.ranking.question import Question
from satori.search.ranking.scaling import places
from satori.search.ranking.weak_match import why_weak
from satori.search.retrieval.lexical import LexicalRetriever
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.vectors import QueryVector


class Ranked(Struct, gc=False):
    """One result, as rows of the snapshot. It is a symbol, or a file's top-level text if `symbol` is NO_SYMBOL."""

    file: int
    chunk: int  # The one of its chunks that matches best.
    symbol: int
    score: float
    named: bool  # The query is its very name or path.
    exact: bool  # It is named, or holds the query's very text. Nothing inexact may come before it.
    line: int = 0  # The line that exact evidence points at.
    is_clear: bool = False  # It came first, far ahead of all others.


class Ranking(Struct):
    allowed: Allowed
    results: list[Ranked] = []
    omitted: int = 0  # Candidate groups past the limit.
    literals: list[bytes] = []  # The texts that were found as they are written.
    frequencies: dict[str, int] = {}  # How many chunks have each of the query's terms.
    weak_reason: str = ""  # Why the results may not be what was asked for.
    explained: dict[str, Scores] = {}  # What each signal added to each result's evidence.
    dense_method: str = "none"
    absent: bool = False  # It is more than a doubt: the query names something that is not there.

    def signals(self) -> list[dict[str, float]]:
        """Return, for each result, what each signal added to its evidence."""
        columns = [(values.round(3) + 0).tolist() for values in self.explained.values()]  # Adding turns -0.0 to 0.0.
        return [dict(zip(self.explained, row, strict=True)) for row in zip(*columns, strict=True)]


def rank(
    snapshot: Snapshot, query: Query, options: Options, query_vector: QueryVector | None, learned: Learned | None = None
) -> Ranking:
    """Run a search up to the order of its results. Without a `query_vector` it goes by words and names alone."""
    allowed = allowed_by(snapshot, query, options)
    if not allowed.files.any():
        return Ranking(allowed)
    learned = learned or shipped()
    passages = passages_of(query.text)
    intent = Intent(passages.title, options.scope)
    retriever = LexicalRetriever(snapshot, allowed, intent.favours_code)
    question = Question(query, passages, intent, retriever, learned)
    found = gather(allowed, query, question, retriever, query_vector, options)
    if not len(found.rows):
        return Ranking(allowed, weak_reason=found.exact.empty_file, absent=True)
    judgement = Judgement(snapshot, found, question, learned)

    # From here on, each array has an element for each pair of a chunk and a symbol that it stands for.
    pairs = Attributions(snapshot, query, allowed, found.rows, found.exact.matches)
    chunks, files = found.rows[pairs.at], judgement.glance.files[pairs.at]
    is_exact = pairs.bonus >= WEIGHTS.exact_tier
    # A role orders exact matches among themselves, and never sinks one below an inexact match.
    by_role = 1 + WEIGHTS.exact_by_role * judgement.glance.standings["role"][pairs.at]
    bonus = np.where(is_exact, pairs.bonus * by_role, 0)
    pointer = np.where(is_exact, 0, pairs.bonus * WEIGHTS.pointer)
    evidence = judgement.evidence[pairs.at] + pointer

    # The best pair of each group is a result. A file's later results are held back, so that other files show too.
    # Top-level text is one group for each file, but a `must:` has to show every place.
    top_level = -1 - (chunks if query.requires_text else files)
    groups = files if options.by_file else np.where(pairs.symbols == NO_SYMBOL, top_level, pairs.symbols)
    alone = _relevance(evidence) + bonus
    best = np.flatnonzero(places(groups, alone) == 0)
    repeat = np.zeros(len(chunks))
    holding_back = question.blended(WEIGHTS.repeat_factors)
    repeat[best] = holding_back * np.take(WEIGHTS.repeats, places(files[best], alone[best]), mode="clip")
    scores = (_relevance(evidence + repeat) + bonus).round(4)
    best = best[np.lexsort((chunks[best], path_places(snapshot, files[best]), -scores[best]))]

    weak_reason = found.exact.absence
    if weak_reason:
        best = best[: WEIGHTS.weak_results]
    elif query.text and not query.requires_text and not is_exact.any():
        weak_reason = why_weak(found, question, judgement)

    top = best[: options.limit]
    columns = files, chunks, pairs.symbols, scores, pairs.is_named, is_exact, pairs.lines
    results = list(map(Ranked, *(column[top].tolist() for column in columns)))
    if results and not weak_reason:
        results[0].is_clear = _leads_clearly(bonus[best], evidence[best], WEIGHTS.clear_leads[question.kind])
    if query.patterns and allowed.literals:
        for result in results:
            result.line = allowed.literals.first_line_in(result.file, result.chunk) or result.line
    explained = {}
    if options.explains:
        explained = judgement.explained(pairs.at[top])
        explained |= {"pointer": pointer[top], "repeat": repeat[top], "exact": bonus[top]}
    return Ranking(
        allowed,
        results,
        omitted=len(best) - len(results),
        literals=found.exact.literals + query.must + query.pattern_texts,
        frequencies=question.frequencies,
        weak_reason=weak_reason,
        explained=explained,
        dense_method=found.dense_method,
        absent=bool(found.exact.absence),
    )


def _leads_clearly(bonus: Scores, evidence: Scores, lead: float) -> bool:
    """Tell whether the first of the results is far ahead of the rest."""
    if bonus[0]:
        return bool(bonus[0] >= WEIGHTS.clear_exact_lead * bonus[1:].max(initial=0))
    return bool(evidence[0] >= lead + evidence[1:].max(initial=-np.inf))


def _relevance(evidence: Scores) -> Scores:
    """Squeeze the evidence to between 0 and 4."""
    relevance: Scores = 4 / (1 + np.exp((WEIGHTS.middling - evidence) / WEIGHTS.spread))
    return relevance
