"""Chooses the lines by which a patience diff divides two texts."""

from bisect import bisect_left
from collections.abc import Iterable

Pair = tuple[int, int]  # The positions of a line in one text and in another, from 0.


def longest_in_order(pairs: Iterable[Pair]) -> list[Pair]:
    """Of pairs whose first positions rise, return the longest run whose second positions rise too."""
    ends: list[Pair] = []  # The last pair of the best run of each length.
    previous: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = []
    last = ends[-1] if ends else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
