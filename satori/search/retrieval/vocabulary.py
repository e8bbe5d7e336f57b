"""Tells which of several repositories a query is about, by how much each uses its words."""

import numpy as np

from satori.search.weights import WEIGHTS, Scores
from satori.store.tables import Rows


def evidence_by_vocabulary(frequencies: Rows, sizes: Rows, weights: Scores) -> Scores:
    """Return each repository's evidence, which is 0 for the likeliest and less for the others.

    It is the likelihood of the query's terms in its own vocabulary, against that in the vocabulary of all.
    `frequencies` has a row for each repository, and two columns for each of the terms: in bodies, and in names.
    """
    rates = frequencies**WEIGHTS.use_power / (sizes[:, None] + WEIGHTS.small_repository) ** WEIGHTS.size_power
    usual = rates.mean(axis=0)
    ratios = np.divide(rates, usual, out=np.ones_like(rates), where=usual > 0)
    by_term = np.log(WEIGHTS.foreign_words + (1 - WEIGHTS.foreign_words) * ratios)
    # The words of one text are not independent, so a long one counts for less than their sum.
    evidence = by_term @ np.outer(weights, WEIGHTS.vocabulary).ravel() / np.sqrt(weights.sum() or 1)
    behind: Scores = np.maximum(evidence - evidence.max(), WEIGHTS.least_for_repository)
    return behind
