"""Learns which of a task's terms the right code tends to have, and which words tell a change from a topic."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from benchmarks.ranking.asking import Asked
from benchmarks.ranking.sets import CHANGES, COMMITS, MODEL_LABELLED, OWNERS, PUBLISHED, SUBJECTS
from satori.search.learned import Odds
from satori.search.query.wording import Wording, change_facts
from satori.search.weights import Scores
from satori.store.terms import terms_of

# A word gets a weight only if the tasks of this many projects have it, so that none is about one repository.
_FEWEST_PROJECTS = 10
_LEAST_WEIGHT = 0.1
_TELLING_SHRINKAGE, _CHANGE_SHRINKAGE = 1.5, 1.0
_SHORT_QUERY = 12  # In terms. Each of a longer one counts for less.
_STEPS, _WORD_STEP = 40, 0.4


class Observation(NamedTuple):
    project: str
    facts: dict[str, float]
    words: Collection[str]
    outcome: bool
    importance: float = 1.0


def observed_terms(asked: Asked) -> list[Observation]:
    """Note, for each of the task's terms that the repository has, whether the right code has it."""
    wording = Wording(asked.passages)
    if asked.repository.set == OWNERS or asked.case.category == "symbol" or not wording.terms:
        return []
    counts = asked.retriever.look_up(wording.terms)
    facts = wording.facts(counts.rarities, counts.in_bodies, counts.in_names)
    right = set(terms_of(_right_text(asked)).split())
    importance = min(1, (_SHORT_QUERY / len(wording.terms)) ** 0.5)
    project = asked.repository.project
    columns = np.array(list(facts.values())).T.tolist()
    return [
        Observation(project, dict(zip(facts, values, strict=True)), [term], term in right, importance)
        for term, values, count in zip(wording.terms, columns, counts.in_bodies + counts.in_names, strict=True)
        if count
    ]


def observed_change(asked: Asked) -> list[Observation]:
    if asked.repository.set not in (COMMITS, SUBJECTS, PUBLISHED, MODEL_LABELLED) or asked.case.category == "symbol":
        return []
    return [Observation(asked.repository.project, *change_facts(asked.passages), asked.repository.set in CHANGES)]


def fit_telling(observations: list[Observation]) -> Odds:
    return _fit(observations, _TELLING_SHRINKAGE)


def fit_change(observations: list[Observation]) -> Odds:
    return _fit(observations, _CHANGE_SHRINKAGE)


def _right_text(asked: Asked) -> bytes:
    """Join the targets' paths and names, and the text of those that are functions. A whole file has nearly any word."""
    snapshot = asked.snapshot
    parts = []
    for path, first, last in asked.case.targets:
        file = snapshot.live_row(path)
        if file is None:
            continue
        names = [name for name, start, end, _ in snapshot.extents_of(file) if start <= last and end >= first]
        parts += [path.encode(), *map(str.encode, names)]
        if asked.repository.set in CHANGES:
            parts += snapshot.file_text(file).split(b"\n")[first - 1 : int(last)]
    return b" ".join(parts)


def _fit(observations: list[Observation], shrinkage: float) -> Odds:
    """Fit a logistic regression by Newton steps, in turns for the facts and for the words."""
    projects = defaultdict(set)
    for each in observations:
        for word in each.words:
            projects[word].add(each.project)
    common = sorted(word for word in projects if len(projects[word]) >= _FEWEST_PROJECTS)
    numbers = {word: at for at, word in enumerate(common)}
    said = [
        (at, numbers[word]) for at, each in enumerate(observations) for word in sorted(each.words) if word in numbers
    ]
    rows, words = np.array(said).T
    facts = np.array([list(each.facts.values()) for each in observations])
    outcomes, importance = np.array([(each.outcome, each.importance) for each in observations]).T
    of_facts, of_words = np.zeros(facts.shape[1]), np.zeros(len(common))

    def slopes_and_curves() -> tuple[Scores, Scores]:
        chances = 1 / (1 + np.exp(-(facts @ of_facts + np.bincount(rows, of_words[words], len(facts)))))
        return importance * (chances - outcomes), importance * chances * (1 - chances)

    for _ in range(_STEPS):
        slopes, curves = slopes_and_curves()
        curve = facts.T @ (facts * curves[:, None]) + np.eye(len(of_facts))
        of_facts -= np.linalg.solve(curve, facts.T @ slopes + of_facts)
        slopes, curves = slopes_and_curves()
        slope = np.bincount(words, slopes[rows]) + shrinkage * of_words
        of_words -= _WORD_STEP * slope / (np.bincount(words, curves[rows]) + shrinkage)
    weights = zip(common, of_words.round(2).tolist(), strict=True)
    return Odds(
        dict(zip(observations[0].facts, of_facts.round(2).tolist(), strict=True)),
        {word: weight for word, weight in weights if abs(weight) >= _LEAST_WEIGHT},
    )
