"""Holds what a part measures: lists of numbers by name. Times are in seconds, memory and disk in megabytes."""

import math

CROSSOVER_ROWS = (100_000, 200_000, 400_000, 800_000, 1_600_000)


class Samples(dict[str, list[float]]):
    def note(self, name: str, value: float) -> None:
        self.setdefault(name, []).append(value)


Columns = dict[str, Samples]  # By the column of the table: a contender, or a repository.


def p95(values: list[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]
