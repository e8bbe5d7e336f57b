"""Says how likely some evidence makes each task's targets."""

import numpy as np

from satori.search.weights import Scores
from satori.store.tables import Mask, Rows

_SHARPNESS = 3.0  # A unit's evidence is a soft maximum of its chunks'.


class Likelihood:
    """Is a softmax over each task's units. The chunks of all tasks lie end to end."""

    def __init__(self, units: list[Rows], rights: list[Mask]) -> None:
        pairs = zip(units, rights, strict=True)
        numbered = [np.unique(each * 2 + is_right, return_inverse=True) for each, is_right in pairs]
        counts = np.array([len(keys) for keys, _ in numbered])
        firsts = counts.cumsum() - counts
        self._unit = np.concatenate([numbers + first for (_, numbers), first in zip(numbered, firsts, strict=True)])
        self._task = np.arange(len(units)).repeat(counts)  # Of each unit.
        self._sizes = np.array(list(map(len, units)))
        self._right = np.concatenate([keys % 2 for keys, _ in numbered]).astype(float)
        self.can_be_right: Mask = np.array([each.any() for each in rights])  # For each task.

    def at(self, evidence: Scores) -> tuple[Scores, Scores]:
        """Return each chunk's chance, and the chance that it should have."""
        best = np.maximum.reduceat(evidence, self._sizes.cumsum() - self._sizes).repeat(self._sizes)
        chunks = np.exp(np.maximum(_SHARPNESS * (evidence - best), -200))
        sums = np.bincount(self._unit, chunks).astype(float)
        likely = self._shares(sums ** (1 / _SHARPNESS))
        wanted = (self._shares(likely * self._right) + self._shares(self._right)) / 2  # Any one first, and each high.
        within = chunks / sums[self._unit]
        return likely[self._unit] * within, wanted[self._unit] * within

    def _shares(self, values: Scores) -> Scores:
        shares: Scores = values / np.maximum(np.bincount(self._task, values), 1e-300)[self._task]
        return shares
