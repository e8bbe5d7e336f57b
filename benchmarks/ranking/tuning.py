"""Fits the weights, and scores them on each repository with that repository left out of the fit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.quality import DEPTH, Span
from benchmarks.ranking.fitting import Example, Floats, fit, surprise
from benchmarks.ranking.indexes import open_indexes
from benchmarks.ranking.sets import MODEL_LABELLED, OWNERS, PUBLISHED, Case, Repository
from satori.models.static import Embedder
from satori.search.query.filters import allowed_by
from satori.search.query.intent import Intent
from satori.search.query.parsing import Options, parse_query
from satori.search.query.words import QueryWords
from satori.search.ranking.candidates import gather
from satori.search.ranking.ranking import Ranked, rank
from satori.search.ranking.signals import Signals
from satori.search.results import result_of
from satori.search.retrieval.dense import query_vector_of
from satori.search.weights import WEIGHTS
from satori.store.snapshot import Snapshot

# Owner questions are many and alike, and nobody asks in just that way.
_IMPORTANCE = {PUBLISHED: 1.5, MODEL_LABELLED: 1.0, OWNERS: 0.25}
_OWNER_QUESTIONS = 25  # Of each repository.


class Asked(NamedTuple):
    repository: Repository
    snapshot: Snapshot
    case: Case


class Outcome(NamedTuple):
    grades: dict[str, Floats]  # Each set's means.
    surprise: float


class Tuner:
    def __init__(self, work: Path, model: Path, repositories: list[Repository]) -> None:
        self._embedder = Embedder(model, 0)
        repositories = [repository for repository in repositories if not repository.held_out]
        snapshots = open_indexes(work / "indexes", model, [repository.root for repository in repositories])
        self._asked = [
            Asked(repository, snapshot, case)
            for repository, snapshot in zip(repositories, snapshots, strict=True)
            for case in repository.cases[: _OWNER_QUESTIONS if repository.set == OWNERS else None]
            if case.targets
        ]
        self.names: list[str] = []
        self._examples = [(each.repository.name, example) for each in self._asked if (example := self._example(each))]

    def fitted(self, without_signal: str = "", without_repository: str = "") -> dict[str, float]:
        examples = [example for name, example in self._examples if name != without_repository]
        weights = fit(examples, np.array(self.names) != without_signal)
        return dict(zip(self.names, weights.round(1).tolist(), strict=True))

    def as_set(self) -> Outcome:
        """Return the outcome with the weights that `weights.py` has now."""
        return self._outcome(lambda _: {name: getattr(WEIGHTS, name) for name in self.names})

    def left_out(self, without_signal: str = "") -> Outcome:
        return self._outcome(lambda repository: self.fitted(without_signal, repository))

    def _outcome(self, weights_for: Callable[[str], dict[str, float]]) -> Outcome:
        graded = []
        surprises = []
        for name in dict.fromkeys(each.repository.name for each in self._asked):
            weights = weights_for(name)
            with _weights(weights):
                graded += [
                    (each.repository.set, self._grades(each)) for each in self._asked if each.repository.name == name
                ]
            vector = np.array(list(weights.values()))
            surprises += [(surprise(each, vector), each.importance) for of, each in self._examples if of == name]
        values, importance = zip(*surprises, strict=True)
        means = {name: np.mean([values for of, values in graded if of == name], axis=0) for name in _IMPORTANCE}
        return Outcome(means, float(np.average(values, weights=importance)))

    def _grades(self, asked: Asked) -> tuple[float, ...]:
        query = parse_query(asked.case.query)
        ranking = rank(asked.snapshot, query, Options(limit=DEPTH), query_vector_of(self._embedder, query))
        return asked.repository.grade(asked.case, [_span(asked.snapshot, each) for each in ranking.results])

    def _example(self, asked: Asked) -> Example | None:
        """Make a question an example to fit.

        Return None if exact evidence decides it, or if no target is among the chunks that are read.
        """
        repository, snapshot, case = asked
        query = parse_query(case.query)
        intent = Intent(query.text, "runtime")
        allowed = allowed_by(snapshot, query, Options())
        query_vector = query_vector_of(self._embedder, query)
        found = gather(snapshot, query, allowed, intent.favours_code, query_vector, Options(limit=DEPTH))
        if not len(found.rows) or any(match.bonus >= WEIGHTS.exact_tier for match in found.exact.matches):
            return None
        signals = Signals(snapshot, found, intent, QueryWords(intent.subject, found.hits.rarities))
        self.names = [name for name in signals.values if name != "role"]
        rows = found.rows[signals.read]
        files = signals.files[signals.read]
        owners = snapshot.chunk_owners(rows)
        spans = [_span(snapshot, Ranked(*row, 0, False, False)) for row in zip(files, rows, owners, strict=True)]
        right = np.array([repository.grade(case, [span])[0] > 0 for span in spans])
        if not right.any():
            return None
        keys, units = np.unique(2 * (owners if repository.set == OWNERS else files) + right, return_inverse=True)
        order = signals.read[units.argsort(kind="stable")]
        values = np.array([signals.values[name][order] for name in self.names]).T
        return Example(
            values, signals.values["role"][order], np.sort(units), keys % 2 == 1, _IMPORTANCE[repository.set]
        )


def _span(snapshot: Snapshot, ranked: Ranked) -> Span:
    result = result_of(snapshot, ranked, [], None)
    return result.file, result.start_line, result.end_line


@contextmanager
def _weights(weights: dict[str, float]) -> Iterator[None]:
    before = {name: getattr(WEIGHTS, name) for name in weights}
    try:
        for name, value in weights.items():
            setattr(WEIGHTS, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(WEIGHTS, name, value)
