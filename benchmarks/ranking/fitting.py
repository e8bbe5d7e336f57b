"""Fits the weights of one pass, so that a softmax over a task's candidates falls on its targets."""

from typing import NamedTuple

import numpy as np

from benchmarks.ranking.asking import Rights
from benchmarks.ranking.likelihood import Likelihood
from satori.search.learned import Pass
from satori.search.weights import Scores
from satori.store.tables import Mask

# These say what a chunk is, and may count against it. All others measure a match, which never does.
_OF_OWNER = ("extent", "function", "function_extent", "method", "type", "top_level", "name_length", "prose", "branches")
_DESCRIBING = (*_OF_OWNER, "bulk", "logic", "file_chance", "within_file")
_KINDS = 3  # Of query.
_SHRINKAGE = 0.3  # Pulls each weight to 0,
_KINSHIP = 3.0  # and a signal's weights for the kinds of query to each other.
_FILE_IMPORTANCE = 0.4  # Of a symbol's file, against the symbol.
_STEPS, _STEP_SIZE = 10, 0.7
_SURELY_SAMPLED = 0.05  # Curvature is taken from a sample of the chunks, which has all that are this likely.


class Example(NamedTuple):
    signals: dict[str, Scores]
    standing: Scores  # Each chunk's evidence that is not fitted.
    blend: Scores
    rights: Rights
    importance: float


class Fitter:
    """Lays examples end to end, so that weights can be fitted to any part of them."""

    def __init__(self, examples: list[Example]) -> None:
        self._names = list(examples[0].signals)
        self._signals = np.concatenate([np.array(list(each.signals.values()), np.float32).T for each in examples])
        self._standing = np.concatenate([each.standing for each in examples])
        self._task = np.arange(len(examples)).repeat([len(each.standing) for each in examples])
        self._blend = np.array([each.blend for each in examples], np.float32)[self._task]
        units, is_right, files, in_right_file = map(list, zip(*(each.rights for each in examples), strict=True))
        importance = np.array([each.importance for each in examples])
        by_symbol = np.array([each.max() >= 0 for each in units])
        self._aims = [
            (Likelihood(units, is_right), importance),
            (Likelihood(files, in_right_file), importance * by_symbol * _FILE_IMPORTANCE),
        ]
        self._is_match = np.tile([name not in _DESCRIBING for name in self._names], _KINDS)
        spread = np.eye(_KINDS) - 1 / _KINDS
        self._prior = np.kron(_SHRINKAGE * np.eye(_KINDS) + _KINSHIP * spread, np.eye(len(self._names)))

    def fit(self, used: Mask) -> Pass:
        """Fit the weights to the examples that are `used`, by Gauss-Newton steps from zero."""
        weights = np.zeros(len(self._prior))
        for step in range(_STEPS):
            slope, curve = self._slope_and_curve(weights, used, np.random.default_rng(step))
            size = _STEP_SIZE / 2 if step < 2 else _STEP_SIZE
            weights = self._stepped(weights, size * (slope + self._prior @ weights), curve + self._prior)
        return Pass(dict(zip(self._names, (weights.reshape(_KINDS, -1).T.round(2) + 0).tolist(), strict=True)))

    def _slope_and_curve(self, weights: Scores, used: Mask, random: np.random.Generator) -> tuple[Scores, Scores]:
        by_kind = self._signals @ weights.reshape(_KINDS, -1).T.astype(np.float32)
        evidence = np.einsum("ij,ij->i", by_kind, self._blend) + self._standing
        slopes, chances, totals = np.zeros((3, len(evidence)))
        for likelihood, importance in self._aims:
            likely, wanted = likelihood.at(evidence)
            counted = (importance * used * likelihood.can_be_right)[self._task]
            slopes += counted * (likely - wanted)
            chances += counted * likely
            totals += counted
        slope = (self._blend * slopes[:, None].astype(np.float32)).T @ self._signals

        chances /= np.maximum(totals, 1e-9)
        sample = np.flatnonzero(chances > random.random(len(chances)) * _SURELY_SAMPLED)
        _, starts, task = np.unique(self._task[sample], return_index=True, return_inverse=True)
        chances = np.maximum(chances[sample], _SURELY_SAMPLED)
        chances /= np.add.reduceat(chances, starts)[task]
        signals = self._signals[sample]
        centred = signals - np.add.reduceat(signals * chances[:, None], starts)[task]
        centred = (centred * np.sqrt(chances * totals[sample])[:, None]).astype(np.float32)
        blended = (self._blend[sample, :, None] * centred[:, None, :]).reshape(len(sample), -1)
        return slope.ravel(), blended.T @ blended

    def _stepped(self, weights: Scores, slope: Scores, curve: Scores) -> Scores:
        """Take a Newton step. A match's weight that would fall below 0 is held there."""
        free = ~(self._is_match & (weights <= 0) & (slope > 0))
        while True:
            step = np.where(free, 0, -weights)
            step[free] = -np.linalg.solve(curve[free][:, free], slope[free] + curve[free][:, ~free] @ step[~free])
            is_negative = self._is_match & (weights + step < 0)
            if not is_negative.any():
                stepped: Scores = weights + step
                return stepped
            free &= ~is_negative
