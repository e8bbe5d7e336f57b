"""Weighs the candidates' signals with what was learned, in three passes, and explains the outcome."""

import numpy as np

from satori.search.learned import Learned
from satori.search.ranking.candidates import Candidates
from satori.search.ranking.flow import lent, taken_from_types
from satori.search.ranking.glance import Glance
from satori.search.ranking.question import Question
from satori.search.ranking.reading import Reading
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows


class Judgement:
    """Has each candidate's `evidence`: a unit more makes it e times as likely to be what was asked for.

    A glance picks the chunks to `read`. The first pass judges each alone, and the second with what the others lend it.
    """

    def __init__(self, snapshot: Snapshot, found: Candidates, question: Question, learned: Learned) -> None:
        blend = question.blend
        self.glance = glance = Glance(snapshot, found, question)
        promise = learned.glance.weighed(glance.signals, blend).sum(axis=0)
        self.read = read = glance.worth_reading(promise)
        reading = Reading(snapshot, glance, read, question)
        first = learned.first.weighed(reading.signals, blend).sum(axis=0)
        self.signals = reading.signals | lent(reading.relations, reading.signals, first)
        weighed = learned.second.weighed(self.signals, blend)
        from_types = taken_from_types(reading.relations, self.signals, weighed.sum(axis=0))
        self._names = (*learned.second.weights, "member")
        self._weighed = np.vstack((weighed, from_types))
        second = self._weighed.sum(axis=0)
        # What was not read keeps the order of the glance, and is taken to gain as little by reading as any chunk did.
        learned_evidence = promise + (second - promise[read]).min()
        learned_evidence[read] = second
        self.evidence: Scores = learned_evidence + glance.standing
        # Only differences mean anything, so the best is put where the scores are spread wide.
        self.evidence += WEIGHTS.best - self.evidence.max()

    def explained(self, at: Rows) -> dict[str, Scores]:
        """Return what each signal adds to the evidence of the candidates at these positions."""
        places = self.read.searchsorted(at).clip(max=len(self.read) - 1)
        weighed = self._weighed[:, places] * (self.read[places] == at)
        standings = {name: values[at] for name, values in self.glance.standings.items()}
        base = self.evidence[at] - self.glance.standing[at] - weighed.sum(axis=0)
        return {**dict(zip(self._names, weighed, strict=True)), **standings, "base": base}
