"""Tells which of several repositories a query is about, by how much each uses its words."""

import numpy as np

from satori.search.retrieval.bm25 import Bm25
from satori.search.weights import WEIGHTS, Scores
from satori.store.stacked import StackedSnapshot


def evidence_for_each(stack: StackedSnapshot, bm25: Bm25, weights: Scores) -> Scores:
    """Return each member's evidence, which is 0 for the likeliest and less for the others.

    It is the likelihood of the query's terms in the member's own vocabulary, against that in the vocabulary of all.
    `weights` has one for each term, and `bm25` has looked each up in bodies and then in names.
    """
    frequencies, sizes = bm25.statistics_of(stack)
    rates = frequencies**WEIGHTS.use_power / (sizes[:, None] + WEIGHTS.small_repository) ** WEIGHTS.size_power
    usual = rates.mean(axis=0)
    ratios = np.divide(rates, usual, out=np.ones_like(rates), where=usual > 0)
    by_term = np.log(WEIGHTS.foreign_words + (1 - WEIGHTS.foreign_words) * ratios)
    # The words of one text are not independent, so a long one counts for less than their sum.
    evidence: Scores = by_term @ np.outer(weights, WEIGHTS.vocabulary).ravel() / np.sqrt(weights.sum() or 1)
    return np.maximum(evidence - evidence.max(), WEIGHTS.least_for_repository)
