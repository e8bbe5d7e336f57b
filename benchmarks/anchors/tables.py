"""Renders the results as Markdown tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmarks.anchors.functions import Function
from benchmarks.anchors.oracle import Fate, State
from benchmarks.anchors.survey import UNANCHORED, Answer

_SCORED = ("changed", "gone")


class Case(NamedTuple):
    function: Function
    fate: Fate
    naive: State
    answer: Answer


Oracle = Callable[[Case], State]


def promised(case: Case) -> State:
    return case.fate.state


def naive(case: Case) -> State:
    return case.naive


def scores(results: dict[str, list[Case]], oracle: Oracle) -> str:
    """Tabulate the scores, with the oracle's counts. A function that could not be anchored counts against recall."""
    titles = [title for state in _SCORED for title in (f"`{state}`", "precision", "recall")]
    pooled = [case for cases in results.values() for case in cases]
    rows = ([name, *_figures(cases, oracle)] for name, cases in (results | {"all": pooled}).items())
    return _table(["releases"], ["functions", "not anchored", *titles], rows)


def _figures(cases: list[Case], oracle: Oracle) -> Iterator[str]:
    true = Counter[str](map(oracle, cases))
    said = Counter(case.answer.state for case in cases)
    right = Counter[str](case.answer.state for case in cases if case.answer.state == oracle(case))
    yield from (f"{len(cases):,}", f"{said[UNANCHORED]:,}")
    for state in _SCORED:
        yield f"{true[state]:,}"
        yield from (f"{right[state] / whole:.3f}" if whole else "" for whole in (said[state], true[state]))


def causes(results: dict[str, list[Case]], oracle: Oracle) -> str:
    """Tabulate the disagreements by what became of the function."""
    wrong = (case for cases in results.values() for case in cases if case.answer.state != oracle(case))
    counts = Counter((case.fate.value, oracle(case), case.answer.state) for case in wrong)
    rows = ([*cause, f"{count:,}"] for cause, count in counts.most_common())
    return _table(["the function was", "oracle", "Satori"], ["functions"], rows)


def misses(cases: list[Case], oracle: Oracle) -> Iterator[str]:
    for case in cases:
        if case.answer.state != oracle(case):
            function = case.function
            said = ", ".join(filter(None, case.answer))
            yield f"- {function.label}, line {function.line}: {oracle(case)} ({case.fate.value}); Satori: {said}"


def _table(words: list[str], numbers: list[str], rows: Iterable[list[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in ([*words, *numbers], *rows))
    return "\n".join([head, "|" + "---|" * len(words) + "--:|" * len(numbers), *body])
