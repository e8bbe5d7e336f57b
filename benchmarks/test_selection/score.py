"""Draws functions from a suite, and scores the test files that are named for each.

The method was fixed before the first result:

- A test file *needs* to be run for a function if it calls that function when it is run alone. Calls made while one of
  the product's modules is imported do not count. Those made while the test file is collected do.
- The sample is drawn, with a fixed seed, from the functions of the product that some test file needs and that are
  symbols. Private, nested and special functions are among them.
- Everything in `testFiles` counts as named, however weak its basis, and whether or not it can be run.
- The size is the sum of the files named over the sum of those needed. The median of the functions' own ratios is beside
  it, and so is the size that naming every test file would have.
- The order is scored by R-precision: where R files are needed, the share of them that are among the first R named.
"""

import random
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.client import Json
from benchmarks.test_selection.suites import Coverage

HEADER = "| suite | functions | all named | none named | size | median size | size of all | first is needed | order |"


class Answer(NamedTuple):
    symbol: str
    needed: set[str]
    named: list[str]


def needs_by_symbol(coverage: Coverage, outline_of: Callable[[str], list[Json]]) -> dict[str, set[str]]:
    """Map each function that is a symbol to the test files that run it."""
    places: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for test_file, called in coverage.items():
        for place in called:
            path, _, line = place.rpartition(":")
            places[path][int(line)].add(test_file)
    needs: dict[str, set[str]] = {}
    for path, lines in sorted(places.items()):
        for symbol in outline_of(path):
            if symbol["kind"] in ("function", "method") and symbol["startLine"] in lines:
                needs[symbol["symbolId"]] = lines[symbol["startLine"]]
    return needs


def draw(needs: dict[str, set[str]], size: int) -> list[str]:
    return random.Random(0).sample(sorted(needs), min(size, len(needs)))


def row(name: str, answers: list[Answer], test_file_count: int) -> str:
    needed = sum(len(answer.needed) for answer in answers)
    cells = (
        name,
        len(answers),
        f"{fmean(answer.needed <= set(answer.named) for answer in answers):.0%}",
        sum(not answer.named for answer in answers),
        f"{sum(len(answer.named) for answer in answers) / needed:.2f}",
        f"{median(len(answer.named) / len(answer.needed) for answer in answers):.1f}",
        f"{test_file_count * len(answers) / needed:.1f}",
        f"{fmean(bool(answer.needed.intersection(answer.named[:1])) for answer in answers):.0%}",
        f"{fmean(map(_r_precision, answers)):.2f}",
    )
    return f"| {' | '.join(map(str, cells))} |"


def _r_precision(answer: Answer) -> float:
    return len(answer.needed.intersection(answer.named[: len(answer.needed)])) / len(answer.needed)
