"""Finds the lines in which a text differs from its older version."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from satori.core.ids import Lines
from satori.core.patience import longest_in_order

_MAX_PAIRS = 250_000  # Of old and new lines, in a stretch that no unique line divides. A larger one differs as a whole.

Hunks = tuple[Lines, ...]


def hunks_between(
    old: Sequence[bytes],
    new: Sequence[bytes],
    first_line: int = 1,
    had: Callable[[int], bool] = lambda _: True,
    has: Callable[[int], bool] = lambda _: True,
) -> Hunks:
    """Return the runs of new lines that differ. Where lines were only removed, the line before them stands for those.

    `new` starts at `first_line`. `had` and `has` take a position in `old` and in `new`, and say whether it counts.
    """
    found: list[Lines] = []
    for removed, added in _differences(old, new):
        runs = [list(run) for counts, run in groupby(added, has) if counts]
        if not runs and any(map(had, removed)):
            runs = [[max(0, added.start - 1)]]
        for run in runs:
            start, end = first_line + run[0], first_line + run[-1]
            if found and start <= found[-1].end + 1:
                start = found.pop().start
            found.append(Lines(start, end))
    return tuple(found)


def hunks_of_text(old: bytes, new: bytes) -> Hunks:
    return hunks_between(old.split(b"\n")[:-1], new.split(b"\n")[:-1])


def _differences(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[range, range]]:
    """Yield the positions of each run of old lines, and of the new ones that replace it.

    `SequenceMatcher` takes quadratic time, so it gets only the stretches between lines that both texts have once.
    """
    old_at = new_at = 0
    for old_end, new_end in (*_anchors(old, new), (len(old), len(new))):
        if old[old_at:old_end] != new[new_at:new_end]:
            yield from _within(old, new, range(old_at, old_end), range(new_at, new_end))
        old_at, new_at = old_end + 1, new_end + 1


def _within(old: Sequence[bytes], new: Sequence[bytes], olds: range, news: range) -> Iterator[tuple[range, range]]:
    while olds and news and old[olds[0]] == new[news[0]]:
        olds, news = olds[1:], news[1:]
    while olds and news and old[olds[-1]] == new[news[-1]]:
        olds, news = olds[:-1], news[:-1]
    if len(olds) * len(news) > _MAX_PAIRS:
        yield olds, news
        return
    matcher = SequenceMatcher(None, old[olds.start : olds.stop], new[news.start : news.stop])
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            yield olds[old_start:old_end], news[new_start:new_end]


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Return the positions of as many lines as both texts have once and in the same order, as a patience diff does."""
    old_counts, new_counts = Counter(old), Counter(new)
    in_old = {line: at for at, line in enumerate(old) if old_counts[line] == new_counts[line] == 1}
    in_new = {line: at for at, line in enumerate(new)}
    return longest_in_order((at, in_new[line]) for line, at in in_old.items())
