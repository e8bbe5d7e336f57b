"""Finds where some lines of a text were in an earlier version of it.

It pairs lines as patience diff does. `difflib` takes quadratic time, and git cannot compare a decoded text.
"""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from satori.core.ids import Lines
from satori.core.patience import Pair, longest_in_order

_MAX_DEPTH = 20  # Of stretches within stretches. What is left then counts as replaced.


def earlier_lines(new: list[bytes], old: list[bytes], wanted: Lines) -> Lines | None:
    """Return the old lines that became these, or None if all of them were inserted.

    An end that lies among rewritten lines takes in all that those replaced, as with `git log -L`.
    """
    first, last = wanted.start - 1, wanted.end - 1
    pairs = [(-1, -1), *_paired(new, old, range(len(new)), range(len(old)), 0), (len(new), len(old))]
    start = _old_span(pairs, first).start
    stop = _old_span(pairs, last).stop
    return Lines(start + 1, stop) if start < stop else None


def _old_span(pairs: list[Pair], line: int) -> range:
    at = bisect_left(pairs, (line, -1))
    (new_before, old_before), (new_after, old_after) = pairs[at - 1], pairs[at]
    if new_after == line or new_after - new_before == old_after - old_before:  # It is kept, or edited in place.
        old_line = old_after - (new_after - line)
        return range(old_line, old_line + 1)
    return range(old_before + 1, old_after)


def _paired(new: list[bytes], old: list[bytes], in_new: range, in_old: range, depth: int) -> list[Pair]:
    """Pair the equal lines of two stretches, in order."""
    if not in_new or not in_old or depth > _MAX_DEPTH:
        return []
    most = min(len(in_new), len(in_old))
    head = next((at for at in range(most) if new[in_new[at]] != old[in_old[at]]), most)
    most -= head
    tail = next((at for at in range(most) if new[in_new[-1 - at]] != old[in_old[-1 - at]]), most)
    rest_new, rest_old = in_new[head : len(in_new) - tail], in_old[head : len(in_old) - tail]
    pairs = list(zip(in_new[:head], in_old[:head], strict=True))
    if anchors := _anchors(_unique(new, rest_new), _unique(old, rest_old)):
        bounds = [(rest_new.start - 1, rest_old.start - 1), *anchors, (rest_new.stop, rest_old.stop)]
        for before, after in pairwise(bounds):
            pairs += _paired(new, old, range(before[0] + 1, after[0]), range(before[1] + 1, after[1]), depth + 1)
            pairs.append(after)
        pairs.pop()
    return pairs + list(zip(in_new[len(in_new) - tail :], in_old[len(in_old) - tail :], strict=True))


def _unique(lines: list[bytes], stretch: range) -> dict[bytes, int]:
    counts = Counter(lines[stretch.start : stretch.stop])
    return {lines[at]: at for at in stretch if counts[lines[at]] == 1 and lines[at].strip()}


def _anchors(new: dict[bytes, int], old: dict[bytes, int]) -> list[Pair]:
    """Return the longest run of shared lines that has the same order in both."""
    return longest_in_order((at, old[line]) for line, at in new.items() if line in old)
