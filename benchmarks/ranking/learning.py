"""Learns everything in `learned.json`: once from all the tasks, and once without each fold of projects."""

import json
from collections.abc import Callable, Iterator

import numpy as np
from msgspec import structs

from benchmarks.ranking.asking import Asked
from benchmarks.ranking.fitting import Example, Fitter
from benchmarks.ranking.odds import Observation, fit_change, fit_telling, observed_change, observed_terms
from benchmarks.ranking.sets import COMMITS, ISSUES, MODEL_LABELLED, OWNERS, PUBLISHED, REPORTS, SUBJECTS, TESTS
from satori.search.learned import Learned, Odds, Pass
from satori.search.ranking.flow import lent
from satori.search.ranking.judging import needs_second_pass
from satori.search.ranking.reading import Reading
from satori.store.tables import Rows

FOLDS = 4  # The model with this number is fitted to them all.
# A patch is there twice, and was described after its fix. Doc comments are many, and nobody asks in just that way.
_IMPORTANCE = {ISSUES: 2.5, COMMITS: 1.5, SUBJECTS: 0.7, REPORTS: 0.7, PUBLISHED: 1.5, MODEL_LABELLED: 1, OWNERS: 0.3}


def folds_of(tasks: list[Asked]) -> dict[str, int]:
    """Deal the projects out to the folds, set by set, so that each fold has some of every set."""
    order = list(_IMPORTANCE)
    projects = sorted({(order.index(each.repository.set), each.repository.project) for each in tasks})
    return {project: at % FOLDS for at, project in enumerate(dict.fromkeys(project for _, project in projects))}


def learn(tasks: list[Asked], repeats: list[Asked], folds: dict[str, int]) -> list[Learned]:
    """Return what is learned without each fold, and then with all. `repeats` are tasks again, with a better model.

    Each step is fitted to what the earlier ones make of a task when they have not seen its project, as in real use.
    """
    tasks = [each for each in tasks if _teaches(each)]
    telling = _by_fold(fit_telling, [seen for each in tasks for seen in observed_terms(each)], folds)
    change = _by_fold(fit_change, [seen for each in tasks for seen in observed_change(each)], folds)
    models = list(map(Learned, telling, change))

    glanced = []
    for asked in (*tasks, *filter(_teaches, repeats)):
        fold = folds[asked.repository.project]
        if found := asked.glance(models[fold]):
            glanced.append((asked, fold, *found))
    of_example = np.array([fold for _, fold, _, _ in glanced])

    def passes(examples: list[Example], their_folds: Rows) -> Iterator[tuple[Learned, Pass]]:
        fitter = Fitter(examples)
        return ((model, fitter.fit(their_folds != fold)) for fold, model in enumerate(models))

    examples = [
        Example(
            glance.signals, glance.standing, question.blend, asked.rights(glance), _IMPORTANCE[asked.repository.set]
        )
        for asked, _, question, glance in glanced
    ]
    for model, fitted in passes(examples, of_example):
        model.glance = fitted

    relations = {}
    for at, (asked, fold, question, glance) in enumerate(glanced):
        read = glance.worth_reading(models[fold].glance.weighed(glance.signals, question.blend).sum(axis=0))
        reading = Reading(asked.snapshot, glance, read, question)
        if needs_second_pass(question, glance):
            relations[at] = reading.read_identifiers()
        rights = examples[at].rights.at(read)
        examples[at] = examples[at]._replace(signals=reading.signals, standing=glance.standing[read], rights=rights)
    for model, fitted in passes(examples, of_example):
        model.first = fitted

    for at, related in relations.items():
        signals = examples[at].signals
        first = models[of_example[at]].first.weighed(signals, examples[at].blend).sum(axis=0)
        signals |= lent(related, signals, first)
    for model, fitted in passes([examples[at] for at in relations], of_example[list(relations)]):
        model.second = fitted
    return models


def as_json(learned: Learned) -> str:
    """Write one weight, or one signal's three, to a line, so that a new fit makes a readable diff."""

    def table(values: dict[str, object], indent: str) -> str:
        lines = [f"{indent} {json.dumps(name)}: {written(value, indent + ' ')}" for name, value in values.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    def written(value: object, indent: str) -> str:
        if isinstance(value, Learned | Odds | Pass):
            value = structs.asdict(value)
        return table(value, indent) if isinstance(value, dict) else json.dumps(value)

    return written(learned, "") + "\n"


def _teaches(asked: Asked) -> bool:
    return not asked.repository.held_out and bool(asked.case.targets) and asked.case.category != TESTS


def _by_fold(fit: Callable[[list[Observation]], Odds], seen: list[Observation], folds: dict[str, int]) -> list[Odds]:
    return [fit([each for each in seen if folds[each.project] != fold]) for fold in range(FOLDS + 1)]
