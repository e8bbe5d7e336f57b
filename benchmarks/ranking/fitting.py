"""Fits the signals' weights, so that a softmax over a question's candidates falls on its targets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_SHARPNESS = 3.0  # A unit's evidence is a soft maximum of its chunks'.
_SHRINKAGE = 0.001
_STEPS, _STEP_SIZE = 25, 0.7


class Example(NamedTuple):
    """Holds one question's candidates.

    A unit is what its label names: a file, or a symbol. A unit's chunks lie together.
    """

    signals: Floats  # A row for each chunk.
    fixed: Floats  # Each chunk's evidence that is not fitted.
    units: NDArray[np.int64]  # Each chunk's, counted from 0.
    right: NDArray[np.bool_]  # For each unit.
    importance: float


def fit(examples: list[Example], used: NDArray[np.bool_]) -> Floats:
    """Fit the weights by Gauss-Newton steps. A signal that is not `used` gets no weight."""
    signals = np.concatenate([example.signals for example in examples]) * used
    fixed, right = (np.concatenate([getattr(each, name) for each in examples]) for name in ("fixed", "right"))
    unit_starts, unit_of = _runs(np.concatenate([np.bincount(example.units) for example in examples]))
    starts, question_of = _runs(np.array([len(example.right) for example in examples]))
    importance = np.array([example.importance for example in examples])
    importance = (importance / importance.sum())[question_of]

    def shares(values: Floats) -> Floats:
        return values / np.add.reduceat(values, starts)[question_of]

    weights = np.zeros(len(used))
    for _ in range(_STEPS):
        chunks = np.exp(_SHARPNESS * (signals @ weights + fixed))
        sums = np.add.reduceat(chunks, unit_starts)
        units = np.add.reduceat(signals * (chunks / sums[unit_of])[:, None], unit_starts)
        likely = shares(sums ** (1 / _SHARPNESS))
        wanted = (shares(likely * right) + shares(right.astype(float))) / 2  # Any target first, and each of them high.
        units -= np.add.reduceat(units * likely[:, None], starts)[question_of]
        slope = units.T @ (importance * (likely - wanted)) + 2 * _SHRINKAGE * weights
        curve = units.T @ (units * (importance * likely)[:, None]) + 2 * _SHRINKAGE * np.eye(len(used))
        weights -= (step := _STEP_SIZE * np.linalg.solve(curve, slope))
        if abs(step).max() < 0.01:
            break
    return weights


def surprise(example: Example, weights: Floats) -> float:
    """Return minus the logarithm of the chance that the weights give the targets.

    Unlike a rank, this shows a small change.
    """
    chunks = np.exp(_SHARPNESS * (example.signals @ weights + example.fixed))
    units = np.bincount(example.units, chunks) ** (1 / _SHARPNESS)
    return float(np.log(units.sum() / units[example.right].sum()))


def _runs(lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where each run starts, and the run of each item."""
    return lengths.cumsum() - lengths, np.arange(len(lengths)).repeat(lengths)
