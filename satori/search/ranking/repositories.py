"""Puts the results of several repositories on one scale, once their best chunks have been read.

The learned weights tell chunks apart within one repository. Much of what they measure, such as a function's length,
says nothing about which repository is meant. So each one is moved as a whole, and keeps its own order.
"""

from typing import NamedTuple

import numpy as np

from satori.search.paths import PathOrder
from satori.search.ranking.glance import Glance
from satori.search.ranking.scaling import places
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.stacked import StackedSnapshot
from satori.store.tables import Rows


class Repositories(NamedTuple):
    """The members of a stack, or the clones in a folder of them."""

    of_files: Rows  # Each file's repository, from 0.
    sizes: Scores  # The logarithm of each one's chunks.

    def shifts(self, glance: Glance, evidence: Scores, read: Rows, words: Scores) -> Scores:
        """Return what to add to each candidate's evidence. `words` is that signal of those that were `read`."""
        own = self.of_files[glance.files]
        by_vocabulary = glance.standings.get("repository", np.zeros(len(own)))
        leaders = np.flatnonzero(places(own, evidence) == 0)
        best_chunk, best_file = np.zeros((2, len(self.sizes)))
        # What a scope promises holds across repositories too, so the role keeps its whole weight.
        best_chunk[own[leaders]] = (evidence - by_vocabulary - glance.standings["role"])[leaders]
        np.maximum.at(best_file, own[read], words)
        each = (WEIGHTS.best_chunk - 1) * best_chunk + WEIGHTS.best_file * best_file + WEIGHTS.size * self.sizes
        shifted: Scores = each[own] + (WEIGHTS.vocabulary_after_reading - 1) * by_vocabulary
        shifted -= (shifted + by_vocabulary)[(evidence + shifted).argmax()]  # So the best result's repository has 0.
        return shifted


def repositories_in(snapshot: Snapshot) -> Repositories | None:
    """Return None for one repository, also if it holds some clones beside its own code."""
    if isinstance(snapshot, StackedSnapshot):
        of_files = snapshot.members_of(np.arange(len(snapshot.files)))
    elif len(snapshot.tops) > 1:
        tops = sorted(snapshot.tops)
        of_files = snapshot.gathered(lambda segment: segment.derived(PathOrder).numbered_by(tops))
    else:
        return None
    chunks = np.bincount(of_files, snapshot.files["chunks"] * snapshot.live_files)
    if not isinstance(snapshot, StackedSnapshot) and chunks[0] > WEIGHTS.outside_clones * chunks.sum():
        return None
    return Repositories(of_files, np.log(chunks + WEIGHTS.small_repository))
