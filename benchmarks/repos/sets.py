"""Draws the five repositories over which each labelled query is asked.

Repositories are *unrelated* if `subjects.tsv`, which is model-labelled, gives no two of them the same subject.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import read_table

SIZE = 5
DRAWS = ("unrelated", "any")


class Case(NamedTuple):
    query: str
    targets: str
    right: str  # The repository that has the targets.
    asked: list[str]  # It is one of these, and the first of them is the request's own.


def cases(labels: Path, draw: str, rounds: int) -> Iterator[Case]:
    """Yield each query that has targets `rounds` times, each time with other repositories and in another order."""
    subjects = {row["repo"]: row["subject"] for row in read_table(Path(__file__).with_name("subjects.tsv"))}
    rows = [row for row in read_table(labels) if row["category"] != "absent"]
    names = sorted({row["repo"] for row in rows})
    chance = random.Random(draw)
    for row in rows * rounds:
        asked = [row["repo"]]
        for name in chance.sample(names, len(names)):
            is_related = any(subjects.get(name, name) == subjects.get(other, other) for other in asked)
            if len(asked) < SIZE and name not in asked and (draw == "any" or not is_related):
                asked.append(name)
        chance.shuffle(asked)
        yield Case(row["query"], row["targets"], row["repo"], asked)
