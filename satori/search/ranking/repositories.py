"""Puts the results of several repositories on one scale, once their best chunks have been read.

The learned weights tell chunks apart within one repository. Much of what they measure, such as a function's length,
says nothing about which repository is meant. So each one is moved as a whole, and keeps its own order.
"""

import numpy as np

from satori.search.ranking.glance import Glance
from satori.search.ranking.scaling import places
from satori.search.weights import WEIGHTS, Scores
from satori.store.stacked import StackedSnapshot
from satori.store.tables import Rows


def shifts(stack: StackedSnapshot, glance: Glance, evidence: Scores, read: Rows, words: Scores) -> Scores:
    """Return what to add to each candidate's evidence. `words` is that signal of the candidates that were `read`."""
    members = stack.members_of(glance.files)
    by_vocabulary = glance.standings["repository"]
    leaders = np.flatnonzero(places(members, evidence) == 0)
    best_chunk, best_file = np.zeros((2, len(stack.members)))
    # What a scope promises holds across repositories too, so the role keeps its whole weight.
    best_chunk[members[leaders]] = (evidence - by_vocabulary - glance.standings["role"])[leaders]
    np.maximum.at(best_file, members[read], words)
    sizes = np.log([member.snapshot.chunk_count + WEIGHTS.small_repository for member in stack.members])
    by_member = (WEIGHTS.best_chunk - 1) * best_chunk + WEIGHTS.best_file * best_file + WEIGHTS.repository_size * sizes
    shifted: Scores = by_member[members] + (WEIGHTS.vocabulary_after_reading - 1) * by_vocabulary
    shifted -= (shifted + by_vocabulary).max()
    return shifted
