"""Says how much dearer than the best one a test file's path may be, for that file to be named.

One more file is a cheap precaution, and a hundred more are not. So the margin narrows as the list grows.
"""

import math
from collections import Counter
from collections.abc import Iterable

from satori.graph.selection.steps import MAX_COST

# These were fitted together with the costs.
_FACTOR = 1.5
_MARGIN_OF_ONE_FILE = 57
_NARROWING = 10  # For each time that the list grows by a factor of e.
_WIDEST = 40
_NARROWEST = 18


def cost_limit(costs: Iterable[int]) -> int:
    """Return the most that a path may cost, given each file's cheapest. Files of one cost are named all or none."""
    files_by_cost = Counter(costs)
    if not files_by_cost:
        return MAX_COST
    best = min(files_by_cost)
    named = 0
    accepted = best
    for cost, files in sorted(files_by_cost.items()):
        if cost > _allowed(best, named + files):
            return max(accepted, min(cost - 1, _allowed(best, named + 1)))
        named += files
        accepted = cost
    return max(accepted, _allowed(best, named + 1))


def _allowed(best: int, file_count: int) -> int:
    margin = _MARGIN_OF_ONE_FILE - _NARROWING * math.log(file_count)
    return int(best * _FACTOR + min(max(margin, _NARROWEST), _WIDEST))
