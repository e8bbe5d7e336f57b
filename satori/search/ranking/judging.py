"""Weighs the candidates' signals with what was learned, and explains the outcome."""

from satori.search.learned import Learned
from satori.search.ranking.candidates import Candidates
from satori.search.ranking.flow import lent, taken_from_types
from satori.search.ranking.glance import Glance
from satori.search.ranking.question import Question
from satori.search.ranking.reading import Reading
from satori.search.ranking.repositories import repositories_in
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
        self.signals = reading.signals
        last_pass = learned.first
        if needs_second_pass(question, glance):
            relations = reading.read_identifiers()
            self.signals |= lent(relations, self.signals, learned.first.weighed(self.signals, blend).sum(axis=0))
            last_pass = learned.second
        self._names = last_pass.weights
        self._weighed = last_pass.weighed(self.signals, blend)
        of_read = self._weighed.sum(axis=0)
        self._from_types = taken_from_types(reading.holders, self.signals, of_read)
        of_read += self._from_types
        # What was not read keeps the order of the glance, and is taken to gain as little by reading as any chunk did.
        learned_evidence = promise + (of_read - promise[read]).min()
        learned_evidence[read] = of_read
        self.evidence: Scores = learned_evidence + glance.standing
        if repositories := snapshot.derived(repositories_in):
            shifted = repositories.shifts(glance, self.evidence, read, self.signals["words"])
            glance.add_to_standing("repository", shifted)
            self.evidence += shifted
        # Only differences mean anything, so the best is put where the scores are spread wide.
        self.evidence += WEIGHTS.best - self.evidence.max()

    def explained(self, at: Rows) -> dict[str, Scores]:
        """Return what each signal adds to the evidence of the candidates at these positions."""
        places = self.read.searchsorted(at).clip(max=len(self.read) - 1)
        was_read = self.read[places] == at
        weighed = self._weighed[:, places] * was_read
        member = self._from_types[places] * was_read
        standings = {name: values[at] for name, values in self.glance.standings.items()}
        base = self.evidence[at] - self.glance.standing[at] - weighed.sum(axis=0) - member
        return {**dict(zip(self._names, weighed, strict=True)), "member": member, **standings, "base": base}


def needs_second_pass(question: Question, glance: Glance) -> bool:
    """Tell whether identifiers and calls are worth their time. A plain topic ranks no better for them."""
    return not (question.is_plain_topic or glance.exact.any())
