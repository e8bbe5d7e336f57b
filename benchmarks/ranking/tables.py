"""Collects the grades of many answers, and prints their means."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from benchmarks.quality import Span
from benchmarks.ranking.sets import Case, Repository


class Grades:
    def __init__(self) -> None:
        self._rows: dict[str, list[dict[str, float]]] = defaultdict(list)

    def add(self, repository: Repository, case: Case, symbols: list[Span], is_weak: bool | None) -> None:
        """Grade an answer. `is_weak` is None for a peer, which has no such warning."""
        grades = repository.grade(case, symbols) if case.targets else {}
        if is_weak is not None:
            grades["WEAK_MATCH"] = is_weak
        for row in repository.rows(case):
            self._rows[row].append(grades)

    def lines(self, title: str) -> Iterator[str]:
        yield f"\n{title}"
        for row, graded in sorted(self._rows.items()):
            means = "  ".join(f"{name} {fmean(each[name] for each in graded):.3f}" for name in graded[0])
            yield f"{row:<40}{len(graded):>5}  {means}"
