"""Puts measurements on the scale of a signal, which is from 0 to about 1."""

import math

import numpy as np

from satori.search.weights import Scores
from satori.store.tables import Rows


def scaled(values: Scores) -> Scores:
    """Scale values so that the largest is 1."""
    return values / (values.max() or 1)


def log_scaled(values: Scores | Rows, bound: float) -> Scores:
    """Scale sizes by their logarithm, so that `bound` and anything larger is 1."""
    size: Scores = np.log1p(np.minimum(values, bound)) / math.log1p(bound)
    return size


def places(groups: Rows, scores: Scores) -> Rows:
    """Return each item's place within its group, from 0 for the best."""
    order = np.lexsort((-scores, groups))
    ordered = groups[order]
    found = np.empty(len(groups), np.int64)
    found[order] = np.arange(len(groups)) - ordered.searchsorted(ordered)
    return found
